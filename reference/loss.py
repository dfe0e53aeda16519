"""Losses that compare an input with a label at each element, and their budgets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Given = Array | None
_LOWEST_LOGARITHM = -100


def _divisor(like: Array, reduction: str) -> int:
    return int(like.size if reduction == "mean" else len(like) if reduction == "batchmean" else 1)


def _reduced(losses: Any, reduction: str) -> Any:
    return losses if reduction == "none" else np.sum(losses) / _divisor(losses, reduction)


def _anywhere(flags: Any, reduction: str) -> Any:
    return flags if reduction == "none" else np.any(flags)


def _finite(sizes: Any) -> Any:
    return np.where(np.isfinite(sizes), sizes, 0)


def _or_one(weight: Given) -> Any:
    return 1 if weight is None else weight


def _upstream(input: Array, out_grad: Array, reduction: str, weight: Given = None) -> Any:
    """The size of what multiplies each element's slope."""
    return abs(out_grad) / _divisor(input, reduction) * _or_one(weight)


def _and_their_sum(stored: Any, out: Array, reduction: str) -> Any:
    """Where the losses are reduced, each may be stored, and so may the sum that a mean divides."""
    return _reduced(stored, reduction) + (0 if reduction == "none" else 2 * abs(out))


def sum_of_a_mean(input: Array, out: Array, reduction: str, narrowing: float) -> Any:
    return out * _divisor(input, reduction) * narrowing


def largest_difference(input: Array, label: Array, reduction: str) -> Any:
    sizes = abs(input - label)
    return sizes if reduction == "none" else sizes.max(initial=0)


def infinite_weight(input: Array, weight: Given, reduction: str) -> Any:
    """It may meet a loss of zero, or one that is rounded to zero."""
    return _anywhere(np.isinf(_or_one(weight)) & np.ones(input.shape, bool), reduction)


def mse_loss(input: Array, label: Array, reduction: str) -> Any:
    return _reduced(np.square(input - label), reduction)


def l1_loss(input: Array, label: Array, reduction: str) -> Any:
    return _reduced(abs(input - label), reduction)


def smooth_l1_loss(input: Array, label: Array, reduction: str, beta: float) -> Any:
    size = abs(input - label)
    return _reduced(np.where(size < beta, size * size / (2 * beta or 1), size - beta / 2), reduction)


def huber_loss(input: Array, label: Array, reduction: str, delta: float) -> Any:
    size = abs(input - label)
    return _reduced(np.where(size < delta, size * size / 2, delta * (size - delta / 2)), reduction)


def _surprises(input: Array) -> tuple[Any, Any]:
    """-log(input) and -log(1 - input)."""
    return -np.maximum(np.log(input), _LOWEST_LOGARITHM), -np.maximum(np.log1p(-input), _LOWEST_LOGARITHM)


def binary_cross_entropy(input: Array, label: Array, weight: Given, reduction: str) -> Any:
    of_one, of_zero = _surprises(input)
    return _reduced(_or_one(weight) * (label * of_one + (1 - label) * of_zero), reduction)


def binary_cross_entropy_scale(label: Array, weight: Given, reduction: str, out: Array, smallest_normal: float) -> Any:
    """The rounding of 1 - input is an absolute error of its logarithm."""
    return out + _reduced(_or_one(weight) * (1 - label + smallest_normal), reduction) + smallest_normal


def binary_cross_entropy_stored(
    input: Array, label: Array, weight: Given, reduction: str, out: Array, smallest_normal: float
) -> Any:
    """Each logarithm and its product, and the loss before a weight scales it."""
    losses = binary_cross_entropy(input, label, weight, "none") + smallest_normal * (1 + _or_one(weight))
    return _and_their_sum((2 if weight is None else 3) * losses, out, reduction)


def binary_cross_entropy_grad_stored(input: Array, label: Array, weight: Given, reduction: str, out_grad: Array) -> Any:
    """(input - label) / (input * (1 - input)) has four steps, and then come the weight and the mean."""
    steps = 4 + (weight is not None) + (reduction == "mean")
    return steps * _upstream(input, out_grad, reduction, weight) * abs(input - label) / (input * (1 - input))


def log_odds_stored(input: Array, weight: Given, reduction: str, out_grad: Array) -> Any:
    """A label's slope is the difference of the two logarithms, or the logarithm of a rounded quotient."""
    return _upstream(input, out_grad, reduction, weight) * (2 + 3 * sum(_surprises(input)))


def _softplus(x: Any) -> Any:
    return np.maximum(x, 0) + np.log1p(np.exp(-abs(x)))


def binary_cross_entropy_with_logits(
    input: Array, label: Array, weight: Given, pos_weight: Given, reduction: str
) -> Any:
    losses = _or_one(pos_weight) * label * _softplus(-input) + (1 - label) * _softplus(input)
    return _reduced(_or_one(weight) * losses, reduction)


def _logit_terms(input: Array, label: Array, pos_weight: Given) -> Any:
    """One softplus is the other plus the logit, and kernels compute only one. Its factor is then a difference too."""
    factor = 1 if pos_weight is None else 1 + (1 + pos_weight) * label
    return abs(input) + factor * _softplus(-input)


def logit_terms(
    input: Array, label: Array, weight: Given, pos_weight: Given, reduction: str, smallest_normal: float
) -> Any:
    underflow = smallest_normal * (1 + _or_one(pos_weight))
    return _reduced(_or_one(weight) * (_logit_terms(input, label, pos_weight) + underflow), reduction) + smallest_normal


def largest_logit_term(input: Array, label: Array, pos_weight: Given, reduction: str) -> Any:
    """The terms of the loss before a weight scales it."""
    sizes = (1 - label + _or_one(pos_weight) * label) * _softplus(-input)
    return sizes if reduction == "none" else sizes.max(initial=0)


def logit_stored(
    input: Array, label: Array, weight: Given, pos_weight: Given, reduction: str, out: Array, smallest_normal: float
) -> Any:
    """(1 - label) * input with its factor, and a softplus with a factor of up to three steps."""
    factor = 1 if pos_weight is None else 2 + 4 * (1 + pos_weight) * label
    terms = 2 * abs((1 - label) * input) + factor * (_softplus(-input) + smallest_normal) + smallest_normal
    losses = binary_cross_entropy_with_logits(input, label, weight, pos_weight, "none")
    return _and_their_sum(_or_one(weight) * terms + losses * (weight is not None), out, reduction)


def logit_grad_stored(
    input: Array, label: Array, weight: Given, pos_weight: Given, reduction: str, out_grad: Array
) -> Any:
    """(1 - label + t) * sigmoid(input) - t, with t = pos_weight * label: its terms, and the products that follow."""
    sigmoid, scaled = np.exp(-_softplus(-input)), _or_one(pos_weight) * label
    slope = abs((1 - label + scaled) * sigmoid - scaled)
    terms = sigmoid if pos_weight is None else (5 * (1 + scaled) - 3 * label) * sigmoid + scaled
    steps = 2 + (weight is not None) + (reduction == "mean")
    return _upstream(input, out_grad, reduction, weight) * (terms + steps * slope)


def logit_label_grad_stored(input: Array, weight: Given, pos_weight: Given, reduction: str, out_grad: Array) -> Any:
    """The slope is -input, or with pos_weight a difference of two softplus."""
    terms = abs(input) if pos_weight is None else pos_weight * _softplus(-input) + _softplus(input)
    steps = 1 + (weight is not None) + (reduction == "mean") + 3 * (pos_weight is not None)
    return _upstream(input, out_grad, reduction, weight) * steps * terms


def logit_unjudged(input: Array, weight: Given, pos_weight: Given, reduction: str) -> Any:
    """Infinity times a share of zero, in the definition or in one of its usual forms."""
    return _anywhere(np.isinf(input) | np.isinf(_or_one(weight)) | np.isinf(_or_one(pos_weight)), reduction)


def _with_logarithm(label: Array, log_target: bool) -> tuple[Any, Any]:
    """p, and its logarithm, which counts as 0 where p is 0."""
    return (np.exp(label), label) if log_target else (label, np.log(np.where(label == 0, 1, label)))


def kl_div(input: Array, label: Array, reduction: str, log_target: bool) -> Any:
    share, logarithm = _with_logarithm(label, log_target)
    return _reduced(share * (logarithm - input), reduction)


def _divergence_terms(input: Array, label: Array, log_target: bool, smallest_normal: float = 0) -> Any:
    share, logarithm = _with_logarithm(label, log_target)
    return (share + smallest_normal) * (abs(logarithm - input) if log_target else abs(logarithm) + abs(input))


def divergence_terms(input: Array, label: Array, reduction: str, log_target: bool, smallest_normal: float) -> Any:
    return _reduced(_divergence_terms(input, label, log_target, smallest_normal), reduction) + smallest_normal


def divergence_intermediates(input: Array, label: Array, reduction: str, log_target: bool, narrowing: float) -> Any:
    """p, the difference, each product, and their sum."""
    share, logarithm = _with_logarithm(label, log_target)
    terms = _divergence_terms(input, label, log_target)
    each = np.fmax(np.fmax(share, abs(logarithm - input)), terms)
    if reduction == "none":
        return each
    return np.fmax(_finite(each).max(initial=0), _finite(terms).sum() * narrowing)


def divergence_stored(input: Array, label: Array, reduction: str, log_target: bool, smallest_normal: float) -> Any:
    """Two steps towards each loss; in a sum also the loss itself, and the sum that a mean divides."""
    terms = _divergence_terms(input, label, log_target, smallest_normal) + smallest_normal
    return (2 if reduction == "none" else 4) * _reduced(terms, reduction)


def divergence_label_grad_stored(input: Array, label: Array, reduction: str, log_target: bool, out_grad: Array) -> Any:
    """The slope log(p) + 1 - input, times p for a logarithm, is a sum of products that are stored apart."""
    share, logarithm = _with_logarithm(label, log_target)
    return 4 * _upstream(input, out_grad, reduction) * (share if log_target else 1) * (abs(logarithm) + 1 + abs(input))


def divergence_unjudged(input: Array, label: Array, reduction: str, log_target: bool) -> Any:
    """A p of zero times what is not finite, which may be skipped or multiplied, and an infinite p."""
    share = _with_logarithm(label, log_target)[0]
    is_small = label < 0 if log_target else share == 0  # exp may underflow to 0
    return _anywhere((is_small & ~np.isfinite(input)) | np.isinf(label), reduction)
