"""Resizing. JAX has half-pixel coordinates, and leaves out what lies outside."""

from typing import Any


def resize(jax: Any, x: Any, size: tuple[int, ...], method: str, antialias: bool) -> Any:
    return jax.image.resize(x, (*x.shape[:2], *size), method, antialias)
