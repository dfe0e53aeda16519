"""Expected outputs and gradients from a reference file."""

from functools import cached_property

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, dtype_name
from opcheck.cases.edits import resized
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle
from opcheck.specless.measurement import Measurement, fan_in
from opcheck.specless.reference import Arrays, ExampleReference, widened


def _reference(evaluation: Evaluation) -> ExampleReference:
    assert isinstance(evaluation.reference, ExampleReference)
    return evaluation.reference


def _forward(reference: ExampleReference, inputs: Arrays) -> Arrays:
    return dict(zip(reference.spec.outputs_by_name, reference.results(inputs), strict=False))


def _length(evaluation: Evaluation) -> int:
    reference, shapes = _reference(evaluation), evaluation.case.shapes
    if repr(shapes) not in reference.fan_ins:
        inputs = {key: widened(resized(array, shapes[key])) for key, array in reference.examples(0).items()}
        outputs = reference.compute(inputs, {})
        reference.fan_ins[repr(shapes)] = fan_in(lambda given: _forward(reference, given), inputs, outputs)
    return reference.fan_ins[repr(shapes)]


def expected_outputs(evaluation: Evaluation) -> dict[str, Expected]:
    reference, output_dtypes = _reference(evaluation), evaluation.output_dtypes
    measurement = Measurement(
        evaluation,
        lambda inputs: _forward(reference, inputs),
        evaluation.case.inputs,
        evaluation.outputs,
        _length(evaluation),
        may_jump=not set(output_dtypes.values()) <= set(dtypes.INEXACT),
    )
    return {key: measurement.expected(key, output_dtypes[key]) for key in evaluation.outputs}


class AutogradGradients(GradientOracle):
    """torch's gradient of the reference in float64: every element, where differences could afford only a few."""

    def _gradients(self, given: Arrays) -> Arrays:
        inputs, upstream = ({key: given[key] for key in keys} for keys in (self.case.inputs, self.case.upstream))
        return _reference(self.evaluation).gradients(inputs, upstream, self.case.wanted_gradients)

    @cached_property
    def _centre(self) -> Arrays:
        return {k: widened(v) for k, v in self._gradients(self.evaluation.inputs | self.upstream).items()}

    @cached_property
    def _measurement(self) -> Measurement:
        # A gradient also sums over all that its input was broadcast to.
        largest = max(array.size for array in (*self.case.inputs.values(), *self.upstream.values()))
        length = max(_length(self.evaluation), *(largest // max(v.size, 1) for v in self._centre.values()))
        narrow = self.case.inputs | self.case.upstream
        return Measurement(self.evaluation, self._gradients, narrow, self._centre, length, may_jump=True)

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
