"""Ops that read or write where a tensor of indices says."""

import math

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, stored, widened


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
    depth = index.shape[-1]
    rows = x.reshape(math.prod(x.shape[:depth]), *x.shape[depth:])
    if not index.size:
        return rows, np.zeros(index.shape[:-1], np.intp)
    return rows, np.asarray(np.ravel_multi_index(tuple(np.moveaxis(index, -1, 0)), x.shape[:depth]))


def gather_nd(x: Array, index: Array) -> Array:
    rows, flat = _as_rows(x, index)
    return rows.take(flat, 0)


def gather_nd_grad(x: Array, index: Array, out_grad: Array) -> Array:
    return _added(*_as_rows(np.zeros_like(x), index), out_grad).reshape(x.shape)


def take_along_axis(arr: Array, indices: Array, axis: int) -> Array:
    return np.take_along_axis(arr, indices, axis)


def take_along_axis_grad(arr: Array, indices: Array, out_grad: Array, axis: int) -> Array:
    sources = np.take_along_axis(np.arange(arr.size).reshape(arr.shape), indices, axis)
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


def scatter_(x: Array, index: Array, updates: Array, overwrite: bool) -> Array:
    return stored(x, scatter(x, index, updates, overwrite))


def scatter_grad(index: Array, updates: Array, out_grad: Array, overwrite: bool) -> tuple[Array, Array]:
    return scatter(out_grad, index, np.zeros_like(updates), overwrite=True), out_grad.take(index, 0)


def index_add(x: Array, index: Array, add_value: Array, axis: int) -> Array:
    rows, values = np.moveaxis(x, axis, 0), np.moveaxis(add_value, axis, 0)
    _check_slices(rows, index, values)
    return np.moveaxis(_added(rows, index, values), 0, axis)


def index_add_(x: Array, index: Array, add_value: Array, axis: int) -> Array:
    return stored(x, index_add(x, index, add_value, axis))


def index_add_grad(index: Array, out_grad: Array, axis: int) -> tuple[Array, Array]:
    return out_grad.copy(), out_grad.take(index, axis)
