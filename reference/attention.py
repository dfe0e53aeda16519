"""One dense call of attention: its definition, and what its budgets are made of.

`network.attention` is one such call, and the ops of `sequences.py` are one for each sequence.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opcheck.core.arrays import dtype_name, float_format

Array = NDArray[Any]
_MASKING = -1e4  # a bias this low stands for a mask
_STEEP = 64  # scores under this size leave the plain bound tight enough


@dataclass
class Attention:
    """The tensors are [batch, heads, length, width]."""

    q: Array
    k: Array
    v: Array
    mask: Array | None = None
    bias: Array | None = None
    key_lengths: Array | None = None
    causal: bool = False
    scale: float = 0
    alignment: str = "start"
    window_left: int = -1
    window_right: int = -1
    softcap: float = 0
    zero_empty_rows: bool = False
    lse_base: str = "e"

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Attention":
        return cls(**{name: value for name, value in arguments.items() if name in cls.__dataclass_fields__})

    def served(self, shared: Array) -> Array:
        """For each head of q, that of k or v which serves it."""
        heads = self.q.shape[1]
        return shared if shared.shape[1] == heads else np.repeat(shared, heads // shared.shape[1], 1)

    def by_own_head(self, by_served: Array) -> Any:
        """The sum over the heads of q that one head of k serves."""
        batch, heads = self.k.shape[:2]
        return by_served.reshape(batch, heads, self.q.shape[1] // max(heads, 1), *by_served.shape[2:]).sum(2)

    @cached_property
    def keys(self) -> Array:
        return self.served(self.k)

    @cached_property
    def values(self) -> Array:
        return self.served(self.v)

    @cached_property
    def factor(self) -> Any:
        return self.scale or 1 / np.sqrt(self.q.dtype.type(self.q.shape[3]))

    @cached_property
    def seen(self) -> Any:
        """Which keys each query sees; True if nothing can hide one."""
        seen: Any = True if self.mask is None else self.mask
        if self.bias is not None:
            seen = seen & (self.bias != -np.inf)
        left, right = self.window_left, 0 if self.causal else self.window_right
        if self.key_lengths is None and left < 0 and right < 0:
            return seen
        queries, keys = self.q.shape[2], np.arange(self.k.shape[2])
        count = len(keys) if self.key_lengths is None else self.key_lengths.astype(np.intp)[:, None, None, None]
        places = np.arange(queries)[:, None] + (count - queries if self.alignment == "end" else 0)
        seen = seen & (keys < count)
        if left >= 0:
            seen = seen & (keys >= places - left)
        return seen & (keys <= places + right) if right >= 0 else seen

    @cached_property
    def products(self) -> Any:
        return self.q @ self.keys.mT * self.factor

    @cached_property
    def capped(self) -> Any:
        return self.softcap * np.tanh(self.products / self.softcap) if self.softcap else self.products

    @cached_property
    def scores(self) -> Any:
        scores = self.capped if self.bias is None else self.capped + self.bias
        return scores if self.seen is True else np.where(self.seen, scores, -np.inf)

    @cached_property
    def _softmax(self) -> tuple[Array, Array]:
        top = self.scores.max(3, keepdims=True, initial=-np.inf)
        is_empty = top == -np.inf
        weights = np.exp(self.scores - np.where(is_empty, 0, top))
        total = weights.sum(3, keepdims=True) + is_empty
        return weights / total, top + np.log(total)

    @property
    def weights(self) -> Array:
        """All 0 for a query that sees no key."""
        return self._softmax[0]

    @property
    def log_total(self) -> Array:
        """lse in base e, with its last axis kept."""
        return self._softmax[1]

    @cached_property
    def out(self) -> Array:
        return self.weights @ self.values

    def in_base(self, logs: Array) -> Any:
        return logs[..., 0] / np.log(self.q.dtype.type(2)) if self.lse_base == "2" else logs[..., 0]

    @property
    def lse(self) -> Any:
        return self.in_base(self.log_total)

    def _mean_size(self, shared: Array) -> Array:
        return self.served(abs(shared).sum(2, keepdims=True) / max(shared.shape[2], 1))

    @property
    def _finite_lse(self) -> Array:
        return np.where(self.log_total == -np.inf, 0, abs(self.log_total))

    def _term_sizes(self) -> Any:
        """For each score, the sum of its terms' sizes."""
        return abs(self.q) @ abs(self.keys).mT * self.factor

    def out_scale(self, bits: int, eps: float, smallest_normal: float) -> Any:
        """out is a weighted mean of v, and an absolute error of a score is a relative error of its weight.

        A score has the rounding of its terms and of the logsumexp that is subtracted. 16-bit kernels round a score
        once, not each term of it.
        """
        values = abs(self.out) + self._mean_size(self.v) + smallest_normal
        scores = (abs(self.q) * self._mean_size(self.k)).sum(3, keepdims=True) * self.factor + self._finite_lse
        if bits == 16:
            return values * (1 + scores / 4)
        moved = values * scores
        return values + (np.fmin(moved, self._moved_by_rivals(eps)) if (scores > _STEEP).any() else moved)

    def _moved_by_rivals(self, eps: float) -> Any:
        """Errors of the scores only move weight between keys, so they do nothing where one key has all of it.

        A rival counts with the weight that it could gain from them. A rounded logsumexp still scales the whole row.
        """
        error = np.where(self.seen, self._term_sizes(), 0).max(3, keepdims=True, initial=0) + self._finite_lse
        rivals = np.exp(np.minimum(self.scores - self.log_total + 64 * eps * error, 0))
        np.put_along_axis(rivals, self.scores.argmax(3, keepdims=True), 0, 3)
        distance = rivals @ abs(self.values) + rivals.sum(3, keepdims=True) * abs(self.out)
        return 2 * error * distance + self._finite_lse * abs(self.out)

    def lse_scale(self, data_eps: float, eps: float) -> Any:
        """lse has the weighted mean of the scores' errors, and the relative error of the weights' sum.

        It is float32 even where the scores and the weights are rounded to 16 bits. A score that rounding lifts gains
        weight, so there the largest error counts. K multiplies a scale, and these roundings are counted already.
        """
        size = 1 + self._finite_lse + (self.weights * self._term_sizes()).sum(3, keepdims=True)
        if data_eps > eps:
            norms = np.sqrt((self.q * self.q) @ (self.keys * self.keys).mT) * self.factor
            stored = np.where(self.seen, 2 * norms + abs(self.products) + abs(self.capped), 0)
            near = self.scores + stored * data_eps >= self.log_total - 16
            largest = np.where(near, stored, 0).max(3, keepdims=True, initial=0)
            size = size + (1 + largest + self._finite_lse * (self.bias is not None)) * data_eps / eps / 32
        return self.in_base(size)

    def largest_score(self) -> Any:
        """With a margin of 2, since kernels multiply the scores by log2(e)."""
        keys = self.served(abs(self.k).max(2, keepdims=True, initial=0))
        return 2 * np.fmax((abs(self.q) * keys).sum(3, keepdims=True), self._finite_lse)

    def largest_sum(self) -> Any:
        """A kernel adds the weighted values up before it divides."""
        return np.fmax(self.largest_score(), self.served(abs(self.v).sum(2, keepdims=True)))

    def _meets_special_scores(self) -> Any:
        in_bias = self.bias is not None and ~(self.bias < np.inf).all(-1, keepdims=True)
        return ~np.isfinite((abs(self.q) * self._mean_size(self.k)).sum(3, keepdims=True)) | in_bias

    def out_unjudged(self) -> Any:
        """A query that meets a value which is not finite, or that sees no key, unless it must then give 0.

        A kernel may skip such a value or multiply it by a weight of zero. But a NaN that it sees must come out.
        """
        is_defined = np.isfinite(self.log_total) | (self.zero_empty_rows & (self.log_total == -np.inf))
        is_open = ~is_defined | self._meets_special_scores() | ~np.isfinite(self._mean_size(self.v))
        if not is_open.any():
            return is_open
        counts = np.broadcast_to(self.seen & (self.bias is None or self.bias > _MASKING), self.scores.shape)
        in_scores = np.isnan(self.q).any(3, keepdims=True) | np.isnan(self.keys.mT).any(2, keepdims=True)
        in_values = counts.astype(np.float32) @ np.isnan(self.values).astype(np.float32) > 0
        return is_open & ~((counts & in_scores).any(3, keepdims=True) | in_values)

    def lse_unjudged(self) -> Any:
        """For a query that sees no key, kernels save either infinity, or 0."""
        is_open = ~np.isfinite(self.log_total) | self._meets_special_scores() | (self.lse_base == "any")
        return is_open[..., 0]

    def common_terms(self) -> tuple[Array, Array]:
        """For the gradients of q and of k, less the scale: what cancels in a flash kernel's backward.

        It subtracts sum(out * out_grad), which it takes from the rounded out. Where the keys are alike the true
        gradient is near 0, and that rounding is all that is left. A soft cap's slope, 1 - tanh ** 2, cancels too.
        """
        sizes = (self.weights @ abs(self.values)).sum(3, keepdims=True)
        if self.softcap:
            sizes = 4 * (sizes + abs(self.values).sum(3)[:, :, None])
        spread = self.weights * sizes
        return spread @ abs(self.keys), self.by_own_head(spread.mT @ abs(self.q))


def _padding(rng: np.random.Generator, shape: tuple[int, ...]) -> Any:
    """True for a run of keys at one end of each row. On the left, that hides a kernel's whole first block."""
    hidden = np.arange(shape[-1]) < rng.integers(0, max(shape[-1], 1), (*shape[:-1], 1))
    return hidden if rng.random() < 0.5 else hidden[..., ::-1]


def drawn_mask(rng: np.random.Generator, mask: Array) -> Any:
    return ~_padding(rng, mask.shape) if mask.ndim and rng.random() < 0.3 else mask


def drawn_bias(rng: np.random.Generator, bias: Array) -> Any:
    """Half are masks as models make them, with minus infinity or the lowest float where a key is hidden."""
    if not bias.ndim or rng.random() < 0.5:
        return bias
    hidden = _padding(rng, bias.shape) if rng.random() < 0.5 else rng.random(bias.shape) < 0.4
    low = -np.inf if rng.random() < 0.6 else -float_format(dtype_name(bias)).largest
    return np.where(hidden, low, bias.astype(np.float64) if rng.random() < 0.5 else 0)


def near_blocks(rng: np.random.Generator, count: int, most: int, block: int = 0) -> Array:
    """Lengths up to `most`. Many are within 1 of a multiple of a block, and some are 0, 1 or `most`."""
    lengths = rng.integers(0, most + 1, count)
    blocks = np.full(count, block) if block else 2 ** rng.integers(1, max(most.bit_length(), 2), count)
    aligned = -(-lengths // blocks) * blocks + rng.integers(-1, 2, count)
    choice = rng.choice(5, count, p=[0.25, 0.45, 0.1, 0.08, 0.12])
    lengths = np.choose(choice, [lengths, aligned, 0, 1, most]).clip(0, most)
    if count and most > 1000:  # such a case is there for its long sum
        lengths[rng.integers(count)] = most - rng.integers(2)
    return lengths


def drawn_key_lengths(rng: np.random.Generator, k: Array, key_lengths: Array) -> Array:
    return near_blocks(rng, key_lengths.size, k.shape[2])
