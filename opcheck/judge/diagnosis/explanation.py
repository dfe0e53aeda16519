"""From one failing case to its cause: confirm the fault, shrink the case, and find the condition."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from opcheck.cases.case import Case
from opcheck.judge.diagnosis.conditions import Condition, Test
from opcheck.judge.diagnosis.reach import EXTREME, reach_of_case, reach_of_elements
from opcheck.judge.diagnosis.trial import STOPPING, Trial
from opcheck.judge.verdict import Fault

_CONFIRMATIONS = 4
_SHRINK_CALLS, _SHRINK_SECONDS = 400, 20.0
_LARGEST_CALLS = 6  # that shrinking may take the time of, however long they are
_PROBE_CALLS, _PROBE_SECONDS = 200, 10.0
_HISTORY_CALLS, _HISTORY_SECONDS = 24, 10.0
INTERMITTENT = "intermittent: it does not fail every time, so this is the original case"
AFTER_EARLIER_CALLS = "it fails only after earlier calls in the same process, which the case holds"


@dataclass(eq=False)
class Cause:
    case: Case
    fault: Fault
    subjects: set[str]
    condition: Condition | None  # None where it could not be established
    remarks: list[str] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)  # of the faults that it has explained
    error: float = 0.0  # the largest of those faults
    reach: int = EXTREME  # of the most ordinary input at which it was seen
    shown_reach: int = EXTREME  # that of `case`
    hints: list[str] = field(default_factory=list)  # where to look, as opposed to remarks on the diagnosis

    def concerns(self, fault: Fault) -> bool:
        as_grave = self.fault.grade == "fail" or fault.grade == "warn"
        return as_grave and self.fault.family == fault.family and fault.subject in self.subjects


def explained(trial: Trial, case: Case, fault: Fault, history: Sequence[Case]) -> Cause:
    """`history` has the calls that the kernel's process had made before."""
    cause = _explained(trial, case, fault, history)
    # Unless shrinking ran to its end, the case may hold unusual values that have no part in the fault.
    is_shrunk = cause.condition is not None and not cause.remarks
    reach = reach_of_case if is_shrunk else reach_of_elements
    cause.reach = cause.shown_reach = reach(trial.spec, cause.case, cause.fault)
    cause.remarks += cause.hints
    return cause


def _explained(trial: Trial, case: Case, fault: Fault, history: Sequence[Case]) -> Cause:
    # A run in which nothing fails starts faster without these.
    from opcheck.judge.diagnosis.by_chance import ProbesByChance, depends_on_draws, shrunk
    from opcheck.judge.diagnosis.family_probing import FamilyProbes
    from opcheck.judge.diagnosis.probing import Probes
    from opcheck.judge.diagnosis.shrink import shrink

    subjects = {fault.subject}
    if fault.kind == "nondeterminism":
        return Cause(case, fault, subjects, Condition(), [INTERMITTENT])
    if case.after:  # a saved case, of which no condition on this call alone would be true
        return Cause(case, fault, subjects, None, [AFTER_EARLIER_CALLS])
    if case.repeated:
        return _explained_repeated(trial, case, fault)
    repeats = _repeats(trial, case)
    if not any(repeats) and (primed := _after_earlier_calls(trial, case, history)):
        return Cause(*primed, subjects, None, [AFTER_EARLIER_CALLS])
    if not all(repeats):
        return Cause(case, _as_intermittent(fault), subjects, None, [INTERMITTENT])
    trial.allow(_SHRINK_CALLS, _SHRINK_SECONDS)
    is_by_chance = trial.spec.is_random and depends_on_draws(fault)
    small, small_fault = (shrunk if is_by_chance else shrink)(trial, case, fault)
    stopped_early = trial.is_spent
    if fault.kind == "timeout" and not trial.kernel.slowest:
        # No call has ever returned, so nothing tells a hang from a slow start.
        return Cause(case, fault, subjects, Condition())
    if not all(_repeats(trial, small, patient=True)):
        return Cause(case, fault, subjects, None, ["no smaller case failed reliably, so this is the original"])
    if fault.kind not in STOPPING and not case.declared:  # each inference has rules of its own
        subjects |= {other.subject for other in trial.faults(small) if other.grade == fault.grade}
    trial.allow(_PROBE_CALLS, _PROBE_SECONDS)
    kind = ProbesByChance if is_by_chance else Probes
    probes = FamilyProbes(trial, small, small_fault, case) if trial.oracle.family else kind(trial, small, small_fault)
    condition = Condition() if case.check == "reject" else probes.condition()
    remarks = ["shrinking was cut short, so the condition may be too narrow"] if stopped_early else []
    return Cause(small, small_fault, subjects, condition, remarks, hints=probes.hints())


def _explained_repeated(trial: Trial, case: Case, fault: Fault) -> Cause:
    from opcheck.cases.repetition import extent, once
    from opcheck.judge.diagnosis.fewer_rows import fewest_rows

    if small_fault := trial.fault(once(case), fresh=True):
        return _explained(trial, once(case), small_fault, ())
    trial.allow(_SHRINK_CALLS, max(_SHRINK_SECONDS, _LARGEST_CALLS * trial.kernel.slowest))
    small, small_fault, passing = fewest_rows(trial, case, fault)
    if small is case and not trial.fault(case, fresh=True, patient=True):
        return Cause(case, _as_intermittent(fault), {fault.subject}, None, [INTERMITTENT])
    condition = Condition((Test("size", value=extent(trial.spec, small)),))
    return Cause(small, small_fault, {fault.subject}, condition, [f"a case of {passing} elements passed"])


def _repeats(trial: Trial, case: Case, patient: bool = False) -> list[bool]:
    """Whether the case fails in a fresh process, and again after that."""
    costly = trial.target.kind == "timeout" or (trial.target.kind == "crash" and not trial.kernel.restarts_cheaply)
    turns = range(1 if costly else _CONFIRMATIONS)
    return [trial.fault(case, fresh=turn == 0, patient=patient) is not None for turn in turns]


def _after_earlier_calls(trial: Trial, case: Case, history: Sequence[Case]) -> tuple[Case, Fault] | None:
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


def _as_intermittent(fault: Fault) -> Fault:
    return replace(fault, kind="nondeterminism") if fault.wrong_numbers and fault.kind != "memory" else fault
