"""The planted faults that only a certain length or layout shows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from opcheck.cases.layouts import View
from opcheck.core.arrays import Array
from opcheck.spec.model import Spec
from opcheck.tools.audit.faults import Arrays, Call, PlantedFault, faults_of
from opcheck.tools.audit.random_faults import RANDOM_FAULTS

# These two are planted where views are made and buffers are filled, not in a call.
DENSE_COLUMN, MEMORY_ORDER = "a one-column slice read as dense", "a strided output filled in memory order"
_TILE, _WRAP = 128, 2**16


def is_column(view: View) -> bool:
    return len(view.shape) > 1 and view.shape[-1] == view.strides[-1] == 1 and view.strides[-2] > 1


def filled_in_memory_order(buffer: Array, values: Array) -> Array:
    ascending = np.flip(buffer[None], tuple(1 + axis for axis, step in enumerate(buffer.strides) if step < 0))[0, ...]
    stored = ascending.transpose(sorted(range(buffer.ndim), key=lambda axis: -abs(buffer.strides[axis])))
    stored[...] = values.reshape(stored.shape)
    return buffer


def _without_last_tile(array: Array) -> Array:
    """A fast path for long aligned lengths, which is right only for powers of two."""
    array = array.copy()
    for axis, length in enumerate(array.shape):
        if length > 4 * _TILE and length % _TILE == 0 and length & (length - 1):
            np.moveaxis(array, axis, 0)[-_TILE:] = 0
    return array


def _wrapped(axes: slice, array: Array) -> Array:
    for axis in range(array.ndim)[axes]:
        if array.shape[axis] > _WRAP:
            array = array.take(np.arange(array.shape[axis]) % _WRAP, axis)
    return array


def _reading(change: Callable[[Array], Array], call: Call) -> Arrays:
    """Indices and masks are read wrongly too."""
    return call.right(replace(call.case, inputs={key: change(array) for key, array in call.case.inputs.items()}))


_AXES = {"the first axis": slice(1), "an inner axis": slice(1, -1), "the last axis": slice(-1, None)}
_FLOATS = ("float32", "complex64", "float64")
_FAULTS = (
    PlantedFault("a wrong fast path for aligned lengths", "forward", lambda call: call.with_data(_without_last_tile)),
    *(
        PlantedFault(f"a 16-bit index on {name}", "forward", partial(_reading, partial(_wrapped, axes)))
        for name, axes in _AXES.items()
    ),
    *(PlantedFault(name, "forward", lambda call: call.right(call.case)) for name in (DENSE_COLUMN, MEMORY_ORDER)),
    PlantedFault("a gradient's wrong fast path", "grad", lambda call: call.changed(_without_last_tile), _FLOATS),
    PlantedFault(
        "a gradient's 16-bit index", "grad", lambda call: call.changed(partial(_wrapped, slice(None))), _FLOATS
    ),
)


def all_faults_of(spec: Spec) -> Iterator[tuple[str, PlantedFault]]:
    yield from faults_of(spec)
    yield from ((fault.name, fault) for fault in (*_FAULTS, *RANDOM_FAULTS * spec.is_random))
