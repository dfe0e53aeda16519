"""Elementwise arithmetic."""

from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import (
    in_place,
    like,
    lowered_power,
    placed,
    power,
    unbroadcast,
    widened,
    widening,
)
from opcheck.core.arrays import Array

Pair = tuple[Array, Array]


def add(x: Array, y: Array, axis: int, alpha: complex = 1) -> Any:
    a, b = placed(x, y, axis)
    return np.add(a, b) if alpha == 1 else like(x, np.add(widened(a), widened(b) * alpha))


def add_grad(x: Array, y: Array, out_grad: Array, axis: int, alpha: complex = 1) -> Pair:
    a, b = placed(x, y, axis)
    return unbroadcast(out_grad, a, x), unbroadcast(widened(out_grad) * alpha.conjugate(), b, y)


def subtract(x: Array, y: Array, axis: int, alpha: complex = 1) -> Any:
    a, b = placed(x, y, axis)
    return np.subtract(a, b) if alpha == 1 else like(x, np.subtract(widened(a), widened(b) * alpha))


def subtract_grad(x: Array, y: Array, out_grad: Array, axis: int, alpha: complex = 1) -> Pair:
    x_grad, y_grad = add_grad(x, y, out_grad, axis, alpha)
    return x_grad, -y_grad


def minus(x: Array, y: Array) -> Any:
    if x.shape != y.shape:
        raise ValueError(f"minus takes operands of one shape, not {x.shape} and {y.shape}")
    return x - y


def minus_grad(out_grad: Array) -> Pair:
    return scale(out_grad, 1, 0, True), scale(out_grad, -1, 0, True)


def multiply(x: Array, y: Array, axis: int) -> Any:
    return np.multiply(*placed(x, y, axis))


def multiply_grad(x: Array, y: Array, out_grad: Array, axis: int) -> Pair:
    a, b = placed(x, y, axis)
    upstream = widened(out_grad)
    return unbroadcast(upstream * widened(b).conj(), a, x), unbroadcast(upstream * widened(a).conj(), b, y)


def divide(x: Array, y: Array, axis: int, rounding_mode: str = "none") -> Any:
    if rounding_mode not in ("none", "trunc", "floor") or (rounding_mode != "none" and x.dtype.kind == "c"):
        raise ValueError(f"there is no rounding_mode {rounding_mode!r} for {x.dtype}")
    if rounding_mode == "floor":
        return floor_divide(x, y, axis)
    quotient = np.divide(*placed(x, y, axis))
    return quotient if rounding_mode == "none" else np.trunc(quotient)


def divide_grad(x: Array, y: Array, out_grad: Array, axis: int, rounding_mode: str = "none") -> Pair:
    if rounding_mode != "none":
        return np.zeros_like(x), np.zeros_like(y)
    a, b = placed(x, y, axis)
    upstream, divisor = widened(out_grad), widened(b)
    # Divided twice, because the divisor's square leaves the range long before the gradient does.
    y_slope = -(widened(a) / divisor) / divisor
    return unbroadcast(upstream / divisor.conj(), a, x), unbroadcast(upstream * np.conj(y_slope), b, y)


def floor_divide(x: Array, y: Array, axis: int) -> Array:
    a, b = placed(x, y, axis)
    return like(x, np.floor_divide(widened(a), widened(b)))


def remainder(x: Array, y: Array, axis: int) -> Array:
    a, b = placed(x, y, axis)
    return like(x, np.remainder(widened(a), widened(b)))


def remainder_grad(x: Array, y: Array, out_grad: Array, axis: int) -> Pair:
    a, b = placed(x, y, axis)
    quotient = np.floor_divide(widened(a), widened(b))
    return unbroadcast(out_grad, a, x), unbroadcast(-widened(out_grad) * quotient, b, y)


def pow(x: Array, y: Array, axis: int) -> Array:
    a, b = placed(x, y, axis)
    return like(x, power(widened(a), widened(b)))


def pow_grad(x: Array, y: Array, out_grad: Array, axis: int) -> Pair:
    a, b = placed(x, y, axis)
    base, exponent, upstream = widened(a), widened(b), widened(out_grad)
    x_slope = np.where(exponent == 0, 0, exponent * lowered_power(base, exponent, 1))
    y_slope = np.where(base == 0, 0, power(base, exponent) * np.log(base))
    return unbroadcast(upstream * x_slope.conj(), a, x), unbroadcast(upstream * y_slope.conj(), b, y)


scale = widening(lambda x, scale, bias, bias_after_scale: x * scale + bias if bias_after_scale else (x + bias) * scale)


scale_grad = widening(lambda out_grad, scale, bias, bias_after_scale: out_grad * scale.conjugate())


lerp = widening(lambda x, y, weight: x + weight * (y - x))


def lerp_grad(x: Array, y: Array, weight: Array, out_grad: Array) -> tuple[Array, Array, Array]:
    upstream, share = widened(out_grad), widened(weight).conj()
    return (
        unbroadcast(upstream * (1 - share), x),
        unbroadcast(upstream * share, y),
        unbroadcast(upstream * (widened(y) - widened(x)).conj(), weight),
    )


_FUSED = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "min": np.minimum, "max": np.maximum}


def elementwise_fuse_scale(x: Array, y: Array, op: str, axis: int, scale: float, bias: float) -> Array:
    return like(x, _FUSED[op](*placed(widened(x), widened(y), axis)) * scale + bias)


add_ = in_place(add)
subtract_ = in_place(subtract)
multiply_ = in_place(multiply)
divide_ = in_place(divide)
floor_divide_ = in_place(floor_divide)
remainder_ = in_place(remainder)
pow_ = in_place(pow)
scale_ = in_place(scale)
lerp_ = in_place(lerp)
