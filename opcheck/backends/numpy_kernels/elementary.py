"""Exponentials, roots, and the trigonometric and hyperbolic functions."""

import math

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, widened


def exp(x: Array) -> Array:
    return like(x, np.exp(widened(x)))


def exp_grad(out: Array, out_grad: Array) -> Array:
    return like(out, widened(out_grad) * widened(out).conj())


def expm1(x: Array) -> Array:
    return like(x, np.expm1(widened(x)))


def expm1_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) * np.exp(widened(x)))


def log(x: Array) -> Array:
    return like(x, np.log(widened(x)))


def log_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) / widened(x))


def log1p(x: Array) -> Array:
    return like(x, np.log1p(widened(x)))


def log1p_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) / (1 + widened(x)))


def log2(x: Array) -> Array:
    return like(x, np.log2(widened(x)))


def log2_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) / math.log(2) / widened(x))


def log10(x: Array) -> Array:
    return like(x, np.log10(widened(x)))


def log10_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) / math.log(10) / widened(x))


def sqrt(x: Array) -> Array:
    return like(x, np.sqrt(widened(x)))


def sqrt_grad(out: Array, out_grad: Array) -> Array:
    return like(out, widened(out_grad) / (2 * widened(out).conj()))


def rsqrt(x: Array) -> Array:
    return like(x, 1 / np.sqrt(widened(x)))


def rsqrt_grad(x: Array, out_grad: Array) -> Array:
    z = widened(x)
    return like(x, -0.5 * widened(out_grad) / np.sqrt(z) / z)


def reciprocal(x: Array) -> Array:
    return like(x, 1 / widened(x))


def reciprocal_grad(out: Array, out_grad: Array) -> Array:
    z = widened(out)
    return like(out, -widened(out_grad) * z.conj() * z.conj())


def square(x: Array) -> Array:
    return like(x, np.square(widened(x)))


def square_grad(x: Array, out_grad: Array) -> Array:
    return like(x, 2 * widened(out_grad) * widened(x).conj())


def sin(x: Array) -> Array:
    return like(x, np.sin(widened(x)))


def sin_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) * np.cos(widened(x)))


def cos(x: Array) -> Array:
    return like(x, np.cos(widened(x)))


def cos_grad(x: Array, out_grad: Array) -> Array:
    return like(x, -widened(out_grad) * np.sin(widened(x)))


def tan(x: Array) -> Array:
    return like(x, np.tan(widened(x)))


def tan_grad(out: Array, out_grad: Array) -> Array:
    return like(out, widened(out_grad) * (1 + widened(out) ** 2))


def asin(x: Array) -> Array:
    return like(x, np.arcsin(widened(x)))


def asin_grad(x: Array, out_grad: Array) -> Array:
    z = widened(x)
    return like(x, widened(out_grad) / np.sqrt((1 - z) * (1 + z)))


def acos(x: Array) -> Array:
    return like(x, np.arccos(widened(x)))


def acos_grad(x: Array, out_grad: Array) -> Array:
    z = widened(x)
    return like(x, -widened(out_grad) / np.sqrt((1 - z) * (1 + z)))


def atan(x: Array) -> Array:
    return like(x, np.arctan(widened(x)))


def atan_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) / (1 + widened(x) ** 2))


def sinh(x: Array) -> Array:
    return like(x, np.sinh(widened(x)))


def sinh_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) * np.cosh(widened(x)))


def cosh(x: Array) -> Array:
    return like(x, np.cosh(widened(x)))


def cosh_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) * np.sinh(widened(x)))


def tanh(x: Array) -> Array:
    return like(x, np.tanh(widened(x)))


def tanh_grad(out: Array, out_grad: Array) -> Array:
    return like(out, widened(out_grad) * (1 - widened(out) ** 2))


def asinh(x: Array) -> Array:
    return like(x, np.arcsinh(widened(x)))


def asinh_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) / np.hypot(widened(x), 1))


def acosh(x: Array) -> Array:
    return like(x, np.arccosh(widened(x)))


def acosh_grad(x: Array, out_grad: Array) -> Array:
    z = widened(x)
    return like(x, widened(out_grad) / np.sqrt(z - 1) / np.sqrt(z + 1))


def atanh(x: Array) -> Array:
    return like(x, np.arctanh(widened(x)))


def atanh_grad(x: Array, out_grad: Array) -> Array:
    z = widened(x)
    return like(x, widened(out_grad) / ((1 - z) * (1 + z)))
