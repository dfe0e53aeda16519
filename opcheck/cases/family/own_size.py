"""Whether the example is run at its own size: whole, on a sample of its rows, or not at all."""

import math
from dataclasses import replace

import numpy as np

from opcheck.cases.family.trying import Tried, elements_at, taken, tried
from opcheck.cases.tensor_json import MOST_ELEMENTS
from opcheck.core.arrays import plain
from opcheck.core.errors import OutsideDomainError, TooCostlyError
from opcheck.spec.example import Example, Place, Point
from opcheck.spec.loaded_example import LoadedExample

WHOLE_WORK = 2**28  # about a second of the reference in float64
FIXED_WORK = 2**33  # where no other size may be used
_WHOLE_ELEMENTS = 2**24  # of the inputs and outputs, each of which takes about 100 bytes to judge
_SAMPLED_WORK, _SAMPLED_ELEMENTS = 2**32, 2**27  # of the kernel, which alone gets every row
_ALIVE_ONE_IN = 3  # of the elements that it makes on the way, about so few are held at once
PERIOD = 3  # rows that are held; no block of a kernel is a multiple of it


def with_own_size(loaded: LoadedExample, is_only_size: bool, any_size: bool) -> Example:
    """With `any_size`, rows are sampled however long the kernel will take."""
    example = loaded.example
    if example.usual == example.point:
        return example
    work, elements = (FIXED_WORK, MOST_ELEMENTS) if is_only_size else (WHOLE_WORK, _WHOLE_ELEMENTS)
    rows = _row_inputs(loaded)
    sample = taken(loaded, sample_point(example, rows), WHOLE_WORK) if rows else None
    times = example.point[Place(rows[0], 0, True)] / PERIOD if sample else 1
    if elements_at(loaded, example.point) <= elements and not (sample and sample.work * times > 4 * work):
        try:
            if _elements(tried(loaded, example.point, work)) <= elements * (1 + is_only_size):
                return example
        except TooCostlyError:
            pass
    if sample and all(shape[:1] == (PERIOD,) for shape in sample.output_shapes):
        size = max(_elements(sample), sample.elements / _ALIVE_ONE_IN) * times
        if any_size or is_only_size or (size <= _SAMPLED_ELEMENTS and sample.own_work * times <= _SAMPLED_WORK):
            return replace(example, rows=rows, row_shapes=tuple(shape[1:] for shape in sample.output_shapes))
        return replace(example, too_large="it is past the limits of time and memory; --large runs it")
    return replace(example, too_large="it is past the limits of time and memory; --set gives it smaller sizes")


def sample_point(example: Example, rows: tuple[str, ...]) -> Point:
    return {**example.point, **{Place(name, 0, True): PERIOD for name in rows}}


def _elements(call: Tried) -> int:
    return sum(array.size for array in call.inputs.values()) + sum(map(math.prod, call.output_shapes))


def _row_inputs(loaded: LoadedExample) -> tuple[str, ...]:
    """Those that share the first input's first axis, if a row of the results depends on that row alone."""
    example = loaded.example
    first = Place(next(iter(example.inputs)), 0, True)
    knobs = [knob for knob in example.knobs if first in knob.places]
    knob = next((one for one in knobs if all(place.is_axis and place.entry == 0 for place in one.places)), None)
    if knob is None or example.overwritten or example.is_random or example.point[first] <= PERIOD:
        return ()
    rows = tuple(place.name for place in knob.places)
    point = {**example.small, **dict.fromkeys(knob.places, PERIOD + 1)}
    if not (call := taken(loaded, point, WHOLE_WORK)):
        return ()
    fewer = {name: call.inputs[name][1:] for name in rows}
    try:
        whole, part = (loaded.results({**call.inputs, **one}, example.attrs_at(point)) for one in ({}, fewer))
    except OutsideDomainError:
        return ()
    for ours, theirs in zip(map(plain, whole), map(plain, part), strict=True):
        if not ours.ndim or ours[1:].shape != theirs.shape:
            return ()
        if not np.allclose(ours[1:], theirs, 0, 1e-4 * float(abs(ours.astype(np.complex128)).max(initial=0))):
            return ()
    return rows
