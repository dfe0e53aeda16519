"""What a third party's backend may import. With `opcheck.__version__`, this is the whole public Python API."""

from opcheck.backends.base import Backend
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.layouts import View
from opcheck.cases.support import Form, Support
from opcheck.errors import UsageError
from opcheck.results import BackendInfo
from opcheck.spec.model import Spec

__all__ = ["Backend", "BackendInfo", "Case", "Claim", "Form", "Spec", "Support", "UsageError", "View"]
