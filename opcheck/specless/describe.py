"""Runs a reference file on its examples, and writes down as a spec what can be learnt that way."""

import inspect
import keyword
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.cases.edits import resized
from opcheck.cases.limits import Shapes
from opcheck.cases.tensor_json import MOST_ELEMENTS
from opcheck.errors import OutsideDomainError, UsageError, unknown
from opcheck.runner import processes
from opcheck.runner.channel import Channel
from opcheck.spec.expression import Expression
from opcheck.spec.model import MEASURED, Accuracy, Attr, Example, Function, Input, Output, Spec
from opcheck.specless.precision import inner_precision
from opcheck.specless.reference import ExampleReference, as_array, widened
from opcheck.specless.reference_file import ReferenceFile, is_module

_CONSTANTS = (bool, int, float, complex, str, type(None), np.generic)


def describe(path: Path, wanted: str | None, shapes: Shapes) -> Spec:
    """In a process of its own, since this one imports no framework."""
    if not path.is_file():
        raise UsageError(f"--reference {path}: no such file")
    pid, channel = processes.start(serve_description, own_group=True)
    try:
        channel.send((path, wanted, shapes))
        answer: Spec | UsageError = channel.receive()
    except EOFError:
        answer = UsageError(f"{path}: the process that ran it on its example inputs died")
    finally:
        processes.kill(pid, group=True)
        processes.wait(pid)
        channel.close()
    if isinstance(answer, UsageError):
        raise answer
    return answer


def serve_description(channel: Channel) -> None:
    np.seterr(all="ignore")
    path, wanted, shapes = channel.receive()
    try:
        channel.send(_described(path, wanted, shapes))
    except OutsideDomainError as error:
        channel.send(UsageError(f"the reference fails on its example inputs: {error}"))
    except UsageError as error:
        channel.send(error)


def _described(path: Path, wanted: str | None, asked: Shapes) -> Spec:
    spec, arrays = _signature(ReferenceFile(path), wanted)
    assert spec.example is not None
    for name in sorted({name for shapes in asked for name in shapes} - set(arrays)):
        raise UsageError(f"--shape: {unknown('input', name, arrays)}")
    calls = tuple({name: array.shape for name, array in arrays.items()} | dict(shapes) for shapes in asked or [{}])
    for name, shape in [entry for call in calls for entry in call.items() if math.prod(entry[1]) > MOST_ELEMENTS]:
        raise UsageError(f"{name} has the shape {list(shape)}, over {MOST_ELEMENTS} elements: give --shape {name}=...")
    samples = [{name: resized(arrays[name], shape) for name, shape in call.items()} for call in calls]
    spec, results = _made_repeatable(spec, samples[0])
    reference = ExampleReference(spec)
    every = [results, *map(reference.results, samples[1:])]
    outputs = tuple(
        Output(
            name=f"out{place if len(results) > 1 else ''}",
            shape=_shape_rule(calls, [each[place].shape for each in every]),
            dtype=None if dtype_name(result) == reference.example.dtype else Expression(dtype_name(result)),
            accuracy=Accuracy(MEASURED),
        )
        for place, result in enumerate(results)
    )
    precision = inner_precision(reference.results, {name: widened(array) for name, array in samples[0].items()})
    has_gradient = reference.example.dtype in dtypes.INEXACT and any(dtype_name(r) in dtypes.INEXACT for r in results)
    return replace(
        spec,
        outputs=outputs,
        backward=f"{spec.op}_grad" if has_gradient else None,
        example=replace(reference.example, shapes=calls, inner_precision=precision),
    )


def _signature(file: ReferenceFile, wanted: str | None) -> tuple[Spec, dict[str, Array]]:
    """The spec without its outputs, and the example tensors."""
    name = file.chosen(wanted)
    target, given = file.target(name), file.example(0)
    values = _by_name(target.forward if is_module(target) else target, given, f"{file.path}: {name}")
    arguments = tuple(values)
    parameters = {}
    for own, parameter in target.named_parameters() if is_module(target) else ():
        label = _identifier(own, taken=values)
        parameters[label], values[label] = own, parameter
    arrays = {key: array for key, value in values.items() if (array := as_array(value)) is not None}
    constants = {key: value for key, value in values.items() if key not in arrays}
    for key in [key for key, value in constants.items() if not _is_constant(value)]:
        raise UsageError(
            f"{file.path}: the example for {key} is a {type(values[key]).__name__}: give a tensor or a number"
        )
    if not arrays or not all(dtype_name(array) in NUMPY_DTYPES for array in arrays.values()):
        raise UsageError(f"{file.path}: the example inputs must hold NumPy arrays or torch tensors of numbers")
    kinds = [dtype_name(array) for array in arrays.values()]
    dtype = next((kind for kind in kinds if kind in dtypes.INEXACT), kinds[0])
    is_torch = is_module(target) or not all(isinstance(values[key], np.ndarray) for key in arrays)
    op = _identifier(file.path.stem, ()) if is_module(target) else name
    spec = Spec(
        op=op,
        family="",
        origin=str(file.path),
        signature=f"({', '.join(values)})",
        inputs=tuple(_input(key, array, dtype) for key, array in arrays.items()),
        attrs=(),
        outputs=(),
        dtypes=dtypes.FLOATS if dtype in dtypes.FLOATS else (dtype,),
        reference=Function(str(file.path.resolve()), name, name),
        extra=tuple(Attr(key, "str", required=False, default=value) for key, value in constants.items()),
        example=Example(
            str(file.path), name, is_module(target), "torch" if is_torch else "numpy", arguments, parameters, dtype
        ),
    )
    return spec, arrays


def _by_name(function: Any, given: list[Any] | dict[str, Any], where: str) -> dict[str, Any]:
    """The example's values, in the order of the function's parameters."""
    values = list(given.values()) if isinstance(given, dict) else given
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return {f"x{place}": value for place, value in enumerate(values)}
    try:
        bound = signature.bind(**given) if isinstance(given, dict) else signature.bind(*given)
    except TypeError as error:
        raise UsageError(f"{where} does not take the example inputs: {error}") from None
    if bound.kwargs:
        raise UsageError(
            f"{where} is called by position, so the example must give all before {next(iter(bound.kwargs))}"
        )
    names = [one.name for one in signature.parameters.values() if one.kind is not one.VAR_POSITIONAL]
    has_rest = any(one.kind is one.VAR_POSITIONAL for one in signature.parameters.values())
    return {f"x{place}" if has_rest else names[place]: value for place, value in enumerate(bound.args)}


def _identifier(text: str, taken: Any) -> str:
    name = re.sub(r"\W", "_", text)
    name = name if name.isidentifier() else f"_{name}"
    while name in taken or keyword.iskeyword(name):
        name += "_"
    return name


def _is_constant(value: Any) -> bool:
    return all(map(_is_constant, value)) if isinstance(value, list | tuple) else isinstance(value, _CONSTANTS)


def _input(name: str, array: Array, dtype: str) -> Input:
    own = dtype_name(array)
    # Nothing says which other indices or labels would be valid, so shrinking leaves them alone.
    bounds = None if own in dtypes.INEXACT else (Expression("-inf"), Expression("inf"))
    return Input(name, dtypes=() if own == dtype else (own,), range=bounds)


def _made_repeatable(spec: Spec, inputs: Mapping[str, Array]) -> tuple[Spec, list[Array]]:
    """A module stays in training mode, as it is built, unless that makes it random."""
    assert spec.example is not None
    for evaluates in (False, True)[: 1 + spec.example.is_module]:
        variant = replace(spec, example=replace(spec.example, evaluates=evaluates))
        reference = ExampleReference(variant)
        first, second = reference.results(inputs), reference.results(inputs)
        if [array.tobytes() for array in first] == [array.tobytes() for array in second]:
            return variant, first
    raise UsageError(
        f"{spec.origin}: two calls with the same inputs differ; a random reference cannot be compared with"
    )


def _shape_rule(calls: Shapes, results: list[tuple[int, ...]]) -> Expression:
    options = [
        f"{list(result)} if {' and '.join(f'{name} == {list(shape)}' for name, shape in call.items())} else "
        for call, result in zip(calls[:-1], results, strict=False)
    ]
    return Expression(f"{''.join(options)}{list(results[-1])}")
