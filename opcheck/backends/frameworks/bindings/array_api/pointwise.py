"""Elementwise ops."""

from typing import Any


def clip_tensor(xp: Any, x: Any, low: Any, high: Any) -> Any:
    """The standard leaves crossed bounds open. Lowering the lower one to the upper one means the same."""
    return xp.clip(x, low if low is None or high is None else xp.minimum(low, high), high)
