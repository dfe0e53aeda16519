"""Merging the results of attention over disjoint sets of keys."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_DEVIATIONS = 3  # times the 2-norm of the sizes is seven deviations of the sum of their rounding errors


def _weights(parts_lse: Array, lse_base: str, inf_is_empty: bool) -> tuple[Array, Array]:
    """Each part's weight, with an axis for the width, and the merged lse."""
    nats = np.log(2) if lse_base == "2" else 1
    logs = np.where(inf_is_empty & (parts_lse == np.inf), -np.inf, parts_lse) * nats
    top = logs.max(1, keepdims=True)
    weights = np.exp(logs - np.where(top == -np.inf, 0, top))
    total = weights.sum(1, keepdims=True) + (top == -np.inf)
    return (weights / total)[..., None], (top + np.log(total))[:, 0] / nats


def reduce_attention_splits(
    parts: Array, parts_lse: Array, lse_base: str, inf_is_empty: bool, zero_empty_rows: bool
) -> tuple[Array, Array]:
    weights, lse = _weights(parts_lse, lse_base, inf_is_empty)
    return (weights * parts).sum(1), lse


def merge_attention_states(
    a: Array, a_lse: Array, b: Array, b_lse: Array, lse_base: str, inf_is_empty: bool, zero_empty_rows: bool
) -> tuple[Array, Array]:
    parts, parts_lse = np.stack([a, b], 1), np.stack([a_lse, b_lse], 1)
    return reduce_attention_splits(parts, parts_lse, lse_base, inf_is_empty, zero_empty_rows)


def _weighted(given: dict[str, Any]) -> tuple[Array, Array]:
    """The weights and the sizes of the parts, for either op."""
    parts, parts_lse = (
        given[f"parts{suffix}"] if "parts" in given else np.stack([given[f"a{suffix}"], given[f"b{suffix}"]], 1)
        for suffix in ("", "_lse")
    )
    return _weights(parts_lse, given["lse_base"], given["inf_is_empty"])[0], abs(parts)


def out_scale(lse: Array, eps: float, smallest_normal: float, **given: Any) -> Any:
    """A weight is exp(its lse - the merged one), and has the rounding of both. One that underflows is lost."""
    weights, sizes = _weighted(given)
    logs = np.where(weights > 0, abs(lse[:, None, :, None]) - np.log(weights), 0)
    return ((weights * (1 + logs) + np.fmin(weights, smallest_normal) / eps) * sizes + smallest_normal).sum(1)


def largest_sum(narrowing: float, **given: Any) -> Any:
    """A kernel may add the parts up before it divides."""
    return _weighted(given)[1].sum(1) * narrowing


def stored(smallest_normal: float, **given: Any) -> Any:
    """Each weight, and its product."""
    weights, sizes = _weighted(given)
    terms = 2 * (np.fmax(weights, smallest_normal * (weights > 0)) * sizes + smallest_normal)
    return np.fmin(terms.sum(1), _DEVIATIONS * np.sqrt((terms * terms).sum(1)))


def out_unjudged(lse: Array, **given: Any) -> Any:
    """A kernel may skip a part that is not finite, or multiply it by a weight of zero."""
    weights, sizes = _weighted(given)
    is_defined = np.isfinite(lse) | (given["zero_empty_rows"] & (lse == -np.inf))
    return ~is_defined[..., None] | (~np.isfinite(sizes) & (weights < 2.0**-14)).any(1)


def lse_grad_terms(lse: Array, **given: Any) -> Any:
    """The slope is a weight times sum(out_grad * (a - out)), whose two sums may be taken apart."""
    weights, sizes = _weighted(given)
    return 4 * (weights * sizes).sum((1, 3)) * (1 + abs(lse))


def lse_grad_stored(out_grad: Array, **given: Any) -> Any:
    """The saved out, and the products with out_grad."""
    weights, sizes = _weighted(given)
    terms = 2 * (weights * sizes).sum(1) * abs(out_grad)
    return np.fmin(terms.sum(2), _DEVIATIONS * np.sqrt((terms * terms).sum(2)))


def _drawn_lse(rng: np.random.Generator, lse: Array, inf_is_empty: bool) -> Any:
    """Some lie where exp overflows or underflows, and in some calls parts are empty."""
    values = lse * rng.choice([1, 1, 1, 10]) + rng.choice([0, 0, 0, 0, 0, 0, 120, -120])
    empty = np.where(inf_is_empty & (rng.random(lse.shape) < 0.7), np.inf, -np.inf)
    return np.where(rng.random(lse.shape) < rng.choice([0, 0, 0, 0.5]), empty, values)


def drawn_parts_lse(rng: np.random.Generator, parts_lse: Array, inf_is_empty: bool) -> Any:
    return _drawn_lse(rng, parts_lse, inf_is_empty)


def drawn_a_lse(rng: np.random.Generator, a_lse: Array, inf_is_empty: bool) -> Any:
    return _drawn_lse(rng, a_lse, inf_is_empty)


def drawn_b_lse(rng: np.random.Generator, a_lse: Array, b_lse: Array, inf_is_empty: bool) -> Any:
    """Mostly near a's, so that both parts count, and empty where a is in some calls."""
    if rng.random() < 0.4:
        return _drawn_lse(rng, b_lse, inf_is_empty)
    return b_lse + np.where(np.isfinite(a_lse) | (rng.random(a_lse.shape) < 0.4), a_lse, 0)
