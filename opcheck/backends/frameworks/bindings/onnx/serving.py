"""Attention, and the nodes for caches and experts."""

from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings.onnx import Arguments, Described, Node, int64, ints


def _one_mask(q: Any, k: Any, mask: Any, bias: Any) -> Any:
    if mask is not None and bias is not None:
        if isinstance(mask, Described):
            raise NotImplementedError("it takes one mask")
        bias = np.where(mask, bias, np.array(-np.inf, bias.dtype))
    mask = mask if bias is None else bias
    if mask is None or isinstance(mask, Described) or not q.ndim == k.ndim == 4:
        return mask
    # From opset 24 on a mask with too few keys is padded, not broadcast, so exporters write out these two axes.
    return np.broadcast_to(mask, np.broadcast_shapes(mask.shape, (q.shape[2], k.shape[2]))).copy()


def attention(
    node: Node,
    q: Any,
    k: Any,
    v: Any,
    mask: Any,
    bias: Any,
    key_lengths: Any,
    causal: bool,
    scale: float,
    enable_gqa: bool,
    alignment: str,
    window_left: int,
    window_right: int,
    softcap: float,
    *implied: Any,
) -> Any:
    """Its heads may always be grouped. It puts the queries at the end of the keys just if it is given their number."""
    if q.dtype == np.float64:
        raise NotImplementedError("ONNX defines the scale in float32, and the spec's has the tensor's precision")
    has_places = causal or window_left >= 0 or window_right >= 0
    at_the_end = {"none": False, "start": False, "end": True}[alignment]
    if has_places and not at_the_end and key_lengths is not None:
        raise NotImplementedError("with the keys' lengths, the queries stand at their end")
    if has_places and at_the_end and key_lengths is None:
        is_described = isinstance(q, Described)
        key_lengths = Described(np.dtype(np.int64), q.shape[:1]) if is_described else ints(k.shape[2:3] * len(q))
    inputs = [q, k, v, _one_mask(q, k, mask, bias), *([] if key_lengths is None else [None, None, int64(key_lengths)])]
    sides = {"left_window_size": window_left, "right_window_size": window_right}
    window = {name: size for name, size in sides.items() if size >= 0}
    attrs = {"is_causal": int(causal), "scale": float(scale) or None, "softcap": float(softcap) or None}
    return node("Attention", *inputs, **attrs, **window)


def attention_inverse(name: str, seen: dict[Any, Any]) -> Arguments | None:
    q, k, v, mask = seen["Q"], seen["K"], seen["V"], seen.get("attn_mask")
    key_lengths = seen.get("nonpad_kv_seqlen", seen.get(6))  # the patterns' opset has no name for it
    left, right = seen.get("left_window_size", -1), seen.get("right_window_size", -1)
    has_places = seen["is_causal"] or left >= 0 or right >= 0
    alignment = "start" if key_lengths is None else "end"
    # A softmax in 16 bits is a rounding that the op does not have.
    if q.ndim != 4 or seen.get("scale") == 0 or seen.get("softmax_precision", 1) not in (1, 11):
        return None
    if "past_key" in seen:
        # The queries stand after the past keys, which is the end only if each query brings one key.
        if has_places and q.shape[2] != k.shape[2]:
            return None
        k, v = (np.concatenate(pair, 2) for pair in ((seen["past_key"], k), (seen["past_value"], v)))
        alignment = "end"
    if mask is not None and mask.ndim and 1 < mask.shape[-1] < k.shape[2]:
        widths = [(0, 0)] * (mask.ndim - 1) + [(0, k.shape[2] - mask.shape[-1])]
        mask = np.pad(mask, widths, constant_values=False if mask.dtype == bool else -np.inf)
    elif mask is not None and mask.shape[-1:] != k.shape[2:3]:
        return None  # broadcast in opset 23, and padded from then on
    return {
        "q": q,
        "k": k,
        "v": v,
        "mask" if mask is not None and mask.dtype == bool else "bias": mask,
        "key_lengths": key_lengths,
        "causal": bool(seen["is_causal"]),
        "scale": seen.get("scale"),
        "enable_gqa": q.shape[1] != k.shape[1],
        "alignment": alignment if has_places else None,
        "window_left": left,
        "window_right": right,
        "softcap": seen["softcap"],
        "zero_empty_rows": True,
        "v_width": v.shape[3] if v.shape[3] != q.shape[3] else None,
    }


def linear_attention(
    node: Node,
    q: Any,
    k: Any,
    v: Any,
    state: Any,
    decay: Any,
    beta: Any,
    q_num_heads: int,
    kv_num_heads: int,
    v_num_heads: int,
    scale: float,
) -> Any:
    """The node names the rule that its inputs imply."""
    rule = ("linear", "gated", "delta", "gated_delta")[(decay is not None) + 2 * (beta is not None)]
    heads = {"q_num_heads": q_num_heads, "kv_num_heads": kv_num_heads, "v_num_heads": v_num_heads or None}
    inputs = q, k, v, state, decay, beta
    return node("LinearAttention", *inputs, outputs=2, update_rule=rule, scale=float(scale), **heads)


def linear_attention_inverse(name: str, seen: Arguments) -> Arguments | None:
    if ("gated" in seen["update_rule"], "delta" in seen["update_rule"]) != ("decay" in seen, "beta" in seen):
        return None
    tensors = {"q": seen["query"], "k": seen["key"], "v": seen["value"], "state": seen.get("past_state")}
    return tensors | {
        key: seen.get(key) for key in ("decay", "beta", "q_num_heads", "kv_num_heads", "v_num_heads", "scale")
    }


def causal_conv1d(node: Node, x: Any, weight: Any, bias: Any, state: Any, activation: str, dilation: int) -> Any:
    """Without a dilation, which came later, the node is of an opset that more runtimes have."""
    attrs = {"activation": activation, "dilation": None if dilation == 1 else dilation}
    return node("CausalConvWithState", x, weight, bias, state, outputs=2, **attrs)


def causal_conv1d_inverse(name: str, seen: Arguments) -> Arguments | None:
    tensors = {"x": seen["input"], "weight": seen["weight"], "bias": seen.get("bias"), "state": seen.get("past_state")}
    return tensors | {"activation": seen["activation"].replace("swish", "silu"), "dilation": seen.get("dilation")}


def geglu(node: Node, x: Any, y: Any, approximate: bool) -> Any:
    return node("GeGLU", x, y, approximate="tanh" if approximate else "none")


def geglu_inverse(name: str, seen: Arguments) -> Arguments | None:
    return {"x": seen["A"], "y": seen["B"], "approximate": {"none": False, "tanh": True}[seen["approximate"]]}


def indexed_matmul(node: Node, x: Any, y: Any, indices: Any, bias: Any, transpose_y: bool) -> Any:
    return node("GroupedMatMul", x, y, indices, bias, transB=int(transpose_y))


def indexed_matmul_inverse(name: str, seen: Arguments) -> Arguments | None:
    tensors = {"x": seen["input"], "y": seen["weights"], "indices": seen["group_indices"], "bias": seen.get("bias")}
    return tensors | {"transpose_y": bool(seen["transB"])}
