"""The form of a reference file's example call, read without building its tensors where torch allows that."""

import inspect
import keyword
import math
import re
import sys
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import dtype_name
from opcheck.core.errors import UsageError
from opcheck.core.memory import growth_capped
from opcheck.spec.example import Argument, Example, Knob, Place, Point, Variable, places_of
from opcheck.spec.file_variables import NO_VARIABLES, Variables
from opcheck.spec.loaded_example import is_torch_tensor
from opcheck.spec.reference_file import ReferenceFile, is_module

_CONSTANTS = (bool, int, float, complex, str, type(None), np.generic)
_MOST_BYTES = 2**31  # that get_inputs() may take where it has to build its tensors
_MOST_RESIZED = 2**19  # elements of inputs that are drawn at their literal lengths, and then cut
_RESERVED = ("out", "weight", "bias")  # an output, and the usual names of a module's own parameters
_LONGEST_LIST = 64
_LONGEST_CHOICE = 8  # a larger whole number that is no length of an input is taken for a size, such as a width


def identifier(text: str, taken: Collection[str]) -> str:
    name = re.sub(r"\W", "_", text)
    name = name if name.isidentifier() else f"_{name}"
    while name in taken or keyword.iskeyword(name):
        name += "_"
    return name


def outlined(file: ReferenceFile, name: str, settings: Variables) -> tuple[Example, list[Knob]]:
    """The example, and a knob for each variable and each other number. The reference may not take them all."""
    reader = _Reader(file, name, settings)
    example = reader.example()
    variables, knobs = [], []
    is_large = sum(map(math.prod, example.shapes_at(example.point).values())) > _MOST_RESIZED
    for variable, whole in file.source.variables(with_literals=is_large).items():
        for entry, number in ((place.entry, number) for place, number in places_of(variable, whole).items()):
            if not _is_numbers(whole) or not (slopes := reader.slopes(example, variable, whole, entry, number)):
                continue
            knobs.append(_knob(example.point, number, slopes))
            lengths = {place: slope for place, slope in slopes.items() if place.is_axis}
            if knobs[-1].is_size and type(number) is int:  # one that sets no length may still bound an index
                variables.append(Variable(variable, entry, whole, lengths or slopes))
    return replace(example, variables=tuple(variables)), _with_literals(example, knobs)


def _knob(point: Point, value: Any, slopes: Mapping[Place, float]) -> Knob:
    places = sorted(slopes, key=lambda place: (point[place] != value, not place.is_axis))
    first = places[0]
    offset = [p for p in places[1:] if point[p] * slopes[first] != point[first] * slopes[p]]
    is_size = any(_is_size(place, point[place]) for place in places)
    return Knob(tuple(places), {place: slopes[place] / slopes[first] for place in offset}, is_size)


def _is_size(place: Place, value: Any) -> bool:
    return place.is_axis or (type(value) is int and value > _LONGEST_CHOICE)


def _with_literals(example: Example, knobs: list[Knob]) -> list[Knob]:
    """An argument that equals a length goes with it: a candidate may rely on it though the reference does not."""
    point, taken = example.point, {place for knob in knobs for place in knob.places}
    for place in [place for place in point if place not in taken]:
        is_length = not place.is_axis and type(point[place]) is int and point[place] > 3
        equal = [n for n, knob in enumerate(knobs) if knob.place.is_axis and point[knob.place] == point[place]]
        if is_length and equal and example.arguments[place.name].is_given:
            knobs[equal[-1]] = replace(knobs[equal[-1]], places=(*knobs[equal[-1]].places, place))
        elif not (place.is_axis and point[place] <= 1 and place.entry):  # a length of 1 is there to broadcast
            knobs.append(Knob((place,), is_size=_is_size(place, point[place]) and _is_given(example, place)))
    return knobs


def _is_given(example: Example, place: Place) -> bool:
    return place.is_axis or example.arguments[place.name].is_given


class _Reader:
    def __init__(self, file: ReferenceFile, name: str, settings: Variables) -> None:
        self._file, self._name, self._settings, self._member = file, name, settings, file.members[name]
        self._is_weightless = "torch" in sys.modules

    def _given(self, variables: Variables) -> list[Any] | dict[str, Any]:
        for weightless in (True, False) if self._is_weightless else (False,):
            device = sys.modules["torch"].device("meta") if weightless else nullcontext()
            try:
                with growth_capped(_MOST_BYTES), device:
                    return self._file.example(0, variables)
            except UsageError as error:
                failure = error
        if isinstance(failure.__cause__, MemoryError) or "allocate memory" in str(failure):
            cause = f"its example inputs need over {_MOST_BYTES >> 30} GiB; give smaller sizes with --set NAME=VALUE"
            raise UsageError(f"{self._file.path}: {cause}")
        raise failure

    def example(self, variables: Variables = NO_VARIABLES) -> Example:
        path, member = self._file.path, self._member
        signature = _signature(member.forward if is_module(member) else member, inspect.isclass(member))
        values = _by_name(signature, self._given(variables), f"{path}: {self._name}")
        tensors = {key: v for key, v in values.items() if is_torch_tensor(v) or isinstance(v, np.ndarray)}
        for key in [key for key, value in values.items() if key not in tensors and not _is_constant(value)]:
            raise UsageError(
                f"{path}: the example for {key} is a {type(values[key]).__name__}: give a tensor or a number"
            )
        kinds = {key: _dtype(tensor) for key, tensor in tensors.items()}
        float8 = {key: kind for key, kind in kinds.items() if kind.startswith("float8")}
        if not kinds or not all(kind in dtypes.ALL for key, kind in kinds.items() if key not in float8):
            raise UsageError(f"{path}: the example inputs must hold NumPy arrays or torch tensors of numbers")
        floats = [kind for kind in kinds.values() if kind in dtypes.DIFFERENTIABLE] + ["float32"] * bool(float8)
        dtype, arguments = next(iter([*floats, *kinds.values()])), dict[str, Argument]()
        for one in self._arguments(signature, values, variables):
            is_own = one.is_given and not one.is_for_constructor
            arguments[one.name if is_own else identifier(one.name, [*values, *arguments, *_RESERVED])] = one
        example = Example(
            token=uuid.uuid4().hex,
            path=str(path),
            settings=dict(self._settings),
            name=self._name,
            is_module=is_module(member),
            framework="torch" if is_module(member) or any(map(is_torch_tensor, tensors.values())) else "numpy",
            dtype=dtype,
            positional=tuple(values),
            inputs=kinds | dict.fromkeys(float8, dtype),
            point={},
            arguments=arguments,
            constants={key: value for key, value in values.items() if key not in tensors and key not in arguments},
            float8=float8,
        )
        return replace(example, point=example.point_of({key: tuple(v.shape) for key, v in tensors.items()}, {}))

    def _arguments(
        self, signature: inspect.Signature | None, values: dict[str, Any], variables: Variables
    ) -> Iterator[Argument]:
        yield from _numbers(signature, list(values.values()), {}, list(values), for_constructor=False)
        if inspect.isclass(self._member):
            given, named = self._file.init_arguments(variables)
            constructor = _signature(self._member.__init__, True)
            yield from _numbers(constructor, given, named, _names(constructor, len(given)), for_constructor=True)

    def slopes(self, example: Example, name: str, whole: Any, entry: int | None, number: Any) -> dict[Place, float]:
        """The numbers of the call that follow a variable, and by how much."""
        # Halved where it can be, since that costs least if the tensors have to be built.
        other = (
            not number
            if isinstance(number, bool)
            else number // 2
            if number > 1 and number % 2 == 0
            else number * 2 or 1
        )
        changed = other if entry is None else type(whole)([*whole[:entry], other, *whole[entry + 1 :]])
        with suppress(UsageError):
            if (point := self.example({name: type(whole)(changed)}).point).keys() == example.point.keys():
                moved = {place: value - example.point[place] for place, value in point.items()}
                return {place: step / (other - number) for place, step in moved.items() if step}
        return {}


def _dtype(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("torch.") if is_torch_tensor(tensor) else dtype_name(tensor)


def _is_constant(value: Any) -> bool:
    return all(map(_is_constant, value)) if isinstance(value, list | tuple) else isinstance(value, _CONSTANTS)


def _is_numbers(value: Any) -> bool:
    if type(value) in (list, tuple):
        return 0 < len(value) <= _LONGEST_LIST and {type(member) for member in value} in ({int}, {float})
    return type(value) in (bool, int) or (type(value) is float and bool(np.isfinite(value)))


def _signature(function: Any, has_self: bool) -> inspect.Signature | None:
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return None
    return signature.replace(parameters=list(signature.parameters.values())[has_self:])


def _names(signature: inspect.Signature | None, count: int) -> list[str]:
    """Of the first arguments."""
    parameters = list(signature.parameters.values()) if signature else []
    is_unnamed = len(parameters) < count or any(one.kind is one.VAR_POSITIONAL for one in parameters)
    return [f"x{place}" if is_unnamed else parameters[place].name for place in range(count)]


def _numbers(
    signature: inspect.Signature | None,
    given: list[Any],
    named: dict[str, Any],
    names: list[str],
    for_constructor: bool,
) -> Iterator[Argument]:
    found = [Argument(names[position], value, for_constructor, position) for position, value in enumerate(given)]
    found += [Argument(name, value, for_constructor, None) for name, value in named.items()]
    for one in signature.parameters.values() if signature else ():
        if one.name not in (*names, *named) and one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY):
            found.append(Argument(one.name, one.default, for_constructor, None, is_given=False))
    return (one for one in found if _is_numbers(one.value) and one.name != "inplace")


def _by_name(signature: inspect.Signature | None, given: list[Any] | dict[str, Any], where: str) -> dict[str, Any]:
    """The example's values, in the order of the function's parameters."""
    values = list(given.values()) if isinstance(given, dict) else given
    if signature:
        try:
            bound = signature.bind(**given) if isinstance(given, dict) else signature.bind(*given)
        except TypeError as error:
            raise UsageError(f"{where} does not take the example inputs: {error}") from None
        for name in bound.kwargs:
            raise UsageError(f"{where} is called by position, so the example must give all before {name}")
        values = list(bound.args)
    return dict(zip(_names(signature, len(values)), values, strict=True))
