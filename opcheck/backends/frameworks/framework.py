"""What the framework backends share: how one op is called, and gradients through a recorded graph."""

import operator
import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opcheck.backends.base import Backend, Tensors, outputs_by_key, with_overwritten
from opcheck.backends.outcome import POISON_BYTES, Claim
from opcheck.cases.case import Case, case_dtype
from opcheck.cases.support import Form, Support
from opcheck.core import dtypes
from opcheck.core.errors import UsageError, unknown
from opcheck.spec.calls import OPERATOR, patterns_of
from opcheck.spec.model import Spec, base_name, grouped

Function = Callable[..., Any]
Caller = Callable[[Spec, Case, Tensors, bool], dict[str, Any]]
Build = Callable[[Tensors], dict[str, Any]]  # makes one call, from its inputs to its outputs by key
# Enough to meet each rule of promotion, without every pair.
MIXED_DTYPES = ("uint8", "int8", "int32", "int64", *dtypes.DIFFERENTIABLE)
_DEVICE_ERROR = re.compile(
    r"\b(CUDA|HIP|XPU|NPU|cuBLAS|cuDNN|cuFFT|cuSOLVER|cuSPARSE|MIOpen)(\b|_).{0,20}(error|failure)"
    r"|Triton Error|device-side assert|illegal memory access",
    re.IGNORECASE,
)
# A launch that is refused leaves the device as it was.
_REFUSED_LAUNCH = re.compile("invalid configuration|invalid argument|NOT_SUPPORTED|BAD_PARAM|too many resources")
_LARGEST_POISONED = 2**26  # bytes
_OPERATORS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")


@dataclass(frozen=True)
class OpBinding:
    """One op in one framework. The functions take the required tensors by position, and the rest by name."""

    function: Function | None = None
    inplace: Function | None = None
    lacks: tuple[str, ...] = ()  # arguments of the spec that the framework does not have
    with_axis: Function | None = None  # takes the legacy `axis` last
    with_extra: Function | None = None  # takes the spec's extra attributes too
    with_scalar: Function | None = None  # for a Python number as an operand, if not `function`
    scalar_operands: tuple[str, ...] = ()
    promotions: Mapping[tuple[str, str], str] = field(default_factory=dict)
    output_dtypes: Mapping[tuple[str, str], str] = field(default_factory=dict)
    variants: Mapping[str, str] = field(default_factory=dict)
    name: str = ""  # of the framework's function
    dialect: str = ""
    single_calls: Mapping[tuple[str, bool], Function] = field(default_factory=dict)  # by name, and if in place

    def with_rules(
        self,
        spec: Spec,
        output_dtypes: Mapping[str, Mapping[tuple[str, str], str]],
        conventions: Mapping[str, Iterable[str]] | None = None,
    ) -> "OpBinding":
        """A runtime lists its output dtypes by function, and for each of its conventions the dtypes that have it."""
        held = [(name, each) for name, each in (conventions or {}).items() if name in spec.definition.conventions]
        variants = {dtype: name for name, each in held for dtype in each}
        return replace(self, output_dtypes=output_dtypes.get(self.name, {}), variants=variants)

    def with_operator(self, name: str, promotions: Mapping[tuple[str, str], str]) -> "OpBinding":
        """Python's operator takes a number on either side. Complex numbers have no `//` or `%`."""
        kept = {pair: to for pair, to in promotions.items() if name not in ("floordiv", "mod") or "complex" not in to}
        return replace(self, with_scalar=getattr(operator, name), scalar_operands=("x", "y"), promotions=kept)

    def call(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool) -> dict[str, Any]:
        given = grouped(tensors, spec.inputs)
        required = [given[tensor.name] for tensor in spec.inputs if not tensor.optional]
        if self.with_extra and case.extra:
            extra = {name: spec.extra_defaults[name] for name in case.extra}
            attrs = {name: value for name, value in case.attrs.items() if name not in self.lacks}
            return outputs_by_key(spec, self.with_extra(*required, **attrs, **extra))
        if self.with_axis and legacy_axis(spec, case) != -1:
            return outputs_by_key(spec, self.with_axis(*required, legacy_axis(spec, case)))
        present = set(map(base_name, tensors))
        named = {t.name: given[t.name] for t in spec.inputs if t.optional and t.name in present}
        named |= {spec.dtype_attr: case_dtype(spec, case)} if spec.dtype_attr else {}
        for name, value in case.attrs.items():
            if name != spec.axis_attr and name not in self.lacks:
                named[name] = list(value) if isinstance(value, tuple) else value
        if asked_for := self.single_calls.get((case.called_as or "", inplace)):
            with suppress(NotImplementedError):  # the usual call then takes it
                result = asked_for(*required, **named)
                return outputs_by_key(spec, with_overwritten(spec, result, tensors) if inplace else result)
        if (
            case.scalars
            and self.with_scalar
            and not inplace
            and all(v == spec.defaults.get(k) for k, v in named.items())
        ):
            return outputs_by_key(spec, self.with_scalar(*required))
        function = self.inplace if inplace else self.function
        assert function is not None
        result = function(*required, **named)
        return outputs_by_key(spec, with_overwritten(spec, result, tensors) if inplace else result)


def operator_of(spec: Spec) -> str | None:
    """The op's name in Python's `operator` module, if it is one of the arithmetic operators."""
    for pattern in patterns_of(spec.calls, OPERATOR):
        if pattern.text not in _OPERATORS:
            raise UsageError(f"{pattern.origin}: {unknown('operator', pattern.text, _OPERATORS)}")
        return pattern.text
    return None


def by_name(module: Any, spec: Spec) -> OpBinding:
    """For a spec without `calls`. A function of the op's name is trusted only if there are no attributes to pass."""
    function = None if spec.named_arguments else getattr(module, spec.op, None)
    return OpBinding(function if callable(function) else None)


def promotion_table(
    promote: Callable[[str, str], str | None], names: Iterable[str] = MIXED_DTYPES, true_division: bool = False
) -> dict[tuple[str, str], str]:
    """`promote` also gets "float" for a Python float. True division takes integers to what they make with one."""
    names = tuple(names)
    pairs = [(one, other) for one in names for other in names if one != other]
    integers = [name for name in dtypes.GROUPS["int"] if name in names or true_division]
    table = {pair: result for pair in [*pairs, *((name, "float") for name in integers)] if (result := promote(*pair))}
    if true_division:
        table = {pair: result for pair, result in table.items() if result in dtypes.INEXACT}
        for name in integers:
            if (name, "float") in table:
                table[name, name] = table[name, "int"] = table[name, "float"]
    return table


def legacy_axis(spec: Spec, case: Case) -> int:
    return int(case.attrs.get(spec.axis_attr or "", -1))


class FrameworkBackend(Backend):
    is_framework = True
    dtypes: tuple[str, ...] = dtypes.ALL
    layouts: tuple[str, ...] = ()
    has_gradients = True
    has_forward_mode = False
    few_shapes = False
    inferences: tuple[str, ...] = ()

    def __init__(self) -> None:
        self._bindings: dict[str, OpBinding] = {}
        self._adopted: dict[str, Caller] = {}

    @abstractmethod
    def bind(self, spec: Spec) -> OpBinding:
        """An empty binding for an op that the framework lacks."""

    def support(self, spec: Spec) -> Support:
        binding = self._bindings[spec.op] = self.bind(spec)
        if any(attr.required and attr.name in binding.lacks for attr in spec.attrs):
            return Support()
        form = Form.complete(spec).without(*binding.lacks)
        plain = form.without(spec.axis_attr)
        forward = (form if binding.with_axis else plain) if binding.function else None
        inplace = plain if binding.inplace and spec.prototype.inplace else None
        gradient = (forward or inplace) if self.has_gradients else None
        return Support(
            forward=forward,
            inplace=inplace,
            gradient=gradient,
            second_gradient=gradient,
            tangent=forward if self.has_forward_mode else None,
            dtypes=self.dtypes,
            layouts=self.layouts,
            validates=True,
            declines_by_dtype=True,
            few_shapes=self.few_shapes,
            partial_gradients=True,
            scalar_operands=binding.scalar_operands,
            promotions=binding.promotions,
            output_dtypes=binding.output_dtypes,
            variants=binding.variants,
            inference=forward if self.inferences else None,
            inplace_inference=inplace if self.inferences else None,
            inferences=self.inferences,
            takes_extra=binding.with_extra is not None,
            dialect=binding.dialect,
            call_names=tuple(dict.fromkeys(name for name, _ in binding.single_calls)),
        )

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        with self.default_device(spec):
            return self.call(spec, case, tensors, case.inplace)

    def default_device(self, spec: Spec) -> AbstractContextManager[Any]:
        """Inside it, an op that has no input to take the device from makes its result on `--device`."""
        return nullcontext()

    def call(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool = False) -> dict[str, Any]:
        return (self._adopted.get(spec.op) or self._bindings[spec.op].call)(spec, case, tensors, inplace)

    def adopt(self, spec: Spec, kernel: Caller) -> None:
        """Calls a user's kernel in place of the framework's op, so that the framework's autograd differentiates it."""
        self._adopted[spec.op] = kernel

    def host_user_kernels(self) -> None:
        """Sets the framework up for kernels that are not its own."""
        return

    def compiles(self, kernel: Function) -> bool:
        """Whether a user's kernel is compiled anew for other shapes."""
        return False

    def custom_op_inference(self) -> str | None:
        """The name of the inference that users' custom ops register, if one has been defined."""
        return None

    def infer_custom_ops(self, case: Case, build: Build, strided: Collection[str]) -> Claim:
        """What that inference makes of a user's kernel. The inputs named in `strided` may be views."""
        raise NotImplementedError

    def is_tensor(self, value: Any) -> bool:
        raise NotImplementedError

    def arithmetic_conventions(self, case: Case) -> tuple[str, ...]:
        """The conventions that also hold for a user's kernel, since it computes on the framework's tensors."""
        return ()

    def is_device_error(self, error: Exception) -> bool:
        said = str(error)
        return self.info.device != "cpu" and bool(_DEVICE_ERROR.search(said)) and not _REFUSED_LAUNCH.search(said)

    def builder(self, spec: Spec, case: Case) -> Build:
        return lambda tensors: self.call(spec, case, tensors, case.inplace)


class TapeBackend(FrameworkBackend):
    """A framework that records a graph as it computes."""

    @abstractmethod
    def watch(self, tensor: Any) -> None:
        """Makes a tensor a leaf whose gradient can be asked for."""

    @abstractmethod
    def is_recorded(self, output: Any) -> bool:
        """Whether autograd has recorded how a result was computed."""

    @abstractmethod
    def differentiate(self, outputs: Sequence[Any], seeds: Sequence[Any], leaves: Sequence[Any], record: bool) -> Any:
        """One gradient, or None, for each leaf. With `record` they can be differentiated again."""

    def poison_free_memory(self, sizes: Collection[int]) -> None:
        """A caching allocator hands the blocks that were freed last to the next requests of their size."""
        poisons = [np.full(size, POISON_BYTES[0], np.uint8) for size in sizes if 0 < size <= _LARGEST_POISONED]
        _ = [self.tensor(poison) for poison in poisons * 3]

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        return self._backward(spec, case, tensors, upstream, record=False)

    def second_gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors, directions: Tensors
    ) -> dict[str, Any]:
        for seed in upstream.values():
            self.watch(seed)
        _, gradients = self._backward(spec, case, tensors, upstream, record=True)
        keys = [key for key, gradient in gradients.items() if gradient is not None]
        leaves = {key: tensors[key] for key in case.wanted_gradients} | dict(upstream)
        outputs, seeds = [gradients[key] for key in keys], [directions[key] for key in keys]
        return dict(zip(leaves, self.differentiate(outputs, seeds, list(leaves.values()), record=False), strict=True))

    def _backward(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors, record: bool
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        leaves = {key: tensors[key] for key in case.wanted_gradients}
        for leaf in leaves.values():
            self.watch(leaf)
        # A leaf may not be overwritten, so an op that exists only in place works on a copy.
        inplace = spec.op not in self._adopted and self._bindings[spec.op].function is None
        copies = {key: tensors[key].clone() for key in spec.prototype.overwritten_keys(tensors) if inplace}
        outputs = self.call(spec, case, {**tensors, **copies}, inplace)
        if spec.op in self._adopted and not any(self.is_recorded(outputs[key]) for key in upstream):
            raise NotImplementedError("autograd has no record of the result, and there is no backward kernel")
        found = self.differentiate([outputs[key] for key in upstream], [*upstream.values()], [*leaves.values()], record)
        return outputs, dict(zip(leaves, found, strict=True))
