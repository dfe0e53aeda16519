"""The `grad` check: a kernel's gradients against numerical derivatives of the reference."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, gradient_name
from opcheck.cases.layouts import repeated_axis
from opcheck.cases.support import Support
from opcheck.cases.symmetry import with_hermitian_parts
from opcheck.core.arrays import Array, dtype_name, number_text, plain, summed_to
from opcheck.core.declaration import TF32
from opcheck.core.results import FORWARD_PASS
from opcheck.judge.compare import (
    Comparison,
    Index,
    closest,
    fail_ratio,
    judged_elements,
    measured_excess,
    passing_share,
    widened,
)
from opcheck.judge.conduct import early_verdict, form_faults, incident_faults, is_comparable, with_repeat
from opcheck.judge.forward import ForwardCheck
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.alignment import aligning_factors
from opcheck.oracle.base import Oracle
from opcheck.oracle.expected import other_readings
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle
from opcheck.oracle.ties import ties_of


class GradientCheck:
    def __init__(
        self,
        oracle: Oracle,
        support: Support,
        case: Case,
        conventions: Collection[str],
        is_explained: Callable[[Fault], bool] | None,
    ) -> None:
        self._is_explained = is_explained
        self._case, self._support, self._conventions = case, support, conventions
        self._forward = ForwardCheck(oracle, support, case, conventions)
        self._evaluation = self._forward.evaluation
        self._oracle, self._derivatives = (
            oracle,
            oracle.gradients(self._evaluation, self._forward.expected, conventions),
        )

    def judge(self, outcome: Outcome) -> Verdict:
        if outcome.ending is Ending.RAISED and (excused := self._forward.rightly_refused()):
            return excused
        if early := early_verdict(outcome):
            return early
        spec = self._evaluation.spec
        if factors := aligning_factors(spec, self._evaluation.outputs, outcome.outputs):
            # The kernel differentiates the vectors that it returned, with their signs.
            turned = self._evaluation.turned(factors)
            self._derivatives = self._oracle.gradients(turned, self._forward.expected, self._conventions)
        elif self._case.check == "grad2" and any(output.up_to for output in spec.outputs):
            return Verdict(judged=False, notes=["outputs whose signs are free are not differentiated twice"])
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
        return self._with_forward_pass(verdict, outcome)

    def _with_forward_pass(self, verdict: Verdict, outcome: Outcome) -> Verdict:
        """The expected derivatives are the reference's, so they apply only if the kernel computes the same function."""
        if outcome.outputs:
            forward = self._forward.judge_outputs(outcome.outputs)
            verdict.compared |= forward.compared
            verdict.faults += [_in_forward_pass(fault) for fault in forward.faults if fault.grade == "fail"]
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
        if key in self._case.inputs:
            got = with_hermitian_parts(self._evaluation.spec, {key: got})[key]
        found = self._expected(self._derivatives, key, plain(got), None)
        multiple = self._support.budget_multiple
        expected = widened(found.expected, multiple)
        verdict.elements += judged_elements(expected)
        verdict.attempted += found.attempted
        verdict.unresolved += found.unresolved
        ratios = measured_excess(got, expected)
        comparison = Comparison(subject, got, expected, ratios, absent=returned is None)
        if (worst := float(ratios.max(initial=0))) <= 1:
            verdict.compared[subject] = comparison
            verdict.use_budget(worst)
            return plain(got)
        comparison = self._located(comparison, key)
        fault = comparison.fault()
        if fault and not (self._is_explained and self._is_explained(fault)):
            suspects = np.where(ratios > 1, ratios, 0)
            for turn, oracle in enumerate(self._second_opinions()):
                closer, _ = closest(got, widened(self._expected(oracle, key, plain(got), suspects).expected, multiple))
                again = np.where(suspects > 0, measured_excess(got, closer), ratios)
                if turn:
                    ratios = np.asarray(np.minimum(ratios, again))
                    comparison = replace(comparison, ratios=ratios, alternatives=(*comparison.alternatives, closer))
                else:
                    comparison = replace(comparison, expected=closer, ratios=(ratios := again))
                if not (fault := comparison.fault()):
                    break
            if fault and self._case.layouts.get(key) == "broadcast" and key in self._case.inputs:
                ratios = np.asarray(np.minimum(ratios, self._excess_of_sums(key, plain(got), suspects)))
                comparison = replace(comparison, ratios=ratios)
                fault = comparison.fault()
        verdict.compared[subject] = comparison
        verdict.use_budget(passing_share(ratios, comparison.expected))
        verdict.faults.extend([fault] if fault else [])
        return plain(got)

    def _excess_of_sums(self, key: str, got: Array, suspects: Array) -> Array:
        """Along an axis of stride 0 the elements are one number in memory, so only their gradients' sum is defined."""
        axis = repeated_axis(got.shape)
        expected = widened(self._derivatives.summed(key, got, suspects, axis), self._support.budget_multiple)
        return measured_excess(got.sum(axis, np.result_type(got, np.float64), keepdims=True), expected)

    def _second_opinions(self) -> Iterator[GradientOracle]:
        """The same oracle, for a closer look at the suspect elements; then one for each way to round to TF32."""
        yield self._derivatives
        for reading in other_readings(self._evaluation, {TF32} & {*self._conventions}):
            evaluation = self._oracle.evaluate(self._support, reading)
            yield self._oracle.gradients(evaluation, self._forward.expected, self._conventions)

    def _located(self, comparison: Comparison, key: str) -> Comparison:
        """Relates a gradient's elements to the output's, on which conditions are evaluated."""
        if not self._evaluation.spec.elementwise:
            return comparison
        shape = next(iter(self._evaluation.shapes.values()))
        aligned = self._evaluation.inputs[key].shape if key in self._case.inputs else shape

        def to_element(index: Index) -> Index:
            flat = np.ravel_multi_index(index, comparison.got.shape) if index else 0
            return (0,) * (len(shape) - len(aligned)) + tuple(map(int, np.unravel_index(flat, aligned)))

        def from_elements(mask: Array) -> Array:
            return summed_to(mask, aligned).reshape(comparison.got.shape) > 0

        return replace(comparison, to_element=to_element if 0 not in shape else None, from_elements=from_elements)

    def _tie_faults(self, gradients: dict[str, Array], verdict: Verdict) -> Iterator[Fault]:
        for tie in ties_of(self._derivatives):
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

    return replace(fault, message=FORWARD_PASS + fault.message, outside=fault.outside and outside)
