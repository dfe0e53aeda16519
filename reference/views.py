"""Ops that read or replace a regular part of a tensor. Each works out the positions, and uses no NumPy view."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from opcheck.reference import unary

Array = NDArray[Any]
Ints = tuple[int, ...]


def assign(x: Array) -> Array:
    return x.copy()


def copy(x: Array, src: Array) -> Array:
    """A float x has been widened, and the check rounds the result to its dtype."""
    if x.dtype.kind == "c":
        return np.full(x.shape, src, np.clongdouble if src.dtype.kind in "iu" else x.dtype)
    return np.full(x.shape, unary.cast(src, x.dtype.name))


def copy_unjudged(src: Array, bits: int, precision: int) -> Any:
    """As for a cast. The format is that of the result."""
    return bits == 16 and unary.cast_unjudged(src, "bfloat16" if precision == 8 else "float16")


def as_strided(input: Array, dims: Ints, stride: Ints, offset: int) -> Array:
    places = np.full(dims, offset)
    for steps, step in zip(np.indices(dims, sparse=True), stride, strict=True):
        places += steps * step
    return np.asarray(input.ravel()[places])


def select(x: Array, axis: int, index: int) -> Array:
    return np.asarray(x.take(index, axis))


def select_scatter(x: Array, values: Array, axis: int, index: int) -> Array:
    out = x.copy()
    np.moveaxis(out, axis, 0)[index] = values
    return out


def unstack(x: Array, axis: int) -> list[Array]:
    return [select(x, axis, index) for index in range(x.shape[axis])]


def _window(x: Array, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> tuple[Array, ...]:
    places = [np.arange(n) for n in x.shape]
    for axis, start, end, stride in zip(axes, starts, ends, strides, strict=True):
        places[axis] = np.arange(*slice(start, end, stride).indices(x.shape[axis]))
    return np.ix_(*places)


def strided_slice(x: Array, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> Array:
    return x[_window(x, axes, starts, ends, strides)]


def slice_scatter(x: Array, value: Array, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> Array:
    out = x.copy()
    out[_window(x, axes, starts, ends, strides)] = value
    return out


def expand(x: Array, shape: Ints) -> Array:
    return np.full([x.shape[axis] if n == -1 else n for axis, n in enumerate(shape, -len(shape))], x)


def flatten2(x: Array, axis: int) -> Array:
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))
