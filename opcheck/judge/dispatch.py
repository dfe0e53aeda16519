"""Sends a case and its outcome to the check that it is for."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import GRADIENT_CHECKS, Case, broken_rules
from opcheck.cases.support import Support
from opcheck.core.arrays import CHUNK, Array
from opcheck.core.declaration import NARROW_TO_32_BITS
from opcheck.core.errors import OutsideDomainError, one_line
from opcheck.judge.conduct import early_verdict
from opcheck.judge.forward import ForwardCheck
from opcheck.judge.narrowed import judge_narrowed
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.base import Oracle
from opcheck.oracle.expected import other_readings
from opcheck.spec.model import Spec, base_name

_MOST_AT_ONCE = 8 * CHUNK  # elements of an output


def judge(
    oracle: Oracle,
    support: Support,
    case: Case,
    outcome: Outcome,
    is_explained: Callable[[Fault], bool] | None = None,
) -> Verdict:
    """A fault that `is_explained` by a known cause is spared the costly second look."""
    if outcome.ending is Ending.RAISED and oracle.may_decline(case, outcome.detail.partition(":")[0]):
        return Verdict(judged=False, declined=outcome.detail)
    try:
        if outcome.incidents and outcome.ending is Ending.RETURNED:
            own = [one for one in outcome.incidents if not oracle.does_so_too(case, one.kind, one.subject)]
            outcome = replace(outcome, incidents=own)
        verdict = _judge(oracle, support, case, outcome, is_explained)
        return _by_list(verdict) if oracle.spec.shape_rules.memberwise and case.check != "reject" else verdict
    except OutsideDomainError as error:
        return Verdict(
            judged=False, notes=[f"inputs that the reference refuses are not judged: {one_line(str(error))}"]
        )


def _by_list(verdict: Verdict) -> Verdict:
    """All members go through one kernel, so a fault is the list's, in whichever of them it shows worst."""
    worst: dict[tuple[str, str], Fault] = {}
    for fault in sorted(verdict.faults, key=lambda one: (one.grade != "fail", -one.severity)):
        name = base_name(fault.subject)
        worst.setdefault((fault.family, name), replace(fault, subject=name))
    verdict.faults = list(worst.values())
    return verdict


def _judge(
    oracle: Oracle, support: Support, case: Case, outcome: Outcome, is_explained: Callable[[Fault], bool] | None
) -> Verdict:
    if case.repeated:
        from opcheck.judge.repeated import judge_repeated

        return judge_repeated(
            oracle, support, case, outcome, partial(judge, oracle, support, is_explained=is_explained)
        )
    if case.reported_check == "shape":
        from opcheck.judge.shape import ShapeCheck

        return ShapeCheck(oracle, support, case).judge(outcome)
    if case.check == "reject":
        return _judge_rejection(oracle.spec, case, outcome)
    if oracle.spec.is_random:
        from opcheck.judge.random_ops import judge_random

        return judge_random(
            oracle, support, case, outcome, partial(_judge_whole, oracle, support, is_explained=is_explained)
        )
    if oracle.spec.elementwise and any(array.size > _MOST_AT_ONCE for array in _results(case, outcome)):
        from opcheck.cases.pieces import Cutting
        from opcheck.judge.piecewise import PiecewiseCheck, fits

        if (cutting := Cutting.of(oracle.spec, case)) and fits(cutting, outcome):
            return PiecewiseCheck(cutting, partial(_judge_whole, oracle, support)).judge(outcome)
    return _judge_whole(oracle, support, case, outcome, is_explained)


def _results(case: Case, outcome: Outcome) -> Iterable[Array]:
    """Tensors that have the shape of an output. Not every backward kernel returns one."""
    return (case.upstream or outcome.outputs).values()


def _judge_whole(
    oracle: Oracle, support: Support, case: Case, outcome: Outcome, is_explained: Callable[[Fault], bool] | None
) -> Verdict:
    if case.check in GRADIENT_CHECKS:
        # `run` starts faster without these.
        from opcheck.judge.gradient import GradientCheck
        from opcheck.judge.second_gradient import SecondGradientCheck
        from opcheck.judge.tangent import TangentCheck

        check = {"grad": GradientCheck, "grad2": SecondGradientCheck, "jvp": TangentCheck}[case.check]
        return check(oracle, support, case, outcome.conventions, is_explained).judge(outcome)
    forward = ForwardCheck(oracle, support, case, outcome.conventions)
    verdict = forward.judge(outcome)
    if oracle.spec.has_unknown_lengths and any(fault.kind == "shape" for fault in verdict.faults):
        # Flushed inputs select other elements, so such a reading can only be judged as a whole.
        for reading in other_readings(forward.evaluation, outcome.conventions):
            if not (other := ForwardCheck(oracle, support, reading, outcome.conventions).judge(outcome)).faults:
                return other
    if verdict.faults and NARROW_TO_32_BITS in outcome.conventions:
        return judge_narrowed(oracle, support, case, outcome, verdict)
    return verdict


def _judge_rejection(spec: Spec, case: Case, outcome: Outcome) -> Verdict:
    if outcome.ending is Ending.RAISED:
        return Verdict(elements=1)
    requirement, cause = next(iter(broken_rules(spec, case).items()))
    if outcome.ending is not Ending.MALFORMED and (early := early_verdict(outcome)):
        early.faults = [
            replace(fault, subject=requirement, message=f"{fault.message}, on invalid input: {cause}")
            for fault in early.faults
        ]
        return early
    return Verdict([Fault("accepts-invalid", requirement, f"no error was raised, although {cause}", "warn")])
