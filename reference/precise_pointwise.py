"""The functions of pointwise.py for one finite element in mpmath."""

from typing import Any

import mpmath

_FAR = 10**4  # 2 to this power is past every float


def negative(x: Any) -> Any:
    return -x


def positive(x: Any) -> Any:
    return x


def exp2(x: Any) -> Any:
    return mpmath.power(2, min(max(x, -_FAR), _FAR))


def erfc(x: Any) -> Any:
    return mpmath.erfc(min(max(x, -_FAR), _FAR))


def xlogy(x: Any, y: Any) -> Any:
    return x * mpmath.log(y) if y > 0 else None


def celu(x: Any, alpha: float) -> Any:
    return x if x >= 0 else alpha * mpmath.expm1(max(x / alpha, -_FAR))


def prelu(x: Any, alpha: Any) -> Any:
    return x if x >= 0 else alpha * x
