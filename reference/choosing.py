"""Random ops that choose among indices: tokens, and permutations. sampling.py says what the functions return.

Tokens are put in order of falling weight. A fault that favours likely or unlikely ones then moves all rows alike.
"""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Steps = tuple[Any, ...]

_FLOAT32_ROUNDING = 2.0**-24


def _by_falling_weight(weights: Array) -> tuple[Array, Array]:
    order = np.argsort(-weights, -1, kind="stable")
    return order, np.take_along_axis(weights, order, -1)


def _places(order: Array, out: Array) -> tuple[Array, Array]:
    """Each drawn index's place in the order, and whether it is an index at all."""
    is_index = (out >= 0) & (out < order.shape[-1])
    return _at(np.argsort(order, -1), np.where(is_index, out, 0)), is_index


def _at(values: Array, places: Array) -> Array:
    """`places` has a first axis for the calls."""
    return np.take_along_axis(values[None], places, -1)


def _summing_slack(count: int) -> float:
    return (count + 8) * _FLOAT32_ROUNDING


def _first_over(weights: Array, shares: Array) -> Array:
    """In each row, the first place at which the running total passes each share of the whole."""
    totals = weights.cumsum(-1)
    rows = np.arange(totals[..., 0].size).reshape(*totals.shape[:-1], 1)
    found = np.searchsorted((2 * rows + totals / totals[..., -1:]).ravel(), 2 * rows + shares, "right")
    return np.asarray(np.minimum(found - rows * totals.shape[-1], totals.shape[-1] - 1))


def multinomial(x: Array, num_samples: int, replacement: bool, uniforms: Array) -> Array:
    if not uniforms.size:
        return np.zeros(uniforms.shape, np.int64)
    order, left = _by_falling_weight(x)
    if replacement:
        return np.take_along_axis(order, _first_over(left, uniforms), -1)
    places = []
    for turn in range(num_samples):
        places.append(_first_over(left, uniforms[..., turn, None]))
        np.put_along_axis(left, places[-1], 0, -1)
    return np.take_along_axis(order, np.concatenate(places, -1), -1)


def multinomial_cdf(x: Array, replacement: bool, out: Array, eps: float) -> Steps:
    """Without replacement, each draw is from the weights that the earlier ones have left."""
    order, weights = _by_falling_weight(x / x.max(-1, keepdims=True))
    places, is_possible = _places(order, out)
    # Summed from the light end, what is left after the heavy tokens does not cancel.
    tails = weights[..., ::-1].cumsum(-1)[..., ::-1]
    own, onwards, total = _at(weights, places), _at(tails, places), np.broadcast_to(tails[..., :1], out.shape).copy()
    is_possible &= _at(np.take_along_axis(x, order, -1), places) > 0
    for turn in range(0 if replacement else out.shape[-1] - 1):
        gone, later = np.s_[..., turn, None], np.s_[..., turn + 1 :]
        is_possible[later] &= places[later] != places[gone]
        onwards[later] -= own[gone] * (places[gone] > places[later])
        total[later] -= own[gone]
    cancellation = out.shape[-1] * 2.0**-48 * tails[..., :1] / abs(total)
    is_known = cancellation < 1
    below = np.where(is_known, 1 - onwards / total, 0)
    through = np.where(is_known, below + own / total, 1)
    # Each weight may be rounded to the dtype once it is normalised, and once more.
    slack = 2 * eps * np.minimum(through, 1 - below) + _summing_slack(x.shape[-1]) + cancellation
    return np.where(is_possible, below, np.nan), through, np.where(is_known, slack, 0)


def _softmax_weights(logits: Array) -> Any:
    return np.exp(logits - logits.max(-1, keepdims=True, initial=-np.inf))


def categorical(logits: Array, num_samples: int, uniforms: Array) -> Array:
    return multinomial(_softmax_weights(logits), num_samples, True, uniforms)


def categorical_cdf(logits: Array, out: Array, eps: float) -> Steps:
    """A logit may be rounded to float32 after noise is added. Only minus infinity rules a token out."""
    weights = np.where(logits > -np.inf, np.maximum(_softmax_weights(logits), 1e-300), 0)
    below, through, slack = multinomial_cdf(weights, True, out, eps)
    return below, through, slack + 4 * _FLOAT32_ROUNDING * abs(logits.max(-1, keepdims=True))


def top_p_sampling(x: Array, ps: Array, uniforms: Array) -> Array:
    order, weights = _by_falling_weight(x)
    is_kept = weights.cumsum(-1) - weights < ps[..., None]
    is_kept[..., :1] = True
    places = multinomial(weights * is_kept, 1, True, uniforms[..., None])
    return np.take_along_axis(order, places, -1)[..., 0]


def top_p_cdf(x: Array, ps: Array, out: Array, eps: float) -> Steps:
    """Tokens of equal probability count as one outcome, since a kernel may keep any or all of those at the edge.

    Where the running total is within its rounding of ps, the nucleus may end on either side. The rows need not sum to
    exactly 1, so that also covers a kernel that normalises them again.
    """
    order, weights = _by_falling_weight(x)
    places, is_index = _places(order, out[..., None])
    totals, edge = weights.cumsum(-1), ps[..., None]
    before = np.concatenate([np.zeros_like(edge), totals[..., :-1]], -1)
    doubt = _summing_slack(x.shape[-1]) + edge * (eps + abs(totals[..., -1:] - 1))
    starts = np.diff(weights, prepend=np.inf) != 0
    group_before = np.maximum.accumulate(np.where(starts, before, 0), -1)
    group_total = np.minimum.accumulate(np.where(np.roll(starts, -1, -1), totals, np.inf)[..., ::-1], -1)[..., ::-1]
    may_stay = (group_before <= edge + doubt) & (weights > 0)
    most = (weights * may_stay).sum(-1, keepdims=True)
    least = np.maximum((weights * (before < edge - doubt)).sum(-1, keepdims=True), weights[..., :1])
    below, through = _at(group_before, places) / most, _at(group_total, places) / most
    # Which of the tokens in the largest group stay does not matter if no other does.
    slack = np.where(group_total[..., :1] >= most, 0, 1 - least / most)
    slack = slack + 2 * eps * np.minimum(through, 1 - below) + _summing_slack(x.shape[-1])
    return np.where(is_index & _at(may_stay, places), below, np.nan)[..., 0], through[..., 0], slack[..., 0]


def randperm(n: int, dtype: str, uniforms: Array) -> Array:
    return np.argsort(uniforms)


def _smaller_before(permutations: Array) -> Array:
    """For each element, how many smaller ones stand before it. A stable sort by one bit at a time counts them."""
    length = permutations.shape[-1]
    values, counts = permutations.astype(np.int32), np.zeros(permutations.shape, np.int32)
    places, rows = np.arange(length, dtype=np.int32), np.arange(len(values))[:, None] * length
    for bit in reversed(range((length - 1).bit_length())):
        # The values that share the higher bits stand together from `start` on, and half of all earlier ones have a 0.
        start, is_set = places >> bit + 1 << bit + 1, values & (1 << bit) != 0
        zeros = np.cumsum(~is_set, -1, np.int32) - start // 2
        moved = (rows + np.where(is_set, places + (1 << bit) - zeros, start + zeros - 1)).ravel()
        counted, unmoved = (counts + zeros * is_set).ravel(), values.ravel().copy()
        values.reshape(-1)[moved], counts.reshape(-1)[moved] = unmoved, counted
    return np.take_along_axis(counts, permutations.astype(np.intp), -1)


def randperm_cdf(n: int, out: Array) -> Steps:
    """Each element is uniform over the values that are left, so its rank among them is."""
    seen = np.zeros((len(out), n), np.int32)
    is_index, indices = (out >= 0) & (out < n), np.clip(out, 0, n - 1).astype(np.intp)
    np.put_along_axis(seen, indices, np.arange(n), -1)
    is_possible = is_index & (np.take_along_axis(seen, indices, -1) == np.arange(n))
    if not is_possible.all():
        return np.where(is_possible, 0, np.nan), 1
    ranks, left = indices - _smaller_before(indices), n - np.arange(n)
    return ranks / left, (ranks + 1) / left


def _with_zeros(rng: np.random.Generator, sizes: Array, fewest: int) -> Array:
    """A tenth or half of them are 0, as masked tokens are. Each row keeps enough others to draw from."""
    masked = sizes * (rng.random(sizes.shape) >= rng.choice([0, 0.1, 0.1, 0.5]))
    is_spared = rng.random(sizes.shape).argsort(-1) < fewest
    return np.where(is_spared, np.where(sizes > 0, sizes, 1), masked)


def weights(rng: np.random.Generator, x: Array, num_samples: int, replacement: bool) -> Array:
    """Finite, and small enough that their sum is."""
    room = float(ml_dtypes.finfo(x.dtype).max) / 2 / max(x.shape[-1], 1)  # type: ignore[no-untyped-call]
    sizes = np.minimum(np.nan_to_num(abs(x.astype(np.float64)), nan=1, posinf=1), room)
    return _with_zeros(rng, sizes, 1 if replacement else num_samples)


def logits(rng: np.random.Generator, logits: Array) -> Any:
    finite = np.nan_to_num(logits.astype(np.float64), nan=0, posinf=0, neginf=0)
    return np.where(_with_zeros(rng, np.ones(logits.shape), 1) > 0, finite, -np.inf)


def distributions(rng: np.random.Generator, x: Array) -> Any:
    """Rows that sum to 1: flat or peaked, and in some cases with ties."""
    scores = rng.standard_normal(x.shape) * rng.choice([0.5, 1.5, 3])
    sizes = _with_zeros(rng, _softmax_weights(np.rint(scores) if rng.random() < 0.15 else scores), 1)
    return sizes / sizes.sum(-1, keepdims=True)
