"""Activations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def stanh(x: Array, scale_a: float, scale_b: float) -> Any:
    return scale_b * np.tanh(scale_a * x)


def softmax(x: Array, axis: int) -> Any:
    weights = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
    return weights / weights.sum(axis, keepdims=True)


def log_softmax(x: Array, axis: int) -> Any:
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def relu(x: Array) -> Array:
    return np.where(x < 0, 0, x)


def relu6(x: Array) -> Array:
    return hardtanh(x, 0, 6)


def hardtanh(x: Array, min: float, max: float) -> Array:
    return np.where(x < min, min, np.where(x > max, max, x))


def hardsigmoid(x: Array, slope: float, offset: float) -> Array:
    return hardtanh(slope * x + offset, 0, 1)


def hardswish(x: Array) -> Any:
    return np.where(x <= -3, 0, x * (relu6(x + 3) / 6))


def leaky_relu(x: Array, negative_slope: float) -> Array:
    return np.where(x < 0, negative_slope * x, x)


def elu(x: Array, alpha: float) -> Array:
    return np.where(x < 0, alpha * np.expm1(x), x)


def selu(x: Array, scale: float, alpha: float) -> Any:
    return scale * elu(x, alpha)


def gelu(x: Array, approximate: bool) -> Any:
    """Neither form adds 1 to a number near -1."""
    if approximate:
        return x * sigmoid(np.sqrt(2 / np.arctan(x.dtype.type(1))) * (x + 44715 * x * x * x / 10**6))
    from scipy.special import ndtr

    return x * ndtr(x)


def sigmoid(x: Array) -> Any:
    small = np.exp(np.where(x.real < 0, x, -x))
    return np.where(x.real < 0, small, 1) / (1 + small)


def logsigmoid(x: Array) -> Any:
    return -_smooth_relu(-x)


def silu(x: Array) -> Any:
    return x * sigmoid(x)


def mish(x: Array) -> Any:
    return x * np.tanh(_smooth_relu(x))


def softplus(x: Array, beta: float, threshold: float) -> Array:
    return np.where(beta * x > threshold, x, _smooth_relu(beta * x) / beta)


def softshrink(x: Array, threshold: float) -> Any:
    return x - hardtanh(x, -threshold, threshold)


def softsign(x: Array) -> Any:
    return np.where(np.isinf(x), np.sign(x), x / (1 + abs(x)))


def _smooth_relu(x: Array) -> Any:
    return relu(x) + np.log1p(np.exp(-abs(x)))


def silu_scale(x: Array, out: Array, eps: float, smallest_normal: float) -> Any:
    """The gate magnifies a rounding of x by x * (1 - sigmoid). Where exp(x) underflows the result is lost with it."""
    magnification = 1 + abs(x * sigmoid(-x)) if np.iscomplexobj(x) else 1 - np.fmin(x, 0)
    return abs(out) * np.where(np.exp(x.real) < smallest_normal, 1 / eps, magnification)


def gated_gradient_floor(x: Array, out: Array, eps: float, precision: int, smallest_normal: float) -> Any:
    """For x times a gate, such as sigmoid(x) or tanh(softplus(x)).

    The slope has x times 1 - sigmoid or 1 - tanh ** 2. That difference is off by a rounding of 1, until at about
    x = precision it is exactly 0. In the negative tail the slope is about out, and is lost where exp(x) underflows.
    """
    tail = abs(out) * np.where(np.exp(x.real) < smallest_normal, 1 / eps, 1)
    if np.iscomplexobj(x):
        return np.where(x.real > -2, 1 + abs(out) * np.fmin(1, np.exp(-x.real) / eps), tail)
    return np.where(x > -2, 1 + np.fmin(x, precision), tail)


def softplus_scale(x: Array, beta: float, out: Array, eps: float, smallest_normal: float) -> Any:
    """In the negative tail out is exp(beta * x) / beta, which magnifies the product's rounding by -beta * x.

    Where that exponential underflows, the whole result may be lost. Above 20 the threshold only guards against
    overflow, so the function without it, which is larger by exp(-beta * x) / beta, is right too.
    """
    magnification = np.where(np.exp(beta * x) < smallest_normal, 1 / eps, 1 - np.fmin(beta * x, 0))
    return np.where(beta * x > 20, np.exp(-beta * x) / (beta * eps), out * magnification)


def softplus_gradient_floor(x: Array, beta: float, out: Array, eps: float, order: int) -> Any:
    """Kernels take the slope from the rounded output, as 1 - exp(-beta * out) or exp(beta * (x - out)).

    The first is off by a rounding of 1, and the second by one of beta * out, but never by more than the slope's
    distance from 0 or 1. Each further derivative brings a factor beta.
    """
    exponent = np.where(beta * x > 20, np.inf, beta * out)
    return beta ** (order - 1) * (1 + np.fmin(exponent, np.exp(-abs(beta * x)) / eps))
