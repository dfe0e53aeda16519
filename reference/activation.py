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
    return x * (relu6(x + 3) / 6)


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
    small = np.exp(-abs(x))
    return np.where(x < 0, small, 1) / (1 + small)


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
    return x / (1 + abs(x))


def _smooth_relu(x: Array) -> Any:
    return relu(x) + np.log1p(np.exp(-abs(x)))
