"""A case with repeated rows: its first rows are judged as any case is, and so are the extremes of all later ones."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, gradient_name
from opcheck.cases.repetition import full_result_shapes, once
from opcheck.cases.support import Support
from opcheck.core.arrays import Array
from opcheck.judge.conduct import with_repeat
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.base import Oracle
from opcheck.oracle.rows import repeats_with_its_rows
from opcheck.spec.shape_functions import Shape

_KILLED = "was killed by SIGKILL"  # the sign of the out-of-memory killer


def judge_repeated(
    oracle: Oracle, support: Support, case: Case, outcome: Outcome, judge: Callable[[Case, Outcome], Verdict]
) -> Verdict:
    if outcome.ending is Ending.CRASH and _KILLED in outcome.detail:
        return Verdict(judged=False, declined="the system ended a large case, as it does when memory runs out")
    # The gradient of an input that does not repeat is a sum over all the rows, which one period does not determine.
    wanted = tuple(key for key in case.wanted_gradients if key in case.repeated) if case.check == "grad" else ()
    held, shapes = replace(once(case), wrt=wanted), full_result_shapes(oracle.spec, case)

    def judge_call(call: Outcome) -> Verdict:
        verdict = judge(held, replace(call, repeat=None))
        for name, versions in call.elsewhere.items() if verdict.retry is None else ():
            for values, repetitions in versions:
                other = judge(held, _with_result(call, name, values))
                verdict.use_budget(other.budget_used)
                # Only an element's own fault counts: a tie's shares may come from different repetitions here.
                own = (fault for fault in other.faults if fault.subject == name and fault.index is not None)
                verdict.faults += [_moved(fault, repetitions, shapes[name]) for fault in own]
        return verdict

    verdict = judge_call(outcome)
    if outcome.repeat:
        verdict = with_repeat(verdict, judge_call(outcome.repeat))
    if verdict.retry:
        verdict.retry = replace(verdict.retry, repeated=case.repeated, rows=case.rows, wrt=case.wrt)
    if any(fault.wrong_numbers for fault in verdict.faults) and not repeats_with_its_rows(
        oracle.reference, support, case
    ):
        return Verdict(judged=False, declined=f"this call of {case.op} mixes its rows, so they cannot be repeated")
    return verdict


def _with_result(outcome: Outcome, name: str, values: Array) -> Outcome:
    outputs = {key: values if key == name else array for key, array in outcome.outputs.items()}
    gradients = {key: values if gradient_name(key) == name else array for key, array in outcome.gradients.items()}
    return Outcome(outputs=outputs, gradients=gradients, conventions=outcome.conventions)


def _moved(fault: Fault, repetitions: Array, shape: Shape) -> Fault:
    """Names the element where it stands in the whole tensor."""
    assert fault.index is not None
    flat = int(repetitions[fault.index]) * repetitions.size + int(np.ravel_multi_index(fault.index, repetitions.shape))
    index = tuple(map(int, np.unravel_index(flat, shape)))
    message = fault.message_at(index)

    def outside(mask: Array) -> Fault | None:
        rest = fault.outside(mask) if fault.outside else None
        return _moved(rest, repetitions, shape) if rest else None

    return replace(fault, message=message, outside=fault.outside and outside)
