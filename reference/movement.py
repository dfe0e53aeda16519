"""Ops that move data without changing it."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = tuple[int, ...]


def gather(x: Array, index: Array, axis: int, negative_indices: bool = False) -> Array:
    return x[(slice(None),) * (axis % x.ndim) + (index,)]


def _refilled(x: Array, shape: Any) -> Array:
    out = np.empty(shape, x.dtype)
    out.ravel()[:] = x.ravel()
    return out


def reshape(x: Array, shape: Ints) -> Array:
    return _refilled(x, [x.size // -math.prod(shape) if n == -1 else n for n in shape])


def flatten(x: Array, start_axis: int, stop_axis: int) -> Array:
    start, stop = start_axis % x.ndim, stop_axis % x.ndim + 1
    return _refilled(x, (*x.shape[:start], math.prod(x.shape[start:stop]), *x.shape[stop:]))


def squeeze(x: Array, axis: Ints) -> Array:
    kept = [n for a, n in enumerate(x.shape) if n != 1 or (axis and a not in axis and a - x.ndim not in axis)]
    return _refilled(x, kept)


def unsqueeze(x: Array, axis: Ints) -> Array:
    rank, lengths = x.ndim + len(axis), iter(x.shape)
    return _refilled(x, [1 if a in axis or a - rank in axis else next(lengths) for a in range(rank)])


def transpose(x: Array, perm: Ints) -> Array:
    return np.asarray(np.einsum(x, list(range(x.ndim)), [axis % x.ndim for axis in perm]))


def flip(x: Array, axis: Ints) -> Array:
    for a in axis:
        x = gather(x, x.shape[a] - 1 - np.arange(x.shape[a]), a)
    return x


def roll(x: Array, shifts: Ints, axis: Ints) -> Array:
    out = x if axis else x.ravel()
    for shift, a in zip(shifts, axis or (0,), strict=True):
        out = gather(out, (np.arange(out.shape[a]) - shift) % max(out.shape[a], 1), a)
    return out.reshape(x.shape)


def concat(x: list[Array], axis: int) -> Array:
    return np.concatenate(x, axis)


def stack(x: list[Array], axis: int) -> Array:
    return np.moveaxis(np.array(x), 0, axis)


def split(x: Array, sections: Ints, axis: int) -> list[Array]:
    return [gather(x, np.arange(*ends), axis) for ends in itertools.pairwise((0, *itertools.accumulate(sections)))]


def tile(x: Array, repeat_times: Ints) -> Array:
    x = x.reshape((1,) * (len(repeat_times) - x.ndim) + x.shape)
    for axis, times in enumerate(repeat_times, -len(repeat_times)):
        x = gather(x, np.arange(x.shape[axis] * times) % max(x.shape[axis], 1), axis)
    return x


def expand_as(x: Array, y: Array) -> Array:
    return np.full(y.shape, x)


def _continued(places: Array, n: int, mode: str) -> Array:
    """The places within an axis of length n that stand for those beyond it."""
    if mode == "replicate" or n < 2:
        return np.clip(places, 0, n - 1)
    return places % n if mode == "circular" else n - 1 - abs(places % (2 * n - 2) - (n - 1))


def pad(x: Array, paddings: Ints, pad_value: complex, mode: str = "constant") -> Array:
    widths = np.reshape(paddings, (-1, 2))
    if mode != "constant":
        for axis, (n, (before, after)) in enumerate(zip(x.shape, widths, strict=True)):
            x = gather(x, _continued(np.arange(-before, n + after), n, mode), axis)
        return x
    out = np.full(x.shape + widths.sum(axis=1), np.asarray(pad_value).astype(x.dtype))
    kept = x[tuple(slice(cut[0], n - cut[1]) for cut, n in zip(np.maximum(-widths, 0), x.shape, strict=True))]
    out[tuple(slice(start, start + n) for start, n in zip(np.maximum(widths[:, 0], 0), kept.shape, strict=True))] = kept
    return out


def sliced(input: Array, axes: Ints, starts: Ints, ends: Ints) -> Array:
    for axis, start, end in zip(axes, starts, ends, strict=True):
        n = input.shape[axis]
        first, stop = (min(max(place + n if place < 0 else place, 0), n) for place in (start, end))
        input = gather(input, np.arange(first, stop), axis)
    return input


def _diagonal_numbers(rows: int, columns: int) -> Array:
    return np.arange(columns) - np.arange(rows)[:, None]


def tril(x: Array, diagonal: int) -> Array:
    return np.where(_diagonal_numbers(*x.shape[-2:]) <= diagonal, x, np.zeros((), x.dtype))


def triu(x: Array, diagonal: int) -> Array:
    return np.where(_diagonal_numbers(*x.shape[-2:]) >= diagonal, x, np.zeros((), x.dtype))


def diagonal(x: Array, offset: int, axis1: int, axis2: int) -> Array:
    matrices = np.moveaxis(x, (axis1, axis2), (-2, -1))
    return np.asarray(matrices[..., _diagonal_numbers(*matrices.shape[-2:]) == offset])


def diag_embed(input: Array, offset: int, dim1: int, dim2: int) -> Array:
    side = input.shape[-1] + abs(offset)
    matrices = np.zeros((*input.shape[:-1], side, side), input.dtype)
    matrices[..., _diagonal_numbers(side, side) == offset] = input
    return np.moveaxis(matrices, (-2, -1), (dim1, dim2))
