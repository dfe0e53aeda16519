"""Functions of two tensors, and elementwise selections."""

from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import like, unbroadcast, widened, widening
from opcheck.core.arrays import Array

Pair = tuple[Array, Array]

atan2 = widening(lambda x, y: np.arctan2(x, y))


def atan2_grad(x: Array, y: Array, out_grad: Array) -> Pair:
    a, b, upstream = widened(x), widened(y), widened(out_grad)
    # Divided twice, because the squares leave the range long before the gradient does.
    radius = np.hypot(a, b)
    return unbroadcast(upstream * (b / radius) / radius, x), unbroadcast(-upstream * (a / radius) / radius, y)


hypot = widening(lambda x, y: np.hypot(x, y))


def hypot_grad(x: Array, y: Array, out_grad: Array) -> Pair:
    a, b, upstream = widened(x), widened(y), widened(out_grad)
    radius = np.hypot(a, b)
    return unbroadcast(upstream * (a / radius), x), unbroadcast(upstream * (b / radius), y)


logaddexp = widening(lambda x, y: np.logaddexp(x, y))


def logaddexp_grad(x: Array, y: Array, out_grad: Array) -> Pair:
    a, b, upstream = widened(x), widened(y), widened(out_grad)
    return unbroadcast(upstream / (1 + np.exp(b - a)), x), unbroadcast(upstream / (1 + np.exp(a - b)), y)


copysign = widening(lambda x, y: np.copysign(x, y))


def copysign_grad(x: Array, y: Array, out_grad: Array) -> Pair:
    a, b, upstream = widened(x), widened(y), widened(out_grad)
    return unbroadcast(upstream * np.sign(a) * np.copysign(1, b), x), np.zeros(y.shape, y.dtype)


heaviside = widening(lambda x, y: np.heaviside(x, y))


def heaviside_grad(x: Array, y: Array, out_grad: Array) -> Pair:
    return np.zeros(x.shape, x.dtype), unbroadcast(widened(out_grad) * (widened(x) == 0), y)


def nextafter(x: Array, y: Array) -> Any:
    return np.nextafter(x, y)


def ldexp(x: Array, y: Array) -> Array:
    return like(x, np.ldexp(widened(x), y))


def ldexp_grad(x: Array, y: Array, out_grad: Array) -> Array:
    return unbroadcast(np.ldexp(widened(out_grad), y), x)


clip = widening(lambda x, min, max: np.clip(x, min, max))
clip_grad = widening(lambda x, out_grad, min, max: np.where((x > min) & (x < max), out_grad, 0))


def where(condition: Array, x: Array, y: Array) -> Array:
    condition, x, y = np.broadcast_arrays(condition, x, y)
    result = y.copy()
    np.copyto(result, x, where=condition)
    return result


def where_grad(condition: Array, x: Array, y: Array, out_grad: Array) -> Pair:
    upstream = widened(out_grad)
    return unbroadcast(np.where(condition, upstream, 0), x), unbroadcast(np.where(condition, 0, upstream), y)
