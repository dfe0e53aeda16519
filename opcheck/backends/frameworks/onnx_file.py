"""A file with `run_onnx(model, feed)`."""

import inspect
from typing import Any

from opcheck.backends.base import require_cpu
from opcheck.backends.frameworks.onnx_backend import OnnxBackend, Run
from opcheck.backends.kernel_file import RUN_ONNX, KernelFile
from opcheck.core import dtypes
from opcheck.core.declaration import EVERY_OP
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo


class OnnxFileBackend(OnnxBackend):
    def __init__(self, file: KernelFile, device: str) -> None:
        self.opset, self.modes = file.members.get("OPSET"), file.members.get("MODES", self.modes)
        try:
            super().__init__(device)
        except UsageError as error:
            raise UsageError(f"{file.path}: {error}") from None
        self.info = BackendInfo(str(file.path), file.version, device)
        self.file, self.functions = file, {RUN_ONNX: file.functions[RUN_ONNX]}
        self.dtypes = dtypes.in_order({*self.dtypes, *file.keys[RUN_ONNX].get("dtypes", ())})
        signature = inspect.signature(self.functions[RUN_ONNX])
        self._wanted = [name for name in ("device", "modes") if name in signature.parameters]
        try:
            signature.bind(b"", {}, **dict.fromkeys(self._wanted))
        except TypeError as error:
            raise UsageError(f"{file.locate(RUN_ONNX)} must take (model, feed): {error}") from None
        if "device" not in self._wanted:
            require_cpu(str(file.path), device, f"; give {RUN_ONNX} a parameter `device`")

    def load(self, model: bytes) -> Run:
        offered = {"device": self.info.device, "modes": self.active_modes}
        return lambda feed: self.functions[RUN_ONNX](model, feed, **{name: offered[name] for name in self._wanted})

    def declarations(self) -> dict[str, dict[str, Any]]:
        return {EVERY_OP: keys} if (keys := self.file.keys[RUN_ONNX]) else {}

    def describe(self, error: BaseException) -> str:
        return super().describe(error) + self.file.line_of(error)
