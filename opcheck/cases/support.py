"""What an implementation of one op takes. Generation aims at it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from opcheck import dtypes
from opcheck.arrays import cast, dtype_name
from opcheck.cases.case import GRADIENT_CHECKS, Case, call_of, data_keys, fits_in_place
from opcheck.cases.layouts import LAYOUTS
from opcheck.cases.limits import Limits
from opcheck.dtypes import ALL as ALL_DTYPES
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

    def within(self, limits: Limits) -> "Support":
        return replace(
            self,
            dtypes=tuple(name for name in self.dtypes if limits.dtypes is None or name in limits.dtypes),
            layouts=() if limits.keys.get("contiguous") is True else self.layouts,
            validates=limits.keys.get("validates", self.validates),
            few_shapes=limits.keys.get("few_shapes", self.few_shapes),
            promotions={} if limits.input_dtypes else self.promotions,
            limits=limits,
        )

    def for_inference(self) -> "Support":
        """What the `shape` check draws its calls from."""
        return replace(self, forward=self.inference, inplace=self.inplace_inference, layouts=(), scalar_operands=())

    def form(self, check: str, inplace: bool) -> Form | None:
        if check in GRADIENT_CHECKS:
            return self.gradient if check == "grad" else self.second_gradient
        return self.inplace if inplace else self.forward

    def offers(self, check: str) -> bool:
        return bool(self.form(check, inplace=False) or self.form(check, inplace=True))

    def adapted(self, spec: Spec, case: Case) -> Case:
        """A saved case in the nearest call form that this implementation has."""
        own = self.limits.input_dtypes
        recast = [k for k, v in case.inputs.items() if dtype_name(v) not in own.get(base_name(k), (dtype_name(v),))]
        case = replace(case, inputs=case.inputs | {k: cast(case.inputs[k], own[base_name(k)][0]) for k in recast})
        keys = self.promoted_keys(spec, case)
        kinds = [python_type(case, key) if key in case.scalars else dtype_name(case.inputs[key]) for key in keys]
        mixed = {kind for kind in kinds if kind in dtypes.ALL}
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
            layouts={
                key: layout
                for key, layout in case.layouts.items()
                if layout in self.layouts and base_name(key) not in self.limits.contiguous
            },
            inplace=fits and self.inplace is not None and (case.inplace or self.forward is None),
            upstream={key: cast(v, result_dtypes[base_name(key)]) for key, v in case.upstream.items()},
            directions={key: cast(v, dtype_name(case.inputs[key])) for key, v in case.directions.items()},
            lod=case.lod if self.has_lod else {},
            extra=case.extra if self.takes_extra else (),
            after=tuple(self.adapted(spec, earlier) for earlier in case.after),
        )

    def keeps_dtype_in_place(self, spec: Spec, case: Case) -> bool:
        if spec.inplace is None:
            return False
        return self.result_dtypes(spec, case)[spec.outputs[0].name] == dtype_name(case.inputs[spec.inplace])

    def promoted_keys(self, spec: Spec, case: Case) -> list[str]:
        """The data inputs, less those that are declared to have a dtype of their own."""
        return [key for key in data_keys(spec, case) if base_name(key) not in self.limits.input_dtypes]

    def compute_dtype(self, spec: Spec, case: Case) -> str:
        """The one dtype to which the data inputs are promoted."""
        alike = {array.dtype for array in case.inputs.values()}
        if len(alike) == 1 and not case.scalars and not self.promotions:
            return dtype_name(next(iter(case.inputs.values())))
        keys = self.promoted_keys(spec, case)
        result, *others = (dtype_name(case.inputs[key]) for key in keys if key not in case.scalars)
        for other in others:
            result = self.promotions.get((result, other)) or (
                result if other == result else common_dtype(result, other)
            )
        for key in case.scalars:
            result = self.promotions.get((result, python_type(case, key)), result)
        return result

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
    """NumPy's promotion, with bfloat16 counted as float32."""
    names = ("float32" if name == "bfloat16" else name for name in (first, second))
    return dtypes.canonical(np.result_type(*names).name)
