"""A whole spec, and the keys under which a call holds its tensors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, TypeVar

from opcheck.spec.records import (
    Attr,
    Calls,
    Compatibility,
    Definition,
    DtypeRules,
    Function,
    GradientRules,
    Input,
    Output,
    Prototype,
    ShapeRules,
)
from opcheck.spec.released import with_released_fields


@with_released_fields
@dataclass(frozen=True)
class Spec:
    op: str
    family: str
    origin: str
    prototype: Prototype = field(default_factory=Prototype)
    dtype_rules: DtypeRules = field(default_factory=DtypeRules)
    shape_rules: ShapeRules = field(default_factory=ShapeRules)
    definition: Definition = field(default_factory=Definition)
    gradient: GradientRules = field(default_factory=GradientRules)
    compatibility: Compatibility = field(default_factory=Compatibility)
    doc: str = ""
    templates: Mapping[str, str] = field(default_factory=dict)  # "file:line" of each that it is `like`, nearest first
    calls: Calls = field(default_factory=Calls)

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        return self.prototype.inputs

    @cached_property
    def attrs(self) -> tuple[Attr, ...]:
        return self.prototype.attrs

    @cached_property
    def outputs(self) -> tuple[Output, ...]:
        return self.prototype.outputs

    @cached_property
    def dtypes(self) -> tuple[str, ...]:
        return self.dtype_rules.checked

    @cached_property
    def elementwise(self) -> bool:
        return self.shape_rules.elementwise

    @cached_property
    def is_random(self) -> bool:
        return self.definition.distribution is not None

    @cached_property
    def judges_drawn_values(self) -> bool:
        """Whether a random op computes something from its draws, as dropout does, and does not just return them."""
        return not all(output.unjudged and output.unjudged.source == "true" for output in self.outputs)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The op's name and its aliases."""
        return self.op, *self.compatibility.aliases

    @cached_property
    def data_inputs(self) -> tuple[str, ...]:
        return tuple(tensor.name for tensor in self.inputs if not tensor.dtypes)

    @cached_property
    def dtype_attr(self) -> str | None:
        """For an op without data inputs, the attribute that holds the dtype under test."""
        named = (attr.name for attr in self.attrs if attr.type_name == "DataType")
        return None if self.data_inputs else next(named, None)

    @cached_property
    def has_unknown_lengths(self) -> bool:
        """Whether the inputs' values decide some length of an output."""
        rules = [*(output.shape for output in self.outputs), *self.shape_rules.let.values()]
        return any(rule and "unknown" in rule.functions for rule in rules)

    @cached_property
    def inputs_by_name(self) -> dict[str, Input]:
        return {tensor.name: tensor for tensor in self.inputs}

    @cached_property
    def attrs_by_name(self) -> dict[str, Attr]:
        return {attr.name: attr for attr in self.attrs}

    @cached_property
    def outputs_by_name(self) -> dict[str, Output]:
        return {output.name: output for output in self.outputs}

    @cached_property
    def arguments(self) -> list[str]:
        return [*self.inputs_by_name, *self.attrs_by_name]

    @cached_property
    def named_arguments(self) -> list[str]:
        """Those that a kernel may leave out of its signature: optional tensors and attributes."""
        return [*(tensor.name for tensor in self.inputs if tensor.optional), *self.attrs_by_name]

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {attr.name: attr.default for attr in self.attrs if not attr.required}

    @cached_property
    def extra_defaults(self) -> dict[str, Any]:
        return {attr.name: attr.default for attr in self.compatibility.extra}

    @cached_property
    def has_lists(self) -> bool:
        return any(tensor.is_list for tensors in (self.inputs, self.outputs) for tensor in tensors)

    @cached_property
    def sole_output(self) -> str | None:
        """The output's name, for an op that returns one tensor."""
        return self.outputs[0].name if len(self.outputs) == 1 and not self.outputs[0].is_list else None

    @cached_property
    def _unset(self) -> dict[str, Any]:
        return self.defaults | dict.fromkeys(self.inputs_by_name)

    def arguments_of(self, tensors: Mapping[str, Any], attrs: Mapping[str, Any]) -> dict[str, Any]:
        """Every input and attribute by name, from the tensors by key and the attributes that are given."""
        return {**self._unset, **attrs, **(grouped(tensors, self.inputs) if self.has_lists else tensors)}

    def at_member(self, values: Mapping[str, Any], place: int) -> dict[str, Any]:
        """For a `memberwise` op: arguments or outputs by name, with each list's member in place of the list.

        A list of one number has it for every member.
        """
        lists = [tensor.name for tensors in (self.inputs, self.outputs) for tensor in tensors if tensor.is_list]
        lists += [attr.name for attr in self.attrs if attr.kind == "floats"]
        given = {name: values[name] for name in lists if name in values}
        return {**values, **{name: one[place % len(one)] if one else None for name, one in given.items()}}

    @property
    def has_shape_rule(self) -> bool:
        return all(output.shape for output in self.outputs)

    @cached_property
    def is_exact(self) -> bool:
        return all(output.accuracy.is_exact for output in self.outputs)

    @cached_property
    def axis_attr(self) -> str | None:
        return self.shape_rules.broadcast.axis if self.shape_rules.broadcast else None

    def has_calls(self, dialect: str) -> bool:
        """Whether `calls` decides what the op is in the dialect. If not, a backend may look the op's name up."""
        return dialect in self.calls.texts or not self.calls.is_bundled or self.calls.prototype == self.prototype

    def with_reference(self, reference: Function) -> "Spec":
        return replace(self, definition=replace(self.definition, reference=reference))

    def current_name(self, word: str, among: Iterable[str]) -> str:
        """The name that a legacy one stands for; any other word is left as it is."""
        names, legacy = list(among), self.compatibility.legacy_names
        return word if word in names else next((n for n in names if legacy.get(n) == word), word)

    def input(self, key: str) -> Input:
        return self.inputs_by_name.get(key) or self.inputs_by_name[base_name(key)]

    def output(self, key: str) -> Output:
        return self.outputs_by_name.get(key) or self.outputs_by_name[base_name(key)]


T = TypeVar("T")


@cache
def base_name(key: str) -> str:
    """Members of a `Tensor[]` have the keys `x.0`, `x.1`; every other tensor's key is its name."""
    return key.partition(".")[0]


def grouped(by_key: Mapping[str, T], tensors: Iterable[Input | Output]) -> dict[str, Any]:
    """One value for each declared tensor: a list for a `Tensor[]`, None for an absent one."""
    return {
        tensor.name: [value for key, value in by_key.items() if base_name(key) == tensor.name]
        if tensor.is_list
        else by_key.get(tensor.name)
        for tensor in tensors
    }


def keyed(tensor: Input | Output, value: Any) -> dict[str, Any]:
    """The inverse of `grouped`, for one tensor."""
    if value is None:
        return {}
    if tensor.is_list:
        return {f"{tensor.name}.{position}": member for position, member in enumerate(value)}
    return {tensor.name: value}
