"""The oracle of a reference file: with no accuracy model to go by, error budgets are measured."""

from collections.abc import Collection, Hashable, Iterable

from opcheck.cases.case import DIRECTED_CHECKS, Case
from opcheck.cases.family.editing import Family
from opcheck.cases.family.traits import memory_effects
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import float_format
from opcheck.oracle.base import Oracle
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected
from opcheck.oracle.gradients import GradientOracle
from opcheck.oracle.measured.evaluation import MeasuredEvaluation
from opcheck.oracle.measured.gradients import AutogradGradients
from opcheck.oracle.measured.reference import ExampleReference
from opcheck.spec.example import Example
from opcheck.spec.model import Spec

# None of these refuses a size, so they also fail on the call that stands in for a large example.
_MISTAKES = ("NameError", "UnboundLocalError", "AttributeError", "TypeError", "ImportError", "ModuleNotFoundError")
WITH_A_SPEC = (
    "checked with no spec, so not where the reference is infinite or undefined. "
    "A spec would add other ranks, empty and strided inputs, extreme magnitudes and a tighter budget; "
    "`opcheck new` starts one"
)


def _identity(case: Case) -> Hashable:
    """Whoever keeps this also keeps the case, so no other array gets one of these ids."""
    arrays = (*case.inputs.values(), *case.upstream.values(), *case.directions.values())
    return case.check, tuple(map(id, arrays)), repr((case.attrs, case.layouts)), tuple(case.wanted_gradients)


class MeasuredOracle(Oracle):
    reference: ExampleReference
    family: Family

    def __init__(self, spec: Spec, example: Example) -> None:
        super().__init__(ExampleReference(spec, example))
        self.example, self.family = example, Family(spec, example)
        self._kept: dict[Hashable, Case] = {}
        self._evaluations: dict[tuple[Hashable, str], MeasuredEvaluation] = {}

    def keep(self, cases: Iterable[Case]) -> None:
        self._kept |= {_identity(case): case for case in cases}

    def evaluate(self, support: Support, case: Case) -> Evaluation:
        """A measurement is costly, and a failure is judged several times in a row as it is confirmed."""
        key = _identity(case), repr((support.limits.accumulator, support.limits.input_dtypes))
        if key not in self._evaluations:
            self._evaluations = {known: one for known, one in self._evaluations.items() if known[0] in self._kept}
            self._evaluations[key] = MeasuredEvaluation(self.reference, support, case)
        return self._evaluations[key]

    def expected(self, evaluation: Evaluation, conventions: Collection[str]) -> dict[str, Expected]:
        assert isinstance(evaluation, MeasuredEvaluation)
        return {key: evaluation.measurement.expected(key, evaluation.output_dtypes[key]) for key in evaluation.outputs}

    def gradients(
        self, evaluation: Evaluation, outputs: dict[str, Expected], conventions: Collection[str]
    ) -> GradientOracle:
        assert isinstance(evaluation, MeasuredEvaluation)
        if self.example.framework != "torch" or evaluation.case.check != "grad":
            return super().gradients(evaluation, outputs, conventions)
        evaluation.derivatives = evaluation.derivatives or AutogradGradients(evaluation, outputs, conventions)
        return evaluation.derivatives

    def may_decline(self, case: Case, exception: str) -> bool:
        return not (self.family.is_own_draw if exception in _MISTAKES else self.family.is_example)(case)

    def does_so_too(self, case: Case, kind: str, subject: str) -> bool:
        """At a length of 1, for one, `contiguous()` returns the tensor that it was given."""
        if kind not in ("aliasing", "mutation"):
            return False
        changed, aliased, repeats = memory_effects(self.reference.loaded, case.inputs, case.attrs)
        return subject in changed if kind == "mutation" else bool(aliased or repeats)

    def remarks(self) -> list[str]:
        example = self.example
        remarks = [f"{self._casts_down}, so its own rounding is in the budget"] if example.inner_precision else []
        remarks += ["both modules are in eval mode, since the reference is random in training"] * example.eval_mode
        remarks += ["the reference draws random numbers, so both sides get the same seed"] * example.is_random
        remarks += [
            "the reference returns one constant for its own inputs, so a pass says little"
        ] * example.is_constant
        remarks += ["only the example's shapes and arguments, or those of --shape, were used"] * bool(example.fixed)
        return [*remarks, WITH_A_SPEC]

    def cannot_judge(self, check: str, dtype: str) -> str | None:
        example = self.example
        if example.is_random and dtype != example.dtype:
            return f"the reference draws random numbers, which are the same on both sides only in {example.dtype}"
        if (inner := example.inner_precision) is None:
            return None
        mend = "remove the cast, or cast to the input's dtype"
        if check in DIRECTED_CHECKS or (check == "grad" and example.framework != "torch"):
            return f"{self._casts_down}, so its finite differences mean nothing: {mend}"
        results = [str(output.dtype or dtype) for output in self.spec.outputs]
        bits = max((float_format(name).bits for name in results if name in dtypes.GROUPS["float"]), default=64)
        if dtype in dtypes.INEXACT and float_format(inner).bits < min(bits, float_format(dtype).bits):
            return f"{self._casts_down}, so its differences from a {dtype} kernel mean nothing: {mend}"
        return None

    @property
    def _casts_down(self) -> str:
        narrow = "float32" if self.example.inner_precision == "float32" else "16 bits"
        return f"the reference casts down to {narrow} inside, although it is given float64"
