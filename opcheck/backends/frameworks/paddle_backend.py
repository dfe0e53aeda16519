"""PaddlePaddle, through the public API that its users call."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.backends.frameworks import paddle_api, paddle_inference
from opcheck.backends.frameworks.framework import OpBinding, TapeBackend, legacy_axis
from opcheck.backends.frameworks.paddle_registered import registered_binding
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.layouts import LAYOUTS, View
from opcheck.cases.sequences import Offsets
from opcheck.cases.support import Form, Support
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.core.declaration import FLUSH_SUBNORMALS
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo
from opcheck.spec.model import Spec

paddle = paddle_api.paddle  # imported there, in the order that it needs
_NO_KERNEL = re.compile(
    r"\(NotFound\).*(not registered|no kernels which are registered)|Null autograd_meta|doesn't have any grad"
    r"|\(InvalidType\) Check data type error|does not have .* op registered|derivative of \w+ is not implemented",
    re.DOTALL,
)
_DETAILS = re.compile(r"\(at [^)]*\)|\[Hint:.*| Selected wrong DataType.*", re.DOTALL)

_FLOAT8 = tuple(name for name in dtypes.FLOAT8 if hasattr(paddle, name))


class PaddleBackend(TapeBackend):
    dtypes = tuple(name for name in dtypes.ALL if name not in ("uint16", "uint32", "uint64")) + _FLOAT8
    layouts = tuple(name for name in LAYOUTS if name != "reversed")
    inferences = paddle_inference.INFERENCES

    def __init__(self, device: str) -> None:
        super().__init__()
        paddle.disable_signal_handler()
        os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")  # read by cuBLAS and cuDNN, in every release of Paddle
        # Or a kernel that the device lacks would silently run on the CPU.
        paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False})
        try:
            paddle.set_device(re.sub("^cuda", "gpu", device))
            if device != "cpu":
                paddle.to_tensor([1.0]).numpy()
        except Exception as error:
            raise UsageError(f"--device {device}: Paddle cannot use it: {self.describe(error)}") from None
        self.info = BackendInfo("paddle", paddle.__version__, device, paddle.__path__[0], paddle.version.commit)

    def survives_fork(self) -> bool:
        return True  # the idle thread that older releases start is not needed by CPU kernels

    def bind(self, spec: Spec) -> OpBinding:
        # A spec without a reference is an entry of Paddle's op registry, whose arguments the Python API need not have.
        return paddle_api.PaddleApi().bind(spec) if spec.definition.reference else registered_binding(spec)

    def support(self, spec: Spec) -> Support:
        support, registered = super().support(spec), self._registered(spec)
        form = Form.complete(spec).without(*registered.lacks)
        return replace(
            support,
            inference=support.forward or (form if registered.function else None),
            inplace_inference=form if registered.inplace and spec.prototype.inplace else None,
            infers_values=paddle_inference.SYMBOLIC in self.inferences,
            has_lod=True,
        )

    def _registered(self, spec: Spec) -> OpBinding:
        """The op below the Python API. Paddle 2's static programs cannot call it."""
        return OpBinding() if paddle_api.IS_VERSION_2 else registered_binding(spec)

    def infer(self, spec: Spec, case: Case, source: str) -> Claim | None:
        is_static = source == paddle_inference.STATIC
        if (name := paddle_api.legacy_name(spec)) and legacy_axis(spec, case) != -1:
            return paddle_inference.legacy_claim(spec, case, name) if is_static else None
        registered = self._registered(spec)
        # The Python API broadcasts for some ops that do not do so themselves.
        public = self._bindings[spec.op]
        is_public = public.function and (spec.shape_rules.broadcast or not registered.function)
        binding = public if is_public and not case.inplace else registered
        claim = paddle_inference.static_claim if is_static else paddle_inference.symbolic_claim
        return claim(case, lambda tensors: binding.call(spec, case, tensors, case.inplace))

    def set_lod(self, tensor: Any, offsets: Offsets) -> None:
        tensor.get_tensor().set_lod(list(map(list, offsets)))

    def lod(self, tensor: Any) -> Offsets:
        return tuple(map(tuple, tensor.get_tensor().lod()))

    def is_tensor(self, value: Any) -> bool:
        return bool(paddle.is_tensor(value))

    def is_recorded(self, output: Any) -> bool:
        return not output.stop_gradient

    def watch(self, tensor: Any) -> None:
        tensor.stop_gradient = False

    def differentiate(self, outputs: Sequence[Any], seeds: Sequence[Any], leaves: Sequence[Any], record: bool) -> Any:
        if not outputs or not all(map(self.is_recorded, outputs)):
            raise NotImplementedError("the op has no backward")
        return paddle.grad(outputs, leaves, seeds, create_graph=record, allow_unused=True)

    def tensor(self, array: Array) -> Any:
        if dtype_name(array) in _FLOAT8:
            return paddle.to_tensor(array.view(np.uint8)).view(getattr(paddle, dtype_name(array)))
        # Paddle reads uint16 as the bits of bfloat16.
        return paddle.to_tensor(array.view(np.uint16) if dtype_name(array) == "bfloat16" else array)

    def view(self, storage: Any, view: View) -> Any:
        return paddle.as_strided(storage, view.shape, view.strides, view.offset * storage.element_size())

    def array(self, tensor: Any) -> Array:
        array: Array = tensor.numpy()
        name = next((name for name in ("bfloat16", *_FLOAT8) if tensor.dtype == getattr(paddle, name)), None)
        return array.view(NUMPY_DTYPES[name]) if name else array

    def overlap(self, one: Any, other: Any) -> bool:
        return 0 not in (*one.shape, *other.shape) and bool(one._is_shared_buffer_with(other))

    def synchronize(self) -> None:
        if self.info.device != "cpu":
            paddle.device.synchronize()

    def is_unsupported(self, error: Exception) -> bool:
        return isinstance(error, NotImplementedError) or bool(_NO_KERNEL.search(str(error)))

    def is_out_of_memory(self, error: Exception) -> bool:
        return self.info.device != "cpu" and (isinstance(error, MemoryError) or "ResourceExhausted" in str(error))

    def is_device_error(self, error: Exception) -> bool:
        return (self.info.device != "cpu" and "(External)" in str(error)) or super().is_device_error(error)

    def describe(self, error: BaseException) -> str:
        """Without the C++ traceback, the hint and the source location."""
        summary = str(error).rpartition("Error Message Summary:")[2].lstrip("\n-")
        return f"{type(error).__name__}: {_DETAILS.sub('', summary)}"

    def conventions(self, spec: Spec, case: Case) -> tuple[str, ...]:
        is_legacy_op = self._bindings[spec.op].name.startswith(paddle_api.LEGACY)
        takes_legacy_path = is_legacy_op or legacy_axis(spec, case) != -1 or case.extra
        return (FLUSH_SUBNORMALS,) if takes_legacy_path else ()
