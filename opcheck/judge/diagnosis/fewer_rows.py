"""Shrinks a case with repeated rows, whose fault needs its size, to the size at which the fault begins."""

from dataclasses import replace

from opcheck.cases.case import Case
from opcheck.cases.repetition import extent, period_of, with_extent, with_period
from opcheck.judge.diagnosis.trial import Trial
from opcheck.judge.verdict import Fault

_SHORT_PERIOD = 5


def fewest_rows(trial: Trial, case: Case, fault: Fault) -> tuple[Case, Fault, int]:
    """The smallest failing case that was found, and the elements of the largest one that passed."""
    spec, limits = trial.spec, trial.support.limits
    passing = period_of(case)

    def attempt(candidate: Case) -> None:
        nonlocal case, fault, passing
        if passing < candidate.rows < case.rows and not trial.is_spent and trial.admits(candidate):
            if found := trial.fault(candidate):
                case, fault = candidate, found
            else:
                passing = candidate.rows

    # Such faults begin beside a power of two. From below, all the cheap sizes cost as much as one dear one.
    original = case
    for power in range(extent(spec, case).bit_length()):
        attempt(with_extent(spec, limits, case, 2**power + 1))
    for step in map(limits.fitted, (1, 2, 64)):
        attempt(replace(case, rows=passing + step if case is original else case.rows - step))
    while not trial.is_spent:
        before = passing, case.rows
        attempt(replace(case, rows=limits.fitted((passing + case.rows) // 2, 0, case.inputs[case.repeated[0]].ndim)))
        if before == (passing, case.rows):
            break
    passed = extent(spec, replace(case, rows=passing))
    if trial.admits(short := with_period(case, _SHORT_PERIOD)) and (found := trial.fault(short)):
        return short, found, passed
    return case, fault, passed
