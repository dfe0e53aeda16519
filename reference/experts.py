"""A mixture of experts: routing, the experts' products, and the sum of their results."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from opcheck.reference.sequences import cuts

Array = NDArray[Any]
_ROUNDINGS = 16  # that a score may have, as any library function may


def _log_scores(logits: Array, scoring: str) -> Any:
    if scoring == "sigmoid":
        return np.minimum(logits, 0) - np.log1p(np.exp(-abs(logits)))
    shifted = logits - logits.max(1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


def _weights_at(logs: Array, indices: Array, renormalize: bool) -> Any:
    chosen = np.take_along_axis(logs, indices, 1)
    return np.exp(_log_scores(chosen, "softmax") if renormalize else chosen)


def moe_routing(logits: Array, bias: Array | None, k: int, scoring: str, renormalize: bool) -> tuple[Array, Array]:
    logs = _log_scores(logits, scoring)
    indices = np.argsort(-(logits if bias is None else np.exp(logs) + bias), 1, kind="stable")[:, :k]
    return _weights_at(logs, indices, renormalize), indices


def _ranked_by(logits: Array, bias: Array | None, scoring: str, eps: float, smallest_normal: float) -> tuple[Any, Any]:
    """What the experts are ranked by, and how far rounding can move each.

    A kernel may rank the rounded scores, which tie where a sigmoid saturates or an exponential underflows. The error
    of a softmax's sum is common to a row, so it changes the order only beside a bias.
    """
    logs = _log_scores(logits, scoring)
    scores = np.exp(logs)
    of_sum = logits.shape[1] / 2 if scoring == "softmax" and bias is not None else 0
    error = np.where(scores > 0, scores * (_ROUNDINGS * (1 - logs) + of_sum), 0) + (0 if bias is None else abs(bias))
    return scores if bias is None else scores + bias, eps * error + smallest_normal


def _is_undefined(logits: Array, indices: Array, scoring: str, renormalize: bool, smallest_normal: float) -> Any:
    """Rows that have no order, or whose weights are divided by a sum that underflows."""
    logs = _log_scores(logits, scoring)
    is_lost = renormalize & (_weights_at(logs, indices, False).sum(1, keepdims=True) < 2**24 * smallest_normal)
    return np.isnan(logs).any(1, keepdims=True) | is_lost


def _near_ties(logits: Array, bias: Array | None, k: int, scoring: str, eps: float, smallest_normal: float) -> Any:
    """For each row, whether two of the best k + 1 may change places."""
    values, errors = _ranked_by(logits, bias, scoring, eps, smallest_normal)
    best = np.argsort(-values, 1)[:, : k + 1]
    values, errors = (np.take_along_axis(one, best, 1) for one in (values, errors))
    return (values[:, :-1] - values[:, 1:] <= errors[:, :-1] + errors[:, 1:]).any(1, keepdims=True)


def _relative_error(logits: Array, indices: Array, scoring: str, renormalize: bool) -> Any:
    """In roundings. That of an exponential's argument is a relative error of the exponential."""
    logs = _log_scores(logits, scoring)
    own = np.fmin(1 - np.take_along_axis(logs, indices, 1), 2**11)
    return own + ((own * _weights_at(logs, indices, True)).sum(1, keepdims=True) if renormalize else 0)


def weights_scale(logits: Array, scoring: str, renormalize: bool, weights: Array, indices: Array) -> Any:
    return weights * _relative_error(logits, indices, scoring, renormalize)


def weights_unjudged(indices: Array, eps: float, smallest_normal: float, **given: Any) -> Any:
    """Without a bias, experts that tie have the same weight, so the sorted weights have one right answer."""
    logits, bias, scoring = given["logits"], given["bias"], given["scoring"]
    is_open = _is_undefined(logits, indices, scoring, given["renormalize"], smallest_normal) | (not given["sorted"])
    return is_open | (bias is not None and _near_ties(logits, bias, given["k"], scoring, eps, smallest_normal))


def is_near_a_tie(logits: Array, bias: Array | None, k: int, scoring: str, data_eps: float) -> Any:
    """There the choice jumps, and the gradient with it."""
    form = np.finfo(np.float64 if data_eps < 2**-23 else np.float32)
    return _near_ties(logits, bias, k, scoring, 2.0**-21, float(form.smallest_normal)).any()


def verify_routing(
    logits: Array, bias: Array | None, scoring: str, renormalize: bool, sorted: bool, weights: Array, indices: Array
) -> Iterator[tuple[str, Array, str]]:
    eps, smallest_normal = float(np.finfo(weights.dtype).eps), float(np.finfo(weights.dtype).smallest_normal)
    outside = (indices < 0) | (indices >= logits.shape[1])
    yield "indices", outside, "is no expert"
    indices = np.where(outside, 0, indices)
    has_order = ~np.isnan(_log_scores(logits, scoring)).any(1, keepdims=True)
    yield "indices", has_order & np.tril(indices[:, :, None] == indices[:, None], -1).any(2), "stands twice"

    values, errors = _ranked_by(logits, bias, scoring, eps, smallest_normal)
    lowest, highest = values - errors, np.take_along_axis(values + errors, indices, 1)
    chosen = np.take_along_axis(lowest, indices, 1)
    np.put_along_axis(lowest, indices, -np.inf, 1)
    yield "indices", has_order & (highest < lowest.max(1, keepdims=True)), "ranks below an expert that is left out"
    is_late = has_order & (chosen > np.minimum.accumulate(highest, 1))
    yield "indices", sorted & is_late, "ranks above an expert that stands before it"

    right = _weights_at(_log_scores(logits, scoring), indices, renormalize)
    roundings = _ROUNDINGS * (1 + _relative_error(logits, indices, scoring, renormalize)) + logits.shape[1] / 2
    is_close = abs(weights - right) <= 2 * (eps * roundings * right + smallest_normal * 2**24 * renormalize * eps)
    is_close |= abs(weights - right) <= smallest_normal
    is_open = _is_undefined(logits, indices, scoring, renormalize, smallest_normal)
    yield "weights", ~is_close & ~is_open, "is not the weight of the expert that indices names there"


def drawn_bias(rng: np.random.Generator, bias: Array) -> Any:
    """Small enough beside the scores that both decide."""
    return bias * rng.choice([0.01, 0.1, 0.1, 1])


def _groups(offsets: Array) -> Iterator[tuple[int, slice]]:
    ends = offsets.tolist()
    runs = enumerate(zip([0, *ends], ends, strict=False))
    return ((group, slice(start, stop)) for group, (start, stop) in runs if stop > start)


def grouped_matmul(x: Array, y: Array, offsets: Array, transpose_y: bool) -> Array:
    y = y.mT if transpose_y else y
    out = np.zeros((len(x), y.shape[2]), x.dtype)
    for group, rows in _groups(offsets):
        out[rows] = x[rows] @ y[group]
    return out


def after_the_groups(x: Array, offsets: Array) -> Any:
    """torch leaves these rows unwritten, and JAX gives zeros."""
    return np.arange(len(x))[:, None] >= offsets[-1]


def grouped_inner_matmul(x: Array, y: Array, offsets: Array) -> Array:
    out = np.zeros((len(offsets), len(x), y.shape[1]), x.dtype)
    for group, inner in _groups(offsets):
        out[group] = x[:, inner] @ y[inner]
    return out


def _drawn_ends(rng: np.random.Generator, count: int, total: int) -> Any:
    """In a few calls the groups end early, as they do in a buffer of fixed capacity."""
    return cuts(rng, count, total if total > 1000 or rng.random() < 0.85 else int(rng.integers(total + 1)))[1:]


def drawn_row_ends(rng: np.random.Generator, x: Array, offsets: Array) -> Any:
    return _drawn_ends(rng, len(offsets), len(x))


def drawn_inner_ends(rng: np.random.Generator, y: Array, offsets: Array) -> Any:
    return _drawn_ends(rng, len(offsets), len(y))


def indexed_matmul(x: Array, y: Array, indices: Array, bias: Array | None, transpose_y: bool) -> Array:
    y = y.mT if transpose_y else y
    out = np.zeros((*indices.shape, y.shape[2]), x.dtype)
    for group in np.unique(indices):
        tokens, choices = np.nonzero(indices == group)
        out[tokens, choices] = x[tokens] @ y[group]
    return out if bias is None else out + bias[indices]


def _combined_terms(x: Array, weights: Array, indices: Array) -> Any:
    terms = np.zeros((*indices.shape, x.shape[1]), x.dtype)
    kept = indices >= 0
    terms[kept] = x[indices[kept]] * weights[kept][:, None]
    return terms


def moe_combine(x: Array, weights: Array, indices: Array) -> Any:
    return _combined_terms(x, weights, indices).sum(1)


def combine_stored(x: Array, weights: Array, indices: Array, smallest_normal: float) -> Any:
    """Each weight, and its product."""
    terms = 2 * (abs(_combined_terms(x, np.fmax(weights, smallest_normal), indices)) + smallest_normal)
    return np.fmin(terms.sum(1), 3 * np.sqrt((terms * terms).sum(1)))
