"""Elementwise arithmetic. Operands arrive aligned for broadcasting."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def minimum(x: Array, y: Array) -> Array:
    return np.where((x < y) | (x != x), x, y)


def maximum(x: Array, y: Array) -> Array:
    return np.where((x > y) | (x != x), x, y)


def fmin(x: Array, y: Array) -> Array:
    return np.where((x < y) | (y != y), x, y)


def fmax(x: Array, y: Array) -> Array:
    return np.where((x > y) | (y != y), x, y)


def add(x: Array, y: Array) -> Any:
    return x + y


def subtract(x: Array, y: Array) -> Any:
    return x - y


def multiply(x: Array, y: Array) -> Any:
    return x * y


def divide(x: Array, y: Array) -> Any:
    return x / y


def truncating_divide(x: Array, y: Array) -> Any:
    return abs(x) // abs(y) * np.where((x < 0) == (y < 0), 1, -1)


def floor_divide(x: Array, y: Array) -> Any:
    if x.dtype == object:
        return x // y
    # fmod is exact, whereas floor(x / y) is wrong where the quotient rounds up to a whole number.
    rest = np.fmod(x, y)
    quotient = np.rint((x - rest) / y) - ((rest != 0) & ((rest < 0) != (y < 0)))
    return np.where(y == 0, x / y, quotient)


def remainder(x: Array, y: Array) -> Any:
    if x.dtype == object:
        return x % y
    rest = np.fmod(x, y)
    return np.where((rest != 0) & ((rest < 0) != (y < 0)), rest + y, rest)


def fmod(x: Array, y: Array) -> Any:
    return np.copysign(remainder(abs(x), abs(y)), x)


def pow(x: Array, y: Array) -> Any:
    if x.dtype == object:
        # Past 64 only 0, 1 and -1 have a power that fits, and for them the exponent's parity decides.
        return x ** np.where(y > 64, 66 + y % 2, y).astype(object)
    if np.iscomplexobj(x):
        return np.exp(y * np.log(x))
    return np.power(x, y)


def scale(x: Array, scale: complex, bias: complex, bias_after_scale: bool) -> Any:
    return scale * x + bias if bias_after_scale else scale * (x + bias)


def lerp(x: Array, y: Array, weight: Array) -> Any:
    return x + weight * (y - x)


def fuse_scale(x: Array, y: Array, op: str, scale: float, bias: float) -> Any:
    combine = {"add": add, "sub": subtract, "mul": multiply, "div": divide, "min": minimum, "max": maximum}[op]
    return scale * combine(x, y) + bias
