"""A reference file's function or module as the oracle calls it: on NumPy arrays, in float64 or in a kernel's dtypes."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.errors import OutsideDomainError
from opcheck.oracle.evaluation import Reference
from opcheck.source_files import where_raised
from opcheck.spec.model import Spec
from opcheck.spec.rules import Call
from opcheck.specless.reference_file import ReferenceFile

Arrays = Mapping[str, Array]


def widened(array: Array) -> Array:
    name = dtype_name(array)
    return array.astype(np.complex128 if name in dtypes.COMPLEX else np.float64) if name in dtypes.INEXACT else array


def as_array(value: Any) -> Array | None:
    """None for what is no tensor."""
    if type(value).__module__.startswith("torch") and hasattr(value, "detach"):
        from opcheck.specless.torch_calls import to_array

        return to_array(value)
    return value if isinstance(value, np.ndarray) else None


class ExampleReference(Reference):
    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        assert spec.example is not None
        self.example, self.takes_longdouble = spec.example, False
        self.file = ReferenceFile(Path(spec.example.path))
        self.fan_ins: dict[str, int] = {}  # by the inputs' shapes, once measured

    @cached_property
    def target(self) -> Any:
        target = self.file.target(self.example.name)
        return target.eval() if self.example.evaluates else target

    def examples(self, seed: int) -> dict[str, Array]:
        """The file's own inputs, and a module's parameters as it initialises them."""
        given = self.file.example(seed)
        values = [given[name] for name in self.example.arguments] if isinstance(given, dict) else given
        found = dict(zip(self.example.arguments, values, strict=False))
        found |= {name: self.target.get_parameter(own) for name, own in self.example.parameters.items()}
        return {name: array for name in self.spec.inputs_by_name if (array := as_array(found[name])) is not None}

    def compute(self, inputs: Arrays, attrs: Mapping[str, Any]) -> dict[str, Any]:
        outputs = dict(zip(self.spec.outputs_by_name, map(widened, self.results(inputs)), strict=False))
        if [array.shape for array in outputs.values()] != self.shapes_for(inputs):
            raise OutsideDomainError("its shape depends on the values")
        return outputs

    def shapes_for(self, inputs: Arrays) -> list[tuple[int, ...]]:
        return list(Call(self.spec, {key: array.shape for key, array in inputs.items()}, {}).output_shapes().values())

    def results(self, inputs: Arrays) -> list[Array]:
        """In the inputs' own dtypes."""
        arrays = [np.asarray(value) if (array := as_array(value)) is None else array for value in self._run(inputs)[0]]
        if not arrays or not all(dtype_name(array) in NUMPY_DTYPES for array in arrays):
            raise OutsideDomainError("it must return a tensor, or a tuple of tensors")
        return arrays

    def gradients(self, inputs: Arrays, upstream: Arrays, wanted: list[str]) -> dict[str, Array]:
        """By torch's autograd, in the inputs' own dtypes."""
        import torch

        from opcheck.specless.torch_calls import to_array, to_tensor

        outputs, tensors = self._run(inputs, wanted)
        by_name = dict(zip(self.spec.outputs_by_name, outputs, strict=True))
        names = [name for name in upstream if by_name[name].requires_grad]
        seeds = [to_tensor(np.array(upstream[name])).to(by_name[name].dtype) for name in names]
        try:
            leaves = [tensors[key] for key in wanted]
            found = torch.autograd.grad([by_name[name] for name in names], leaves, seeds, allow_unused=True)
        except RuntimeError as error:
            raise OutsideDomainError(f"its backward raised {error}") from None
        return {k: np.zeros_like(inputs[k]) if g is None else to_array(g) for k, g in zip(wanted, found, strict=True)}

    def _run(self, inputs: Arrays, leaves: list[str] | None = None) -> tuple[list[Any], dict[str, Any]]:
        # Copies, since a reference may work in place.
        tensors: dict[str, Any] = {key: np.array(array) for key, array in inputs.items()}
        try:
            if self.example.framework == "torch":
                result, tensors = self._run_torch(tensors, leaves or [])
            else:
                result = self.target(*self._arguments(tensors))
        except Exception as error:
            raise OutsideDomainError(
                f"{where_raised(error, self.file.path)}: {type(error).__name__}: {error}"
            ) from None
        return list(result) if isinstance(result, list | tuple) else [result], tensors

    def _arguments(self, tensors: Mapping[str, Any]) -> list[Any]:
        return [{**self.spec.extra_defaults, **tensors}[name] for name in self.example.arguments]

    def _run_torch(self, arrays: Arrays, leaves: list[str]) -> tuple[Any, dict[str, Any]]:
        from opcheck.specless import torch_calls

        tensors = {key: torch_calls.to_tensor(array).requires_grad_(key in leaves) for key, array in arrays.items()}
        given = tensors | {key: tensors[key].clone() for key in leaves}
        dtype = tensors[self.spec.data_inputs[0]].dtype
        with torch_calls.default_dtype(dtype):
            if not self.example.is_module:
                return self.target(*self._arguments(given)), tensors
            parameters = {own: given[name] for name, own in self.example.parameters.items()}
            return torch_calls.with_state(self.target, parameters, self._arguments(given), dtype), tensors
