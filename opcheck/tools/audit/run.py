"""Runs the ordinary checks against each planted fault."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from opcheck.core.errors import InternalError, UsageError
from opcheck.core.results import BackendInfo, Result
from opcheck.engine.kernel import Kernel
from opcheck.engine.pool import Pool
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.model import Spec
from opcheck.tools.audit.backends import PlantedChoice, is_bundled
from opcheck.tools.audit.effects import weakness, witnesses
from opcheck.tools.audit.reuse import for_many_runs
from opcheck.tools.audit.shape_faults import all_faults_of

CAUGHT, MISSED, SET_ASIDE = "caught", "missed", "set aside"


@dataclass(frozen=True)
class Planting:
    """One fault in one op, and what the checks made of it."""

    op: str
    fault: str
    check: str
    dtype: str | None
    outcome: str = SET_ASIDE
    reason: str = "it cannot change this op's result"


@dataclass(frozen=True)
class _Trial:
    """A worker's task: the faults of one op that one check should catch in one dtype."""

    unit: Unit
    plantings: Mapping[str, Planting]  # by the fault's key

    def perform(self, kernel: Kernel, settings: Settings) -> dict[str, Planting] | Exception:
        try:
            with np.errstate(all="ignore"):
                return dict(self._outcomes(kernel, settings))
        except InternalError as error:
            return error

    def lost(self, backend: BackendInfo, cause: str) -> Exception:
        return InternalError(f"{self.unit.spec.op}: {cause}")

    def _outcomes(self, kernel: Kernel, settings: Settings) -> Iterator[tuple[str, Planting]]:
        unit = for_many_runs(self.unit)
        spec, check, dtype = unit.spec, unit.check, unit.dtype
        # If the checks failed with no fault planted, every fault would seem to be caught.
        if not is_bundled(spec) and (result := _checked(unit, "", kernel, settings)).status == "fail":
            cause = result.findings[0].message
            raise UsageError(f"the spec of {spec.op} fails its own rounded reference ({check}, {dtype}): {cause}")
        faults = {key: fault for key, fault in all_faults_of(spec) if key in self.plantings}
        for key, witness in witnesses(spec, check, dtype, faults, settings.seed + 1).items():
            if (result := _checked(unit, key, kernel, settings)).status == "fail":
                yield key, replace(self.plantings[key], outcome=CAUGHT, reason=result.findings[0].message)
            else:
                yield key, replace(self.plantings[key], outcome=MISSED, reason=weakness(spec, witness))


def _checked(unit: Unit, key: str, kernel: Kernel, settings: Settings) -> Result:
    kernel.swap(PlantedChoice(key))
    result = run_unit(unit, kernel, settings)
    if result.error:
        raise InternalError(f"{result.op}: {result.error}")
    return result


def audit(
    specs: Sequence[Spec], seed: int, jobs: int, on_progress: Callable[[int, int, str], None] = lambda *_: None
) -> list[Planting]:
    plantings = {spec.op: dict(_plantings(spec)) for spec in specs}
    trials = [trial for spec in specs for trial in _trials(spec, plantings[spec.op])]
    tasks = enumerate(trials)
    with Pool(PlantedChoice(""), Settings(seed, shrink=False)) as pool:
        pool.grow_to(min(jobs, len(trials)))
        for done, (position, answer) in enumerate(pool.answers(lambda: next(tasks, None)), 1):
            if isinstance(answer, Exception):
                raise answer
            plantings[op := trials[position].unit.spec.op].update(answer)
            on_progress(done, len(trials), f"{done}/{len(trials)} checks audited; last: {op}")
    return [planting for of_one_op in plantings.values() for planting in of_one_op.values()]


def _plantings(spec: Spec) -> Iterator[tuple[str, Planting]]:
    for key, fault in all_faults_of(spec):
        dtype = next((name for name in fault.dtypes if name in spec.dtypes), None)
        planting = Planting(spec.op, fault.name, fault.check, dtype)
        if fault.check == "grad" and not spec.gradient.backward:
            planting = replace(planting, reason="the op is forward only")
        elif dtype is None:
            planting = replace(planting, reason="the op has no dtype that it applies to")
        yield key, planting


def _trials(spec: Spec, plantings: Mapping[str, Planting]) -> Iterator[_Trial]:
    groups: defaultdict[tuple[str, str], dict[str, Planting]] = defaultdict(dict)
    for key, planting in plantings.items():
        if planting.dtype and (planting.check != "grad" or spec.gradient.backward):
            groups[planting.check, planting.dtype][key] = planting
    for (check, dtype), members in groups.items():
        yield _Trial(Unit(spec, check, dtype, stops_at_first_failure=True), members)
