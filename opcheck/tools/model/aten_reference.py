"""An ATen call as its own reference: the same op on the CPU of a process that has imported no overrides."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from opcheck.cases.case import Case
from opcheck.core.arrays import Array, cast, dtype_name
from opcheck.core.aten_modes import Meter
from opcheck.core.errors import OutsideDomainError, one_line
from opcheck.core.torch_tensors import default_dtype, to_tensor
from opcheck.oracle.recorded import Arrays, RecordedOracle, recorded_spec
from opcheck.tools.model.aten_calls import arguments_of, make_call, overload_of
from opcheck.tools.model.aten_rows import is_elementwise

IN_FLOAT32 = "the op has no float64 kernel on the CPU, so its reference ran in float32"


class AtenOracle(RecordedOracle):
    def __init__(self, case: Case, results: Iterable[str]) -> None:
        """Only the `results` of these names are judged."""
        super().__init__(recorded_spec(case, results), self._compute, self._sum_length)
        self._metered_sum, self._widest = 1, torch.float64

    def remarks(self) -> list[str]:
        return [IN_FLOAT32] * (self._widest == torch.float32)

    def _compute(self, inputs: Arrays, case: Case, wide: bool) -> dict[str, Array]:
        try:
            if wide:
                return self._widely(inputs, case)
            with Meter() as meter:
                results: dict[str, Array] = make_call(case, _tensors(inputs), "cpu")
            self._metered_sum = meter.sum_length
            return results
        except (RuntimeError, IndexError, TypeError, ValueError) as error:
            cause = one_line(str(error).partition("\n")[0].partition(". This could be")[0])
            raise OutsideDomainError(f"on the CPU it raises {type(error).__name__}: {cause}") from None

    def _widely(self, inputs: Arrays, case: Case) -> dict[str, Array]:
        def widest(value: Any) -> Any:
            if not isinstance(value, torch.dtype):
                return value
            return self._widest if value.is_floating_point else self._widest.to_complex() if value.is_complex else value

        if self._widest == torch.float32:
            inputs = {key: cast(v, "float32") if dtype_name(v) == "float64" else v for key, v in inputs.items()}
        try:
            with default_dtype(self._widest):
                results: dict[str, Array] = make_call(case, _tensors(inputs), "cpu", widest)
        except RuntimeError:
            if self._widest == torch.float32:
                raise
            self._widest = torch.float32
            return self._widely(inputs, case)
        return results

    def _sum_length(self, case: Case, outputs: Arrays) -> int:
        if is_elementwise(case.op):
            return 1
        if "backward" not in case.op:
            return self._metered_sum
        upstream = next(iter(case.inputs.values()))
        over_batch = upstream.size // max(upstream.shape[1], 1) if "convolution" in case.op else 1
        return max([self._metered_sum, over_batch, *upstream.shape])


def _tensors(inputs: Arrays) -> dict[str, Any]:
    """Copies, since the op may write to them."""
    return {key: to_tensor(np.require(array, requirements=("C", "W"))) for key, array in inputs.items()}


def shape_error(case: Case) -> str | None:
    """What torch's own shape rule says against a call. Many backward kernels would not check, and read past an end."""
    tensors = {
        key: torch.empty(array.shape, dtype=getattr(torch, dtype_name(array)), device="meta")
        for key, array in case.inputs.items()
    }
    try:
        overload_of(case.op)(**arguments_of(case, tensors, "meta"))
    except Exception as error:
        return one_line(f"{type(error).__name__}: {error}")
    return None
