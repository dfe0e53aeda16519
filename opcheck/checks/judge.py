"""Sends a case and its outcome to the check that it is for."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from opcheck.arrays import CHUNK, Array
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import GRADIENT_CHECKS, Case, broken_rules
from opcheck.cases.support import Support
from opcheck.checks.conduct import early_verdict
from opcheck.checks.forward import ForwardCheck
from opcheck.checks.verdict import Fault, Verdict
from opcheck.errors import OutsideDomainError, one_line
from opcheck.oracle.evaluation import Reference
from opcheck.spec.model import Spec

_MOST_AT_ONCE = 8 * CHUNK  # elements of an output


def judge(
    reference: Reference,
    support: Support,
    case: Case,
    outcome: Outcome,
    is_explained: Callable[[Fault], bool] | None = None,
) -> Verdict:
    """A fault that `is_explained` by a known cause is spared the costly second look."""
    try:
        return _judge(reference, support, case, outcome, is_explained)
    except OutsideDomainError as error:
        return Verdict(
            judged=False, notes=[f"inputs that the reference refuses are not judged: {one_line(str(error))}"]
        )


def _judge(
    reference: Reference, support: Support, case: Case, outcome: Outcome, is_explained: Callable[[Fault], bool] | None
) -> Verdict:
    if case.repeated:
        from opcheck.checks.repeated import judge_repeated

        return judge_repeated(
            reference, support, case, outcome, partial(judge, reference, support, is_explained=is_explained)
        )
    if case.declared:
        from opcheck.checks.shape import ShapeCheck

        return ShapeCheck(reference, support, case).judge(outcome)
    if case.check == "reject":
        return _judge_rejection(reference.spec, case, outcome)
    if reference.spec.elementwise and any(array.size > _MOST_AT_ONCE for array in _results(case, outcome)):
        from opcheck.cases.pieces import Cutting
        from opcheck.checks.piecewise import PiecewiseCheck, fits

        if (cutting := Cutting.of(reference.spec, case)) and fits(cutting, outcome):
            return PiecewiseCheck(cutting, partial(_judge_whole, reference, support)).judge(outcome)
    return _judge_whole(reference, support, case, outcome, is_explained)


def _results(case: Case, outcome: Outcome) -> Iterable[Array]:
    """Tensors that have the shape of an output. Not every backward kernel returns one."""
    return (case.upstream or outcome.outputs).values()


def _judge_whole(
    reference: Reference, support: Support, case: Case, outcome: Outcome, is_explained: Callable[[Fault], bool] | None
) -> Verdict:
    if case.check in GRADIENT_CHECKS:
        # `run` starts faster without these.
        from opcheck.checks.gradient import GradientCheck
        from opcheck.checks.second_gradient import SecondGradientCheck

        check = GradientCheck if case.check == "grad" else SecondGradientCheck
        return check(reference, support, case, outcome.conventions, is_explained).judge(outcome)
    return ForwardCheck(reference, support, case, outcome.conventions).judge(outcome)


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
