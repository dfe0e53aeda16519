"""From the spec's recurrent layers, which are laid out as ONNX's, to those of torch and Paddle, which follow cuDNN."""

from collections.abc import Callable
from typing import Any

# For each of their gates, its place among the spec's.
_GATES = {"gru": (1, 0, 2), "lstm": (0, 2, 3, 1)}


def parameters(cell: str, join: Callable[[list[Any]], Any], weight_ih: Any, weight_hh: Any, bias: Any) -> list[Any]:
    """For each direction: both weights, and then both biases if there are any."""
    order, found = _GATES.get(cell, (0,)), []
    for way in range(weight_hh.shape[0]):
        tensors = [weight_ih[way], weight_hh[way], *([] if bias is None else bias[way].reshape([2, -1]).unbind(0))]
        gates = (one.reshape([len(order), -1, *one.shape[1:]]) for one in tensors)
        found.append([join([each[place] for place in order]) for each in gates])
    return found


def check_direction(direction: str, has_lengths: bool) -> None:
    """They have no reverse direction alone, so that runs forward over the flipped steps."""
    if direction not in ("forward", "reverse", "bidirectional"):
        raise ValueError(f"unknown direction {direction}")
    if direction == "reverse" and has_lengths:
        raise NotImplementedError("sequences of different lengths cannot be flipped as one tensor")
