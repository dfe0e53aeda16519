"""Judges the cases that a unit is given: saved ones, those of known failures, and regressions."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import GRADIENT_CHECKS, Case
from opcheck.cases.generate import Generator
from opcheck.cases.source import Source
from opcheck.cases.support import Support
from opcheck.engine.examiner import Examiner
from opcheck.judge.diagnosis.conditions import Condition
from opcheck.judge.verdict import Verdict
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.judge.diagnosis.recorded import Recorded

REPLAYS = 10
_CHANCES = 30  # replays of a known failure that has no condition


class Replayed(NamedTuple):
    case: Case  # in the nearest call form that the kernel has
    verdict: Verdict
    called: Case  # the same, or without the undefined elements that the kernel rightly refused
    outcome: Outcome
    tries: int


def untaken(spec: Spec, support: Support, case: Case) -> str | None:
    """A message, if the kernel lacks the case's call form or one of its arguments."""
    form = support.form(case.check, case.inplace)
    lacking = form.lacks(spec, case) if form else ["this call form"]
    return f"the kernel does not take {', '.join(lacking)}" if lacking else None


class Replays:
    def __init__(self, examiner: Examiner, known: Sequence["Recorded"], check: str, dtype: str, seed: int) -> None:
        self.examiner, self._known, self._aim = examiner, known, (check, dtype, seed)
        self.spec, self.support, self.kernel = examiner.spec, examiner.support, examiner.kernel
        self.tally, self.causes = examiner.tally, examiner.causes

    def saved(self, cases: Sequence[Case]) -> None:
        for saved in cases:
            case, verdict, *_ = self.replay(saved)
            self.tally.count(verdict)
            for fault in verdict.faults:
                self.causes.record(case, fault)

    def known(self, source: Source) -> None:
        """A known failure whose case still fails will cover the failures that meet its condition."""
        replays = []
        # Those that stop the kernel come first, so that comparing the others' answers can avoid their inputs.
        for recorded in sorted(self._known, key=lambda recorded: recorded.answers is not None):
            turns = _CHANCES if recorded.condition is None else REPLAYS
            case, verdict, *_ = self.replay(recorded.case, turns, hangs="timeout" in recorded.kinds)
            replays.append((case, verdict))
            fault = next(filter(recorded.is_shown_by, verdict.faults), None)
            if recorded.may_pass or (fault and not self._has_other_answers(recorded, source)):
                self.causes.expect(recorded.bounded_by(fault), fault)
            else:
                self.examiner.result.stale.append(recorded.line)
        for case, verdict in replays:
            self.tally.count(verdict)
            self.examiner.diagnose(case, verdict, ())

    def _has_other_answers(self, recorded: "Recorded", source: Source) -> bool:
        if recorded.answers is None:
            return False
        from opcheck.engine.answers import Answers

        answers = Answers(self.examiner, source, *self._aim[:2])
        changed = answers.have_changed(recorded.condition or Condition(), recorded.subjects, recorded.answers)
        if changed is None:
            self.tally.note(
                "a known failure's `answers` were not compared: they are for other inputs or another release"
            )
        return bool(changed)

    def regressions(self, cases: Sequence[tuple[str, Case]]) -> None:
        for name, saved in cases:
            if not (runnable := self.causes.runnable(saved)):
                continue
            case, verdict, *_ = self.replay(runnable)
            self.tally.count(verdict)
            if verdict.declined is not None:
                self.tally.note(f"the regression case {name} was not run: {verdict.declined}")
            elif any(fault.grade == "fail" and self.causes.is_new(case, fault) for fault in verdict.faults):
                self.tally.note(f"the regression case {name} fails")
            self.examiner.diagnose(case, verdict, ())

    def replay(self, saved: Case, turns: int = REPLAYS, hangs: bool = False) -> Replayed:
        """Calls the kernel up to `turns` times, because a case may have been saved for failing now and then."""
        case = self.support.adapted(self.spec, saved)
        case = self._filler.with_upstream(case) if case.check in GRADIENT_CHECKS else case
        reason = untaken(self.spec, self.support, case)
        if not reason and (limit := self.support.limits.refusal(self.spec, case)):
            reason = f"the case breaks the kernel's limits: {limit}"
        if reason:
            return Replayed(case, Verdict(judged=False, declined=reason), case, Outcome(Ending.UNSUPPORTED, reason), 0)
        if self.kernel.restarts_cheaply:
            self.kernel.restart()
        for tries in range(1, 1 + (1 if case.after else turns)):  # noqa: B007
            # A hang that is expected does not get the longer limit of a first call.
            called, outcome = case, self.kernel.call(case, self.kernel.timeout if hangs else None)
            while (verdict := self.examiner.judge(called, outcome)).retry:
                called, outcome = verdict.retry, self.kernel.call(verdict.retry)
            if verdict.faults or (self.kernel.slowest > 0.1 and not self._known):
                break
        # Even if no value could be judged, the case counts: it has shown that the process survives it.
        verdict.judged = verdict.declined is None
        return Replayed(case, verdict, called, outcome, tries)

    @cached_property
    def _filler(self) -> Generator:
        """Draws the upstream gradients that a typed case may leave out."""
        return Generator(self.spec, self.support, *self._aim)
