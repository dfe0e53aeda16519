"""The modes of padding. ONNX lists all the widths before, and then all those after."""

from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings.onnx import Arguments, Ints, Node, ints

_MODES = {"replicate": "edge", "circular": "wrap"}


def pad(node: Node, x: Any, paddings: Ints, pad_value: complex, mode: str = "constant") -> Any:
    pads = ints(paddings[::2] + paddings[1::2])
    if mode == "constant":
        return node("Pad", x, pads, np.array(pad_value, x.dtype))
    return node("Pad", x, pads, mode=_MODES.get(mode, mode))


def pad_inverse(name: str, seen: Arguments) -> Arguments:
    paddings = np.zeros((seen["data"].ndim, 2), np.int64)
    paddings[seen.get("axes", slice(None))] = np.reshape(seen["pads"], (2, -1)).T
    value = seen.get("constant_value", seen.get("value"))  # an attribute before opset 11
    mode = next((ours for ours, theirs in _MODES.items() if theirs == seen["mode"]), seen["mode"])
    return {"x": seen["data"], "paddings": paddings.ravel(), "pad_value": value, "mode": mode}
