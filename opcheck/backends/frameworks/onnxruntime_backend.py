"""ONNX Runtime. Its graph optimiser is off, but for the cases in the mode `optimised`."""

import re
from functools import partial
from typing import Any

import numpy as np
import onnxruntime

from opcheck.backends.frameworks.bindings.onnx import Described, Step
from opcheck.backends.frameworks.onnx_backend import OnnxBackend, Run
from opcheck.backends.frameworks.onnx_models import INFERRED, Graph
from opcheck.backends.frameworks.onnxruntime_bytes import has_low_precision, run_in_bytes
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.core.cores import threads_per_job
from opcheck.core.dtypes import LOW
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo
from opcheck.spec.model import Spec

_NO_KERNEL = re.compile(
    r"NOT_IMPLEMENTED|INVALID_GRAPH|fallback to CPU EP has been explicitly disabled"
    r"|official support for domain \S+ is till opset|Unsupported model IR version|data type is not supported"
    r"|is not a registered function/op|No corresponding Numpy type|Batchwise recurrent operations"
    r"|quantization is not supported|input1 zero point must be a scalar"
)
_NUMBERED_PROVIDERS = ("cuda", "tensorrt", "nvtensorrtrtx", "rocm", "migraphx", "dml", "cann")  # take `device_id`
_DETAILS = re.compile(r"\[ONNXRuntimeError\] : \d+ : |/\S+\.(cc|h):\d+ [^(]*\([^)]*\)( const)?( \[with[^]]*\])?")


class OnnxRuntimeBackend(OnnxBackend):
    dtypes = (*OnnxBackend.dtypes, *LOW)
    modes = ("dynamic", "fed", "constant", "optimised")
    follows = ("finite-default-bounds", "empty-mean-is-zero")
    inferences = ("ONNX shape inference",)
    _is_inferring = False

    def __init__(self, device: str) -> None:
        super().__init__(device)
        kind, _, number = device.partition(":")
        providers = {
            name.removesuffix("ExecutionProvider").lower(): name for name in onnxruntime.get_available_providers()
        }
        if kind not in providers or not (number or "0").isdigit():
            raise UsageError(f"--device {device}: this onnxruntime has only {', '.join(providers)}")
        if int(number or 0) and kind not in _NUMBERED_PROVIDERS:
            raise UsageError(f"--device {device}: onnxruntime's {kind} provider has no numbered devices")
        options = {"device_id": number or "0"} if kind in _NUMBERED_PROVIDERS else {}
        self._provider = (providers[kind], options | ({"use_tf32": "0"} if kind == "cuda" else {}))
        commit = re.search(r"git-commit-id=(\w+)", onnxruntime.get_build_info())
        self.info = BackendInfo(
            "onnxruntime", onnxruntime.__version__, device, onnxruntime.__path__[0], commit and commit[1]
        )
        if kind != "cpu":
            try:
                self._node("Add", np.ones(1, np.float32), np.ones(1, np.float32))
            except Exception as error:
                raise UsageError(f"--device {device}: onnxruntime cannot use it: {self.describe(error)}") from None

    def load(self, model: bytes) -> Run:
        options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
        is_optimised = "optimised" in self.active_modes
        options.graph_optimization_level = levels.ORT_ENABLE_ALL if is_optimised else levels.ORT_DISABLE_ALL
        options.intra_op_num_threads, options.log_severity_level = threads_per_job(), 4
        options.enable_cpu_mem_arena = False  # an arena would hand out stale results in place of poisoned memory
        if self._provider[0] != "CPUExecutionProvider":
            options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
        session = onnxruntime.InferenceSession(model, options, [self._provider], enable_fallback=False)
        return partial(run_in_bytes, session) if has_low_precision(model) else partial(session.run, None)

    def infer(self, spec: Spec, case: Case, source: str) -> Claim:
        inputs = {key: Described(array.dtype, case.declared[key]) for key, array in case.inputs.items()}
        self._is_inferring = True
        try:
            return Claim(source, {key: value.shape for key, value in self.builder(spec, case)(inputs).items()})
        finally:
            self._is_inferring = False

    def _run(self, step: Step, outputs: int) -> Any:
        if not self._is_inferring:
            return super()._run(step, outputs)
        if None in (results := Graph(step, outputs, self.opset, [INFERRED]).inferred()):
            raise NotImplementedError("not even the rank is inferred")
        return results

    def array(self, tensor: Any) -> Any:
        return tensor if isinstance(tensor, Described) else super().array(tensor)

    def is_unsupported(self, error: Exception) -> bool:
        return isinstance(error, NotImplementedError) or bool(_NO_KERNEL.search(str(error)))

    def is_out_of_memory(self, error: Exception) -> bool:
        return self.info.device != "cpu" and "Failed to allocate memory" in str(error)

    def describe(self, error: BaseException) -> str:
        return f"{type(error).__name__}: {_DETAILS.sub('', str(error))}"
