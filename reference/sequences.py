"""Attention over a batch of sequences that differ in length: packed end to end, or kept in pages.

q is [tokens, heads, width]. Each op is a dense call for each sequence, and so is each of its budgets.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from opcheck.reference import stored_attention
from opcheck.reference.attention import Attention, near_blocks

Array = NDArray[Any]
Arguments = dict[str, Any]


def _dense(tokens: Array) -> Array:
    return tokens.swapaxes(0, 1)[None]


def _by_slot(pool: Array, kv_layout: str) -> Array:
    """A view [pages, page size, heads, width]."""
    return pool if kv_layout == "NHD" else pool.swapaxes(1, 2)


def _runs(offsets: Array) -> Iterator[slice]:
    return map(slice, offsets[:-1].tolist(), offsets[1:].tolist())


def _paged_keys(given: Arguments) -> Iterator[tuple[slice, tuple[Array, Array]]]:
    """For each sequence its queries, and the page and slot of each key that any of them sees."""
    size, window = _by_slot(given["k"], given["kv_layout"]).shape[1], given["window_left"]
    runs = _runs(given.get("cu_seqlens_q", np.arange(len(given["q"]) + 1)))
    for rows, table, length in zip(runs, given["block_tables"], given["seq_lens"].tolist(), strict=True):
        places = np.arange(max(length - (rows.stop - rows.start) - window, 0) if window >= 0 else 0, length)
        yield rows, (table[places // size], places % size)


def _sequences(given: Arguments) -> Iterator[tuple[slice, Any, Attention]]:
    """For each sequence that has a query: its rows of q, its index into k and v, and its call."""
    k, v, parts = given["k"], given["v"], list[tuple[slice, Any]]()
    if "block_tables" in given:
        k, v, parts = _by_slot(k, given["kv_layout"]), _by_slot(v, given["kv_layout"]), [*_paged_keys(given)]
        # One query sees all the keys that are left.
        given = given | ({"alignment": "end"} if "cu_seqlens_q" in given else {"window_left": -1})
    else:
        parts = [*zip(_runs(given["cu_seqlens_q"]), _runs(given["cu_seqlens_k"]), strict=True)]
    for rows, keys in parts:
        if rows.stop > rows.start:
            tensors = {"q": _dense(given["q"][rows]), "k": _dense(k[keys]), "v": _dense(v[keys])}
            yield rows, keys, Attention.of(given | tensors)


def _by_query(given: Arguments, part: Callable[[Attention], Any], *width: int) -> Array:
    joined = np.zeros((*given["q"].shape[:2], *width), given["q"].dtype)
    for rows, _, call in _sequences(given):
        _dense(joined[rows])[...] = part(call)
    return joined


def _attend(**given: Any) -> tuple[Array, Array]:
    q = given["q"]
    out, lse = np.zeros((*q.shape[:2], given["v"].shape[-1]), q.dtype), np.zeros(q.shape[:2], q.dtype)
    for rows, _, call in _sequences(given):
        _dense(out[rows])[...], _dense(lse[rows])[...] = call.out, call.lse
    return out, lse


def varlen_attention(
    q: Array,
    k: Array,
    v: Array,
    cu_seqlens_q: Array,
    cu_seqlens_k: Array,
    causal: bool,
    scale: float,
    alignment: str,
    window_left: int,
    window_right: int,
    softcap: float,
    v_width: int,
    zero_empty_rows: bool,
    lse_base: str,
) -> tuple[Array, Array]:
    return _attend(**locals())


def paged_attention(
    q: Array,
    k: Array,
    v: Array,
    block_tables: Array,
    seq_lens: Array,
    scale: float,
    window_left: int,
    softcap: float,
    kv_layout: str,
    v_width: int,
    zero_empty_rows: bool,
    lse_base: str,
) -> tuple[Array, Array]:
    return _attend(**locals())


def paged_prefill_attention(
    q: Array,
    k: Array,
    v: Array,
    block_tables: Array,
    cu_seqlens_q: Array,
    seq_lens: Array,
    causal: bool,
    scale: float,
    window_left: int,
    softcap: float,
    kv_layout: str,
    v_width: int,
    zero_empty_rows: bool,
    lse_base: str,
) -> tuple[Array, Array]:
    return _attend(**locals())


# The budgets. `Attention` has the reasons.


def out_scale(out: Array, bits: int, eps: float, smallest_normal: float, **given: Any) -> Array:
    return _by_query(given, lambda call: call.out_scale(bits, eps, smallest_normal), out.shape[2])


def lse_scale(data_eps: float, eps: float, **given: Any) -> Array:
    return _by_query(given, lambda call: call.lse_scale(data_eps, eps))


def largest_sum(out: Array, narrowing: float, **given: Any) -> Array:
    return _by_query(given, Attention.largest_sum, out.shape[2]) * narrowing


def largest_score(**given: Any) -> Array:
    return _by_query(given, lambda call: call.largest_score()[..., 0])


def out_unjudged(out: Array, **given: Any) -> Array:
    return _by_query(given, Attention.out_unjudged, out.shape[2])


def lse_unjudged(**given: Any) -> Array:
    return _by_query(given, Attention.lse_unjudged)


def stored(out: Array, eps: float, smallest_normal: float, **given: Any) -> Array:
    return _by_query(given, lambda call: stored_attention.of_out(call, eps, smallest_normal), out.shape[2])


def _like_input(name: str, given: Arguments, part: Callable[[Attention, slice], Any]) -> Array:
    joined: Array = np.zeros_like(given[name])
    for rows, keys, call in _sequences(given):
        _dense(joined[rows if name == "q" else keys])[...] = part(call, rows)
    return joined


def _stored_in_gradient(name: str, given: Arguments, out_grad: Array, *form: float) -> Array:
    rule = stored_attention.OF_GRADIENTS[name]
    return _like_input(name, given, lambda call, rows: rule(call, _dense(out_grad[rows]), *form))


def q_stored(out_grad: Array, eps: float, smallest_normal: float, **given: Any) -> Array:
    return _stored_in_gradient("q", given, out_grad, eps, smallest_normal)


def k_stored(out_grad: Array, eps: float, smallest_normal: float, **given: Any) -> Array:
    return _stored_in_gradient("k", given, out_grad, eps, smallest_normal)


def v_stored(out_grad: Array, eps: float, smallest_normal: float, **given: Any) -> Array:
    return _stored_in_gradient("v", given, out_grad, eps, smallest_normal)


def q_terms(**given: Any) -> Array:
    return _like_input("q", given, lambda call, _: call.factor * call.common_terms()[0])


def k_terms(**given: Any) -> Array:
    return _like_input("k", given, lambda call, _: call.factor * call.common_terms()[1])


# The inputs that are drawn.


def cuts(rng: np.random.Generator, count: int, total: int) -> Array:
    """The offsets of `count` runs that cover `total`. Some runs are empty, and many end near a block's end."""
    lengths = near_blocks(rng, count, min(total, 2 * total // max(count, 1)))
    offsets = np.concatenate([[0], lengths.cumsum()]).clip(max=total)
    offsets[rng.integers(count) + 1 if count else 0 :] += total - offsets[-1]
    return offsets


def drawn_query_offsets(rng: np.random.Generator, q: Array, cu_seqlens_q: Array) -> Array:
    return cuts(rng, len(cu_seqlens_q) - 1, len(q))


def drawn_key_offsets(rng: np.random.Generator, q: Array, k: Array, cu_seqlens_q: Array) -> Array:
    """Mostly the queries' own, as in training, or those and a prefix."""
    count = len(cu_seqlens_q) - 1
    if len(k) >= len(q) and rng.random() < 0.8:
        return cu_seqlens_q + cuts(rng, count, len(k) - len(q))
    return cuts(rng, count, len(k))


def drawn_tables(rng: np.random.Generator, k: Array, block_tables: Array) -> Array:
    """Shuffled pages. In a third of the calls, sequences share the first one's leading pages, as cached prompts do."""
    tables: Array = np.resize(rng.permutation(len(k)), block_tables.shape)
    if tables.size and rng.random() < 1 / 3:
        shared = np.arange(tables.shape[1]) < rng.integers(0, tables.shape[1] + 1, (len(tables), 1))
        tables = np.where(shared, tables[0], tables)
    return tables


def drawn_lengths(rng: np.random.Generator, seq_lens: Array, capacity: int, page_size: int) -> Any:
    return near_blocks(rng, len(seq_lens), capacity, page_size)


def drawn_prefill_lengths(rng: np.random.Generator, cu_seqlens_q: Array, capacity: int, page_size: int) -> Any:
    """A sequence holds its own queries' keys, if its table has room."""
    queries = np.diff(cu_seqlens_q)
    return np.maximum(near_blocks(rng, len(queries), capacity, page_size), queries).clip(max=capacity)


def _with_stale_slots(rng: np.random.Generator, name: str, given: Arguments) -> Any:
    """A pool comes from uninitialised memory, so in some calls each slot that no query sees holds NaN."""
    if rng.random() < 0.7:
        return given[name]
    is_used = np.zeros(given[name].shape, bool)
    for _, keys in _paged_keys(given):
        _by_slot(is_used, given["kv_layout"])[keys] = True
    return np.where(is_used, given[name].astype(np.float64), np.nan)


def drawn_key_pool(rng: np.random.Generator, **given: Any) -> Any:
    return _with_stale_slots(rng, "k", given)


def drawn_value_pool(rng: np.random.Generator, **given: Any) -> Any:
    return _with_stale_slots(rng, "v", given)
