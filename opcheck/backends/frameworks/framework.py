"""What the framework backends share: bindings, and gradients through a recorded graph."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opcheck import dtypes
from opcheck.backends.base import Backend, Tensors, outputs_by_key
from opcheck.cases.case import Case
from opcheck.cases.support import Form, Support
from opcheck.spec.model import Spec, grouped

Function = Callable[..., Any]
Caller = Callable[[Spec, Case, Tensors, bool], dict[str, Any]]
Build = Callable[[Tensors], dict[str, Any]]  # makes one call, from its inputs to its outputs by key
# Enough to meet each rule of promotion, without every pair.
MIXED_DTYPES = ("uint8", "int8", "int32", "int64", *dtypes.FLOATS, *dtypes.COMPLEX)


@dataclass(frozen=True)
class OpBinding:
    """Its functions take the required tensors by position, and by name the other arguments that a case gives."""

    function: Function | None = None
    inplace: Function | None = None
    lacks: tuple[str, ...] = ()  # arguments of the spec that the framework does not have
    with_axis: Function | None = None  # takes the legacy `axis` last
    with_extra: Function | None = None  # takes the spec's extra attributes too
    with_scalar: Function | None = None
    scalar_operands: tuple[str, ...] = ()
    promotions: Mapping[tuple[str, str], str] = field(default_factory=dict)
    output_dtypes: Mapping[tuple[str, str], str] = field(default_factory=dict)
    variants: Mapping[str, str] = field(default_factory=dict)

    def call(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool) -> dict[str, Any]:
        given = grouped(tensors, spec.inputs)
        required = [given[tensor.name] for tensor in spec.inputs if not tensor.optional]
        if self.with_extra and case.extra:
            extra = {name: spec.extra_defaults[name] for name in case.extra}
            return outputs_by_key(spec, self.with_extra(*required, **case.attrs, **extra))
        if self.with_axis and legacy_axis(spec, case) != -1:
            return outputs_by_key(spec, self.with_axis(*required, legacy_axis(spec, case)))
        named = {t.name: given[t.name] for t in spec.inputs if t.optional and given[t.name] is not None}
        for name, value in case.attrs.items():
            if name != spec.axis_attr and name not in self.lacks:
                named[name] = list(value) if isinstance(value, tuple) else value
        function = self.inplace if inplace else self.with_scalar if case.scalars else self.function
        assert function is not None
        return outputs_by_key(spec, function(*required, **named))


def promotion_table(
    promote: Callable[[str, str], str | None], names: Iterable[str] = MIXED_DTYPES, true_division: bool = False
) -> dict[tuple[str, str], str]:
    """`promote` also gets "float" for a Python float. True division takes integers to what they make with one."""
    names = tuple(names)
    pairs = [(one, other) for one in names for other in names if one != other]
    integers = [name for name in dtypes.INTEGERS if name in names or true_division]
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
        inplace = plain if binding.inplace and spec.inplace else None
        gradient = (forward or inplace) if self.has_gradients else None
        return Support(
            forward=forward,
            inplace=inplace,
            gradient=gradient,
            second_gradient=gradient,
            dtypes=self.dtypes,
            layouts=self.layouts,
            validates=True,
            declines_by_dtype=True,
            few_shapes=self.few_shapes,
            partial_gradients=True,
            scalar_operands=binding.scalar_operands,
            promotions=binding.promotions,
            output_dtypes=binding.output_dtypes,
            variants={dtype: name for dtype, name in binding.variants.items() if name in spec.conventions},
            inference=forward if self.inferences else None,
            inplace_inference=inplace if self.inferences else None,
            inferences=self.inferences,
            takes_extra=binding.with_extra is not None,
        )

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        return self.call(spec, case, tensors, case.inplace)

    def call(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool = False) -> dict[str, Any]:
        return (self._adopted.get(spec.op) or self._bindings[spec.op].call)(spec, case, tensors, inplace)

    def adopt(self, spec: Spec, kernel: Caller) -> None:
        """From now on a user's kernel is the op, and is differentiated as the framework's own would be."""
        self._adopted[spec.op] = kernel

    def host_user_kernels(self) -> None:
        """Sets the framework up for kernels that are not its own."""
        return

    def compiles(self, kernel: Function) -> bool:
        """Whether a user's kernel is compiled anew for other shapes."""
        return False

    def is_tensor(self, value: Any) -> bool:
        raise NotImplementedError

    def arithmetic_conventions(self, case: Case) -> tuple[str, ...]:
        """Those that hold for any code on the framework's tensors."""
        return ()

    def builder(self, spec: Spec, case: Case) -> Build:
        return lambda tensors: self.call(spec, case, tensors, case.inplace)


class TapeBackend(FrameworkBackend):
    """A framework that records a graph as it computes."""

    @abstractmethod
    def watch(self, tensor: Any) -> None:
        """Makes a tensor a leaf whose gradient can be asked for."""

    @abstractmethod
    def is_recorded(self, output: Any) -> bool:
        """Whether the graph leads to a result."""

    @abstractmethod
    def differentiate(self, outputs: Sequence[Any], seeds: Sequence[Any], leaves: Sequence[Any], record: bool) -> Any:
        """One gradient, or None, for each leaf. With `record` they can be differentiated again."""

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
        copies = {key: tensor.clone() for key, tensor in tensors.items() if inplace and key == spec.inplace}
        outputs = self.call(spec, case, {**tensors, **copies}, inplace)
        if spec.op in self._adopted and not any(self.is_recorded(outputs[key]) for key in upstream):
            raise NotImplementedError("autograd has no record of the result, and there is no backward kernel")
        found = self.differentiate([outputs[key] for key in upstream], [*upstream.values()], [*leaves.values()], record)
        return outputs, dict(zip(leaves, found, strict=True))
