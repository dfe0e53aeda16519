"""Ops on one finite element, where no function of mpmath will do as it is. None leaves the reference in force.

mpmath has neither a negative zero nor real poles, so what depends on those is left to the reference.
"""

from collections.abc import Callable
from typing import Any

import mpmath

_FAR = 10**6  # past this exp is beyond every float, and mpmath would work on a huge exponent


def _principal(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """None outside a real domain, and on the axes of the complex plane, where the cuts lie."""

    def value(x: Any) -> Any:
        if not _is_complex(x):
            result = function(x)
            return None if _is_complex(result) or not mpmath.isfinite(result) else result
        if not (x.real and x.imag):
            return None
        # mpmath's complex formulas add x to 1, and would lose a small part.
        with mpmath.extraprec(max(0, -mpmath.mag(x.real), -mpmath.mag(x.imag))):
            return function(x)

    return value


acos, asin, atan = map(_principal, (mpmath.acos, mpmath.asin, mpmath.atan))
acosh, asinh, atanh = map(_principal, (mpmath.acosh, mpmath.asinh, mpmath.atanh))
log, log10, log1p = map(_principal, (mpmath.log, mpmath.log10, mpmath.log1p))
log2 = _principal(lambda x: mpmath.log(x, 2))
rsqrt = _principal(lambda x: 1 / mpmath.sqrt(x) if x else mpmath.inf)


def abs(x: Any) -> Any:
    return mpmath.fabs(x)


def exp(x: Any) -> Any:
    return mpmath.exp(_held(x))


def expm1(x: Any) -> Any:
    return mpmath.expm1(_held(x))


def sqrt(x: Any) -> Any:
    return None if x.real < 0 and not x.imag else mpmath.sqrt(x)


def sinh(x: Any) -> Any:
    return mpmath.sinh(_held(x))


def cosh(x: Any) -> Any:
    return mpmath.cosh(_held(x))


def tanh(x: Any) -> Any:
    return mpmath.tanh(_held(x))


def sin(x: Any) -> Any:
    return -1j * sinh(1j * x) if _is_complex(x) else mpmath.sin(x)


def cos(x: Any) -> Any:
    return cosh(1j * x) if _is_complex(x) else mpmath.cos(x)


def tan(x: Any) -> Any:
    return -1j * tanh(1j * x) if _is_complex(x) else mpmath.tan(x)


def reciprocal(x: Any) -> Any:
    return 1 / x if x else None


def square(x: Any) -> Any:
    return x**2


def trunc(x: Any) -> Any:
    return mpmath.sign(x) * mpmath.floor(abs(x))


def angle(x: Any) -> Any:
    return None if x.real <= 0 and not x.imag and (_is_complex(x) or not x) else mpmath.arg(x)


def logit(x: Any, eps: float) -> Any:
    if eps > 0:
        x = min(max(x, mpmath.mpf(eps)), 1 - mpmath.mpf(eps))
    return mpmath.log(x / (1 - x)) if 0 < x < 1 else None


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


def atan2(x: Any, y: Any) -> Any:
    return mpmath.atan2(x, y) if x else None


def logaddexp(x: Any, y: Any) -> Any:
    return max(x, y) + mpmath.log1p(mpmath.exp(_held(-abs(x - y))))


def ldexp(x: Any, y: int) -> Any:
    return x * mpmath.mpf(2) ** y


def pow(x: Any, y: Any) -> Any:
    if not x or (x.real < 0 and not x.imag and (_is_complex(x) or not mpmath.isint(y))):
        return None
    if _is_complex(x) or _is_complex(y):
        return exp(y * mpmath.log(x))
    return exp(y * mpmath.log(abs(x))) * (-1 if x < 0 and not mpmath.isint(y / 2) else 1)


def _is_pole(x: Any) -> bool:
    return bool(x <= 0 and mpmath.isint(x))


def _is_complex(x: Any) -> bool:
    return isinstance(x, mpmath.mpc)


def _held(x: Any) -> Any:
    if _is_complex(x):
        return mpmath.mpc(_held(x.real), x.imag)
    return x if abs(x) < _FAR else mpmath.sign(x) * _FAR
