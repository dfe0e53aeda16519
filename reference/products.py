"""Products of matrices, vectors and tensors, other than the plain matmul."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = tuple[int, ...]


def _product(x: Array, y: Array) -> Any:
    """A BLAS may skip zeros and so lose the NaN of 0 * inf. einsum does not."""
    if x.dtype == object or (np.isfinite(x).all() and np.isfinite(y).all()):
        return x @ y
    return np.einsum("...ik,k->...i" if y.ndim == 1 else "...ik,...kj->...ij", x, y)


def _factors(x: Array, y: Array, transpose_x: bool, transpose_y: bool) -> tuple[Array, Array]:
    return x.T if transpose_x else x, y.T if transpose_y else y


def scaled_product(input: Array, x: Array, y: Array, beta: Any, alpha: Any) -> Any:
    if x.dtype == object:
        beta, alpha = int(beta), int(alpha)
    product = _product(x, y) if alpha == 1 else alpha * _product(x, y)
    return product if beta == 0 else product + (input if beta == 1 else beta * input)


def addmm(input: Array, x: Array, y: Array, beta: Any, alpha: Any, transpose_x: bool, transpose_y: bool) -> Any:
    return scaled_product(input, *_factors(x, y, transpose_x, transpose_y), beta, alpha)


def addend(input: Array, beta: Any, gradient: bool) -> Any:
    """One that is not read is often fresh memory, so it holds NaN."""
    is_unread = beta == 0 and not gradient and input.dtype.kind not in "iu"
    return np.full(input.shape, np.nan) if is_unread else input


def scaled_product_stored(input: Array, beta: Any, alpha: Any, out: Array) -> Any:
    """The product and the addend, each of which is rounded once more if it is scaled."""
    added = beta * input if beta else 0
    return abs(out - added) * ((beta != 0) + (alpha != 1)) + abs(added) * (beta != 1)


def scaled_product_unjudged(
    x: Array,
    y: Array,
    alpha: Any,
    largest: float,
    smallest_normal: float,
    narrowing: float,
    transpose_x: bool = False,
    transpose_y: bool = False,
) -> Any:
    """Where it matters whether alpha scales an operand or the product, and whether an alpha of 0 skips the product."""
    if x.dtype == object or alpha == 1:
        return False
    left, right = map(abs, _factors(x, y, transpose_x, transpose_y))
    low, high = smallest_normal * narrowing, largest / narrowing

    def reached(by_left: Array, by_right: Array) -> Any:
        rows, columns = np.asarray(by_left.any(-1)), np.asarray(by_right.any(0 if right.ndim == 1 else -2))
        return rows | columns if right.ndim == 1 else rows[..., :, None] | columns[..., None, :]

    if alpha == 0:
        return reached(~(left * left * left.shape[-1] < high), ~(right * right * left.shape[-1] < high))

    def leaves_the_range(sizes: Array) -> Any:
        ends = min(abs(alpha), 1) * sizes, max(abs(alpha), 1) * sizes
        return ((sizes > 0) & (ends[0] < low)) | (np.isfinite(sizes) & (ends[1] > high))

    finite = (np.where(np.isfinite(sizes), sizes, 0) for sizes in (left, right))
    return reached(leaves_the_range(left), leaves_the_range(right)) | leaves_the_range(np.matmul(*finite))


def linear(x: Array, weight: Array, bias: Array | None, transpose_weight: bool) -> Any:
    right = weight.T if transpose_weight else weight
    product = _product(x.reshape(math.prod(x.shape[:-1]), x.shape[-1]), right).reshape(*x.shape[:-1], right.shape[1])
    return product if bias is None else product + bias


def outer(x: Array, y: Array) -> Any:
    return x[:, None] * y


def kron(x: Array, y: Array) -> Any:
    rank = max(x.ndim, y.ndim)
    left, right = ((1,) * (rank - one.ndim) + one.shape for one in (x, y))
    # Each axis of the result is one of x, with one of y inside it.
    blocks = x.reshape([n for length in left for n in (length, 1)])
    within = y.reshape([n for length in right for n in (1, length)])
    return np.asarray(blocks * within, x.dtype).reshape([one * other for one, other in zip(left, right, strict=True)])


def _cross_products(x: Array, y: Array, axis: int) -> tuple[Array, Array]:
    following, last = [1, 2, 0], [2, 0, 1]
    return x.take(following, axis) * y.take(last, axis), x.take(last, axis) * y.take(following, axis)


def cross(x: Array, y: Array, axis: int) -> Any:
    return np.subtract(*_cross_products(x, y, axis))


def cross_terms(x: Array, y: Array, axis: int) -> Any:
    return np.add(*_cross_products(abs(x), abs(y), axis))


def vecdot(x: Array, y: Array, axis: int) -> Any:
    return (x.conj() * y).sum(axis)


def tensordot(x: Array, y: Array, x_axes: Ints, y_axes: Ints) -> Any:
    left = np.moveaxis(x, x_axes, range(x.ndim - len(x_axes), x.ndim))
    right = np.moveaxis(y, y_axes, range(len(y_axes)))
    rows, inner, columns = left.shape[: x.ndim - len(x_axes)], right.shape[: len(y_axes)], right.shape[len(y_axes) :]
    m, k, n = map(math.prod, (rows, inner, columns))
    return _product(left.reshape(m, k), right.reshape(k, n)).reshape(rows + columns)


def trace(x: Array, offset: int, axis1: int, axis2: int) -> Any:
    return x.diagonal(offset, axis1, axis2).sum(-1)
