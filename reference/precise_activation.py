"""The activations of one finite element in mpmath, as a textbook writes them."""

from typing import Any

import mpmath

_FAR = 10**6  # exp of minus this is below every float, even times the largest


def stanh(x: Any, scale_a: float, scale_b: float) -> Any:
    return scale_b * mpmath.tanh(_held(scale_a * x))


def relu(x: Any) -> Any:
    return max(x, 0)


def relu6(x: Any) -> Any:
    return _between(x, 0, 6)


def hardtanh(x: Any, min: float, max: float) -> Any:
    return _between(x, min, max)


def hardsigmoid(x: Any, slope: float, offset: float) -> Any:
    return _between(slope * x + offset, 0, 1)


def hardswish(x: Any) -> Any:
    return x * relu6(x + 3) / 6


def leaky_relu(x: Any, negative_slope: float) -> Any:
    return x if x >= 0 else negative_slope * x


def elu(x: Any, alpha: float) -> Any:
    return x if x >= 0 else alpha * mpmath.expm1(_held(x))


def selu(x: Any, scale: float, alpha: float) -> Any:
    return scale * elu(x, alpha)


def gelu(x: Any, approximate: bool) -> Any:
    if not approximate:
        return x * mpmath.ncdf(_held(x))
    # (1 + tanh(u)) / 2, which would cancel even in 160 bits.
    return x * sigmoid(2 * mpmath.sqrt(2 / mpmath.pi) * (x + mpmath.mpf("0.044715") * x**3))


def sigmoid(x: Any) -> Any:
    return 1 / (1 + mpmath.exp(-_held(x)))


def logsigmoid(x: Any) -> Any:
    return -_log1p_exp(-x)


def silu(x: Any) -> Any:
    return x * sigmoid(x)


def swiglu(x: Any, y: Any) -> Any:
    return silu(x) * y


def mish(x: Any) -> Any:
    return x * mpmath.tanh(_log1p_exp(_held(x)))


def softplus(x: Any, beta: float, threshold: float) -> Any:
    return x if beta * x > threshold else _log1p_exp(beta * x) / beta


def softshrink(x: Any, threshold: float) -> Any:
    return mpmath.sign(x) * max(abs(x) - threshold, 0)


def softsign(x: Any) -> Any:
    return x / (1 + abs(x))


def _log1p_exp(x: Any) -> Any:
    return x if x > _FAR else mpmath.log1p(mpmath.exp(_held(x)))


def _between(x: Any, low: float, high: float) -> Any:
    return mpmath.mpf(min(max(x, low), high))


def _held(x: Any) -> Any:
    return mpmath.mpc(_held(x.real), x.imag) if isinstance(x, mpmath.mpc) else _between(x, -_FAR, _FAR)
