"""What the references of linear algebra share. Each function works on a stack of matrices."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# The output at fault, what was measured, its size, and the bound on that size.
Residuals = Iterator[tuple[str, str, Any, Any]]

_K = 16  # the roundings that a budget allows for each unit of a `scale`


def growth(x: Array) -> float:
    """The backward error of a stable factorisation, in units of K eps times the matrix's norm."""
    return 1 + float(max(x.shape[-2:])) / 8


def backward_error(x: Array, eps: float) -> float:
    """Relative to the matrix's norm: (16 + 2 n) eps."""
    return _K * growth(x) * eps


def double(x: Array) -> Array:
    """For LAPACK, which has no longdouble."""
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64, copy=False)


def adjoint(x: Array) -> Array:
    return x.conj().mT


def identity(x: Array) -> Array:
    return np.eye(x.shape[-1], dtype=x.dtype)


def diagonal(x: Array) -> Array:
    return x.diagonal(0, -2, -1)


def norm(x: Array, axis: int | tuple[int, ...] = (-2, -1)) -> Array:
    """The root of the sum of squares, which do not overflow. It keeps its dimensions."""
    sizes = abs(x)
    top = sizes.max(axis, keepdims=True, initial=0)
    unit = np.where((top > 0) & (top < np.inf), top, 1)
    return np.asarray(unit * np.sqrt(((sizes / unit) ** 2).sum(axis, keepdims=True)))


def triangle(x: Array, upper: bool, unit: bool = False) -> Array:
    """The triangular matrix that one half of x holds. With `unit` its diagonal is ones."""
    half = np.triu(x, int(unit)) if upper else np.tril(x, -int(unit))
    return half + identity(x) if unit else half


def hermitian(x: Array, upper: bool) -> Array:
    """The Hermitian matrix that one half of x holds."""
    half = np.triu(x, 1) if upper else np.tril(x, -1)
    return np.asarray(half + adjoint(half) + diagonal(x).real[..., None] * identity(x))


def singular_values(x: Array) -> Array:
    """In descending order. A matrix that is not finite has NaN for each."""
    is_finite: Any = np.isfinite(x).all((-2, -1))
    values: Array = np.linalg.svd(double(np.where(is_finite[..., None, None], x, 0)), False, compute_uv=False)
    return np.where(is_finite[..., None], values, np.nan)


def extremes(x: Array) -> tuple[Array, Array]:
    """The largest and the smallest singular value, each in the shape [..., 1, 1]. An empty matrix has 1 for both."""
    values = singular_values(x) if min(x.shape[-2:]) else np.ones((*x.shape[:-2], 1))
    return values[..., :1, None], values[..., -1:, None]


def condition(x: Array) -> Array:
    """In the 2-norm, in the shape [..., 1, 1]. It is infinite for a matrix of zeros."""
    top, bottom = extremes(x)
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), np.inf)


def gaps(values: Array) -> Array:
    """The distance from each of some sorted values to the nearest other one."""
    steps = abs(np.diff(values, axis=-1))
    edge = np.full((*values.shape[:-1], min(values.shape[-1], 1)), np.inf)
    return np.asarray(np.minimum(np.concatenate([edge, steps], -1), np.concatenate([steps, edge], -1)))


def solved(x: Array, y: Array) -> Array:
    """NaN for a singular matrix, which a numerical derivative may come upon."""
    try:
        return np.asarray(np.linalg.solve(x, y))
    except np.linalg.LinAlgError:
        return np.asarray(np.linalg.solve(np.broadcast_to(identity(x), x.shape), y) * np.nan)


def substituted(x: Array, y: Array, upper: bool) -> Array:
    """Solves a triangular system. LAPACK finds nothing to eliminate in an upper one, and only substitutes."""
    if upper:
        return solved(x, y)
    return solved(x[..., ::-1, ::-1], y[..., ::-1, :])[..., ::-1, :]
