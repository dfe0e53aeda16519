"""Comparisons, and logic on truth values and on bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def equal(x: Array, y: Array) -> Any:
    return x == y


def not_equal(x: Array, y: Array) -> Any:
    return x != y


def less_than(x: Array, y: Array) -> Any:
    return x < y


def less_equal(x: Array, y: Array) -> Any:
    return x <= y


def greater_than(x: Array, y: Array) -> Any:
    return x > y


def greater_equal(x: Array, y: Array) -> Any:
    return x >= y


def isclose(x: Array, y: Array, rtol: float, atol: float, equal_nan: bool) -> Any:
    near = np.isfinite(x) & np.isfinite(y) & (abs(x - y) <= atol + rtol * abs(y))
    return near | (x == y) | (np.isnan(x) & np.isnan(y) & equal_nan)


def logical_and(x: Array, y: Array) -> Any:
    return (x != 0) & (y != 0)


def logical_or(x: Array, y: Array) -> Any:
    return (x != 0) | (y != 0)


def logical_xor(x: Array, y: Array) -> Any:
    return (x != 0) ^ (y != 0)


def logical_not(x: Array) -> Any:
    return x == 0


def bitwise_and(x: Array, y: Array) -> Any:
    return x & y


def bitwise_or(x: Array, y: Array) -> Any:
    return x | y


def bitwise_xor(x: Array, y: Array) -> Any:
    return x ^ y


def bitwise_not(x: Array) -> Any:
    return ~x
