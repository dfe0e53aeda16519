"""One call of one op, with everything that is needed to make it again."""

import math
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from opcheck.cases.arrangement import broken_promises
from opcheck.cases.sequences import Offsets
from opcheck.cases.symmetry import broken_symmetries
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name, plain
from opcheck.spec.model import Spec, base_name, keyed
from opcheck.spec.rules import MISFITS, Call
from opcheck.spec.shape_functions import Declared, Shape, aligned

GRADIENT_CHECKS = ("grad", "grad2", "jvp")
DIRECTED_CHECKS = ("grad2", "jvp")
# The ways in which a runtime that compiles a call may be asked to do so, none of which may change the result.
MODES = {
    "dynamic": "the shapes are dynamic",
    "fed": "axes, shapes and weights are fed at run time",
    "constant": "the tensors after the first are constants",
    "optimised": "the graph optimiser is on",
}
CALLED_AS = "called as "  # begins a mode that names one of the op's calls in the backend's dialect


@dataclass(eq=False)
class Case:
    """Never changed once it is made, but not frozen: that would triple the cost of making one."""

    op: str
    check: str
    inputs: dict[str, Array]  # logical values, whatever their layout
    attrs: dict[str, Any] = field(default_factory=dict)  # an attribute left out is at its default
    layouts: dict[str, str] = field(default_factory=dict)  # a tensor left out is contiguous
    scalars: tuple[str, ...] = ()  # 0-d inputs that are passed as Python numbers
    shared: tuple[str, ...] = ()  # inputs that are one and the same tensor
    inplace: bool = False
    upstream: dict[str, Array] = field(default_factory=dict)  # by output
    directions: dict[str, Array] = field(default_factory=dict)  # by input: its tangent, or its gradient's upstream
    wrt: tuple[str, ...] = ()  # the inputs whose gradient is asked for; empty for all
    after: tuple["Case", ...] = ()  # calls that the same process makes first
    lod: dict[str, Offsets] = field(default_factory=dict)  # by input
    extra: tuple[str, ...] = ()  # the extra attributes that are passed, each at its default
    declared: dict[str, Declared] = field(default_factory=dict)  # what a shape inference is told; only for those
    constants: bool = False  # it is told the inputs' values too
    # A large case holds only the first rows of these inputs. The kernel gets them over and over, `rows` in all.
    repeated: tuple[str, ...] = ()
    rows: int = 0
    modes: tuple[str, ...] = ()  # of MODES
    reused: bool = False  # a call just before had other values in the same tensors
    seed: int = 0  # of the generators that a random op draws from
    calls: int = 0  # how often a random op is called
    uniforms: Array | None = None  # what a kernel's draws stand for, while they are judged; no file holds this
    traced: bool = False  # the backend is asked where its result first departs; no file holds this
    resolved: Call | None = field(default=None, init=False, repr=False)  # kept by `call_of`

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("resolved", "uniforms") and value}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__init__(**{"inputs": {}, **state})  # type: ignore[misc]

    @property
    def called_as(self) -> str | None:
        return next((mode.removeprefix(CALLED_AS) for mode in self.modes if mode.startswith(CALLED_AS)), None)

    @property
    def reported_check(self) -> str:
        """Shapes that clash make a `reject` case, but one that belongs to the `shape` check."""
        return "shape" if self.declared else self.check

    @property
    def shapes(self) -> dict[str, Shape]:
        return {key: array.shape for key, array in self.inputs.items()}

    @property
    def full_shapes(self) -> dict[str, Shape]:
        """As the kernel gets them."""
        shapes = self.shapes
        return shapes | {key: (self.rows, *shapes[key][1:]) for key in self.repeated if key in shapes}

    @property
    def full_size(self) -> int:
        return sum(map(math.prod, self.full_shapes.values())) if self.repeated else self.size

    @property
    def size(self) -> int:
        return sum([array.size for array in self.inputs.values()])

    @property
    def buffer_layouts(self) -> dict[str, str]:
        """The layouts of the outputs and gradients that the kernel is handed memory for."""
        given = {*self.inputs, *map(gradient_name, self.upstream)}
        return {key: layout for key, layout in self.layouts.items() if key not in given}

    @property
    def differentiable(self) -> list[str]:
        return [
            key
            for key, array in self.inputs.items()
            if dtype_name(array) in dtypes.DIFFERENTIABLE and key not in self.scalars
        ]

    @property
    def wanted_gradients(self) -> list[str]:
        return list(self.wrt) or self.differentiable


@cache
def gradient_name(key: str) -> str:
    name, dot, member = key.partition(".")
    return f"{name}_grad{dot}{member}"


def tangent_name(key: str) -> str:
    name, dot, member = key.partition(".")
    return f"{name}_tangent{dot}{member}"


def direction_name(check: str, key: str) -> str:
    return tangent_name(key) if check == "jvp" else gradient_name(gradient_name(key))


def place(subject: str, index: tuple[int, ...]) -> str:
    name, _, member = subject.partition(".")
    return name + (f"[{member}]" if member else "") + (f"[{', '.join(map(str, index))}]" if index else "")


def second_gradient_name(case: Case, key: str) -> str:
    """What the backward of a backward kernel returns for an input, or for an output's upstream gradient."""
    return gradient_name(gradient_name(key)) if key in case.upstream else gradient_name(key).replace("_grad", "_grad2")


def data_keys(spec: Spec, case: Case) -> list[str]:
    return [key for key in case.inputs if base_name(key) in spec.data_inputs]


def case_dtype(spec: Spec, case: Case) -> str:
    """The dtype under which the case is reported: the first data tensor's, or the one that the op is asked to make."""
    if spec.dtype_attr:
        return str(case.attrs.get(spec.dtype_attr) or spec.defaults.get(spec.dtype_attr))
    return next(dtype_name(case.inputs[key]) for key in data_keys(spec, case) if key not in case.scalars)


def call_of(spec: Spec, case: Case) -> Call:
    if case.resolved is None or case.resolved.spec is not spec:
        case.resolved = Call(spec, case.shapes, case.attrs)
    return case.resolved


def full_call_of(spec: Spec, case: Case) -> Call:
    """The call that the kernel sees."""
    return Call(spec, case.full_shapes, case.attrs) if case.repeated else call_of(spec, case)


def buffer_shapes(spec: Spec, case: Case) -> dict[str, Shape]:
    """The results whose buffers can have a layout: a forward call's outputs, or a backward call's gradients."""
    if case.check == "grad":
        return {gradient_name(key): case.inputs[key].shape for key in case.differentiable}
    try:
        return dict(call_of(spec, case).output_shapes()) if case.check == "forward" and not case.inplace else {}
    except MISFITS:
        return {}


def aligned_inputs(spec: Spec, case: Case) -> dict[str, Array]:
    """The inputs, reshaped so that NumPy's broadcasting does what the legacy `axis` asks for."""
    rule = spec.shape_rules.broadcast
    if rule is None or rule.axis is None:
        return case.inputs
    axis = case.attrs.get(rule.axis, spec.defaults.get(rule.axis, -1))
    if axis == -1:
        return case.inputs
    keys = [key for key in rule.operands if key in case.inputs]
    shapes = aligned([case.inputs[key].shape for key in keys], axis)
    return case.inputs | {key: case.inputs[key].reshape(shape) for key, shape in zip(keys, shapes, strict=True)}


def elements(spec: Spec, case: Case) -> dict[str, Array]:
    """For an elementwise op, each input's value at every position of the output."""
    inputs = aligned_inputs(spec, case)
    return dict(zip(inputs, np.broadcast_arrays(*inputs.values()), strict=True))


def followed_dtype(call: Call, key: str, inputs: dict[str, Array]) -> str | None:
    """For an input with `dtype_of`, the dtype that it must have in this call."""
    if (source := call.spec.input(key).dtype_of) is None:
        return None
    return dtype_name(inputs[source]) if source in inputs else str(call[source])


def broken_rules(spec: Spec, case: Case) -> dict[str, str]:
    """The requirements on shapes, attributes and values that the case breaks."""
    call = call_of(spec, case)
    broken = call.broken_rules()
    for attr in (attr for attr in spec.attrs if attr.choices_by_dtype and attr.kind == "str"):
        if attr.name not in broken and call[attr.name] not in (choices := attr.choices_for(case_dtype(spec, case))):
            broken[attr.name] = f"in {case_dtype(spec, case)}, {attr.name} must be {' or '.join(choices)}"
    for key, values in case.inputs.items():
        if (due := followed_dtype(call, key, case.inputs)) and dtype_name(values) != due and not broken:
            broken[key] = f"{key} must be {due}, as {spec.input(key).dtype_of} is"
        try:
            bounds = call.value_range(key)
        except MISFITS:
            continue
        values = plain(values) if bounds else values
        if bounds and not ((values >= bounds[0]) & (values <= bounds[1]) | call.is_sentinel(key, values)).all():
            low, high = (list(end) if isinstance(end, tuple) else end for end in bounds)
            broken[key] = f"the values of {key} must lie from {low} to {high}"
    if case.directions or case.upstream:
        broken |= dict(broken_symmetries(spec, case.upstream, case.directions))
    return broken | dict(broken_promises(call, case.inputs))


def is_valid(spec: Spec, case: Case) -> bool:
    call = call_of(spec, case)
    if call.unspecified() or broken_rules(spec, case):
        return False
    return not case.inplace or fits_in_place(spec, call)


def fits_in_place(spec: Spec, call: Call) -> bool:
    if not (overwritten := spec.prototype.overwritten):
        return False
    given = {key: shape for name in overwritten for key, shape in keyed(spec.input(name), call[name]).items()}
    shapes, outputs = call.output_shapes(), spec.prototype.overwritten_keys(given)
    return all(shapes.get(outputs[key], shape) == shape for key, shape in given.items())
