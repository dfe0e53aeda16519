"""Kernels that are plain NumPy functions, found by name: `OP`, `OP_`, `OP_grad` and `OP_double_grad`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from opcheck.backends.base import Backend, MalformedError, Tensors, outputs_by_key
from opcheck.calling import Binding
from opcheck.cases.case import Case, gradient_name
from opcheck.cases.support import Form, Support
from opcheck.errors import UsageError
from opcheck.spec.model import Spec, base_name, grouped

SUFFIXES = ("", "_", "_grad", "_double_grad")


@dataclass(frozen=True)
class Kernels:
    forward: Binding | None
    inplace: Binding | None
    gradient: Binding | None
    second_gradient: Binding | None


class FunctionBackend(Backend):
    validates = False

    def __init__(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        self.functions = functions
        self._kernels: dict[str, Kernels] = {}

    def locate(self, name: str) -> str:
        """How a message names one of the functions."""
        return name

    def support(self, spec: Spec) -> Support:
        kernels = self._kernels[spec.op] = Kernels(*(self._bind(spec, suffix) for suffix in SUFFIXES))
        forward, inplace, *backward = (
            Form(frozenset(binding.by_name)) if binding else None for binding in vars(kernels).values()
        )
        if first_pass := forward or inplace:
            # An optional input is varied if the forward kernel takes it: the backward one may not need it.
            optional = {tensor.name for tensor in spec.inputs if tensor.optional}
            backward = [form and Form(first_pass.arguments & (form.arguments | optional)) for form in backward]
        # An attribute without a default has no value to stay at.
        required = {attr.name for attr in spec.attrs if attr.required}
        backward = [form and Form(form.arguments | required) for form in backward]
        return Support(forward, inplace, backward[0], backward[1], validates=self.validates)

    def _bind(self, spec: Spec, suffix: str) -> Binding | None:
        name = self._name(spec, suffix)
        if name is None or (suffix == "_" and not spec.inplace) or ("grad" in suffix and not spec.backward):
            return None
        try:
            if "grad" in suffix:
                return self._bind_gradient(spec, self.functions[name], second_order=suffix == "_double_grad")
            binding = Binding.forward(self.functions[name], spec)
            for attr in spec.attrs:
                if attr.required and attr.name not in binding.by_name:
                    raise ValueError(f"it must take '{attr.name}', which has no default")
            return binding
        except ValueError as error:
            raise UsageError(f"{self.locate(name)}: {error} ({spec.op} is {spec.signature})") from None

    def _name(self, spec: Spec, suffix: str) -> str | None:
        return next((op + suffix for op in (spec.op, *spec.aliases) if op + suffix in self.functions), None)

    def _bind_gradient(self, spec: Spec, function: Callable[..., Any], second_order: bool) -> Binding:
        outputs = [output.name for output in spec.outputs]
        names = [*spec.arguments, *outputs]
        names += [gradient_name(gradient_name(name)) for name in spec.inputs_by_name] if second_order else []
        binding = Binding(function, [], names + [gradient_name(name) for name in outputs])
        if set(outputs) & set(binding.by_name) and not (self._name(spec, "") or self._name(spec, "_")):
            raise ValueError(f"it takes the output of a function {spec.op}, and there is none")
        return binding

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        return self._run_forward(spec, case, tensors, case.inplace)

    def _run_forward(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool) -> dict[str, Any]:
        kernels = self._kernels[spec.op]
        kernel = kernels.inplace if inplace else kernels.forward
        assert kernel is not None
        result = kernel(spec.defaults | case.attrs | grouped(tensors, spec.inputs))
        if inplace and result is None and spec.inplace:
            result = tensors[spec.inplace]
        return outputs_by_key(spec, result)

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
        if kernels.forward:
            outputs = self._run_forward(spec, case, tensors, inplace=False)
        elif kernels.inplace and not set(kernel.by_name).isdisjoint(spec.outputs_by_name):
            outputs = self._run_forward(spec, case, {key: v.copy() for key, v in tensors.items()}, inplace=True)
        saved = {key: self.array(value) for key, value in outputs.items()}
        before = {key: value.tobytes() for key, value in saved.items()}
        arguments = spec.defaults | case.attrs | grouped(tensors, spec.inputs) | grouped(saved, spec.outputs)
        arguments |= {gradient_name(name): value for name, value in grouped(upstream, spec.outputs).items()}
        result = kernel(arguments | more)
        for key, value in saved.items():
            if value.tobytes() != before[key]:
                raise MalformedError("mutation", f"the backward kernel changed {key}, which the caller still holds")
        return outputs, result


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
