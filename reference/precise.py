"""Functions of one element in mpmath, for ops whose reference is SciPy's float64. None leaves that in force."""

from typing import Any

import mpmath


def erf(x: Any) -> Any:
    return mpmath.erf(x)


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


def gelu(x: Any, approximate: bool) -> Any:
    return None if approximate or abs(x) > 40 else x * mpmath.ncdf(x)


def _is_pole(x: Any) -> bool:
    return bool(x <= 0 and mpmath.isint(x))
