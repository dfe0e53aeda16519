"""What a third party's backend may import. docs/formats.md lists the rest of the public Python API."""

from typing import TYPE_CHECKING, Any

from opcheck.backends.base import Backend
from opcheck.backends.frameworks.array_api_backend import ArrayApiBackend
from opcheck.backends.frameworks.dialect import Dialect
from opcheck.backends.frameworks.framework import FrameworkBackend
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.layouts import View
from opcheck.cases.support import Form, Support
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.backends.frameworks.onnx_backend import OnnxBackend as OnnxBackend

__all__ = [
    "ArrayApiBackend",
    "Backend",
    "BackendInfo",
    "Case",
    "Claim",
    "Dialect",
    "Form",
    "FrameworkBackend",
    "Spec",
    "Support",
    "UsageError",
    "View",
]


def __getattr__(name: str) -> Any:
    """`OnnxBackend` needs onnx, so it is imported when it is asked for, and `import *` leaves it out."""
    if name != "OnnxBackend":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from opcheck.backends.frameworks.onnx_backend import OnnxBackend

    return OnnxBackend
