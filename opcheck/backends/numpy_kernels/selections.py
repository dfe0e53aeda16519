"""Ops that pick elements by index or by order."""

import numpy as np

from opcheck.backends.numpy_kernels._helpers import like, widened
from opcheck.core.arrays import Array


def gather(x: Array, index: Array, axis: int, negative_indices: bool) -> Array:
    return np.take(x, index, axis)


def gather_grad(x: Array, index: Array, out_grad: Array, axis: int, negative_indices: bool) -> Array:
    total = np.zeros_like(widened(x))
    np.add.at(np.moveaxis(total, axis, 0), index, np.moveaxis(widened(out_grad), axis, 0))
    return like(x, total)


def topk(x: Array, k: int, axis: int, largest: bool, sorted: bool) -> tuple[Array, Array]:
    rows = np.moveaxis(widened(x), axis, -1)
    if not 0 <= k <= rows.shape[-1]:
        raise ValueError(f"k is {k}, and the axis has {rows.shape[-1]} elements")
    # Negation would wrap the smallest integer onto itself; the complement reverses the order exactly.
    keys = rows if not largest else -rows if rows.dtype.kind == "f" else ~rows
    chosen = np.argpartition(keys, k - 1)[..., :k] if k else np.zeros((*keys.shape[:-1], 0), np.intp)
    if sorted:
        chosen = np.take_along_axis(chosen, np.lexsort([np.take_along_axis(keys, chosen, -1)]), -1)
    indices = np.moveaxis(chosen, -1, axis).astype(np.int64)
    return np.take_along_axis(x, indices, axis), indices


def topk_grad(x: Array, indices: Array, out_grad: Array, k: int, axis: int, largest: bool, sorted: bool) -> Array:
    x_grad = np.zeros_like(x)
    np.put_along_axis(x_grad, indices, out_grad, axis)
    return x_grad
