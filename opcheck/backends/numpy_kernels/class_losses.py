"""Losses whose labels name classes."""

from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import like, widened
from opcheck.backends.numpy_kernels._routines import exp, largest, log, summed
from opcheck.core.arrays import Array


def _targets(
    logits: Array, label: Array, weight: Array | None, ignore_index: int, reduction: str, smoothing: float
) -> tuple[Array, Array, Any]:
    """Which classes count in each row, what each counts for, and what the sum is divided by."""
    if logits.ndim < 2 or label.shape != logits.shape[:1] + logits.shape[2:]:
        raise ValueError(f"labels of shape {label.shape} do not fit logits of {logits.shape}")
    classes, counted = logits.shape[1], (label != ignore_index)[:, None]
    if weight is not None and weight.shape != (classes,):
        raise ValueError(f"a weight of shape {weight.shape} does not fit {classes} classes")
    if (counted[:, 0] & ((label < 0) | (label >= classes))).any():
        raise ValueError(f"a label is not one of {classes} classes")
    along, dtype = (-1, *[1] * (logits.ndim - 2)), widened(logits[:0]).dtype
    chosen = (label[:, None] == np.arange(classes).reshape(along)) & counted
    weights = np.ones((), dtype) if weight is None else widened(weight).reshape(along)
    total = summed(np.where(chosen, weights, 0).ravel(), 0)[0]
    shares = np.where(chosen, 1 - smoothing + smoothing / classes, smoothing / classes).astype(dtype)
    return chosen | (counted & (smoothing > 0)), shares * weights, {"none": 1, "sum": 1, "mean": total}[reduction]


def cross_entropy(
    logits: Array,
    label: Array,
    ignore_index: int,
    reduction: str,
    weight: Array | None = None,
    label_smoothing: float = 0,
    axis: int = -1,
) -> tuple[Array, Array]:
    counts, shares, divisor = _targets(logits, label, weight, ignore_index, reduction, label_smoothing)
    values = widened(logits)
    top = largest(values, 1)
    costs = top - values + log(summed(exp(values - top), 1))
    losses = summed(np.where(counts, shares * costs, 0), 1)[:, 0]
    return like(logits, losses if reduction == "none" else summed(losses.ravel(), 0)[0] / divisor), like(logits, -costs)


def cross_entropy_grad(
    logits: Array,
    label: Array,
    out_grad: Array,
    ignore_index: int,
    reduction: str,
    weight: Array | None = None,
    label_smoothing: float = 0,
    axis: int = -1,
) -> Any:
    counts, shares, divisor = _targets(logits, label, weight, ignore_index, reduction, label_smoothing)
    values, targets = widened(logits), np.where(counts, shares, 0)
    chances = np.exp(values - values.max(1, keepdims=True))
    slopes = chances / chances.sum(1, keepdims=True) * targets.sum(1, keepdims=True) - targets
    upstream = widened(out_grad)[:, None] if reduction == "none" else widened(out_grad)
    gradient = like(logits, slopes / divisor * upstream)
    return gradient if weight is None else (gradient, None)
