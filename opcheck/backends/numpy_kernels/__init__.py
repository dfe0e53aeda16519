"""The `numpy` backend: kernels in the case's own dtype, with analytic backward kernels.

Each module here is written as a user's kernel file would be. None of them calls a reference, and an op
need not have a kernel here.
"""

import inspect
import pkgutil
from dataclasses import replace
from importlib import import_module

import numpy as np

from opcheck.backends.base import require_cpu
from opcheck.backends.functions import FunctionBackend
from opcheck.cases.support import Support
from opcheck.core.results import BackendInfo
from opcheck.spec.model import Spec


class NumpyBackend(FunctionBackend):
    validates = True
    keeps_state = False

    def __init__(self, device: str) -> None:
        require_cpu("numpy", device)
        names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
        super().__init__(
            {
                name: function
                for module in (import_module(f"{__name__}.{name}") for name in names)
                for name, function in vars(module).items()
                if inspect.isfunction(function) and function.__module__ == module.__name__
            }
        )
        self.info = BackendInfo("numpy", np.__version__, location=np.__path__[0])

    def support(self, spec: Spec) -> Support:
        """NumPy has no shape inference, so `shapecheck` compares the spec's rule with what the kernels return."""
        support = super().support(spec)
        if not spec.has_shape_rule:
            return support
        return replace(support, inference=support.forward, inplace_inference=support.inplace, inferences=())
