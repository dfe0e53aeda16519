"""Elementwise arithmetic."""

from typing import Any

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, lowered_power, placed, power, stored, unbroadcast, widened

Pair = tuple[Array, Array]


def add(x: Array, y: Array, axis: int) -> Any:
    return np.add(*placed(x, y, axis))


def add_(x: Array, y: Array, axis: int) -> Array:
    return stored(x, add(x, y, axis))


def add_grad(x: Array, y: Array, out_grad: Array, axis: int) -> Pair:
    a, b = placed(x, y, axis)
    return unbroadcast(out_grad, a, x), unbroadcast(out_grad, b, y)


def subtract(x: Array, y: Array, axis: int) -> Any:
    return np.subtract(*placed(x, y, axis))


def subtract_(x: Array, y: Array, axis: int) -> Array:
    return stored(x, subtract(x, y, axis))


def subtract_grad(x: Array, y: Array, out_grad: Array, axis: int) -> Pair:
    x_grad, y_grad = add_grad(x, y, out_grad, axis)
    return x_grad, -y_grad


def minus(x: Array, y: Array) -> Any:
    if x.shape != y.shape:
        raise ValueError(f"minus takes operands of one shape, not {x.shape} and {y.shape}")
    return x - y


def minus_grad(out_grad: Array) -> Pair:
    return scale(out_grad, 1, 0, True), scale(out_grad, -1, 0, True)


def multiply(x: Array, y: Array, axis: int) -> Any:
    return np.multiply(*placed(x, y, axis))


def multiply_(x: Array, y: Array, axis: int) -> Array:
    return stored(x, multiply(x, y, axis))


def multiply_grad(x: Array, y: Array, out_grad: Array, axis: int) -> Pair:
    a, b = placed(x, y, axis)
    upstream = widened(out_grad)
    return unbroadcast(upstream * widened(b).conj(), a, x), unbroadcast(upstream * widened(a).conj(), b, y)


def divide(x: Array, y: Array, axis: int) -> Any:
    return np.divide(*placed(x, y, axis))


def divide_(x: Array, y: Array, axis: int) -> Array:
    return stored(x, divide(x, y, axis))


def divide_grad(x: Array, y: Array, out_grad: Array, axis: int) -> Pair:
    a, b = placed(x, y, axis)
    upstream, divisor = widened(out_grad), widened(b)
    # Divided twice, because the divisor's square leaves the range long before the gradient does.
    y_slope = -(widened(a) / divisor) / divisor
    return unbroadcast(upstream / divisor.conj(), a, x), unbroadcast(upstream * np.conj(y_slope), b, y)


def floor_divide(x: Array, y: Array, axis: int) -> Array:
    a, b = placed(x, y, axis)
    return like(x, np.floor_divide(widened(a), widened(b)))


def floor_divide_(x: Array, y: Array, axis: int) -> Array:
    return stored(x, floor_divide(x, y, axis))


def remainder(x: Array, y: Array, axis: int) -> Array:
    a, b = placed(x, y, axis)
    return like(x, np.remainder(widened(a), widened(b)))


def remainder_(x: Array, y: Array, axis: int) -> Array:
    return stored(x, remainder(x, y, axis))


def remainder_grad(x: Array, y: Array, out_grad: Array, axis: int) -> Pair:
    a, b = placed(x, y, axis)
    quotient = np.floor_divide(widened(a), widened(b))
    return unbroadcast(out_grad, a, x), unbroadcast(-widened(out_grad) * quotient, b, y)


def pow(x: Array, y: Array, axis: int) -> Array:
    a, b = placed(x, y, axis)
    return like(x, power(widened(a), widened(b)))


def pow_(x: Array, y: Array, axis: int) -> Array:
    return stored(x, pow(x, y, axis))


def pow_grad(x: Array, y: Array, out_grad: Array, axis: int) -> Pair:
    a, b = placed(x, y, axis)
    base, exponent, upstream = widened(a), widened(b), widened(out_grad)
    x_slope = np.where(exponent == 0, 0, exponent * lowered_power(base, exponent, 1))
    y_slope = np.where(base == 0, 0, power(base, exponent) * np.log(base))
    return unbroadcast(upstream * x_slope.conj(), a, x), unbroadcast(upstream * y_slope.conj(), b, y)


def scale(x: Array, scale: complex, bias: complex, bias_after_scale: bool) -> Array:
    values = widened(x)
    return like(x, values * scale + bias if bias_after_scale else (values + bias) * scale)


def scale_(x: Array, scale: complex, bias: complex, bias_after_scale: bool) -> Array:
    return stored(x, _scale(x, scale, bias, bias_after_scale))


def scale_grad(out_grad: Array, scale: complex, bias: complex, bias_after_scale: bool) -> Array:
    return like(out_grad, widened(out_grad) * scale.conjugate())


_scale = scale  # the attribute of the same name hides the function


def lerp(x: Array, y: Array, weight: Array) -> Array:
    start = widened(x)
    return like(x, start + widened(weight) * (widened(y) - start))


def lerp_(x: Array, y: Array, weight: Array) -> Array:
    return stored(x, lerp(x, y, weight))


def lerp_grad(x: Array, y: Array, weight: Array, out_grad: Array) -> tuple[Array, Array, Array]:
    upstream, share = widened(out_grad), widened(weight)
    return (
        unbroadcast(upstream * (1 - share), x),
        unbroadcast(upstream * share, y),
        unbroadcast(upstream * (widened(y) - widened(x)), weight),
    )


_FUSED = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "min": np.minimum, "max": np.maximum}


def elementwise_fuse_scale(x: Array, y: Array, op: str, axis: int, scale: float, bias: float) -> Array:
    return like(x, _FUSED[op](*placed(widened(x), widened(y), axis)) * scale + bias)
