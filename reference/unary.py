"""Functions of one tensor."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def abs(x: Array) -> Any:
    return np.hypot(x.real, x.imag) if np.iscomplexobj(x) else np.where(x < 0, -x, x)


def sign(x: Array) -> Any:
    if np.iscomplexobj(x):
        return np.where(x == 0, 0, np.exp(1j * angle(x)))
    return (x > 0).astype(x.dtype) - (x < 0)


def exp(x: Array) -> Any:
    return np.exp(x)


def expm1(x: Array) -> Any:
    if not np.iscomplexobj(x):
        return np.expm1(x)
    # NumPy's multiplies infinity by zero where C's exp does not.
    return np.where(np.isfinite(x) & (x.real < 1), np.expm1(x), np.exp(x) - 1)


def log(x: Array) -> Any:
    return np.log(x)


def log1p(x: Array) -> Any:
    if not np.iscomplexobj(x):
        return np.log1p(x)
    # NumPy's rounds 1 + x.
    near = np.log1p(x.real * (2 + x.real) + x.imag * x.imag) / 2 + 1j * np.arctan2(x.imag, 1 + x.real)
    moved = x.copy()
    moved.real += 1  # a complex sum would turn -0j into 0j, and so cross the cut
    return np.where(abs(x) < 0.5, near, np.log(moved))


def log2(x: Array) -> Any:
    return np.log2(x)


def log10(x: Array) -> Any:
    return np.log10(x)


def sqrt(x: Array) -> Any:
    return np.sqrt(x)


def sin(x: Array) -> Any:
    return np.sin(x)


def cos(x: Array) -> Any:
    return np.cos(x)


def tan(x: Array) -> Any:
    return np.tan(x)


def sinh(x: Array) -> Any:
    return np.sinh(x)


def cosh(x: Array) -> Any:
    return np.cosh(x)


def tanh(x: Array) -> Any:
    return np.tanh(x)


def asin(x: Array) -> Any:
    return np.arcsin(x)


def acos(x: Array) -> Any:
    return np.arccos(x)


def atan(x: Array) -> Any:
    return np.arctan(x)


def asinh(x: Array) -> Any:
    return np.arcsinh(x)


def acosh(x: Array) -> Any:
    return np.arccosh(x)


def atanh(x: Array) -> Any:
    return np.arctanh(x)


def rsqrt(x: Array) -> Any:
    return 1 / np.sqrt(x)


def reciprocal(x: Array) -> Any:
    return 1 / x


def square(x: Array) -> Any:
    return x * x


def erf(x: Array) -> Any:
    from scipy import special

    return special.erf(x)


def erfinv(x: Array) -> Any:
    from scipy import special

    # SciPy is a hundred times slower outside the domain.
    return special.erfinv(np.where(abs(x) <= 1, x, np.nan))


def lgamma(x: Array) -> Any:
    from scipy import special

    # SciPy overflows on the way to the logarithm of a subnormal's reciprocal.
    return np.where(np.isinf(x), np.inf, np.where(abs(x) < 1e-300, -np.log(abs(x)), special.gammaln(x)))


def digamma(x: Array) -> Any:
    from scipy import special

    # SciPy's own reflection loses digits on one side of each pole.
    return np.where(x < 0, special.psi(1 - x) - np.pi / np.tan(np.pi * (x - np.rint(x))), special.psi(x))


def logit(x: Array, eps: float) -> Any:
    if eps > 0:
        x = np.clip(x, eps, 1 - x.dtype.type(eps))
    # Near a half the quotient is near 1, and its rounding would be all of the logarithm.
    return np.where(abs(x - 0.5) < 0.25, np.log1p((2 * x - 1) / (1 - x)), np.log(x / (1 - x)))


def trunc(x: Array) -> Any:
    return np.modf(x)[1] if x.dtype.kind == "f" else x


def floor(x: Array) -> Any:
    return trunc(x) - (x < trunc(x))


def ceil(x: Array) -> Any:
    return trunc(x) + (x > trunc(x))


def round(x: Array, decimals: int) -> Any:
    return _rounded(x, decimals, halves_to_even=True)


def round_unjudged(x: Array, decimals: int, eps: float) -> Any:
    """Some kernels round x itself, and others a rounded x * 10 ** decimals. Beside a half, either neighbour is right.

    From 1 / eps on, every float is whole.
    """
    if np.iscomplexobj(x):
        return round_unjudged(x.real, decimals, eps) | round_unjudged(x.imag, decimals, eps)
    if x.dtype.kind != "f":
        return False
    shifted = x * 10.0**decimals
    is_near_a_half = np.abs(shifted - np.floor(shifted) - 0.5) <= 2 * eps * np.abs(shifted)
    return decimals != 0 and (np.abs(shifted) < 1 / eps) & is_near_a_half


def round_singular(x: Array, decimals: int, order: int) -> Any:
    shifted = np.stack([x.real, x.imag]) * 10.0**decimals
    return ((shifted % 1 == 0.5) | (np.abs(shifted) > 2 ** (16 if order == 1 else 10))).any(0)


def round_half_away(x: Array, decimals: int) -> Any:
    return _rounded(x, decimals, halves_to_even=False)


def _rounded(x: Array, decimals: int, halves_to_even: bool) -> Any:
    if np.iscomplexobj(x):
        result = x.copy()
        result.real, result.imag = (_rounded(part, decimals, halves_to_even) for part in (x.real, x.imag))
        return result
    if x.dtype == object:
        unit = 10 ** max(-decimals, 0)
        count, twice_the_rest = np.abs(x) // unit, np.abs(x) % unit * 2
        stays = (twice_the_rest == unit) & (count % 2 == 0) & halves_to_even
        return sign(x) * (count + ((twice_the_rest >= unit) & ~stays)) * unit
    shift = x.dtype.type(10) ** decimals
    fraction, whole = np.modf(x * shift)
    stays = (abs(fraction) == 0.5) & (whole % 2 == 0) & halves_to_even
    nearest = (whole + np.copysign((abs(fraction) >= 0.5) & ~stays, x)) / shift
    return np.where(np.isinf(whole), x, nearest)


def conj(x: Array) -> Any:
    result = x.copy()
    if np.iscomplexobj(x):
        result.imag = -x.imag
    return result


def angle(x: Array) -> Any:
    return np.arctan2(x.imag, x.real)


def cast(x: Array, dtype: str) -> Any:
    """The check rounds a float result, and leaves open an integer one that does not fit."""
    if dtype == "bool":
        return x != 0
    x = x.real
    if "float" in dtype or x.dtype.kind != "f":
        return x + 0 if x.dtype == bool else x
    # The largest 64-bit integers are no floats, so a float that does not fit must not round to one of them.
    return np.where(abs(x + 0.5) < 2.0**63, trunc(x), np.where(x == -(2.0**63), x, np.nan))


def cast_unjudged(x: Array, dtype: str) -> Any:
    """Most hardware reaches 16 bits through float32, and so rounds twice.

    That changes the result only for an x that is no float32, and lies within a float32's spacing of a tie.
    """
    from opcheck.core import arrays

    if dtype not in ("float16", "bfloat16"):
        return False
    x = x.real
    below, above = (arrays.cast(x * (1 + side * 2**-23), dtype).astype(np.float64) for side in (-1, 1))
    return (arrays.cast(x, "float32").astype(np.float64) != x) & (below < above)


def isnan(x: Array) -> Any:
    return x != x


def isinf(x: Array) -> Any:
    return (np.abs(x.real) == np.inf) | (np.abs(x.imag) == np.inf)


def isfinite(x: Array) -> Any:
    return (np.abs(x.real) < np.inf) & (np.abs(x.imag) < np.inf)
