"""Losses, attention and other layers of networks."""

from typing import Any

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, widened

_KEYS_PER_BLOCK = 32


def _targets(logits: Array, label: Array, ignore_index: int) -> Array:
    """True at each row's label; nowhere in a row that is ignored."""
    if logits.ndim != 2 or label.shape != logits.shape[:1]:
        raise ValueError(f"labels of shape {label.shape} do not fit logits of {logits.shape}")
    counted = label != ignore_index
    if (counted & ((label < 0) | (label >= logits.shape[1]))).any():
        raise ValueError(f"a label is not one of {logits.shape[1]} classes")
    return np.asarray((label[:, None] == np.arange(logits.shape[1])) & counted[:, None])


def _divisor(targets: Array, reduction: str) -> int:
    return {"none": 1, "sum": 1, "mean": int(targets.sum())}[reduction]


def cross_entropy(logits: Array, label: Array, ignore_index: int, reduction: str) -> Array:
    targets, values = _targets(logits, label, ignore_index), widened(logits)
    top = values.max(1, keepdims=True)
    losses = (top - values + np.log(np.exp(values - top).sum(1, keepdims=True))).sum(1, where=targets)
    return like(logits, losses if reduction == "none" else losses.sum() / _divisor(targets, reduction))


def cross_entropy_grad(logits: Array, label: Array, out_grad: Array, ignore_index: int, reduction: str) -> Array:
    targets, values = _targets(logits, label, ignore_index), widened(logits)
    weights = np.exp(values - values.max(1, keepdims=True))
    slopes = (weights / weights.sum(1, keepdims=True) - targets) * targets.any(1, keepdims=True)
    return like(logits, slopes * widened(out_grad)[..., None] / _divisor(targets, reduction))


def _for_each_head(q: Array, shared: Array) -> Array:
    return widened(shared)[:, np.arange(q.shape[1]) * shared.shape[1] // max(q.shape[1], 1)]


def _for_shared_heads(shared: Array, gradient: Array) -> Array:
    served = gradient.shape[1] // max(shared.shape[1], 1)
    return like(shared, gradient.reshape(*shared.shape[:2], served, *shared.shape[2:]).sum(2))


def _scores(q: Array, k: Array, mask: Array | None, causal: bool, scale: float) -> Any:
    scores = widened(q) @ _for_each_head(q, k).mT * scale
    if mask is not None:
        scores[~np.broadcast_to(mask, scores.shape)] = -np.inf
    if causal:
        scores[..., ~np.tri(q.shape[2], dtype=bool)] = -np.inf
    return scores


def attention(
    q: Array, k: Array, v: Array, mask: Array | None, causal: bool, scale: float, enable_gqa: bool
) -> tuple[Array, Array]:
    """An online softmax over blocks of keys, as in flash attention."""
    if {q.ndim, k.ndim, v.ndim} != {4} or k.shape[2] != v.shape[2]:
        raise ValueError(f"the shapes {q.shape}, {k.shape} and {v.shape} do not fit")
    scores, values = _scores(q, k, mask, causal, scale), _for_each_head(q, v)
    top = np.full((*q.shape[:3], 1), -np.inf, scores.dtype)
    total, out = np.zeros_like(top), np.zeros(q.shape, scores.dtype)
    for start in range(0, k.shape[2], _KEYS_PER_BLOCK):
        block = slice(start, start + _KEYS_PER_BLOCK)
        higher = np.maximum(top, scores[..., block].max(3, keepdims=True))
        shift = np.where(higher == -np.inf, 0, higher)  # while a query has seen no key
        weights, decay = np.exp(scores[..., block] - shift), np.exp(top - shift)
        top, total, out = (
            higher,
            total * decay + weights.sum(3, keepdims=True),
            out * decay + weights @ values[:, :, block],
        )
    return like(q, out / total), (top + np.log(total))[..., 0]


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
) -> tuple[Array, Array, Array]:
    weights, upstream = np.exp(_scores(q, k, mask, causal, scale) - lse[..., None]), widened(out_grad)
    common = (upstream * widened(out)).sum(3, keepdims=True)
    scores_grad = weights * (upstream @ _for_each_head(q, v).mT - common) * scale
    k_grad, v_grad = _for_shared_heads(k, scores_grad.mT @ widened(q)), _for_shared_heads(v, weights.mT @ upstream)
    return like(q, scores_grad @ _for_each_head(q, k)), k_grad, v_grad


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
