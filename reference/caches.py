"""Writes into a cache of keys and values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def kv_cache_store(
    key: Array, value: Array, key_cache: Array, value_cache: Array, slot_mapping: Array, kv_layout: str
) -> tuple[Array, Array]:
    pools, is_written = (key_cache.copy(), value_cache.copy()), slot_mapping >= 0
    for pool, tokens in zip(pools, (key, value), strict=True):
        by_slot = pool if kv_layout == "NHD" else pool.swapaxes(1, 2)
        by_slot[np.divmod(slot_mapping[is_written], by_slot.shape[1])] = tokens[is_written]
    return pools


def tensor_scatter(cache: Array, update: Array, write_indices: Array | None, axis: int, mode: str) -> Array:
    out = cache.copy()
    starts = np.zeros(len(cache), int) if write_indices is None else write_indices
    # In the mode "linear" no place is past the end, so wrapping changes none.
    places = (starts[:, None] + np.arange(update.shape[axis])) % max(cache.shape[axis], 1)
    np.moveaxis(out, axis, 1)[np.arange(len(cache))[:, None], places] = np.moveaxis(update, axis, 1)
    return out
