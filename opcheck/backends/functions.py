"""Kernels that are plain NumPy functions, found by name: `OP`, `OP_`, `OP_grad`, `OP_double_grad` and `OP_shape`."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from opcheck.backends.base import Backend, MalformedError, Tensors, outputs_by_key, with_overwritten
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case, call_of, case_dtype, gradient_name
from opcheck.cases.declared import without_symbols
from opcheck.cases.limits import Imposed, Limits
from opcheck.cases.support import Form, Support
from opcheck.core import dtypes
from opcheck.core.arrays import integer_range
from opcheck.core.declaration import EVERY_OP
from opcheck.core.errors import UsageError
from opcheck.spec.calling import SUFFIXES, Binding
from opcheck.spec.model import Spec, base_name, grouped
from opcheck.spec.rules import MISFITS, evaluate
from opcheck.spec.shape_functions import UNKNOWN

_SHAPE_FUNCTION = "the shape function"
_SEED = "seed"  # a random op's kernel that names it gets a new one for each call, and its backward the same


@dataclass(frozen=True)
class Kernels:
    selected: dict[str, Binding]  # the spec's other kernels, by name
    forward: Binding | None
    inplace: Binding | None
    gradient: Binding | None
    second_gradient: Binding | None
    inference: Binding | None
    inplace_inference: Binding | None

    @property
    def functions(self) -> list[Callable[..., Any]]:
        return [one.function for one in (self.forward, self.inplace, self.gradient, *self.selected.values()) if one]

    def chosen(self, spec: Spec, case: Case) -> Binding | None:
        """The kernel that the attributes select, or the only one that there is."""
        if not self.selected:
            return self.forward
        wanted = (
            kernel
            for name, kernel in self.selected.items()
            if call_of(spec, case).holds(spec.compatibility.kernels[name])
        )
        return next(wanted, self.forward or next(iter(self.selected.values()), None))


def limits_of(spec: Spec, check: str, declarations: Mapping[str, Mapping[str, Any]], imposed: Imposed) -> Limits:
    """The forward kernel's declared keys, then the backward kernel's, then the imposed ones. Later ones win."""
    suffixes = ("_", "", "_grad", "_double_grad")[: {"grad": 3, "grad2": 4}.get(check, 2)]
    names = [EVERY_OP, *spec.compatibility.kernels, *(name + suffix for suffix in suffixes for name in spec.names)]
    keys: dict[str, Any] = {}
    for own in (declarations[name] for name in names if name in declarations and imposed.trusts_kernel):
        joined = {key: sorted({*keys.get(key, ()), *own[key]}) for key in ("overwrites", "conventions") if key in own}
        keys |= {**own, **joined}
    try:
        return Limits.of(spec, keys | dict(imposed.keys), imposed.shapes)
    except ValueError as error:
        raise UsageError(f"the limits of {spec.op}: {error}") from None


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
        selected = {name: kernel for name in spec.compatibility.kernels if (kernel := self._bind(spec, name, ""))}
        kernels = self._kernels[spec.op] = Kernels(selected, *bindings)
        forward, inplace = _form(kernels.forward, *selected.values()), _form(kernels.inplace)
        backward = [_form(kernels.gradient), _form(kernels.second_gradient)]
        if first_pass := forward or inplace:
            # An optional input is varied if the forward kernel takes it: the backward one may not need it.
            optional = {tensor.name for tensor in spec.inputs if tensor.optional}
            backward = [form and Form(first_pass.arguments & (form.arguments | optional)) for form in backward]
        # An attribute without a default is always varied.
        required = {attr.name for attr in spec.attrs if attr.required}
        backward = [form and Form(form.arguments | required) for form in backward]
        filled = [one.by_name for one in (kernels.forward, *selected.values()) if one]
        buffers = [name for name in spec.outputs_by_name if any(name in names for names in filled)]
        buffers += [name for name in _gradient_names(spec) if kernels.gradient and name in kernels.gradient.by_name]
        support = Support(forward, inplace, backward[0], backward[1], validates=self.validates, buffers=tuple(buffers))
        support = replace(support, dtypes=dtypes.KNOWN)
        if forward and (name := spec.dtype_attr) and name not in forward.arguments:
            # A buffer tells the kernel which dtype to make. Without either, it makes the default.
            told = replace(support, forward=Form(forward.arguments | {name}))
            support = told if buffers else replace(support, dtypes=(spec.defaults[name],))
        rules = [(form := _form(rule)) and Form(form.arguments | required) for rule in bindings[-2:]]
        return replace(support, inference=rules[0], inplace_inference=rules[1], inferences=(_SHAPE_FUNCTION,))

    def _bind(self, spec: Spec, name: str | None, suffix: str) -> Binding | None:
        if name is None or name not in self.functions:
            return None
        if (suffix in ("_", "__shape") and not spec.prototype.inplace) or (
            "grad" in suffix and not spec.gradient.backward
        ):
            return None
        try:
            if "grad" in suffix:
                return self._bind_gradient(spec, self.functions[name], second_order=suffix == "_double_grad")
            more = [*spec.extra_defaults, *[_SEED] * spec.is_random, *(() if suffix else spec.outputs_by_name)]
            binding = Binding.forward(self.functions[name], spec, more)
            for attr in spec.attrs:
                if attr.required and attr.name not in binding.by_name and "shape" not in suffix:
                    raise ValueError(f"it must take '{attr.name}', which has no default")
            return binding
        except ValueError as error:
            raise UsageError(f"{self.locate(name)}: {error} ({spec.op} is {spec.prototype.text})") from None

    def _name(self, spec: Spec, suffix: str) -> str | None:
        return next((op + suffix for op in spec.names if op + suffix in self.functions), None)

    def _bind_gradient(self, spec: Spec, function: Callable[..., Any], second_order: bool) -> Binding:
        outputs = [output.name for output in spec.outputs]
        names = [*spec.arguments, *spec.extra_defaults, *[_SEED] * spec.is_random, *outputs]
        names += (
            [gradient_name(gradient_name(name)) for name in spec.inputs_by_name]
            if second_order
            else _gradient_names(spec)
        )
        binding = Binding(function, [], names + [gradient_name(name) for name in outputs])
        has_forward = self._name(spec, "") or any(name in self.functions for name in spec.compatibility.kernels)
        if set(outputs) & set(binding.by_name) and not (has_forward or self._name(spec, "_")):
            raise ValueError(f"it takes the output of a function {spec.op}, and there is none")
        return binding

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        return self.run_forward(spec, case, tensors, case.inplace)

    def run_forward(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool) -> dict[str, Any]:
        kernels = self._kernels[spec.op]
        kernel = kernels.inplace if inplace else kernels.chosen(spec, case)
        assert kernel is not None
        arguments, buffers = _arguments(spec, case, tensors), {}
        if kernel.by_name and not spec.outputs_by_name.keys().isdisjoint(kernel.by_name):
            buffers = {name: v for name, v in grouped(tensors, spec.outputs).items() if name in kernel.by_name}
            arguments |= buffers
        result = kernel(arguments)
        if inplace:
            result = with_overwritten(spec, result, tensors)
        if buffers and spec.has_unknown_lengths:
            if result is None:
                raise MalformedError("shape", "returned None, expected the part of the buffer that it has filled")
        elif buffers and (result is None or not kernel.optional.issuperset(buffers)):
            result = _beside_buffers(spec, result, buffers)
        return outputs_by_key(spec, result)

    def held(self, result: Any) -> Any:
        """A forward result as the backward kernel gets it."""
        return self.array(result)

    def copy(self, tensor: Any) -> Any:
        return tensor.copy()

    def spared(self, tensors: Tensors) -> dict[str, Any]:
        """The tensors, with copies of those that the kernel declares it overwrites."""
        if not self.limits.overwrites:
            return dict(tensors)
        return {key: self.copy(v) if base_name(key) in self.limits.overwrites else v for key, v in tensors.items()}

    def infer(self, spec: Spec, case: Case, source: str) -> Claim | None:
        kernels = self._kernels[spec.op]
        rule = kernels.inplace_inference if case.inplace else kernels.inference
        if rule is None:
            return None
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
        given = {key: tensors[name] for key in case.inputs if (name := gradient_name(key)) in tensors}
        buffers = {gradient_name(name): value for name, value in grouped(given, spec.inputs).items()}
        outputs, result = self._run_backward(kernel, spec, case, tensors, upstream, buffers)
        returned = {} if given and result is None else _gradients_by_key(spec, case, result, with_upstream=False)
        return outputs, {key: given.get(key, returned.get(key)) for key in case.wanted_gradients}

    def second_gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors, directions: Tensors
    ) -> dict[str, Any]:
        kernel = self._kernels[spec.op].second_gradient
        # The kernel takes a direction for every input, also where a saved case follows only some.
        every = {key: directions.get(key, self.tensor(np.zeros_like(case.inputs[key]))) for key in case.differentiable}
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
            outputs = self.run_forward(spec, case, self.spared(tensors), inplace=False)
        elif kernels.inplace and not set(kernel.by_name).isdisjoint(spec.outputs_by_name):
            outputs = self.run_forward(spec, case, {key: self.copy(v) for key, v in tensors.items()}, inplace=True)
        saved = self.spared({key: self.held(value) for key, value in outputs.items()})
        before = {k: self.array(v).tobytes() for k, v in saved.items() if base_name(k) not in self.limits.overwrites}
        arguments = _arguments(spec, case, tensors) | grouped(saved, spec.outputs)
        arguments |= {gradient_name(name): value for name, value in grouped(upstream, spec.outputs).items()}
        result = kernel(arguments | more)
        for key, bits in before.items():
            if self.array(saved[key]).tobytes() != bits:
                raise MalformedError("mutation", f"the backward kernel changed {key}, which the caller still holds")
        return outputs, result


def _arguments(spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
    return {_SEED: case.seed} | spec.extra_defaults | spec.arguments_of(tensors, _attributes(spec, case))


def _attributes(spec: Spec, case: Case) -> dict[str, Any]:
    """With each default as a number that a kernel can use as it is."""
    attrs = {**spec.defaults, **case.attrs}
    for attr in spec.attrs:
        if attr.default_means and attrs[attr.name] == attr.default:
            with suppress(*MISFITS):  # in an invalid call
                attrs[attr.name] = evaluate(attr.default_means, call_of(spec, case))
        is_unbounded = attr.kind == "scalar" and attr.default in (-math.inf, math.inf) and attr.name not in case.attrs
        if is_unbounded and (dtype := case_dtype(spec, case)) in dtypes.INTEGERS:
            attrs[attr.name] = integer_range(dtype)[attr.default > 0]
    return attrs


def _gradient_names(spec: Spec) -> list[str]:
    return [gradient_name(name) for name in spec.inputs_by_name]


def _beside_buffers(spec: Spec, result: Any, buffers: dict[str, Any]) -> Any:
    """The outputs of a kernel that fills some: the others it returns, with the buffers or without."""
    others = [output.name for output in spec.outputs if output.name not in buffers]
    values = [] if result is None or not others else list(result) if isinstance(result, tuple) else [result]
    is_whole = len(values) == len(spec.outputs) or (len(values) == 1 and any(values[0] is b for b in buffers.values()))
    by_name = dict(zip(spec.outputs_by_name if is_whole else others, values, strict=False)) | buffers
    ordered = tuple(by_name.get(name) for name in spec.outputs_by_name)
    return ordered if len(ordered) > 1 else ordered[0]


def _is_shape(value: Any) -> bool:
    return isinstance(value, tuple | list | np.ndarray) and all(n is None or isinstance(n, Integral) for n in value)


def _with_absent_inputs(spec: Spec, case: Case, inputs: list[str], count: int) -> list[str]:
    """An absent optional input may be skipped, or keep its place. A kernel need not know of those at the end."""
    places = [t for t in spec.inputs if t.name in inputs or (t.optional and t.name not in case.inputs)]
    of_floats = [t for t in places if not t.dtypes or not set(t.dtypes).isdisjoint(dtypes.INEXACT)]
    for tensors in (places, of_floats):
        names = [tensor.name for tensor in tensors[: max(count, 0)]]
        if len(names) == count and set(inputs) <= set(names):
            return names
    return inputs


def _gradients_by_key(spec: Spec, case: Case, result: Any, with_upstream: bool) -> dict[str, Any]:
    upstream = list(case.upstream) if with_upstream else []
    inputs, outputs = (list(dict.fromkeys(map(base_name, keys))) for keys in (case.differentiable, upstream))
    values = list(result) if isinstance(result, tuple | list) else [result]
    is_one_list = len(inputs + outputs) == 1 and spec.input(inputs[0]).is_list
    if is_one_list and not (len(values) == 1 and isinstance(values[0], tuple | list)):
        values = [values]
    names = inputs + outputs
    if len(values) != len(names):
        names = _with_absent_inputs(spec, case, inputs, len(values) - len(outputs)) + outputs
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
