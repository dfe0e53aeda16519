"""PyTorch, in eager mode."""

import os
import re
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from opcheck.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.backends.frameworks import bindings
from opcheck.backends.frameworks.framework import Function, OpBinding, TapeBackend
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.layouts import LAYOUTS, View
from opcheck.errors import UsageError
from opcheck.results import BackendInfo
from opcheck.spec.model import Spec

# Read as torch is imported: a kernel that the device lacks must not silently run on the CPU.
os.environ.update(PYTORCH_ENABLE_MPS_FALLBACK="0", PYTORCH_ENABLE_XPU_FALLBACK="0")

import torch

from opcheck.backends.frameworks import torch_inference

_NO_KERNEL = re.compile(
    r"not implemented for|Unsupported dtype|derivative for .* is not implemented|not support automatic differentiation"
)
_DEVICE_ERROR = re.compile(r"\b(CUDA|HIP|XPU|NPU|CUBLAS|cuFFT)\b.{0,20}error|device-side assert", re.IGNORECASE)


class TorchBackend(TapeBackend):
    layouts = tuple(name for name in LAYOUTS if name != "reversed")
    inferences = (torch_inference.META, torch_inference.FAKE)

    def __init__(self, device: str) -> None:
        super().__init__()
        bindings.listed("torch")  # before any fork
        try:
            self._device = torch.device(device)
            if self._device.type != "cpu":
                torch.ones(1, device=self._device).cpu()
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise UsageError(f"--device {device}: torch {torch.__version__} cannot use it: {cause}") from None
        self.info = BackendInfo("torch", str(torch.__version__), device, torch.__path__[0], torch.version.git_version)

    def bind(self, spec: Spec) -> OpBinding:
        if binding := bindings.listed("torch").get(spec.op):
            return binding
        # A function of the same name is trusted only where there are no attributes to name differently.
        function = None if spec.named_arguments else getattr(torch, spec.op, None)
        return OpBinding(function if callable(function) else None)

    def infer(self, spec: Spec, case: Case, source: str) -> Claim | None:
        claim = torch_inference.meta_claim if source == torch_inference.META else torch_inference.fake_claim
        return claim(case, self.builder(spec, case))

    def compiles(self, kernel: Function) -> bool:
        return hasattr(kernel, "_torchdynamo_orig_callable")

    def host_user_kernels(self) -> None:
        if dynamo := sys.modules.get("torch._dynamo"):
            # Past its limit it would quietly run the eager function, and a pass would say nothing of the compiled one.
            for name in ("recompile_limit", "accumulated_recompile_limit", "cache_size_limit"):
                if hasattr(dynamo.config, name):
                    setattr(dynamo.config, name, 10**6)

    def is_tensor(self, value: Any) -> bool:
        return isinstance(value, torch.Tensor)

    def is_recorded(self, output: Any) -> bool:
        return bool(output.requires_grad)

    def watch(self, tensor: Any) -> None:
        tensor.requires_grad_()

    def differentiate(self, outputs: Sequence[Any], seeds: Sequence[Any], leaves: Sequence[Any], record: bool) -> Any:
        if any(type(output.grad_fn).__name__ == "Error" for output in outputs):
            raise NotImplementedError("the backward is marked once_differentiable")
        # What depends on no leaf is constant, and adds nothing.
        pairs = [(output, seed) for output, seed in zip(outputs, seeds, strict=True) if output.requires_grad]
        if not pairs:
            return [None] * len(leaves)
        outputs, seeds = zip(*pairs, strict=True)
        return torch.autograd.grad(outputs, leaves, seeds, create_graph=record, allow_unused=True)

    def tensor(self, array: Array) -> Any:
        if dtype_name(array) == "bfloat16":
            return self.tensor(array.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(array).to(self._device, copy=True)

    def view(self, storage: Any, view: View) -> Any:
        return storage.as_strided(*view).detach()

    def array(self, tensor: Any) -> Array:
        if tensor._is_zerotensor():
            tensor = torch.zeros(tensor.shape, dtype=tensor.dtype)
        tensor = tensor.detach().cpu().resolve_conj().resolve_neg()
        is_bfloat16 = tensor.dtype == torch.bfloat16
        array: Array = (
            tensor.view(torch.int16).numpy().view(NUMPY_DTYPES["bfloat16"]) if is_bfloat16 else tensor.numpy()
        )
        return array

    def overlap(self, one: Any, other: Any) -> bool:
        if any(tensor._is_zerotensor() or not tensor.numel() for tensor in (one, other)):
            return False
        return bool(one.untyped_storage().data_ptr() == other.untyped_storage().data_ptr())

    def synchronize(self) -> None:
        if self._device.type != "cpu":
            torch.accelerator.synchronize(self._device)

    def is_unsupported(self, error: Exception) -> bool:
        return isinstance(error, NotImplementedError) or bool(_NO_KERNEL.search(str(error)))

    def is_out_of_memory(self, error: Exception) -> bool:
        return isinstance(error, torch.cuda.OutOfMemoryError)

    def describe(self, error: BaseException) -> str:
        """Without the C++ traceback, whose paths differ between machines."""
        return super().describe(error).partition("Exception raised from")[0].rstrip()

    def is_device_error(self, error: Exception) -> bool:
        return self._device.type != "cpu" and bool(_DEVICE_ERROR.search(str(error)))
