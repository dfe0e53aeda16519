"""Embedding bags."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_ALLOWANCE = 16  # roundings of the scale that every formula has, beside the root of its length


def _bags(indices: Array, offsets: Array, include_last_offset: bool, padding_idx: int) -> Iterator[Array]:
    """For each bag, the places in `indices` that count."""
    ends = offsets[1:] if include_last_offset else [*offsets[1:], len(indices)]
    for start, end in zip(offsets, ends, strict=False):
        yield start + np.flatnonzero(indices[start:end] != padding_idx)


def embedding_bag(
    weight: Array,
    indices: Array,
    offsets: Array,
    per_sample_weights: Array | None,
    mode: str,
    include_last_offset: bool,
    padding_idx: int,
) -> Array:
    out = np.zeros((len(offsets) - include_last_offset, weight.shape[1]), weight.dtype)
    for bag, places in enumerate(_bags(indices, offsets, include_last_offset, padding_idx)):
        rows = weight[indices[places]]
        if per_sample_weights is not None:
            rows = rows * per_sample_weights[places, None]
        if len(rows):
            out[bag] = rows.max(0) if mode == "max" else rows.sum(0) / (len(rows) if mode == "mean" else 1)
    return out


def sums(
    weight: Array,
    indices: Array,
    offsets: Array,
    per_sample_weights: Array | None,
    mode: str,
    include_last_offset: bool,
    padding_idx: int,
    narrowing: float,
) -> Any:
    """A bound on the partial sums, in any order."""
    if mode == "max":
        return 0
    factors = None if per_sample_weights is None else abs(per_sample_weights)
    sizes = np.where(np.isfinite(weight), abs(weight), 0)
    return embedding_bag(sizes, indices, offsets, factors, "sum", include_last_offset, padding_idx) * narrowing


def terms(
    weight: Array,
    indices: Array,
    offsets: Array,
    per_sample_weights: Array | None,
    mode: str,
    include_last_offset: bool,
    padding_idx: int,
    smallest_normal: float,
) -> Any:
    """The sum of their sizes.

    A row that a bag names m times is rounded alike each time, so the sum's error grows as m / 2, not as its root.
    """
    if mode == "max":
        return 0
    factors = None if per_sample_weights is None else abs(per_sample_weights)
    sizes = embedding_bag(abs(weight), indices, offsets, factors, mode, include_last_offset, padding_idx)
    bags = _bags(indices, offsets, include_last_offset, padding_idx)
    alike = np.array([np.linalg.norm(np.bincount(indices[places])) for places in bags]) / 2
    return sizes * np.fmax(alike[:, None] / (_ALLOWANCE + len(indices) ** 0.5), 1) + smallest_normal * len(indices)


def nan_in_a_maximum(mode: str, out: Array) -> Any:
    """No standard says whether it is kept."""
    return np.isnan(out) & (mode == "max")
