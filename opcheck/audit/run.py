"""Runs the ordinary checks against each planted fault."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from opcheck.audit.backends import PlantedChoice, is_bundled
from opcheck.audit.effects import Witness, weakness, witnesses
from opcheck.audit.faults import Fault, faults_of
from opcheck.errors import InternalError, UsageError
from opcheck.results import Result
from opcheck.runner.pool import Pool
from opcheck.runner.unit import Settings, Unit
from opcheck.spec.model import Spec

CAUGHT, MISSED, SET_ASIDE = "caught", "missed", "set aside"


@dataclass
class Trial:
    op: str
    fault: str
    check: str
    dtype: str | None
    outcome: str = SET_ASIDE
    reason: str = "it cannot change this op's result"


def audit(specs: Sequence[Spec], seed: int, jobs: int) -> list[Trial]:
    trials: list[Trial] = []
    planned: defaultdict[str, list[tuple[Unit, Trial, Witness]]] = defaultdict(list)
    for spec in specs:
        groups: defaultdict[tuple[str, str], dict[str, tuple[Fault, Trial]]] = defaultdict(dict)
        for key, fault in faults_of(spec):
            dtype = next((name for name in fault.dtypes if name in spec.dtypes), None)
            trials.append(trial := Trial(spec.op, fault.name, fault.check, dtype))
            if fault.check == "grad" and not spec.backward:
                trial.reason = "the op is forward only"
            elif dtype is None:
                trial.reason = "the op has no dtype that it applies to"
            else:
                groups[fault.check, dtype][key] = fault, trial
        if not is_bundled(spec):
            _require_passing([Unit(spec, *group) for group in groups], seed, jobs)
        for (check, dtype), members in groups.items():
            found = witnesses(spec, check, dtype, {key: fault for key, (fault, _) in members.items()}, seed + 1)
            for key, witness in found.items():
                planned[key].append((Unit(spec, check, dtype), members[key][1], witness))
    for key, work in planned.items():
        for (unit, trial, witness), result in zip(
            work, _checked(key, [one[0] for one in work], seed, jobs), strict=True
        ):
            if result.status == "fail":
                trial.outcome, trial.reason = CAUGHT, result.findings[0].message
            else:
                trial.outcome, trial.reason = MISSED, weakness(unit.spec, witness)
    return trials


def _checked(key: str, units: list[Unit], seed: int, jobs: int) -> list[Result]:
    with Pool(PlantedChoice(key), Settings(seed, shrink=False, fail_fast=True)) as pool:
        pool.grow_to(min(jobs, len(units)))
        results = dict(pool.run(units))
    for result in [result for result in results.values() if result.error]:
        raise InternalError(f"{result.op}: {result.error}")
    return [results[position] for position in range(len(units))]


def _require_passing(units: list[Unit], seed: int, jobs: int) -> None:
    """Or every fault would seem to be caught."""
    for result in [result for result in _checked("", units, seed, jobs) if result.status == "fail"]:
        cause = result.findings[0].message
        raise UsageError(
            f"the spec of {result.op} fails its own rounded reference ({result.check}, {result.dtype}): {cause}"
        )
