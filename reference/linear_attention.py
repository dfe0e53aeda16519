"""Linear attention, with gates and the delta rule."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_DEVIATIONS = 3  # times the 2-norm of the sizes is seven deviations of the sum of their rounding errors
_CHUNK = 64  # tokens, over which a chunked kernel adds up the decay


class _Recurrence:
    """Tensors are [length, batch, the state's heads, ...]. Queries are rows, and keys and decays columns."""

    def __init__(self, given: dict[str, Any]) -> None:
        heads, key_heads = given["v_num_heads"] or given["kv_num_heads"], given["kv_num_heads"]
        (batch, length), width = given["k"].shape[:2], given["k"].shape[2] // key_heads

        def split(name: str, count: int) -> Any:
            packed = given[name]
            by_head = packed.reshape(batch, length, count, packed.shape[2] // count).swapaxes(0, 1)
            return np.repeat(by_head, heads // count, 2)

        self.q = split("q", key_heads).reshape(length, batch, heads, given["q_num_heads"] // key_heads, width)
        self.k, self.v = split("k", key_heads)[..., None], split("v", heads)[..., None, :]
        self.decay = np.zeros_like(self.v[..., :1]) if given["decay"] is None else split("decay", heads)[..., None]
        self.beta = None if given["beta"] is None else split("beta", given["beta"].shape[2])[..., None]
        zeros = np.zeros((batch, heads, width, self.v.shape[4]), self.v.dtype)
        self.state = zeros if given["state"] is None else given["state"]
        self.factor = given["scale"] or 1 / np.sqrt(self.v.dtype.type(width))

    def steps(self) -> Iterator[tuple[Array, Array, Array]]:
        """For each token: the decayed state, u, and the new state."""
        state = self.state
        for place, (k, v, gate) in enumerate(zip(self.k, self.v, np.exp(self.decay), strict=True)):
            decayed = state * gate
            update = v if self.beta is None else self.beta[place] * (v - k.mT @ decayed)
            state = decayed + k * update
            yield decayed, update, state

    def blank(self) -> Array:
        return np.zeros((*self.q.shape[:4], self.v.shape[4]), self.v.dtype)

    @staticmethod
    def packed(out: Array) -> Array:
        return out.swapaxes(0, 1).reshape(out.shape[1], len(out), np.prod(out.shape[2:]))

    def squares(self, smallest_normal: float) -> Iterator[tuple[Array, Array, Array]]:
        """As `steps`, the sums of the squares of the terms that have gone into each.

        An error decays as the state does. The delta rule multiplies it by I - beta k k.T, which shrinks it unless
        beta |k|^2 exceeds 2.
        """
        squares = self.state**2
        for place, (decayed, update, state) in enumerate(self.steps()):
            k, before, terms = self.k[place] ** 2, squares * np.exp(2 * self.decay[place]), update**2
            if self.beta is not None:
                beta = self.beta[place]
                before = before * np.fmax((beta * k.sum(2, keepdims=True) - 1) ** 2, 1)
                terms = terms + beta**2 * (self.v[place] ** 2 + k.mT @ decayed**2)
            squares = before + k * (terms + smallest_normal**2) + smallest_normal**2
            yield np.fmax(before, decayed**2), terms, np.fmax(squares, state**2)

    def sizes(self, smallest_normal: float, is_normwise: bool) -> tuple[Array, Array]:
        """The 2-norm of the terms of each output, and of each element of the last state.

        The delta rule moves an error among the rows of a column. `is_normwise` allows for any such move.
        """
        last, out = self.state**2, self.blank()
        for place, (_, _, squares) in enumerate(self.squares(smallest_normal)):
            last = np.broadcast_to(squares.sum(2, keepdims=True), squares.shape) if is_normwise else squares
            out[place] = (self.q[place] ** 2 + smallest_normal**2) @ last
        return self.packed(np.sqrt(out) * self.factor), np.sqrt(last)

    def scored_sizes(self) -> Array:
        """The 2-norm of the products of a score and u, over the tokens that may share a chunk with the query.

        A score is rounded whole, so where a query and a key point one way it errs by more than its terms would apart.
        """
        keys, updates, out = self.state[..., :0], self.state[:, :, :0], self.blank()
        for place, (_, update, _) in enumerate(self.steps()):
            keys = np.concatenate([keys[..., 1 - _CHUNK :] * np.exp(self.decay[place]), self.k[place]], 3)
            updates = np.concatenate([updates[:, :, 1 - _CHUNK :], update], 2)
            out[place] = (self.q[place] @ keys) ** 2 @ updates**2
        return self.packed(np.sqrt(out) * self.factor)


def _gradient_sizes(given: dict[str, Any], out_grad: Array, state_out_grad: Array) -> dict[str, Any]:
    """For each input, the 2-norm of the terms of its gradient, by the backward recurrence on squares.

    A chunked kernel has the decay's as a sum of q * dq - k * dk over the later tokens of a chunk, and of the state's.
    """
    call = _Recurrence(given)
    upstream = out_grad.swapaxes(0, 1).reshape(call.blank().shape) * call.factor
    q, k, v, decay, beta = (np.zeros_like(one) for one in (call.q, call.k, call.v, call.k, call.v[..., :1]))
    gradient, squares = state_out_grad, state_out_grad**2
    for place, (before, terms, after) in reversed(list(enumerate(call.squares(0)))):
        keys, rate = call.k[place], 1 if call.beta is None else call.beta[place]
        gradient = gradient + call.q[place].mT @ upstream[place]
        squares = np.fmax(squares + call.q[place].mT ** 2 @ upstream[place] ** 2, gradient**2)
        of_update = np.fmax(keys.mT**2 @ squares, (keys.mT @ gradient) ** 2)
        q[place], k[place], v[place] = upstream[place] ** 2 @ after.mT, squares @ terms.mT, of_update * rate**2
        decay[place] = (squares * after).sum(3, keepdims=True)
        if call.beta is not None:
            k[place] += before @ v[place].mT
            beta[place] = of_update @ (call.v[place] ** 2 + keys.mT**2 @ before).mT
            through_update = keys * rate * (keys.mT @ gradient)
            gradient, squares = gradient - through_update, squares + through_update**2
        gate = np.exp(call.decay[place])
        gradient, squares = gradient * gate, squares * gate**2
    later = (decay + (q * call.q**2).sum(3)[..., None] + k * call.k**2)[::-1].cumsum(0)[::-1]
    decay = later - np.concatenate([later[_CHUNK:], np.zeros_like(later[:_CHUNK])])

    def like(name: str, by_head: Array, heads: int) -> Any:
        """The sum over the state's heads, or its rows, that share an element of the input."""
        if given[name] is None or not given[name].size:
            return 0
        length, batch, width = *by_head.shape[:2], given[name].shape[2] // heads
        summed = by_head.reshape(length, batch, heads, -1, width).sum(3)
        return np.sqrt(abs(call.packed(summed)))

    heads, key_heads = call.v.shape[2], given["kv_num_heads"]
    return {
        "q": like("q", q, key_heads),
        "k": like("k", k, key_heads),
        "v": like("v", v, heads),
        "decay": like("decay", decay, heads),
        "state": np.sqrt(squares),
        "beta": like("beta", beta, 1 if given["beta"] is None else given["beta"].shape[2]),
    }


def linear_attention(
    q: Array,
    k: Array,
    v: Array,
    state: Array | None,
    decay: Array | None,
    beta: Array | None,
    q_num_heads: int,
    kv_num_heads: int,
    v_num_heads: int,
    scale: float,
) -> tuple[Array, Array]:
    call = _Recurrence(locals())
    out, last = call.blank(), call.state
    for place, (_, _, last) in enumerate(call.steps()):
        out[place] = call.q[place] @ last
    return call.packed(out * call.factor), last


def _scales(given: dict[str, Any], smallest_normal: float) -> tuple[Any, Any]:
    """A chunked kernel takes a gate from a difference of two sums of decays, whose roundings are its relative error."""
    call = _Recurrence(given)
    decays = np.fmin(abs(call.decay), 100).max((1, 2, 3, 4), initial=0)
    gain = 1 + np.convolve([0, *decays], np.ones(_CHUNK)).max() / 4
    out, state = call.sizes(smallest_normal, is_normwise=call.beta is not None)
    return out * gain, state * gain


def out_scale(smallest_normal: float, eps: float, **given: Any) -> Any:
    return _scales(given, smallest_normal)[0] + _lost_to_gates(given, smallest_normal) / eps


def last_state_scale(smallest_normal: float, eps: float, **given: Any) -> Any:
    return _scales(given, smallest_normal)[1] + _lost_to_gates(given, smallest_normal) / eps


def _largest(given: dict[str, Any], name: str) -> Any:
    return 0 if given[name] is None else abs(given[name]).max(initial=0)


def _largest_term(given: dict[str, Any]) -> Any:
    """A bound on any product of a query, a key and a value, or of a query and the first state."""
    q, k, v, state = (np.fmax(_largest(given, name), 1) for name in ("q", "k", "v", "state"))
    return q * (k * v + state)


def _lost_to_gates(given: dict[str, Any], smallest_normal: float) -> Any:
    """A gate, or a product of two factors, may underflow before a large third one meets it."""
    return smallest_normal * _largest_term(given)


def largest_product(narrowing: float, smallest_normal: float, **given: Any) -> Any:
    """A chunked kernel forms q @ k.T and k @ k.T, and stores those and the state. Each may overflow."""
    call = _Recurrence(given)
    states = np.max([abs(one).max(initial=0) for step in call.steps() for one in step], initial=0)
    q, k = (np.sqrt((one * one).sum(axis)).max(initial=0) for one, axis in ((call.q, 4), (call.k, 3)))
    products = np.fmax(q, k * (call.beta is not None)) * k
    largest = np.max([states, products, states * np.fmax(q, k) * call.k.shape[3] ** 0.5 * narrowing])
    return np.nan_to_num(largest, nan=1e300, posinf=1e300)


def out_stored(out: Array, smallest_normal: float, **given: Any) -> Any:
    """A chunked kernel stores the state, u and the scores, whose terms are rounded apart unless they are alike."""
    call = _Recurrence(given)
    apart = np.fmax(3**0.5 * call.sizes(smallest_normal, is_normwise=False)[0], 2**0.5 * call.scored_sizes())
    return np.fmax(_DEVIATIONS * apart, 3 * abs(out))


def last_state_stored(smallest_normal: float, **given: Any) -> Any:
    return _DEVIATIONS * _Recurrence(given).sizes(smallest_normal, is_normwise=False)[1]


def _stored_in_gradient(name: str, given: dict[str, Any], out_grad: Array, state_out_grad: Array) -> Any:
    return _DEVIATIONS * 3**0.5 * _gradient_sizes(given, out_grad, state_out_grad)[name]


def q_stored(out_grad: Array, state_out_grad: Array, **given: Any) -> Any:
    return _stored_in_gradient("q", given, out_grad, state_out_grad)


def k_stored(out_grad: Array, state_out_grad: Array, **given: Any) -> Any:
    return _stored_in_gradient("k", given, out_grad, state_out_grad)


def v_stored(out_grad: Array, state_out_grad: Array, **given: Any) -> Any:
    return _stored_in_gradient("v", given, out_grad, state_out_grad)


def state_stored(out_grad: Array, state_out_grad: Array, **given: Any) -> Any:
    return _stored_in_gradient("state", given, out_grad, state_out_grad)


def decay_stored(out_grad: Array, state_out_grad: Array, **given: Any) -> Any:
    return _stored_in_gradient("decay", given, out_grad, state_out_grad)


def beta_stored(out_grad: Array, state_out_grad: Array, **given: Any) -> Any:
    return _stored_in_gradient("beta", given, out_grad, state_out_grad)


def decay_terms(out: Array, state_out: Array, **given: Any) -> Any:
    """They cancel wholly for the first token, if there is no state before it."""
    return 16 * _gradient_sizes(given, np.ones_like(out), np.ones_like(state_out))["decay"]


def unjudged(**given: Any) -> Any:
    """A chunked kernel multiplies later tokens by zero, so a value that is not finite may reach any result."""
    return not all(np.isfinite(_largest(given, name)) for name in ("q", "k", "v", "state", "decay"))


def drawn_keys(k: Array, beta: Array | None, kv_num_heads: int) -> Any:
    """Models normalise the keys of the delta rule, which diverges otherwise."""
    if beta is None:
        return k
    heads = k.astype(np.float64).reshape(*k.shape[:2], kv_num_heads, k.shape[2] // kv_num_heads)
    unit = heads / np.hypot.reduce(heads, axis=3, keepdims=True, initial=0)
    return np.where(np.isfinite(unit), unit, heads).reshape(k.shape)


def drawn_decay(rng: np.random.Generator, decay: Array) -> Any:
    """Mostly mild, so that the state lasts for many tokens."""
    return np.fmax(decay.astype(np.float64), -8) * rng.choice([0.01, 0.1, 0.1, 1])
