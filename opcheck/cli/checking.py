"""From a checking command's flags to its jobs, and from their report to its outputs."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import click
import numpy as np
from click.core import ParameterSource

from opcheck.core.errors import UsageError
from opcheck.core.results import Report
from opcheck.engine.job import Job
from opcheck.engine.loop import run_job, run_jobs
from opcheck.engine.options import jobs_for
from opcheck.engine.plan import Planner, plan_chosen_checks, plan_job
from opcheck.report.progress import ProgressDisplay


def jobs_of(flags: dict[str, Any], usual_checks: tuple[str, ...] = (), **fixed: Any) -> list[Job]:
    """Only the flags that were typed count, so that the config can fill in the rest. `fixed` count as typed."""
    np.seterr(all="ignore")  # overflow and NaN are what opcheck deals in
    context = click.get_current_context()
    typed = {k: v for k, v in flags.items() if context.get_parameter_source(k) is ParameterSource.COMMANDLINE}
    path = context.params["config_path"]
    config_flags = ("--config", str(path)) if path else ("--no-config",) * context.params["no_config"]
    return jobs_for(flags["config"], usual_checks, config_flags=config_flags, **typed | fixed)


def run_with_progress(job: Job, planner: Planner = plan_job) -> Report:
    with closing(ProgressDisplay(job.workers)) as display:
        return run_job(job, planner, display)


def deliver(flags: dict[str, Any], jobs: Sequence[Job], run_one: Callable[[Job], Report] = run_with_progress) -> int:
    return int(flags["outputs"].deliver(run_jobs(jobs, run_one)))


def check_ops(check: str, flags: dict[str, Any]) -> int:
    jobs = [job for job in jobs_of(flags, checks=(check,)) if check not in job.ops.cannot]
    if not jobs:
        raise UsageError("--reference does not go with shapecheck, which needs a shape rule")
    return deliver(flags, _with_ops(jobs))


def check_chosen(flags: dict[str, Any]) -> int:
    """`run --check`."""
    if "lint" in flags["checks"]:
        raise UsageError("--check lint: `run` checks kernels; use `opcheck lint` or `opcheck gate`")
    jobs = jobs_of(flags)
    for check in (check for job in jobs for check in job.checks if check in job.ops.cannot):
        raise UsageError(f"--check {check} needs a spec, and does not go with --reference")
    return deliver(flags, _with_ops(jobs), partial(run_with_progress, planner=plan_chosen_checks))


def _with_ops(jobs: list[Job]) -> list[Job]:
    if any(job.patterns is None and not job.configured_ops and not job.ops.reference_file for job in jobs):
        raise UsageError("name at least one op, or give --all")
    return jobs
