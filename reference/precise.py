"""The unary and special functions of one finite element, in mpmath. None leaves the reference in force.

mpmath has neither a negative zero nor real poles, so what hangs on those is left to the reference.
"""

from typing import Any

import mpmath

_FAR = 10**6  # past this exp is beyond every float, and mpmath would work on a huge exponent


def abs(x: Any) -> Any:
    return mpmath.fabs(x)


def sign(x: Any) -> Any:
    return mpmath.sign(x)


def exp(x: Any) -> Any:
    return mpmath.exp(mpmath.mpc(_held(x.real), x.imag) if _is_complex(x) else _held(x))


def expm1(x: Any) -> Any:
    return mpmath.expm1(_held(x))


def log(x: Any) -> Any:
    return mpmath.log(x) if x > 0 else None


def log1p(x: Any) -> Any:
    return mpmath.log1p(x) if x > -1 else None


def log2(x: Any) -> Any:
    return mpmath.log(x, 2) if x > 0 else None


def log10(x: Any) -> Any:
    return mpmath.log10(x) if x > 0 else None


def sqrt(x: Any) -> Any:
    return None if x.real < 0 and not x.imag else mpmath.sqrt(x)


def sin(x: Any) -> Any:
    return mpmath.sin(x)


def cos(x: Any) -> Any:
    return mpmath.cos(x)


def tan(x: Any) -> Any:
    return mpmath.tan(x)


def sinh(x: Any) -> Any:
    return mpmath.sinh(_held(x))


def cosh(x: Any) -> Any:
    return mpmath.cosh(_held(x))


def tanh(x: Any) -> Any:
    return mpmath.tanh(_held(x))


def asin(x: Any) -> Any:
    return mpmath.asin(x) if abs(x) <= 1 else None


def acos(x: Any) -> Any:
    return mpmath.acos(x) if abs(x) <= 1 else None


def atan(x: Any) -> Any:
    return mpmath.atan(x)


def asinh(x: Any) -> Any:
    return mpmath.asinh(x)


def acosh(x: Any) -> Any:
    return mpmath.acosh(x) if x >= 1 else None


def atanh(x: Any) -> Any:
    return mpmath.atanh(x) if abs(x) < 1 else None


def rsqrt(x: Any) -> Any:
    return 1 / mpmath.sqrt(x) if x > 0 else None


def reciprocal(x: Any) -> Any:
    return 1 / x if x else None


def square(x: Any) -> Any:
    return x**2


def floor(x: Any) -> Any:
    return mpmath.floor(x)


def ceil(x: Any) -> Any:
    return mpmath.ceil(x)


def trunc(x: Any) -> Any:
    return sign(x) * floor(abs(x))


def conj(x: Any) -> Any:
    return mpmath.conj(x)


def angle(x: Any) -> Any:
    return None if x.real <= 0 and not x.imag and (_is_complex(x) or not x) else mpmath.arg(x)


def isnan(x: Any) -> Any:
    return mpmath.isnan(x)


def isinf(x: Any) -> Any:
    return mpmath.isinf(x)


def isfinite(x: Any) -> Any:
    return mpmath.isfinite(x)


def logit(x: Any, eps: float) -> Any:
    if eps > 0:
        x = min(max(x, mpmath.mpf(eps)), 1 - mpmath.mpf(eps))
    return mpmath.log(x / (1 - x)) if 0 < x < 1 else None


def erf(x: Any) -> Any:
    return mpmath.erf(_held(x))


def erfinv(x: Any) -> Any:
    return mpmath.erfinv(x) if abs(x) < 1 else None


def lgamma(x: Any) -> Any:
    return None if _is_pole(x) else mpmath.loggamma(x).real


def digamma(x: Any) -> Any:
    if _is_pole(x):
        return None
    # mpmath's recurrence would take a step for each unit of a negative x.
    return mpmath.digamma(x) if x > 0 else mpmath.digamma(1 - x) - mpmath.pi * mpmath.cospi(x) / mpmath.sinpi(x)


def gammaincc(x: Any, y: Any) -> Any:
    # Outside these bounds its series take seconds, or do not converge.
    return mpmath.gammainc(x, y, regularized=True) if 1e-20 < x < 1000 and 1e-40 < y < 2000 else None


def _is_pole(x: Any) -> bool:
    return bool(x <= 0 and mpmath.isint(x))


def _is_complex(x: Any) -> bool:
    return isinstance(x, mpmath.mpc)


def _held(x: Any) -> Any:
    return x if abs(x) < _FAR else sign(x) * _FAR
