"""Functions of two tensors, and selections. Operands arrive aligned for broadcasting."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def atan2(x: Array, y: Array) -> Any:
    return np.arctan2(x, y)


def hypot(x: Array, y: Array) -> Any:
    return np.hypot(x, y)


def logaddexp(x: Array, y: Array) -> Any:
    return np.logaddexp(x, y)


def copysign(x: Array, y: Array) -> Any:
    return np.where(np.signbit(y), -abs(x), abs(x))


def heaviside(x: Array, y: Array) -> Any:
    return np.where(x == 0, y, x > 0)


def nextafter(x: Array, y: Array, dtype_under_test: str) -> Any:
    eps, normal, largest = _format(dtype_under_test)
    direction, inwards = np.where(y > x, 1, -1), (y > x) == (x < 0)
    fraction, exponent = np.frexp(np.maximum(abs(x), normal))
    # Below a power of two the values are twice as dense, until the subnormals.
    spacing = np.ldexp(eps, exponent - 1 - (inwards & (fraction == 0.5) & (abs(x) > normal)))
    moved = np.where(np.isinf(x), np.copysign(largest, x), x + direction * spacing)
    return np.where(np.isnan(y) | (x == y), y, moved)


def ldexp(x: Array, y: Array) -> Any:
    return np.ldexp(x, y)


def gammaincc(x: Array, y: Array) -> Any:
    from scipy import special

    return special.gammaincc(x, y)


def clip(x: Array, min: float, max: float) -> Any:
    # An infinite bound would turn integers into floats.
    x = np.where(x < min, min, x) if min > -np.inf else x
    return np.where(x > max, max, x) if max < np.inf else x


def clip_to_finite(x: Array, min: float, max: float, dtype_under_test: str) -> Any:
    """A bound that is left out is the dtype's largest number."""
    largest = _format(dtype_under_test)[2]
    return clip(x, -largest if min == -np.inf else min, largest if max == np.inf else max)


def where(condition: Array, x: Array, y: Array) -> Any:
    return np.where(condition, x, y)


def _format(dtype: str) -> tuple[float, float, float]:
    form = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    return float(form.eps), float(form.smallest_normal), float(form.max)
