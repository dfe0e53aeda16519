"""Keeps one finding for each distinct cause within one op, check and dtype."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from opcheck.arrays import Array, dtype_name, number_text
from opcheck.cases.case import Case, broken_rules, call_of, elements
from opcheck.cases.edits import without_elements
from opcheck.cases.files import case_to_json
from opcheck.cases.support import Support
from opcheck.checks.verdict import Fault
from opcheck.diagnosis.conditions import Condition, Test
from opcheck.diagnosis.trial import STOPPING, Caller, Trial
from opcheck.oracle.evaluation import Reference
from opcheck.results import Finding

if TYPE_CHECKING:
    from opcheck.diagnosis.recorded import Recorded

MOST_FINDINGS = 5
_MOST_DIAGNOSES = 12
_CONFIRMATIONS = 4
_STEADY_FAILURES = 12  # in a row, to tell a new fault from a recorded one that comes and goes
_READABLE_SIZE = 12
_SHRINK_CALLS, _SHRINK_SECONDS = 400, 20.0
_LARGEST_CALLS = 6  # that shrinking may take the time of, however long they are
_PROBE_CALLS, _PROBE_SECONDS = 60, 10.0
_HISTORY_CALLS, _HISTORY_SECONDS = 24, 10.0
INTERMITTENT = "intermittent: it does not fail every time, so this is the original case"
AFTER_EARLIER_CALLS = "it fails only after earlier calls in the same process, which the case holds"


@dataclass
class Cause:
    case: Case
    fault: Fault
    subjects: set[str]
    condition: Condition | None  # None where it could not be established
    remarks: list[str] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)  # of the faults that it has explained

    def concerns(self, fault: Fault) -> bool:
        as_grave = self.fault.grade == "fail" or fault.grade == "warn"
        return as_grave and self.fault.family == fault.family and fault.subject in self.subjects


@dataclass(frozen=True)
class Learnt:
    """What is known of a unit's faults, in a form that can cross to another process."""

    causes: list[Cause]
    diagnoses: int
    recorded: list["Recorded"]
    seen: dict["Recorded", Cause]


class Causes:
    def __init__(self, kernel: Caller, reference: Reference, support: Support, shrinks: bool) -> None:
        self._kernel, self._reference, self._support, self._shrinks = kernel, reference, support, shrinks
        self._spec = reference.spec
        self._causes: list[Cause] = []
        self._diagnoses = 0
        self._recorded: list[Recorded] = []
        self._seen: dict[Recorded, Cause] = {}  # the recorded ones that showed in this run

    def learnt(self) -> Learnt:
        def portable(cause: Cause) -> Cause:
            return replace(cause, fault=replace(cause.fault, outside=None))

        seen = {recorded: portable(cause) for recorded, cause in self._seen.items()}
        return Learnt([portable(cause) for cause in self._causes], self._diagnoses, self._recorded, seen)

    def resume(self, learnt: Learnt) -> None:
        self._causes, self._diagnoses = list(learnt.causes), learnt.diagnoses
        self._recorded, self._seen = list(learnt.recorded), dict(learnt.seen)

    @property
    def diagnoses(self) -> int:
        return self._diagnoses

    def expect(self, recorded: "Recorded", fault: Fault | None) -> None:
        """A known failure, with what its saved case showed. It explains faults, and counts towards no cap."""
        self._recorded.append(recorded)
        if fault:
            self._see(recorded, recorded.case, fault)

    def _see(self, recorded: "Recorded", case: Case, fault: Fault) -> None:
        self._seen.setdefault(recorded, Cause(case, fault, set(recorded.subjects), recorded.condition))

    @property
    def is_full(self) -> bool:
        return len(self._causes) >= MOST_FINDINGS or self._diagnoses >= _MOST_DIAGNOSES

    @property
    def has_new_failure(self) -> bool:
        return any(cause.fault.grade == "fail" for cause in self._causes)

    @property
    def fails_anywhere(self) -> bool:
        """Whether a failure has no condition, outside of which another could be told from it."""
        return any(c.fault.grade == "fail" and not (c.condition and c.condition.tests) for c in self._causes)

    def is_new(self, case: Case, fault: Fault) -> bool:
        """Whether some of a fault lies outside every record."""
        return self._outside(case, fault, [one for one in self._recorded if one.concerns(fault)]) is not None

    def findings(self) -> list[Finding]:
        new = [(cause, None) for cause in sorted(self._causes, key=lambda cause: cause.fault.grade)]
        known = [(cause, recorded.reason) for recorded, cause in self._seen.items()]
        return [
            Finding(
                kind=cause.fault.kind,
                grade=cause.fault.grade,
                message=cause.fault.message,
                case=case_to_json(self._spec, cause.case),
                condition=str(cause.condition or "") or None,
                predicate=[test.to_json() for test in (cause.condition or Condition()).tests],
                subjects=sorted(filter(None, cause.subjects)),
                remarks=[*self._operands_at_fault(cause), *cause.remarks],
                known=reason,
                also_as=sorted(cause.kinds - {cause.fault.kind}),
                established=self._shrinks and cause.condition is not None and INTERMITTENT not in cause.remarks,
            )
            for cause, reason in (*new, *known)
        ]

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
        for cause in found if rest is None else ():
            if fault.kind not in cause.kinds and self._covered(case, [cause]).any():
                cause.kinds.add(fault.kind)
        # A record covers its own kinds only, and each element that is excused may uncover one of another kind.
        used: list[Recorded] = []
        while rest and (more := [one for one in self._recorded if one not in used and one.concerns(rest)]):
            for recorded in more:
                if recorded not in self._seen and self._outside(case, fault, [recorded]) is None:
                    self._see(recorded, case, rest)
            used += more
            rest = self._outside(case, fault, [*found, *used])
        return rest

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
        self._causes.append(Cause(case, fault, {fault.subject}, None))

    def diagnose(self, case: Case, fault: Fault, history: Sequence[Case]) -> None:
        """Explains as much of a fault as there are causes for, up to the caps."""
        rest = self.unexplained(case, fault)
        while rest and not self.is_full:
            # A record without a condition covers only what is as elusive: a steady failure is new.
            elusive = next((one for one in self._recorded if one.condition is None and one.concerns(rest)), None)
            if elusive and (case.after or not self._is_steady(case, rest)):
                self._diagnoses += rest.kind == "timeout"  # nothing else bounds the waiting
                self._see(elusive, case, rest)
                return
            self._diagnoses += 1
            if not self._shrinks:
                self._add(Cause(case, rest, {rest.subject}, Condition()))
                return
            cause = self._explain(case, rest, history)
            if elusive and (cause.condition is None or cause.fault.kind == "nondeterminism"):
                self._see(elusive, case, rest)
                return
            self._add(cause)
            rest = self.unexplained(case, rest) if cause.condition is not None else None

    def _is_steady(self, case: Case, fault: Fault) -> bool:
        trial = Trial(self._kernel, self._reference, self._support, fault, self.unexplained)
        turns = range(_STEADY_FAILURES)
        return fault.kind != "nondeterminism" and all(trial.fault(case, fresh=turn == 0) for turn in turns)

    def _explain(self, case: Case, fault: Fault, history: Sequence[Case]) -> Cause:
        # A run in which nothing fails starts faster without these.
        from opcheck.diagnosis.probing import Probes
        from opcheck.diagnosis.shrink import shrink

        trial = Trial(self._kernel, self._reference, self._support, fault, self.unexplained)
        subjects = {fault.subject}
        if fault.kind == "nondeterminism":
            return Cause(case, fault, subjects, Condition(), [INTERMITTENT])
        if case.after:  # a saved case, of which no condition on this call alone would be true
            return Cause(case, fault, subjects, None, [AFTER_EARLIER_CALLS])
        if case.repeated:
            return self._explain_repeated(trial, case, fault)
        repeats = self._repeats(trial, case)
        if not any(repeats) and (primed := self._after_earlier_calls(trial, case, history)):
            return Cause(*primed, subjects, None, [AFTER_EARLIER_CALLS])
        if not all(repeats):
            return Cause(case, _as_intermittent(fault), subjects, None, [INTERMITTENT])
        trial.allow(_SHRINK_CALLS, _SHRINK_SECONDS)
        small, small_fault = shrink(trial, case, fault)
        stopped_early = trial.is_spent
        if fault.kind == "timeout" and not self._kernel.slowest:
            # No call has ever returned, so nothing tells a hang from a slow start.
            return Cause(case, fault, subjects, Condition())
        if not all(self._repeats(trial, small, patient=True)):
            return Cause(case, fault, subjects, None, ["no smaller case failed reliably, so this is the original"])
        if fault.kind not in STOPPING and not case.declared:  # each inference has rules of its own
            subjects |= {other.subject for other in trial.faults(small) if other.grade == fault.grade}
        trial.allow(_PROBE_CALLS, _PROBE_SECONDS)
        condition = Condition() if case.check == "reject" else Probes(trial, small, small_fault).condition()
        remarks = ["shrinking was cut short, so the condition may be too narrow"] if stopped_early else []
        return Cause(small, small_fault, subjects, condition, remarks)

    def _explain_repeated(self, trial: Trial, case: Case, fault: Fault) -> Cause:
        from opcheck.cases.repetition import extent, once
        from opcheck.diagnosis.fewer_rows import fewest_rows

        if small_fault := trial.fault(once(case), fresh=True):
            return self._explain(once(case), small_fault, ())
        trial.allow(_SHRINK_CALLS, max(_SHRINK_SECONDS, _LARGEST_CALLS * self._kernel.slowest))
        small, small_fault, passing = fewest_rows(trial, case, fault)
        if small is case and not trial.fault(case, fresh=True, patient=True):
            return Cause(case, _as_intermittent(fault), {fault.subject}, None, [INTERMITTENT])
        condition = Condition((Test("size", value=extent(self._spec, small)),))
        return Cause(small, small_fault, {fault.subject}, condition, [f"a case of {passing} elements passed"])

    def _repeats(self, trial: Trial, case: Case, patient: bool = False) -> list[bool]:
        """Whether the case fails in a fresh process, and again after that."""
        costly = trial.target.kind == "timeout" or (trial.target.kind == "crash" and not self._kernel.restarts_cheaply)
        turns = range(1 if costly else _CONFIRMATIONS)
        return [trial.fault(case, fresh=turn == 0, patient=patient) is not None for turn in turns]

    def _after_earlier_calls(self, trial: Trial, case: Case, history: Sequence[Case]) -> tuple[Case, Fault] | None:
        def attempt(earlier: Sequence[Case]) -> tuple[Case, Fault] | None:
            primed = replace(case, after=tuple(earlier))
            fault = trial.fault(primed) if earlier else None
            return (primed, fault) if fault and all(trial.fault(primed) for _ in range(2)) else None

        trial.allow(_HISTORY_CALLS, _HISTORY_SECONDS)
        same_shapes = [earlier for earlier in history if earlier.shapes == case.shapes]
        found = attempt(same_shapes[:1]) or attempt(history[-1:]) or attempt(history)
        while found and len(earlier := found[0].after) > 1 and not trial.is_spent:
            fewer = attempt(earlier[len(earlier) // 2 :]) or attempt(earlier[: len(earlier) // 2])
            if not fewer:
                break
            found = fewer
        return found

    def _joined(self, old: Cause, new: Cause) -> Condition | None:
        assert old.condition is not None
        assert new.condition is not None
        wider = old.condition.widened(new.condition, old.fault.near_miss and new.fault.near_miss)
        if wider is None or wider.tests or not (old.condition.tests and new.condition.tests):
            return wider
        # They share no test, and yet plain inputs pass: at most, both need many digits.
        digits = Condition((Test("fraction", self._spec.data_inputs, anywhere=not self._spec.elementwise),))
        return digits if all(digits.holds(self._spec, cause.case).any() for cause in (old, new)) else None

    def _add(self, new: Cause) -> None:
        alike = [c for c in self._causes if c.fault.family == new.fault.family and c.fault.grade == new.fault.grade]
        for old in alike:
            related = bool(old.subjects & new.subjects)
            if old.condition is None or new.condition is None:
                if related and old.condition is new.condition:
                    return
            elif (wider := self._joined(old, new)) and (related or (wider.tests and new.fault.wrong_numbers)):
                old.condition, old.subjects = wider, old.subjects | new.subjects
                old.kinds |= {new.fault.kind, *new.kinds}
                new = old
                break
        # A later, wider condition may explain what looked like a cause of its own.
        self._causes = [
            old
            for old in self._causes
            if old is not new and (not new.concerns(old.fault) or self._outside(old.case, old.fault, [new]))
        ]
        self._causes.append(new)


def _as_intermittent(fault: Fault) -> Fault:
    return replace(fault, kind="nondeterminism") if fault.wrong_numbers and fault.kind != "memory" else fault
