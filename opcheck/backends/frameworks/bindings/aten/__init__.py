"""The computed calls of ATen."""
