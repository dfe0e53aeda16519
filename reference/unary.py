"""Functions of one tensor."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def abs(x: Array) -> Any:
    return np.hypot(x.real, x.imag) if np.iscomplexobj(x) else np.where(x < 0, -x, x)


def sign(x: Array) -> Any:
    return (x > 0).astype(x.dtype) - (x < 0)


def exp(x: Array) -> Any:
    return np.exp(x)


def expm1(x: Array) -> Any:
    return np.expm1(x)


def log(x: Array) -> Any:
    return np.log(x)


def log1p(x: Array) -> Any:
    return np.log1p(x)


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
    return np.modf(x)[1]


def floor(x: Array) -> Any:
    return trunc(x) - (x < trunc(x))


def ceil(x: Array) -> Any:
    return trunc(x) + (x > trunc(x))


def round(x: Array, decimals: int) -> Any:
    return _rounded(x, decimals, halves_to_even=True)


def round_half_away(x: Array, decimals: int) -> Any:
    return _rounded(x, decimals, halves_to_even=False)


def _rounded(x: Array, decimals: int, halves_to_even: bool) -> Any:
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
    if "float" in dtype or x.dtype.kind != "f":
        return x + 0 if x.dtype == bool else x
    # The largest 64-bit integers are no floats, so a float that does not fit must not round to one of them.
    return np.where(abs(x + 0.5) < 2.0**63, trunc(x), np.where(x == -(2.0**63), x, np.nan))


def isnan(x: Array) -> Any:
    return x != x


def isinf(x: Array) -> Any:
    return (abs(x.real) == np.inf) | (abs(x.imag) == np.inf)


def isfinite(x: Array) -> Any:
    return (abs(x.real) < np.inf) & (abs(x.imag) < np.inf)
