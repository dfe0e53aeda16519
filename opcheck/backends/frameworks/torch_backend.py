"""PyTorch, in eager mode."""

import re
import sys
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

from opcheck.backends.base import Tensors
from opcheck.backends.frameworks.framework import (
    Build,
    Function,
    OpBinding,
    TapeBackend,
    by_name,
    operator_of,
    promotion_table,
)
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.layouts import LAYOUTS, View
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo
from opcheck.core.torch_tensors import FLOAT8, to_array, to_tensor  # first: it sets what torch reads when imported
from opcheck.spec.calls import patterns_of
from opcheck.spec.model import Spec

# isort: split
import torch

from opcheck.backends.frameworks import torch_custom_ops, torch_inference
from opcheck.backends.frameworks.aten import Aten

_NO_KERNEL = re.compile(
    r"not implemented for|Unsupported dtype|derivative for .* is not implemented|not support automatic differentiation"
    r"|Autograd not support dtype"
    r"|Low precision dtypes not supported|is not differentiable (when|with respect to argument)"
)
_DTYPE_TRIALS = 16
# The results whose documented dtype is not the spec's, by overload.
_OUTPUT_DTYPES = {
    **{name: {("out", "uint8"): "uint8"} for name in ("all.dims", "any.dims")},
    "histc.default": {("out", one): one for one in dtypes.ALL},
    "bincount.default": {("out", one): "float64" for one in dtypes.HALVES},
}


def _promote(one: str, other: str) -> str:
    """The promotion that torch documents, and so the dtype that its kernels must return."""
    second = torch.get_default_dtype() if other == "float" else getattr(torch, other)
    return str(torch.promote_types(getattr(torch, one), second)).removeprefix("torch.")


class TorchBackend(TapeBackend):
    dtypes = (*TapeBackend.dtypes, *FLOAT8)
    layouts = tuple(name for name in LAYOUTS if name != "reversed")
    inferences: tuple[str, ...] = (torch_inference.META, torch_inference.FAKE)
    has_forward_mode = True

    def __init__(self, device: str) -> None:
        super().__init__()
        try:
            self._device = torch.device(device)
            if self._device.type != "cpu":
                torch.ones(1, device=self._device).cpu()
            if self._device.index is not None:  # Triton launches on the current device
                torch.get_device_module(self._device).set_device(self._device)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise UsageError(f"--device {device}: torch {torch.__version__} cannot use it: {cause}") from None
        # These are on by default. TF32 in matmul is not, so a kernel file that turns it on keeps it.
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
        torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
        self.info = BackendInfo("torch", str(torch.__version__), device, torch.__path__[0], torch.version.git_version)

    def bind(self, spec: Spec) -> OpBinding:
        binding = (Aten().bind(spec) if spec.has_calls("aten") else by_name(torch, spec)).with_rules(
            spec, _OUTPUT_DTYPES
        )
        if name := operator_of(spec):
            return binding.with_operator(name, promotion_table(_promote, true_division=name == "truediv"))
        return binding

    def support(self, spec: Spec) -> Support:
        """A computed call may decline a case for its attributes, which says nothing about the dtype."""
        is_computed = any(pattern.function for pattern in patterns_of(spec.calls, "aten"))
        return replace(super().support(spec), dtype_trials=_DTYPE_TRIALS if is_computed else 1)

    def infer(self, spec: Spec, case: Case, source: str) -> Claim | None:
        claim = torch_inference.meta_claim if source == torch_inference.META else torch_inference.fake_claim
        return claim(case, self.builder(spec, case))

    def default_device(self, spec: Spec) -> AbstractContextManager[Any]:
        return nullcontext() if spec.inputs or self._device.type == "cpu" else self._device

    def compiles(self, kernel: Function) -> bool:
        return hasattr(kernel, "_torchdynamo_orig_callable")

    def host_user_kernels(self) -> None:
        if dynamo := sys.modules.get("torch._dynamo"):
            # Past its limit it would quietly run the eager function, and a pass would say nothing of the compiled one.
            for name in ("recompile_limit", "accumulated_recompile_limit", "cache_size_limit"):
                if hasattr(dynamo.config, name):
                    setattr(dynamo.config, name, 10**6)

    def custom_op_inference(self) -> str | None:
        return torch_custom_ops.REGISTER_FAKE if torch_custom_ops.any_defined() else None

    def infer_custom_ops(self, case: Case, build: Build, strided: Collection[str]) -> Claim:
        return torch_custom_ops.claim(case, build, self._device, strided)

    def is_tensor(self, value: Any) -> bool:
        return isinstance(value, torch.Tensor)

    def is_recorded(self, output: Any) -> bool:
        return bool(output.requires_grad)

    def watch(self, tensor: Any) -> None:
        tensor.requires_grad_()

    def differentiate(self, outputs: Sequence[Any], seeds: Sequence[Any], leaves: Sequence[Any], record: bool) -> Any:
        if any(type(output.grad_fn).__name__ == "Error" for output in outputs):
            raise NotImplementedError("the backward is marked once_differentiable")
        # An output that depends on no input is constant, and adds nothing to the gradients.
        pairs = [(output, seed) for output, seed in zip(outputs, seeds, strict=True) if output.requires_grad]
        if not pairs:
            return [None] * len(leaves)
        outputs, seeds = zip(*pairs, strict=True)
        return torch.autograd.grad(outputs, leaves, seeds, create_graph=record, allow_unused=True)

    def tangents(
        self, spec: Spec, case: Case, tensors: Tensors, directions: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        forward_ad = torch.autograd.forward_ad
        with forward_ad.dual_level():
            duals = {key: forward_ad.make_dual(tensors[key], direction) for key, direction in directions.items()}
            results = self.call(spec, case, {**tensors, **duals})
            pairs = {key: forward_ad.unpack_dual(one) for key, one in results.items()}
            outputs, tangents = ({key: pair[part] for key, pair in pairs.items()} for part in (0, 1))
        if spec.op in self._adopted and all(tangent is None for tangent in tangents.values()):
            raise NotImplementedError("forward-mode autograd has no record of the result")
        return outputs, tangents

    def tensor(self, array: Array) -> Any:
        return to_tensor(array, self._device)

    def view(self, storage: Any, view: View) -> Any:
        return storage.as_strided(*view).detach()

    def array(self, tensor: Any) -> Array:
        return to_array(tensor)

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
