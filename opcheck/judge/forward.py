"""The `forward` check: shape, dtype and values, each judged apart."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, place
from opcheck.cases.edits import without_elements
from opcheck.cases.support import Support
from opcheck.core.arrays import Array, dtype_name, number_text, plain
from opcheck.core.declaration import FLUSH_SUBNORMALS
from opcheck.judge.compare import Comparison, closest, comparable, excess, judged_elements, passing_share, widened
from opcheck.judge.conduct import early_verdict, form_faults, incident_faults, with_repeat
from opcheck.judge.residuals import judge_residuals
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.alignment import aligning_factors
from opcheck.oracle.base import Oracle
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected, also_right, flushed, other_readings
from opcheck.oracle.precise import MOST_ELEMENTS, corrected, has_second_opinion
from opcheck.spec.model import base_name, grouped


class ForwardCheck:
    def __init__(
        self,
        oracle: Oracle,
        support: Support,
        case: Case,
        conventions: Collection[str],
        known: Evaluation | None = None,
    ) -> None:
        """`known` is the case's evaluation, if the caller has it already."""
        self._oracle, self._support, self._conventions = oracle, support, conventions
        self.evaluation = known or oracle.evaluate(support, case)
        self.expected = oracle.expected(self.evaluation, conventions)
        self._factors: dict[str, Array] = {}  # the signs or phases that the kernel has chosen

    def judge(self, outcome: Outcome) -> Verdict:
        if outcome.ending is Ending.RAISED and (excused := self.rightly_refused()):
            return excused
        if early := early_verdict(outcome):
            return early
        verdict = self.judge_outputs(outcome.outputs)
        if outcome.repeat:
            verdict = with_repeat(verdict, self.judge(outcome.repeat))
        verdict.faults.extend(incident_faults(outcome) if outcome.incidents else ())
        verdict.faults.extend(self._lod_faults(outcome) if outcome.lod else ())
        return verdict

    def _lod_faults(self, outcome: Outcome) -> Iterator[Fault]:
        spec, case = self.evaluation.spec, self.evaluation.case
        key, shape = next(iter(self.evaluation.shapes.items()))
        source = case.shapes.get(spec.shape_rules.lod or "", ())
        # An LoD divides the input's rows, so it is judged only if the output has the same rows.
        if source and len(source) == len(shape) and source[0] == shape[0]:
            got, right = (
                list(map(list, one)) for one in (outcome.lod.get(key, ()), case.lod.get(spec.shape_rules.lod or "", ()))
            )
            if got != right:
                wanted = (
                    f"{right}, that of {spec.shape_rules.lod}"
                    if right
                    else f"none, since {spec.shape_rules.lod} has none"
                )
                yield Fault("lod", key, f"{key} has {f'the LoD {got}' if got else 'no LoD'}, expected {wanted}")

    def rightly_refused(self) -> Verdict | None:
        """A verdict if the kernel may raise: the spec allows it, or an integer result is undefined or overflows."""
        evaluation, spec = self.evaluation, self.evaluation.spec
        if spec.shape_rules.may_refuse and evaluation.call.holds(spec.shape_rules.may_refuse):
            return Verdict(judged=False)
        if not evaluation.is_integer or spec.is_exact:
            return None
        key, first = next(iter(self.expected.items()))
        rule = spec.output(key).unjudged
        declared = np.asarray(evaluation.value_of(rule, key) if rule else False, bool)
        # A kernel may refuse one operand's values even if the other is empty, and so the output too.
        if not declared.any() and not np.any(first.open & np.ones(first.value.shape, bool)):
            return None
        if not spec.elementwise:
            return Verdict(judged=False)
        # Retry without the undefined elements. Those that overflow may crash it, so they go only if it raises again.
        unwanted = np.broadcast_to(declared if declared.any() else first.open, first.value.shape)
        return Verdict(judged=False, retry=without_elements(spec, evaluation.case, unwanted))

    def judge_outputs(self, outputs: dict[str, Array]) -> Verdict:
        evaluation, verdict = self.evaluation, Verdict()
        self._factors = aligning_factors(evaluation.spec, evaluation.outputs, outputs)
        for key in (
            sorted(outputs.keys() ^ evaluation.shapes.keys()) if outputs.keys() != evaluation.shapes.keys() else ()
        ):
            if not evaluation.spec.output(key).auxiliary:
                state = "is one tensor too many" if key in outputs else "is missing"
                verdict.faults.append(Fault("shape", base_name(key), f"{place(key, ())} {state}"))
        for key, expected in self.expected.items():
            if key not in outputs:
                continue
            got = outputs[key]
            if got.shape != expected.value.shape or dtype_name(got) != expected.dtype:
                verdict.faults.extend(form_faults(key, got, expected.value.shape, expected.dtype))
                if got.shape != expected.value.shape or (usable := comparable(got, expected.dtype)) is None:
                    verdict.compared[key] = Comparison(key, got, self.due(key), None)
                    continue
                got = usable
            self._judge_values(key, got, verdict)
        if evaluation.spec.definition.verify and all(fault.wrong_numbers for fault in verdict.faults):
            verdict.faults.extend(self._invalid_answers(outputs))
            verdict.elements += sum(array.size for array in outputs.values())
        if evaluation.spec.definition.residuals and all(fault.wrong_numbers for fault in verdict.faults):
            judge_residuals(evaluation, outputs, self._conventions, self._support.budget_multiple, verdict)
        # If no element could be judged, only the shape was checked, and the case does not count.
        verdict.judged = bool(verdict.elements or verdict.faults or not any(v.size for v in outputs.values()))
        return verdict

    def _judge_values(self, key: str, got: Array, verdict: Verdict) -> None:
        comparison = verdict.compared[key] = self.compare(key, got)
        expected, ratios = comparison.expected, comparison.ratios
        verdict.elements += judged_elements(expected)
        if ratios is None:
            return
        if (worst := float(ratios.max(initial=0))) <= 1:
            verdict.use_budget(None if expected.budget is None else worst)
            return
        comparison = verdict.compared[key] = self.reconsidered(comparison)
        verdict.use_budget(passing_share(comparison.ratios, comparison.expected))
        if fault := comparison.fault():
            verdict.faults.append(fault)

    def compare(self, key: str, got: Array) -> Comparison:
        """An output against the reference's value. An element that is past its budget must be `reconsidered`."""
        return Comparison(key, got, *closest(got, self.due(key)))

    def reconsidered(self, first: Comparison) -> Comparison:
        """Also against the other ways to read the inputs, and then against mpmath, since the reference may be off."""
        key, got, expected, ratios, evaluation = first.subject, first.got, first.expected, first.ratios, self.evaluation
        if ratios is None:
            return first
        alternatives = tuple(
            self.due(key, self._oracle.evaluate(self._support, reading))
            for reading in other_readings(evaluation, self._conventions)
        )
        alternatives = tuple(one for one in alternatives if one.value.shape == got.shape)
        alternatives += tuple(also_right(evaluation, key, expected))
        for other in (excess(got, alternative) for alternative in alternatives):
            ratios = np.asarray(np.minimum(ratios, 0 if other is None else other))
        if ratios.max(initial=0) > 1 and has_second_opinion(evaluation):
            expected, ratios = self._judged_precisely(key, got, ratios)
        if evaluation.spec.elementwise:
            return Comparison(key, got, expected, ratios, alternatives, lambda index: index, lambda mask: mask)
        return Comparison(key, got, expected, ratios, alternatives)

    def due(self, key: str, other: Evaluation | None = None) -> Expected:
        """An output's expected value, with the config's multiple of its budget. `other` replaces the evaluation."""
        expected = (self._oracle.expected(other, self._conventions) if other else self.expected)[key]
        if key in self._factors:
            expected = replace(expected, value=expected.value * self._factors[key])
        multiple = self._support.budget_multiple
        if multiple == 1 or self.evaluation.spec.output(key).accuracy.is_exact:
            return expected
        return widened(expected, multiple)

    def _judged_precisely(self, key: str, got: Array, ratios: Array) -> tuple[Expected, Array]:
        """Compares the worst few elements with mpmath's values, which are too slow to compute for all.

        If one of them passes now, the reference was wrong there. It may be as wrong at the other elements that are
        past their budgets, so those are left unjudged.
        """
        suspects = np.flatnonzero(ratios > 1)
        worst = suspects[np.argsort(-ratios.flat[suspects], kind="stable")[:MOST_ELEMENTS]]
        expected = self.due(key, corrected(self.evaluation, key, worst))
        again, result = excess(got, expected), ratios.copy()
        judged = np.zeros(len(worst)) if again is None else again.flat[worst]
        if (judged <= 1).any():
            unjudged = np.asarray(ratios > 1)
            unjudged.flat[worst], result.flat[suspects] = False, 0
            expected = replace(expected, open=expected.open | unjudged)
        result.flat[worst] = judged
        return expected, result

    def _invalid_answers(self, outputs: dict[str, Array]) -> Iterator[Fault]:
        """Where several answers are right, the spec's `verify` function says which are not."""
        evaluation, spec = self.evaluation, self.evaluation.spec
        results = grouped({key: plain(array) for key, array in outputs.items()}, spec.outputs)
        arguments = evaluation.attrs | grouped(evaluation.inputs, spec.inputs) | results
        if FLUSH_SUBNORMALS in self._conventions and evaluation.dtype != "float16":
            # Such a kernel compares subnormal numbers as zeros, whether or not it returns them as zeros.
            inputs = grouped({k: plain(flushed(v)) for k, v in evaluation.case.inputs.items()}, spec.inputs)
            reading = arguments | inputs | grouped({k: plain(flushed(v)) for k, v in outputs.items()}, spec.outputs)
            if not any(wrong.any() for _, wrong, _ in evaluation.reference.violations(reading)):
                return
        for key, wrong, cause in evaluation.reference.violations(arguments):
            if wrong.any():
                index = tuple(map(int, np.argwhere(wrong)[0]))
                shown = number_text(outputs[key][index], dtype_name(outputs[key]))
                yield Fault("value", key, f"{place(key, index)} is {shown}, which {cause}", wrong_numbers=True)
                return
