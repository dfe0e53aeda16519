"""The verdict of `replay` on a case, and what the judge compared against, as plain values and tolerances."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import GRADIENT_CHECKS, Case
from opcheck.cases.result_shapes import result_shapes
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, plain
from opcheck.core.errors import UsageError
from opcheck.engine.job import Job
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Unit, replays_for
from opcheck.judge.compare import Comparison, fail_ratio
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.expected import Expected
from opcheck.spec.model import Spec, base_name
from opcheck.tools.reproduce.sampling import Sampler, sampler_of
from opcheck.tools.reproduce.standalone import agrees


class Answer(NamedTuple):
    values: Array
    tolerance: Array | None


@dataclass(frozen=True)
class Expectation:
    answers: list[Answer]  # each element must agree with one of them; the reference's is the first
    judged: Array
    zero_sign: bool


@dataclass(frozen=True)
class Judgement:
    case: Case  # in the nearest form that the backend has
    outcome: Outcome
    faults: list[Fault]
    expectations: dict[str, Expectation]  # by subject
    is_intermittent: bool
    is_guarded: bool  # the tensors need their guard zones
    sampler: Sampler | None = None  # for a random op


def judgement_of(job: Job, unit: Unit, kernel: Kernel) -> Judgement:
    replays = replays_for(unit, kernel, job.settings)
    _, verdict, case, outcome, tries = replays.replay(unit.saved[0])
    if verdict.declined is not None:
        raise UsageError(f"{kernel.choice.name} declines it: {verdict.declined}")
    compared, is_gradient = _compared(verdict), case.check in GRADIENT_CHECKS
    if is_gradient and outcome.ending is Ending.RETURNED and any(f.kind in ("shape", "dtype") for f in verdict.faults):
        # The judge does not work out what is due for a gradient of the wrong form. For a missing one it does.
        compared = _compared(replays.examiner.judge(case, replace(outcome, gradients={}, repeat=None))) | compared
    support, spoils = replays.support, any(fault.kind == "memory" for fault in verdict.faults)
    if outcome.ending is Ending.MALFORMED and spoils:
        # The judge compares nothing where the values come from poison, and a script needs what was due.
        compared = _compared(replays.examiner.judge(case, _zeros(unit.spec, support, case)))
    warnings_fail = job.strict or {fault.grade for fault in verdict.faults} == {"warn"}
    expectations = {
        # A gradient check reports only the failures of its forward pass.
        subject: _expectation(comparison, warnings_fail and not (is_gradient and subject in outcome.outputs))
        for subject, comparison in compared.items()
    }
    is_intermittent = bool(verdict.faults and (tries > 1 or outcome.repeat))
    is_guarded = support.guards and (bool(support.buffers) or spoils)
    sampler = None
    if unit.spec.is_random and case.check != "reject":
        sampler = sampler_of(replays.examiner.oracle.evaluate(support, case), outcome, verdict.faults)
        case = case if sampler and sampler.tests_draws else replace(case, calls=0)
        if any(fault.kind in ("shape", "dtype") for fault in verdict.faults):  # no value is due, only a form
            blank = _zeros(unit.spec, support, case).outputs
            expectations = {k: Expectation([Answer(v, None)], np.zeros(v.shape, bool), False) for k, v in blank.items()}
    return Judgement(case, outcome, verdict.faults, expectations, is_intermittent, is_guarded, sampler)


def _zeros(spec: Spec, support: Support, case: Case) -> Outcome:
    """A stand-in for the kernel's results. A gradient that is left out counts as zeros."""
    shapes, kinds = result_shapes(spec, case), support.result_dtypes(spec, case)
    outputs = {key: cast(np.zeros(shape), kinds[base_name(key)]) for key, shape in shapes.items()}
    return Outcome(outputs=outputs, conventions=support.limits.conventions)


def _compared(verdict: Verdict) -> dict[str, Comparison]:
    return (verdict.in_one_piece() if verdict.in_one_piece else verdict).compared


def _expectation(comparison: Comparison, warnings_fail: bool) -> Expectation:
    expected, got = comparison.expected, comparison.got
    multiple = 1 if warnings_fail else fail_ratio(expected.dtype)
    answers = [_answer(each, multiple) for each in (expected, *comparison.alternatives)]
    distinct = {(one.values.tobytes(), np.asarray(one.tolerance, float).tobytes()): one for one in answers}
    answers = list(distinct.values())
    judged = ~np.broadcast_to(expected.open, expected.value.shape)
    if comparison.ratios is not None:
        # A script's rule is simpler than the judge's, and its numbers are rounded. Where the two would disagree on
        # what the kernel gave, the judge decides: such an element is left out, or its tolerance is cut.
        is_wrong = comparison.ratios > multiple
        agreements = [agrees(got, *answer, expected.zero_sign) for answer in answers]  # type: ignore[no-untyped-call]
        judged = judged & (is_wrong | np.any(agreements, axis=0))
        for (values, tolerance), agreement in zip(answers, agreements, strict=True):
            if tolerance is not None:
                np.copyto(tolerance, 0.98 * abs(plain(got) - plain(values)), where=is_wrong & agreement)
    return Expectation(answers, np.asarray(judged), expected.zero_sign and expected.dtype in dtypes.INEXACT)


def _answer(expected: Expected, multiple: float) -> Answer:
    """The tolerance includes the rounding of the expected value to the result's dtype."""
    values = cast(expected.value, expected.dtype)
    if expected.budget is None:
        return Answer(values, None)
    rounding = abs(plain(values) - expected.value)
    bound = multiple * expected.budget + (0 if expected.slack is None else expected.slack) + rounding
    return Answer(values, np.where(np.isfinite(bound) & ~expected.open, bound, 0).astype(np.float64))
