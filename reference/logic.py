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


def _distance_and_tolerance(x: Array, y: Array, rtol: float, atol: float) -> tuple[Array, Array]:
    """Both are halved where the modulus of a complex y overflows."""
    factor = np.where(np.isinf(abs(y)), 0.5, 1)
    return abs(x * factor - y * factor), atol * factor + rtol * abs(y * factor)


def isclose(x: Array, y: Array, rtol: float, atol: float, equal_nan: bool) -> Any:
    distance, tolerance = _distance_and_tolerance(x, y, rtol, atol)
    near = np.isfinite(x) & np.isfinite(y) & (distance <= tolerance)
    return near | (x == y) | (np.isnan(x) & np.isnan(y) & equal_nan)


def isclose_unjudged(x: Array, y: Array, rtol: float, atol: float, eps: float, smallest_normal: float) -> Any:
    """Within four roundings of the tolerance, either answer is right. A subnormal rtol or atol is rounded further."""
    distance, tolerance = _distance_and_tolerance(x, y, rtol, atol)
    rounding = 4 * eps * tolerance + eps * smallest_normal + abs(y * eps) * smallest_normal
    return (x != y) & np.isfinite(y) & (abs(distance - tolerance) <= rounding)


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
