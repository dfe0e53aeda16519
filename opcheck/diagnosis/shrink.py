"""Greedy shrinking: takes any simpler case that still has the fault, until none does."""

from opcheck.cases.case import Case
from opcheck.checks.verdict import Fault
from opcheck.diagnosis import simpler_calls, simpler_values
from opcheck.diagnosis.trial import Trial, fingerprint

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


def shrink(trial: Trial, case: Case, fault: Fault) -> tuple[Case, Fault]:
    stages = [stage for stage in _STAGES if stage not in _RESHAPING or not trial.support.limits.shapes]
    tried = {fingerprint(case)}
    stage = idle = 0
    while idle < len(stages) and not trial.is_spent:
        for candidate in stages[stage](trial.spec, case, fault.element):
            if (mark := fingerprint(candidate)) in tried or not trial.admits(candidate):
                continue
            tried.add(mark)
            if found := trial.fault(candidate):
                case, fault, idle = candidate, found, 0
                break
            if trial.is_spent:
                break
        else:
            stage, idle = (stage + 1) % len(stages), idle + 1
    return case, fault
