"""Runs the reference at a point of its family, to see whether it takes that call and what it costs."""

import math
import warnings
import zlib
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np

from opcheck.cases.edits import resized
from opcheck.core import dtypes
from opcheck.core.arrays import Array, plain
from opcheck.core.errors import OutsideDomainError, TooCostlyError, UsageError
from opcheck.core.memory import growth_capped
from opcheck.core.source_files import where_raised
from opcheck.spec.example import Point
from opcheck.spec.loaded_example import Arrays, LoadedExample, as_array
from opcheck.spec.reference_file import generator_states, seed_everything
from opcheck.spec.shape_functions import Shape

# Work is counted in elements of an elementwise op. An element that is drawn or judged costs as much as ten of those.
_PER_ELEMENT = 10
_PER_TENSOR = 20_000
_PER_PARAMETER = 4  # each element is widened for every call
_MOST_BUILDING = 2**29
_SPARE_BYTES = 2**30
MOST_PARAMETERS = 2**20  # elements that a case holds; larger parameters keep their initial values


@dataclass(frozen=True)
class Tried:
    """A call that the reference took."""

    inputs: Mapping[str, Array]
    output_shapes: tuple[Shape, ...]
    checksum: int  # of the results
    work: int
    own_work: int  # without what drawing and judging it takes
    elements: int  # that it made on the way
    calls: tuple[str, ...]
    is_random: bool


def elements_at(loaded: LoadedExample, point: Point) -> int:
    return sum(map(math.prod, loaded.example.shapes_at(point).values()))


def own_inputs(loaded: LoadedExample, point: Point, seed: int) -> dict[str, Array]:
    """The file's own values, cut or repeated to the point's shapes. A held input must come in its shape."""
    own, shapes = loaded.own_inputs(point, seed), loaded.example.shapes_at(point)
    for name in [name for name in loaded.example.held if own[name].shape != shapes[name]]:
        raise OutsideDomainError(f"get_inputs() cannot give {name}, which is held, the shape {list(shapes[name])}")
    return {name: resized(array, shapes[name]) for name, array in own.items()}


def initial_parameters(loaded: LoadedExample, attrs: Mapping[str, Any]) -> dict[str, Array]:
    """The smallest, as far as a case has room."""
    own, room, kept = loaded.parameters(attrs), MOST_PARAMETERS * (32 if loaded.example.fixed else 1), set[str]()
    for label in sorted(own, key=lambda label: own[label].numel()):
        shows_the_dtype = not kept and loaded.example.dtype not in loaded.example.inputs.values()
        if (room := room - own[label].numel()) >= 0 or shows_the_dtype:
            kept.add(label)
    return {label: np.array(as_array(tensor)) for label, tensor in own.items() if label in kept}


def tried(loaded: LoadedExample, point: Point, limit: float) -> Tried:
    """Raises OutsideDomainError if the reference refuses the call, or if that takes more work than the limit."""
    if _PER_ELEMENT * elements_at(loaded, point) > limit:
        raise TooCostlyError
    example = loaded.example
    free_integers = [n for n, dtype in example.inputs.items() if dtype in dtypes.INTEGERS and n not in example.held]
    try:
        with _memory_for(limit):
            inputs = own_inputs(loaded, point, 0)
    except UsageError as error:
        raise OutsideDomainError(str(error)) from None
    try:
        return metered(loaded, inputs, example.attrs_at(point), limit)[1]
    except OutsideDomainError as error:
        if isinstance(error, TooCostlyError) or not free_integers or point == example.point:
            raise
    # Indices that the file writes out may lie past the new lengths.
    zeros = {name: np.zeros_like(inputs[name]) for name in free_integers}
    return metered(loaded, inputs | zeros, example.attrs_at(point), limit)[1]


def _memory_for(limit: float) -> AbstractContextManager[None]:
    return growth_capped(_SPARE_BYTES + 4 * int(min(limit, 2**28)))


def taken(loaded: LoadedExample, point: Point | None, limit: float) -> Tried | None:
    try:
        return None if point is None else tried(loaded, point, limit)
    except OutsideDomainError:
        return None


def metered(loaded: LoadedExample, inputs: Arrays, attrs: Mapping[str, Any], limit: float) -> tuple[list[Array], Tried]:
    """The results for these inputs, and what they took."""
    meter: Any = None
    if loaded.example.framework == "torch":
        from opcheck.core.aten_modes import Meter

        meter = Meter(limit)
    try:
        with _memory_for(limit):
            sizes = _built(loaded, attrs, limit)
            seed_everything(0)
            before = generator_states()
            results = loaded.results(inputs, attrs, meter)
    except OutsideDomainError as error:
        cause = error.__cause__
        if isinstance(cause, MemoryError | TooCostlyError) or "allocate memory" in str(cause):
            raise TooCostlyError from None
        raise
    arrays = (*inputs.values(), *results)
    if not all((*sizes, *(array.size for array in results))) and attrs != loaded.example.attrs_at(loaded.example.point):
        raise OutsideDomainError("a parameter or a result is empty")
    held = sum(array.size for array in arrays) + min(sum(sizes), MOST_PARAMETERS)
    work = _PER_ELEMENT * held + _PER_TENSOR * (len(arrays) + len(sizes)) + _PER_PARAMETER * sum(sizes)
    work += meter.work if meter else 0
    if work > limit:
        raise TooCostlyError
    checksum = zlib.crc32(b"".join(np.round(plain(one.ravel()[:4096]) * 1.0, 4).tobytes() for one in results))
    own, made, calls = (meter.work, meter.elements, tuple(meter.calls)) if meter else (held, held, ())
    return results, Tried(
        inputs,
        tuple(array.shape for array in results),
        checksum,
        work,
        own,
        made,
        calls,
        generator_states() != before,
    )


def _built(loaded: LoadedExample, attrs: Mapping[str, Any], limit: float) -> list[int]:
    """The sizes of the module's parameters."""
    if not loaded.example.is_module:
        return []
    from opcheck.core.aten_modes import Meter

    try:
        with warnings.catch_warnings(action="ignore"), Meter(min(limit, _MOST_BUILDING)):
            return [one.numel() for one in loaded.targets.at(attrs).parameters()]
    except Exception as error:
        place = where_raised(error, loaded.file.path)
        raise OutsideDomainError(f"{place}: {type(error).__name__}: {error}") from error
