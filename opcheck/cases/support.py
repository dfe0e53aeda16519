"""What an implementation of one op supports. Cases are drawn to fit it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from opcheck.cases.case import CALLED_AS, GRADIENT_CHECKS, Case, call_of, case_dtype, data_keys, fits_in_place
from opcheck.cases.layouts import LAYOUTS, WRITABLE
from opcheck.cases.limits import Limits
from opcheck.core import dtypes
from opcheck.core.arrays import cast, dtype_name
from opcheck.core.dtypes import ALL as ALL_DTYPES
from opcheck.spec.model import Spec, base_name
from opcheck.spec.rules import output_dtype


@dataclass(frozen=True)
class Form:
    """One way to call an op: the attributes and optional inputs that it takes."""

    arguments: frozenset[str]

    @staticmethod
    def complete(spec: Spec) -> "Form":
        return Form(frozenset(spec.arguments))

    def without(self, *names: str | None) -> "Form":
        return replace(self, arguments=self.arguments.difference(names))

    def lacks(self, spec: Spec, case: Case) -> list[str]:
        """What the case sets and this form cannot be given."""
        changed = [name for name, value in case.attrs.items() if value != spec.defaults.get(name)]
        optional = [base_name(key) for key in case.inputs if spec.input(key).optional]
        return [name for name in changed + optional if name not in self.arguments]


@dataclass(frozen=True)
class Support:
    forward: Form | None = None
    inplace: Form | None = None
    gradient: Form | None = None
    second_gradient: Form | None = None
    dtypes: tuple[str, ...] = ALL_DTYPES
    layouts: tuple[str, ...] = LAYOUTS
    validates: bool = False  # invalid input must be refused
    declines_by_dtype: bool = False  # if the plainest case is declined, the dtype has no kernel
    few_shapes: bool = False  # each new shape costs a compilation
    partial_gradients: bool = False  # one input's gradient can be asked for alone
    scalar_operands: tuple[str, ...] = ()  # inputs that may be Python numbers
    # (dtype, the other operand's dtype or "int", "float", "complex" for a Python number) to the dtype computed in
    promotions: Mapping[tuple[str, str], str] = field(default_factory=dict)
    # (output, dtype computed in) to the output's dtype, where the framework has its own rule
    output_dtypes: Mapping[tuple[str, str], str] = field(default_factory=dict)
    variants: Mapping[str, str] = field(default_factory=dict)  # by dtype, one of the spec's `conventions`
    inference: Form | None = None  # the calls whose shapes can be checked
    inplace_inference: Form | None = None
    inferences: tuple[str, ...] = ()  # their names; with none, the spec's rule is held against the kernels
    infers_values: bool = False  # of constant integer vectors
    has_lod: bool = False
    takes_extra: bool = False  # the spec's extra attributes can be passed, or left out
    guards: bool = False  # tensors are placed between poisoned zones
    buffers: tuple[str, ...] = ()  # the outputs and gradients that the kernel is handed memory for
    limits: Limits = field(default_factory=Limits)
    budget_multiple: float = 1.0  # of every error budget, where the project's config overrides it
    unreliable: Mapping[str, str] = field(default_factory=dict)  # by dtype, why wrong values may not be the kernel's
    buffer_layouts: tuple[str, ...] = ()  # those that the buffers may have, beside the contiguous one
    modes: tuple[str, ...] = ()  # those of `case.MODES` that it has
    dtype_trials: int = 1  # under `declines_by_dtype`, how many of the first cases must be declined
    # For the checks whose calls it compiles, many in one graph: the most signatures that a result draws by default
    compiled_calls: Mapping[str, int] = field(default_factory=dict)
    dialect: str = ""  # of the spec's `calls`
    call_names: tuple[str, ...] = ()  # those of them that it has
    tangent: Form | None = None  # the calls that have a forward-mode derivative

    def within(self, limits: Limits) -> "Support":
        is_strided = self.buffers and limits.keys.get("strided_out", bool(self.buffer_layouts))
        return replace(
            self,
            buffer_layouts=tuple(name for name in self.layouts if name in WRITABLE) if is_strided else (),
            dtypes=tuple(name for name in self.dtypes if limits.dtypes is None or name in limits.dtypes),
            layouts=() if limits.keys.get("contiguous") is True else self.layouts,
            validates=limits.keys.get("validates", self.validates),
            few_shapes=limits.keys.get("few_shapes", self.few_shapes),
            promotions={} if limits.input_dtypes else self.promotions,
            variants={**self.variants, **limits.variants},
            limits=limits,
        )

    def for_inference(self) -> "Support":
        """What the `shape` check draws its calls from."""
        return replace(
            self,
            forward=self.inference,
            inplace=self.inplace_inference,
            layouts=(),
            buffer_layouts=(),
            scalar_operands=(),
            modes=(),
            call_names=(),
        )

    def form(self, check: str, inplace: bool) -> Form | None:
        if check in GRADIENT_CHECKS:
            return {"grad": self.gradient, "grad2": self.second_gradient, "jvp": self.tangent}[check]
        return self.inplace if inplace else self.forward

    def takes(self, spec: Spec, case: Case) -> bool:
        """Whether the kernel has the case's arguments, and the case is within its limits."""
        form = self.form(case.check, case.inplace)
        return not (form is None or form.lacks(spec, case) or self.limits.refusal(spec, case))

    def offers(self, check: str) -> bool:
        return bool(self.form(check, inplace=False) or self.form(check, inplace=True))

    def adapted(self, spec: Spec, case: Case) -> Case:
        """A saved case in the nearest call form that this implementation has."""
        own = self.limits.input_dtypes
        recast = [k for k, v in case.inputs.items() if dtype_name(v) not in own.get(base_name(k), (dtype_name(v),))]
        case = replace(case, inputs=case.inputs | {k: cast(case.inputs[k], own[base_name(k)][0]) for k in recast})
        keys = self.promoted_keys(spec, case)
        kinds = [python_type(case, key) if key in case.scalars else dtype_name(case.inputs[key]) for key in keys]
        mixed = {kind for kind in kinds if kind in dtypes.KNOWN}
        if not set(case.scalars) <= set(self.scalar_operands) or (
            len(mixed) > 1 and (kinds[0], kinds[1]) not in self.promotions
        ):
            dtype = self.compute_dtype(spec, case)
            case = replace(case, inputs=case.inputs | {k: cast(case.inputs[k], dtype) for k in keys}, scalars=())
        result_dtypes = self.result_dtypes(spec, case)
        fits = (
            self.keeps_dtype_in_place(spec, case)
            and case.check not in GRADIENT_CHECKS
            and (case.check == "reject" or fits_in_place(spec, call_of(spec, case)))
        )
        return replace(
            case,
            layouts={key: layout for key, layout in case.layouts.items() if layout in self.layouts_of(case, key)},
            inplace=fits and self.inplace is not None and (case.inplace or self.forward is None),
            upstream={key: cast(v, result_dtypes[base_name(key)]) for key, v in case.upstream.items()},
            directions={key: cast(v, dtype_name(case.inputs[key])) for key, v in case.directions.items()},
            lod=case.lod if self.has_lod else {},
            reused=case.reused and self.guards,
            extra=case.extra if self.takes_extra else (),
            modes=tuple(
                mode for mode in case.modes if mode in self.modes or mode.removeprefix(CALLED_AS) in self.call_names
            ),
            after=tuple(self.adapted(spec, earlier) for earlier in case.after),
        )

    def layouts_of(self, case: Case, key: str) -> tuple[str, ...]:
        """Those that an input, an upstream gradient or a buffer may have."""
        if key in case.buffer_layouts:
            return self.buffer_layouts if base_name(key) in self.buffers else ()
        return () if base_name(key) in self.limits.contiguous else self.layouts

    def keeps_dtype_in_place(self, spec: Spec, case: Case) -> bool:
        if spec.prototype.inplace is None:
            return False
        due, written = self.result_dtypes(spec, case), spec.prototype.overwritten_keys(case.inputs)
        return all(due[base_name(output)] == dtype_name(case.inputs[key]) for key, output in written.items())

    def promoted_keys(self, spec: Spec, case: Case) -> list[str]:
        """The data inputs, less those that are declared to have a dtype of their own."""
        return [key for key in data_keys(spec, case) if base_name(key) not in self.limits.input_dtypes]

    def compute_dtype(self, spec: Spec, case: Case) -> str:
        """The one dtype to which the data inputs are promoted."""
        if spec.dtype_attr:
            return case_dtype(spec, case)
        alike = {array.dtype for array in case.inputs.values()}
        if len(alike) == 1 and not case.scalars and not self.promotions:
            return dtype_name(next(iter(case.inputs.values())))
        keys, promotions = self.promoted_keys(spec, case), self._promotions_for(spec, case)
        result, *others = (dtype_name(case.inputs[key]) for key in keys if key not in case.scalars)
        for other in others:
            result = promotions.get((result, other)) or (result if other == result else common_dtype(result, other))
        for key in case.scalars:
            result = promotions.get((result, python_type(case, key)), result)
        return result

    def _promotions_for(self, spec: Spec, case: Case) -> Mapping[tuple[str, str], str]:
        """Only Python's `/` takes integers to floats. A call that sets an attribute is not that operator."""
        if not self.promotions or all(v == spec.defaults.get(k) or k == spec.axis_attr for k, v in case.attrs.items()):
            return self.promotions
        whole = {*dtypes.INTEGERS, "int"}
        return {pair: to for pair, to in self.promotions.items() if to in whole or not whole.issuperset(pair)}

    def result_dtypes(self, spec: Spec, case: Case, dtype: str | None = None) -> dict[str, str]:
        """Each output's dtype, by name. `dtype` is the compute dtype, where the caller has it."""
        dtype = dtype or self.compute_dtype(spec, case)
        result = dict.fromkeys(spec.outputs_by_name, dtype)
        for output in spec.outputs:
            if output.dtype:
                names = spec.defaults | case.attrs | {base_name(k): dtype_name(v) for k, v in case.inputs.items()}
                result[output.name] = output_dtype(spec, output.dtype, dtype, names)
            result[output.name] = self.output_dtypes.get((output.name, dtype), result[output.name])
        return result


def python_type(case: Case, key: str) -> str:
    return type(case.inputs[key].item()).__name__


def common_dtype(first: str, second: str) -> str:
    """NumPy's promotion, with bfloat16 and the low-precision dtypes counted as float32."""
    names = ("float32" if name in ("bfloat16", *dtypes.LOW) else name for name in (first, second))
    return dtypes.canonical(np.result_type(*names).name)
