"""Losses, attention and other layers of networks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def cross_entropy(logits: Array, label: Array, ignore_index: int, reduction: str) -> Any:
    counted = label != ignore_index
    shifted = logits - logits.max(1, keepdims=True)
    losses = np.where(counted, np.log(np.exp(shifted).sum(1)) - shifted[np.arange(len(label)), label * counted], 0)
    if reduction == "none":
        return losses
    return losses.sum() / (np.count_nonzero(counted) if reduction == "mean" else 1)


def attention(
    q: Array, k: Array, v: Array, mask: Array | None, causal: bool, scale: float, enable_gqa: bool
) -> tuple[Array, Array]:
    scores = _scores(q, k, mask, causal, scale)
    top = scores.max(-1, keepdims=True)
    weights = np.exp(scores - top)
    total = weights.sum(-1, keepdims=True)
    return weights @ _for_each_head(q, v) / total, (top + np.log(total))[..., 0]


def common_terms(q: Array, k: Array, v: Array, mask: Array | None, causal: bool, scale: float, lse: Array) -> Any:
    """For the gradients of q and of k: what sum(out * out_grad) brings to each, before it cancels."""
    weights = np.exp(_scores(q, k, mask, causal, scale) - lse[..., None])
    spread = weights * (weights @ abs(_for_each_head(q, v))).sum(-1, keepdims=True)
    return spread @ abs(_for_each_head(q, k)), (spread.mT @ abs(q)).reshape(*k.shape[:2], -1, *k.shape[2:]).sum(2)


def _for_each_head(q: Array, shared: Array) -> Array:
    return shared if shared.shape[1] == q.shape[1] else np.repeat(shared, q.shape[1] // shared.shape[1], 1)


def _scores(q: Array, k: Array, mask: Array | None, causal: bool, scale: float) -> Any:
    scores = q @ _for_each_head(q, k).mT * (scale or 1 / np.sqrt(q.dtype.type(q.shape[-1])))
    if mask is not None:
        scores = np.where(mask, scores, -np.inf)
    if causal:
        places = np.arange(q.shape[-2])
        scores = np.where(places <= places[:, None], scores, -np.inf)
    return scores


def swiglu(x: Array, y: Array) -> Any:
    return x * y * np.exp(np.minimum(x, 0)) / (1 + np.exp(-abs(x)))


def rotary_embedding(x: Array, cos: Array, sin: Array, interleaved: bool) -> Array:
    half = cos.shape[-1]
    firsts, seconds = (np.s_[..., ::2], np.s_[..., 1::2]) if interleaved else (np.s_[..., :half], np.s_[..., half:])
    out = np.empty_like(x)
    out[firsts] = x[firsts] * cos - x[seconds] * sin
    out[seconds] = x[seconds] * cos + x[firsts] * sin
    return out
