"""Judges the cases that a unit is given: saved ones, those of known failures, and regressions."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from opcheck.cases.case import GRADIENT_CHECKS, Case
from opcheck.cases.generate import Generator
from opcheck.checks.verdict import Verdict
from opcheck.runner.examiner import Examiner

if TYPE_CHECKING:
    from opcheck.diagnosis.recorded import Recorded

_REPLAYS = 10
_CHANCES = 30  # replays of a known failure that has no condition


class Replays:
    def __init__(self, examiner: Examiner, known: Sequence["Recorded"], check: str, dtype: str, seed: int) -> None:
        self._examiner, self._known, self._aim = examiner, known, (check, dtype, seed)
        self.spec, self.support, self.kernel = examiner.spec, examiner.support, examiner.kernel
        self.tally, self.causes = examiner.tally, examiner.causes

    def saved(self, cases: Sequence[Case]) -> None:
        for saved in cases:
            case, verdict = self._replayed(saved)
            self.tally.count(verdict)
            for fault in verdict.faults:
                self.causes.record(case, fault)

    def known(self) -> None:
        """Each record whose case still fails goes on to explain the failures within its condition."""
        replays = []
        for recorded in self._known:
            turns = _CHANCES if recorded.condition is None else _REPLAYS
            case, verdict = self._replayed(recorded.case, turns, hangs="timeout" in recorded.kinds)
            replays.append((case, verdict))
            fault = next(filter(recorded.is_shown_by, verdict.faults), None)
            if fault or recorded.may_pass:
                self.causes.expect(recorded, fault)
            else:
                self._examiner.result.stale.append(recorded.line)
        for case, verdict in replays:
            self.tally.count(verdict)
            self._examiner.diagnose(case, verdict, ())

    def regressions(self, cases: Sequence[tuple[str, Case]]) -> None:
        for name, saved in cases:
            if not (runnable := self.causes.runnable(saved)):
                continue
            case, verdict = self._replayed(runnable)
            self.tally.count(verdict)
            if verdict.declined is not None:
                self.tally.note(f"the regression case {name} was not run: {verdict.declined}")
            elif any(fault.grade == "fail" and self.causes.is_new(case, fault) for fault in verdict.faults):
                self.tally.note(f"the regression case {name} fails")
            self._examiner.diagnose(case, verdict, ())

    def _replayed(self, saved: Case, turns: int = _REPLAYS, hangs: bool = False) -> tuple[Case, Verdict]:
        case = self.support.adapted(self.spec, saved)
        case = self._filler.with_upstream(case) if case.check in GRADIENT_CHECKS else case
        form = self.support.form(case.check, case.inplace)
        if lacking := form.lacks(self.spec, case) if form else ["this call form"]:
            return case, Verdict(judged=False, declined=f"the kernel does not take {', '.join(lacking)}")
        if limit := self.support.limits.refusal(self.spec, case):
            return case, Verdict(judged=False, declined=f"the case breaks the kernel's limits: {limit}")
        if self.kernel.restarts_cheaply:
            self.kernel.restart()
        # Several times, because a case may have been saved for failing now and then.
        for _ in range(1 if case.after else turns):
            # A hang that is expected does not get the longer limit of a first call.
            verdict = self._examiner.judge(case, self.kernel.call(case, self.kernel.timeout if hangs else None))
            while verdict.retry:
                verdict = self._examiner.judge(verdict.retry, self.kernel.call(verdict.retry))
            if verdict.faults or (self.kernel.slowest > 0.1 and not self._known):
                break
        # A saved case that rightly ends in an error or in any value has shown that the process survives it.
        verdict.judged = verdict.declined is None
        return case, verdict

    @cached_property
    def _filler(self) -> Generator:
        """Draws what saved cases lack."""
        return Generator(self.spec, self.support, *self._aim)
