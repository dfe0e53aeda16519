"""The Paddle dialect, which is its public Python API, and the rules of its releases."""

import operator
import re
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy.random  # Paddle 2.6.2 crashes if this is imported after it
import paddle

from opcheck.backends.frameworks.dialect import Dialect, detached
from opcheck.backends.frameworks.framework import Function, OpBinding, operator_of, promotion_table
from opcheck.cases.support import common_dtype
from opcheck.core import dtypes
from opcheck.spec.model import Spec
from opcheck.spec.patterns import Pattern
from opcheck.spec.records import Prototype

__all__ = ["IS_VERSION_2", "LEGACY", "PaddleApi", "legacy_name", "numpy", "paddle"]

LEGACY = "_legacy_C_ops."
_RELEASE = tuple(int(part) for part in paddle.__version__.split(".")[:2])  # a development build is 0.0.0
IS_VERSION_2 = _RELEASE[0] == 2
_CONVENTIONS = {
    "truncating-divide": dtypes.INTEGERS if IS_VERSION_2 else (),
    **dict.fromkeys(("round-half-away", "unshared-ties"), dtypes.FLOATS if (0, 0) < _RELEASE < (3, 3) else ()),
}
# The results whose documented dtype is not the spec's, by function.
_OUTPUT_DTYPES = {
    "sum": {("out", name): name for name in ("int8", "int16", "uint8")},
    "prod": {("out", name): name for name in dtypes.INTEGERS},
    "cumprod": {("out", name): name for name in ("int8", "int16", "int32", "uint8")},
    "ldexp": {("out", name): "float32" for name in dtypes.HALVES},
}


def legacy_name(spec: Spec) -> str | None:
    return next((alias for alias in spec.compatibility.aliases if hasattr(paddle._legacy_C_ops, alias)), None)


class PaddleApi(Dialect):
    functions = Dialect.functions | {"detached": detached}

    def __init__(self) -> None:
        super().__init__("paddle", paddle)

    def find(self, name: str) -> Any:
        """An in-place form is a method of tensors, except for the activations that have no method."""
        method = super().find(f"Tensor.{name.rpartition('.')[2]}") if name.endswith("_") else None
        return method if method is not None or re.fullmatch(r"\w+_", name) else super().find(name)

    def caller(self, target: Any, pattern: Pattern, prototype: Prototype) -> Function:
        def listed(value: Any) -> Any:
            return list(value) if type(value) is tuple else value

        return lambda *args, **kwargs: target(*map(listed, args), **{k: listed(v) for k, v in kwargs.items()})

    def bind(self, spec: Spec) -> OpBinding:
        binding = super().bind(spec) if spec.has_calls("paddle") else self._by_name(spec)
        binding = binding.with_rules(spec, _OUTPUT_DTYPES, _CONVENTIONS)
        legacy = getattr(paddle._legacy_C_ops, legacy_name(spec) or "", None)
        if legacy and spec.compatibility.extra and spec.elementwise:
            binding = replace(binding, with_extra=lambda *tensors, **attrs: legacy(*tensors, *chain(*attrs.items())))
        if legacy and spec.axis_attr:
            binding = replace(binding, with_axis=lambda x, y, axis: legacy(x, y, "axis", axis))
        return _with_operator(binding, name) if (name := operator_of(spec)) else binding

    def _by_name(self, spec: Spec) -> OpBinding:
        """Specs follow Paddle's signatures, so its function of the same name is trusted with their attributes."""
        found = (self.find(home + spec.op) for home in ("nn.functional.", "", "linalg.", "Tensor."))
        function, inplace = next(filter(callable, found), None), self.find(f"Tensor.{spec.op}_")
        lacks = tuple(name for name in spec.named_arguments if not self.accepts(function or inplace, name))
        return OpBinding(function, inplace, tuple(name for name in lacks if name != spec.axis_attr))


def _with_operator(binding: OpBinding, name: str) -> OpBinding:
    sides = ("y",) if IS_VERSION_2 and name in ("floordiv", "mod") else ("x", "y")
    binding = replace(binding, with_scalar=getattr(operator, name), scalar_operands=sides)
    if name == "pow":
        return replace(binding, with_scalar=_power, promotions=promotion_table(_promote, ("int32", "int64")))
    if name in ("add", "sub", "mul") or (name == "truediv" and not IS_VERSION_2):
        return replace(binding, promotions=promotion_table(_promote, true_division=name == "truediv"))
    return binding


def _power(x: Any, y: Any) -> Any:
    return paddle.pow(x, y) if paddle.is_tensor(x) else x**y


def _promote(one: str, other: str) -> str | None:
    """Tensors are promoted between floats (since 3.0) and to complex; integers only beside a Python float."""
    if other == "float":
        return "float32"
    pair = {one, other}
    if pair <= set(dtypes.FLOATS):
        return None if IS_VERSION_2 else common_dtype(one, other)
    is_complex = bool(pair & set(dtypes.COMPLEX)) and pair <= {"float32", "float64", *dtypes.COMPLEX}
    return common_dtype(one, other) if is_complex else None
