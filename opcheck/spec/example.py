"""A reference file in place of a spec, as plain data: its example call, and the family of calls around it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from opcheck.spec.shape_functions import Shape


@dataclass(frozen=True)
class Reading:
    """How a reference file is to be read: the flags that go with --reference."""

    path: Path
    name: str | None = None
    shapes: tuple[Mapping[str, Shape], ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    held: tuple[str, ...] = ()
    fixed_shapes: bool = False
    any_size: bool = False  # the example's own size is run however long it takes the kernel


class Place(NamedTuple):
    """Where a call has a number: an axis of an input, an argument, or an entry of an argument."""

    name: str
    entry: int | None = None
    is_axis: bool = False

    def __str__(self) -> str:
        return self.name + ".shape" * self.is_axis + ("" if self.entry is None else f"[{self.entry}]")


Point = Mapping[Place, Any]  # one call of the family, without its values


def places_of(name: str, value: Any, is_axis: bool = False) -> dict[Place, Any]:
    if isinstance(value, list | tuple):
        return {Place(name, entry, is_axis): number for entry, number in enumerate(value)}
    return {Place(name): value}


@dataclass(frozen=True)
class Argument:
    """An argument of the constructor or of the call that is a number, or a list of numbers."""

    name: str  # as the signature has it
    value: Any  # in the example
    is_for_constructor: bool
    position: int | None  # None if it is passed by name
    is_given: bool = True  # else the example leaves it at its default


@dataclass(frozen=True)
class Knob:
    """Numbers of a call that change together. The first is the knob's value, and the others follow in proportion."""

    places: tuple[Place, ...]
    slopes: Mapping[Place, float] = field(default_factory=dict)  # of those that follow at an offset, as n + 1 does
    is_size: bool = False
    least: int = 1  # the smallest size that the reference was seen to take
    may_be_one: bool = True  # else the reference takes 1 only because it broadcasts
    has_parts: bool = False  # its places are equal in the example, and other knobs move some of them alone

    @property
    def place(self) -> Place:
        return self.places[0]

    def moved(self, point: Point, value: Any) -> Point | None:
        """None if a length would not be a positive whole number."""
        if value == 1 and not self.may_be_one:
            return None
        old, moved = point[self.place], {**point, self.place: value}
        for place in self.places[1:]:
            if self.has_parts or (point[place] == old and self.slopes.get(place, 1) == 1):
                moved[place] = value
                continue
            is_offset = place in self.slopes or not old
            new = point[place] + self.slopes.get(place, 1) * (value - old) if is_offset else point[place] * value / old
            if type(point[place]) is int and new % 1:
                return None
            moved[place] = type(point[place])(new)
        return None if any(place.is_axis and moved[place] < 1 for place in self.places) else moved


@dataclass(frozen=True)
class Variable:
    """A top-level variable of the file, or an entry of one, that sets sizes."""

    name: str
    entry: int | None
    value: Any  # the whole variable's, in the example
    slopes: Mapping[Place, float]  # how far each of them moves when it grows by 1


@dataclass(frozen=True)
class IntegerRole:
    """What the file's own draws of an integer input or a mask always have."""

    low: int
    high: int
    sentinel: int | None = None  # a value apart from the others, such as the ignored label
    is_sorted: bool = False
    starts_at_low: bool = False
    is_distinct: bool = False  # with repeats, the reference's result depends on the order of its writes


@dataclass(frozen=True)
class Example:
    token: str  # tells one reading of a file from another
    path: str
    settings: Mapping[str, Any]  # of --set
    name: str  # of its function or module
    is_module: bool
    framework: str
    dtype: str
    positional: tuple[str, ...]  # the call's arguments in order: inputs and constants
    inputs: Mapping[str, str]  # each with its dtype
    point: Point  # the example's own
    arguments: Mapping[str, Argument] = field(default_factory=dict)  # by the name that a case gives them
    constants: Mapping[str, Any] = field(default_factory=dict)  # the call's other arguments
    float8: Mapping[str, str] = field(default_factory=dict)  # the inputs that a case holds in a wider float
    held: tuple[str, ...] = ()
    variables: tuple[Variable, ...] = ()
    parameters: Mapping[str, str] = field(default_factory=dict)  # by input, the module's name for it
    eval_mode: bool = False
    is_random: bool = False
    written: tuple[str, ...] = ()  # the inputs whose new values are outputs
    overwritten: tuple[str, ...] = ()  # those, and the ones that it changes and returns
    needs_widening: bool = False  # it does not stay in float64 by itself
    inner_precision: str | None = None  # the narrow float that it casts down to
    knobs: tuple[Knob, ...] = ()
    fixed: tuple[Point, ...] = ()  # the only points to use, if any
    usual: Point = field(default_factory=dict)  # the example's own if that is cheap, else one like it
    small: Point = field(default_factory=dict)
    least_work: int = 0  # of the small point
    roles: Mapping[str, IntegerRole] = field(default_factory=dict)
    structured: tuple[str, ...] = ()  # the inputs whose own values look as if they had a structure
    is_constant: bool = False  # every element of its results is one number
    needs_own_values: bool = False  # on values of both signs its results are mostly not finite
    calls: tuple[str, ...] = ()  # the ATen ops with which it computes
    rows: tuple[str, ...] = ()  # the inputs whose rows it treats one by one, if the example is judged on a sample
    row_shapes: tuple[Shape, ...] = ()  # of one row of each output, in the example
    too_large: str | None = None  # why the example's own size is not run

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {
            label: tuple(one.value) if isinstance(one.value, list) else one.value
            for label, one in self.arguments.items()
        }

    def shapes_at(self, point: Point) -> dict[str, Shape]:
        return {name: tuple(n for p, n in point.items() if p.is_axis and p.name == name) for name in self.inputs}

    def attrs_at(self, point: Point) -> dict[str, Any]:
        """Those that differ from the example's, and the whole numbers that it gives, since they may set shapes."""
        attrs = {}
        for label, default in self.defaults.items():
            numbers = tuple(point[place] for place in places_of(label, default))
            value = numbers if isinstance(default, tuple) else numbers[0]
            if value != default or (self.arguments[label].is_given and type(numbers[0]) is int):
                attrs[label] = value
        return attrs

    def point_of(self, shapes: Mapping[str, Shape], attrs: Mapping[str, Any]) -> Point:
        axes = (places_of(name, shapes[name], is_axis=True) for name in self.inputs)
        numbers = (places_of(label, attrs.get(label, default)) for label, default in self.defaults.items())
        return {place: number for part in (*axes, *numbers) for place, number in part.items()}

    def variables_at(self, point: Point) -> dict[str, Any]:
        """The values with which get_inputs() comes nearest to these shapes without passing them."""
        chosen: dict[str, Any] = {}
        for variable in self.variables:
            whole = chosen.get(variable.name, variable.value)
            own = whole if variable.entry is None else whole[variable.entry]
            steps = (
                (point.get(place, 1) - self.point[place]) / slope for place, slope in variable.slopes.items() if slope
            )
            if (value := max(own + int(min(steps, default=0)), 1)) != own:
                entries = () if variable.entry is None else enumerate(whole)
                listed = [value if entry == variable.entry else other for entry, other in entries]
                chosen[variable.name] = type(whole)(listed) if listed else value
        return chosen

    def changed(self, attrs: Mapping[str, Any], for_constructor: bool) -> list[tuple[Argument, Any]]:
        """The arguments that differ from the example's, each with its value in the type that the example gave it."""
        return [
            (one, type(one.value)(attrs[label]))
            for label, one in self.arguments.items()
            if one.is_for_constructor == for_constructor
            if attrs.get(label, self.defaults[label]) != self.defaults[label]
        ]
