"""The oracle of a call that was seen in a model and has no spec: the same op in float64, with a measured budget."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name, float_format
from opcheck.oracle.base import Oracle
from opcheck.oracle.budgets import finite_size
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.oracle.expected import Expected
from opcheck.oracle.measured.measurement import Measurement
from opcheck.oracle.measured.reference import widened
from opcheck.spec import records
from opcheck.spec.expression import Expression
from opcheck.spec.model import Spec

Arrays = Mapping[str, Array]
# Makes the call on these inputs, in float64 if the flag is set. Raises OutsideDomainError if it cannot.
Compute = Callable[[Arrays, Case, bool], dict[str, Array]]
_CHEAP, _COSTLY = 20_000, 2**22  # elements
_MASKING = 2.0**60


def recorded_spec(case: Case, outputs: Iterable[str]) -> Spec:
    """Only names the call's tensors, none of which may have a dot in its name. It has no rules."""
    accuracy, shape = records.Accuracy(records.MEASURED), Expression("[]")
    return Spec(
        op=case.op,
        family="",
        origin=case.op,
        prototype=records.Prototype(
            f"({', '.join(case.inputs)})",
            tuple(records.Input(key) for key in case.inputs),
            (),
            tuple(
                records.Output(name=key, shape=shape, dtype=None, accuracy=accuracy, auxiliary=True) for key in outputs
            ),
        ),
        dtype_rules=records.DtypeRules(dtypes.KNOWN),
        definition=records.Definition(None),
        gradient=records.GradientRules(backward=None),
    )


def working_dtype(arrays: Iterable[Array]) -> str:
    """The narrowest float among a call's tensors, or else the first dtype."""
    names = [dtype_name(array) for array in arrays]
    floats = [name for name in names if name in dtypes.DIFFERENTIABLE]
    return max(floats, key=lambda name: float_format(name).eps) if floats else next(iter(names), "float32")


class _OneCall(Measurement):
    """A mask that holds the lowest float, as attention's often does, must not excuse every element."""

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        sizes = (finite_size(self._wide[key]) for key in self._floats)
        self._largest = max([0.0, *(float(size.max(initial=0, where=size < _MASKING)) for size in sizes)])

    def _as_measured(self, key: str, dtype: str, floor: Any, look: int) -> Expected:
        """An infinity that the op gives in both precisions, as a mask's is, is due."""
        expected, own = super()._as_measured(key, dtype, floor, look), self._run(self._narrow, None)[key]
        if dtype not in dtypes.FLOATS or not (is_infinite := np.isinf(expected.value)).any():
            return expected
        return replace(expected, open=expected.open & ~(is_infinite & (widened(own) == expected.value)))

    def _move(self, array: Array) -> Array:
        """A count that is held in floats and then cast to integers is exact. Moved, it would be truncated."""
        is_cast = self._may_jump and "dtype" in self._evaluation.attrs
        return np.zeros_like(array) if is_cast else super()._move(array)

    def _overflows(self) -> None:
        """Whatever overflows here and not in the reference is what the user is looking for."""


class RecordedEvaluation(Evaluation):
    def __init__(self, oracle: "RecordedOracle", support: Support, case: Case) -> None:
        self.reference, self.spec, self.case, self.limits = oracle.reference, oracle.spec, case, support.limits
        self._compute, self.attrs = oracle.compute, case.attrs
        self._own = self._results(case.inputs, False)
        self.inputs = {key: widened(array) for key, array in case.inputs.items()}
        self.dtype = working_dtype([*case.inputs.values(), *self._own.values()])
        self.is_integer = self.dtype not in dtypes.INEXACT
        wide = self._own if self.is_integer else self._results(self.inputs, True)
        # A workspace's size may depend on the dtype.
        self.outputs = {k: widened(v) for k, v in wide.items() if k in self._own and v.shape == self._own[k].shape}
        self.output_dtypes = {key: dtype_name(self._own[key]) for key in self.outputs}
        self.shapes = {key: array.shape for key, array in self.outputs.items()}
        size = case.size + sum(array.size for array in wide.values())
        self.is_cheap, self.is_costly = size <= _CHEAP, size > _COSTLY
        may_jump = not set(self.output_dtypes.values()) <= set(dtypes.DIFFERENTIABLE)
        length = oracle.sum_length(case, self.outputs)
        self.measurement = _OneCall(self, self._run, case.inputs, self.outputs, length, may_jump, ())

    def _results(self, inputs: Arrays, wide: bool) -> dict[str, Array]:
        return {k: v for k, v in self._compute(inputs, self.case, wide).items() if k in self.spec.outputs_by_name}

    def _run(self, inputs: Arrays, seed: int | None) -> Arrays:
        if all(inputs[key] is array for key, array in self.case.inputs.items()):
            return self._own
        return self._results(inputs, any(inputs[key].dtype != v.dtype for key, v in self.case.inputs.items()))


class RecordedOracle(Oracle):
    def __init__(self, spec: Spec, compute: Compute, sum_length: Callable[[Case, Arrays], int]) -> None:
        """`sum_length` says about how many terms go into an element of these outputs."""
        super().__init__(Reference(spec))
        self.compute, self.sum_length = compute, sum_length

    def evaluate(self, support: Support, case: Case) -> Evaluation:
        return RecordedEvaluation(self, support, case)

    def expected(self, evaluation: Evaluation, conventions: Collection[str]) -> dict[str, Expected]:
        assert isinstance(evaluation, RecordedEvaluation)
        return {key: evaluation.measurement.expected(key, dtype) for key, dtype in evaluation.output_dtypes.items()}
