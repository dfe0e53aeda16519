"""Activations that are made of pieces."""

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, widened


def relu(x: Array) -> Array:
    return like(x, np.maximum(widened(x), 0))


def relu_grad(out: Array, out_grad: Array) -> Array:
    return like(out, np.where(widened(out) > 0, widened(out_grad), 0))


def relu6(x: Array) -> Array:
    return hardtanh(x, 0, 6)


def relu6_grad(x: Array, out_grad: Array) -> Array:
    return hardtanh_grad(x, out_grad, 0, 6)


def hardtanh(x: Array, min: float, max: float) -> Array:
    return like(x, np.clip(widened(x), min, max))


def hardtanh_grad(x: Array, out_grad: Array, min: float, max: float) -> Array:
    z = widened(x)
    return like(x, np.where((z > min) & (z < max), widened(out_grad), 0))


def hardsigmoid(x: Array, slope: float, offset: float) -> Array:
    return like(x, np.clip(slope * widened(x) + offset, 0, 1))


def hardsigmoid_grad(x: Array, out_grad: Array, slope: float, offset: float) -> Array:
    z = widened(x)
    line = slope * z + offset
    return like(x, np.where((line > 0) & (line < 1), slope * widened(out_grad), 0))


def hardswish(x: Array) -> Array:
    z = widened(x)
    return like(x, z * np.clip(z / 6 + 0.5, 0, 1))


def hardswish_grad(x: Array, out_grad: Array) -> Array:
    z = widened(x)
    return like(x, widened(out_grad) * np.where(abs(z) < 3, z / 3 + 0.5, z > 0))


def leaky_relu(x: Array, negative_slope: float) -> Array:
    z = widened(x)
    return like(x, np.where(z > 0, z, negative_slope * z))


def leaky_relu_grad(x: Array, out_grad: Array, negative_slope: float) -> Array:
    upstream = widened(out_grad)
    return like(x, np.where(widened(x) > 0, upstream, negative_slope * upstream))


def elu(x: Array, alpha: float) -> Array:
    return selu(x, 1, alpha)


def elu_grad(x: Array, out_grad: Array, alpha: float) -> Array:
    return selu_grad(x, out_grad, 1, alpha)


def selu(x: Array, scale: float, alpha: float) -> Array:
    z = widened(x)
    return like(x, scale * np.where(z > 0, z, alpha * np.expm1(z)))


def selu_grad(x: Array, out_grad: Array, scale: float, alpha: float) -> Array:
    z = widened(x)
    return like(x, widened(out_grad) * scale * np.where(z > 0, 1, alpha * np.exp(z)))


def softshrink(x: Array, threshold: float) -> Array:
    z = widened(x)
    if threshold < 0:
        raise ValueError(f"the threshold must not be negative, and is {threshold}")
    return like(x, np.sign(z) * np.maximum(abs(z) - threshold, 0))


def softshrink_grad(x: Array, out_grad: Array, threshold: float) -> Array:
    return like(x, np.where(abs(widened(x)) > threshold, widened(out_grad), 0))
