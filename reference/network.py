"""Losses, attention and other layers of networks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from opcheck.reference.attention import Attention

Array = NDArray[Any]


def cross_entropy(logits: Array, label: Array, ignore_index: int, reduction: str) -> Any:
    """Without weights, smoothing or further outputs. Users' specs name it; the catalogue's is in class_loss."""
    counted = label != ignore_index
    shifted = logits - logits.max(1, keepdims=True)
    losses = np.where(counted, np.log(np.exp(shifted).sum(1)) - shifted[np.arange(len(label)), label * counted], 0)
    if reduction == "none":
        return losses
    return losses.sum() / (np.count_nonzero(counted) if reduction == "mean" else 1)


def attention(
    q: Array,
    k: Array,
    v: Array,
    mask: Array | None,
    causal: bool,
    scale: float,
    enable_gqa: bool,
    bias: Array | None = None,
    key_lengths: Array | None = None,
    alignment: str = "none",
    window_left: int = -1,
    window_right: int = -1,
    softcap: float = 0,
    v_width: int = 0,
    zero_empty_rows: bool = False,
    lse_base: str = "any",
) -> tuple[Array, Array]:
    call = Attention.of(locals())
    return call.out, call.lse


def attention_scale(bits: int, eps: float, smallest_normal: float, **given: Any) -> Any:
    return Attention.of(given).out_scale(bits, eps, smallest_normal)


def attention_lse_scale(data_eps: float, eps: float, **given: Any) -> Any:
    return 0 if given["lse_base"] == "any" else Attention.of(given).lse_scale(data_eps, eps)


def attention_largest_sum(narrowing: float, **given: Any) -> Any:
    return Attention.of(given).largest_sum() * narrowing


def attention_largest_score(**given: Any) -> Any:
    return 0 if given["lse_base"] == "any" else Attention.of(given).largest_score()


def attention_unjudged(**given: Any) -> Any:
    return Attention.of(given).out_unjudged()


def attention_lse_unjudged(**given: Any) -> Any:
    return given["lse_base"] == "any" or Attention.of(given).lse_unjudged()


def attention_q_terms(**given: Any) -> Any:
    call = Attention.of(given)
    return call.factor * call.common_terms()[0]


def attention_k_terms(**given: Any) -> Any:
    call = Attention.of(given)
    return call.factor * call.common_terms()[1]


def common_terms(q: Array, k: Array, v: Array, mask: Array | None, causal: bool, scale: float, lse: Array) -> Any:
    """For specs that call it in an expression."""
    return Attention(q, k, v, mask, causal=causal, scale=scale).common_terms()


def swiglu(x: Array, y: Array) -> Any:
    return x * np.exp(np.minimum(x, 0)) / (1 + np.exp(-abs(x))) * y


def rotary_embedding(x: Array, cos: Array, sin: Array, interleaved: bool) -> Array:
    half = cos.shape[-1]
    firsts, seconds = (np.s_[..., ::2], np.s_[..., 1::2]) if interleaved else (np.s_[..., :half], np.s_[..., half:])
    out = np.empty_like(x)
    out[firsts] = x[firsts] * cos - x[seconds] * sin
    out[seconds] = x[seconds] * cos + x[firsts] * sin
    return out


def _rotary_products(x: Array, cos: Array, sin: Array, interleaved: bool) -> Any:
    """For each element, the total size of its two products."""
    straight, crossed = (rotary_embedding(x, *tables, interleaved) for tables in ((cos, 0 * cos), (0 * sin, sin)))
    return abs(straight) + abs(crossed)


def rotary_scale(
    x: Array, cos: Array, sin: Array, interleaved: bool, smallest_normal: float, narrowing: float, eps: float
) -> Any:
    return _rotary_products(x, cos, sin, interleaved) + smallest_normal * (1 + narrowing / eps)


def rotary_stored(x: Array, cos: Array, sin: Array, interleaved: bool, smallest_normal: float) -> Any:
    """Both products. They may cancel, so each is allowed a whole ulp, as a result is."""
    return 2 * (_rotary_products(x, cos, sin, interleaved) + 2 * smallest_normal)
