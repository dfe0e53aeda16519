"""Running sums, products and maxima."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def _terms(x: Array, axis: int, exclusive: bool, reverse: bool, identity: int) -> Array:
    """Rows along the last axis, of which each result takes a prefix."""
    rows = np.moveaxis(x, axis, -1)[..., :: -1 if reverse else 1]
    return np.concatenate([np.full_like(rows[..., :1], identity), rows[..., :-1]], axis=-1) if exclusive else rows


def _put_back(rows: Array, axis: int, reverse: bool) -> Array:
    return np.moveaxis(rows[..., :: -1 if reverse else 1], -1, axis)


def cumsum(x: Array, axis: int, flatten: bool, exclusive: bool, reverse: bool) -> Array:
    terms = _terms(x.ravel() if flatten else x, axis, exclusive, reverse, 0)
    return _put_back(np.add.accumulate(terms, -1), axis, reverse)


def cumprod(x: Array, dim: int, exclusive: bool, reverse: bool) -> Array:
    return _put_back(np.multiply.accumulate(_terms(x, dim, exclusive, reverse, 1), -1), dim, reverse)


def product_leaves_range(x: Array, dim: int, exclusive: bool, reverse: bool, least: float, most: float) -> Array:
    """Where some run of neighbouring factors has a product out of range, zeros and infinities aside."""
    factors = _terms(x, dim, exclusive, reverse, 1)
    is_plain = np.isfinite(factors) & (factors != 0)
    logs = np.log2(np.where(is_plain, abs(factors), 1)).cumsum(-1)
    highest = logs - np.minimum(np.minimum.accumulate(logs, -1), 0)
    lowest = logs - np.maximum(np.maximum.accumulate(logs, -1), 0)
    leaves = (highest > np.log2(most) - 1) | (lowest < np.log2(least) + 1)
    if np.iscomplexobj(x):  # no standard defines a product with an infinite part
        leaves |= np.isinf(factors)
    return _put_back(np.logical_or.accumulate(leaves, -1), dim, reverse)


def cumprod_unjudged(
    x: Array, dim: int, exclusive: bool, reverse: bool, eps: float, largest: float, smallest_normal: float
) -> Any:
    """A parallel scan multiplies any run of neighbours first. A complex product's smaller part underflows sooner."""
    least = smallest_normal / eps if np.iscomplexobj(x) else smallest_normal
    return x.dtype.kind not in "Oiub" and product_leaves_range(x, dim, exclusive, reverse, least, largest)


def logcumsumexp(x: Array, axis: int, flatten: bool, reverse: bool) -> Array:
    terms = _terms(x.ravel() if flatten else x, axis, False, reverse, 0)
    return _put_back(np.logaddexp.accumulate(terms, -1), axis, reverse)


def cummax(x: Array, axis: int) -> tuple[Array, Array]:
    rows = np.moveaxis(x, axis, -1)
    out = np.maximum.accumulate(rows, -1)
    indices = np.maximum.accumulate(np.where((rows == out) | (rows != rows), np.arange(rows.shape[-1]), 0), -1)
    return np.moveaxis(out, -1, axis), np.moveaxis(indices, -1, axis)


def verify_cummax(x: Array, axis: int, out: Array, indices: Array | None) -> Iterator[tuple[str, Array, str]]:
    if indices is None:
        return
    inside = (indices >= 0) & (indices <= np.indices(x.shape, sparse=True)[axis])
    yield "indices", ~inside, "lies outside the elements so far"
    named = np.take_along_axis(x, np.where(inside, indices, 0), axis)
    differs = (named != out) & ((named == named) | (out == out))
    yield "indices", differs, "names an element of x that differs from the one in out"
