"""Judges the cases of one unit, and has their faults diagnosed."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import GRADIENT_CHECKS, Case
from opcheck.cases.support import Support
from opcheck.checks.judge import judge
from opcheck.checks.verdict import Fault, Verdict
from opcheck.diagnosis.causes import Causes, Learnt
from opcheck.diagnosis.trial import STOPPING
from opcheck.oracle.evaluation import Reference
from opcheck.results import Result
from opcheck.runner.batches import BATCH, outcomes
from opcheck.runner.kernel import Kernel
from opcheck.runner.tally import Tally

STOPPED_EARLY = "stopped early with this many findings; more may hide behind them"
_SMALL_CASE = 200_000  # elements
_PRINTED = "the kernel printed output, last: "


@dataclass
class Standing:
    """Where a unit stands. With it any worker can go on from there."""

    result: Result
    tally: Tally
    learnt: Learnt | None = None
    has_kernel: bool = False  # a case was run, and the backend did not decline the dtype
    is_stopped: bool = False

    @staticmethod
    def before(result: Result) -> "Standing":
        return Standing(result, Tally(result))


class Examiner:
    def __init__(
        self, kernel: Kernel, reference: Reference, support: Support, standing: Standing, shrinks: bool, fail_fast: bool
    ) -> None:
        self.kernel, self.reference, self.support, self.spec = kernel, reference, support, reference.spec
        self.standing, self.result, self.tally = standing, standing.result, standing.tally
        self.causes = Causes(kernel, reference, support, shrinks)
        if standing.learnt:
            self.causes.resume(standing.learnt)
        self._fail_fast = fail_fast
        self._warnings: dict[tuple[str, str], tuple[Case, Fault, Sequence[Case]]] = {}

    def explore(self, cases: Iterable[Case], batch: int = BATCH) -> None:
        again: deque[Case] = deque()
        standing, tally, causes = self.standing, self.tally, self.causes
        for case, outcome, history in outcomes(self.kernel, iter(cases), again, causes.runnable, self._settles, batch):
            if tally.only_scalar_forms and not case.scalars:
                self.result.declined += 1
                continue
            verdict = self.judge(case, outcome)
            tally.count(verdict)
            if outcome.ending is Ending.UNSUPPORTED and self.support.declines_by_dtype and not standing.has_kernel:
                if not self._has_forward_kernel(case):
                    return
                tally.only_scalar_forms = True
            standing.has_kernel = True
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
            if causes.is_full or (self._fail_fast and causes.has_new_failure):
                standing.is_stopped = True
                return

    def _settles(self, case: Case, outcome: Outcome) -> bool:
        """Counts a small forward case that plainly passes. A slow judgement would keep the kernel's output waiting."""
        if case.check != "forward" or outcome.ending is not Ending.RETURNED or self.tally.only_scalar_forms:
            return False
        if case.full_size > _SMALL_CASE or (verdict := self.judge(case, outcome)).faults or verdict.retry:
            return False
        self.tally.count(verdict)
        self.standing.has_kernel = True
        return True

    def judge(self, case: Case, outcome: Outcome) -> Verdict:
        for name in outcome.conventions:
            if name not in self.result.conventions:
                self.result.conventions.append(name)
        return judge(
            self.reference, self.support, case, outcome, lambda fault: not self.causes.unexplained(case, fault)
        )

    def diagnose(self, case: Case, verdict: Verdict, history: Sequence[Case]) -> None:
        for fault in verdict.faults:
            if fault.grade == "fail":
                self.causes.diagnose(case, fault, history)
            else:
                self._keep_worst(case, fault, history)

    def conclude(self, draws_cases: bool) -> None:
        # Warnings come last, when it is known which of them are the edge of a failure.
        for case, fault, history in self._warnings.values() if not self.standing.is_stopped else ():
            self.causes.diagnose(case, fault, history)
        self.result.findings = self.causes.findings()
        is_noted = any(note.startswith(_PRINTED) for note in self.result.notes)
        if self.kernel.choice.is_file and (printed := self.kernel.last_printed_line()) and not is_noted:
            self.tally.note(_PRINTED + printed)
        self.tally.conclude(draws_cases)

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
