"""Makes one case's call, more than once, and compares the calls. Runs in the kernel's process."""

import operator
import signal
import time
from dataclasses import replace

from opcheck.backends import strays
from opcheck.backends.base import Backend
from opcheck.backends.call import KernelCall, Poisoning, ending_of
from opcheck.backends.outcome import Claim, Ending, Outcome
from opcheck.backends.placement import HIGH, LOW
from opcheck.cases.case import Case, call_of
from opcheck.cases.support import Support
from opcheck.cases.tensor_json import MOST_ELEMENTS
from opcheck.errors import one_line
from opcheck.spec.model import Spec

_REPEAT_POISONINGS = Poisoning(HIGH), Poisoning(LOW)


def execute(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome:
    if case.declared:
        return _inferred(backend, spec, support, case, timeout)
    if not case.repeated:
        return _compared(KernelCall, backend, spec, support, case, timeout)
    from opcheck.backends.large_call import LargeCall, refusal
    from opcheck.cases.repetition import extent

    if refused := refusal(backend, spec, support, case, timeout):
        return refused
    if extent(spec, case) > MOST_ELEMENTS:  # a second result would double the memory that it takes
        return LargeCall(backend, spec, support, case).run(timeout)
    return _compared(LargeCall, backend, spec, support, case, timeout)


def _compared(
    kind: type[KernelCall], backend: Backend, spec: Spec, support: Support, case: Case, timeout: float
) -> Outcome:
    first = kind(backend, spec, support, case)
    outcome = first.run(timeout)
    if outcome.ending is not Ending.RETURNED or case.check == "reject":
        return outcome
    is_spent = case.inplace or outcome.incidents or support.limits.overwrites or support.guards
    reusable = first.placed if case.check == "forward" and not is_spent else None
    runs, results = [(first, outcome)], outcome.results
    for poisoning in _REPEAT_POISONINGS[: 2 if first.buffers else 1]:
        if reusable is None:
            runs[-1][0].release()
        call = kind(backend, spec, support, case, poisoning, reusable, results)
        repeat = call.run(timeout)
        if repeat.is_fatal:
            return repeat
        if repeat.ending is Ending.OUT_OF_MEMORY:
            return outcome
        outcome.incidents = outcome.incidents or repeat.incidents[:] or call.reuses_results_of(first)
        if not outcome.repeat and not _repeats(repeat, outcome):
            outcome.repeat = repeat
        call.results = {}
        runs.append((call, repeat))
    if not (support.guards and outcome.repeat):
        return outcome

    def again(poisoning: Poisoning) -> Outcome:
        return kind(backend, spec, support, case, poisoning).run(timeout)

    spoiling = list(strays.unwritten(runs, again))
    if not spoiling and strays.differ_grossly(outcome, [repeat for _, repeat in runs[1:]]):
        read = strays.stray_read(first, again)
        spoiling += [read] if read else []
    # The values are then the poison's, and would only tell the same fault again.
    return Outcome(Ending.MALFORMED, incidents=outcome.incidents + spoiling) if spoiling else outcome


def _repeats(second: Outcome, first: Outcome) -> bool:
    """A call that gave the same bits as an earlier one holds that one's arrays."""
    ours, theirs = second.results, first.results
    if second.ending is not Ending.RETURNED or len(ours) != len(theirs):
        return False
    if (first.elsewhere or second.elsewhere) and _later_rows(first) != _later_rows(second):
        return False
    return all(map(operator.is_, ours.values(), theirs.values()))


def _later_rows(outcome: Outcome) -> dict[str, list[bytes]]:
    return {name: [one.values.tobytes() for one in versions] for name, versions in outcome.elsewhere.items()}


def _inferred(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome:
    """Each inference's claim, and the shapes that the kernel really returns."""
    started = time.perf_counter()
    signal.setitimer(signal.ITIMER_REAL, timeout)
    claims = [claim for source in support.inferences if (claim := _claim(backend, spec, case, source))]
    signal.setitimer(signal.ITIMER_REAL, 0)
    outcome = Outcome(claims=claims)
    inplace = support.inplace is not None and (case.inplace or support.forward is None)
    form = support.form("forward", inplace)
    may_refuse = spec.may_refuse and call_of(spec, case).holds(spec.may_refuse)
    if case.check == "shape" and form and not form.lacks(spec, case) and not may_refuse:
        ran = KernelCall(backend, spec, support, replace(case, check="forward", inplace=inplace)).run(timeout)
        if ran.is_fatal:
            return ran
        if ran.ending is Ending.RETURNED:
            outcome.shapes = {key: array.shape for key, array in ran.outputs.items()}
        elif ran.ending is Ending.RAISED or not spec.has_shape_rule or not claims:
            outcome.detail = ran.detail
    outcome.seconds = time.perf_counter() - started
    return outcome


def _claim(backend: Backend, spec: Spec, case: Case, source: str) -> Claim | None:
    try:
        return backend.infer(spec, case, source)
    except (Exception, SystemExit) as error:
        said = one_line(backend.describe(error))
        is_declined = ending_of(backend, error) is Ending.UNSUPPORTED
        return Claim(source, declined=said) if is_declined else Claim(source, error=said)
