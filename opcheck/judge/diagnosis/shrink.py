"""Greedy shrinking: takes any simpler case that still has the fault, until none does."""

from collections.abc import Callable, Iterator

from opcheck.cases.case import Case
from opcheck.judge.diagnosis import simpler_calls, simpler_values
from opcheck.judge.diagnosis.trial import Trial, fingerprint
from opcheck.judge.verdict import Fault
from opcheck.spec.model import Spec

_CLEAR_FAILURE = 100  # times the budget
_RESHAPING = (simpler_calls.without_broadcasting, simpler_calls.shorter, simpler_calls.lower_rank)
_STAGES = (
    simpler_calls.plainer_forms,
    simpler_calls.without_broadcasting,
    simpler_calls.plainer_attrs,
    simpler_calls.shorter,
    simpler_calls.lower_rank,
    simpler_values.plain_tensors,
    simpler_values.plain_upstream,
    simpler_values.fewer_odd_elements,
    simpler_values.plainer_elements,
    simpler_values.milder_magnitudes,
)


Stage = Callable[[Spec, Case, simpler_calls.Element], Iterator[Case]]


def _stages(trial: Trial) -> list[Stage]:
    if family := trial.oracle.family:
        from opcheck.judge.diagnosis.simpler_points import stages_in

        return stages_in(family, _STAGES[_STAGES.index(simpler_values.plain_tensors) :])
    stages: list[Stage] = [stage for stage in _STAGES if stage not in _RESHAPING or not trial.support.limits.shapes]
    if trial.support.few_shapes and not trial.support.limits.shapes:  # where each new length is compiled
        stages.insert(stages.index(simpler_calls.plainer_attrs), simpler_calls.failing_element_repeated)
    return stages


def shrink(
    trial: Trial,
    case: Case,
    fault: Fault,
    stages: list[Stage] | None = None,
    fault_of: Callable[[Case], Fault | None] | None = None,
) -> tuple[Case, Fault]:
    stages, fault_of = stages or _stages(trial), fault_of or trial.fault
    # A measured budget varies from case to case, so a case at its edge would make chance look like a condition.
    least_severity = min(fault.severity / 2, _CLEAR_FAILURE) if trial.oracle.family else 0
    tried = {fingerprint(case)}
    stage = idle = 0
    while idle < len(stages) and not trial.is_spent:
        for candidate in stages[stage](trial.spec, case, fault.element):
            if (mark := fingerprint(candidate)) in tried or not trial.admits(candidate):
                continue
            tried.add(mark)
            if (found := fault_of(candidate)) and found.severity >= least_severity:
                case, fault, idle = candidate, found, 0
                break
            if trial.is_spent:
                break
        else:
            stage, idle = (stage + 1) % len(stages), idle + 1
    return case, fault
