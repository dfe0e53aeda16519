"""Attention kernels as servers write them: blocks of keys, an online softmax in float32, and 16-bit operands."""

import math

import torch

FRAMEWORK = "torch"
BLOCK, MOST_BLOCKS = 4, 8


def _wide(x):
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _attend(q, load, count, offset, scale, left, right, softcap, width, lse_base):
    """q is [queries, heads, width]. `load` gives the keys and values at some places, of which there are `count`."""
    places = torch.arange(len(q))[:, None] + offset
    top = _wide(q.new_full((q.shape[1], len(q), 1), -math.inf))
    total, out = torch.zeros_like(top), top.new_zeros(*top.shape[:2], width)
    first = max(offset - left, 0) if left >= 0 else 0
    step = max(BLOCK, count // MOST_BLOCKS)
    for start in range(first, count, step):
        keys = torch.arange(start, min(start + step, count))
        k, v = (one.repeat_interleave(q.shape[1] // one.shape[1], 1).transpose(0, 1) for one in load(keys))
        scores = _wide(q).transpose(0, 1) @ _wide(k).mT * scale
        if softcap:
            scores = softcap * torch.tanh(scores / softcap)
        hidden = ((right >= 0) & (keys > places + right)) | ((left >= 0) & (keys < places - left))
        scores = scores.masked_fill(hidden, -math.inf)
        higher = torch.maximum(top, scores.detach().amax(2, True))
        shift = higher.masked_fill(higher == -math.inf, 0)
        weights, decay = torch.exp(scores - shift), torch.exp(top - shift)
        top, total = higher, total * decay + weights.sum(2, True)
        out = out * decay + _wide(weights.to(v.dtype)) @ _wide(v)
    out = out / total.masked_fill(total == 0, 1)
    lse = (top + total.log()).detach()[..., 0].T / (math.log(2) if lse_base == "2" else 1)
    return out.transpose(0, 1).to(q.dtype), lse


def _joined(q, v, results):
    empty = q.new_zeros(0, q.shape[1], v.shape[-1]), _wide(q.new_zeros(0, q.shape[1]))
    return tuple(map(torch.cat, zip(empty, *results, strict=True)))


def varlen_attention(
    q, k, v, cu_seqlens_q, cu_seqlens_k, causal, scale, alignment, window_left, window_right, softcap, v_width,
    zero_empty_rows, lse_base,
):  # fmt: skip
    results = []
    for number in range(len(cu_seqlens_q) - 1):
        (first, last), (start, stop) = (one[number : number + 2].tolist() for one in (cu_seqlens_q, cu_seqlens_k))

        def load(keys, start=start):
            return k[start + keys], v[start + keys]

        offset = (stop - start) - (last - first) if alignment == "end" else 0
        window = window_left, 0 if causal else window_right
        results.append(_attend(q[first:last], load, stop - start, offset, scale, *window, softcap, v_width, lse_base))
    return _joined(q, v, results)


def paged_prefill_attention(
    q, k, v, block_tables, cu_seqlens_q, seq_lens, causal, scale, window_left, softcap, kv_layout, v_width,
    zero_empty_rows, lse_base,
):  # fmt: skip
    k, v = (pool.transpose(1, 2) if kv_layout == "HND" else pool for pool in (k, v))
    size, results = k.shape[1], []
    for number, count in enumerate(seq_lens.tolist()):
        first, last = cu_seqlens_q[number : number + 2].tolist()

        def load(keys, number=number):
            pages = block_tables[number, keys // size].long()
            return k[pages, keys % size], v[pages, keys % size]

        window = window_left, 0 if causal else -1
        results.append(
            _attend(q[first:last], load, count, count - (last - first), scale, *window, softcap, v_width, lse_base)
        )
    return _joined(q, v, results)


def paged_attention(
    q, k, v, block_tables, seq_lens, scale, window_left, softcap, kv_layout, v_width, zero_empty_rows, lse_base
):
    """It loads whole pages, and masks the slots that are not in use."""
    k, v = (pool.transpose(1, 2) if kv_layout == "HND" else pool for pool in (k, v))
    size, results = k.shape[1], []
    for query, table, count in zip(q, block_tables.long(), seq_lens.tolist(), strict=True):
        pages = table[: -(-count // size)]
        keys, values = (
            _wide(pool[pages]).flatten(0, 1).repeat_interleave(len(query) // k.shape[2], 1) for pool in (k, v)
        )
        places = torch.arange(len(keys))
        unused = (places >= count) | ((window_left >= 0) & (places < count - 1 - window_left))
        scores = (_wide(query) * keys).sum(2) * scale
        if softcap:
            scores = softcap * torch.tanh(scores / softcap)
        scores = scores.masked_fill(unused[:, None], -math.inf)
        values = values.masked_fill(unused[:, None, None], 0)
        out = (_wide(scores.softmax(0).to(v.dtype))[..., None] * values).sum(0)
        results.append((out.to(q.dtype)[None], scores.logsumexp(0)[None] / (math.log(2) if lse_base == "2" else 1)))
    return _joined(q, v, results)


def reduce_attention_splits(parts, parts_lse, lse_base, inf_is_empty, zero_empty_rows):
    exp, log = (torch.exp2, torch.log2) if lse_base == "2" else (torch.exp, torch.log)
    if inf_is_empty:
        parts_lse = parts_lse.masked_fill(parts_lse == math.inf, -math.inf)
    most = parts_lse.detach().amax(1, True)
    shares = exp(parts_lse - most.masked_fill(most == -math.inf, 0))
    whole = shares.sum(1, True)
    out = (_wide(parts) * (shares / whole.masked_fill(whole == 0, 1))[..., None]).sum(1)
    return out.to(parts.dtype), (most + log(whole))[:, 0]


def merge_attention_states(a, a_lse, b, b_lse, lse_base, inf_is_empty, zero_empty_rows):
    parts, parts_lse = torch.stack([a, b], 1), torch.stack([a_lse, b_lse], 1)
    return reduce_attention_splits(parts, parts_lse, lse_base, inf_is_empty, zero_empty_rows)


def kv_cache_store_(key, value, key_cache, value_cache, slot_mapping, kv_layout):
    written = slot_mapping >= 0
    slots = slot_mapping[written]
    for pool, tokens in ((key_cache, key), (value_cache, value)):
        by_slot = pool.transpose(1, 2) if kv_layout == "HND" else pool
        by_slot[slots // by_slot.shape[1], slots % by_slot.shape[1]] = tokens[written]


def tensor_scatter(cache, update, write_indices, axis, mode):
    out = cache.clone()
    for member, start in enumerate([0] * len(cache) if write_indices is None else write_indices.tolist()):
        places = torch.arange(start, start + update.shape[axis])
        places = places % max(cache.shape[axis], 1) if mode == "circular" else places
        out.movedim(axis, 1)[member, places] = update.movedim(axis, 1)[member]
    return out
