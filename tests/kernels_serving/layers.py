"""Kernels for experts, fused layers and recurrences, which work in float32 and store 16-bit values as real ones do."""

import math

import torch
from torch.nn import functional

FRAMEWORK = "torch"
CHUNK = 16


def _wide(x):
    return None if x is None else x.to(torch.promote_types(x.dtype, torch.float32))


def fused_add_rms_norm(x, residual, weight, epsilon, weight_offset):
    total = x + residual
    normalised = _wide(total) * torch.rsqrt(_wide(total).square().mean(-1, True) + epsilon)
    return (_wide(normalised.to(x.dtype)) * (weight_offset + _wide(weight))).to(x.dtype), total


def _gate(x, approximate):
    """The gate and its slope."""
    near = x.clamp(-40, 40)
    if not approximate:
        return torch.special.ndtr(x), torch.exp(-near * near / 2) / math.sqrt(2 * math.pi)
    gate = torch.sigmoid((near + 0.044715 * near**3) * math.sqrt(8 / math.pi))
    return gate, gate * (1 - gate) * (1 + 3 * 0.044715 * near * near) * math.sqrt(8 / math.pi)


def geglu(x, y, approximate):
    return (_wide(x) * _gate(_wide(x), approximate)[0]).to(x.dtype) * y


def geglu_grad(x, y, out_grad, approximate):
    (gate, slope), upstream = _gate(_wide(x), approximate), _wide(out_grad)
    return ((gate + _wide(x) * slope) * _wide(y) * upstream).to(x.dtype), (_wide(x) * gate * upstream).to(x.dtype)


def moe_routing(logits, bias, k, scoring, renormalize, sorted):
    scores = _wide(logits).softmax(1) if scoring == "softmax" else _wide(logits).sigmoid()
    indices = (scores if bias is None else scores + bias).topk(k, sorted=sorted).indices
    weights = scores.gather(1, indices)
    return weights / weights.sum(1, True) if renormalize else weights, indices.int()


def grouped_matmul(x, y, offsets, transpose_y):
    y, start = _wide(y.mT if transpose_y else y), 0
    out = y.new_zeros(len(x), y.shape[2])
    for group, stop in enumerate(offsets.tolist()):
        out[start:stop] = _wide(x[start:stop]) @ y[group]
        start = stop
    return out.to(x.dtype)


def indexed_matmul(x, y, indices, bias, transpose_y):
    y = _wide(y.mT if transpose_y else y)
    out = y.new_zeros(*indices.shape, y.shape[2])
    wide = _wide(x)
    for group in indices.unique().tolist():
        rows, choices = torch.where(indices == group)
        out[rows, choices] = wide[rows] @ y[group]
    return (out if bias is None else out + _wide(bias)[indices.long()]).to(x.dtype)


def moe_combine(x, weights, indices):
    rows = torch.cat([_wide(x), _wide(x.new_zeros(1, x.shape[1]))])[indices.long()]
    return _wide((rows * weights[..., None]).to(x.dtype)).sum(1).to(x.dtype)


def fused_linear_cross_entropy(x, weight, label, bias, ignore_index, reduction, label_smoothing, softcap):
    """The logits of a few rows at a time, in the inputs' dtype."""
    counted, losses, table, shift = label != ignore_index, [], _wide(weight), _wide(bias)
    step = max(CHUNK, len(x) // 4)
    for rows, classes in zip(x.split(step), (label * counted).split(step), strict=True):
        logits = _wide(functional.linear(_wide(rows), table, shift).to(x.dtype))
        if softcap:
            logits = softcap * torch.tanh(logits / softcap)
        logs = logits.log_softmax(1)
        own = -logs.gather(1, classes[:, None])[:, 0]
        losses.append(own * (1 - label_smoothing) - logs.mean(1) * label_smoothing if label_smoothing else own)
    losses = torch.cat(losses).where(counted, 0)
    if reduction != "none":
        losses = losses.sum() / (counted.sum() if reduction == "mean" else 1)
    return losses.to(x.dtype)


def causal_conv1d(x, weight, bias, state, activation, dilation):
    history = (weight.shape[2] - 1) * dilation
    samples = _wide(functional.pad(x, (history, 0)) if state is None else torch.cat([state, x], 2))
    total = samples.new_zeros(x.shape)
    if x.numel():
        total = functional.conv1d(samples, _wide(weight), _wide(bias), dilation=dilation, groups=x.shape[1])
    total = total.to(x.dtype)
    return functional.silu(total) if activation == "silu" else total, samples[..., x.shape[2] :].to(x.dtype).clone()


def linear_attention(q, k, v, state, decay, beta, q_num_heads, kv_num_heads, v_num_heads, scale):
    """By chunks: masked products within one, and a state from one to the next, which is stored for its products."""
    dtype, heads, (batch, length, _) = q.dtype, v_num_heads or kv_num_heads, q.shape

    def split(packed, count):
        by_head = _wide(packed).unflatten(2, (count, packed.shape[2] // count)).transpose(1, 2)
        return by_head.repeat_interleave(max(heads // count, 1), 1)

    def stored(values):
        return _wide(values.to(dtype))

    q, k, v = split(q, q_num_heads), split(k, kv_num_heads), split(v, heads)
    logs = torch.zeros_like(v[..., :1]) if decay is None else split(decay, heads)
    state = k.new_zeros(batch, heads, k.shape[3], v.shape[3]) if state is None else _wide(state)
    outs, share = [v.new_zeros(batch, q.shape[1], 0, v.shape[3])], q.shape[1] // heads
    for start in range(0, length, CHUNK):
        rows = slice(start, start + CHUNK)
        queries, keys, updates, sums = q[:, :, rows], k[:, :, rows], v[:, :, rows], logs[:, :, rows].cumsum(2)
        is_later = torch.ones(keys.shape[2], keys.shape[2], dtype=torch.bool).triu(1)
        gated = (
            keys[:, :, None]
            * (sums[:, :, :, None] - sums[:, :, None]).masked_fill(is_later[..., None], -math.inf).exp()
        )
        if beta is not None:
            rates = split(beta, beta.shape[2])[:, :, rows]
            earlier = (rates * (keys[:, :, :, None] * gated).sum(4)).tril(-1)
            rest = rates * (updates - (keys * sums.exp()) @ stored(state))
            updates = stored(torch.linalg.solve_triangular(earlier, rest, upper=False, unitriangular=True))
        each = [one.repeat_interleave(share, 1) for one in (gated, updates, sums.exp(), stored(state))]
        outs.append(stored((queries[:, :, :, None] * each[0]).sum(4)) @ each[1] + (queries * each[2]) @ each[3])
        state = state * sums[:, :, -1:].exp().mT + gated[:, :, -1].mT @ updates
    return (torch.cat(outs, 2) * scale).transpose(1, 2).flatten(2).to(dtype), state.to(dtype, copy=True)
