"""A whole run: start the workers, plan, collect the results, and save the failing cases."""

import json
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from opcheck.backends.choice import BackendChoice
from opcheck.cases.files import is_bulky, save_case
from opcheck.results import Report, Result, Run
from opcheck.runner.budget import Budget
from opcheck.runner.host import Loaded
from opcheck.runner.plan import Plan
from opcheck.runner.pool import Pool, spawn_worker
from opcheck.runner.unit import Settings

if TYPE_CHECKING:
    from opcheck.runner.cluster import ClusterPool

Planner = Callable[[Loaded], Plan]
Progress = Callable[[int, int, Result | None], None]  # finished, total, the latest result
Spending = Callable[[float, float, Collection[Result]], None]  # seconds left, seconds in all, the results so far


@dataclass(frozen=True)
class Session:
    backend: BackendChoice
    settings: Settings = field(default_factory=Settings)
    jobs: int = 1
    shard: tuple[int, int] = (1, 1)
    case_folder: Path | None = None
    replay_flags: tuple[str, ...] = ()
    scheduler: str | None = None  # a Dask cluster's address
    spawns: bool = False  # workers are new interpreters, not forks
    budget: float | None = None  # seconds; what the ordinary run leaves of them goes to new cases

    def run(self, prepare: Callable[[], Planner], progress: Progress, spending: Spending | None = None) -> Report:
        """`prepare` is called while the backend loads. Ctrl-C ends the run, and what has finished is reported."""
        started, budget = time.monotonic(), None
        report, finished, plan = Report(self.settings.seed), dict[int, Result](), Plan()
        try:
            with self._pool() as pool:
                pool.grow_to(min(self.jobs, 2))  # two load side by side before the plan says how many are of use
                make_plan = prepare()
                plan = make_plan(pool.loaded())
                run, positions = self._part_of(plan, pool)
                units = [plan.units[position] for position in positions]
                report.runs.append(run)
                report.notes += plan.notes
                if plan.units and not units:
                    report.empty_shard = True
                    report.notes.append(run.empty_note)
                pool.grow_to(min(self.jobs, len(units)))
                progress(0, len(units), None)
                if self.budget is not None:
                    budget = Budget(units, self.budget, min(self.jobs, len(units)), started)
                for position, result in budget.run(pool) if budget and isinstance(pool, Pool) else pool.run(units):
                    is_first = position not in finished
                    finished[position], result.position = result, positions[position]
                    run.complete = len(finished) == len(units)
                    if is_first:
                        progress(len(finished), len(units), result)
                    elif budget and spending:
                        spending(budget.left, budget.seconds, finished.values())
                    if self.settings.fail_fast and result.status == "fail":
                        report.notes.append("stopped at the first failure (--fail-fast)")
                        break
                run.complete = len(finished) == len(units)
                complete = len(finished) == len(plan.units)
        except KeyboardInterrupt:
            report.interrupted, complete = True, False
        if budget and finished:
            report.notes.append(budget.note(Path(report.runs[0].backend.name).name))
        report.results = [finished[position] for position in sorted(finished)]
        # A shard sees only some of an op's dtypes, so only an op with no unit at all is known to be unchecked.
        checked = {r.op for r in report.results if r.cases} if complete else {unit.spec.op for unit in plan.units}
        report.unchecked = sorted(plan.required - checked)
        self.save_cases(report)
        report.seconds = time.monotonic() - started
        return report

    def _pool(self) -> "Pool | ClusterPool":
        if self.scheduler is None:
            return Pool(self.backend, self.settings, spawn_worker) if self.spawns else Pool(self.backend, self.settings)
        from opcheck.runner.cluster import ClusterPool

        return ClusterPool(self.scheduler, self.backend, self.settings)

    def _part_of(self, plan: Plan, pool: "Pool | ClusterPool") -> tuple[Run, list[int]]:
        """The record of this run, and the positions in the plan of the units that it does."""
        selected = {
            "ops": sorted({unit.spec.op for unit in plan.units}),
            "checks": sorted({unit.check for unit in plan.units}),
            "dtypes": sorted({unit.dtype for unit in plan.units}),
        }
        run = Run(pool.loaded().info, list(self.replay_flags), selected, sorted(plan.required), complete=False)
        run.shard, run.shards = self.shard
        if run.shards == 1:
            return run, list(range(len(plan.units)))
        from opcheck.runner.shards import plan_identity, shard_positions

        offered = pool.offered(plan.units)
        run.plan = plan_identity(plan.units, offered, run.backend, self.settings)
        return run, shard_positions(plan.units, offered, *self.shard)

    def save_cases(self, report: Report) -> None:
        if self.case_folder is None:
            return
        try:
            for result in report.results:
                for finding in result.findings:
                    stem = "-".join(filter(None, (result.op, result.check, result.dtype)))
                    finding.file = str(save_case(finding.case, self.case_folder, stem))
                    if is_bulky(finding.case):
                        finding.case = json.loads(Path(finding.file).read_bytes())
        except OSError as error:
            cause = f"{self.case_folder}: {error.strerror}"
            report.notes.append(f"cases could not be saved ({cause}); --json has them, or choose another --out-dir")
