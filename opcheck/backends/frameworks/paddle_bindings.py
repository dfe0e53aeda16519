"""How each op is called in Paddle. An op that is not listed is looked up by name, with the spec's attributes."""

import inspect
import operator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy.random  # Paddle 2.6.2 crashes if this is imported after it
import paddle

from opcheck import dtypes
from opcheck.backends.frameworks import bindings
from opcheck.backends.frameworks.framework import Function, OpBinding, promotion_table
from opcheck.cases.support import common_dtype
from opcheck.spec.model import Spec

__all__ = ["IS_VERSION_2", "bind", "legacy_name", "paddle"]

IS_VERSION_2 = paddle.__version__.startswith("2.")  # a development build is 0.0.0
_EPSILON = float(numpy.float32(1e-6))  # the spec's default, which is a float32 value
_OPERATORS: dict[str, Function] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "pow": lambda x, y: paddle.pow(x, y) if paddle.is_tensor(x) else x**y,
}


def legacy_name(spec: Spec) -> str | None:
    return next((alias for alias in spec.aliases if hasattr(paddle._legacy_C_ops, alias)), None)


def bind(spec: Spec) -> OpBinding:
    if binding := bindings.listed("paddle").get(spec.op):
        return binding
    differences = dict(_DIFFERENCES.get(spec.op, {}))
    legacy = getattr(paddle._legacy_C_ops, legacy_name(spec) or "", None)
    if legacy and spec.extra and spec.elementwise:
        differences["with_extra"] = lambda *tensors, **attrs: legacy(*tensors, *chain.from_iterable(attrs.items()))
    if spec.axis_attr and legacy:
        differences |= {"with_axis": lambda x, y, axis: legacy(x, y, "axis", axis), "lacks": ()}
    if spec.op in _OPERATORS:
        sides = ("y",) if IS_VERSION_2 and spec.op in ("floor_divide", "remainder") else ("x", "y")
        differences |= {"with_scalar": _OPERATORS[spec.op], "scalar_operands": sides}
    return replace(_by_name(spec), **differences)


def _by_name(spec: Spec) -> OpBinding:
    homes = (paddle.nn.functional, paddle, paddle.linalg, paddle.Tensor)
    function = next(filter(callable, (getattr(home, spec.op, None) for home in homes)), None)
    inplace = getattr(paddle.Tensor, f"{spec.op}_", None)
    try:
        parameters = inspect.signature(function or inplace).parameters  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return OpBinding(function, inplace)
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return OpBinding(function, inplace)
    return OpBinding(function, inplace, tuple(name for name in spec.named_arguments if name not in parameters))


def _promote(one: str, other: str) -> str | None:
    """Tensors are promoted between floats (since 3.0) and to complex; integers only beside a Python float."""
    if other == "float":
        return "float32"
    pair = {one, other}
    if pair <= set(dtypes.FLOATS):
        return None if IS_VERSION_2 else common_dtype(one, other)
    is_complex = bool(pair & set(dtypes.COMPLEX)) and pair <= {"float32", "float64", *dtypes.COMPLEX}
    return common_dtype(one, other) if is_complex else None


def _fill(x: Any, value: complex = 0) -> Any:
    if isinstance(value, complex):
        raise NotImplementedError("fill_ is documented to take an int or a float")
    return x.fill_(value)


def _rms_norm(x: Any, weight: Any = None, epsilon: float = _EPSILON) -> Any:
    return paddle.nn.functional.rms_norm(x, x.shape[-1:], weight, epsilon)


def _fft_c2c(x: Any, axes: list[int], normalization: str, forward: bool) -> Any:
    return (paddle.fft.fftn if forward else paddle.fft.ifftn)(x, axes=axes, norm=normalization)


def _fft_r2c(x: Any, axes: list[int], normalization: str, forward: bool, onesided: bool) -> Any:
    if not onesided:
        return _fft_c2c(x, axes, normalization, forward)
    return (paddle.fft.rfftn if forward else paddle.fft.ihfftn)(x, axes=axes, norm=normalization)


def _fft_c2r(x: Any, axes: list[int], normalization: str, forward: bool, last_dim_size: int = 0) -> Any:
    lengths = [*(x.shape[axis] for axis in axes[:-1]), last_dim_size] if last_dim_size else None
    return (paddle.fft.hfftn if forward else paddle.fft.irfftn)(x, s=lengths, axes=axes, norm=normalization)


_PROMOTING = {"promotions": promotion_table(_promote)}
_INTEGER_DIVISION: dict[str, Any] = (
    {"variants": dict.fromkeys(dtypes.INTEGERS, "truncating-divide")}
    if IS_VERSION_2
    else {"promotions": promotion_table(_promote, true_division=True)}
)
_DIFFERENCES: dict[str, dict[str, Any]] = {
    "add": _PROMOTING,
    "subtract": _PROMOTING,
    "multiply": _PROMOTING,
    "divide": _INTEGER_DIVISION,
    # pow_ takes only a Python exponent.
    "pow": {"inplace": None, "promotions": promotion_table(_promote, ("int32", "int64"))},
    "minus": {"function": getattr(paddle._legacy_C_ops, "minus", None)},
    "lerp": {"with_scalar": lambda x, y, weight: paddle.lerp(x, y, float(weight)), "scalar_operands": ("weight",)},
    "fill": {"inplace": _fill},
    "fill_diagonal": {"inplace": lambda x, value=0, **attrs: x.fill_diagonal_(value, **attrs)},
    # Documented: only bool and int32 are widened.
    "sum": {"output_dtypes": {("out", name): name for name in ("int8", "int16", "uint8")}},
    "topk": {"function": lambda x, k=1, **attrs: paddle.topk(x, k, **attrs)},
    "rms_norm": {"function": _rms_norm if hasattr(paddle.nn.functional, "rms_norm") else None, "lacks": ()},
    "fft_c2c": {"function": _fft_c2c},
    "fft_r2c": {"function": _fft_r2c},
    "fft_c2r": {"function": _fft_c2r},
}
