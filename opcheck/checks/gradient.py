"""The `grad` check: a kernel's gradients against numerical derivatives of the reference."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from opcheck.arrays import Array, dtype_name, number_text, plain, summed_to
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, gradient_name
from opcheck.cases.support import Support
from opcheck.checks.compare import (
    Index,
    Mismatch,
    closest,
    fail_ratio,
    judged_elements,
    measured_excess,
    passing_share,
    widened,
)
from opcheck.checks.conduct import early_verdict, form_faults, incident_faults, is_comparable, with_repeat
from opcheck.checks.forward import ForwardCheck
from opcheck.checks.verdict import Fault, Verdict
from opcheck.declaration import TF32
from opcheck.oracle.elementwise_gradients import ElementwiseGradients
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.oracle.expected import other_readings
from opcheck.oracle.general_gradients import GeneralGradients
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle
from opcheck.oracle.ties import ties_of


class GradientCheck:
    def __init__(
        self,
        reference: Reference,
        support: Support,
        case: Case,
        conventions: Collection[str],
        is_explained: Callable[[Fault], bool] | None,
    ) -> None:
        self._is_explained = is_explained
        self._case, self._support, self._conventions = case, support, conventions
        self._forward = ForwardCheck(reference, support, case, conventions)
        self._evaluation = self._forward.evaluation
        self._oracle = self._oracle_for(self._evaluation)

    def _oracle_for(self, evaluation: Evaluation) -> GradientOracle:
        example = evaluation.spec.example
        if example and example.framework == "torch" and self._case.check == "grad":
            from opcheck.specless.oracles import AutogradGradients

            return AutogradGradients(evaluation, self._forward.expected, self._conventions)
        kind = ElementwiseGradients if evaluation.spec.elementwise else GeneralGradients
        return kind(evaluation, self._forward.expected, self._conventions)

    def judge(self, outcome: Outcome) -> Verdict:
        if outcome.ending is Ending.RAISED and (excused := self._forward.rightly_refused()):
            return excused
        if early := early_verdict(outcome):
            return early
        verdict = self._judge_returned(outcome)
        if outcome.repeat:
            verdict = with_repeat(verdict, self.judge(outcome.repeat))
        verdict.faults.extend(incident_faults(outcome))
        wanted = self._case.wanted_gradients
        verdict.judged = bool(verdict.elements or verdict.faults or not all(self._case.inputs[k].size for k in wanted))
        return verdict

    def _judge_returned(self, outcome: Outcome) -> Verdict:
        verdict, wanted = Verdict(), self._case.wanted_gradients
        gradients = {
            key: self._judge_one(key, gradient_name(key), self._case.inputs[key], outcome, verdict) for key in wanted
        }
        if not verdict.faults:
            verdict.faults.extend(self._tie_faults(gradients, verdict))
        if outcome.outputs:
            # The derivative is the reference's, so it says little about a kernel that computes something else.
            for fault in self._forward.judge_outputs(outcome.outputs).faults:
                if fault.grade == "fail":
                    verdict.faults.append(_in_forward_pass(fault))
        return verdict

    def _expected(self, oracle: GradientOracle, key: str, got: Array, suspects: Array | None) -> ExpectedGradient:
        return oracle.expected(key, got, suspects)

    def _judge_one(self, key: str, subject: str, like: Array, outcome: Outcome, verdict: Verdict) -> Array:
        """Returns the gradient, with zeros for None."""
        returned = outcome.gradients.get(key)
        got = np.zeros_like(like) if returned is None else returned
        verdict.faults.extend(form_faults(subject, got, like.shape, dtype_name(like)))
        if got.shape != like.shape or not is_comparable(got, dtype_name(like)):
            return got
        found = self._expected(self._oracle, key, plain(got), None)
        multiple = self._support.budget_multiple
        expected = widened(found.expected, multiple)
        verdict.elements += judged_elements(expected)
        verdict.attempted += found.attempted
        verdict.unresolved += found.unresolved
        ratios = measured_excess(got, expected)
        if (worst := float(ratios.max(initial=0))) <= 1:
            verdict.use_budget(worst)
            return plain(got)

        def fault_now() -> Fault | None:
            return self._located(Mismatch(subject, got, expected, ratios, absent=returned is None), key).fault()

        fault = fault_now()
        if fault and not (self._is_explained and self._is_explained(fault)):
            suspects = np.where(ratios > 1, ratios, 0)
            for turn, oracle in enumerate(self._second_opinions()):
                closer, _ = closest(got, widened(self._expected(oracle, key, plain(got), suspects).expected, multiple))
                again = np.where(suspects > 0, measured_excess(got, closer), ratios)
                expected, ratios = (expected, np.asarray(np.minimum(ratios, again))) if turn else (closer, again)
                if not (fault := fault_now()):
                    break
        verdict.use_budget(passing_share(ratios, expected))
        verdict.faults.extend([fault] if fault else [])
        return plain(got)

    def _second_opinions(self) -> Iterator[GradientOracle]:
        yield self._oracle
        for reading in other_readings(self._evaluation, {TF32} & {*self._conventions}):
            yield self._oracle_for(Evaluation(self._evaluation.reference, self._support, reading))

    def _located(self, mismatch: Mismatch, key: str) -> Mismatch:
        """Relates a gradient's elements to the output's, on which conditions are evaluated."""
        if not self._evaluation.spec.elementwise:
            return mismatch
        shape = next(iter(self._evaluation.shapes.values()))
        aligned = self._evaluation.inputs[key].shape if key in self._case.inputs else shape

        def to_element(index: Index) -> Index:
            flat = np.ravel_multi_index(index, mismatch.got.shape) if index else 0
            return (0,) * (len(shape) - len(aligned)) + tuple(map(int, np.unravel_index(flat, aligned)))

        def from_elements(mask: Array) -> Array:
            return summed_to(mask, aligned).reshape(mismatch.got.shape) > 0

        return replace(mismatch, to_element=to_element if 0 not in shape else None, from_elements=from_elements)

    def _tie_faults(self, gradients: dict[str, Array], verdict: Verdict) -> Iterator[Fault]:
        for tie in ties_of(self._oracle):
            shares = np.concatenate([gradients[key].ravel()[mask.ravel()] for key, mask in tie.members.items()])
            total = float(shares.sum(dtype=np.float64))
            ratio = abs(total - tie.total) / (tie.budget * self._support.budget_multiple)
            verdict.elements += 1
            if ratio <= 1:
                continue
            key = next(iter(tie.members))
            dtype = dtype_name(self._case.inputs[key])
            value, got, right = (number_text(number, dtype) for number in (tie.value, total, tie.total))
            message = f"the gradients of the {len(shares)} elements tied at {value} sum to {got}, expected {right}"
            grade = "warn" if ratio <= fail_ratio(dtype) else "fail"
            yield Fault("value", "tie", message, grade, ratio, wrong_numbers=True)


def _in_forward_pass(fault: Fault) -> Fault:
    def outside(mask: Array) -> Fault | None:
        rest = fault.outside(mask) if fault.outside else None
        return _in_forward_pass(rest) if rest and rest.grade == "fail" else None

    return replace(fault, message=f"in the forward pass, {fault.message}", outside=fault.outside and outside)
