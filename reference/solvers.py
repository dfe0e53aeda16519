"""Linear systems, inverses and determinants. docs/linear-algebra.md gives the bounds.

The values are LAPACK's, in float64. A `scale` is the first-order effect of a backward error on them.
"""

from typing import Any

import numpy as np
from opcheck.reference.matrices import (
    Array,
    Residuals,
    adjoint,
    backward_error,
    condition,
    diagonal,
    double,
    extremes,
    growth,
    hermitian,
    identity,
    norm,
    singular_values,
    solved,
    substituted,
    triangle,
)


class _System:
    """A matrix, and right sides with their solutions as columns."""

    def __init__(self, matrix: Array, right: Array, out: Array) -> None:
        self._is_vector = right.ndim == 1
        self.matrix = matrix
        self.right, self.solution = (right[:, None], out[..., None]) if self._is_vector else (right, out)

    def like_out(self, columns: Array) -> Array:
        return columns[..., 0] if self._is_vector else columns

    def scale(self, eps: float, smallest_normal: float) -> Array:
        top, bottom = extremes(self.matrix)
        underflow = smallest_normal / eps * (1 + (1 + top) / bottom)
        return self.like_out(growth(self.matrix) * (top / bottom * norm(self.solution, -2) + underflow))

    def may_overflow(self, largest: float) -> Array:
        """By column: the solution, or a product of the matrix with it."""
        top, bottom = extremes(self.matrix)
        return np.asarray(norm(self.right, -2) / bottom * np.maximum(top, 1) > largest / 16 / growth(self.matrix))

    def residuals(self, name: str, eps: float, smallest_normal: float, largest: float) -> Residuals:
        """Rigal and Gaches: each column solves a system that lies within the backward error of the given one."""
        size, underflow = norm(self.matrix), smallest_normal / eps
        terms = size * (norm(self.solution, -2) + underflow) + norm(self.right, -2) + underflow
        residual = np.where(self.may_overflow(largest), 0, norm(self.matrix @ self.solution - self.right, -2))
        yield "out", f"the norm of a column of {name}", residual, backward_error(self.matrix, eps) * terms

    def cancelling_terms(self, times: int = 1) -> tuple[Array, Array]:
        """For the matrix and the right side: a backward kernel solves again, and multiplies by the solution."""
        top, bottom = extremes(self.matrix)
        of_right = 16 * growth(self.matrix) * top / bottom / bottom
        return np.max(of_right * norm(self.solution), initial=0) * times, np.max(of_right, initial=0)


def solve(x: Array, y: Array) -> Any:
    return solved(x, y)


def solve_scale(x: Array, y: Array, out: Array, eps: float, smallest_normal: float) -> Any:
    return _System(x, y, out).scale(eps, smallest_normal)


def solve_unjudged(x: Array, y: Array, out: Array, largest: float) -> Any:
    system = _System(x, y, out)
    return system.like_out(system.may_overflow(largest))


def solve_residuals(x: Array, y: Array, out: Array, eps: float, smallest_normal: float, largest: float) -> Residuals:
    return _System(x, y, out).residuals("x @ out - y", eps, smallest_normal, largest)


def solve_x_terms(x: Array, y: Array, out: Array) -> Any:
    return _System(x, y, out).cancelling_terms()[0]


def solve_y_terms(x: Array, y: Array, out: Array) -> Any:
    return _System(x, y, out).cancelling_terms()[1]


def _triangular(x: Array, y: Array, out: Array, upper: bool, transpose: bool, unitriangular: bool) -> _System:
    matrix = triangle(x, upper, unitriangular)
    return _System(matrix.mT if transpose else matrix, y, out)


def triangular_solve(x: Array, y: Array, upper: bool, transpose: bool, unitriangular: bool) -> Any:
    matrix = triangle(x, upper, unitriangular)
    return substituted(matrix.mT if transpose else matrix, y, upper != transpose)


def triangular_scale(out: Array, eps: float, smallest_normal: float, **call: Any) -> Any:
    return _triangular(out=out, **call).scale(eps, smallest_normal)


def triangular_unjudged(out: Array, largest: float, **call: Any) -> Any:
    return _triangular(out=out, **call).may_overflow(largest)


def triangular_residuals(out: Array, eps: float, smallest_normal: float, largest: float, **call: Any) -> Residuals:
    return _triangular(out=out, **call).residuals("triangle @ out - y", eps, smallest_normal, largest)


def triangular_x_terms(out: Array, **call: Any) -> Any:
    return _triangular(out=out, **call).cancelling_terms()[0]


def triangular_y_terms(out: Array, **call: Any) -> Any:
    return _triangular(out=out, **call).cancelling_terms()[1]


def _lower_factor(factor: Array, upper: bool) -> Array:
    return adjoint(np.triu(factor)) if upper else np.tril(factor)


def _factored(x: Array, y: Array, upper: bool, out: Array) -> _System:
    lower = _lower_factor(y, upper)
    return _System(lower @ adjoint(lower), x, out)


def cholesky_solve(x: Array, y: Array, upper: bool) -> Any:
    lower = _lower_factor(y, upper)
    return substituted(adjoint(lower), substituted(lower, x, upper=False), upper=True)


def factored_scale(out: Array, eps: float, smallest_normal: float, **call: Any) -> Any:
    return _factored(out=out, **call).scale(eps, smallest_normal)


def factored_unjudged(out: Array, largest: float, **call: Any) -> Any:
    return _factored(out=out, **call).may_overflow(largest)


def factored_residuals(out: Array, eps: float, smallest_normal: float, largest: float, **call: Any) -> Residuals:
    return _factored(out=out, **call).residuals("L @ L^H @ out - x", eps, smallest_normal, largest)


def factored_x_terms(out: Array, **call: Any) -> Any:
    return _factored(out=out, **call).cancelling_terms()[1]


def factored_y_terms(x: Array, y: Array, upper: bool, out: Array) -> Any:
    return _factored(x, y, upper, out).cancelling_terms(2)[0] * norm(triangle(y, upper)).max(initial=0)


def cholesky(x: Array, upper: bool) -> Any:
    try:
        lower = np.linalg.cholesky(hermitian(x, upper))
    except np.linalg.LinAlgError:
        return x * np.nan  # a numerical derivative may leave the domain
    return adjoint(lower) if upper else lower


def cholesky_scale(x: Array, upper: bool, out: Array) -> Any:
    """A change E of the matrix changes L by L tril(L^-1 E L^-H), and |E_ij| is at most a share of sqrt(x_ii x_jj)."""
    lower = _lower_factor(out, upper)
    lower = double(lower / (roots := norm(lower, -1)))
    sums = abs(substituted(lower, identity(lower), upper=False)).sum(-1, keepdims=True)
    scale = growth(x) * roots * (abs(lower) @ np.tril(sums * sums.mT))
    return scale.mT if upper else scale


def cholesky_residuals(x: Array, upper: bool, out: Array, eps: float, smallest_normal: float) -> Residuals:
    roots, lower = np.sqrt(diagonal(x).real)[..., None], _lower_factor(out, upper)
    bound = backward_error(x, eps) * (roots * roots.mT + smallest_normal / eps)
    yield "out", "L @ L^H - x", abs(lower @ adjoint(lower) - hermitian(x, upper)), bound


def cholesky_terms(x: Array, upper: bool, out: Array) -> Any:
    """A backward kernel multiplies by L, and solves with it twice."""
    top, bottom = extremes(out)
    return 16 * growth(x) * top / bottom / bottom


def inverse(x: Array) -> Any:
    return solved(x, identity(x))


def inverse_scale(x: Array) -> Any:
    top, bottom = extremes(x)
    return growth(x) * top / bottom / bottom


def inverse_residuals(x: Array, out: Array, eps: float) -> Residuals:
    """A stable method makes one of the two small, and the other may be larger by the condition number."""
    residual = np.minimum(norm(x @ out - identity(x)), norm(out @ x - identity(x)))
    name = "the smaller norm of x @ out - I and out @ x - I"
    yield "out", name, residual, backward_error(x, eps) * norm(x) * norm(out)


def inverse_terms(x: Array) -> Any:
    return 32 * inverse_scale(x) / extremes(x)[1]


def _power(x: Array, n: int) -> Any:
    """By repeated squaring. NumPy's own returns its argument for n = 1."""
    return np.linalg.matrix_power(x, n) * 1


def matrix_power(x: Array, n: int) -> Any:
    return _power(inverse(x) if n < 0 else x, abs(n))


def power_scale(x: Array, n: int, eps: float, smallest_normal: float) -> Any:
    """Each product errs by a share of the product of the sizes. An inverse's error reaches each of its factors."""
    if n >= 0:
        return max(n - 1, 0) * (_power(abs(x), n) + (1 + norm(x)) ** n * smallest_normal * min(eps, 2**-23) / eps**2)
    top, bottom = extremes(x)
    return -n * growth(x) * top / bottom / bottom**-n


def power_terms(x: Array, n: int) -> Any:
    """The largest sum on the way."""
    return np.maximum(abs(x).sum(-1).max(-1, initial=0), 1)[..., None, None] ** n if n > 1 else 0


def power_stored(x: Array, n: int) -> Any:
    """The inverse, and each product but the last."""
    sizes = abs(inverse(x) if n < 0 else x)
    return (2 * abs(n) - 1 if n < 0 else max(n - 2, 0)) * _power(sizes, abs(n))


def power_grad_stored(x: Array, n: int, out_grad: Array) -> Any:
    """The gradient is a sum of n products, each of whose steps is rounded."""
    sizes, count = abs(inverse(x) if n < 0 else x).mT, abs(n)
    terms = sum(_power(sizes, k) @ abs(out_grad) @ _power(sizes, count - 1 - k) for k in range(count))
    return (count + 1) * terms if n >= 0 else (2 * count + 4) * sizes @ terms @ sizes


def power_cancelling_terms(x: Array, n: int) -> Any:
    if n >= 0:
        return 16 * n * n * norm(x) ** max(n - 1, 0)
    return 16 * n * n * inverse_scale(x) / extremes(x)[1] ** -n


def slogdet(x: Array) -> Any:
    return tuple(np.linalg.slogdet(x))


def det(x: Array) -> Any:
    """NumPy's goes through a logarithm, which loses digits far from 1. So each row is first scaled by a power of 2."""
    exponents = np.frexp(abs(x).max(-1, keepdims=True, initial=0))[1]
    scaled = np.linalg.det(x * np.ldexp(1.0, -exponents))
    halves = exponents.sum((-2, -1)) // 2, (exponents.sum((-2, -1)) + 1) // 2
    return np.where(scaled == 0, 0, scaled * np.ldexp(1.0, halves[0]) * np.ldexp(1.0, halves[1]))


def _moved_values(x: Array, eps: float) -> tuple[Array, Array]:
    """The singular values, each larger by what a backward error may add; and the largest, before that."""
    values = singular_values(x)
    return values + backward_error(x, eps) * values[..., :1], values[..., :1]


def _without_each(moved: Array) -> Any:
    """For each of the values, the product of the others."""
    logs = np.log(np.maximum(moved, np.finfo(np.float64).smallest_subnormal))
    return np.exp(logs.sum(-1, keepdims=True) - logs)


def det_scale(x: Array, eps: float) -> Any:
    """Weyl: each singular value moves by at most the backward error, and the determinant's size is their product."""
    moved, top = _moved_values(x, eps)
    return growth(x) * (top * _without_each(moved)).sum(-1)


def det_unjudged(x: Array, eps: float, largest: float, smallest_normal: float) -> Any:
    """Where a product of some of the pivots may leave the range, though all of them together do not."""
    logs = np.log(_moved_values(x, eps)[0])
    large, small = np.maximum(logs, 0).sum(-1), np.minimum(logs, 0).sum(-1)
    return (large > np.log(largest) - x.shape[-1]) | ((large > 0) & (small < np.log(smallest_normal) + x.shape[-1]))


def det_terms(x: Array, eps: float) -> Any:
    """The gradient is the adjugate, whose singular values are products of all but one."""
    moved, top = _moved_values(x, eps)
    if x.shape[-1] < 2:
        return 0
    rest = _without_each(moved[..., :-1]).sum(-1, keepdims=True)
    return (32 * growth(x) * top * rest)[..., None]


def _relative_change(x: Array) -> Any:
    """Of the determinant, for each unit of backward error."""
    values = singular_values(x)
    return growth(x) * (values[..., :1] / values).sum(-1)


def sign_scale(x: Array) -> Any:
    return _relative_change(x) if np.iscomplexobj(x) else 0


def logabsdet_scale(x: Array) -> Any:
    """The logarithms of the pivots are rounded and summed too."""
    return _relative_change(x) + growth(x) * abs(np.log(singular_values(x))).sum(-1)


def slogdet_unjudged(x: Array, eps: float) -> Any:
    """Where a backward error could make the matrix singular. A row or a column of zeros stays so in any elimination."""
    has_zeros = (x == 0).all(-1).any(-1) | (x == 0).all(-2).any(-1)
    return ~has_zeros & ~(2 * backward_error(x, eps) * condition(x)[..., 0, 0] < 1)


def slogdet_terms(x: Array) -> Any:
    return 16 * inverse_scale(x)


def lstsq(x: Array, y: Array) -> Any:
    left, values, right = np.linalg.svd(x, full_matrices=False)
    return adjoint(right) @ (adjoint(left) @ y / values[..., None])


def lstsq_scale(x: Array, y: Array, out: Array, eps: float, smallest_normal: float) -> Any:
    """Wedin: the square of the condition number counts only as far as the system has no exact solution."""
    top, bottom = extremes(x)
    of_residual = growth(x) * top / bottom * norm(x @ out - y, -2) / bottom
    return 2 * _System(x, y, out).scale(eps, smallest_normal) + of_residual


def lstsq_x_terms(x: Array, y: Array, out: Array) -> Any:
    top, bottom = extremes(x)
    return 32 * growth(x) * top / bottom / bottom * (norm(out) + norm(y) / bottom)
