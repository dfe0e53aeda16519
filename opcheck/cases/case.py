"""One call of one op, with everything that is needed to make it again."""

import math
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, dtype_name
from opcheck.cases.arrangement import broken_promises
from opcheck.cases.sequences import Offsets
from opcheck.spec.model import Spec, base_name
from opcheck.spec.rules import MISFITS, Call
from opcheck.spec.shape_functions import Declared, Shape, aligned

GRADIENT_CHECKS = ("grad", "grad2")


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
    directions: dict[str, Array] = field(default_factory=dict)  # by input: the upstream gradient of its gradient
    wrt: tuple[str, ...] = ()  # the inputs whose gradient is asked for; empty for all
    after: tuple["Case", ...] = ()  # calls that the same process makes first
    lod: dict[str, Offsets] = field(default_factory=dict)  # by input
    extra: tuple[str, ...] = ()  # the extra attributes that are passed, each at its default
    declared: dict[str, Declared] = field(default_factory=dict)  # what a shape inference is told; only for those
    constants: bool = False  # it is told the inputs' values too
    # A large case holds only the first rows of these inputs. The kernel gets them over and over, `rows` in all.
    repeated: tuple[str, ...] = ()
    rows: int = 0
    resolved: Call | None = field(default=None, init=False, repr=False)  # kept by `call_of`

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value and name != "resolved"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__init__(**{"inputs": {}, **state})  # type: ignore[misc]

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
    def differentiable(self) -> list[str]:
        return [
            key for key, array in self.inputs.items() if dtype_name(array) in dtypes.INEXACT and key not in self.scalars
        ]

    @property
    def wanted_gradients(self) -> list[str]:
        return list(self.wrt) or self.differentiable


@cache
def gradient_name(key: str) -> str:
    name, dot, member = key.partition(".")
    return f"{name}_grad{dot}{member}"


def place(subject: str, index: tuple[int, ...]) -> str:
    name, _, member = subject.partition(".")
    return name + (f"[{member}]" if member else "") + (f"[{', '.join(map(str, index))}]" if index else "")


def second_gradient_name(case: Case, key: str) -> str:
    """What the backward of a backward kernel returns for an input, or for an output's upstream gradient."""
    return gradient_name(gradient_name(key)) if key in case.upstream else gradient_name(key).replace("_grad", "_grad2")


def data_keys(spec: Spec, case: Case) -> list[str]:
    return [key for key in case.inputs if base_name(key) in spec.data_inputs]


def case_dtype(spec: Spec, case: Case) -> str:
    """The dtype of the first data tensor, under which the case is reported."""
    return next(dtype_name(case.inputs[key]) for key in data_keys(spec, case) if key not in case.scalars)


def call_of(spec: Spec, case: Case) -> Call:
    if case.resolved is None or case.resolved.spec is not spec:
        case.resolved = Call(spec, case.shapes, case.attrs)
    return case.resolved


def full_call_of(spec: Spec, case: Case) -> Call:
    """The call that the kernel sees."""
    return Call(spec, case.full_shapes, case.attrs) if case.repeated else call_of(spec, case)


def aligned_inputs(spec: Spec, case: Case) -> dict[str, Array]:
    """The inputs, reshaped so that NumPy's broadcasting does what the legacy `axis` asks for."""
    rule = spec.broadcast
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


def broken_rules(spec: Spec, case: Case) -> dict[str, str]:
    """The requirements on shapes, attributes and values that the case breaks."""
    call = call_of(spec, case)
    broken = call.broken_rules()
    for key, values in case.inputs.items():
        try:
            bounds = call.value_range(key)
        except MISFITS:
            continue
        if bounds and not ((values >= bounds[0]) & (values <= bounds[1]) | call.is_sentinel(key, values)).all():
            low, high = (list(end) if isinstance(end, tuple) else end for end in bounds)
            broken[key] = f"the values of {key} must lie from {low} to {high}"
    return broken | dict(broken_promises(call, case.inputs))


def is_valid(spec: Spec, case: Case) -> bool:
    call = call_of(spec, case)
    if call.unspecified() or broken_rules(spec, case):
        return False
    return not case.inplace or fits_in_place(spec, call)


def fits_in_place(spec: Spec, call: Call) -> bool:
    return spec.inplace is not None and all(call[spec.inplace] == s for s in [*call.output_shapes().values()][:1])
