"""What right 16-bit attention stores in 16 bits, as flash attention and as three separate ops.

Both store the weights p. Separate ops also store the scores, before and after they are scaled; a fused kernel may
instead store q and k times the scale. Each key's roundings are independent of the others', so their squares add, and
the budget shrinks with the number of keys as the output does.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from opcheck.reference.attention import Attention

Array = NDArray[Any]
_DEVIATIONS = 3  # times the 2-norm of the sizes is seven deviations of the sum of their rounding errors


class _Weights(NamedTuple):
    right: Array
    highest: Array  # that rounded scores can make them
    variance: Array  # the squared size of what reaches each weight from its score
    seen: Any


def _weights(call: Attention, eps: float) -> _Weights:
    """A score that is off by d multiplies its weight by exp(d), which for large scores is far from 1 + d.

    A soft cap flattens that error and has three steps of its own. A sum with a bias is stored too.
    """
    q, k, seen = call.q, call.keys, call.seen
    size = np.sqrt(2 * np.fmax(call.products**2, (q * q) @ (k * k).mT * call.factor**2))
    if call.softcap:
        nearest = np.fmax(abs(call.products) - size * (_DEVIATIONS * eps / 2), 0)
        size = np.hypot(size / np.cosh(nearest / call.softcap) ** 2, 3**0.5 * call.capped)
    if call.bias is not None:
        size = np.hypot(size, np.where(seen & (call.bias != 0), call.scores, 0))
    reach = size * (_DEVIATIONS * eps / 2)
    logs = np.where(seen, call.scores - call.log_total, -np.inf)
    least_total = np.exp(logs - reach).sum(3, keepdims=True)
    highest = np.where(seen, np.fmin(np.exp(logs + reach) / least_total, 1), 0)
    return _Weights(call.weights, highest, (highest * np.fmin(size, 2 / (_DEVIATIONS * eps))) ** 2, seen)


def _copies(rows: Array) -> Array:
    """How often each row stands in its head, along the last axis. Equal rows round alike."""
    marks = (rows * np.cos(np.arange(rows.shape[3]))).sum(3)
    counts = np.ones(marks.shape)
    for head in np.ndindex(marks.shape[:2]):
        ordered = np.sort(marks[head])
        counts[head] = ordered.searchsorted(marks[head], "right") - ordered.searchsorted(marks[head])
    return counts[:, :, None]


def _through_covariance(q: Array, k: Array, centred: Array) -> Any:
    """q**2 @ (k.T @ centred)**2. That matrix is width by width, so a very wide head goes by pairs of keys."""
    if k.shape[3] <= max(q.shape[2] * k.shape[2], 128):
        return (q * q) @ (k.mT @ centred) ** 2
    pairs = (q[..., None, :] ** 2 * k[:, :, None]) @ k.mT[:, :, None]
    return np.fmax((pairs @ centred[:, :, None] * centred[:, :, None]).sum(3), 0)


def of_out(call: Attention, eps: float, smallest_normal: float) -> Any:
    """A weight's own rounding meets v. That of its score meets v - out, since the weights still sum to 1.

    A scaled q is rounded once for all keys, and reaches out through the covariance of k and v. Weights that underflow
    all err one way. A kernel that splits the keys stores each part's output, which counts as one more of out's size.
    """
    q, k, v, out, factor = call.q, call.keys, call.values, call.out, call.factor
    if not out.size or not k.size:
        return 0
    copies, p = call.served(_copies(call.k)), _weights(call, eps)
    own = np.fmin(p.highest @ abs(v), _DEVIATIONS * np.sqrt((copies * p.highest**2) @ (v * v)))
    variance = copies * p.variance
    of_scores = variance @ (v * v) - 2 * out * (variance @ v) + out * out * variance.sum(3, keepdims=True)
    of_queries = _through_covariance(q, k, (v - v.mean(2, keepdims=True)) * (factor / k.shape[2]))
    of_scores = np.fmax(of_scores, 0) + of_queries * (1 - p.right.max(3, keepdims=True))
    underflow = (np.fmin(p.highest / (eps / 2), smallest_normal) * (p.right < smallest_normal)) @ abs(v)
    return np.fmax(own, abs(out)) + abs(out) + _DEVIATIONS * np.sqrt(of_scores) + underflow


def _of_score_gradients(
    p: _Weights, copies: Array, v: Array, out: Array, out_grad: Array, smallest_normal: float
) -> tuple[Array, Array, Array]:
    """For ds = p * (dp - sum(out * out_grad)), with dp = out_grad @ v.T: the squared sizes of its roundings.

    First those that are each key's own: p, dp, and ds before and after it is scaled. Then those of the sum, which a
    row shares: the saved out, and what p and dp bring to it. Last ds itself.
    """
    dp = out_grad @ v.mT
    rest = dp - (out * out_grad).sum(3, keepdims=True)
    squares = p.highest**2 + smallest_normal**2 * p.seen
    of_weights = p.variance + p.right**2 * (copies * p.variance).sum(3, keepdims=True)
    of_dp = squares * (dp * dp + smallest_normal**2)
    own = (of_weights + 3 * squares) * rest * rest + of_dp
    saved = ((out * out + smallest_normal**2) * out_grad**2).sum(3, keepdims=True)
    return own, saved + (copies * (2 * of_dp + p.variance * rest * rest)).sum(3, keepdims=True), p.right * rest


def _of_q_grad(call: Attention, out_grad: Array, eps: float, smallest_normal: float) -> Any:
    """ds @ k. The error that a row shares meets the weighted mean of k, even where the true gradient cancels."""
    copies, p, k, factor = call.served(_copies(call.k)), _weights(call, eps), call.keys, call.factor
    own, shared, ds = _of_score_gradients(p, copies, call.values, call.out, out_grad, smallest_normal)
    own = copies * (own * factor**2 + smallest_normal**2 * p.seen)
    centre = abs(p.right @ k) + (p.highest - p.right) @ abs(k)
    total = (ds @ k) ** 2 * (1 + (copies * p.variance).sum(3, keepdims=True))
    return _DEVIATIONS * np.sqrt(own @ (k * k) + (shared * centre**2 + total) * factor**2)


def _rounded(x: Array, eps: float) -> Any:
    fraction, exponent = np.frexp(x)
    return np.ldexp(np.rint(fraction * (2 / eps)) * (eps / 2), exponent)


def _alike_in_queries(call: Attention, out_grad: Array, ds: Array, eps: float) -> Any:
    """The size of what reaches ds.T @ q from roundings that many queries share, found by making them.

    Flash attention saves out, which all queries round alike if they weigh the keys alike. Separate ops store p and
    dp, and dp is the same for all queries whose out_grad is, as after `out.sum()`.
    """
    of_flash = call.weights * ((call.out - _rounded(call.out, eps)) * out_grad).sum(3, keepdims=True)
    p, dp = _rounded(call.weights, eps), _rounded(out_grad @ call.values.mT, eps)
    of_separate = p * (dp - (p * dp).sum(3, keepdims=True)) - ds
    errors = [abs(call.by_own_head(one.mT @ call.q)) for one in (of_flash, of_separate)]
    return np.fmax(*errors) * call.factor / (eps / 2)


def _of_k_grad(call: Attention, out_grad: Array, eps: float, smallest_normal: float) -> Any:
    """ds.T @ q. Each head's sum may be stored before the heads are added.

    The shared roundings count twice, because a right kernel's value may lie on the other side of a tie.
    """
    copies, p, q, factor = call.served(_copies(call.k)), _weights(call, eps), call.q, call.factor
    own, shared, ds = _of_score_gradients(p, copies, call.values, call.out, out_grad, smallest_normal)
    each = (own + shared * p.highest**2) * factor**2 + smallest_normal**2 * p.seen
    squares = (each.mT * _copies(q)) @ (q * q) + (ds.mT @ q * factor) ** 2
    apart = _DEVIATIONS * np.sqrt(call.by_own_head(squares))
    alike = 2 * _alike_in_queries(call, out_grad, ds, eps)
    return np.fmax(apart, np.hypot(apart, alike))  # an infinite value has no rounding error


def _of_v_grad(call: Attention, out_grad: Array, eps: float, smallest_normal: float) -> Any:
    """p.T @ out_grad. A weight feels its own score's rounding, and the others' through their sum."""
    p, copies, squares = _weights(call, eps), _copies(call.q), out_grad * out_grad
    sizes = np.fmax(p.highest, smallest_normal * p.seen).mT
    own = np.fmin(sizes @ abs(out_grad), _DEVIATIONS * np.sqrt((copies * sizes**2) @ squares))
    variance = p.variance + p.right**2 * (call.served(_copies(call.k)) * p.variance).sum(3, keepdims=True)
    of_scores = _DEVIATIONS * np.sqrt((copies * variance.mT) @ squares)
    return call.by_own_head(own + of_scores + abs(p.right.mT @ out_grad))


OF_GRADIENTS = {"q": _of_q_grad, "k": _of_k_grad, "v": _of_v_grad}


# The rules of the dense op.


def attention(eps: float, smallest_normal: float, **given: Any) -> Any:
    return of_out(Attention.of(given), eps, smallest_normal)


def q_grad(out_grad: Array, eps: float, smallest_normal: float, **given: Any) -> Any:
    return _of_q_grad(Attention.of(given), out_grad, eps, smallest_normal)


def k_grad(out_grad: Array, eps: float, smallest_normal: float, **given: Any) -> Any:
    return _of_k_grad(Attention.of(given), out_grad, eps, smallest_normal)


def v_grad(out_grad: Array, eps: float, smallest_normal: float, **given: Any) -> Any:
    return _of_v_grad(Attention.of(given), out_grad, eps, smallest_normal)
