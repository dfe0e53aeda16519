"""Ops that make a tensor from numbers and shapes."""

from typing import Any


def cosine_window(jax: Any, name: str, window_length: int, periodic: bool, dtype: str) -> Any:
    """JAX's windows are symmetric. A periodic one is such a window without its last sample."""
    if dtype != "float64":
        raise NotImplementedError("the windows have the default float dtype")
    window = getattr(jax.numpy, name)
    return window(window_length + 1)[:-1] if periodic and window_length > 1 else window(window_length)
