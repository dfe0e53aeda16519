"""ONNX's nodes for quantised tensors, whose attributes depend on the dtypes."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper

from opcheck.backends.frameworks.bindings.onnx import Arguments, Described, Node
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES

_GGUF = "gguf:"
_BLOCK_BYTES = {"q4_0": 18, "q4_1": 20, "q5_0": 22, "q5_1": 24, "q8_0": 34, "iq4_nl": 18, "mxfp4": 17}
_SUPER_BLOCK_BYTES = {"q2_k": 84, "q3_k": 110, "q4_k": 144, "q5_k": 176, "q6_k": 210, "iq4_xs": 136}


def _type(dtype: Any) -> int:
    """A pattern passes an attribute that the case sets as ONNX's number, and its default as a name."""
    return int(helper.np_dtype_to_tensor_dtype(NUMPY_DTYPES[dtype]) if isinstance(dtype, str) else dtype)


def _name(dtype: Any) -> str:
    return dtype if isinstance(dtype, str) else str(helper.tensor_dtype_to_np_dtype(dtype).name)


def _scale_in(scale: Any, dtype: Any) -> Any:
    """Exporters write the scale in the model's float dtype. If that would change it, it stays a float32."""
    if isinstance(scale, Described):
        return scale
    return narrow if np.array_equal(narrow := scale.astype(dtype), scale) else scale


def downcast(node: Node, x: Any, dtype: Any, saturate: bool, rounding: str) -> Any:
    if _name(dtype) in dtypes.INTEGERS and (saturate or rounding != "nearest"):
        raise NotImplementedError("Cast rounds to the nearest 4-bit integer, and does not saturate")
    attrs: Arguments = {"round_mode": rounding} if _name(dtype) == dtypes.E8M0 else {}
    return node("Cast", x, to=_type(dtype), saturate=int(saturate or _name(dtype) in dtypes.INTEGERS), **attrs)


def cast_like(node: Node, x: Any, dtype: Any) -> Any:
    return node("CastLike", x, np.zeros(1, NUMPY_DTYPES[_name(dtype)]))


def cast_like_inverse(name: str, seen: Arguments) -> Arguments:
    """`saturate` and `round_mode` say nothing about the dtypes that `cast` gives."""
    return {"x": seen["input"], "dtype": seen["to"] if name == "Cast" else seen["target_type"].dtype.name}


def downcast_inverse(name: str, seen: Arguments) -> Arguments:
    call = cast_like_inverse(name, seen)
    rounding = seen.get("round_mode", "up") if call["dtype"] == dtypes.E8M0 else None
    return call | {"saturate": bool(seen["saturate"]) and call["dtype"] in dtypes.FLOATS, "rounding": rounding}


def quantize_linear(
    node: Node, x: Any, scale: Any, zero_point: Any, dtype: Any, axis: int, block_size: int, saturate: bool
) -> Any:
    # Only float8 has the choice, and runtimes refuse the attribute for the other dtypes.
    attrs: Arguments = {"saturate": 0} if not saturate and _name(dtype) in dtypes.FLOAT8 else {}
    attrs |= {"output_dtype": _type(dtype)} if zero_point is None else {}
    return node("QuantizeLinear", x, _scale_in(scale, x.dtype), zero_point, axis=axis, block_size=block_size, **attrs)


def quantize_linear_inverse(name: str, seen: Arguments) -> Arguments | None:
    x, scale, zero_point = seen["x"], seen["y_scale"], seen.get("y_zero_point")
    divides_in = _name(seen["precision"]) if seen.get("precision") else scale.dtype.name
    if divides_in not in ("float32", x.dtype.name):
        return None
    dtype = _name(seen["output_dtype"] or "uint8") if zero_point is None else zero_point.dtype.name
    call = {"x": x, "scale": scale.astype(np.float32), "zero_point": zero_point, "dtype": dtype}
    return call | {key: seen[key] for key in ("axis", "block_size")} | {"saturate": bool(seen["saturate"])}


def dequantize_linear(node: Node, x: Any, scale: Any, zero_point: Any, dtype: Any, axis: int, block_size: int) -> Any:
    scale = _scale_in(scale, NUMPY_DTYPES[_name(dtype)])
    attrs = {} if scale.dtype.name == _name(dtype) else {"output_dtype": _type(dtype)}
    return node("DequantizeLinear", x, scale, zero_point, axis=axis, block_size=block_size, **attrs)


def dequantize_linear_inverse(name: str, seen: Arguments) -> Arguments | None:
    if (scale := seen["x_scale"]).dtype.name == dtypes.E8M0:
        return None
    call = {"x": seen["x"], "scale": scale.astype(np.float32), "zero_point": seen.get("x_zero_point")}
    dtype = _name(seen.get("output_dtype") or scale.dtype.name)
    return call | {"dtype": dtype, "axis": seen["axis"], "block_size": seen["block_size"]}


def dequantize_mx(node: Node, x: Any, scale: Any, dtype: Any, block_size: int) -> Any:
    return node("DequantizeLinear", x, scale, axis=-1, block_size=block_size, output_dtype=_type(dtype))


def dequantize_mx_inverse(name: str, seen: Arguments) -> Arguments | None:
    x, scale = seen["x"], seen["x_scale"]
    if scale.dtype.name != dtypes.E8M0 or seen["axis"] not in (-1, x.ndim - 1) or "x_zero_point" in seen:
        return None
    return {"x": x, "scale": scale, "dtype": _name(seen["output_dtype"]), "block_size": seen["block_size"]}


def _spelling(bits: int, radix: int, group_size: int) -> Arguments:
    return {"radix": radix or 2**bits, "group_size": group_size} if radix or group_size != 1 else {"bits": bits}


def _packing(seen: Arguments) -> Arguments:
    return {"x": seen["X"]} | {key: seen.get(key) for key in ("bits", "axis", "radix", "group_size")}


def pack_bits(node: Node, x: Any, bits: int, axis: int, dtype: Any, radix: int, group_size: int) -> Any:
    return node("Pack", x, axis=axis, output_type=_type(dtype), **_spelling(bits, radix, group_size))


def pack_bits_inverse(name: str, seen: Arguments) -> Arguments:
    return _packing(seen) | {"dtype": _name(seen["output_type"])}


def unpack_bits(node: Node, x: Any, bits: int, axis: int, count: int, radix: int, group_size: int) -> Any:
    if isinstance(x, Described):
        raise NotImplementedError("the count depends on a length")
    width = int((radix or 2**bits) ** group_size - 1).bit_length()
    count = 8 * x.shape[axis] // width * group_size if count == -1 else count
    if x.shape[axis] > (-(-count // group_size) * width + 7) // 8:
        raise NotImplementedError("Unpack takes no bytes to spare")
    return node("Unpack", x, np.array(count, np.int64), axis=axis, **_spelling(bits, radix, group_size))


def unpack_bits_inverse(name: str, seen: Arguments) -> Arguments:
    """Wider words hold the same stream of bits as their bytes do, from the lowest on."""
    words = np.ascontiguousarray(np.moveaxis(seen["X"], seen["axis"], -1))
    x = np.moveaxis(words.view(np.uint8), -1, seen["axis"])
    return _packing(seen) | {"x": x, "count": seen["count"].item()}


def dequantize_packed(node: Node, x: Any, format: str, dtype: Any) -> Any:
    if isinstance(x, Described):
        raise NotImplementedError("the shape is an attribute")
    size, values = (_BLOCK_BYTES[format], 32) if format in _BLOCK_BYTES else (_SUPER_BLOCK_BYTES[format], 256)
    shape = [*x.shape[:-1], x.shape[-1] // size * values]
    return node("DequantizePacked", x.reshape(-1), format=_GGUF + format, shape=shape, output_dtype=_type(dtype))


def dequantize_packed_inverse(name: str, seen: Arguments) -> Arguments:
    format, (*rows, length) = seen["format"].removeprefix(_GGUF), seen["shape"]
    size = length // 32 * _BLOCK_BYTES[format] if format in _BLOCK_BYTES else length // 256 * _SUPER_BLOCK_BYTES[format]
    dtype = _name(seen.get("output_dtype", TensorProto.FLOAT))
    return {"x": seen["x"].reshape(*rows, size), "format": format, "dtype": dtype}
