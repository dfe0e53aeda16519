"""JAX's products of 8-bit integers."""

from typing import Any


def matmul_integer(jax: Any, x: Any, y: Any) -> Any:
    return jax.numpy.matmul(x, y, preferred_element_type=jax.numpy.int32)
