"""The `forward` check: shape, dtype and values, each judged apart."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, cast, dtype_name, number_text, plain
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, place
from opcheck.cases.edits import without_elements
from opcheck.cases.support import Support
from opcheck.checks.compare import Mismatch, closest, excess, judged_elements, passing_share, widened
from opcheck.checks.conduct import early_verdict, form_faults, incident_faults, is_comparable, with_repeat
from opcheck.checks.verdict import Fault, Verdict
from opcheck.declaration import FLUSH_SUBNORMALS
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.oracle.expected import Expected, expected_output, flushed, other_readings
from opcheck.oracle.precise import MOST_ELEMENTS, corrected, has_second_opinion
from opcheck.spec.model import base_name, grouped


class ForwardCheck:
    def __init__(self, reference: Reference, support: Support, case: Case, conventions: Collection[str]) -> None:
        self._support, self._conventions = support, conventions
        self.evaluation = Evaluation(reference, support, case)
        self.expected = self._expectations(self.evaluation)

    def _expectations(self, evaluation: Evaluation) -> dict[str, Expected]:
        if evaluation.spec.example:
            from opcheck.specless.oracles import expected_outputs

            return expected_outputs(evaluation)
        return {key: expected_output(evaluation, key, self._conventions) for key in evaluation.outputs}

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
        source = case.shapes.get(spec.lod or "", ())
        # Offsets over rows mean nothing once the rows have been broadcast.
        if source and len(source) == len(shape) and source[0] == shape[0]:
            got, right = (list(map(list, one)) for one in (outcome.lod.get(key, ()), case.lod.get(spec.lod or "", ())))
            if got != right:
                wanted = f"{right}, that of {spec.lod}" if right else f"none, since {spec.lod} has none"
                yield Fault("lod", key, f"{key} has {f'the LoD {got}' if got else 'no LoD'}, expected {wanted}")

    def rightly_refused(self) -> Verdict | None:
        """An exception is as good as any value where an integer result is undefined or does not fit."""
        evaluation, spec = self.evaluation, self.evaluation.spec
        if spec.may_refuse and evaluation.call.holds(spec.may_refuse):
            return Verdict(judged=False)
        if not evaluation.is_integer or spec.is_exact:
            return None
        key, first = next(iter(self.expected.items()))
        rule = spec.output(key).unjudged
        declared = np.asarray(evaluation.value_of(rule, key) if rule else False, bool)
        # An operand may be refused for what it holds even where the other is empty.
        if not declared.any() and not np.any(first.open & np.ones(first.value.shape, bool)):
            return None
        if not spec.elementwise:
            return Verdict(judged=False)
        # What is undefined goes first, and overflows only if it raises again: they may hide a crash.
        unwanted = np.broadcast_to(declared if declared.any() else first.open, first.value.shape)
        return Verdict(judged=False, retry=without_elements(spec, evaluation.case, unwanted))

    def judge_outputs(self, outputs: dict[str, Array]) -> Verdict:
        evaluation, verdict = self.evaluation, Verdict()
        for key in (
            sorted(outputs.keys() ^ evaluation.shapes.keys()) if outputs.keys() != evaluation.shapes.keys() else ()
        ):
            if not evaluation.spec.output(key).auxiliary:
                state = "is one tensor too many" if key in outputs else "is missing"
                verdict.faults.append(Fault("shape", base_name(key), f"{place(key, ())} {state}"))
        for key, expected in self.expected.items():
            if key in outputs:
                verdict.faults.extend(form_faults(key, outputs[key], expected.value.shape, expected.dtype))
                if outputs[key].shape == expected.value.shape:
                    self._judge_values(key, outputs[key], verdict)
        if evaluation.spec.verify and all(fault.wrong_numbers for fault in verdict.faults):
            verdict.faults.extend(self._invalid_answers(outputs))
            verdict.elements += sum(array.size for array in outputs.values())
        # A case in which every element is left open has shown nothing but a shape.
        verdict.judged = bool(verdict.elements or verdict.faults or not any(v.size for v in outputs.values()))
        return verdict

    def _judge_values(self, key: str, got: Array, verdict: Verdict) -> None:
        expected, evaluation = self.expected[key], self.evaluation
        if dtype_name(got) != expected.dtype:
            if not is_comparable(got, expected.dtype):
                return
            got = cast(got, expected.dtype) if expected.dtype in dtypes.INEXACT else got
        multiple = 1.0 if evaluation.spec.output(key).accuracy.is_exact else self._support.budget_multiple
        expected, ratios = closest(got, widened(expected, multiple))
        verdict.elements += judged_elements(expected)
        if ratios is None:
            return
        if (worst := float(ratios.max(initial=0))) <= 1:
            verdict.use_budget(None if expected.budget is None else worst)
            return
        for reading in other_readings(evaluation, self._conventions):
            other = self._expectations(Evaluation(evaluation.reference, self._support, reading))[key]
            alternative = excess(got, widened(other, multiple))
            ratios = np.asarray(np.minimum(ratios, 0 if alternative is None else alternative))
        if ratios.max(initial=0) > 1 and has_second_opinion(evaluation):
            expected, ratios = self._judged_precisely(key, got, ratios, multiple)
        verdict.use_budget(passing_share(ratios, expected))
        mismatch = Mismatch(key, got, expected, ratios)
        if evaluation.spec.elementwise:
            mismatch = replace(mismatch, to_element=lambda index: index, from_elements=lambda mask: mask)
        if fault := mismatch.fault():
            verdict.faults.append(fault)

    def _judged_precisely(self, key: str, got: Array, ratios: Array, multiple: float) -> tuple[Expected, Array]:
        """The worst elements again. If that clears one, the reference alone condemns none of the rest."""
        suspects = np.flatnonzero(ratios > 1)
        worst = suspects[np.argsort(-ratios.flat[suspects], kind="stable")[:MOST_ELEMENTS]]
        expected = widened(self._expectations(corrected(self.evaluation, key, worst))[key], multiple)
        again, result = excess(got, expected), ratios.copy()
        judged = np.zeros(len(worst)) if again is None else again.flat[worst]
        if (judged <= 1).any():
            result.flat[suspects] = 0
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
