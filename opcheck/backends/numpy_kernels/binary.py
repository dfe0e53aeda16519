"""Functions of two tensors, and elementwise selections."""

from typing import Any

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, unbroadcast, widened

Pair = tuple[Array, Array]


def atan2(x: Array, y: Array) -> Array:
    return like(x, np.arctan2(widened(x), widened(y)))


def atan2_grad(x: Array, y: Array, out_grad: Array) -> Pair:
    a, b, upstream = widened(x), widened(y), widened(out_grad)
    # Divided twice, because the squares leave the range long before the gradient does.
    radius = np.hypot(a, b)
    return unbroadcast(upstream * (b / radius) / radius, x), unbroadcast(-upstream * (a / radius) / radius, y)


def hypot(x: Array, y: Array) -> Array:
    return like(x, np.hypot(widened(x), widened(y)))


def hypot_grad(x: Array, y: Array, out_grad: Array) -> Pair:
    a, b, upstream = widened(x), widened(y), widened(out_grad)
    radius = np.hypot(a, b)
    return unbroadcast(upstream * (a / radius), x), unbroadcast(upstream * (b / radius), y)


def logaddexp(x: Array, y: Array) -> Array:
    return like(x, np.logaddexp(widened(x), widened(y)))


def logaddexp_grad(x: Array, y: Array, out_grad: Array) -> Pair:
    a, b, upstream = widened(x), widened(y), widened(out_grad)
    return unbroadcast(upstream / (1 + np.exp(b - a)), x), unbroadcast(upstream / (1 + np.exp(a - b)), y)


def copysign(x: Array, y: Array) -> Array:
    return like(x, np.copysign(widened(x), widened(y)))


def copysign_grad(x: Array, y: Array, out_grad: Array) -> Pair:
    a, b, upstream = widened(x), widened(y), widened(out_grad)
    return unbroadcast(upstream * np.sign(a) * np.copysign(1, b), x), np.zeros(y.shape, y.dtype)


def heaviside(x: Array, y: Array) -> Array:
    return like(x, np.heaviside(widened(x), widened(y)))


def heaviside_grad(x: Array, y: Array, out_grad: Array) -> Pair:
    return np.zeros(x.shape, x.dtype), unbroadcast(widened(out_grad) * (widened(x) == 0), y)


def nextafter(x: Array, y: Array) -> Any:
    return np.nextafter(x, y)


def ldexp(x: Array, y: Array) -> Array:
    return like(x, np.ldexp(widened(x), y))


def ldexp_grad(x: Array, y: Array, out_grad: Array) -> Array:
    return unbroadcast(np.ldexp(widened(out_grad), y), x)


def clip(x: Array, min: float, max: float) -> Array:
    return like(x, np.clip(widened(x), min, max))


def clip_grad(x: Array, out_grad: Array, min: float, max: float) -> Array:
    z = widened(x)
    return like(x, np.where((z >= min) & (z <= max), widened(out_grad), 0))


def where(condition: Array, x: Array, y: Array) -> Array:
    condition, x, y = np.broadcast_arrays(condition, x, y)
    result = y.copy()
    np.copyto(result, x, where=condition)
    return result


def where_grad(condition: Array, x: Array, y: Array, out_grad: Array) -> Pair:
    upstream = widened(out_grad)
    return unbroadcast(np.where(condition, upstream, 0), x), unbroadcast(np.where(condition, 0, upstream), y)
