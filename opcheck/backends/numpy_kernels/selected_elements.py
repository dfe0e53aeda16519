"""One element of each row, chosen by its place in the order, with its index."""

from collections.abc import Callable

import numpy as np

from opcheck.backends.numpy_kernels._helpers import widened
from opcheck.core.arrays import Array

Kernel = Callable[[Array, int, bool, bool], tuple[Array, Array]]


def _rows(x: Array, axis: int, flatten: bool) -> Array:
    return x.reshape(-1) if flatten else np.moveaxis(x, axis, -1)


def _at(place: Callable[[int], int]) -> Kernel:
    def kernel(x: Array, axis: int, keepdim: bool, flatten: bool) -> tuple[Array, Array]:
        rows = _rows(x, axis, flatten)
        order = np.lexsort((widened(rows),))
        last = np.take_along_axis(rows, order[..., [-1]], -1)  # NaN, if there is one
        indices = np.where(last != last, order[..., [-1]], order[..., [place(rows.shape[-1])]]).astype(np.int64)
        kept = [1 if flatten or a == axis % x.ndim else n for a, n in enumerate(x.shape)]
        shape = kept if keepdim else rows.shape[:-1]
        return np.take_along_axis(rows, indices, -1).reshape(shape), indices.reshape(shape)

    return kernel


max_with_index = _at(lambda length: length - 1)
min_with_index = _at(lambda length: 0)
median = _at(lambda length: (length - 1) // 2)


def median_grad(x: Array, indices: Array, out_grad: Array, axis: int, keepdim: bool, flatten: bool) -> Array:
    x_grad = np.zeros(x.shape, x.dtype)
    rows = _rows(x_grad, axis, flatten)
    np.put_along_axis(rows, indices.reshape(*rows.shape[:-1], 1), out_grad.reshape(*rows.shape[:-1], 1), -1)
    return x_grad


max_with_index_grad = min_with_index_grad = median_grad
