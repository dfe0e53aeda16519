"""Conformance checks for tensor operator kernels. The command line is the public interface."""

__version__ = "0.1.0"
