"""Conformance checks for tensor operator kernels. docs/formats.md lists the public interface."""

from opcheck.declaration import kernel

__all__ = ["__version__", "kernel"]
__version__ = "0.1.0"
