"""Comparisons, and logic on truth values and on bits."""

from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import widened
from opcheck.core.arrays import Array


def equal(x: Array, y: Array) -> Any:
    return ~np.not_equal(x, y)


def not_equal(x: Array, y: Array) -> Any:
    return ~np.equal(x, y)


def less_than(x: Array, y: Array) -> Any:
    return np.greater(y, x)


def less_equal(x: Array, y: Array) -> Any:
    return np.greater_equal(y, x)


def greater_than(x: Array, y: Array) -> Any:
    return np.less(y, x)


def greater_equal(x: Array, y: Array) -> Any:
    return np.less_equal(y, x)


def isclose(x: Array, y: Array, rtol: float, atol: float, equal_nan: bool) -> Any:
    x, y = widened(x), widened(y)
    close = np.isclose(x, y, rtol, atol, equal_nan)
    if not np.iscomplexobj(x):
        return close
    # A modulus may overflow though its parts do not.
    return np.where(np.isfinite(y) & np.isinf(abs(y)), abs(x * 0.5 - y * 0.5) <= rtol * abs(y * 0.5), close)


def logical_and(x: Array, y: Array) -> Any:
    return np.logical_and(widened(x), widened(y))


def logical_or(x: Array, y: Array) -> Any:
    return np.logical_or(widened(x), widened(y))


def logical_xor(x: Array, y: Array) -> Any:
    return np.logical_xor(widened(x), widened(y))


def logical_not(x: Array) -> Any:
    return np.logical_not(widened(x))


def bitwise_and(x: Array, y: Array) -> Any:
    return ~(~x | ~y)


def bitwise_or(x: Array, y: Array) -> Any:
    return ~(~x & ~y)


def bitwise_xor(x: Array, y: Array) -> Any:
    return (x | y) & ~(x & y)


def bitwise_not(x: Array) -> Any:
    return x ^ np.array(-1).astype(x.dtype)
