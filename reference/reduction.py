"""Reductions."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def total(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return np.sum(x, axis=axis or None, keepdims=keepdim)


def _count(x: Array, axis: tuple[int, ...]) -> int:
    return math.prod(x.shape[one] for one in axis) if axis else x.size


def mean(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return x.sum(axis or None, keepdims=keepdim) / _count(x, axis)


def mean_or_zero(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return x.sum(axis or None, keepdims=keepdim) / max(_count(x, axis), 1)


def largest(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return x.max(axis or None, keepdims=keepdim)


def smallest(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return x.min(axis or None, keepdims=keepdim)


# The convention `unshared-ties` changes no value, only how gradients are judged.
largest_unshared, smallest_unshared = largest, smallest


def every(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return np.all(x != 0, axis or None, keepdims=keepdim)


def some(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return np.any(x != 0, axis or None, keepdims=keepdim)


def product(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return x.prod(axis or None, keepdims=keepdim)


def variance(x: Array, axis: tuple[int, ...], unbiased: bool, keepdim: bool) -> Any:
    deviations = x - mean(x, axis, keepdim=True)
    return (deviations * deviations).sum(axis or None, keepdims=keepdim) / max(_count(x, axis) - unbiased, 0)


def logsumexp(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    top = x.max(axis or None, keepdims=True, initial=-np.inf)
    shift = np.where(np.isfinite(top), top, 0)
    result = shift + np.log(np.exp(x - shift).sum(axis or None, keepdims=True))
    return result if keepdim else result.squeeze(axis or None)


def frobenius_norm(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    sizes = abs(x)
    return np.sqrt((sizes * sizes).sum(axis or None, keepdims=keepdim))


def p_norm(x: Array, porder: float, axis: tuple[int, ...], keepdim: bool) -> Any:
    if math.isinf(porder):
        return (largest if porder > 0 else smallest)(abs(x), axis, keepdim)
    if porder == 0:
        return (x != 0).sum(axis or None, x.dtype, keepdims=keepdim)
    return (abs(x) ** porder).sum(axis or None, keepdims=keepdim) ** (1 / x.dtype.type(porder))
