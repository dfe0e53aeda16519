"""Activations."""

import math
from typing import Any

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, widened

_GELU_LINEAR, _GELU_CUBIC = math.sqrt(2 / math.pi), 0.044715


def stanh(x: Array, scale_a: float, scale_b: float) -> Array:
    return like(x, scale_b * np.tanh(scale_a * widened(x)))


def stanh_grad(x: Array, out_grad: Array, scale_a: float, scale_b: float) -> Array:
    return like(x, widened(out_grad) * (scale_a * scale_b) / np.cosh(scale_a * widened(x)) ** 2)


def softmax(x: Array, axis: int) -> Array:
    values = widened(x)
    weights = np.exp(values - np.max(values, axis, keepdims=True, initial=-np.inf))
    return like(x, weights / np.sum(weights, axis, keepdims=True))


def softmax_grad(out: Array, out_grad: Array, axis: int) -> Array:
    weights, upstream = widened(out), widened(out_grad)
    return like(out, weights * (upstream - np.sum(weights * upstream, axis, keepdims=True)))


def stanh_double_grad(
    x: Array, out_grad: Array, x_grad_grad: Array, scale_a: float, scale_b: float
) -> tuple[Array, Array]:
    inner = scale_a * widened(x)
    tangent = widened(x_grad_grad) * (scale_a * scale_b) / np.cosh(inner) ** 2
    return like(x, -2 * scale_a * np.tanh(inner) * tangent * widened(out_grad)), like(x, tangent)


def log_softmax(x: Array, axis: int) -> Array:
    shifted = widened(x) - np.max(widened(x), axis, keepdims=True, initial=-np.inf)
    return like(x, shifted - np.log(np.sum(np.exp(shifted), axis, keepdims=True)))


def log_softmax_grad(out: Array, out_grad: Array, axis: int) -> Array:
    upstream = widened(out_grad)
    return like(out, upstream - np.exp(widened(out)) * np.sum(upstream, axis, keepdims=True))


def _logistic(z: Array) -> Any:
    return 1 / (1 + np.exp(-z))


def sigmoid(x: Array) -> Array:
    return like(x, _logistic(widened(x)))


def sigmoid_grad(out: Array, out_grad: Array) -> Array:
    z = widened(out)
    return like(out, widened(out_grad) * z * (1 - z))


def logsigmoid(x: Array) -> Array:
    return like(x, -np.logaddexp(0, -widened(x)))


def logsigmoid_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) * _logistic(-widened(x)))


def silu(x: Array) -> Array:
    z = widened(x)
    return like(x, z * _logistic(z))


def silu_grad(x: Array, out_grad: Array) -> Array:
    z = widened(x)
    return like(x, widened(out_grad) * _logistic(z) * (1 + z * _logistic(-z)))


def swish(x: Array) -> Array:
    return silu(x)


def swish_grad(x: Array, out_grad: Array) -> Array:
    return silu_grad(x, out_grad)


def mish(x: Array) -> Array:
    z = widened(x)
    return like(x, z * np.tanh(np.logaddexp(0, z)))


def mish_grad(x: Array, out_grad: Array) -> Array:
    z = widened(x)
    gate = np.tanh(np.logaddexp(0, z))
    return like(x, widened(out_grad) * (gate + z * _logistic(z) * (1 - gate**2)))


def softplus(x: Array, beta: float, threshold: float) -> Array:
    z = widened(x)
    return like(x, np.where(beta * z > threshold, z, np.logaddexp(0, beta * z) / beta))


def softplus_grad(x: Array, out_grad: Array, beta: float, threshold: float) -> Array:
    z = widened(x)
    return like(x, widened(out_grad) * np.where(beta * z > threshold, 1, _logistic(beta * z)))


def softsign(x: Array) -> Array:
    z = widened(x)
    return like(x, z / (1 + abs(z)))


def softsign_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) / (1 + abs(widened(x))) ** 2)


def gelu(x: Array, approximate: bool) -> Array:
    from scipy import special

    z = widened(x)
    odd = np.tanh(_GELU_LINEAR * (z + _GELU_CUBIC * z * z * z)) if approximate else special.erf(z / math.sqrt(2))
    return like(x, 0.5 * z * (1 + odd))


def gelu_grad(x: Array, out_grad: Array, approximate: bool) -> Array:
    from scipy import special

    # Past 40 the slope is 0 or 1, and the cube would overflow.
    z = np.clip(widened(x), -40, 40)
    if approximate:
        odd = np.tanh(_GELU_LINEAR * (z + _GELU_CUBIC * z * z * z))
        slope = (1 - odd * odd) * _GELU_LINEAR * (1 + 3 * _GELU_CUBIC * z * z)
    else:
        odd, slope = special.erf(z / math.sqrt(2)), _GELU_LINEAR * np.exp(-z * z / 2)
    return like(x, widened(out_grad) * (1 + odd + z * slope) / 2)
