"""A spec as plain frozen data. docs/specs.md describes each key."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, TypeVar

from opcheck.dtypes import INTEGERS
from opcheck.spec.expression import Expression

AttrKind = Literal["bool", "int", "float", "scalar", "str", "ints", "floats"]
MODELS = ("copy", "exact", "arithmetic", "function", "formula", "sum", "fft")
MEASURED = "measured"  # the model of a reference that has no spec


@dataclass(frozen=True)
class Input:
    name: str
    is_list: bool = False
    optional: bool = False
    shape: Expression | None = None
    dtypes: tuple[str, ...] = ()  # empty for a data input, which has the dtype under test
    range: tuple[Expression, Expression] | None = None
    sentinel: Expression | None = None  # a value that is valid though it lies outside the range
    sorted: bool = False  # ascending along the last axis
    distinct: Expression | None = None  # the calls in which no value stands twice

    @cached_property
    def is_index(self) -> bool:
        return bool(self.range and self.dtypes) and set(self.dtypes) <= set(INTEGERS)


@dataclass(frozen=True)
class Attr:
    name: str
    kind: AttrKind
    required: bool = True
    default: Any = None
    choices: tuple[Any, ...] = ()
    draw: Expression | None = None
    type_name: str = ""  # as the signature has it
    default_means: Expression | None = None  # where the default only stands for a number that depends on the shapes

    @property
    def is_axis(self) -> bool:
        """Whether it is drawn as an axis, or as a list of them."""
        return bool(self.draw and self.draw.functions & {"axis_of", "distinct_axes"})


@dataclass(frozen=True)
class Accuracy:
    model: str = "formula"
    scale: Expression | None = None
    ulps: Expression | None = None
    length: Expression | None = None
    axes: Expression | None = None
    intermediates: tuple[Expression, ...] = ()
    underflows: bool = False
    componentwise: bool = False

    @cached_property
    def is_exact(self) -> bool:
        return self.model in ("copy", "exact")


@dataclass(frozen=True)
class Output:
    name: str
    shape: Expression | None
    is_list: bool = False
    auxiliary: bool = False
    dtype: Expression | None = None
    accuracy: Accuracy = Accuracy()
    unjudged: Expression | None = None


@dataclass(frozen=True)
class Function:
    """A Python function that a spec names."""

    path: str
    name: str
    label: str  # as the spec wrote it


@dataclass(frozen=True)
class Broadcast:
    """The operands of a shape rule that is one call of `broadcast`, and its legacy axis attribute."""

    operands: tuple[str, ...]
    axis: str | None


@dataclass(frozen=True)
class Checkpoint:
    """One change to an op's attributes, with what a call from before it means."""

    note: str = ""
    added: Mapping[str, Any] = field(default_factory=dict)  # the value that such a call implies
    modified: Mapping[str, Any] = field(default_factory=dict)  # the default that it had
    deleted: tuple[str, ...] = ()


@dataclass(frozen=True)
class Example:
    """The reference file from which a spec was made up, and what running it showed."""

    path: str
    name: str  # of its function or module
    is_module: bool
    framework: str
    arguments: tuple[str, ...]  # in order: inputs, and constants, which are the spec's extra attributes
    parameters: Mapping[str, str]  # by input, the module's name for it
    dtype: str
    evaluates: bool = False  # the module is in eval mode
    shapes: tuple[Mapping[str, tuple[int, ...]], ...] = ()  # of every input, for each call
    inner_precision: str | None = None  # the narrow float that it casts down to


@dataclass(frozen=True)
class Spec:
    op: str
    family: str
    origin: str
    signature: str
    inputs: tuple[Input, ...]
    attrs: tuple[Attr, ...]
    outputs: tuple[Output, ...]
    dtypes: tuple[str, ...]
    reference: Function | None  # without one, only shape inference can be checked
    framework_dtypes: tuple[str, ...] = ()  # checked only where a backend declares its own rule for them
    on_request: tuple[str, ...] = ()  # of `dtypes`, those that a kernel file gets only if they are named
    conventions: Mapping[str, Function] = field(default_factory=dict)  # other references that a backend may declare
    doc: str = ""
    aliases: tuple[str, ...] = ()
    registry_name: str | None = None
    elementwise: bool = False
    broadcast: Broadcast | None = None
    let: Mapping[str, Expression] = field(default_factory=dict)
    requires: tuple[Expression, ...] = ()
    unspecified: tuple[Expression, ...] = ()
    may_refuse: Expression | None = None
    verify: Function | None = None
    precise: Function | None = None  # of one element, in mpmath: the last word where the reference is in doubt
    inplace: str | None = None  # the input that the in-place form overwrites
    view: str | None = None  # the input whose memory the output may share
    lod: str | None = None
    backward: str | None = None
    kinks: tuple[Expression, ...] = ()
    singular: Mapping[str, Expression] = field(default_factory=dict)  # by input
    gradient_floor: Expression | None = None
    cancelling_terms: Mapping[str, Expression] = field(default_factory=dict)  # by input, for a unit upstream gradient
    legacy_names: Mapping[str, str] = field(default_factory=dict)  # of inputs, outputs and attributes
    extra: tuple[Attr, ...] = ()  # attributes that must not change the result at their defaults
    versions: tuple[Checkpoint, ...] = ()  # oldest first
    kernels: Mapping[str, Expression] = field(default_factory=dict)  # other kernels' names, and when each is chosen
    example: Example | None = None

    @cached_property
    def data_inputs(self) -> tuple[str, ...]:
        return tuple(tensor.name for tensor in self.inputs if not tensor.dtypes)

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
        return {attr.name: attr.default for attr in self.extra}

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

    @property
    def has_shape_rule(self) -> bool:
        return all(output.shape for output in self.outputs)

    @cached_property
    def is_exact(self) -> bool:
        return all(output.accuracy.is_exact for output in self.outputs)

    @cached_property
    def axis_attr(self) -> str | None:
        return self.broadcast.axis if self.broadcast else None

    def current_name(self, word: str, among: Iterable[str]) -> str:
        """The name that a legacy one stands for; any other word is left as it is."""
        names = list(among)
        return word if word in names else next((n for n in names if self.legacy_names.get(n) == word), word)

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
