"""Running sums, products and maxima, by doubling strides as a parallel kernel computes them."""

import math
from collections.abc import Callable

import numpy as np

from opcheck.backends.numpy_kernels._helpers import like, widened
from opcheck.core.arrays import Array


def _rows(x: Array, axis: int, reverse: bool = False) -> Array:
    """A copy with the scanned axis first, in the dtype that is computed in."""
    rows = np.moveaxis(widened(x), axis, 0)[:: -1 if reverse else 1]
    return rows.astype(np.int64) if x.dtype.kind in "biu" else rows.copy()


def _put_back(rows: Array, x: Array, axis: int, reverse: bool = False) -> Array:
    out = np.moveaxis(rows[:: -1 if reverse else 1], 0, axis)
    return out if x.dtype.kind in "biu" else like(x, out)


def _strides(length: int) -> list[int]:
    return [2**power for power in range(max(length - 1, 0).bit_length())]


def _scanned(rows: Array, combine: Callable[[Array, Array], Array]) -> Array:
    rows = rows.copy()
    for stride in _strides(len(rows)):
        rows[stride:] = combine(rows[:-stride], rows[stride:])
    return rows


def _shifted(rows: Array, first: float) -> Array:
    shifted = np.roll(rows, 1, 0)
    shifted[:1] = first
    return shifted


def _carried_back(terms: Array, factors: Array) -> Array:
    """totals[i] = terms[i] + factors[i + 1] * totals[i + 1]."""
    totals, carries = terms.copy(), np.roll(factors, -1, 0)
    for stride in _strides(len(terms)):
        totals[:-stride] += carries[:-stride] * totals[stride:]
        carries[:-stride] = carries[:-stride] * carries[stride:]
    return totals


def cumsum(x: Array, axis: int, flatten: bool, exclusive: bool, reverse: bool) -> Array:
    rows = _rows(x.ravel() if flatten else x, axis, reverse)
    return _put_back(_scanned(_shifted(rows, 0) if exclusive else rows, np.add), x, axis, reverse)


def cumsum_grad(x: Array, out_grad: Array, axis: int, flatten: bool, exclusive: bool, reverse: bool) -> Array:
    return cumsum(out_grad, axis, flatten, exclusive, not reverse).reshape(x.shape)


def cumprod(x: Array, dim: int, exclusive: bool, reverse: bool) -> Array:
    rows = _rows(x, dim, reverse)
    return _put_back(_scanned(_shifted(rows, 1) if exclusive else rows, np.multiply), x, dim, reverse)


def cumprod_grad(x: Array, out_grad: Array, dim: int, exclusive: bool, reverse: bool) -> Array:
    """Without dividing by x, which may be zero."""
    rows, upstream = _rows(x, dim, reverse).conj(), _rows(out_grad, dim, reverse)
    count = len(rows) - exclusive  # the last element is then in no product
    x_grad, before = np.zeros_like(rows), _scanned(_shifted(rows, 1), np.multiply)
    x_grad[:count] = before[:count] * _carried_back(upstream[exclusive:], rows[:count])
    return _put_back(x_grad, x, dim, reverse)


def _log_of_sum(x: Array, y: Array) -> Array:
    """Not np.logaddexp, which the reference calls."""
    return np.where(x == y, x + math.log(2), np.maximum(x, y) + np.log1p(np.exp(-abs(x - y))))


def logcumsumexp(x: Array, axis: int, flatten: bool, reverse: bool) -> Array:
    return _put_back(_scanned(_rows(x.ravel() if flatten else x, axis, reverse), _log_of_sum), x, axis, reverse)


def logcumsumexp_grad(x: Array, out_grad: Array, axis: int, flatten: bool, reverse: bool) -> Array:
    rows = _rows(x.ravel() if flatten else x, axis, reverse)
    out = _scanned(rows, np.logaddexp)
    totals = _carried_back(_rows(out_grad, axis, reverse), np.exp(_shifted(out, -np.inf) - out))
    return _put_back(np.exp(rows - out) * totals, x, axis, reverse).reshape(x.shape)


def cummax(x: Array, axis: int) -> tuple[Array, Array]:
    """Names the first of tied elements."""
    rows = np.moveaxis(widened(x), axis, 0)

    def better(earlier: Array, later: Array) -> Array:
        first, second = (np.take_along_axis(rows, indices, 0) for indices in (earlier, later))
        return np.where((first >= second) | (first != first), earlier, later)

    indices = np.moveaxis(_scanned(np.indices(rows.shape, np.int64)[0], better), 0, axis)
    return np.take_along_axis(x, indices, axis), indices


def cummax_grad(x: Array, indices: Array, out_grad: Array, axis: int) -> Array:
    sources = np.take_along_axis(np.arange(x.size).reshape(x.shape), indices, axis)
    return like(x, np.bincount(sources.ravel(), widened(out_grad).ravel(), x.size)).reshape(x.shape)
