"""Activations."""

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, widened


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
