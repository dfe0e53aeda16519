"""How a tensor lies in memory: each layout is a strided view of a flat block of storage."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from opcheck.core.arrays import Array
from opcheck.spec.shape_functions import Shape

LAYOUTS = ("transposed", "stepped", "reversed", "offset", "broadcast", "padded", "permuted")
WRITABLE = tuple(name for name in LAYOUTS if name != "broadcast")  # elements that share memory hold one result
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
    # Padding lies between rows, so it also parts the elements of a single column.
    long_axes = sum(length > 1 for length in (shape[:-1] if layout == "padded" else shape))
    needed = {"offset": 0, "transposed": 2, "permuted": 3}.get(layout, 1)
    return 0 not in shape and long_axes >= needed


def applying(wanted: Mapping[str, str], shapes: Mapping[str, Shape]) -> dict[str, str]:
    return {key: layout for key, layout in wanted.items() if key in shapes and applies(layout, shapes[key])}


def nearest_layout(shape: Shape, strides: tuple[int, ...], offset: int = 0) -> str | None:
    """The layout that is most like these strides, which count elements. None if it is the contiguous one."""
    axes = [(stride, length) for length, stride in zip(shape, strides, strict=True) if length > 1]
    if 0 in shape or not axes:
        return None
    order = sorted(range(len(axes)), key=lambda place: -axes[place][0])  # outermost first
    if axes[0][0] == 0:
        return "broadcast"
    if axes[order[-1]][0] != 1:
        return "stepped"
    if order[-1] != len(axes) - 1:
        return "permuted" if len(axes) > 2 and order[0] == 0 else "transposed"
    is_dense = all(stride == math.prod(n for _, n in axes[place + 1 :]) for place, (stride, _) in enumerate(axes))
    return "padded" if not is_dense else "offset" if offset else None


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
