"""ONNX Runtime, on models of one node, with graph optimisation off."""

import math
import re
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper

from opcheck import dtypes
from opcheck.arrays import Array
from opcheck.backends.frameworks import bindings
from opcheck.backends.frameworks.framework import FrameworkBackend, OpBinding
from opcheck.backends.frameworks.onnx_inference import ONNX_INFERENCE, Described, inferred
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.errors import UsageError
from opcheck.results import BackendInfo
from opcheck.runner.cores import threads_per_job
from opcheck.spec.model import Spec
from opcheck.spec.shape_functions import UNKNOWN, Declared

_OPSET, _IR_VERSION = 21, 10
_MOST_SESSIONS = 256
_NO_KERNEL = re.compile(r"NOT_IMPLEMENTED|INVALID_GRAPH|fallback to CPU EP has been explicitly disabled")
_DETAILS = re.compile(r"\[ONNXRuntimeError\] : \d+ : |/\S+\.(cc|h):\d+ [^(]*\([^)]*\)( const)?( \[with[^]]*\])?")


class OnnxRuntimeBackend(FrameworkBackend):
    dtypes = tuple(name for name in dtypes.ALL if name != "bfloat16")  # which NumPy arrays cannot carry in
    has_gradients = False
    inferences = (ONNX_INFERENCE,)

    def __init__(self, device: str) -> None:
        super().__init__()
        kind, _, number = device.partition(":")
        providers = {
            name.removesuffix("ExecutionProvider").lower(): name for name in onnxruntime.get_available_providers()
        }
        if kind not in providers or not (number or "0").isdigit():
            raise UsageError(f"--device {device}: this onnxruntime has only {', '.join(providers)}")
        options = {"device_id": number or "0"} if kind != "cpu" else {}
        self._provider = (providers[kind], options | ({"use_tf32": "0"} if kind == "cuda" else {}))
        self._sessions: dict[str, Any] = {}
        commit = re.search(r"git-commit-id=(\w+)", onnxruntime.get_build_info())
        self.info = BackendInfo(
            "onnxruntime", onnxruntime.__version__, device, onnxruntime.__path__[0], commit and commit[1]
        )
        if kind != "cpu":
            try:
                self._node("Add", np.ones(1, np.float32), np.ones(1, np.float32))
            except Exception as error:
                raise UsageError(f"--device {device}: onnxruntime cannot use it: {self.describe(error)}") from None

    def bind(self, spec: Spec) -> OpBinding:
        node = self._node
        binary = {"minimum": "Min", "maximum": "Max", "add": "Add", "subtract": "Sub", "multiply": "Mul", "pow": "Pow"}
        own = {name: OpBinding(partial(node, op_type)) for name, op_type in binary.items()} | {
            "divide": OpBinding(partial(node, "Div"), variants=dict.fromkeys(dtypes.INTEGERS, "truncating-divide")),
            "remainder": OpBinding(
                lambda x, y: node("Mod", x, y, fmod=int(x.dtype.kind == "f")),
                variants=dict.fromkeys(dtypes.FLOATS, "c-fmod"),
            ),
            "matmul": OpBinding(partial(node, "MatMul"), lacks=("transpose_x", "transpose_y")),
            "sum": OpBinding(
                lambda x, axis=(), keepdim=False: node("ReduceSum", x, np.array(axis, np.int64), keepdims=int(keepdim)),
                output_dtypes={("out", name): name for name in dtypes.INTEGERS},
            ),
            "softmax": OpBinding(partial(node, "Softmax")),
            "gather": OpBinding(partial(node, "Gather")),
            "topk": OpBinding(
                lambda x, k=1, **attrs: node(
                    "TopK", x, np.array([k]), outputs=2, **{n: int(v) for n, v in attrs.items()}
                )
            ),
            "fft_c2c": OpBinding(self._fft),
            "fft_r2c": OpBinding(self._fft),
            "fft_c2r": OpBinding(self._fft_c2r),
        }
        for module in bindings.modules_of("onnx"):
            own |= module.bindings(node)
        return own.get(spec.op, OpBinding())

    def infer(self, spec: Spec, case: Case, source: str) -> Claim:
        inputs = {key: Described(array.dtype, case.declared[key]) for key, array in case.inputs.items()}
        return Claim(source, {key: value.shape for key, value in self.builder(spec, case)(inputs).items()})

    def _node(self, op_type: str, *inputs: Any, outputs: int = 1, opset: int = _OPSET, **attrs: Any) -> Any:
        feed = {f"in{place}": array for place, array in enumerate(inputs) if array is not None}
        if any(array.dtype.kind == "c" for array in feed.values()):
            raise NotImplementedError("ONNX Runtime has no complex tensors")
        names = [f"in{place}" * (array is not None) for place, array in enumerate(inputs)]
        node = partial(helper.make_node, op_type, names, [f"out{place}" for place in range(outputs)], **attrs)
        if any(isinstance(array, Described) for array in inputs):
            results = inferred(node(), feed, opset)
        else:
            key = repr((op_type, outputs, attrs, [(name, array.dtype, array.ndim) for name, array in feed.items()]))
            if key not in self._sessions:
                if len(self._sessions) > _MOST_SESSIONS:
                    self._sessions.clear()
                self._sessions[key] = self._session(node(), feed, opset)
            results = self._sessions[key].run(None, feed)
        return results[0] if outputs == 1 else tuple(results)

    def _session(self, node: Any, feed: dict[str, Array], opset: int) -> Any:
        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), [None] * array.ndim)
            for name, array in feed.items()
        ]
        graph = helper.make_graph(
            [node], "opcheck", inputs, list(map(helper.make_empty_tensor_value_info, node.output))
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=_IR_VERSION)
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads, options.log_severity_level = threads_per_job(), 4
        options.enable_cpu_mem_arena = False  # an arena would hand out stale results in place of poisoned memory
        if self._provider[0] != "CPUExecutionProvider":
            options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
        return onnxruntime.InferenceSession(model.SerializeToString(), options, [self._provider], enable_fallback=False)

    def _dft(self, x: Array, axis: int, inverse: bool, onesided: bool = False, length: int = 0) -> Any:
        """DFT has a trailing axis for the parts of a number, and divides by the length only in the inverse."""
        lengths, along = np.array(length) if length else None, np.array(axis - (axis < 0))
        return _joined(self._node("DFT", _parts(x), lengths, along, inverse=int(inverse), onesided=int(onesided)))

    def _fft(self, x: Array, axes: list[int], normalization: str, forward: bool, onesided: bool = False) -> Array:
        """One node for each axis. A one-sided inverse is the conjugate of the forward transform."""
        inverse = not forward and not onesided
        factor = _rescaling(x.shape, axes, normalization, forward, inverse)
        for turn, axis in enumerate(reversed(axes)):
            x = self._dft(x, axis, inverse, onesided and turn == 0)
        return _scaled(x.conj() if onesided and not forward else x, factor)

    def _fft_c2r(self, x: Array, axes: list[int], normalization: str, forward: bool, last_dim_size: int = 0) -> Array:
        _rescaling(x.shape, axes, normalization, forward, True)
        x = x.conj() if forward else x
        for axis in axes[:-1]:
            x = self._dft(x, axis, inverse=True)
        x = self._dft(x, axes[-1], inverse=True, onesided=True, length=last_dim_size)
        return _scaled(x, _rescaling(x.shape, axes, normalization, forward, True))

    def is_unsupported(self, error: Exception) -> bool:
        return isinstance(error, NotImplementedError) or bool(_NO_KERNEL.search(str(error)))

    def is_out_of_memory(self, error: Exception) -> bool:
        return self.info.device != "cpu" and "Failed to allocate memory" in str(error)

    def is_device_error(self, error: Exception) -> bool:
        return "CUDA failure" in str(error)

    def describe(self, error: BaseException) -> str:
        return f"{type(error).__name__}: {_DETAILS.sub('', str(error))}"


def _rescaling(shape: Declared, axes: list[int], normalization: str, forward: bool, divided: bool) -> float:
    """From DFT's scale to the one asked for. DFT never sees that, or the list of axes, so both are checked here."""
    np.lib.array_utils.normalize_axis_tuple(axes, len(shape))
    power = {"backward": 0 if forward else 1, "ortho": 0.5, "forward": 1 if forward else 0}[normalization]
    lengths = [length for axis in axes if isinstance(length := shape[axis], int) and length != UNKNOWN]
    return float(math.prod(lengths) ** (divided - power))


def _parts(x: Any) -> Any:
    if isinstance(x, Described):
        return Described(np.finfo(x.dtype).dtype, (*x.shape, 1 + (x.dtype.kind == "c")))
    return np.stack([x.real, x.imag] if x.dtype.kind == "c" else [x], axis=-1)


def _joined(parts: Any) -> Any:
    dtype = parts.dtype if parts.shape[-1] == 1 else np.result_type(parts.dtype, np.complex64)
    return Described(dtype, parts.shape[:-1]) if isinstance(parts, Described) else parts.view(dtype)[..., 0]


def _scaled(x: Array, factor: float) -> Array:
    if isinstance(x, Described):
        return x
    result = x.copy()
    result.reshape(-1).view(x.real.dtype)[...] *= factor
    return result
