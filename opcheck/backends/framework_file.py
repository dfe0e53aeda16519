"""The kernels of a file that names a `FRAMEWORK`: on its tensors, and with its autograd where they have no backward."""

import os
import re
import sys
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from opcheck.backends.base import MalformedError, Tensors
from opcheck.backends.file_backend import FileBackend
from opcheck.backends.frameworks.framework import FrameworkBackend
from opcheck.backends.kernel_file import KernelFile
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.layouts import View
from opcheck.cases.support import Form, Support
from opcheck.core.arrays import Array
from opcheck.spec.model import Spec, base_name

_NO_BACKWARD = re.compile(r"no autograd formula|must implement either the backward")
_INTERPRETED_BFLOAT16 = (
    "Triton's interpreter computes wrongly on bfloat16, so wrong values here are not held against the kernel; "
    "check this dtype on a GPU"
)


class FrameworkFileBackend(FileBackend):
    def __init__(self, file: KernelFile, framework: FrameworkBackend) -> None:
        super().__init__(file, framework.info.device)
        self._framework = framework
        framework.host_user_kernels()

    def support(self, spec: Spec) -> Support:
        support, framework = super().support(spec), self._framework
        kernels = self._kernels[spec.op]
        # A kernel that fills a buffer leaves no trace for autograd.
        automatic = support.forward if spec.gradient.backward and not support.buffers else None
        framework.adopt(spec, self._traced)
        is_interpreted = "triton" in sys.modules and os.environ.get("TRITON_INTERPRET") == "1"
        return replace(
            self._with_custom_op_inference(support),
            gradient=support.gradient or automatic,
            second_gradient=support.second_gradient or (None if kernels.gradient else automatic),
            tangent=automatic if framework.has_forward_mode else None,
            partial_gradients=not kernels.gradient,
            dtypes=tuple(name for name in framework.dtypes if name in support.dtypes),
            layouts=framework.layouts,
            guards=bool(framework.layouts),
            few_shapes=framework.few_shapes or any(map(framework.compiles, kernels.functions)),
            unreliable={"bfloat16": _INTERPRETED_BFLOAT16} if is_interpreted else {},
        )

    def _with_custom_op_inference(self, support: Support) -> Support:
        source, forward, rule = self._framework.custom_op_inference(), support.forward, support.inference
        if not (source and forward) or support.buffers:
            return support
        own = support.inferences if support.inference or support.inplace_inference else ()
        form = Form(forward.arguments & rule.arguments) if rule else forward
        return replace(support, inference=form, inferences=(*own, source))

    def infer(self, spec: Spec, case: Case, source: str) -> Claim | None:
        if source != self._framework.custom_op_inference():
            return super().infer(spec, case, source)
        if case.inplace or (case.check == "reject" and not self.limits.keys.get("validates")):
            return None
        strided = [key for key in case.inputs if base_name(key) not in self.limits.contiguous]
        return self._framework.infer_custom_ops(case, partial(self.run_forward, spec, case, inplace=False), strided)

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        with self._framework.default_device(spec):
            return super().forward(spec, case, tensors)

    def _traced(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool) -> dict[str, Any]:
        return self.run_forward(spec, case, self.spared(tensors), inplace)

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        own = self._kernels[spec.op].gradient
        return (super().gradients if own else self._framework.gradients)(spec, case, tensors, upstream)

    def second_gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors, directions: Tensors
    ) -> dict[str, Any]:
        own = self._kernels[spec.op].second_gradient
        backward = super().second_gradients if own else self._framework.second_gradients
        return backward(spec, case, tensors, upstream, directions)

    def tangents(
        self, spec: Spec, case: Case, tensors: Tensors, directions: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        return self._framework.tangents(spec, case, tensors, directions)

    def tensor(self, array: Array) -> Any:
        return self._framework.tensor(array)

    def view(self, storage: Any, view: View) -> Any:
        return self._framework.view(storage, view)

    def array(self, tensor: Any) -> Array:
        if not self._framework.is_tensor(tensor):
            what = (
                "None" if tensor is None else f"a {type(tensor).__module__.partition('.')[0]} {type(tensor).__name__}"
            )
            raise MalformedError("shape", f"returned {what}, expected a tensor of {self._framework.info.name}")
        return self._framework.array(tensor)

    def held(self, result: Any) -> Any:
        return result

    def copy(self, tensor: Any) -> Any:
        return tensor.clone() if hasattr(tensor, "clone") else tensor

    def overlap(self, one: Any, other: Any) -> bool:
        return all(map(self._framework.is_tensor, (one, other))) and self._framework.overlap(one, other)

    def synchronize(self) -> None:
        self._framework.synchronize()

    def poison_free_memory(self, sizes: Collection[int]) -> None:
        self._framework.poison_free_memory(sizes)

    def is_unsupported(self, error: Exception) -> bool:
        return self._framework.is_unsupported(error) or bool(_NO_BACKWARD.search(str(error)))

    def is_out_of_memory(self, error: Exception) -> bool:
        return self._framework.is_out_of_memory(error)

    def is_device_error(self, error: Exception) -> bool:
        return self._framework.is_device_error(error)

    def describe(self, error: BaseException) -> str:
        return self._framework.describe(error) + self.file.line_of(error)

    def conventions(self, spec: Spec, case: Case) -> tuple[str, ...]:
        return self._framework.arithmetic_conventions(case)

    def survives_fork(self) -> bool:
        return self._framework.survives_fork()
