"""How a tensor lies in memory: each layout is a strided view of a flat block of storage."""

import math
from typing import NamedTuple

import numpy as np

from opcheck.arrays import Array
from opcheck.spec.shape_functions import Shape

LAYOUTS = ("transposed", "stepped", "reversed", "offset", "broadcast", "padded", "permuted")
_GAP_VALUE = 77  # finite, because NaN would hide behind fmin and fmax


class View(NamedTuple):
    """Strides and offset count elements."""

    shape: Shape
    strides: tuple[int, ...]
    offset: int

    def of(self, storage: Array) -> Array:
        size = storage.itemsize
        strides = tuple(stride * size for stride in self.strides)
        return np.ndarray(self.shape, storage.dtype, storage.view(np.uint8).data, self.offset * size, strides)


def applies(layout: str, shape: Shape) -> bool:
    """Whether the layout differs from the contiguous one for this shape."""
    long_axes = sum(length > 1 for length in shape)
    needed = {"offset": 0, "transposed": 2, "padded": 2, "permuted": 3}.get(layout, 1)
    return 0 not in shape and long_axes >= needed


def repeated_axis(shape: Shape) -> int:
    """The axis to which the broadcast layout gives stride 0."""
    return next(axis for axis, length in enumerate(shape) if length > 1)


def conform(values: Array, layout: str) -> Array:
    """The values that a tensor can hold in this layout."""
    if layout != "broadcast":
        return values
    return np.broadcast_to(values.take([0], repeated_axis(values.shape)), values.shape).copy()


def lay_out(values: Array, layout: str) -> tuple[Array, View]:
    """Fresh storage that holds the values, and the view that shows them."""
    shape = values.shape
    stored = list(shape)
    order = list(range(len(shape)))  # outermost first
    if layout == "transposed":
        order.reverse()
    elif layout == "permuted":
        order = [order[0], *order[2:], order[1]]
    elif layout == "padded":
        stored[-1] += 3
    elif layout == "broadcast":
        stored[repeated_axis(shape)] = 1
    strides = [math.prod(stored[inner] for inner in order[order.index(axis) + 1 :]) for axis in range(len(shape))]
    size, offset = math.prod(stored), 0
    if layout == "stepped":
        strides, size = [2 * stride for stride in strides], 2 * size
    elif layout == "reversed":
        strides, offset = [-stride for stride in strides], size - 1
    elif layout == "offset":
        size, offset = size + 6, 3
    elif layout == "broadcast":
        strides[repeated_axis(shape)] = 0
    storage = np.full(size, _GAP_VALUE).astype(values.dtype)
    view = View(shape, tuple(strides), offset)
    view.of(storage)[...] = values
    return storage, view
