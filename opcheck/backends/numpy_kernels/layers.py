"""Attention and other layers of networks."""

import math
from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import like, widened
from opcheck.backends.numpy_kernels._routines import exp, larger, largest, log, matrix_product, summed
from opcheck.core.arrays import Array

_KEYS_PER_BLOCK, _MOST_BLOCKS = 32, 32
_NATS = {"any": 1.0, "e": 1.0, "2": math.log(2)}  # in a unit of lse, by its base


def _for_each_head(q: Array, shared: Array) -> Array:
    return widened(shared)[:, np.arange(q.shape[1]) * shared.shape[1] // max(q.shape[1], 1)]


def _for_shared_heads(shared: Array, gradient: Array) -> Array:
    served = gradient.shape[1] // max(shared.shape[1], 1)
    return like(shared, gradient.reshape(*shared.shape[:2], served, *shared.shape[2:]).sum(2))


def _hidden(q: Array, k: Array, key_lengths: Array | None, at_end: bool, left: int, right: int) -> Any:
    """The keys that lie past a sequence's end, or outside a query's window."""
    if key_lengths is None and max(left, right) < 0:
        return np.False_
    counts = np.reshape(k.shape[2] if key_lengths is None else key_lengths, (-1, 1, 1, 1))
    keys = np.arange(k.shape[2])
    ahead = keys - np.arange(q.shape[2])[:, None] - at_end * (counts - q.shape[2])
    return (keys >= counts) | ((left >= 0) & (-ahead > left)) | ((right >= 0) & (ahead > right))


def _scores(
    q: Array, k: Array, mask: Array | None, bias: Array | None, hidden: Any, scale: float, softcap: float
) -> tuple[Any, Any]:
    """Also their slopes in the products of q and k."""
    scores, slopes = matrix_product(widened(q), _for_each_head(q, k).mT) * scale, scale
    if softcap:
        squashed = np.copysign(1 / (1 + 2 / np.expm1(2 * abs(scores) / softcap)), scores)
        scores, slopes = softcap * squashed, scale * (1 - squashed * squashed)
    if bias is not None:
        scores += widened(bias)
    scores[np.broadcast_to(hidden if mask is None else hidden | ~mask, scores.shape)] = -np.inf
    return scores, slopes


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
    """An online softmax over blocks of keys, as in flash attention."""
    if {q.ndim, k.ndim, v.ndim} != {4} or k.shape[2] != v.shape[2]:
        raise ValueError(f"the shapes {q.shape}, {k.shape} and {v.shape} do not fit")
    if key_lengths is not None and (key_lengths.shape != q.shape[:1] or (key_lengths > k.shape[2]).any()):
        raise ValueError(f"key_lengths must have a length of up to {k.shape[2]} for each of {len(q)} sequences")
    if alignment not in ("none", "start", "end") or lse_base not in ("any", "e", "2"):
        raise ValueError(f"unknown alignment or base: {alignment}, {lse_base}")
    hidden = _hidden(q, k, key_lengths, alignment == "end", window_left, 0 if causal else window_right)
    scores, values = _scores(q, k, mask, bias, hidden, scale, softcap)[0], _for_each_head(q, v)
    top = np.full((*q.shape[:3], 1), -np.inf, scores.dtype)
    total, out = np.zeros_like(top), np.zeros((*q.shape[:3], v.shape[3]), scores.dtype)
    step = max(_KEYS_PER_BLOCK, k.shape[2] // _MOST_BLOCKS)
    for start in range(0, k.shape[2], step):
        block = slice(start, start + step)
        higher = larger(top, largest(scores[..., block], 3))
        shift = np.where(higher == -np.inf, 0, higher)  # while a query has seen no key
        weights, decay, top = exp(scores[..., block] - shift), exp(top - shift), higher
        total, out = total * decay + summed(weights, 3), out * decay + matrix_product(weights, values[:, :, block])
    return like(q, out / np.where(total == 0, 1, total)), (top + log(total))[..., 0] / _NATS[lse_base]


def attention_grad(
    q: Array,
    k: Array,
    v: Array,
    mask: Array | None,
    out: Array,
    lse: Array,
    out_grad: Array,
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
) -> tuple[Array, Array, Array, None]:
    hidden = _hidden(q, k, key_lengths, alignment == "end", window_left, 0 if causal else window_right)
    scores, slopes = _scores(q, k, mask, bias, hidden, scale, softcap)
    shift = np.where(lse == -np.inf, 0, lse * _NATS[lse_base])
    weights, upstream = np.exp(np.minimum(scores - shift[..., None], 0)), widened(out_grad)
    common = (upstream * widened(out)).sum(3, keepdims=True)
    scores_grad = weights * (upstream @ _for_each_head(q, v).mT - common) * slopes
    k_grad, v_grad = _for_shared_heads(k, scores_grad.mT @ widened(q)), _for_shared_heads(v, weights.mT @ upstream)
    return like(q, scores_grad @ _for_each_head(q, k)), k_grad, v_grad, None


def swiglu(x: Array, y: Array) -> Array:
    if x.shape != y.shape:
        raise ValueError(f"the shapes {x.shape} and {y.shape} differ")
    return like(x, widened(x) / (1 + np.exp(-widened(x))) * widened(y))


def swiglu_grad(x: Array, y: Array, out_grad: Array) -> tuple[Array, Array]:
    gate, upstream = widened(x), widened(out_grad)
    sigmoid = 1 / (1 + np.exp(-gate))
    return like(x, sigmoid * (1 + gate * (1 - sigmoid)) * widened(y) * upstream), like(y, gate * sigmoid * upstream)


def rotary_embedding(x: Array, cos: Array, sin: Array, interleaved: bool) -> Array:
    if x.ndim != 4 or x.shape[3] % 2 or not cos.shape == sin.shape == (x.shape[2], x.shape[3] // 2):
        raise ValueError(f"tables of shapes {cos.shape} and {sin.shape} do not fit {x.shape}")
    axis, half = -1 if interleaved else -2, cos.shape[1]
    a, b = np.moveaxis(widened(x).reshape(*x.shape[:3], *((half, 2) if interleaved else (2, half))), axis, 0)
    cos, sin = widened(cos), widened(sin)
    return like(x, np.stack([a * cos - b * sin, b * cos + a * sin], axis).reshape(x.shape))


def rotary_embedding_grad(cos: Array, sin: Array, out_grad: Array, interleaved: bool) -> tuple[Array, None, None]:
    return rotary_embedding(out_grad, cos, -sin, interleaved), None, None
