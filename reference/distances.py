"""Distances between the rows of matrices."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def _between(x: Array, y: Array) -> Array:
    return np.asarray(abs(x[..., :, None, :] - y[..., None, :, :]))


def _within(x: Array) -> Array:
    first, second = np.triu_indices(len(x), 1)
    return np.asarray(abs(x[first] - x[second]))


def _norms(sizes: Array, p: float) -> Any:
    if p == 0:
        return np.minimum(np.ceil(sizes), 1).sum(-1)
    top = sizes.max(-1, initial=0)
    if math.isinf(p):
        return top
    # Over a power of two near the largest, the powers stay in range.
    exponents = np.frexp(top)[1]
    return np.ldexp((np.ldexp(sizes, -exponents[..., None]) ** p).sum(-1) ** (1 / sizes.dtype.type(p)), exponents)


def cdist(x: Array, y: Array, p: float, use_mm: bool) -> Any:
    return _norms(_between(x, y), p)


def pdist(x: Array, p: float) -> Any:
    return _norms(_within(x), p)


def scale(out: Array, p: float, eps: float) -> Any:
    """The rounding of 1 / p is magnified by log(out), and that of the sum by 1 / p."""
    if p in (0, 1, 2, np.inf):
        return out
    return out * (max(1 / p, 1) + abs(np.log(np.where(out > 0, out, 1))) * min(1, 2**-23 / eps))


def _squared_lengths(x: Array, y: Array) -> Any:
    return (x * x).sum(-1)[..., :, None] + (y * y).sum(-1)[..., None, :]


def _through_the_root(error: Array, out: Array, eps: float) -> Any:
    """An error of eps times this in a squared distance, as one in the distance. Near 0 it is the root of the error."""
    return error / np.maximum(out, np.sqrt(eps * error))


def cdist_scale(x: Array, y: Array, p: float, use_mm: bool, out: Array, eps: float) -> Any:
    return _through_the_root(_squared_lengths(x, y), out, eps) if use_mm and p == 2 else scale(out, p, eps)


def cdist_stored(x: Array, y: Array, p: float, use_mm: bool, out: Array, eps: float) -> Any:
    """The differences, their powers and the sum; or the squared lengths and the product."""
    if use_mm and p == 2:
        return 3 * out + np.nan_to_num(4 * _through_the_root(_squared_lengths(x, y), out, eps))
    return (1 + 2 / min(p or 1, 1)) * out


def _is_open(sizes: Array, p: float, largest: float) -> Any:
    """A difference overflows; or NaN is counted, or meets an infinity, where hypot and a sum of squares differ."""
    has_nan = np.isnan(sizes).any(-1)
    overflows = (np.isfinite(sizes) & (sizes > largest)).any(-1)
    return overflows | (has_nan & ((p == 0) | np.isinf(sizes).any(-1)))


def cdist_unjudged(x: Array, y: Array, p: float, use_mm: bool, largest: float, smallest_normal: float) -> Any:
    if use_mm and p == 2:
        squares = _squared_lengths(x, y)
        return ~(squares < largest / 2) | ((squares > 0) & (squares < smallest_normal))
    return _is_open(_between(x, y), p, largest)


def pdist_unjudged(x: Array, p: float, largest: float) -> Any:
    return _is_open(_within(x), p, largest)


def _is_singular(sizes: Array, p: float, eps: float) -> bool:
    """Two points coincide; or one of their coordinates does, for p up to 1; or the largest difference is tied."""
    top = sizes.max(-1, keepdims=True, initial=0)
    if math.isinf(p) and ((sizes >= top * (1 - 2 * eps)).sum(-1) > 1).any():
        return True
    return bool(((sizes if p <= 1 else top) == 0).any())


def cdist_singular(x: Array, y: Array, p: float, use_mm: bool, out: Array, eps: float) -> bool:
    """With use_mm, also where a distance is lost in the rounding of the squared lengths."""
    is_lost = use_mm and p == 2 and (out * out < 64 * eps * _squared_lengths(x, y)).any()
    return bool(is_lost) or _is_singular(_between(x, y), p, eps)


def pdist_singular(x: Array, p: float, eps: float) -> bool:
    return _is_singular(_within(x), p, eps)


def _slope_roundings(sizes: Array, out: Array, out_grad: Array, p: float) -> Any:
    """v * (|d| / out) ** (p - 1): the difference and the saved output, which the power magnifies, and three steps."""
    if p in (0, 1, np.inf):
        return abs(out_grad)[..., None] * (p != 0) * ((p == 1) | (sizes == sizes.max(-1, keepdims=True, initial=0)))
    return abs(out_grad)[..., None] * (sizes / out[..., None]) ** (p - 1) * (3 + 2 * abs(p - 1))


def _summed_to(terms: Array, like: Array) -> Any:
    terms = terms.sum(tuple(range(terms.ndim - like.ndim)))
    return terms.sum(tuple(axis for axis, length in enumerate(like.shape) if length == 1), keepdims=True)


def _cdist_roundings(x: Array, y: Array, p: float, use_mm: bool, out: Array, out_grad: Array) -> Any:
    terms = _slope_roundings(_between(x, y), out, out_grad, p)
    if not (use_mm and p == 2):
        return terms
    # The saved distance is off by the roundings of the squared lengths, and x and y are divided by it apart.
    apart = (abs(out_grad) / out)[..., None] * (abs(x)[..., :, None, :] + abs(y)[..., None, :, :])
    return terms * (1 + _squared_lengths(x, y) / (out * out))[..., None] + 2 * apart


def cdist_x_stored(x: Array, y: Array, p: float, use_mm: bool, out: Array, out_grad: Array) -> Any:
    return _summed_to(_cdist_roundings(x, y, p, use_mm, out, out_grad).sum(-2), x)


def cdist_y_stored(x: Array, y: Array, p: float, use_mm: bool, out: Array, out_grad: Array) -> Any:
    return _summed_to(_cdist_roundings(x, y, p, use_mm, out, out_grad).sum(-3), y)


def pdist_stored(x: Array, p: float, out: Array, out_grad: Array) -> Any:
    terms, total = _slope_roundings(_within(x), out, out_grad, p), np.zeros(x.shape, x.dtype)
    for rows in np.triu_indices(len(x), 1):
        np.add.at(total, rows, terms)
    return total
