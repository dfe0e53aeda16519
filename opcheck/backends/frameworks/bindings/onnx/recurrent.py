"""Recurrent layers."""

from typing import Any

from opcheck.backends.frameworks.bindings.onnx import Arguments, Node

_TENSORS = {"x": "X", "weight_ih": "W", "weight_hh": "R", "bias": "B", "peepholes": "P"}
_SAME_NAMES = ("sequence_lens", "initial_h", "initial_c", "direction", "linear_before_reset")
_ACTIVATIONS = {"GRU": ["Sigmoid", "Tanh"], "LSTM": ["Sigmoid", "Tanh", "Tanh"]}


def recurrent_layer(node: Node, op_type: str, *tensors: Any, activation: str = "tanh", **attrs: Any) -> Any:
    directions, _, hidden = tensors[2].shape
    attrs = {name: int(value) if isinstance(value, bool) else value for name, value in attrs.items()}
    activations = None if activation == "tanh" else [activation.capitalize()] * directions
    count = 3 if op_type == "LSTM" else 2
    return node(op_type, *tensors, outputs=count, hidden_size=hidden, activations=activations, **attrs)


def recurrent_layer_inverse(name: str, seen: Arguments) -> Arguments | None:
    directions, _, hidden = seen["R"].shape
    if "clip" in seen or seen.get("input_forget") or seen.get("hidden_size", hidden) != hidden:
        return None
    found = {ours: seen.get(theirs) for ours, theirs in _TENSORS.items()} | {key: seen.get(key) for key in _SAME_NAMES}
    found["batch_first"] = seen["layout"]
    activations = [one.decode() if isinstance(one, bytes) else one for one in seen.get("activations", ())]
    if name != "RNN":
        return found if activations in ([], _ACTIVATIONS[name] * directions) else None
    (activation,) = set(activations[:directions])
    return found | {"activation": activation.lower()}
