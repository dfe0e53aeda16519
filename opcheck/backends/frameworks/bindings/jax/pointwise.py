"""Elementwise ops."""

from typing import Any


def bitcast(jax: Any, x: Any, dtype: str) -> Any:
    if x.dtype.kind == "c" or dtype.startswith("complex"):
        raise NotImplementedError("bitcast_convert_type takes no complex numbers")
    return jax.lax.bitcast_convert_type(x, dtype)
