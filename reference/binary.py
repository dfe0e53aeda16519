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


def gammaincc_gradient_floor(x: Array, y: Array, order: int) -> Any:
    """The slope in y is -exp((x - 1) log(y) - y - lgamma(x)).

    Each term of the exponent is rounded, and an absolute error there is a relative one of the slope. The second
    derivative has the further factor (x - 1) / y - 1, whose terms may cancel.
    """
    from scipy import special

    log_gamma = special.gammaln(np.asarray(x, np.float64))
    slope = np.exp((x - 1) * np.log(y) - y - log_gamma)
    terms = np.where(x > 0, (x + 1) * abs(np.log(y)) + y + abs(log_gamma), 0)
    return slope * terms * (1 + abs(x - 1) / y) ** (order - 1)


def clip(x: Array, min: float, max: float) -> Any:
    # An infinite bound would turn integers into floats.
    x = np.where(x < min, min, x) if min > -np.inf else x
    return np.where(x > max, max, x) if max < np.inf else x


def clip_to_finite(x: Array, min: float, max: float, dtype_under_test: str) -> Any:
    """A bound that is left out is the dtype's largest number."""
    if x.dtype.kind in "Oiu":
        return clip(x, min, max)
    largest = _format(dtype_under_test)[2]
    return clip(x, -largest if min == -np.inf else min, largest if max == np.inf else max)


def where(condition: Array, x: Array, y: Array) -> Any:
    return np.where(condition, x, y)


def _format(dtype: str) -> tuple[float, float, float]:
    form = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    return float(form.eps), float(form.smallest_normal), float(form.max)
