"""The smaller or the larger of two operands."""

from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import placed, unbroadcast, widened
from opcheck.core.arrays import Array


def minimum(x: Array, y: Array, axis: int) -> Any:
    return np.minimum(*placed(x, y, axis))


def maximum(x: Array, y: Array, axis: int) -> Any:
    return np.maximum(*placed(x, y, axis))


def fmin(x: Array, y: Array) -> Any:
    return np.fmin(x, y)


def fmax(x: Array, y: Array) -> Any:
    return np.fmax(x, y)


def _selection_grad(prefers: np.ufunc, x: Array, y: Array, out_grad: Array, axis: int) -> tuple[Array, Array]:
    a, b = placed(x, y, axis)
    share = np.where(a == b, 0.5, prefers(a, b) | np.isnan(b)).astype(np.float32)
    upstream = widened(out_grad)
    return unbroadcast(upstream * share, a, x), unbroadcast(upstream * (1 - share), b, y)


def minimum_grad(x: Array, y: Array, out_grad: Array, axis: int = -1) -> tuple[Array, Array]:
    return _selection_grad(np.less, x, y, out_grad, axis)


def maximum_grad(x: Array, y: Array, out_grad: Array, axis: int = -1) -> tuple[Array, Array]:
    return _selection_grad(np.greater, x, y, out_grad, axis)


fmin_grad = minimum_grad
fmax_grad = maximum_grad
