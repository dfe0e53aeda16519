"""Judges the cases of one unit, and has their faults diagnosed."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import GRADIENT_CHECKS, Case
from opcheck.cases.support import Support
from opcheck.core.arrays import dtype_name
from opcheck.core.results import Result
from opcheck.engine.batches import Screening, answers
from opcheck.engine.kernel import Kernel
from opcheck.engine.tally import Tally
from opcheck.judge.diagnosis.causes import Causes, KnownCauses
from opcheck.judge.diagnosis.slowness import is_only_slow
from opcheck.judge.diagnosis.trial import STOPPING
from opcheck.judge.dispatch import judge
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.base import Oracle
from opcheck.spec.patterns import NO_PATTERN

STOPPED_EARLY = "stopped early with this many findings; more may hide behind them"
_MOST_ACCEPTED_SHAPES = 64
_LONG_CASE = 1000  # elements
_SLOW_SHARE = 1 / 40  # of the time limit: the longest cases have some 20 times the elements of the others
_TOO_SLOW = "a long case was not judged: shorter ones show that the kernel needs more time for it; raise --timeout"
_PRINTED = "the kernel printed output, last: "


@dataclass
class UnitState:
    """What a unit has found so far. Any worker can continue the unit from it."""

    result: Result
    tally: Tally
    known_causes: KnownCauses | None = None
    has_kernel: bool = False  # a case was run, and the backend did not decline the dtype
    is_stopped: bool = False

    @staticmethod
    def before(result: Result) -> "UnitState":
        return UnitState(result, Tally(result))


class Examiner:
    def __init__(
        self, kernel: Kernel, oracle: Oracle, support: Support, state: UnitState, causes: Causes, fail_fast: bool
    ) -> None:
        self.kernel, self.oracle, self.support, self.spec = kernel, oracle, support, oracle.spec
        self.state, self.result, self.tally = state, state.result, state.tally
        self.causes = causes
        if state.known_causes:
            self.causes.resume(state.known_causes)
        self._fail_fast, self._slow_calls = fail_fast, 0
        self._warnings: dict[tuple[str, str], tuple[Case, Fault, Sequence[Case]]] = {}
        self.ends_at_plain_failure = False
        self._no_verdict = ""  # why, if the runtime cannot be trusted

    @property
    def is_slow(self) -> bool:
        """Whether much longer cases would pass the time limit. One slow call may be the machine's doing."""
        return self._slow_calls > 2 and self.kernel.choice.is_file and not self.support.few_shapes

    def explore(self, cases: Iterable[Case], batch: int | None = None) -> None:
        again: deque[Case] = deque()
        state, tally, causes = self.state, self.tally, self.causes
        answered = answers(
            self.kernel, iter(cases), again, causes.runnable, Screening(self.oracle, self.support), batch
        )
        for case, outcome, passed, history, shared in answered:
            if tally.only_scalar_forms and not case.scalars:
                self.result.declined += 1
                continue
            if outcome.ending is Ending.TIMEOUT and is_only_slow(self.kernel, self.spec, self.support, case):
                tally.note(_TOO_SLOW)
                continue
            self._slow_calls += outcome.seconds > _SLOW_SHARE * self.kernel.timeout and case.size > _LONG_CASE
            verdict = self.judge(case, outcome, passed)
            if shared and any(causes.unexplained(case, fault) for fault in verdict.faults):
                outcome, verdict = self._alone(case, verdict)
            if self._is_unreliable(case, verdict):
                return
            tally.count(verdict)
            if tally.acceptance:
                tally.acceptance.add(case, verdict.declined is not None)
            if verdict.elements and self.result.declined and len(tally.accepted_shapes) < _MOST_ACCEPTED_SHAPES:
                tally.accepted_shapes[tuple(case.shapes.items())] = None
            if outcome.ending is Ending.UNSUPPORTED and self.support.declines_by_dtype and not state.has_kernel:
                # A call that no pattern takes never reached the framework, so it says nothing about the dtype.
                if self.result.declined < self.support.dtype_trials or NO_PATTERN in outcome.detail:
                    continue
                if not self._has_forward_kernel(case):
                    return
                tally.only_scalar_forms = True
            state.has_kernel = True
            if not verdict.faults and not verdict.retry:
                continue
            self.diagnose(case, verdict, list(history))
            if verdict.retry:
                again.append(verdict.retry)
            elif any(fault.kind in STOPPING for fault in verdict.faults):
                rest = causes.runnable(case, STOPPING)
                again.extend([rest] if rest and rest is not case else [])
            if causes.is_full:
                tally.note(STOPPED_EARLY)
            may_stop = self._fail_fast or (self.ends_at_plain_failure and causes.fails_anywhere)
            if causes.is_full or (may_stop and causes.has_new_failure):
                state.is_stopped = True
                return

    def judge(self, case: Case, outcome: Outcome, passed: Verdict | None = None) -> Verdict:
        """`passed` is the verdict, where the case is known to pass."""
        for name in outcome.conventions:
            if name not in self.result.conventions:
                self.result.conventions.append(name)
        if outcome.observed and self.result.ran is None and (ran := outcome.observed.get("ran")):
            self.result.ran = ran
            self.result.notes += outcome.observed["notes"]
        if passed:
            return passed
        return judge(self.oracle, self.support, case, outcome, lambda fault: not self.causes.unexplained(case, fault))

    def diagnose(self, case: Case, verdict: Verdict, history: Sequence[Case]) -> None:
        for fault in verdict.faults:
            if fault.grade == "fail":
                self.causes.diagnose(case, fault, history)
            else:
                self._keep_worst(case, fault, history)

    def conclude(self, draws_cases: bool) -> None:
        # Warnings are diagnosed last, because the cause of a failure may explain them too.
        for case, fault, history in self._warnings.values() if not self.state.is_stopped else ():
            self.causes.diagnose(case, fault, history)
        self.result.findings = self.causes.findings()
        is_noted = any(note.startswith(_PRINTED) for note in self.result.notes)
        if self.kernel.choice.is_file and (printed := self.kernel.last_printed_line()) and not is_noted:
            self.tally.note(_PRINTED + printed)
        self.tally.conclude(draws_cases)
        if self._no_verdict and self.result.status != "fail":
            self.result.status, self.result.notes = "inconclusive", [self._no_verdict]

    def _alone(self, case: Case, shared: Verdict) -> tuple[Outcome, Verdict]:
        """In a graph with other cases a fault may be theirs, and the saved case would not replay it."""
        verdict = self.judge(case, outcome := self.kernel.call(case))
        if not verdict.faults and any(fault.grade == "fail" for fault in shared.faults):
            self.tally.note(f"a case passed alone, but not in one graph with others: {shared.faults[0].message}")
        return outcome, verdict

    def _is_unreliable(self, case: Case, verdict: Verdict) -> bool:
        """Whether the values are wrong in a dtype that the runtime itself gets wrong. The unit then has no verdict."""
        if self.support.unreliable and any(fault.wrong_numbers and fault.kind != "memory" for fault in verdict.faults):
            reasons = (self.support.unreliable.get(dtype_name(array)) for array in case.inputs.values())
            self._no_verdict = next(filter(None, reasons), self._no_verdict)
        return bool(self._no_verdict)

    def _has_forward_kernel(self, declined: Case) -> bool:
        """A backward that is missing for tensors may exist for a Python number, which has kernels of its own."""
        if declined.check not in GRADIENT_CHECKS or not self.support.scalar_operands:
            return False
        forward = replace(declined, check="forward", upstream={}, directions={})
        return self.kernel.call(forward).ending is not Ending.UNSUPPORTED

    def _keep_worst(self, case: Case, fault: Fault, history: Sequence[Case]) -> None:
        rest = self.causes.unexplained(case, fault)
        worst = self._warnings.get(key := (fault.family, fault.subject))
        if rest and (worst is None or rest.severity > worst[1].severity):
            self._warnings[key] = case, rest, history
