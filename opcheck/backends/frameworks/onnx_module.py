"""`onnx:MODULE`: an implementation of ONNX's own backend interface."""

import inspect
import sys
from typing import Any

import onnx

from opcheck.backends.frameworks.onnx_backend import OnnxBackend, Run
from opcheck.core.dtypes import LOW
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo


class OnnxModuleBackend(OnnxBackend):
    def __init__(self, device: str, name: str) -> None:
        super().__init__(device)
        module = __import__(name, globals(), fromlist=["prepare"])  # this spelling lets `replay --script` record it
        package = sys.modules[name.partition(".")[0]]
        version, location = str(getattr(package, "__version__", "")), getattr(package, "__file__", None)
        self.info = BackendInfo(f"onnx:{name}", version, device, location and location.removesuffix("/__init__.py"))
        self._device, self._interface = device.upper(), _interface(module, name)
        if isinstance(self._interface, _Reference):
            self.dtypes = (*self.dtypes, *LOW)
        supports = getattr(self._interface, "supports_device", lambda device: True)
        if not supports(self._device):
            raise UsageError(f"--device {device}: {name} does not support it")

    def load(self, model: bytes) -> Run:
        proto = onnx.load_model_from_string(model)
        if hasattr(self._interface, "is_compatible") and not self._interface.is_compatible(proto, self._device):
            raise NotImplementedError("is_compatible is false")
        prepared = self._interface.prepare(proto, self._device)
        return lambda feed: prepared.run(list(feed.values()))


def _interface(module: Any, name: str) -> Any:
    """The module itself, or the class in it that has the interface."""
    if hasattr(module, "prepare"):
        return module
    if name == "onnx.reference":
        return _Reference(module.ReferenceEvaluator)
    members = [key for key, one in vars(sys.modules[name]).items() if inspect.isclass(one) and _is_backend(one)]
    if len(members) != 1:
        found = f"has several: {', '.join(members)}" if members else "has neither"
        wanted = "`prepare(model, device)`, or one subclass of onnx.backend.base.Backend"
        raise UsageError(f"--backend onnx:{name}: ONNX's backend interface needs {wanted}, and {name} {found}")
    return getattr(module, members[0])


def _is_backend(kind: type) -> bool:
    return any((parent.__module__, parent.__name__) == ("onnx.backend.base", "Backend") for parent in kind.__mro__[1:])


class _Reference:
    """ONNX's own evaluator does not come with the interface."""

    def __init__(self, evaluator: Any) -> None:
        self._evaluator = evaluator

    def supports_device(self, device: str) -> bool:
        return device == "CPU"

    def prepare(self, model: Any, device: str) -> "_Reference":
        return _Reference(self._evaluator(model))

    def run(self, inputs: list[Any]) -> Any:
        return self._evaluator.run(None, dict(zip(self._evaluator.input_names, inputs, strict=True)))
