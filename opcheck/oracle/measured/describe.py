"""Runs a reference file on its examples, and writes down as a spec what can be learnt that way."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from opcheck.cases.family import integers, traits
from opcheck.cases.family.knobs import MOST_WORK, cheap_point, learnt
from opcheck.cases.family.outline import identifier, outlined
from opcheck.cases.family.own_size import FIXED_WORK, with_own_size
from opcheck.cases.family.trying import initial_parameters, tried
from opcheck.cases.tensor_json import MOST_ELEMENTS
from opcheck.core import dtypes, processes
from opcheck.core.arrays import Array, dtype_name
from opcheck.core.channel import Channel
from opcheck.core.errors import OutsideDomainError, TooCostlyError, UsageError, unknown
from opcheck.core.source_files import imports
from opcheck.oracle.measured.precision import with_precision
from opcheck.spec import records
from opcheck.spec.example import Example, Point, Reading
from opcheck.spec.expression import Expression
from opcheck.spec.loaded_example import LoadedExample
from opcheck.spec.measured_shapes import MeasuredShape
from opcheck.spec.model import Spec
from opcheck.spec.reference_file import ReferenceFile

_CHEAP = 2**28  # work of a call that is made only to learn more


def describe(reading: Reading, spawns: bool = False) -> tuple[Spec, Example]:
    """In a process of its own, since this one runs no user's code. A caller with threads needs `spawns`."""
    if not reading.path.is_file():
        raise UsageError(f"--reference {reading.path}: no such file")
    if not spawns and processes.CAN_FORK and imports(reading.path, "torch"):
        _import_torch()
    with processes.Isolated(serve_description, spawns=spawns) as child:
        try:
            child.channel.send(reading)
            answer: tuple[Spec, Example] | UsageError = child.channel.receive()
        except EOFError:
            raise UsageError(f"{reading.path}: the process that ran it on its example inputs died") from None
    if isinstance(answer, UsageError):
        raise answer
    return answer


def _import_torch() -> None:
    """Once, for every process that is forked from this one. If it is missing, the file's own import will say so."""
    with suppress(ImportError):
        import opcheck.core.torch_tensors  # noqa: F401


def serve_description(channel: Channel) -> None:
    np.seterr(all="ignore")
    reading = channel.receive()
    try:
        channel.send(_described(reading))
    except OutsideDomainError as error:
        channel.send(UsageError(f"the reference fails on its example inputs: {error}"))
    except UsageError as error:
        channel.send(error)


def _described(reading: Reading) -> tuple[Spec, Example]:
    file = ReferenceFile(reading.path, reading.settings)
    # A saved case names a module's op after its file.
    wanted = reading.path.stem if reading.name == identifier(reading.path.stem, ()) else reading.name
    example, knobs = outlined(file, file.chosen(wanted), reading.settings)
    for flag, names in (("--shape", {name for one in reading.shapes for name in one}), ("--hold", set(reading.held))):
        for name in sorted(names - set(example.inputs)):
            raise UsageError(f"{flag}: {unknown('input', name, example.inputs)}")
    loaded = LoadedExample(replace(example, held=reading.held), file)
    start, first = cheap_point(loaded, knobs)
    inputs, attrs = first.inputs, example.attrs_at(start)
    loaded.example = traits.made_repeatable(loaded, inputs, attrs)
    loaded.example, viewed = traits.with_writes(loaded, inputs, attrs)
    if not (results := loaded.results(inputs, attrs)):
        raise UsageError(f"{reading.path}: {example.name} returns nothing, and writes to none of its inputs")
    loaded.example = learnt(loaded, knobs, start, first)
    example = _with_traits(loaded)
    if reading.shapes:
        example = replace(example, fixed=tuple(_asked_point(loaded, shapes) for shapes in reading.shapes))
    else:
        example = with_own_size(loaded, reading.fixed_shapes, reading.any_size)
    if reading.fixed_shapes and not reading.shapes:
        if example.too_large:
            raise UsageError(f"--fixed-shapes: {reading.path}: the example cannot be run: {example.too_large}")
        example = replace(example, fixed=(example.point,))
    example = replace(example, knobs=()) if example.fixed else example
    return _spec(example, results, viewed), example


def _with_traits(loaded: LoadedExample) -> Example:
    example = loaded.example
    call, attrs = tried(loaded, example.small, MOST_WORK), example.attrs_at(example.small)
    loaded.example = traits.with_parameters(loaded, example.attrs_at(example.usual))
    loaded.example = with_precision(loaded, {**call.inputs, **initial_parameters(loaded, attrs)}, attrs)
    loaded.example = replace(
        loaded.example,
        least_work=call.work,
        calls=call.calls,
        roles=integers.roles(loaded),
        structured=traits.structured_inputs(loaded),
        is_constant=call.work < _CHEAP and traits.is_constant(loaded, example.attrs_at(example.usual)),
        needs_own_values=call.work < _CHEAP and traits.needs_own_values(loaded, call.inputs, attrs),
    )
    return loaded.example


def _asked_point(loaded: LoadedExample, asked: Mapping[str, tuple[int, ...]]) -> Point:
    example = loaded.example
    shapes = example.shapes_at(example.point) | dict(asked)
    for name, shape in [entry for entry in shapes.items() if math.prod(entry[1]) > MOST_ELEMENTS]:
        raise UsageError(f"{name} has the shape {list(shape)}, over {MOST_ELEMENTS} elements: give --shape {name}=...")
    try:
        tried(loaded, point := example.point_of(shapes, {}), FIXED_WORK)
    except TooCostlyError:
        raise UsageError("--shape: the reference would take too much time or memory at these shapes") from None
    return point


def _spec(example: Example, results: list[Array], viewed: str | None) -> Spec:
    path, returned = Path(example.path), len(results) - len(example.written)
    op = identifier(path.stem, ()) if example.is_module else example.name
    names = [f"out{place if returned > 1 else ''}" for place in range(returned)]
    names += [f"{name}_after" for name in example.written]
    outputs = tuple(
        records.Output(
            name=identifier(name, [*example.positional, *example.parameters]),
            shape=MeasuredShape("measured", example=example, position=place),
            dtype=None if dtype_name(result) == example.dtype else Expression(dtype_name(result)),
            accuracy=records.Accuracy(records.MEASURED),
        )
        for place, (name, result) in enumerate(zip(names, results, strict=True))
    )
    inputs = [_input(example, name, dtype) for name, dtype in example.inputs.items()]
    inputs += [records.Input(label, optional=True, is_parameter=True) for label in example.parameters]
    attrs = tuple(_attr(label, default) for label, default in example.defaults.items())
    extra = tuple(records.Attr(key, "str", required=False, default=value) for key, value in example.constants.items())
    has_floats = example.dtype in dtypes.INEXACT
    has_gradient = (
        has_floats and not example.float8 and any(dtype_name(one) in dtypes.DIFFERENTIABLE for one in results)
    )
    text = f"({', '.join([*example.positional, *example.parameters])})"
    return Spec(
        op=op,
        family="",
        origin=example.path,
        prototype=records.Prototype(text, tuple(inputs), attrs, outputs, view=viewed),
        dtype_rules=records.DtypeRules(dtypes.GROUPS["float"] if example.dtype in dtypes.FLOATS else (example.dtype,)),
        definition=records.Definition(records.Function(str(path.resolve()), example.name, example.name)),
        gradient=records.GradientRules(backward=f"{op}_grad" if has_gradient else None),
        compatibility=records.Compatibility(extra=extra),
    )


def _input(example: Example, name: str, dtype: str) -> records.Input:
    # Only the family knows which indices or labels are valid, so the shrinking of values leaves them alone.
    is_held = name in example.held or dtype not in dtypes.INEXACT
    return records.Input(name, dtypes=() if dtype == example.dtype else (dtype,), is_held=is_held)


def _attr(label: str, default: Any) -> records.Attr:
    kinds: dict[type, tuple[records.AttrKind, records.AttrKind]] = {
        bool: ("bool", "ints"),
        int: ("int", "ints"),
        float: ("float", "floats"),
    }
    is_list = isinstance(default, tuple)
    return records.Attr(label, kinds[type(default[0] if is_list else default)][is_list], False, default)
