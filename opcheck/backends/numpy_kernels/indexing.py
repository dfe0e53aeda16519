"""Ops that read or write where a tensor of indices says."""

import math

import numpy as np

from opcheck.backends.numpy_kernels._helpers import in_place, like, widened
from opcheck.core.arrays import Array


def _added(rows: Array, index: Array, values: Array) -> Array:
    """Each row's values are summed first, as a kernel without atomics does it."""
    total = widened(rows).copy()
    if index.size:
        order = np.argsort(index, axis=None)
        named, starts = np.unique(index.ravel()[order], return_index=True)
        terms = widened(values).reshape(index.size, *rows.shape[1:])[order]
        total[named] += np.add.reduceat(terms, starts, dtype=total.dtype)
    return like(rows, total)


def _as_rows(x: Array, index: Array) -> tuple[Array, Array]:
    """x with the indexed axes merged, and the indices into that."""
    if (depth := index.shape[-1]) > x.ndim:
        raise ValueError(f"a position has {depth} coordinates, and x has {x.ndim} axes")
    rows = x.reshape(math.prod(x.shape[:depth]), *x.shape[depth:])
    if not index.size:
        return rows, np.zeros(index.shape[:-1], np.intp)
    index = np.where(index < 0, index + x.shape[:depth], index)
    return rows, np.asarray(np.ravel_multi_index(tuple(np.moveaxis(index, -1, 0)), x.shape[:depth]))


def gather_nd(x: Array, index: Array, negative_indices: bool) -> Array:
    rows, flat = _as_rows(x, index)
    return rows.take(flat, 0)


def gather_nd_grad(x: Array, index: Array, out_grad: Array, negative_indices: bool) -> Array:
    return _added(*_as_rows(np.zeros_like(x), index), out_grad).reshape(x.shape)


def take_along_axis(arr: Array, indices: Array, axis: int, broadcast: bool, negative_indices: bool) -> Array:
    if not broadcast:
        along = range(arr.ndim)[axis]
        if any(n > m and a != along for a, (n, m) in enumerate(zip(indices.shape, arr.shape, strict=True))):
            raise ValueError(f"indices of the shape {indices.shape} reach past {arr.shape}")
        arr = arr[tuple(slice(None if a == along else n) for a, n in enumerate(indices.shape))]
    return np.take_along_axis(arr, indices, axis)


def take_along_axis_grad(
    arr: Array, indices: Array, out_grad: Array, axis: int, broadcast: bool, negative_indices: bool
) -> Array:
    sources = take_along_axis(np.arange(arr.size).reshape(arr.shape), indices, axis, broadcast, negative_indices)
    return _added(np.zeros(arr.size, arr.dtype), sources, out_grad).reshape(arr.shape)


def embedding(x: Array, weight: Array, padding_idx: int) -> Array:
    if padding_idx >= len(weight):
        raise ValueError(f"padding_idx is {padding_idx}, and there are {len(weight)} rows")
    out = weight.take(x, 0)
    out[x == padding_idx] = 0
    return out


def embedding_grad(x: Array, weight: Array, out_grad: Array, padding_idx: int) -> Array:
    return _added(np.zeros_like(weight), x[x != padding_idx], out_grad[x != padding_idx])


def _check_slices(rows: Array, index: Array, values: Array) -> None:
    if values.shape != (len(index), *rows.shape[1:]):
        raise ValueError(f"{len(index)} slices of the shape {rows.shape[1:]} do not make the shape {values.shape}")


def scatter(x: Array, index: Array, updates: Array, overwrite: bool) -> Array:
    _check_slices(x, index, updates)
    if overwrite:
        sources = np.arange(len(x))
        sources.put(index, len(x) + np.arange(len(index)))
        return np.concatenate([x, updates]).take(sources, 0)
    return _added(scatter(x, index, np.zeros_like(updates), overwrite=True), index, updates)


scatter_ = in_place(scatter)


def scatter_grad(index: Array, updates: Array, out_grad: Array, overwrite: bool) -> tuple[Array, Array]:
    return scatter(out_grad, index, np.zeros_like(updates), overwrite=True), out_grad.take(index, 0)


def index_add(x: Array, index: Array, add_value: Array, axis: int) -> Array:
    rows, values = np.moveaxis(x, axis, 0), np.moveaxis(add_value, axis, 0)
    _check_slices(rows, index, values)
    return np.moveaxis(_added(rows, index, values), 0, axis)


index_add_ = in_place(index_add)


def index_add_grad(index: Array, out_grad: Array, axis: int) -> tuple[Array, Array]:
    return out_grad.copy(), out_grad.take(index, axis)
