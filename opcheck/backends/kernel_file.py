"""A user's file of NumPy kernels."""

import inspect
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from opcheck.arrays import cast, dtype_name
from opcheck.backends.base import Tensors, require_cpu
from opcheck.backends.functions import FunctionBackend
from opcheck.cases.case import Case, case_dtype
from opcheck.cases.support import Support
from opcheck.errors import UsageError
from opcheck.results import BackendInfo
from opcheck.source_files import defined_names, load_module, where_raised
from opcheck.spec.model import Spec, base_name

# NumPy keeps `0.5 * x` in float16 but widens it for bfloat16, which it does not know as a float.
# The widening comes from how opcheck hands bfloat16 over, so it is not held against the kernel.
WIDENED_BFLOAT16 = "widened-bfloat16"


class KernelFile(FunctionBackend):
    def __init__(self, path: Path, device: str) -> None:
        require_cpu(str(path), device)
        self._path = path
        self._widened = False
        own_names = defined_names(path)
        try:
            members = vars(load_module(path))
        except (Exception, SystemExit) as error:
            where = where_raised(error, path)
            raise UsageError(f"{where}: the file cannot be imported: {type(error).__name__}: {error}") from None
        if "FRAMEWORK" in own_names and members["FRAMEWORK"] != "numpy":
            raise UsageError(f"{path}: FRAMEWORK is not supported yet; kernels take and return NumPy arrays")
        exported = members.get("__all__", own_names)
        super().__init__(
            {name: members[name] for name in own_names if name in exported and callable(members.get(name))}
        )
        self.info = BackendInfo(str(path), f"{zlib.crc32(path.read_bytes()):08x}")

    def defined_names(self) -> list[str]:
        return list(self.functions)

    def locate(self, name: str) -> str:
        code = getattr(inspect.unwrap(self.functions[name]), "__code__", None)
        is_here = code is not None and code.co_filename == str(self._path.absolute())
        return f"{self._path}{f':{code.co_firstlineno}' if code and is_here else ''}: {name}"

    def describe(self, error: BaseException) -> str:
        line = where_raised(error, self._path).removeprefix(str(self._path))
        return super().describe(error) + (f" ({self._path.name}{line})" if line else "")

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        self._widened = False
        return super().forward(spec, case, tensors)

    def _run_forward(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool) -> dict[str, Any]:
        outputs = super()._run_forward(spec, case, tensors, inplace)
        if case_dtype(spec, case) != "bfloat16":
            return outputs
        wanted = Support().result_dtypes(spec, case)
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
