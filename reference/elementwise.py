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


def _times(alpha: complex, y: Array) -> Any:
    """A complex product with 1 would turn an infinite part into NaN."""
    return y if alpha == 1 else alpha * y


def add(x: Array, y: Array, dtype_under_test: str = "", alpha: complex = 1) -> Any:
    return x | y * bool(alpha) if dtype_under_test == "bool" else x + _times(alpha, y)


def subtract(x: Array, y: Array, alpha: complex = 1) -> Any:
    return x - _times(alpha, y)


def multiply(x: Array, y: Array) -> Any:
    return x * y


def divide(x: Array, y: Array, rounding_mode: str = "none") -> Any:
    if rounding_mode == "none":
        return x / y
    if rounding_mode == "floor":
        return floor_divide(x, y)
    if x.dtype == object:
        return truncating_divide(x, y)
    return np.where(np.isfinite(x / y), np.rint((x - np.fmod(x, y)) / y), x / y)


def divide_ulps(x: Array, out: Array, rounding_mode: str, bits: int, precision: int) -> Any:
    """A whole quotient is exact, up to where whole numbers lie a few ulps apart."""
    if rounding_mode == "none":
        return 4 if np.iscomplexobj(x) else 2
    return np.where(abs(out) < 2 ** (precision - (0 if bits == 16 else 2)), 0, 2)


def truncation_scale(x: Array, y: Array, out: Array, rounding_mode: str, eps: float) -> Any:
    """`trunc` cuts the rounded quotient, as C does. Where that rounds up to a whole number, the result is 1 larger."""
    if rounding_mode != "trunc":
        return 0
    quotient = abs(x / y)  # wider than float64, in which 1 + eps / 2 would be 1
    return np.where(quotient + quotient * (eps / 2) >= abs(out) + 1, 1 / eps, 0)


def divide_unjudged(x: Array, y: Array, out: Array, largest: float) -> Any:
    """An integer over 0, and complex numbers near the ends of the range, zero and infinity included.

    No standard says what complex division does there. Its usual forms add two parts, and take a reciprocal.
    """
    if x.dtype.kind in "Oiub":
        return y == 0
    if not np.iscomplexobj(x):
        return False
    is_huge = np.fmax(np.fmax(abs(x), abs(y)), abs(out)) > largest / 4
    return is_huge | (abs(y) < 4 / largest) | ((abs(x) > 0) & (abs(x) < 4 / largest))


def divide_singular(x: Array, y: Array, rounding_mode: str, order: int) -> Any:
    if rounding_mode == "none":
        return False
    return _jumps_are_too_close(x, y, order, 16, rounding_mode == "floor")


def remainder_singular(x: Array, y: Array, order: int, smallest_normal: float) -> Any:
    """A quotient that underflows is within an ulp of the jump at zero."""
    return _jumps_are_too_close(x, y, order, 20, True) | (abs(x / y) < smallest_normal)


def fmod_singular(x: Array, y: Array, order: int) -> Any:
    return _jumps_are_too_close(x, y, order, 20, False)


def _jumps_are_too_close(x: Array, y: Array, order: int, quotient_bits: int, jumps_at_zero: bool) -> Any:
    """Where no step of a numerical derivative stays between two whole quotients.

    The longest step does not shrink with a small input. Over many jumps it sees a smooth function with another slope,
    and only a shorter step can tell. Beside a jump, the shorter ones cross it too.
    """
    quotient = x / y
    whole = np.rint(quotient)
    most, spanned, beside = (2.0**quotient_bits, 2.0**16, 2.0**-24) if order == 1 else (2.0**10, 2.0**10, 2.0**-12)
    is_jump = (whole != 0) | (jumps_at_zero & (quotient <= 0))
    is_beside = is_jump & (abs(quotient - whole) <= beside * np.maximum(abs(whole), 1))
    jumps_per_unit = np.maximum(abs(quotient), 1) / abs(y)  # along x or along y
    return (abs(quotient) > most) | (is_beside & (np.maximum(jumps_per_unit, abs(quotient)) > spanned))


def truncating_divide(x: Array, y: Array, rounding_mode: str = "none") -> Any:
    if rounding_mode == "floor":
        return x // y
    return abs(x) // abs(y) * np.where((x < 0) == (y < 0), 1, -1)


def floor_divide(x: Array, y: Array) -> Any:
    if x.dtype == object:
        return x // y
    # fmod is exact, whereas floor(x / y) is wrong where the quotient rounds up to a whole number.
    rest = np.fmod(x, y)
    quotient = np.rint((x - rest) / y) - ((rest != 0) & ((rest < 0) != (y < 0)))
    return np.where(y == 0, x / y, quotient)


def floor_of_quotient(x: Array, y: Array, dtype_under_test: str) -> Any:
    """floor(divide(x, y)), where the quotient is rounded to the dtype first."""
    quotient = x.astype(np.float64) / y.astype(np.float64)  # in longdouble it would be rounded twice, and wrongly
    return np.floor(quotient.astype(dtype_under_test).astype(x.dtype))


def remainder(x: Array, y: Array) -> Any:
    if x.dtype == object:
        return x % y
    rest = np.fmod(x, y)
    return np.where((rest != 0) & ((rest < 0) != (y < 0)), rest + y, rest)


def fmod(x: Array, y: Array) -> Any:
    rest = remainder(abs(x), abs(y))
    return np.where(x < 0, -rest, rest) if x.dtype == object else np.copysign(rest, x)


def pow(x: Array, y: Array) -> Any:
    if x.dtype == object:
        # Past 64 only 0, 1 and -1 have a power that fits, and for them the exponent's parity decides.
        return x ** np.where(y > 64, 66 + y % 2, y).astype(object)
    if np.iscomplexobj(x):
        return np.exp(y * np.log(x))
    return np.power(x, y)


def pow_unjudged(x: Array, y: Array, out: Array, eps: float, largest: float) -> Any:
    """A negative power of an integer, and (-inf) ** 0.5, which is inf by C's pow and NaN by a shortcut through sqrt.

    A complex power is exp(y * log(x)). It is left open where a step of that formula is not finite, and where the
    rounding of the exponent leaves fewer than 8 bits of the result.
    """
    if x.dtype.kind in "Oiub":
        return y < 0
    if not np.iscomplexobj(x):
        return (x == -np.inf) & (y == 0.5)
    is_finite = (x != 0) & np.isfinite(x) & np.isfinite(y) & (abs(out) < largest)
    return ~is_finite | (abs(x) > largest / 4) | (eps * abs(y) * (1 + abs(np.log(x))) > 2**-8)


def scale(x: Array, scale: complex, bias: complex, bias_after_scale: bool) -> Any:
    return scale * x + bias if bias_after_scale else scale * (x + bias)


def lerp(x: Array, y: Array, weight: Array) -> Any:
    return x + weight * (y - x)


def fuse_scale(x: Array, y: Array, op: str, scale: float, bias: float) -> Any:
    combine: Any = {"add": add, "sub": subtract, "mul": multiply, "div": divide, "min": minimum, "max": maximum}
    return scale * combine[op](x, y) + bias
