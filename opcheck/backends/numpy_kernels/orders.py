"""Sorting and searching."""

import numpy as np

from opcheck.backends.numpy_kernels._helpers import like, widened
from opcheck.core.arrays import Array


def _keys(x: Array, descending: bool) -> Array:
    # Negation would wrap the smallest integer onto itself; the complement reverses the order exactly.
    keys = widened(x)
    return keys if not descending else -keys if keys.dtype.kind == "f" else ~keys


def argsort(x: Array, axis: int, descending: bool, stable: bool) -> Array:
    """Without `stable` it reverses tied elements, to show that the check allows any order of them."""
    places = np.indices(x.shape)[axis]
    return np.asarray(np.lexsort((places if stable else -places, _keys(x, descending)), axis), np.int64)


def sort(x: Array, axis: int, descending: bool, stable: bool) -> tuple[Array, Array]:
    return like(x, _keys(np.sort(_keys(x, descending), axis), descending)), argsort(x, axis, descending, stable)


def sort_grad(x: Array, out_grad: Array, axis: int, descending: bool, stable: bool) -> Array:
    x_grad = np.empty_like(x)
    np.put_along_axis(x_grad, argsort(x, axis, descending, stable), out_grad, axis)
    return x_grad


def kthvalue(x: Array, k: int, axis: int, keepdim: bool) -> tuple[Array, Array]:
    if not 0 < k <= x.shape[axis]:
        raise ValueError(f"k is {k}, and the axis has {x.shape[axis]} elements")
    indices = np.argpartition(widened(x), k - 1, axis).take([k - 1], axis).astype(np.int64)
    out = np.take_along_axis(x, indices, axis)
    return (out, indices) if keepdim else (out.squeeze(axis), indices.squeeze(axis))


def kthvalue_grad(x: Array, indices: Array, out_grad: Array, k: int, axis: int, keepdim: bool) -> Array:
    x_grad = np.zeros_like(x)
    places, values = (one if keepdim else np.expand_dims(one, axis) for one in (indices, out_grad))
    np.put_along_axis(x_grad, places, values, axis)
    return x_grad


def searchsorted(sorted_sequence: Array, values: Array, out_int32: bool, right: bool) -> Array:
    """A binary search for all values at once."""
    length, sequences = sorted_sequence.shape[-1], widened(sorted_sequence)
    wanted = widened(values.ravel() if sequences.ndim == 1 else values)
    if wanted.shape[:-1] != sequences.shape[:-1]:
        raise ValueError(f"values of the shape {values.shape} do not fit sequences of the shape {sequences.shape}")
    counts = np.zeros(wanted.shape, np.int32 if out_int32 else np.int64)
    for bit in reversed(range(length.bit_length())):
        more = np.minimum(counts + 2**bit, length)
        last = np.take_along_axis(sequences, more - 1, -1)
        counts = np.where(last <= wanted if right else last < wanted, more, counts)
    return counts.reshape(values.shape)


def _first_in_order(x: Array, axis: int, keepdim: bool, flatten: bool, descending: bool) -> Array:
    order = argsort(x.ravel() if flatten else x, axis, descending, stable=True)
    if not order.shape[axis]:
        raise ValueError("there is no element to choose")
    first = np.asarray(order.take(0, axis))
    if not keepdim:
        return first
    return first.reshape((1,) * x.ndim) if flatten else np.expand_dims(first, axis)


def argmax(x: Array, axis: int, keepdim: bool, flatten: bool) -> Array:
    return _first_in_order(x, axis, keepdim, flatten, descending=True)


def argmin(x: Array, axis: int, keepdim: bool, flatten: bool) -> Array:
    return _first_in_order(x, axis, keepdim, flatten, descending=False)
