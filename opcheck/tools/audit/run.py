"""Runs the ordinary checks against each planted fault."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from opcheck.core.errors import InternalError, UsageError
from opcheck.core.results import Result
from opcheck.engine.job import Job, Resources
from opcheck.engine.loop import run_job
from opcheck.engine.plan import Plan
from opcheck.engine.unit import Settings, Unit
from opcheck.spec.model import Spec
from opcheck.tools.audit.backends import PlantedChoice, is_bundled
from opcheck.tools.audit.effects import Witness, weakness, witnesses
from opcheck.tools.audit.faults import PlantedFault
from opcheck.tools.audit.shape_faults import all_faults_of

CAUGHT, MISSED, SET_ASIDE = "caught", "missed", "set aside"


@dataclass
class Planting:
    """One fault in one op, and what the checks made of it."""

    op: str
    fault: str
    check: str
    dtype: str | None
    outcome: str = SET_ASIDE
    reason: str = "it cannot change this op's result"


def audit(specs: Sequence[Spec], seed: int, jobs: int) -> list[Planting]:
    plantings: list[Planting] = []
    planned: defaultdict[str, list[tuple[Unit, Planting, Witness]]] = defaultdict(list)
    for spec in specs:
        groups: defaultdict[tuple[str, str], dict[str, tuple[PlantedFault, Planting]]] = defaultdict(dict)
        for key, fault in all_faults_of(spec):
            dtype = next((name for name in fault.dtypes if name in spec.dtypes), None)
            plantings.append(planting := Planting(spec.op, fault.name, fault.check, dtype))
            if fault.check == "grad" and not spec.gradient.backward:
                planting.reason = "the op is forward only"
            elif dtype is None:
                planting.reason = "the op has no dtype that it applies to"
            else:
                groups[fault.check, dtype][key] = fault, planting
        if not is_bundled(spec):
            _require_passing([Unit(spec, *group) for group in groups], seed, jobs)
        for (check, dtype), members in groups.items():
            found = witnesses(spec, check, dtype, {key: fault for key, (fault, _) in members.items()}, seed + 1)
            for key, witness in found.items():
                planned[key].append((Unit(spec, check, dtype), members[key][1], witness))
    for key, work in planned.items():
        for (unit, planting, witness), result in zip(
            work, _checked(key, [one[0] for one in work], seed, jobs), strict=True
        ):
            if result.status == "fail":
                planting.outcome, planting.reason = CAUGHT, result.findings[0].message
            else:
                planting.outcome, planting.reason = MISSED, weakness(unit.spec, witness)
    return plantings


def _checked(key: str, units: list[Unit], seed: int, jobs: int) -> list[Result]:
    job = Job(PlantedChoice(key), settings=Settings(seed, shrink=False), resources=Resources(jobs))
    report = run_job(job, lambda *_: Plan([replace(unit, stops_at_first_failure=True) for unit in units]))
    if report.interrupted:
        raise KeyboardInterrupt
    for result in [result for result in report.results if result.error]:
        raise InternalError(f"{result.op}: {result.error}")
    return report.results


def _require_passing(units: list[Unit], seed: int, jobs: int) -> None:
    """If the checks failed with no fault planted, every fault would seem to be caught."""
    for result in [result for result in _checked("", units, seed, jobs) if result.status == "fail"]:
        cause = result.findings[0].message
        raise UsageError(
            f"the spec of {result.op} fails its own rounded reference ({result.check}, {result.dtype}): {cause}"
        )
