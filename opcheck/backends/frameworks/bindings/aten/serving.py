"""Attention, and the products and losses of language models."""

import math
from typing import Any

Arguments = dict[str, Any]
_AT_THE_END = {"none": False, "start": False, "end": True}
_ALIGNMENT = 16  # bytes, of the rows of a grouped product's operands


def _additive(torch: Any, q: Any, mask: Any, bias: Any) -> Any:
    """The two as one float mask. Only a constant one reaches the fused kernel."""
    bias = None if bias is None else bias.detach()
    return bias if mask is None else torch.where(mask, q.new_zeros(()) if bias is None else bias, -torch.inf)


def _refuse_other_alignment(q: Any, k: Any, causal: bool, alignment: str) -> None:
    if _AT_THE_END[alignment] and causal and q.shape[2:3] != k.shape[2:3]:
        raise NotImplementedError("is_causal puts the queries at the start of the keys")


def attention(
    torch: Any,
    q: Any,
    k: Any,
    v: Any,
    mask: Any,
    bias: Any,
    causal: bool,
    scale: float,
    enable_gqa: bool,
    alignment: str,
    *implied: Any,
) -> Any:
    _refuse_other_alignment(q, k, causal, alignment)
    mask = mask if bias is None else _additive(torch, q, mask, bias)
    function = torch.ops.aten.scaled_dot_product_attention.default
    return function(q, k, v, mask, 0.0, causal, scale=scale or None, enable_gqa=enable_gqa)


def attention_inverse(name: str, seen: Arguments) -> Arguments | None:
    q, k, v, mask = seen["query"], seen["key"], seen["value"], seen.get("attn_mask")
    if seen["dropout_p"] or seen.get("scale") == 0:
        return None
    return {
        "q": q,
        "k": k,
        "v": v,
        "mask" if "bool" in str(getattr(mask, "dtype", "")) else "bias": mask,
        "causal": seen["is_causal"],
        "scale": seen.get("scale"),
        "enable_gqa": seen.get("enable_gqa", q.shape[1] != k.shape[1]),
        "alignment": "start" if seen["is_causal"] and q.shape[2] != k.shape[2] else None,
        "v_width": v.shape[3] if v.shape[3] != q.shape[3] else None,
        "zero_empty_rows": mask is not None,
    }


def flash_attention(
    torch: Any,
    q: Any,
    k: Any,
    v: Any,
    mask: Any,
    bias: Any,
    causal: bool,
    scale: float,
    enable_gqa: bool,
    alignment: str,
    v_width: int,
    zero_empty_rows: bool,
    lse_base: str,
) -> Any:
    """The kernel checks little itself, so it gets only what the public function would hand it."""
    _refuse_other_alignment(q, k, causal, alignment)
    mask = _additive(torch, q, mask, bias)
    if v_width not in (0, *q.shape[3:]) or not q.numel():
        raise NotImplementedError("the fused kernel takes tensors of one width, and none that is empty")
    if k.shape != v.shape:
        raise ValueError("the public function refuses these shapes")
    if mask is not None:
        mask = mask.expand(*q.shape[:3], k.shape[2]) if mask.ndim != 2 else mask.expand(q.shape[2], k.shape[2])
    q, k, v = (one if one.stride(3) == 1 else one.clone(memory_format=torch.contiguous_format) for one in (q, k, v))
    function = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default
    out, lse = function(q, k, v, 0.0, causal, attn_mask=mask, scale=scale or None)
    return out, {"any": lse, "e": lse, "2": lse / math.log(2)}[lse_base]


def flash_attention_inverse(name: str, seen: Arguments) -> Arguments | None:
    found = attention_inverse(name, seen)
    return found and found | {"lse_base": "e"}


def _aligned(torch: Any, matrices: Any) -> Any:
    """The same values, by rows or by columns as they were, with strides that the grouped product takes."""
    if matrices.stride(-2) == 1 and matrices.stride(-1) != 1:
        return _aligned(torch, matrices.mT).mT
    width, step = matrices.shape[-1], _ALIGNMENT // matrices.element_size()
    padding = matrices.new_zeros(*matrices.shape[:-1], step - width % step)
    return torch.cat([matrices, padding], -1)[..., :width]


def _grouped_mm(torch: Any, x: Any, y: Any, offsets: Any) -> Any:
    if x.dtype == torch.float64:
        raise NotImplementedError("it takes floats of up to 32 bits")
    out = torch.ops.aten._grouped_mm.default(_aligned(torch, x), _aligned(torch, y), offsets)
    if out.requires_grad:  # its backward is the same kernel, which gets the upstream gradient as an operand
        out.register_hook(lambda gradient: _aligned(torch, gradient))
    return out


def grouped_matmul(torch: Any, x: Any, y: Any, offsets: Any, transpose_y: bool) -> Any:
    return _grouped_mm(torch, x, y.mT if transpose_y else y, offsets)


def grouped_matmul_inverse(name: str, seen: Arguments) -> Arguments | None:
    if seen.get("bias") is not None or seen.get("out_dtype") is not None:
        return None
    return {"x": seen["self"], "y": seen["mat2"], "offsets": seen["offs"]}


def grouped_inner_matmul(torch: Any, x: Any, y: Any, offsets: Any) -> Any:
    return _grouped_mm(torch, x, y, offsets)


def grouped_inner_matmul_inverse(name: str, seen: Arguments) -> Arguments | None:
    return grouped_matmul_inverse(name, seen)


def linear_cross_entropy(
    torch: Any, x: Any, weight: Any, label: Any, bias: Any, ignore_index: int, reduction: str, label_smoothing: float
) -> Any:
    if not hasattr(torch.nn.functional, "linear_cross_entropy"):
        raise NotImplementedError("this torch has no linear_cross_entropy")
    attrs = {"reduction": reduction, "ignore_index": ignore_index, "label_smoothing": label_smoothing}
    return torch.nn.functional.linear_cross_entropy(x, weight, label, linear_bias=bias, **attrs)
