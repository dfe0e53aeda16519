"""Layers of language models that kernels fuse: a sum with its norm, a gate with its product, logits with their loss."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from opcheck.reference import activation, stored

Array = NDArray[Any]
_DEVIATIONS = 3  # times the 2-norm of the sizes is seven deviations of the sum of their rounding errors


def geglu(x: Array, y: Array, approximate: bool) -> Any:
    return activation.gelu(x, approximate) * y


def precise_geglu(x: Any, y: Any, approximate: bool) -> Any:
    from opcheck.reference import precise_activation

    return precise_activation.gelu(x, approximate) * y


def geglu_gradient_floor(x: Array, y: Array, approximate: bool, order: int) -> Any:
    """gelu's own, times y. The gradient of y is gelu(x), which cancels as it does in the forward pass."""
    of_tanh = np.where(approximate & (abs(x) < 8), (abs(x) + abs(x) ** 3 / 8) ** order / 2, 0)
    return (1 + of_tanh) * np.fmax(abs(y), order - 1) + np.fmin(abs(x), 10)


def safe_softmax(x: Array, axis: int) -> Any:
    return np.where((x == -np.inf).all(axis, keepdims=True), 0, activation.softmax(x, axis))


def drawn_masked_rows(rng: np.random.Generator, x: Array, axis: int) -> Any:
    """In some calls, elements and whole rows are masked."""
    if rng.random() < 0.7:
        return x
    rows = rng.random(x.sum(axis, keepdims=True).shape) < 0.4
    return np.where(rows | (rng.random(x.shape) < 0.3), -np.inf, x.astype(np.float64))


def _inverse_root(total: Array, epsilon: float) -> Any:
    return 1 / np.sqrt((total * total).mean(-1, keepdims=True) + epsilon)


def fused_add_rms_norm(
    x: Array, residual: Array, weight: Array, epsilon: float, weight_offset: float
) -> tuple[Array, Array]:
    total = x + residual
    return total * _inverse_root(total, epsilon) * (weight_offset + weight), total


def norm_scale(out: Array, residual_out: Array, smallest_normal: float, **given: Any) -> Any:
    """As for rms_norm. With an offset, z + z * weight is as right as z * (1 + weight)."""
    inverse, gain = _inverse_root(residual_out, given["epsilon"]), abs(given["weight"]) + abs(given["weight_offset"])
    return (abs(residual_out) * inverse * (1 + smallest_normal * inverse**2) + smallest_normal) * gain


def norm_stored(out: Array, weight: Array, weight_offset: float, smallest_normal: float) -> Any:
    """The sum, in its element and in the root; the normalised value; and the weight with its offset."""
    return (3 + bool(weight_offset)) * (abs(out) + smallest_normal * abs(weight_offset + weight))


def norm_x_grad(
    residual_out: Array, out_grad: Array, residual_out_grad: Array, eps: float, smallest_normal: float, **given: Any
) -> Any:
    """rms_norm's, of a sum that is rounded too. Its result is stored before the other gradient is added."""
    inverse, gain = _inverse_root(residual_out, given["epsilon"]), given["weight_offset"] + given["weight"]
    of_norm = stored.rms_norm_x_grad(residual_out, gain, inverse[..., 0], out_grad, eps, smallest_normal)
    return 1.5 * of_norm + abs(residual_out_grad)


def norm_weight_grad(residual_out: Array, epsilon: float, out_grad: Array, smallest_normal: float) -> Any:
    inverse = _inverse_root(residual_out, epsilon)[..., 0]
    return 4 / 3 * stored.rms_norm_weight_grad(residual_out, inverse, out_grad, smallest_normal)


@dataclass
class _Loss:
    x: Array
    weight: Array
    label: Array
    bias: Array | None
    ignore_index: int
    reduction: str
    label_smoothing: float
    softcap: float

    @cached_property
    def counted(self) -> Any:
        return self.label != self.ignore_index

    @cached_property
    def uncapped(self) -> Any:
        return self.x @ self.weight.T + (0 if self.bias is None else self.bias)

    @cached_property
    def logits(self) -> Any:
        return self.softcap * np.tanh(self.uncapped / self.softcap) if self.softcap else self.uncapped

    @cached_property
    def logs(self) -> Any:
        return activation.log_softmax(self.logits, 1)

    @cached_property
    def target(self) -> Any:
        smoothing, classes = self.x.dtype.type(self.label_smoothing), len(self.weight)
        return (self.label[:, None] == np.arange(classes)) * (1 - smoothing) + smoothing / classes

    @cached_property
    def terms(self) -> Any:
        """The total size of each logit's terms."""
        return abs(self.x) @ abs(self.weight).T + (0 if self.bias is None else abs(self.bias))

    def reduced(self, rows: Array) -> Any:
        rows = np.where(self.counted, rows, 0)
        return rows if self.reduction == "none" else rows.sum() / self.divisor

    @property
    def divisor(self) -> Any:
        return self.counted.sum() if self.reduction == "mean" else 1

    def rounded(self, eps: float) -> tuple[Any, Any]:
        """For 16-bit logits: the size of each one's roundings, and the highest that they can make its probability."""
        size = np.hypot(self.uncapped, 0 if self.bias is None else self.uncapped - self.bias)
        if self.softcap:
            size = np.hypot(size / np.cosh(self.uncapped * (1 - 2 * eps) / self.softcap) ** 2, 3**0.5 * self.logits)
        reach = size * eps
        least_total = np.exp(self.logs - reach).sum(1, keepdims=True)
        return size, np.fmin(np.exp(self.logs + reach) / least_total, 1)

    def stored_slopes(self, out_grad: Array, eps: float, smallest_normal: float) -> Any:
        """What reaches the gradient of each logit: the logits' roundings, the saved log(p), and the gradient itself."""
        size, highest = self.rounded(eps)
        size = np.fmin(size, 2 / eps)
        error = size + (highest * size).sum(1, keepdims=True) + np.fmin(2 - self.logs, 2 / eps)
        slopes, upstream = abs(np.exp(self.logs) - self.target), abs(out_grad)[..., None] / self.divisor
        # A cap's slope, 1 - tanh ** 2, comes from the saved tanh.
        own = slopes * (3 + 4 * bool(self.softcap)) + 2 * self.target * bool(self.label_smoothing)
        return np.where(self.counted[:, None], upstream * (highest * error + own) + 2 * smallest_normal, 0)

    def cancelling(self) -> Any:
        """p - target is a difference, and p has the absolute errors of the logits as a relative one."""
        p = np.exp(self.logs)
        sizes = p * (1 + self.terms + (p * self.terms).sum(1, keepdims=True)) + self.target
        return np.where(self.counted[:, None], 4 * sizes / self.divisor, 0)


def fused_linear_cross_entropy(
    x: Array,
    weight: Array,
    label: Array,
    bias: Array | None,
    ignore_index: int,
    reduction: str,
    label_smoothing: float,
    softcap: float,
) -> Any:
    loss = _Loss(**locals())
    return loss.reduced(-np.where(loss.target > 0, loss.target * loss.logs, 0).sum(1))


def loss_scale(out: Array, **given: Any) -> Any:
    """A logit's error reaches the loss through its probability and through the target. The sum of p is near 1."""
    loss = _Loss(**given)
    return loss.reduced(1 + ((np.exp(loss.logs) + loss.target) * loss.terms).sum(1)) + out


def loss_stored(out: Array, eps: float, **given: Any) -> Any:
    """The logits, and what `cross_entropy` stores. The rows are rounded apart."""
    loss = _Loss(**given)
    size, highest = loss.rounded(eps)
    reached = np.fmax(abs(highest - loss.target), abs(np.exp(loss.logs) - loss.target)) * size
    reached = reached + loss.target * size * (size * eps > 1)
    rows = np.where(loss.counted, reached.sum(1) + stored.log_softmax(loss.logits, 1)[:, 0], 0)
    return loss.reduced(rows) + (2 * (loss.reduction != "none") + 2 * bool(loss.label_smoothing)) * out


def largest_logit(out: Array, narrowing: float, **given: Any) -> Any:
    """The logits and their differences are stored. A mean, of rows or of classes, is a sum first."""
    loss = _Loss(**given)
    spread = loss.terms.sum(1) * narrowing * bool(loss.label_smoothing)
    rows = np.where(loss.counted, 2 * np.fmax(loss.terms.max(1) * narrowing, abs(loss.uncapped).max(1)) + spread, 0)
    return rows if loss.reduction == "none" else np.fmax(rows.max(initial=0), out * loss.divisor * narrowing)


def loss_unjudged(**given: Any) -> Any:
    """A counted row with an infinite term, which may meet one of the other sign, and the mean of no rows."""
    loss = _Loss(**given)
    rows = loss.counted & np.isinf(loss.terms).any(1)
    return rows if loss.reduction == "none" else rows.any() or not loss.divisor


def _rounded_apart(sizes: Array, factors: Array) -> Any:
    return np.fmin(sizes @ abs(factors), _DEVIATIONS * np.sqrt((sizes * sizes) @ (factors * factors)))


def loss_x_grad(out_grad: Array, eps: float, smallest_normal: float, **given: Any) -> Any:
    """A row shares one rounding of its logsumexp, which meets the weighted mean of the classes' vectors."""
    loss = _Loss(**given)
    sizes = loss.stored_slopes(out_grad, eps, smallest_normal)
    return np.fmax(_rounded_apart(sizes, loss.weight), abs(sizes @ loss.weight))


def loss_weight_grad(out_grad: Array, eps: float, smallest_normal: float, **given: Any) -> Any:
    """Equal rows round alike."""
    sizes = _Loss(**given).stored_slopes(out_grad, eps, smallest_normal).T
    return np.fmax(_rounded_apart(sizes, given["x"]), abs(sizes @ given["x"]))


def loss_bias_grad(out_grad: Array, eps: float, smallest_normal: float, **given: Any) -> Any:
    return _Loss(**given).stored_slopes(out_grad, eps, smallest_normal).sum(0)


def loss_x_terms(**given: Any) -> Any:
    return _Loss(**given).cancelling() @ abs(given["weight"])


def loss_weight_terms(**given: Any) -> Any:
    return _Loss(**given).cancelling().T @ abs(given["x"])


def loss_bias_terms(**given: Any) -> Any:
    return _Loss(**given).cancelling().sum(0)


def has_overflowing_logit(largest: float, **given: Any) -> Any:
    """Even in a row that is ignored, since the backward pass multiplies that row by zero."""
    return (2 * _Loss(**given).terms > largest).any()
