"""A causal convolution that carries its last samples from one call to the next."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from opcheck.reference.activation import sigmoid

Array = NDArray[Any]
_DEVIATIONS = 3  # times the 2-norm of the sizes is seven deviations of the sum of their rounding errors


def _with_history(x: Array, weight: Array, state: Array | None, dilation: int) -> Array:
    zeros = np.zeros((*x.shape[:2], (weight.shape[2] - 1) * dilation), x.dtype)
    return np.concatenate([zeros if state is None else state, x], 2)


def _taps(weight: Array, length: int, dilation: int) -> Iterator[tuple[Array, Any]]:
    """Each tap's weights, and the samples that it meets."""
    return ((weight[:, :, n], np.s_[..., n * dilation : n * dilation + length]) for n in range(weight.shape[2]))


def _convolved(samples: Array, weight: Array, bias: Array | None, dilation: int) -> Any:
    length = samples.shape[2] - (weight.shape[2] - 1) * dilation
    total = sum(tap * samples[places] for tap, places in _taps(weight, length, dilation))
    return total if bias is None else total + bias[:, None]


def causal_conv1d(
    x: Array, weight: Array, bias: Array | None, state: Array | None, activation: str, dilation: int
) -> tuple[Array, Array]:
    samples = _with_history(x, weight, state, dilation)
    total = _convolved(samples, weight, bias, dilation)
    return total * sigmoid(total) if activation == "silu" else total, samples[..., x.shape[2] :]


@dataclass
class _Convolution:
    x: Array
    weight: Array
    bias: Array | None
    state: Array | None
    activation: str
    dilation: int

    def __post_init__(self) -> None:
        self.samples = _with_history(self.x, self.weight, self.state, self.dilation)
        self.total = _convolved(self.samples, self.weight, self.bias, self.dilation)
        bias = None if self.bias is None else abs(self.bias)
        self.terms = _convolved(abs(self.samples), abs(self.weight), bias, self.dilation)
        # In 16 bits: the sum before the bias is added, and before the activation.
        self.stored = (self.activation == "silu") * abs(self.total)
        self.stored = self.stored + (0 if self.bias is None else abs(self.total - self.bias[:, None]))

    def steepest(self, error: Any) -> Any:
        """A bound on the activation's slope within this distance of the sum."""
        highest = np.fmin(self.total + error, 0)
        return 1 if self.activation == "none" else np.fmin(np.exp(highest) * (2 - highest), 1.1)

    def stored_slopes(self, out_grad: Array, eps: float) -> Any:
        """What reaches the sum's gradient: itself, and for silu the saved sum and gate."""
        if self.activation == "none":
            return abs(out_grad)
        bend = np.exp(-np.fmax(abs(self.total) - self.stored * eps, 0)) * (2 + abs(self.total))
        return abs(out_grad) * (2 * self.steepest(self.stored * eps) + np.fmin(bend, 0.5) * self.stored)

    def of_samples(self, out_grad: Array, state_out_grad: Array, eps: float) -> Any:
        slopes, sizes = self.stored_slopes(out_grad, eps), np.zeros_like(self.samples)
        for tap, places in _taps(self.weight, self.x.shape[2], self.dilation):
            sizes[places] += abs(tap) * slopes
        sizes[..., self.x.shape[2] :] += abs(state_out_grad)
        return sizes


def conv_scale(out: Array, eps: float, smallest_normal: float, **given: Any) -> Any:
    """The sum's terms, through the activation. In silu's tail the gate underflows before the result does."""
    call = _Convolution(**given)
    scale = (call.terms + smallest_normal) * call.steepest(32 * eps * call.terms)
    return scale + (call.activation == "silu") * abs(out) * (np.exp(call.total) < smallest_normal) / eps


def conv_terms(narrowing: float, **given: Any) -> Any:
    """Of those that are finite, whose overflow may meet an infinite one of the other sign."""
    finite = {name: np.nan_to_num(v, posinf=0, neginf=0) for name, v in given.items() if isinstance(v, np.ndarray)}
    given.update(finite)
    call = _Convolution(**given)
    return np.fmax(call.terms * narrowing, call.stored)


def conv_stored(out: Array, eps: float, smallest_normal: float, **given: Any) -> Any:
    call = _Convolution(**given)
    of_gate = abs(out) + smallest_normal * np.fmin(abs(call.total), 32) if call.activation == "silu" else 0
    return call.stored * call.steepest(call.stored * eps) + of_gate


def conv_unjudged(**given: Any) -> Any:
    """Infinity times zero: in silu at minus infinity, and in the zeros of an absent state, which may be skipped."""
    call = _Convolution(**given)
    is_padded = np.arange(call.x.shape[2]) < (call.state is None) * (call.samples.shape[2] - call.x.shape[2])
    has_special_tap = ~np.isfinite(call.weight).all(2)
    return (is_padded & has_special_tap) | ((call.activation == "silu") & (call.total == -np.inf))


def conv_x_grad(out_grad: Array, state_out_grad: Array, eps: float, **given: Any) -> Any:
    return _Convolution(**given).of_samples(out_grad, state_out_grad, eps)[..., state_out_grad.shape[2] :]


def conv_state_grad(out_grad: Array, state_out_grad: Array, eps: float, **given: Any) -> Any:
    return _Convolution(**given).of_samples(out_grad, state_out_grad, eps)[..., : state_out_grad.shape[2]]


def _over_places(sizes: Array) -> Any:
    return np.fmin(sizes.sum((0, 2)), _DEVIATIONS * np.sqrt((sizes * sizes).sum((0, 2))))


def conv_weight_grad(out_grad: Array, eps: float, **given: Any) -> Any:
    call = _Convolution(**given)
    slopes, taps = call.stored_slopes(out_grad, eps), _taps(call.weight, call.x.shape[2], call.dilation)
    return np.stack([_over_places(slopes * abs(call.samples[places])) for _, places in taps], 1)[:, None]


def conv_bias_grad(out_grad: Array, eps: float, **given: Any) -> Any:
    return _over_places(_Convolution(**given).stored_slopes(out_grad, eps))
