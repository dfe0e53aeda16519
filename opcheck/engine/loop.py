"""The one loop of every job: start the workers, plan, collect the results, and save the failing cases."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from opcheck.cases.files import is_bulky, save_case
from opcheck.core.results import Report, Result, Run, combined
from opcheck.engine.job import Job
from opcheck.engine.plan import Plan, Planner, plan_job
from opcheck.engine.pool import AnyPool, Pool, fork_worker, spawn_worker
from opcheck.engine.schedule import Progress, Schedule


def run_job(job: Job, planner: Planner = plan_job, progress: Progress | None = None) -> Report:
    """Ctrl-C ends the job, and what has finished is reported."""
    started, report, finished = time.monotonic(), Report(job.settings.seed, strict=job.strict), dict[int, Result]()
    plan, schedule = Plan(), None
    try:
        with pool_for(job) as pool:
            pool.grow_to(min(job.workers, 2))  # two start loading now; the plan will say how many more are needed
            plan = planner(job, pool.loaded)
            schedule = plan.schedule(job, pool)
            _begin(report, job, pool, plan, schedule)
            pool.grow_to(min(job.workers, schedule.tasks))
            for result in schedule.results(progress or Progress(), started):
                finished[result.position] = result
                if job.settings.fail_fast and result.status == "fail":
                    report.notes.append("stopped at the first failure (--fail-fast)")
                    break
    except KeyboardInterrupt:
        report.interrupted = True
    report.results = [finished[position] for position in sorted(finished)]
    checked = {unit.spec.op for unit in plan.units}
    if schedule and report.runs:
        report.runs[0].complete = schedule.is_complete
        report.notes += schedule.notes()
        # A part of the job sees only some of an op's dtypes, so only the whole can say that none of them ran a case.
        if schedule.is_complete and schedule.is_whole and not report.interrupted:
            checked = {result.op for result in report.results if result.has_checked}
    report.unchecked = sorted(plan.required - checked)
    save_cases(job, report)
    report.seconds = time.monotonic() - started
    return report


def run_jobs(jobs: Sequence[Job], run_one: Callable[[Job], Report] = run_job) -> Report:
    """One after another, as one report."""
    reports: list[Report] = []
    for job in jobs:
        if seconds := job.resources.seconds:  # each gets an equal share of what is left
            left = max(seconds - sum(report.seconds for report in reports), 0)
            job = replace(job, resources=replace(job.resources, seconds=left / (len(jobs) - len(reports))))
        reports.append(report := run_one(job))
        if report.interrupted or (job.settings.fail_fast and report.exit_code() == 1):
            break
    if len(jobs) > 1:
        for job, report in zip(jobs, reports, strict=False):
            note_if_idle(job, report)
        report = combined(reports)
        # One backend may lack an op that another has.
        report.unchecked = [op for op in report.unchecked if not any(r.cases for r in report.results if r.op == op)]
    return report


def note_if_idle(job: Job, report: Report) -> None:
    """Beside backends that checked something, one that did not would go unnoticed."""
    is_part = job.resources.shard[1] > 1 and report.results
    if report.has_verdict or report.empty_shard or report.interrupted or is_part or report.exit_code() in (1, 3):
        return
    report.notes.append(f"nothing was checked on {job.backend.name}")
    # It need not have an op that was named for all of them, nor a backward kernel or a shape rule.
    if not job.patterns and "forward" in job.checks:
        report.idle.append(job.backend.name)


def pool_for(job: Job) -> AnyPool:
    if (address := job.resources.scheduler) is None:
        return Pool(job.kernels, job.settings, spawn_worker if job.resources.spawns else fork_worker)
    from opcheck.engine.cluster import ClusterPool

    return ClusterPool(address, job.kernels, job.settings)


def _begin(report: Report, job: Job, pool: AnyPool, plan: Plan, schedule: Schedule) -> None:
    asked = list(job.replay_flags), plan.selected(), sorted(plan.required)
    report.runs = [run := Run(pool.loaded().info, *asked, schedule.identity, *job.resources.shard, complete=False)]
    report.empty_shard = bool(plan.units) and not schedule.tasks
    report.notes += plan.notes + [run.empty_note] * report.empty_shard
    if imports := job.backend.imports:  # the results are then not those of the framework as it was released
        report.notes.append(f"{job.backend.name} ran with {', '.join(imports)} imported")


def save_cases(job: Job, report: Report) -> None:
    if job.case_folder is None:
        return
    try:
        for result in report.results:
            for finding in result.findings:
                stem = "-".join(filter(None, (result.op, result.check, result.dtype)))
                finding.file = str(save_case(finding.case, job.case_folder, stem))
                if is_bulky(finding.case):
                    finding.case = json.loads(Path(finding.file).read_bytes())
    except OSError as error:
        cause = f"{job.case_folder}: {error.strerror}"
        report.notes.append(f"cases could not be saved ({cause}); --json has them, or choose another --out-dir")
