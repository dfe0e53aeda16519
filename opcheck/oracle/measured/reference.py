"""A reference file's function or module as the oracle calls it: on NumPy arrays, in float64 or in a kernel's dtypes."""

from contextlib import nullcontext
from typing import Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name, float_format
from opcheck.core.errors import OutsideDomainError
from opcheck.oracle.evaluation import Reference
from opcheck.spec.example import Example
from opcheck.spec.loaded_example import Arrays, Attrs, LoadedExample
from opcheck.spec.model import Spec

ULPS = 4  # of the moves that measure sensitivity: enough to cross a jump that rounding could cross


def widened(array: Array) -> Array:
    name = dtype_name(array)
    return array.astype(np.complex128 if name in dtypes.COMPLEX else np.float64) if name in dtypes.INEXACT else array


class ExampleReference(Reference):
    def __init__(self, spec: Spec, example: Example) -> None:
        super().__init__(spec)
        self.example, self.loaded, self.takes_longdouble = example, LoadedExample.of(example), False
        self.sum_lengths: dict[str, int] = {}  # of a NumPy reference, by call

    def bound(self, inputs: Arrays, attrs: Attrs) -> None:
        """There is no shortcut: the inputs must be copied for every call."""

    def compute(self, inputs: Arrays, attrs: Attrs) -> dict[str, Any]:
        return {name: widened(array) for name, array in self.results(inputs, attrs).items()}

    def results(self, inputs: Arrays, attrs: Attrs, mode: Any = None) -> dict[str, Array]:
        """In the inputs' own dtypes."""
        arrays = self.loaded.results(inputs, attrs, mode)
        if len(arrays) != len(self.spec.outputs):
            raise OutsideDomainError("it returns another number of tensors than for its example")
        return dict(zip(self.spec.outputs_by_name, arrays, strict=True))

    def noise(self, seed: int | None) -> Any:
        if seed is None or self.example.framework != "torch":
            return None
        from opcheck.core.aten_modes import RoundingNoise

        return RoundingNoise(ULPS * float_format("float32").eps, seed)

    def gradients(
        self, inputs: Arrays, attrs: Attrs, upstream: Arrays, wanted: list[str], seed: int | None
    ) -> dict[str, Array]:
        """By torch's autograd, in the inputs' own dtypes."""
        import torch

        from opcheck.core.torch_tensors import to_array, to_tensor

        outputs, tensors = self.loaded.run(inputs, attrs, wanted, noise := self.noise(seed))
        by_name = dict(zip(self.spec.outputs_by_name, outputs, strict=True))
        names = [name for name in upstream if by_name[name].requires_grad]
        seeds = [to_tensor(np.array(upstream[name])).to(by_name[name].dtype) for name in names]
        try:
            with noise or nullcontext():
                leaves = [tensors[key] for key in wanted]
                found = torch.autograd.grad([by_name[name] for name in names], leaves, seeds, allow_unused=True)
        except RuntimeError as error:
            raise OutsideDomainError(f"its backward raised {error}") from None
        return {k: np.zeros_like(inputs[k]) if g is None else to_array(g) for k, g in zip(wanted, found, strict=True)}
