"""Matrices with a structure: how specs draw them (`drawn_by`), and which are valid (`assumes`).

Each function gets the tensors in their own dtype. A draw keeps the size of the values that it is given, and now and
then the values themselves, so whole numbers, zeros and ties still come up.
"""

import math
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from numpy.random import Generator
from opcheck.reference.matrices import (
    Array,
    adjoint,
    backward_error,
    condition,
    diagonal,
    double,
    hermitian,
    identity,
    singular_values,
    triangle,
)

# The share of the exponent range in which a matrix's size lies, so that its small singular values and their inverses
# are normal numbers. A gradient holds their products.
_RANGE, _RANGE_OF_GRADIENTS = 0.7, 0.15
_WORST_FOR_GRADIENTS = 100  # a condition number


def _format(x: Array) -> Any:
    return ml_dtypes.finfo(x.real.dtype)  # type: ignore[no-untyped-call]


def _eps(x: Array) -> float:
    """No framework factorises in 16 bits, and a kernel that does so works in float32."""
    return min(float(_format(x).eps), 2.0**-23)


def _range(x: Array, share: float = _RANGE) -> tuple[float, float]:
    form = _format(x)
    return float(form.smallest_normal) ** share, float(form.max) ** share


# Which matrices are valid.


def _is_in_range(matrix: Array, like: Array) -> bool:
    low, high = _range(like)
    sizes = abs(matrix).max((-2, -1), initial=0)
    return bool(((sizes == 0) | ((low <= sizes) & (sizes <= high))).all())


def _has_full_rank(matrix: Array, like: Array) -> bool:
    """No matrix within twice the backward error has a lower rank."""
    return _is_in_range(matrix, like) and bool((2 * backward_error(like, _eps(like)) * condition(matrix) < 1).all())


def is_finite(y: Array) -> bool:
    return bool(np.isfinite(double(y)).all())


def is_finite_right_side(x: Array) -> bool:
    return is_finite(x)


def is_in_range(x: Array) -> bool:
    return _is_in_range(double(x), x)


def has_full_rank(x: Array) -> bool:
    return _has_full_rank(double(x), x)


def is_triangular_system(x: Array, upper: bool, unitriangular: bool) -> bool:
    return _has_full_rank(triangle(double(x), upper, unitriangular), x)


def _has_real_diagonal(x: Array) -> bool:
    entries = diagonal(double(x))
    return bool((abs(entries.imag) <= 4 * _eps(x) * abs(entries.real)).all())


def is_hermitian(x: Array, UPLO: str) -> bool:
    return _has_real_diagonal(x) and _is_in_range(hermitian(double(x), UPLO == "U"), x)


def is_positive_definite(x: Array, upper: bool) -> bool:
    """Cholesky's method succeeds if the matrix is well enough conditioned once its diagonal is scaled to ones."""
    matrix, (low, high) = hermitian(double(x), upper), _range(x)
    entries = diagonal(matrix).real
    if not (_has_real_diagonal(x) and is_finite(matrix) and ((low <= entries) & (entries <= high)).all()):
        return False
    roots = np.sqrt(entries)
    scaled = matrix / roots[..., None] / roots[..., None, :]
    return is_finite(scaled) and bool((np.linalg.eigvalsh(scaled) > 2 * backward_error(x, _eps(x))).all())


def is_cholesky_factor(y: Array, upper: bool) -> bool:
    factor = triangle(double(y), upper)
    is_positive = _has_real_diagonal(y) and (diagonal(factor).real > 0).all()
    return bool(is_positive) and _has_full_rank(adjoint(factor) @ factor, y)


def has_power(x: Array, n: int) -> bool:
    return is_finite(x) and (n >= 0 or has_full_rank(x))


def has_norm(x: Array, ord: str) -> bool:
    return ord not in ("2", "-2", "nuc") or is_in_range(x)


# How they are drawn.


class _Maker:
    def __init__(self, rng: Generator, like: Array, gradient: bool, power: int = 1) -> None:
        """The matrix's size stays in range when it is raised to the `power`."""
        self.rng, self.like, self.gradient = rng, like, gradient
        values = double(like)
        sizes = abs(values[np.isfinite(values) & (values != 0)])
        low, high = _range(like, (_RANGE_OF_GRADIENTS if gradient else _RANGE - 0.1) / max(power, 1))
        self.size = float(
            np.clip(np.partition(sizes, sizes.size // 2)[sizes.size // 2] if sizes.size else 1, low, high)
        )
        self.values = np.where(np.isfinite(values), values, 0)
        self.is_tame = bool(np.isfinite(values).all() and sizes.max(initial=0) <= 8 * self.size)
        self.is_tame &= not sizes.size or sizes.max() >= low
        worst = 1 / (8 * backward_error(like, _eps(like)))
        self.worst = max(min(worst, _WORST_FOR_GRADIENTS) if gradient else worst, 1)

    def one_of(self, *options: Any) -> Any:
        return options[self.rng.integers(len(options))]

    def normal(self, shape: tuple[int, ...]) -> Array:
        values = self.rng.standard_normal(shape)
        return values + 1j * self.rng.standard_normal(shape) if self.like.dtype.kind == "c" else values

    def orthonormal(self, rows: int, columns: int) -> Array:
        return np.asarray(np.linalg.qr(self.normal((*self.like.shape[:-2], rows, columns)))[0])

    def spectrum(self, with_zeros: bool = False, root: int = 1) -> Array:
        """Singular values from 1 down to the inverse of a chosen condition number, or of its root."""
        count = min(self.like.shape[-2:])
        least = max(self.worst ** self.one_of(0.25, 0.5, 1, 1), min(3, self.worst)) ** (-1 / root)
        kinds = ["graded"] * 2 + ["even"] + ([] if self.gradient else ["one small", "one large", "repeated"])
        kind, places = self.one_of(*kinds), np.arange(count)
        values = {
            "graded": np.geomspace(1, least, count),
            "even": np.linspace(1, least, count),
            "one small": np.where((places < count - 1) | (count == 1), 1, least),
            "one large": np.where(places == 0, 1, least),
            "repeated": np.where(places < self.rng.integers(count) + 1, 1, 0.5),
        }[kind]
        return values * (places < self.rng.integers(count)) if with_zeros else values

    def _own_sizes(self) -> Any:
        """The matrices of a stack differ in size, or a kernel could give the values of one for all."""
        stack = self.like.shape[:-2]
        return self.size * self.rng.uniform(0.5, 1, (*stack, 1, 1)) if math.prod(stack) > 1 else self.size

    def with_spectrum(self, values: Array) -> Array:
        rows, columns = self.like.shape[-2:]
        left, right = self.orthonormal(rows, len(values)), self.orthonormal(columns, len(values))
        return np.asarray(self._own_sizes() * (left * values) @ adjoint(right))

    def with_eigenvalues(self, values: Array) -> Array:
        vectors = self.orthonormal(len(values), len(values))
        return hermitian(self._own_sizes() * (vectors * values) @ adjoint(vectors), upper=False)

    def needing_pivots(self) -> Array:
        """A well-conditioned matrix whose first element is zero or tiny, or a permuted diagonal one."""
        rows, columns = self.like.shape[-2:]
        places = np.eye(rows, columns)[np.roll(np.arange(rows), self.rng.integers(1, max(rows, 2)))]
        noise = self.one_of(0, 0.3, 0.3) / np.sqrt(rows + columns) * self.normal(self.like.shape)
        matrix = self.size * (places * self.rng.uniform(1, 2, self.like.shape) + noise)
        if rows > 1:
            matrix[..., 0, 0] *= self.one_of(0, 0, 1 / self.worst)
        return np.asarray(matrix)

    def deficient(self) -> Array:
        """In a stack, every other matrix has full rank: a kernel must treat each by itself."""
        places = np.arange(math.prod(self.like.shape[:-2])).reshape(*self.like.shape[:-2], 1, 1)
        return np.where(places % 2, self.size * self.normal(self.like.shape) / 2, self._of_lower_rank())

    def _of_lower_rank(self) -> Array:
        """Of lower rank: but for rounding, or exactly so by a row or a column that is zero or stands twice."""
        if self.one_of(True, False):
            return self.with_spectrum(self.spectrum(with_zeros=True))
        matrix = self.size * self.normal(self.like.shape) / 2
        lines = matrix if self.one_of(True, False) else matrix.mT
        lines[..., self.rng.integers(lines.shape[-2]), :] = self.one_of(0, 1) * lines[..., 0, :]
        return np.asarray(matrix)

    def with_rubbish(self, matrix: Array, upper: bool, unit: bool = False) -> Array:
        """Other values in the half that is not to be read. A derivative needs finite ones."""
        is_read = triangle(np.ones(matrix.shape[-2:]), upper) > unit * np.eye(matrix.shape[-1])
        rubbish = self.size * self.normal(matrix.shape)
        return np.where(is_read, matrix, self.one_of(matrix, rubbish, rubbish, 0 if self.gradient else np.nan))

    def first_valid(self, is_valid: Callable[[Array], bool], *makers: Callable[[], Array]) -> Array:
        """From one of the makers, or else from the last, which is the safest."""
        if not self.like.size:
            return self.like
        for make in (self.one_of(*makers), makers[-1], makers[-1]):
            if is_valid(matrix := make().astype(self.like.dtype)):
                break
        return matrix

    def given(self) -> Array:
        return self.values if self.is_tame else self.size * self.normal(self.like.shape)

    def conditioned(self) -> Array:
        return self.with_spectrum(self.spectrum())


def invertible(rng: Generator, x: Array, gradient: bool) -> Array:
    make = _Maker(rng, x, gradient)
    return make.first_valid(has_full_rank, make.given, make.needing_pivots, make.conditioned, make.conditioned)


def _of_any_rank(make: _Maker) -> Array:
    makers = [make.given, make.given, make.needing_pivots, make.deficient, make.conditioned]
    return make.first_valid(is_in_range, *[make.deficient] * (not make.gradient), *makers)


def of_any_rank(rng: Generator, x: Array, gradient: bool) -> Array:
    return _of_any_rank(_Maker(rng, x, gradient))


def for_determinant(rng: Generator, x: Array, gradient: bool) -> Array:
    """Scaled so that the product of the singular values stays in range."""
    make = _Maker(rng, x, gradient, power=x.shape[-1])
    matrix = _of_any_rank(make)
    if x.shape[-1] <= 8:
        return matrix
    values = singular_values(double(matrix))
    logs = np.log2(np.where(values > _eps(x) * values[..., :1], values, make.size))
    return np.asarray(double(matrix) * 2 ** np.round(np.log2(make.size) - logs.mean(-1))[..., None, None])


def for_power(rng: Generator, x: Array, n: int, gradient: bool) -> Array:
    make = _Maker(rng, x, gradient, power=2 * abs(n))
    if n >= 0:
        return make.given() if abs(n) > 1 or not is_finite(x) else x
    make.worst = min(make.worst, 4096 ** (1 / abs(n)))
    return make.first_valid(has_full_rank, make.needing_pivots, make.conditioned)


def for_norm(rng: Generator, x: Array, ord: str, gradient: bool) -> Array:
    return of_any_rank(rng, x, gradient) if ord in ("2", "-2", "nuc") else x


def self_adjoint(rng: Generator, x: Array, UPLO: str, gradient: bool) -> Array:
    make, upper = _Maker(rng, x, gradient), UPLO == "U"

    def from_spectrum() -> Array:
        values = make.spectrum(with_zeros=make.one_of(False, False, not gradient))
        return make.with_eigenvalues(values * make.one_of(1, rng.choice((1, -1), len(values))))

    matrix = make.first_valid(is_in_range, lambda: hermitian(make.given(), upper), from_spectrum)
    return make.with_rubbish(double(matrix), upper)


def positive_definite(rng: Generator, x: Array, upper: bool, gradient: bool) -> Array:
    make = _Maker(rng, x, gradient)

    def from_values() -> Array:
        matrix = hermitian(make.given(), upper)
        return np.asarray(matrix + 2 * abs(matrix).sum(-1, keepdims=True) * identity(matrix))

    def from_spectrum() -> Array:
        return make.with_eigenvalues(make.spectrum())

    def unevenly_scaled() -> Array:
        factors = 2.0 ** rng.integers(-1 if gradient else -4, 2 if gradient else 5, x.shape[:-1])
        return np.asarray(from_spectrum() * factors[..., None] * factors[..., None, :])

    matrix = make.first_valid(lambda one: is_positive_definite(one, upper), from_values, unevenly_scaled, from_spectrum)
    return make.with_rubbish(double(matrix), upper)


def _factor(make: _Maker, upper: bool, root: int = 1) -> Array:
    """Triangular, with a chosen condition number. That of a random triangle grows exponentially with its length."""
    factor = np.linalg.qr(make.with_spectrum(make.spectrum(root=root)), mode="r")
    return np.asarray(factor if upper else adjoint(factor))


def triangular(rng: Generator, x: Array, upper: bool, unitriangular: bool, gradient: bool) -> Array:
    make = _Maker(rng, x, gradient)

    def conditioned() -> Array:
        factor = _factor(make, upper)
        if unitriangular:
            return np.asarray(factor / diagonal(factor)[..., None])
        return np.asarray(factor * np.sign(make.normal((*x.shape[:-1], 1))))

    def dominant() -> Array:
        matrix = make.normal(x.shape) / (2 * x.shape[-1]) + 2 * identity(make.values)
        return triangle(matrix * (1 if unitriangular else make.size), upper)

    makers = (lambda: triangle(make.given(), upper), conditioned, conditioned, dominant)
    matrix = make.first_valid(lambda one: is_triangular_system(one, upper, unitriangular), *makers)
    return make.with_rubbish(double(matrix), upper, unitriangular)


def cholesky_factor(rng: Generator, y: Array, upper: bool, gradient: bool) -> Array:
    make = _Maker(rng, y, gradient, power=2)

    def conditioned() -> Array:
        factor = _factor(make, upper=True, root=2)
        factor = factor * np.sign(diagonal(factor).real)[..., None]
        return factor if upper else adjoint(factor)

    return make.with_rubbish(double(make.first_valid(lambda one: is_cholesky_factor(one, upper), conditioned)), upper)


def _right_side(rng: Generator, matrix: Array, like: Array, gradient: bool) -> Array:
    """Half of them are the matrix times a solution of ordinary size.

    A random right side has a solution as large as the condition number, whose size excuses a large residual.
    """
    low, high = _range(like, _RANGE_OF_GRADIENTS if gradient else 1)
    values = np.where(np.isfinite(double(like)), double(like), 1)
    if gradient and not low < abs(values).max(initial=0) < high:
        values = rng.standard_normal(like.shape)
    columns = values[:, None] if like.ndim == 1 else values
    fits = np.broadcast_shapes(matrix.shape[:-2], columns.shape[:-2]) == columns.shape[:-2]
    if not fits or not is_finite(matrix) or rng.random() < 0.5:
        return values
    solution = rng.standard_normal((*columns.shape[:-2], matrix.shape[-1], columns.shape[-1]))
    return np.asarray(matrix @ solution).reshape(like.shape)


def right_side(rng: Generator, x: Array, y: Array, gradient: bool) -> Array:
    return _right_side(rng, double(x), y, gradient)


def triangular_right_side(
    rng: Generator, x: Array, y: Array, upper: bool, transpose: bool, unitriangular: bool, gradient: bool
) -> Array:
    matrix = triangle(double(x), upper, unitriangular)
    return _right_side(rng, matrix.mT if transpose else matrix, y, gradient)


def finite_right_side(rng: Generator, x: Array, gradient: bool) -> Array:
    return _right_side(rng, np.full((1, 1), np.nan), x, gradient)
