"""Recurrent layers. Their budgets run the same steps on numbers that carry the size of their rounding errors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Given = Array | None
_DEVIATIONS = 3  # times the 2-norm of the sizes is seven deviations of the sum of their rounding errors
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "sigmoid": lambda z: np.exp(np.minimum(z, 0)) / (1 + np.exp(-abs(z))),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
}


@dataclass
class _Noisy:
    """Values, and the 2-norm of the sizes of the roundings that have reached each."""

    value: Any
    noise: Any

    def __getitem__(self, index: Any) -> "_Noisy":
        return _Noisy(self.value[index], self.noise[index])

    def __add__(self, other: "_Noisy") -> "_Noisy":
        total = self.value + other.value
        return _Noisy(total, np.hypot(np.hypot(self.noise, other.noise), total))

    def __sub__(self, other: "_Noisy") -> "_Noisy":
        return self + _Noisy(-other.value, other.noise)

    def __mul__(self, other: "_Noisy") -> "_Noisy":
        product = self.value * other.value
        return _Noisy(product, np.hypot(np.hypot(self.noise * other.value, other.noise * self.value), product))


class _Plain:
    """The arithmetic of the definition."""

    def given(self, values: Array) -> Any:
        return values

    def linear(self, rows: Any, weight: Array) -> Any:
        return rows @ weight.T

    def apply(self, name: str, z: Any) -> Any:
        return _FUNCTIONS[name](z)

    def chosen(self, is_new: Array, new: Any, old: Any) -> Any:
        return np.where(is_new, new, old)

    def result(self, values: Any) -> Any:
        return values


@dataclass
class _Roundings(_Plain):
    """Each step is rounded by `unit` times its size. Wide arithmetic also rounds inside sums and functions."""

    unit: float
    is_wide: bool
    clearance: float = np.inf  # how far the argument of every relu has stayed from 0, beyond its error

    def given(self, values: Array) -> _Noisy:
        return _Noisy(values, np.zeros_like(values))

    def linear(self, rows: _Noisy, weight: Array) -> _Noisy:
        value, sizes = rows.value @ weight.T, abs(weight.T)
        own = abs(rows.value) @ sizes * (1 + len(sizes) ** 0.5 / 16) if self.is_wide else value
        # Equal units err alike, so their errors may add up as their values do.
        carried = np.fmax(np.sqrt(rows.noise**2 @ sizes**2), abs(rows.noise @ weight.T))
        return _Noisy(value, np.hypot(carried, own))

    def apply(self, name: str, z: _Noisy) -> _Noisy:
        """A secant over the whole error, which may reach out of a flat part.

        tanh is often 2 * sigmoid(2 * z) - 1, and sigmoid the reverse, so both have an absolute rounding.
        """
        function = _FUNCTIONS[name]
        value, reach = function(z.value), z.noise * self.unit
        if name == "relu":
            self.clearance = min(self.clearance, (abs(z.value) - reach).min())
        moved = np.fmax(abs(function(z.value + reach) - value), abs(function(z.value - reach) - value)) / self.unit
        own = 1 if self.is_wide else np.fmin(abs(value), (1 - abs(value)) / self.unit)  # 1 itself is exact
        return _Noisy(value, np.hypot(moved, 0 if name == "relu" else own))

    def chosen(self, is_new: Array, new: _Noisy, old: _Noisy) -> _Noisy:
        return _Noisy(np.where(is_new, new.value, old.value), np.where(is_new, new.noise, old.noise))

    def result(self, values: _Noisy) -> Any:
        """The last rounding of a narrow result is allowed for apart."""
        return values.noise if self.is_wide else np.sqrt(np.fmax(values.noise**2 - values.value**2, 0))


def _parts(values: Any, count: int, hidden: int) -> list[Any]:
    return [values[..., start : start + hidden] for start in range(0, count * hidden, hidden)]


@dataclass
class _Cell:
    """One direction's step, from the input's share of the gates and the states to the new states."""

    numbers: _Plain
    weight: Array
    bias: Any
    peepholes: Any
    activation: str
    linear_before_reset: bool

    def __call__(self, from_input: Any, h: Any, c: Any) -> tuple[Any, Any]:
        apply, (rows, hidden) = self.numbers.apply, self.weight.shape
        from_state = self.numbers.linear(h, self.weight) + self.bias
        if rows == hidden:
            return apply(self.activation, from_input + from_state), c
        gates = _parts(from_input + from_state, rows // hidden, hidden)
        if rows == 4 * hidden:
            return self._lstm(gates, c)
        update, reset, last = apply("sigmoid", gates[0]), apply("sigmoid", gates[1]), np.s_[..., 2 * hidden :]
        if self.linear_before_reset:
            recalled = reset * from_state[last]
        else:
            recalled = self.numbers.linear(reset * h, self.weight[2 * hidden :]) + self.bias[last]
        candidate = apply("tanh", from_input[last] + recalled)
        return candidate + update * (h - candidate), c

    def _lstm(self, gates: list[Any], c: Any) -> tuple[Any, Any]:
        apply = self.numbers.apply

        def gate(place: int, seen: Any) -> Any:
            if self.peepholes is None:
                return apply("sigmoid", gates[place])
            return apply("sigmoid", gates[place] + _parts(self.peepholes, 3, self.weight.shape[1])[place] * seen)

        c = gate(2, c) * c + gate(0, c) * apply("tanh", gates[3])
        return gate(1, c) * apply("tanh", c), c


def _layer(
    numbers: _Plain,
    x: Array,
    weight_ih: Array,
    weight_hh: Array,
    bias: Given,
    sequence_lens: Given,
    initial_h: Given,
    direction: str,
    batch_first: bool,
    initial_c: Given = None,
    peepholes: Given = None,
    activation: str = "tanh",
    linear_before_reset: bool = True,
) -> tuple[Array, Array, Array]:
    """out, last_h and last_c. The weights' shape says which cell it is."""
    x = x.swapaxes(0, 1) if batch_first else x
    (steps, batch, _), (directions, rows, hidden) = x.shape, weight_hh.shape
    out, last = np.zeros((steps, directions, batch, hidden), x.dtype), np.zeros((2, directions, batch, hidden), x.dtype)
    lengths = np.full(batch, steps) if sequence_lens is None else sequence_lens
    biases = np.zeros((directions, 2 * rows), x.dtype) if bias is None else bias
    given = numbers.given
    for way in range(directions):
        seen = None if peepholes is None else given(peepholes[way])
        cell = _Cell(numbers, weight_hh[way], given(biases[way, rows:]), seen, activation, linear_before_reset)
        from_input = numbers.linear(given(x), weight_ih[way]) + given(biases[way, :rows])
        h, c = (
            given(np.zeros((batch, hidden), x.dtype) if one is None else one[:, way] if batch_first else one[way])
            for one in (initial_h, initial_c)
        )
        for step in reversed(range(steps)) if way or direction == "reverse" else range(steps):
            is_inside, (new_h, new_c) = (step < lengths)[:, None], cell(from_input[step], h, c)
            h, c = numbers.chosen(is_inside, new_h, h), numbers.chosen(is_inside, new_c, c)
            out[step, way] = np.where(is_inside, numbers.result(h), 0)
        last[:, way] = numbers.result(h), numbers.result(c)
    if batch_first:
        out, last = out.transpose(2, 0, 1, 3), last.swapaxes(1, 2)
    return out, last[0], last[1]


def rnn(
    x: Array,
    weight_ih: Array,
    weight_hh: Array,
    bias: Given,
    sequence_lens: Given,
    initial_h: Given,
    direction: str,
    batch_first: bool,
    activation: str,
) -> tuple[Array, Array]:
    tensors = x, weight_ih, weight_hh, bias, sequence_lens, initial_h
    return _layer(_Plain(), *tensors, direction, batch_first, activation=activation)[:2]


def gru(
    x: Array,
    weight_ih: Array,
    weight_hh: Array,
    bias: Given,
    sequence_lens: Given,
    initial_h: Given,
    direction: str,
    batch_first: bool,
    linear_before_reset: bool,
) -> tuple[Array, Array]:
    tensors = x, weight_ih, weight_hh, bias, sequence_lens, initial_h
    return _layer(_Plain(), *tensors, direction, batch_first, linear_before_reset=linear_before_reset)[:2]


def lstm(
    x: Array,
    weight_ih: Array,
    weight_hh: Array,
    bias: Given,
    sequence_lens: Given,
    initial_h: Given,
    initial_c: Given,
    peepholes: Given,
    direction: str,
    batch_first: bool,
) -> tuple[Array, Array, Array]:
    tensors = x, weight_ih, weight_hh, bias, sequence_lens, initial_h
    return _layer(_Plain(), *tensors, direction, batch_first, initial_c, peepholes)


def _scales(eps: float, arguments: dict[str, Any]) -> tuple[Array, Array, Array]:
    return _layer(_Roundings(16 * eps, is_wide=True), **arguments)


def _stored(place: int, eps: float, smallest_normal: float, arguments: dict[str, Any]) -> Any:
    noise = _layer(_Roundings(_DEVIATIONS * eps / 2, is_wide=False), **arguments)[place]
    return _DEVIATIONS * (noise + smallest_normal)


def out_scale(eps: float, **arguments: Any) -> Array:
    return _scales(eps, arguments)[0]


def last_h_scale(eps: float, **arguments: Any) -> Array:
    return _scales(eps, arguments)[1]


def last_c_scale(eps: float, **arguments: Any) -> Array:
    return _scales(eps, arguments)[2]


def out_stored(eps: float, smallest_normal: float, **arguments: Any) -> Any:
    return _stored(0, eps, smallest_normal, arguments)


def last_h_stored(eps: float, smallest_normal: float, **arguments: Any) -> Any:
    return _stored(1, eps, smallest_normal, arguments)


def last_c_stored(eps: float, smallest_normal: float, **arguments: Any) -> Any:
    return _stored(2, eps, smallest_normal, arguments)


def _largest(*tensors: Given) -> Any:
    return max(0 if one is None else abs(one).max(initial=0) for one in tensors)


def largest_sum(
    x: Array,
    weight_ih: Array,
    weight_hh: Array,
    bias: Given,
    initial_h: Given,
    out: Array,
    initial_c: Given = None,
    peepholes: Given = None,
) -> Any:
    """A bound on every gate's partial sums. One that overflows spoils all later steps."""
    from_state = abs(weight_hh).sum(2).max() * _largest(initial_h, out)
    from_cell = _largest(peepholes) * (_largest(initial_c) + max(x.shape[:2]))
    return (abs(x) @ abs(weight_ih).max((0, 1))).max() + from_state + 2 * _largest(bias) + from_cell


def _slope_terms(weight_hh: Array, initial_h: Given, out: Array, initial_c: Given = None) -> Any:
    """A gate's slope is taken from its saved value, as 1 - y * y, so a saturated one keeps an absolute rounding.

    That meets the state which the gate scales, and the gradient that has come back from the next step.
    """
    state = 1 + _largest(initial_h, initial_c, out)
    return 2 * state * (1 + np.sqrt((weight_hh * weight_hh).sum(1)).max())


def x_terms(weight_ih: Array, weight_hh: Array, initial_h: Given, out: Array, initial_c: Given = None) -> Any:
    return _slope_terms(weight_hh, initial_h, out, initial_c) * abs(weight_ih).sum((0, 1))


def weight_ih_terms(x: Array, weight_hh: Array, initial_h: Given, out: Array, initial_c: Given = None) -> Any:
    return _slope_terms(weight_hh, initial_h, out, initial_c) * abs(x).sum((0, 1))


def shared_terms(x: Array, weight_hh: Array, initial_h: Given, out: Array, initial_c: Given = None) -> Any:
    """For a parameter that multiplies a state, or nothing, in every step of every sequence."""
    state = max(1, _largest(initial_h, initial_c, out))
    return _slope_terms(weight_hh, initial_h, out, initial_c) * x.shape[0] * x.shape[1] * state


def state_terms(weight_hh: Array, initial_h: Given, out: Array, initial_c: Given = None) -> Any:
    return _slope_terms(weight_hh, initial_h, out, initial_c) * (1 + abs(weight_hh).sum(1).max())


def is_at_a_corner(eps: float, smallest_normal: float, **arguments: Any) -> bool:
    """Whether a rounding decides on which side of 0 the argument of some relu lies."""
    if arguments["activation"] != "relu":
        return False
    _layer(numbers := _Roundings(2 * eps, is_wide=True), **arguments)
    return numbers.clearance < smallest_normal


def is_not_finite(x: Array, **arguments: Any) -> bool:
    """But a NaN in x must reach all later steps of its sequence and nothing else, unless it may lie in padding."""
    others = (one for one in arguments.values() if isinstance(one, np.ndarray))
    has_open_x = np.isinf(x).any() or (arguments["sequence_lens"] is not None and np.isnan(x).any())
    return bool(has_open_x) or not all(np.isfinite(one).all() for one in others)
