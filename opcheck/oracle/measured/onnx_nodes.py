"""Runs one ONNX node with `onnx.reference`, in whichever precision its inputs have."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from opcheck.core.arrays import Array
from opcheck.core.errors import OutsideDomainError


def evaluated(node: Any, opsets: Mapping[str, int], inputs: Sequence[Any]) -> list[Any]:
    """One value for each of the node's outputs, None for one that is left out. Raises OutsideDomainError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            if node.domain == "" and node.op_type in _OWN:
                attrs = {one.name: onnx.helper.get_attribute_value(one) for one in node.attribute}
                return [np.asarray(one) for one in _OWN[node.op_type](*inputs, **attrs)][: len(node.output)]
            if node.domain == "" and node.op_type in _FLATTENING and opsets[""] < 13:
                return [_flattened(node, inputs[0])]
            if (
                node.op_type == "DequantizeLinear" and opsets.get("", 19) < 19
            ):  # its first there, which only adds dtypes
                opsets = {**opsets, "": 19}
            return _by_onnx(node, opsets, inputs)
    except Exception as error:
        raise OutsideDomainError(f"{node.op_type}: {type(error).__name__}: {error}") from None


def _by_onnx(node: Any, opsets: Mapping[str, int], inputs: Sequence[Any]) -> list[Any]:
    feed = {name: value for name, value in zip(node.input, inputs, strict=True) if name}
    given = [_described(name, value) for name, value in feed.items()]
    wanted = [onnx.ValueInfoProto(name=name) for name in node.output if name]
    graph = onnx.helper.make_graph([node], "g", given, wanted)
    results = iter(ReferenceEvaluator(graph, opsets=dict(opsets)).run(None, feed))
    values = [next(results) if name else None for name in node.output]
    return [np.asarray(value) if isinstance(value, np.generic) else value for value in values]


def _described(name: str, value: Any) -> Any:
    """Nodes that are defined as functions need their inputs' types."""
    if not isinstance(value, np.ndarray):
        return onnx.ValueInfoProto(name=name)
    return onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)


def _flattened(node: Any, x: Array) -> Array:
    """Before opset 13 these worked on all the axes from `axis` on, which onnx.reference ignores."""
    axis = next((one.i for one in node.attribute if one.name == "axis"), 1)
    rows = x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))
    (result,) = _by_onnx(onnx.helper.make_node(node.op_type, ["x"], ["y"], axis=-1), {"": 13}, [rows])
    return np.asarray(result).reshape(x.shape)


def _erf(x: Array) -> list[Array]:
    from scipy.special import erf

    return [erf(x.astype(np.float64)).astype(x.dtype)]


def _stashed(x: Array, axis: int) -> tuple[Array, tuple[int, ...]]:
    return x if x.dtype == np.float64 else x.astype(np.float32), tuple(range(axis % x.ndim, x.ndim))


def _layer_norm(
    x: Array, scale: Array, bias: Any = None, axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1
) -> list[Array]:
    wide, axes = _stashed(x, axis)
    mean = wide.mean(axes, keepdims=True)
    factor = 1 / np.sqrt(np.square(wide - mean).mean(axes, keepdims=True) + epsilon)
    return [((wide - mean) * factor).astype(x.dtype) * scale + (0 if bias is None else bias), mean, factor]


def _rms_norm(x: Array, scale: Array, axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1) -> list[Array]:
    wide, axes = _stashed(x, axis)
    return [(wide / np.sqrt(np.square(wide).mean(axes, keepdims=True) + epsilon)).astype(scale.dtype) * scale]


_FLATTENING = ("Softmax", "LogSoftmax", "Hardmax")
# onnx.reference computes these in float32, whatever it is given.
_OWN: dict[str, Callable[..., list[Array]]] = {
    "Erf": _erf,
    "LayerNormalization": _layer_norm,
    "RMSNormalization": _rms_norm,
}
