"""OpenVINO, on opcheck's ONNX models. It uses only what `opcheck.plugin` offers to anyone."""

import re
from collections.abc import Callable
from typing import Any

import openvino

from opcheck.backends.frameworks.onnx_backend import OnnxBackend
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo

_PLACES = re.compile(r"(Exception from|Check '.*' failed at) \S+:\d+:|FrontEnd API failed with \w+:")


class OpenVinoBackend(OnnxBackend):
    modes = ("dynamic", "constant")
    follows = ("flush-subnormals", "narrow-to-32-bits", "finite-default-bounds", "empty-mean-is-zero")
    few_shapes = True

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.info = BackendInfo("openvino", openvino.__version__.partition("-")[0], device, openvino.__path__[0])
        self._core, self._device = openvino.Core(), device.upper().replace(":", ".")
        try:
            self._core.get_property(self._device, "FULL_DEVICE_NAME")
        except RuntimeError:
            found = ", ".join(self._core.available_devices).lower().replace(".", ":")
            raise UsageError(f"--device {device}: this OpenVINO has only {found}") from None

    def load(self, model: bytes) -> Callable[[dict[str, Any]], Any]:
        # Left to itself, it computes float32 models in 16 bits wherever the device is faster so.
        compiled = self._core.compile_model(
            self._core.read_model(model), self._device, {"INFERENCE_PRECISION_HINT": "f32"}
        )
        return lambda feed: compiled(feed).to_tuple()

    def describe(self, error: BaseException) -> str:
        return f"{type(error).__name__}: {' '.join(_PLACES.sub('', str(error)).split())}"
