"""Keeps one finding for each distinct cause within one op, check and dtype."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from opcheck.cases.case import Case, broken_rules, call_of, elements
from opcheck.cases.edits import without_elements
from opcheck.cases.files import case_to_json
from opcheck.cases.support import Support
from opcheck.core.arrays import Array, dtype_name, number_text
from opcheck.core.reaches import REACHES
from opcheck.core.results import Finding
from opcheck.judge.diagnosis.conditions import Condition, Test
from opcheck.judge.diagnosis.explanation import INTERMITTENT, Cause, explained
from opcheck.judge.diagnosis.hints import precision_hints
from opcheck.judge.diagnosis.reach import EDGE, EXTREME, ORDINARY, reach_of_case, reach_of_elements
from opcheck.judge.diagnosis.trial import Caller, Trial
from opcheck.judge.verdict import Fault
from opcheck.oracle.base import Oracle
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.judge.diagnosis.recorded import Recorded

MOST_FINDINGS = 5
_MOST_DIAGNOSES = 12
_STEADY_FAILURES = 12  # in a row, to tell a new fault from a recorded one that comes and goes
_READABLE_SIZE = 12
_ALSO_AT = {
    ORDINARY: "it also fails on ordinary values",
    EDGE: "its reach is edge, since it also fails at an infinity or an integer limit",
}


@dataclass(frozen=True)
class KnownCauses:
    """What is known of a unit's faults, in a form that can cross to another process."""

    causes: list[Cause]
    diagnoses: Counter[bool]
    recorded: list["Recorded"]
    seen: dict["Recorded", Cause]


class Causes:
    def __init__(
        self, kernel: Caller, oracle: Oracle, support: Support, shrinks: bool, fail_on: str = REACHES[-1]
    ) -> None:
        """A failure beyond the reach `fail_on` is reported as a warning."""
        self._kernel, self._oracle, self._support, self._shrinks = kernel, oracle, support, shrinks
        self._spec, self._fail_on = oracle.spec, REACHES.index(fail_on)
        self.largest_kept = math.inf  # as in `Settings`
        self._causes: list[Cause] = []
        self._diagnoses: Counter[bool] = Counter()  # by whether the fault was beyond `fail_on`
        self._recorded: list[Recorded] = []
        self._seen: dict[Recorded, Cause] = {}  # the recorded ones that showed in this run

    def known(self) -> KnownCauses:
        def portable(cause: Cause) -> Cause:
            return replace(cause, fault=replace(cause.fault, outside=None))

        seen = {recorded: portable(cause) for recorded, cause in self._seen.items()}
        return KnownCauses([portable(cause) for cause in self._causes], self._diagnoses, self._recorded, seen)

    def resume(self, known: KnownCauses) -> None:
        self._causes, self._diagnoses = list(known.causes), Counter(known.diagnoses)
        self._recorded, self._seen = list(known.recorded), dict(known.seen)

    @property
    def diagnoses(self) -> int:
        return self._diagnoses.total()

    def expect(self, recorded: "Recorded", fault: Fault | None) -> None:
        """Adds a known failure, with the fault that its saved case showed. It does not count towards the caps."""
        self._recorded.append(recorded)
        if fault:
            self._see(recorded, recorded.case, fault)

    def _see(self, recorded: "Recorded", case: Case, fault: Fault) -> None:
        if recorded not in self._seen:
            self._seen[recorded] = self._as_drawn(Cause(case, fault, set(recorded.subjects), recorded.condition))

    def _as_drawn(self, cause: Cause) -> Cause:
        """With the reach of a case that may hold unusual values which have no part in the fault."""
        cause.reach = cause.shown_reach = reach_of_elements(self._spec, cause.case, cause.fault)
        return cause

    def _is_demoted(self, fault: Fault, reach: int) -> bool:
        return reach > self._fail_on and fault.grade == "fail" and fault.kind not in ("crash", "timeout")

    def _is_capped(self, demoted: bool) -> bool:
        """Demoted failures have caps of their own, or they could end the search for one that counts."""
        found = sum(self._is_demoted(cause.fault, cause.reach) == demoted for cause in self._causes)
        return found >= MOST_FINDINGS or self._diagnoses[demoted] >= _MOST_DIAGNOSES

    @property
    def is_full(self) -> bool:
        return self._is_capped(demoted=False)

    @property
    def has_new_failure(self) -> bool:
        return any(c.fault.grade == "fail" and not self._is_demoted(c.fault, c.reach) for c in self._causes)

    @property
    def fails_anywhere(self) -> bool:
        """Whether some failure has no condition, so that it would explain every later one."""
        return any(c.fault.grade == "fail" and not (c.condition and c.condition.tests) for c in self._causes)

    def is_new(self, case: Case, fault: Fault) -> bool:
        """Whether some of a fault lies outside every record."""
        return self._outside(case, fault, self._excusing(case, fault, [])) is not None

    def findings(self) -> list[Finding]:
        new = [self._finding(cause, None) for cause in self._causes]
        new.sort(key=lambda finding: (finding.grade, finding.reach_rank))
        return new + [self._finding(cause, recorded.reason) for recorded, cause in self._seen.items()]

    def _finding(self, cause: Cause, known: str | None) -> Finding:
        fault, demoted = cause.fault, known is None and self._is_demoted(cause.fault, cause.reach)
        remarks = [*self._operands_at_fault(cause), *cause.remarks]
        remarks += [_ALSO_AT[cause.reach]] if cause.reach < cause.shown_reach else []
        remarks += [f"a failure, counted as a warning under --fail-on {REACHES[self._fail_on]}"] * demoted
        return Finding(
            kind=fault.kind,
            grade="warn" if demoted else fault.grade,
            message=fault.message,
            case=case_to_json(self._spec, cause.case, with_values=cause.case.size <= self.largest_kept),
            condition=str(cause.condition or "") or None,
            predicate=[test.to_json() for test in (cause.condition or Condition()).tests],
            subjects=sorted(filter(None, cause.subjects)),
            remarks=remarks,
            known=known,
            also_as=sorted((cause.kinds | ({"special"} if fault.has_special else set())) - {fault.kind}),
            established=self._shrinks and cause.condition is not None and INTERMITTENT not in cause.remarks,
            reach=REACHES[cause.reach],
            demoted=demoted,
            largest_error=float(f"{max(cause.error, fault.error):.3g}") if fault.wrong_numbers else None,
            traceback=fault.traceback or None,
        )

    def _operands_at_fault(self, cause: Cause) -> list[str]:
        """For a case too long to read, the values at the element that is wrong."""
        if cause.fault.element is None or max(array.size for array in cause.case.inputs.values()) <= _READABLE_SIZE:
            return []
        there = elements(self._spec, cause.case)
        values = (f"{key} = {number_text(v[cause.fault.element], dtype_name(v))}" for key, v in there.items())
        return [f"at that element {', '.join(values)}"]

    def _covered(self, case: Case, causes: Sequence["Cause | Recorded"]) -> Array:
        covered = np.zeros((), bool)
        for cause in causes:
            if cause.condition is not None:
                covered = covered | cause.condition.holds(self._spec, case)
        return np.asarray(covered)

    def unexplained(self, case: Case, fault: Fault) -> Fault | None:
        """What is left of a fault outside the known causes' conditions."""
        found = [cause for cause in self._causes if cause.concerns(fault)]
        rest = self._outside(case, fault, found)
        for cause in found:
            self._note_reach(cause, case, fault)
            if inside := _within(self._spec, case, fault, cause.condition):
                cause.error = max(cause.error, inside.error)
                cause.kinds |= {"special"} if inside.has_special else set()
        for cause in found if rest is None else ():
            if fault.kind not in cause.kinds and self._covered(case, [cause]).any():
                cause.kinds.add(fault.kind)
        # A record covers only its own kinds. With its elements excused, the next wrong one may be of another kind.
        used: list[Recorded] = []
        while rest and (more := self._excusing(case, rest, [*found, *used])):
            for recorded in more:
                if recorded not in self._seen and self._outside(case, fault, [recorded]) is None:
                    self._see(recorded, case, rest)
            used += more
            rest = self._outside(case, fault, [*found, *used])
        return rest

    def _excusing(self, case: Case, fault: Fault, settled: Sequence["Cause | Recorded"]) -> list["Recorded"]:
        """The records of such faults whose part of this one, outside the settled causes, is no worse than allowed."""
        records = [one for one in self._recorded if one not in settled and one.concerns(fault)]
        covered = self._covered(case, settled) if records else False
        parts = [(one, _within(self._spec, case, fault, one.condition, covered)) for one in records]
        return [one for one, part in parts if part and one.allows(part)]

    def _note_reach(self, cause: Cause, case: Case, fault: Fault) -> None:
        """A cause has the reach of the most ordinary failure that it explains."""
        if cause.reach == ORDINARY or fault.grade != cause.fault.grade or cause.condition is None:
            return
        # An element that another cause explains, or that has a NaN beside it, may be wrong for that reason alone.
        others = [other for other in self._causes if other is not cause and other.concerns(fault)]
        own = self._covered(case, [cause]) & ~self._covered(case, others)
        if fault.outside and cause.condition.tests and not any(test.name == "nan" for test in cause.condition.tests):
            own = own & ~Test("nan", tuple(self._spec.inputs_by_name)).holds(self._spec, case)
        if own.any():
            is_local = not any(test.anywhere for test in cause.condition.tests)
            given = self._spec, case, fault
            cause.reach = min(cause.reach, reach_of_elements(*given, own) if is_local else reach_of_case(*given))

    def _outside(self, case: Case, fault: Fault, causes: Sequence["Cause | Recorded"]) -> Fault | None:
        covered = self._covered(case, causes)
        if not covered.any():
            return fault
        if fault.outside is None or covered.ndim == 0:
            return None
        return fault.outside(covered)

    def runnable(self, case: Case, kinds: Sequence[str] = ("crash", "timeout")) -> Case | None:
        """The case without the elements that are known to stop the kernel; None if nothing is left of it."""
        if not self._causes and not self._seen:
            return case
        causes = [cause for cause in (*self._causes, *self._seen.values()) if cause.fault.kind in kinds]
        if case.check == "reject":
            # Unchecked input that is recorded to crash may instead spoil the heap, and kill an innocent call later.
            steady = [cause for cause in self._seen.values() if cause.condition is not None]
            fatal = {name for cause in steady if cause.fault.kind in ("crash", "timeout") for name in cause.subjects}
            return None if fatal and not fatal.isdisjoint(broken_rules(self._spec, case)) else case
        if not causes or not (covered := self._covered(case, causes)).any():
            return case
        if covered.all():
            return None
        shape = next(iter(call_of(self._spec, case).output_shapes().values()))
        cleaned = without_elements(self._spec, case, np.broadcast_to(covered, shape))
        return None if cleaned is None or self._covered(cleaned, causes).any() else cleaned

    def record(self, case: Case, fault: Fault) -> None:
        """A finding as it was seen, with no search for its condition."""
        self._causes.append(self._as_drawn(Cause(case, fault, {fault.subject}, None)))

    def diagnose(self, case: Case, fault: Fault, history: Sequence[Case]) -> None:
        """Explains as much of a fault as there are causes for, up to the caps."""
        # Shrinking meets other failing cases. Each must lie within some condition too, or "only when" would be false.
        waiting = deque([(case, fault, history)])
        while waiting and not self.is_full:
            case, fault, history = waiting.popleft()
            if (rest := self.unexplained(case, fault)) and (others := self._diagnosed(case, rest, history)):
                waiting.appendleft((case, rest, history))
                if rest.grade == "fail":  # errors at the edge of the budget come and go, and would each get a cause
                    waiting.extend((other, its_fault, ()) for other, its_fault in others if other is not case)

    def diagnose_once(self, case: Case, fault: Fault, history: Sequence[Case]) -> None:
        """For a caller that wants only the first cause."""
        self._diagnosed(case, fault, history)

    def _diagnosed(self, case: Case, fault: Fault, history: Sequence[Case]) -> list[tuple[Case, Fault]]:
        """Adds one cause. If that has a condition, returns the failing cases that were met on the way."""
        demoted = self._fail_on < EXTREME and self._is_demoted(fault, reach_of_elements(self._spec, case, fault))
        if demoted and self._is_capped(demoted):
            return []
        # A record without a condition covers only failures that come and go. One that repeats is new.
        intermittent = next((one for one in self._recorded if one.condition is None and one.concerns(fault)), None)
        if intermittent and (case.after or not self._is_steady(case, fault)):
            self._diagnoses[demoted] += fault.kind == "timeout"  # nothing else bounds the waiting
            self._see(intermittent, case, fault)
            return []
        self._diagnoses[demoted] += 1
        if not self._shrinks:
            self._add(self._as_drawn(Cause(case, fault, {fault.subject}, Condition())))
            return []
        trial = Trial(self._kernel, self._oracle, self._support, fault, self.unexplained)
        cause = explained(trial, case, fault, history)
        if intermittent and (cause.condition is None or cause.fault.kind == "nondeterminism"):
            self._see(intermittent, case, fault)
            return []
        cause.remarks += precision_hints(trial, case, cause)
        self._add(cause)
        return [(case, fault), *reversed(trial.evidence)] if cause.condition is not None else []

    def _is_steady(self, case: Case, fault: Fault) -> bool:
        trial = Trial(self._kernel, self._oracle, self._support, fault, self.unexplained)
        turns = range(_STEADY_FAILURES)
        return fault.kind != "nondeterminism" and all(trial.fault(case, fresh=turn == 0) for turn in turns)

    def _joined(self, old: Cause, new: Cause) -> Condition | None:
        assert old.condition is not None
        assert new.condition is not None
        wider = old.condition.widened(new.condition, old.fault.near_miss and new.fault.near_miss)
        if wider is None or wider.tests or not (old.condition.tests and new.condition.tests):
            return wider
        # They share no test, though plain inputs pass. They are one cause if both need values with many digits.
        digits = Condition((Test("fraction", self._spec.data_inputs, anywhere=not self._spec.elementwise),))
        return digits if all(digits.holds(self._spec, cause.case).any() for cause in (old, new)) else None

    def _add(self, new: Cause) -> None:
        alike = [c for c in self._causes if c.fault.family == new.fault.family and c.fault.grade == new.fault.grade]
        for old in alike:
            related = bool(old.subjects & new.subjects)
            if old.condition is None or new.condition is None:
                if related and old.condition is new.condition:
                    old.reach = min(old.reach, new.reach)
                    return
            elif (wider := self._joined(old, new)) and (related or (wider.tests and new.fault.wrong_numbers)):
                old.condition, old.subjects = wider, old.subjects | new.subjects
                old.kinds |= {old.fault.kind, new.fault.kind, *new.kinds}
                old.error = max(old.error, old.fault.error, new.fault.error)
                if new.shown_reach < old.shown_reach:
                    old.case, old.fault, old.remarks, old.shown_reach = (
                        new.case,
                        new.fault,
                        new.remarks,
                        new.shown_reach,
                    )
                old.reach = min(old.reach, new.reach)
                new = old
                break
        # A later, wider condition may explain what looked like a cause of its own.
        others = [old for old in self._causes if old is not new]
        within = [old for old in others if new.concerns(old.fault) and not self._outside(old.case, old.fault, [new])]
        new.reach = min([new.reach, *(old.reach for old in within if old.fault.grade == new.fault.grade)])
        new.error = max([new.error, *(max(old.error, old.fault.error) for old in within)])
        self._causes = [*(old for old in others if old not in within), new]


def _within(
    spec: Spec, case: Case, fault: Fault, condition: Condition | None, but: Array | bool = False
) -> Fault | None:
    """The part of a fault that meets a condition, `but` for some elements."""
    holds = condition.holds(spec, case) if condition is not None else np.zeros((), bool)
    if not holds.any():
        return None
    left_out = np.asarray(~holds | but)
    return fault if fault.outside is None or left_out.ndim == 0 else fault.outside(left_out)
