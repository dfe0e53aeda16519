"""Losses whose labels name classes, and their budgets. The classes lie along axis 1, or along a vector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Given = Array | None


class _Labels:
    def __init__(self, scores: Array, label: Array, weight: Given, ignore_index: int, reduction: str) -> None:
        self.axis, self.reduction = min(scores.ndim - 1, 1), reduction
        self.counted = label != ignore_index
        self.classes = np.where(self.counted, label, 0)
        every = np.ones(scores.shape[self.axis], scores.dtype) if weight is None else weight
        self.class_weights = every.reshape(-1, *[1] * (scores.ndim - 1 - self.axis))
        self.weights = np.where(self.counted, every[self.classes], 0)
        self.total = self.weights.sum()
        self.divisor = self.total if reduction == "mean" else 1

    def losses(self, costs: Array, smoothing: float = 0) -> Any:
        """For each place, the weighted cost of its class, and with smoothing a share of every class's."""
        picked = np.take_along_axis(costs, np.expand_dims(self.classes, self.axis), self.axis).squeeze(self.axis)
        losses = self.weights * picked
        if smoothing:
            kept = 0 if smoothing == 1 else (1 - smoothing) * losses
            losses = kept + smoothing * (self.class_weights * costs).mean(self.axis)
        return np.where(self.counted, losses, 0)

    def reduced(self, losses: Any) -> Any:
        return losses if self.reduction == "none" else losses.sum() / self.divisor


def nll_loss(input: Array, label: Array, weight: Given, ignore_index: int, reduction: str) -> tuple[Any, Any]:
    labels = _Labels(input, label, weight, ignore_index, reduction)
    return labels.reduced(labels.losses(-input)), labels.total


def nll_terms(
    input: Array, label: Array, weight: Given, ignore_index: int, reduction: str, smallest_normal: float
) -> Any:
    labels = _Labels(input, label, weight, ignore_index, reduction)
    return labels.reduced(labels.losses(abs(input)) + labels.counted * smallest_normal)


def nll_stored(
    input: Array, label: Array, weight: Given, ignore_index: int, reduction: str, out: Array, smallest_normal: float
) -> Any:
    """In a sum each product, and both sums of a mean."""
    if reduction == "none":
        return 0
    products = 0 if weight is None else nll_terms(input, label, weight, ignore_index, reduction, smallest_normal)
    return products + 2 * abs(out) * (reduction == "mean")


def nll_sums(input: Array, label: Array, weight: Given, ignore_index: int, reduction: str, narrowing: float) -> Any:
    if reduction == "none":
        return 0
    labels = _Labels(input, label, weight, ignore_index, reduction)
    sizes = labels.losses(np.where(np.isfinite(input), abs(input), 0))
    # total_weight is an output, so it has the dtype's own range.
    return np.fmax(sizes.sum() * narrowing, labels.total if reduction == "mean" else 0)


def cross_entropy(
    logits: Array, label: Array, weight: Given, ignore_index: int, reduction: str, label_smoothing: float, axis: int
) -> tuple[Any, Array]:
    shifted = logits - logits.max(1, keepdims=True)
    log_prob = shifted - np.log(np.exp(shifted).sum(1, keepdims=True))
    labels = _Labels(logits, label, weight, ignore_index, reduction)
    return labels.reduced(labels.losses(-log_prob, label_smoothing)), log_prob


def _for_each_class(of_row: Any, logits: Array) -> Any:
    return np.broadcast_to(of_row, logits.shape)


def cross_entropy_scale(
    logits: Array,
    label: Array,
    weight: Given,
    ignore_index: int,
    reduction: str,
    label_smoothing: float,
    out: Array,
    smallest_normal: float,
) -> Any:
    """A logarithm, logits - logsumexp(logits), has the rounding of the largest logit and of a sum near 1."""
    labels = _Labels(logits, label, weight, ignore_index, reduction)
    sizes = _for_each_class(1 + abs(logits.max(1, keepdims=True)), logits)
    return labels.reduced(labels.losses(sizes, label_smoothing) + labels.counted * smallest_normal) + out


def cross_entropy_intermediates(
    logits: Array,
    label: Array,
    weight: Given,
    ignore_index: int,
    reduction: str,
    label_smoothing: float,
    log_prob: Array,
    narrowing: float,
) -> Any:
    """A logarithm may overflow before it is weighted or averaged, and so may each sum before it is divided."""
    if weight is None and not label_smoothing and reduction != "mean":
        return 0
    labels = _Labels(logits, label, weight, ignore_index, reduction)
    costs = np.where(np.isfinite(log_prob), -log_prob, 0)
    rows = np.fmax(costs.max(1), labels.losses(costs))
    if label_smoothing:
        rows = np.fmax(rows, (labels.class_weights * costs).sum(1) * narrowing)
    rows = np.where(labels.counted, rows, 0)
    if reduction == "none":
        return rows
    sums = np.fmax(labels.losses(costs).sum() + rows.sum() * bool(label_smoothing), labels.total)
    return np.fmax(rows.max(initial=0), sums * narrowing)


def cross_entropy_unjudged(logits: Array, label: Array, weight: Given, ignore_index: int, reduction: str) -> Any:
    """A counted row whose largest logit is infinite, which gives infinity less infinity, and the mean of no weight.

    Also an infinite weight, which may meet a logarithm that is rounded to zero.
    """
    labels = _Labels(logits, label, weight, ignore_index, reduction)
    rows = labels.counted & (np.isinf(logits.max(1)) | np.isinf(labels.class_weights).any())
    return rows if reduction == "none" else rows.any() or labels.divisor == 0


def _stored_in_a_logarithm(log_prob: Array) -> Any:
    """The exponentials, their sum and its logarithm."""
    return 2 - log_prob.max(1, keepdims=True)


def cross_entropy_stored(
    label: Array,
    weight: Given,
    ignore_index: int,
    reduction: str,
    label_smoothing: float,
    out: Array,
    log_prob: Array,
    smallest_normal: float,
) -> Any:
    """Each row's log_softmax is stored, and so are its product with a weight and the sums that a mean divides."""
    labels = _Labels(log_prob, label, weight, ignore_index, reduction)
    rows = labels.losses(_for_each_class(_stored_in_a_logarithm(log_prob), log_prob), label_smoothing)
    steps = 2 * (reduction != "none") + (weight is not None) * (1 + (reduction == "mean")) + 4 * bool(label_smoothing)
    return labels.reduced(rows + labels.counted * smallest_normal) + steps * out


def cross_entropy_grad_stored(
    label: Array,
    weight: Given,
    ignore_index: int,
    reduction: str,
    label_smoothing: float,
    log_prob: Array,
    out_grad: Array,
    eps: float,
    smallest_normal: float,
) -> Any:
    """v * (p * sum(t) - t), for the weighted target t, is taken from the saved log(p). A mean's v / rows is stored too.

    Weights and smoothing store each v * t, and their sum.
    """
    labels = _Labels(log_prob, label, weight, ignore_index, reduction)
    every = np.arange(log_prob.shape[1]).reshape(labels.class_weights.shape)
    shares = (1 - label_smoothing) * (labels.classes[:, None] == every) + label_smoothing / len(every)
    targets, chances = shares * labels.class_weights, np.exp(log_prob)
    total = targets.sum(1, keepdims=True)
    upstream = abs(out_grad if reduction != "none" else out_grad[:, None]) / labels.divisor
    # An absolute error of the logarithm is a relative one of its exponential.
    relative = np.expm1(np.fmin((_stored_in_a_logarithm(log_prob) - log_prob) * (eps / 2), 50)) / (eps / 2)
    error = np.where(chances > 0, total * chances * relative, 0)
    slope = abs(total * chances - targets)
    of_targets = 4 * (total * chances + targets) if label_smoothing else 0
    steps = 2 if weight is None else 4
    of_slope = np.fmax(upstream, smallest_normal) * (steps * slope + of_targets)
    underflow = smallest_normal * (1 + len(every) * chances) * (weight is not None or label_smoothing > 0)
    return labels.counted[:, None] * (upstream * error + of_slope + underflow)
