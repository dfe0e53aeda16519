"""The computed calls of JAX."""
