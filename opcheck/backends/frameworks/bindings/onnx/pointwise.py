"""Elementwise ops that take more than one node."""

from typing import Any

from opcheck.backends.frameworks.bindings.onnx import Node, Step


def clip_tensor(node: Node, x: Any, low: Any, high: Any) -> Any:
    """Clip takes only 0-d bounds, so exporters write Max and Min."""
    if low is None or high is None:
        return node("Min", x, high) if low is None else node("Max", x, low)
    return node("Min", Step("Max", (x, low)), high)
