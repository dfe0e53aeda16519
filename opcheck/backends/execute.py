"""Calls the kernel for one case, once or several times, and compares the calls. Runs in the kernel's process."""

import operator
import signal
import time
import zlib
from collections.abc import Sequence
from dataclasses import replace

from opcheck.backends import out_of_bounds
from opcheck.backends.base import Backend
from opcheck.backends.call import KernelCall, Poisoning, ending_of
from opcheck.backends.outcome import Claim, Ending, Outcome
from opcheck.backends.placement import HIGH, LOW
from opcheck.cases.case import Case, call_of
from opcheck.cases.compilations import signature
from opcheck.cases.support import Support
from opcheck.cases.tensor_json import MOST_ELEMENTS
from opcheck.core.errors import one_line
from opcheck.spec.model import Spec

_REPEAT_POISONINGS = Poisoning(HIGH), Poisoning(LOW)
_LONG = 2**12  # elements; from here a kernel may split its work among threads, which can race


def needs_second_call(support: Support, case: Case) -> bool:
    """A second call shows a result that varies or is handed out again, and which poison a result depends on.

    One small case in eight gets it, and every other long one. The choice follows from the first input's values, so
    it differs from seed to seed but not between runs.
    """
    if support.guards or support.buffers or case.declared or case.repeated or case.seed or case.calls:
        return True
    if not case.inputs:
        return True
    first = next(iter(case.inputs.values()))
    if case.size >= _LONG:
        return zlib.crc32(first.flat[:64].tobytes()) % 2 == 0
    return zlib.crc32(first.tobytes()) % 8 == 0


def share_graph(backend: Backend, spec: Spec, support: Support, cases: Sequence[Case], timeout: float) -> Outcome:
    """Compiles the cases' calls as one graph. The outcome says only whether that worked."""
    assert backend.graphs is not None
    try:
        with backend.graphs.sharing():
            for case in {signature(case): case for case in reversed(cases)}.values():
                KernelCall(backend, spec, support, case).run(timeout)
            signal.setitimer(signal.ITIMER_REAL, timeout)
    except Exception as error:
        return Outcome(ending_of(backend, error), one_line(backend.describe(error)))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return Outcome()


def execute_once(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome:
    return KernelCall(backend, spec, support, case).run(timeout)


def execute(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome:
    if case.reported_check == "shape":
        return _inferred(backend, spec, support, case, timeout)
    if spec.is_random:
        from opcheck.backends.sampling import sampled

        return sampled(backend, spec, support, case, timeout)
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

    spoiling = list(out_of_bounds.unwritten(runs, again))
    if not spoiling and out_of_bounds.differ_grossly(outcome, [repeat for _, repeat in runs[1:]]):
        read = out_of_bounds.outside_read(first, again)
        spoiling += [read] if read else []
    # The values then come from the poison, and judging them would report the same fault twice.
    return Outcome(Ending.MALFORMED, incidents=outcome.incidents + spoiling) if spoiling else outcome


def _repeats(second: Outcome, first: Outcome) -> bool:
    """Whether the results are the same. `KernelCall` reuses the earlier arrays if so, so identity is enough."""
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
    may_refuse = spec.shape_rules.may_refuse and call_of(spec, case).holds(spec.shape_rules.may_refuse)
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
