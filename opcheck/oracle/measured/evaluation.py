"""One case as a reference file sees it, with what running it shows of its arithmetic."""

from collections.abc import Mapping
from functools import cached_property

from opcheck.cases.family.trying import own_inputs
from opcheck.core import dtypes
from opcheck.core.arrays import Array
from opcheck.core.errors import OutsideDomainError
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.gradients import GradientOracle
from opcheck.oracle.measured.measurement import Measurement, fan_in
from opcheck.oracle.measured.reference import ExampleReference, widened
from opcheck.spec.loaded_example import Arrays

_CHEAP, _COSTLY = 150_000, 2**24  # in elements of an elementwise op


class MeasuredEvaluation(Evaluation):
    reference: ExampleReference
    derivatives: GradientOracle | None = None
    _longest_sum: int | None = None
    _rounds_to_float8 = False
    _work = 0

    def _checked_outputs(self) -> dict[str, Array]:
        """The shapes are those that the reference returns, which may depend on the values."""
        meter = None
        if self.reference.example.framework == "torch":
            from opcheck.core.aten_modes import Meter, is_float8

            meter = Meter()
        results = self.reference.results(self.inputs, self.case.attrs, meter)
        if meter:
            self._longest_sum, self._rounds_to_float8 = meter.sum_length, any(map(is_float8, meter.result_dtypes))
            self._work = meter.work
        self.shapes = {name: array.shape for name, array in results.items()}
        return {name: widened(array) for name, array in results.items()}

    @property
    def is_cheap(self) -> bool:
        return self.case.size + self._work <= _CHEAP

    @property
    def is_costly(self) -> bool:
        return self._work > _COSTLY

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        outputs = super().run(inputs)
        if any(array.shape != self.shapes[name] for name, array in outputs.items()):
            raise OutsideDomainError("its shape depends on the values")
        return outputs

    def _forward(self, inputs: Arrays, seed: int | None) -> Arrays:
        return self.reference.results(inputs, self.case.attrs, self.reference.noise(seed))

    @cached_property
    def sum_length(self) -> int:
        """About how many terms go into an output element."""
        if self._longest_sum:
            return self._longest_sum
        reference, case = self.reference, self.case
        if (key := reference.loaded.call_key(case.shapes, case.attrs)) not in reference.sum_lengths:
            own = own_inputs(reference.loaded, reference.example.point_of(case.shapes, case.attrs), 0)
            # The file's own values, since zeros or a NaN among the case's would hide what an element reaches.
            inputs = {name: widened(own[name]) if v.dtype.kind in "fc" else v for name, v in self.inputs.items()}
            reference.sum_lengths[key] = fan_in(self._forward, inputs, reference.compute(inputs, case.attrs))
        return reference.sum_lengths[key]

    @cached_property
    def measurement(self) -> Measurement:
        may_jump = self._rounds_to_float8 or not set(self.output_dtypes.values()) <= set(dtypes.DIFFERENTIABLE)
        parameters = self.reference.example.parameters
        return Measurement(self, self._forward, self.case.inputs, self.outputs, self.sum_length, may_jump, parameters)
