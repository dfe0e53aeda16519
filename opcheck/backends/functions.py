"""Kernels that are plain NumPy functions, found by name: `OP`, `OP_`, `OP_grad`, `OP_double_grad` and `OP_shape`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from opcheck.backends.base import Backend, MalformedError, Tensors, outputs_by_key
from opcheck.backends.outcome import Claim
from opcheck.calling import Binding
from opcheck.cases.case import Case, call_of, gradient_name
from opcheck.cases.declared import without_symbols
from opcheck.cases.support import Form, Support
from opcheck.errors import UsageError
from opcheck.spec.model import Spec, base_name, grouped
from opcheck.spec.shape_functions import UNKNOWN

SUFFIXES = ("", "_", "_grad", "_double_grad", "_shape", "__shape")
_SHAPE_FUNCTION = "the shape function"


@dataclass(frozen=True)
class Kernels:
    selected: dict[str, Binding]  # the spec's other kernels, by name
    forward: Binding | None
    inplace: Binding | None
    gradient: Binding | None
    second_gradient: Binding | None
    inference: Binding | None
    inplace_inference: Binding | None

    def chosen(self, spec: Spec, case: Case) -> Binding | None:
        """The kernel that the attributes select, or the only one that there is."""
        wanted = (kernel for name, kernel in self.selected.items() if call_of(spec, case).holds(spec.kernels[name]))
        return next(wanted, self.forward or next(iter(self.selected.values()), None))


def _form(*bindings: Binding | None) -> Form | None:
    present = [binding for binding in bindings if binding]
    return Form(frozenset(name for binding in present for name in binding.by_name)) if present else None


class FunctionBackend(Backend):
    validates = False

    def __init__(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        self.functions = functions
        self._kernels: dict[str, Kernels] = {}

    def locate(self, name: str) -> str:
        """How a message names one of the functions."""
        return name

    def support(self, spec: Spec) -> Support:
        bindings = [self._bind(spec, self._name(spec, suffix), suffix) for suffix in SUFFIXES]
        selected = {name: kernel for name in spec.kernels if (kernel := self._bind(spec, name, ""))}
        kernels = self._kernels[spec.op] = Kernels(selected, *bindings)
        forward, inplace = _form(kernels.forward, *selected.values()), _form(kernels.inplace)
        backward = [_form(kernels.gradient), _form(kernels.second_gradient)]
        if first_pass := forward or inplace:
            # An optional input is varied if the forward kernel takes it: the backward one may not need it.
            optional = {tensor.name for tensor in spec.inputs if tensor.optional}
            backward = [form and Form(first_pass.arguments & (form.arguments | optional)) for form in backward]
        # An attribute without a default has no value to stay at.
        required = {attr.name for attr in spec.attrs if attr.required}
        backward = [form and Form(form.arguments | required) for form in backward]
        support = Support(forward, inplace, backward[0], backward[1], validates=self.validates)
        rules = [(form := _form(rule)) and Form(form.arguments | required) for rule in bindings[-2:]]
        return replace(support, inference=rules[0], inplace_inference=rules[1], inferences=(_SHAPE_FUNCTION,))

    def _bind(self, spec: Spec, name: str | None, suffix: str) -> Binding | None:
        if name is None or name not in self.functions:
            return None
        if (suffix in ("_", "__shape") and not spec.inplace) or ("grad" in suffix and not spec.backward):
            return None
        try:
            if "grad" in suffix:
                return self._bind_gradient(spec, self.functions[name], second_order=suffix == "_double_grad")
            binding = Binding.forward(self.functions[name], spec, list(spec.extra_defaults))
            for attr in spec.attrs:
                if attr.required and attr.name not in binding.by_name and "shape" not in suffix:
                    raise ValueError(f"it must take '{attr.name}', which has no default")
            return binding
        except ValueError as error:
            raise UsageError(f"{self.locate(name)}: {error} ({spec.op} is {spec.signature})") from None

    def _name(self, spec: Spec, suffix: str) -> str | None:
        return next((op + suffix for op in (spec.op, *spec.aliases) if op + suffix in self.functions), None)

    def _bind_gradient(self, spec: Spec, function: Callable[..., Any], second_order: bool) -> Binding:
        outputs = [output.name for output in spec.outputs]
        names = [*spec.arguments, *spec.extra_defaults, *outputs]
        names += [gradient_name(gradient_name(name)) for name in spec.inputs_by_name] if second_order else []
        binding = Binding(function, [], names + [gradient_name(name) for name in outputs])
        has_forward = self._name(spec, "") or any(name in self.functions for name in spec.kernels)
        if set(outputs) & set(binding.by_name) and not (has_forward or self._name(spec, "_")):
            raise ValueError(f"it takes the output of a function {spec.op}, and there is none")
        return binding

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        return self._run_forward(spec, case, tensors, case.inplace)

    def _run_forward(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool) -> dict[str, Any]:
        kernels = self._kernels[spec.op]
        kernel = kernels.inplace if inplace else kernels.chosen(spec, case)
        assert kernel is not None
        result = kernel(_arguments(spec, case, tensors))
        if inplace and result is None and spec.inplace:
            result = tensors[spec.inplace]
        return outputs_by_key(spec, result)

    def infer(self, spec: Spec, case: Case, source: str) -> Claim:
        kernels = self._kernels[spec.op]
        rule = kernels.inplace_inference if case.inplace else kernels.inference
        assert rule is not None
        result = rule(_arguments(spec, case, {key: without_symbols(told) for key, told in case.declared.items()}))
        is_single = len(spec.outputs) == 1 or _is_shape(result)
        shapes = outputs_by_key(spec, (result,) if is_single and not spec.outputs[0].is_list else result)
        for key, shape in shapes.items():
            if not _is_shape(shape):
                raise TypeError(f"the shape of {key} must be a tuple of integers, and is {shape!r}")
        return Claim(source, {key: tuple(UNKNOWN if n is None else int(n) for n in s) for key, s in shapes.items()})

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        kernel = self._kernels[spec.op].gradient
        outputs, result = self._run_backward(kernel, spec, case, tensors, upstream, {})
        return outputs, _gradients_by_key(spec, case, result, with_upstream=False)

    def second_gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors, directions: Tensors
    ) -> dict[str, Any]:
        kernel = self._kernels[spec.op].second_gradient
        # The kernel takes a direction for every input, also where a saved case follows only some.
        every = {key: directions.get(key, np.zeros_like(tensors[key])) for key in case.differentiable}
        named = {gradient_name(gradient_name(name)): value for name, value in grouped(every, spec.inputs).items()}
        _, result = self._run_backward(kernel, spec, case, tensors, upstream, named)
        return _gradients_by_key(spec, case, result, with_upstream=True)

    def _run_backward(
        self, kernel: Binding | None, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors, more: dict[str, Any]
    ) -> tuple[dict[str, Any], Any]:
        assert kernel is not None
        kernels = self._kernels[spec.op]
        outputs: dict[str, Any] = {}
        if kernels.forward or kernels.selected:
            outputs = self._run_forward(spec, case, tensors, inplace=False)
        elif kernels.inplace and not set(kernel.by_name).isdisjoint(spec.outputs_by_name):
            outputs = self._run_forward(spec, case, {key: v.copy() for key, v in tensors.items()}, inplace=True)
        saved = {key: self.array(value) for key, value in outputs.items()}
        before = {key: value.tobytes() for key, value in saved.items()}
        arguments = _arguments(spec, case, tensors) | grouped(saved, spec.outputs)
        arguments |= {gradient_name(name): value for name, value in grouped(upstream, spec.outputs).items()}
        result = kernel(arguments | more)
        for key, value in saved.items():
            if value.tobytes() != before[key]:
                raise MalformedError("mutation", f"the backward kernel changed {key}, which the caller still holds")
        return outputs, result


def _arguments(spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
    return spec.extra_defaults | spec.defaults | case.attrs | grouped(tensors, spec.inputs)


def _is_shape(value: Any) -> bool:
    return isinstance(value, tuple | list | np.ndarray) and all(n is None or isinstance(n, Integral) for n in value)


def _gradients_by_key(spec: Spec, case: Case, result: Any, with_upstream: bool) -> dict[str, Any]:
    upstream = list(case.upstream) if with_upstream else []
    inputs, outputs = (list(dict.fromkeys(map(base_name, keys))) for keys in (case.differentiable, upstream))
    values = list(result) if isinstance(result, tuple | list) else [result]
    is_one_list = len(inputs + outputs) == 1 and spec.input(inputs[0]).is_list
    if is_one_list and not (len(values) == 1 and isinstance(values[0], tuple | list)):
        values = [values]
    names = inputs + outputs
    if len(values) != len(names):
        # An absent optional input may be skipped, or keep its place.
        names = [t.name for t in spec.inputs if t.name in inputs or (t.optional and t.name not in case.inputs)]
        names += outputs
    if len(values) != len(names):
        count = f"{len(values)} gradient{'s' * (len(values) != 1)}"
        expected = ", ".join(inputs + [gradient_name(name) for name in outputs])
        raise MalformedError("shape", f"returned {count}, expected one each for {expected}")
    by_name = dict(zip(names, values, strict=True))
    gradients = {}
    for key in case.wanted_gradients + upstream:
        name, _, member = key.partition(".")
        members = by_name[name]
        if member and not (isinstance(members, tuple | list) and int(member) < len(members)):
            raise MalformedError("shape", f"returned no gradient for {name}[{member}]")
        gradients[key] = members[int(member)] if member else members
    return gradients
