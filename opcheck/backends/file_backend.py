"""The kernels of a file, on NumPy arrays."""

from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.backends.base import Tensors, require_cpu
from opcheck.backends.file_contents import FileContents, plain_signature
from opcheck.backends.functions import FunctionBackend
from opcheck.backends.kernel_file import KernelFile
from opcheck.cases.case import Case, case_dtype
from opcheck.cases.support import Support
from opcheck.core.arrays import cast, dtype_name
from opcheck.core.results import BackendInfo
from opcheck.spec.model import Spec, base_name

# NumPy keeps `0.5 * x` in float16 but widens it for bfloat16, which it does not know as a float.
# The widening comes from how opcheck hands bfloat16 over, so it is not held against the kernel.
WIDENED_BFLOAT16 = "widened-bfloat16"


class FileBackend(FunctionBackend):
    def __init__(self, file: KernelFile, device: str) -> None:
        super().__init__(file.functions)
        self.file = file
        self.info = BackendInfo(str(file.path), file.version, device)

    def defined_names(self) -> list[str]:
        return list(self.functions)

    def contents(self) -> FileContents:
        helpers = {name: plain_signature(self.functions[name]) for name in self.file.helpers()}
        return FileContents(self.file.imported_names(), helpers)

    def declarations(self) -> dict[str, dict[str, Any]]:
        return {name: keys for name, keys in self.file.keys.items() if keys}

    def locate(self, name: str) -> str:
        return self.file.locate(name)

    def describe(self, error: BaseException) -> str:
        return super().describe(error) + self.file.line_of(error)

    def observed(self, case: Case) -> dict[str, Any]:
        return self.file.observer(case) if self.file.observer else {}

    def support(self, spec: Spec) -> Support:
        return replace(super().support(spec), guards=True)


class NumpyFileBackend(FileBackend):
    def __init__(self, file: KernelFile, device: str) -> None:
        require_cpu(str(file.path), device, '; set FRAMEWORK = "torch", "paddle" or "jax" in it')
        super().__init__(file, device)
        self._widened = False

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        self._widened = False
        return super().forward(spec, case, tensors)

    def run_forward(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool) -> dict[str, Any]:
        outputs = super().run_forward(spec, case, tensors, inplace)
        if case_dtype(spec, case) != "bfloat16":
            return outputs
        wanted = Support(limits=self.limits).result_dtypes(spec, case)
        return self._narrowed(outputs, [key for key in outputs if wanted[base_name(key)] == "bfloat16"])

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        self._widened = False
        outputs, gradients = super().gradients(spec, case, tensors, upstream)
        return outputs, self._narrowed(gradients, [k for k in gradients if dtype_name(case.inputs[k]) == "bfloat16"])

    def second_gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors, directions: Tensors
    ) -> dict[str, Any]:
        self._widened = False
        gradients = super().second_gradients(spec, case, tensors, upstream, directions)
        like = case.inputs | case.upstream
        return self._narrowed(gradients, [key for key in gradients if dtype_name(like[key]) == "bfloat16"])

    def _narrowed(self, values: dict[str, Any], keys: list[str]) -> dict[str, Any]:
        wide = [key for key in keys if getattr(values[key], "dtype", None) in (np.float32, np.float64)]
        self._widened |= bool(wide)
        return values | {key: cast(values[key], "bfloat16") for key in wide}

    def conventions(self, spec: Spec, case: Case) -> tuple[str, ...]:
        return (WIDENED_BFLOAT16,) if self._widened else ()
