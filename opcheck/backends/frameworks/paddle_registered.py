"""Paddle's ops as they are registered, called through `_C_ops`, below the Python API."""

from collections.abc import Callable
from functools import cache
from typing import Any

from opcheck.backends.frameworks.framework import Function, OpBinding
from opcheck.backends.frameworks.paddle_api import paddle
from opcheck.core.errors import UsageError
from opcheck.spec.model import Spec
from opcheck.spec.records import Attr

# The Python API counts these axes from the front, and the ops kill the process on any other.
_WITHOUT_NEGATIVE_AXES = ("fft_c2c", "fft_r2c", "fft_c2r")
# The op returns the sorted values too, wants a padding for each of four sides, or wants a place.
_UNLIKE_THEIR_SPECS = ("argsort", "fold", "full_like", "unfold")


@cache
def _parameters() -> dict[str, list[str]]:
    return dict(paddle.base.core.eager.ops.get_core_ops_args_info())


def registered_binding(spec: Spec) -> OpBinding:
    """Empty unless the spec has every argument: one that is left out kills the process."""
    if spec.definition.reference and spec.op in _UNLIKE_THEIR_SPECS:
        return OpBinding()
    name, own = spec.compatibility.registry_name or spec.op, [one for one in spec.arguments if one != spec.axis_attr]
    listed = _parameters().get(name) or _parameters().get(f"{name}_") or []
    if set(listed) > set(own) and spec.definition.reference is None:
        missing = ", ".join(one for one in listed if one not in own)
        raise UsageError(f"{spec.origin}: this Paddle's {name} takes {', '.join(listed)}; `args` lacks {missing}")
    # The wheel's list lacks some ops, and for others has the sparse op.
    # A spec without a reference has the registry's arguments.
    is_listed = set(listed) == set(own)
    if not (is_listed or spec.definition.reference is None or (not listed and own == list(spec.inputs_by_name))):
        return OpBinding()
    functions = (getattr(paddle._C_ops, form, None) for form in (name, f"{name}_"))
    function, inplace = (op and _calling(op, spec, listed if is_listed else own) for op in functions)
    return OpBinding(function, inplace, lacks=(spec.axis_attr,) if spec.axis_attr else ())


def _calling(op: Function, spec: Spec, parameters: list[str]) -> Function:
    required = [tensor.name for tensor in spec.inputs if not tensor.optional]

    def call(*tensors: Any, **named: Any) -> Any:
        given = spec.defaults | dict(zip(required, tensors, strict=True)) | named
        if spec.op in _WITHOUT_NEGATIVE_AXES:
            given["axes"] = [axis % len(tensors[0].shape) for axis in given["axes"]]
        values = [
            _converted(spec.attrs_by_name[name], given[name]) if name in spec.attrs_by_name else given.get(name)
            for name in parameters
        ]
        return op(*values)

    return call


def _converted(attr: Attr, value: Any) -> Any:
    conversions: dict[str, Callable[[Any], Any]] = {
        "DataType": _data_type,
        "Place": lambda _: paddle.framework._current_expected_place(),
        "str[]": lambda text: text.split(",") if text else [],
        "bool[]": lambda flags: list(map(bool, flags)),
    }
    if attr.type_name in conversions:
        return conversions[attr.type_name](value)
    return list(value) if isinstance(value, tuple) else value


def _data_type(name: str) -> Any:
    return paddle.base.core.DataType.UNDEFINED if name == "undefined" else getattr(paddle, name)
