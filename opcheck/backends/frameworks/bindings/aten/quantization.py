"""ATen's low-precision kernels. Its quantised tensors stay inside these calls, which take and give the codes."""

from typing import Any

import numpy as np

Arguments = dict[str, Any]
_QUANTIZED = {"int8": "qint8", "uint8": "quint8"}
_SATURATING_RELEASE = (2, 12)  # from which on a cast to e4m3fn saturates; to the other dtypes it never does


def _name(dtype: Any) -> str:
    """A pattern passes an attribute that the case sets as torch's dtype, and its default as a name."""
    return str(dtype).removeprefix("torch.")


def _saturates(dtype: str) -> bool:
    import torch

    release = tuple(map(int, str(torch.__version__).split(".")[:2]))
    return dtype == "float8_e4m3fn" and release >= _SATURATING_RELEASE


def downcast(torch: Any, x: Any, dtype: Any, saturate: bool) -> Any:
    if saturate != _saturates(_name(dtype)):
        raise NotImplementedError(f"torch's cast to {_name(dtype)} {'never' if saturate else 'always'} saturates")
    return torch.ops.aten._to_copy.default(x, dtype=dtype)


def downcast_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["self"], "dtype": seen["dtype"], "saturate": _saturates(seen["dtype"])}


def _has_values(x: Any) -> bool:
    """False for the meta and fake tensors of shape inference."""
    return bool(x.untyped_storage().device.type != "meta")


def _zero_points(torch: Any, scale: Any, zero_point: Any) -> Any:
    return torch.zeros_like(scale, dtype=torch.int64) if zero_point is None else zero_point.long()


def _by_channel(x: Any, scale: Any, axis: int) -> int | None:
    """The axis as these kernels take it, from the front. None for one scale."""
    return None if scale.numel() == 1 else axis + x.dim() if -x.dim() <= axis < 0 else axis


def quantize_linear(torch: Any, x: Any, scale: Any, zero_point: Any, dtype: Any, axis: int) -> Any:
    if _name(dtype) not in _QUANTIZED or x.dtype != torch.float32 or not _has_values(x):
        raise NotImplementedError("torch quantises only float32 values, to 8-bit integers")
    kind, zero_point = getattr(torch, _QUANTIZED[_name(dtype)]), _zero_points(torch, scale, zero_point)
    if (channels := _by_channel(x, scale, axis)) is None:
        return torch.quantize_per_tensor(x, scale.reshape(()), zero_point.reshape(()), kind).int_repr()
    return torch.quantize_per_channel(x, scale, zero_point, channels, kind).int_repr()


def dequantize_linear(torch: Any, x: Any, scale: Any, zero_point: Any, axis: int) -> Any:
    if x.dtype not in (torch.int8, torch.uint8, torch.int32) or not _has_values(x):
        raise NotImplementedError("torch has no quantised tensors of this kind")
    zero_point = _zero_points(torch, scale, zero_point)
    if (channels := _by_channel(x, scale, axis)) is None:
        return torch._make_per_tensor_quantized_tensor(x, scale.item(), zero_point.item()).dequantize()
    return torch._make_per_channel_quantized_tensor(x, scale, zero_point, channels).dequantize()


def fake_quantize(torch: Any, x: Any, scale: Any, zero_point: Any, axis: int, quant_min: int, quant_max: int) -> Any:
    if (channels := _by_channel(x, scale, axis)) is None:
        given = (
            (scale.item(), zero_point.item()) if _has_values(x) and not scale.dim() else (scale.detach(), zero_point)
        )
        return torch.fake_quantize_per_tensor_affine(x, *given, quant_min, quant_max)
    return torch.fake_quantize_per_channel_affine(x, scale.detach(), zero_point, channels, quant_min, quant_max)


def fake_quantize_inverse(name: str, seen: Arguments) -> Arguments | None:
    scale, zero_point = np.asarray(seen["scale"]), np.asarray(seen["zero_point"])
    if zero_point.dtype.kind != "i" or not np.asarray(seen.get("fake_quant_enabled", 1)).all():
        return None
    call = {"x": seen["self"], "scale": scale.astype(np.float32), "zero_point": zero_point.astype(np.int32)}
    return call | {key: seen.get(key) for key in ("axis", "quant_min", "quant_max")}


def scaled_mm(torch: Any, x: Any, y: Any, x_scale: Any, y_scale: Any, bias: Any, dtype: Any) -> Any:
    """torch scales both operands by tensor or both by row, from contiguous scales. cuBLAS wants y by columns."""
    if not _has_values(x):
        raise NotImplementedError("its inference has CUDA's limits on lengths and strides")
    if x_scale.numel() == 1 and y_scale.shape == (1, y.shape[1]):
        x_scale = x_scale.expand(x.shape[0], 1)
    if y_scale.numel() == 1 and x_scale.shape == (x.shape[0], 1):
        y_scale = y_scale.expand(1, y.shape[1])
    if x.device.type == "cuda":
        x, y = x.contiguous(), y.t().contiguous().t()
    x_scale, y_scale = (one.clone(memory_format=torch.contiguous_format) for one in (x_scale, y_scale))
    return torch.ops.aten._scaled_mm.default(x, y, x_scale, y_scale, bias, None, getattr(torch, _name(dtype)))


def scaled_mm_inverse(name: str, seen: Arguments) -> Arguments | None:
    if seen["scale_result"] is not None or seen["use_fast_accum"]:
        return None
    call = {"x": seen["self"], "y": seen["mat2"], "x_scale": seen["scale_a"], "y_scale": seen["scale_b"]}
    return call | {"bias": seen.get("bias"), "dtype": seen["out_dtype"]}


def int_mm(torch: Any, x: Any, y: Any) -> Any:
    if y.dtype != torch.int8 or max(x.dim(), y.dim()) > 2:
        raise NotImplementedError("_int_mm takes two matrices, of which the second is int8")
    return torch.ops.aten._int_mm.default(x, y)


def int_mm_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["self"], "y": seen["mat2"]}


def int8_weight_matmul(torch: Any, x: Any, weight: Any, scale: Any) -> Any:
    """The kernel asks for contiguous operands."""
    return torch.ops.aten._weight_int8pack_mm.default(x.contiguous(), weight.contiguous(), scale)


def int8_weight_matmul_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["self"], "weight": seen["mat2"], "scale": seen["scales"]}


def int4_weight_matmul(torch: Any, x: Any, weight: Any, scale: Any, offset: Any, group_size: int) -> Any:
    """The weight goes through torch's own packing, whose layout depends on the CPU."""
    if x.device.type != "cpu" or group_size not in (32, 64, 128, 256) or weight.shape[0] % 16:
        raise NotImplementedError("it is for the CPU, groups of 32 to 256 and a multiple of 16 outputs")
    codes = torch.stack([weight & 15, weight >> 4], -1).flatten(1).int()
    packed = torch.ops.aten._convert_weight_to_int4pack_for_cpu.default(codes, 1)
    pairs = torch.stack([scale.t(), (torch.zeros_like(scale) if offset is None else offset).t()], -1).contiguous()
    return torch.ops.aten._weight_int4pack_mm_for_cpu.default(x.contiguous(), packed, group_size, pairs)


def int4_weight_matmul_inverse(name: str, seen: Arguments) -> Arguments:
    packed, pairs = np.asarray(seen["mat2"]), seen["qScaleAndZeros"]
    codes = np.empty(2 * packed.size, np.uint8)
    codes[_int4_places(len(packed), 2 * packed.shape[1])] = _nibbles(packed)
    weight = (codes[::2] | codes[1::2] << 4).reshape(packed.shape)
    call = {"x": seen["self"], "weight": weight, "scale": pairs[..., 0].T, "offset": pairs[..., 1].T}
    return call | {"group_size": seen["qGroupSize"]}


def _nibbles(packed: Any) -> Any:
    return np.stack([packed & 15, packed >> 4], -1).reshape(-1)


def _int4_places(rows: int, columns: int) -> Any:
    """Which code each nibble of torch's layout holds. Packing the digits of the codes' numbers shows that."""
    import torch

    numbers, places = torch.arange(rows * columns, dtype=torch.int32).reshape(rows, columns), np.int32(0)
    for shift in range(0, max(numbers.numel().bit_length(), 1), 4):
        digits = torch.ops.aten._convert_weight_to_int4pack_for_cpu.default(numbers >> shift & 15, 1)
        places = places + (_nibbles(digits.numpy()).astype(np.int32) << shift)
    return places
