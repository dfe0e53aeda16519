"""The parts of a spec as plain frozen data. docs/specs.md describes each key."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from opcheck.core.dtypes import INTEGERS
from opcheck.spec.expression import Expression

AttrKind = Literal["bool", "int", "float", "scalar", "str", "ints", "floats"]
MODELS = ("copy", "exact", "arithmetic", "function", "formula", "sum", "fft")
VALUES = ("codes", "scales", "small-scales", "zero-points")  # the recipes that an input may ask for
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
    hermitian: bool = False  # it stands for Hermitian matrices, and is differentiated only along such
    dtype_of: str | None = None  # the earlier input, or the attribute, whose dtype it has
    values: str | None = None  # one of `VALUES`, in place of ordinary ones
    is_parameter: bool = False  # of a module; without it, the module has its initial value
    is_held: bool = False  # only its source knows which values are valid
    offsets: bool = False  # sorted, from one end of the range to the other
    drawn_by: Expression | None = None  # gives the values that are drawn a structure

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
    choices_by_dtype: tuple[tuple[str, tuple[Any, ...]], ...] = ()  # where a dtype has only some of the `choices`

    def choices_for(self, dtype: str) -> tuple[Any, ...]:
        return dict(self.choices_by_dtype).get(dtype, self.choices)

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
    alternatives: Expression | None = None  # of an exact result: a list of other values that are as right
    stored: Expression | None = None  # the sizes of what a right 16-bit kernel rounds on the way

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
    up_to: str = ""  # `sign` or `phase`, if each of its vectors is unique only up to that
    vector_axis: int = -1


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
class Prototype:
    """An op's arguments and results, and the memory that they may share."""

    text: str = ""  # as the spec has it
    inputs: tuple[Input, ...] = ()
    attrs: tuple[Attr, ...] = ()
    outputs: tuple[Output, ...] = ()
    inplace: str | None = None  # the first input that the in-place form overwrites
    view: str | None = None  # the input whose memory the output may share
    inplace_pairs: tuple[tuple[str, str], ...] = ()  # each such input, with the output that it then holds

    @cached_property
    def overwritten(self) -> dict[str, str]:
        """The inputs that the in-place form overwrites, each with its output."""
        if self.inplace is None:
            return {}
        return dict(self.inplace_pairs) or {self.inplace: self.outputs[0].name}

    def overwritten_keys(self, keys: Iterable[str]) -> dict[str, str]:
        """The same for the tensors of one call, by key."""
        parts = (key.partition(".") for key in keys)
        return {name + dot + n: self.overwritten[name] + dot + n for name, dot, n in parts if name in self.overwritten}


@dataclass(frozen=True)
class DtypeRules:
    checked: tuple[str, ...] = ()
    on_request: tuple[str, ...] = ()  # of those, the ones that a kernel file gets only if they are named
    framework_only: tuple[str, ...] = ()  # checked only where a backend declares its own rule for them


@dataclass(frozen=True)
class ShapeRules:
    """Which calls are valid, and how the output's elements and rows follow the inputs'."""

    elementwise: bool = False
    broadcast: Broadcast | None = None
    let: Mapping[str, Expression] = field(default_factory=dict)
    requires: tuple[Expression, ...] = ()
    unspecified: tuple[Expression, ...] = ()
    may_refuse: Expression | None = None
    lod: str | None = None  # the input whose sequence offsets the output has
    memberwise: bool = False  # the op is one call for each place in its lists
    assumes: tuple[Expression, ...] = ()  # of the inputs' values


@dataclass(frozen=True)
class Distribution:
    """What a random op draws its first output from."""

    cdfs: tuple[Expression, ...]  # the first is of the outcome itself, and any others of functions of it
    support: str = ""  # in words, what an outcome must be


@dataclass(frozen=True)
class Definition:
    """The Python functions that say what an op computes."""

    reference: Function | None = None  # without one, only shape inference can be checked
    conventions: Mapping[str, Function] = field(default_factory=dict)  # other references that a backend may declare
    verify: Function | None = None
    residuals: Expression | None = None  # measures the equations that the outputs must satisfy
    surrogate: Function | None = None  # is differentiated in place of the reference
    precise: Function | None = None  # of one element, in mpmath; it overrules the reference
    distribution: Distribution | None = None
    is_in_the_case: bool = False  # each case holds a graph of its own, so only given cases are valid


@dataclass(frozen=True)
class GradientRules:
    backward: str | None = None
    kinks: tuple[Expression, ...] = ()
    singular: Mapping[str, Expression] = field(default_factory=dict)  # by input
    floor: Expression | None = None
    cancelling_terms: Mapping[str, Expression] = field(default_factory=dict)  # by input, for a unit upstream gradient
    stored: Mapping[str, Expression] = field(default_factory=dict)  # by input, as `Accuracy.stored`


@dataclass(frozen=True)
class Compatibility:
    """An op's other names, its earlier versions and its other kernels."""

    aliases: tuple[str, ...] = ()
    registry_name: str | None = None
    legacy_names: Mapping[str, str] = field(default_factory=dict)  # of inputs, outputs and attributes
    extra: tuple[Attr, ...] = ()  # attributes that must not change the result at their defaults
    versions: tuple[Checkpoint, ...] = ()  # oldest first
    kernels: Mapping[str, Expression] = field(default_factory=dict)  # other kernels' names, and when each is chosen


@dataclass(frozen=True)
class Calls:
    """What an op is called in each dialect. `spec.calls.patterns_of` parses the texts."""

    prototype: Prototype = Prototype()  # whose names the patterns use; the bundled op's, if a spec inherits them
    texts: Mapping[str, tuple[tuple[str, str], ...]] = field(default_factory=dict)  # each with its "file:line"
    aten_backward: tuple[str, ...] = ()  # the backward overloads that its gradient reaches
    functions: Mapping[str, Function] = field(default_factory=dict)  # a user's own, that patterns name after `via`
    is_bundled: bool = True
