"""The gradient of a torch reference, from its autograd."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from opcheck.core.arrays import Array, dtype_name
from opcheck.oracle.expected import Expected
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle
from opcheck.oracle.measured.evaluation import MeasuredEvaluation
from opcheck.oracle.measured.measurement import Measurement
from opcheck.oracle.measured.reference import widened
from opcheck.spec.loaded_example import Arrays


class AutogradGradients(GradientOracle):
    """torch's gradient of the reference in float64: every element, where differences could afford only a few."""

    def __init__(self, evaluation: MeasuredEvaluation, outputs: dict[str, Expected], conventions: Collection[str]):
        super().__init__(evaluation, outputs, conventions)
        self._reference, self._measured = evaluation.reference, evaluation

    def _gradients(self, given: Arrays, seed: int | None = None) -> Arrays:
        inputs, upstream = ({key: given[key] for key in keys} for keys in (self.case.inputs, self.case.upstream))
        return self._reference.gradients(inputs, self.case.attrs, upstream, self.case.wanted_gradients, seed)

    @cached_property
    def _centre(self) -> Arrays:
        return {k: widened(v) for k, v in self._gradients(self.evaluation.inputs | self.upstream).items()}

    @cached_property
    def _measurement(self) -> Measurement:
        # A gradient also sums over all that its input was broadcast to.
        largest = max(array.size for array in (*self.case.inputs.values(), *self.upstream.values()))
        broadcasts = (largest // max(gradient.size, 1) for gradient in self._centre.values())
        length = max(self._measured.sum_length, *broadcasts)
        narrow, parameters = self.case.inputs | self.case.upstream, self._reference.example.parameters
        return Measurement(
            self._measured, self._gradients, narrow, self._centre, length, may_jump=True, parameters=parameters
        )

    def defined_outputs(self, key: str) -> Array:
        return np.ones(self.evaluation.shapes[key], bool)

    def expected(self, key: str, got: Array, suspects: Array | None = None) -> ExpectedGradient:
        sizes = abs(self._centre[key])
        # A backward kernel may work from its rounded outputs, and subtract terms that are common to a row.
        outputs = np.minimum(abs(np.concatenate([self.evaluation.outputs[name].ravel() for name in self.upstream])), 1)
        floor = np.median(sizes[np.isfinite(sizes)]) if np.isfinite(sizes).any() else 0
        share = min(outputs.size / max(sizes.size, 1), 1)  # an element of a mean has only its share of the output
        floor += share * np.nan_to_num(abs(self.flat_upstream) * outputs).max(initial=0)
        expected = self._measurement.expected(key, dtype_name(self.case.inputs[key]), floor)
        return ExpectedGradient(expected, got.size, 0)
