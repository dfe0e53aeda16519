"""Fused kernels as they are written for accelerators: float32 registers, blocks, and 16-bit operands of products.

A test plants a fault by appending a line that changes one of the settings.
"""

import numpy as np
from scipy import special

BLOCK = 64  # terms that are summed at once; 1 is a plain sequential sum
NARROW_TOTALS = False  # running totals are kept in the tensors' dtype
SCALES_Q_FIRST = False
GAIN = {}  # by result, a factor that it is wrong by


def _wide(x):
    return x.astype(np.float32)


def _stored(values, like):
    return _wide(np.asarray(values).astype(like.dtype))


def _result(name, values, like):
    return np.asarray(values * np.float32(GAIN.get(name, GAIN.get("_grad" if "_grad" in name else "", 1)))).astype(
        like.dtype
    )


def _total(terms, like, axis=-1):
    terms = np.moveaxis(terms, axis, -1)
    if terms.shape[-1]:
        blocks = np.add.reduceat(terms, np.arange(0, terms.shape[-1], BLOCK), -1)
        kept_in = like.dtype if NARROW_TOTALS else np.float32
        terms = _wide(np.add.accumulate(blocks.astype(kept_in), -1, kept_in)[..., -1:])
    return np.moveaxis(terms.sum(-1, keepdims=True), -1, axis)


def _mean(terms, like):
    return _total(terms, like) / np.float32(terms.shape[-1])


def _over_rows(terms, like):
    return _total(terms.reshape(-1, terms.shape[-1]), like, 0)[0]


def _matrices(x, y):
    if x.ndim != 2 or y.ndim != 2:
        raise NotImplementedError
    return _wide(x), _wide(y)


def _product(a, b, like):
    return _total(a[:, None] * b.T, like)[..., 0]


def matmul(x, y):
    return _result("out", _product(*_matrices(x, y), x), x)


def matmul_grad(x, y, out_grad):
    (a, b), v = _matrices(x, y), _wide(out_grad)
    return _result("x_grad", _product(v, b.T, x), x), _result("y_grad", _product(a.T, v, x), y)


def gelu(x):
    return _result("out", _wide(x) * special.ndtr(_wide(x)), x)


def gelu_grad(x, out_grad):
    z = _wide(x)
    slope = special.ndtr(z) + z * np.exp(-z * z / 2) * np.float32((2 * np.pi) ** -0.5)
    return _result("x_grad", slope * _wide(out_grad), x)


def _exponentials(x, axis):
    top = _wide(x).max(axis, keepdims=True, initial=-np.inf)
    weights = np.exp(_wide(x) - top)
    return weights, _total(weights, x, axis), top


def softmax(x, axis):
    weights, total, _ = _exponentials(x, axis)
    return _result("out", weights / total, x)


def softmax_grad(out, out_grad, axis):
    y, v = _wide(out), _wide(out_grad)
    return _result("x_grad", y * (v - _total(y * v, out, axis)), out)


def cross_entropy(logits, label, ignore_index, reduction):
    counted, (_, total, top) = label != ignore_index, _exponentials(logits, 1)
    picked = _wide(logits)[np.arange(len(label)), label * counted]
    losses = np.where(counted, top[:, 0] - picked + np.log(total[:, 0]), 0)
    if reduction != "none":
        losses = _total(losses, logits)[0] / np.float32(counted.sum() if reduction == "mean" else 1)
    return _result("out", losses, logits)


def cross_entropy_grad(logits, label, out_grad, ignore_index, reduction):
    counted, (weights, total, _) = label != ignore_index, _exponentials(logits, 1)
    slopes = (weights / total - (label[:, None] == np.arange(logits.shape[1]))) * counted[:, None]
    v = _wide(out_grad)[..., None] / np.float32(counted.sum() if reduction == "mean" else 1)
    return _result("logits_grad", slopes * v, logits)


def _normalised(x, epsilon, centred):
    values = _wide(x) - (_mean(_wide(x), x) if centred else 0)
    inverse = 1 / np.sqrt(_mean(values * values, x) + np.float32(epsilon))
    return values * inverse, inverse


def _norm(x, weight, bias, epsilon, centred):
    out = _normalised(x, epsilon, centred)[0] * (1 if weight is None else _wide(weight))
    return _result("out", out + (0 if bias is None else _wide(bias)), x)


def _norm_grad(x, weight, bias, out_grad, epsilon, centred):
    (z, inverse), v = _normalised(x, epsilon, centred), _wide(out_grad)
    a = v if weight is None else v * _wide(weight)
    gradients = [_result("x_grad", inverse * (a - (_mean(a, x) if centred else 0) - z * _mean(a * z, x)), x)]
    gradients += [] if weight is None else [_result("weight_grad", _over_rows(v * z, x), x)]
    return (*gradients, *([] if bias is None else [_result("bias_grad", _over_rows(v, x), x)]))


def rms_norm(x, weight, epsilon):
    return _norm(x, weight, None, epsilon, centred=False)


def rms_norm_grad(x, weight, out_grad, epsilon):
    return _norm_grad(x, weight, None, out_grad, epsilon, centred=False)


def layer_norm(x, weight, bias, epsilon):
    return _norm(x, weight, bias, epsilon, centred=True)


def layer_norm_grad(x, weight, bias, out_grad, epsilon):
    return _norm_grad(x, weight, bias, out_grad, epsilon, centred=True)


def _served(q, shared):
    return _wide(shared)[:, np.arange(q.shape[1]) * shared.shape[1] // max(q.shape[1], 1)]


def _scores(q, k, mask, causal, scale):
    keys = _served(q, k).mT
    scores = _stored(_wide(q) * np.float32(scale), q) @ keys if SCALES_Q_FIRST else _wide(q) @ keys * np.float32(scale)
    seen = (True if mask is None else mask) & (np.tri(q.shape[2], dtype=bool) if causal else True)
    return np.where(seen, scores, -np.inf)


def attention(q, k, v, mask, causal, scale, enable_gqa):
    """Flash attention: an online softmax, whose weights are rounded for their product with v."""
    scores, values = _scores(q, k, mask, causal, scale), _served(q, v)
    top = np.full((*q.shape[:3], 1), -np.inf, np.float32)
    total, out = np.zeros_like(top), np.zeros(q.shape, np.float32)
    step = max(BLOCK, 16)
    for start in range(0, k.shape[2], step):
        block = slice(start, start + step)
        higher = np.maximum(top, scores[..., block].max(3, keepdims=True))
        shift = np.where(higher == -np.inf, 0, higher)
        weights, decay = np.exp(scores[..., block] - shift), np.exp(top - shift)
        top, total = higher, total * decay + weights.sum(3, keepdims=True)
        out = out * decay + _stored(weights, q) @ values[:, :, block]
        out = _stored(out, q) if NARROW_TOTALS else out
    return _result("out", out / total, q), (top + np.log(total))[..., 0]


def attention_grad(q, k, v, mask, out, lse, out_grad, causal, scale, enable_gqa):
    """The weights are recomputed, the row sum comes from the saved output, and both p and ds are rounded."""
    weights, upstream = np.exp(_scores(q, k, mask, causal, scale) - lse[..., None]), _wide(out_grad)
    common = (upstream * _wide(out)).sum(3, keepdims=True)
    ds = _stored(weights * (upstream @ _served(q, v).mT - common), q)

    def by_own_head(gradient):
        return gradient.reshape(*k.shape[:2], q.shape[1] // max(k.shape[1], 1), *k.shape[2:]).sum(2)

    return (
        _result("q_grad", ds @ _served(q, k) * np.float32(scale), q),
        _result("k_grad", by_own_head(ds.mT @ _wide(q)) * np.float32(scale), k),
        _result("v_grad", by_own_head(_stored(weights, q).mT @ upstream), v),
    )
