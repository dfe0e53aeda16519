"""Ops that change a tensor's shape or the order of its elements, and ops that join and cut tensors."""

import builtins
import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from opcheck.backends.numpy_kernels._helpers import like, unbroadcast, widened
from opcheck.core.arrays import Array

Ints = tuple[int, ...]

_PAD_MODES: dict[str, Any] = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def reshape(x: Array, shape: Ints) -> Array:
    if min(shape, default=0) < -1:
        raise ValueError(f"only -1 stands for an unknown length, and the shape is {shape}")
    return x.reshape(shape)


def reshape_grad(x: Array, out_grad: Array) -> Array:
    return out_grad.reshape(x.shape).copy()


def flatten(x: Array, start_axis: int, stop_axis: int) -> Array:
    start, stop = (normalize_axis_index(axis, x.ndim) for axis in (start_axis, stop_axis))
    if start > stop:
        raise ValueError(f"axis {start_axis} comes after axis {stop_axis}")
    return x.reshape(*x.shape[:start], math.prod(x.shape[start : stop + 1]), *x.shape[stop + 1 :])


def flatten_grad(x: Array, out_grad: Array, start_axis: int, stop_axis: int) -> Array:
    return reshape_grad(x, out_grad)


def squeeze(x: Array, axis: Ints) -> Array:
    return x.squeeze(axis or None)


def squeeze_grad(x: Array, out_grad: Array, axis: Ints) -> Array:
    return reshape_grad(x, out_grad)


def unsqueeze(x: Array, axis: Ints) -> Array:
    return np.expand_dims(x, axis)


def unsqueeze_grad(x: Array, out_grad: Array) -> Array:
    return reshape_grad(x, out_grad)


def transpose(x: Array, perm: Ints) -> Array:
    return x.transpose(perm)


def transpose_grad(out_grad: Array, perm: Ints) -> Array:
    return np.moveaxis(out_grad, range(len(perm)), perm).copy()


def flip(x: Array, axis: Ints) -> Array:
    return np.array(np.flip(x, axis))


def flip_grad(out_grad: Array, axis: Ints) -> Array:
    return flip(out_grad, axis)


def roll(x: Array, shifts: Ints, axis: Ints) -> Array:
    return np.roll(x, shifts, axis or None)


def roll_grad(out_grad: Array, shifts: Ints, axis: Ints) -> Array:
    return roll(out_grad, tuple(-shift for shift in shifts), axis)


def concat(x: list[Array], axis: int) -> Array:
    members = [np.moveaxis(member, axis, 0) for member in x]
    if len({member.shape[1:] for member in members}) > 1:
        raise ValueError(f"the shapes {[member.shape for member in x]} differ beside axis {axis}")
    out = np.empty((sum(map(len, members)), *members[0].shape[1:]), x[0].dtype)
    for piece, member in zip(split(out, tuple(map(len, members)), 0), members, strict=True):
        piece[...] = member
    return np.moveaxis(out, 0, axis)


def concat_grad(x: list[Array], out_grad: Array, axis: int) -> list[Array]:
    return [piece.copy() for piece in split(out_grad, tuple(member.shape[axis] for member in x), axis)]


def stack(x: list[Array], axis: int) -> Array:
    return np.stack(x, axis)


def stack_grad(out_grad: Array, axis: int) -> list[Array]:
    return [np.array(piece) for piece in np.moveaxis(out_grad, axis, 0)]


def split(x: Array, sections: Ints, axis: int) -> list[Array]:
    if min(sections) < 0 or sum(sections) != x.shape[axis]:
        raise ValueError(f"a length of {x.shape[axis]} cannot be cut into {sections}")
    return np.split(x, np.cumsum(sections)[:-1], axis)


def split_grad(out_grad: list[Array], axis: int) -> Array:
    return concat(out_grad, axis)


def tile(x: Array, repeat_times: Ints) -> Array:
    return np.tile(x, repeat_times)


def tile_grad(x: Array, out_grad: Array, repeat_times: Ints) -> Array:
    lengths, repeats = ((1,) * (out_grad.ndim - len(one)) + one for one in (x.shape, repeat_times))
    copies = widened(out_grad).reshape([n for pair in zip(repeats, lengths, strict=True) for n in pair])
    return like(x, copies.sum(tuple(range(0, copies.ndim, 2)))).reshape(x.shape)


def expand_as(x: Array, y: Array) -> Array:
    return np.broadcast_to(x, y.shape)


def expand_as_grad(x: Array, y: Array, out_grad: Array) -> tuple[Array, Array]:
    return unbroadcast(out_grad, x), np.zeros_like(y)


def pad(x: Array, paddings: Ints, pad_value: complex, mode: str) -> Array:
    if mode != "constant":
        return np.pad(x, np.reshape(paddings, (-1, 2)), _PAD_MODES[mode])
    value = np.empty((), x.dtype)
    value[...] = pad_value
    widths = np.reshape(paddings, (-1, 2))
    padded, cuts = np.pad(x, np.maximum(widths, 0), constant_values=value), np.maximum(-widths, 0)
    return slice(padded, tuple(range(x.ndim)), tuple(cuts[:, 0]), tuple(padded.shape - cuts[:, 1]))


def pad_grad(x: Array, out_grad: Array, paddings: Ints, pad_value: complex, mode: str) -> Array:
    if mode == "constant":
        return pad(out_grad, tuple(-width for width in paddings), 0, mode)
    total = np.zeros(x.size, widened(x).dtype)
    np.add.at(total, pad(np.arange(x.size).reshape(x.shape), paddings, 0, mode), widened(out_grad))
    return like(x, total.reshape(x.shape))


def slice(input: Array, axes: Ints, starts: Ints, ends: Ints) -> Array:
    window: list[Any] = [builtins.slice(None)] * input.ndim
    for axis, start, end in zip(axes, starts, ends, strict=True):
        window[axis] = builtins.slice(start, end)
    return np.asarray(input[tuple(window)])


def slice_grad(input: Array, out_grad: Array, axes: Ints, starts: Ints, ends: Ints) -> Array:
    input_grad = np.zeros(input.shape, input.dtype)
    slice(input_grad, axes, starts, ends)[...] = out_grad
    return input_grad
