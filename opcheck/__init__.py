"""Conformance checks for tensor operator kernels. docs/formats.md lists the public interface."""

from typing import TYPE_CHECKING

from opcheck.core.declaration import kernel
from opcheck.core.errors import InternalError, UsageError

__all__ = [
    "CheckFailed",
    "InternalError",
    "UsageError",
    "Verifier",
    "__version__",
    "check",
    "gradcheck",
    "kernel",
    "watch",
]
__version__ = "0.1.0"

if TYPE_CHECKING:
    from opcheck.api import CheckFailed, Verifier, check, gradcheck, watch
else:

    def __getattr__(name: str) -> object:
        """Kernel files import this package too, in interpreters that lack what the API needs."""
        if name not in __all__:
            raise AttributeError(f"module 'opcheck' has no attribute '{name}'")
        from opcheck import api

        return getattr(api, name)
