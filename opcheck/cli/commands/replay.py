from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from opcheck.cli import options
from opcheck.core.errors import UsageError

if TYPE_CHECKING:
    from opcheck.core.results import Report
    from opcheck.engine.job import Job
    from opcheck.engine.plan import Planner


@click.command("replay")
@click.argument("files", metavar="CASE.json...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--script", is_flag=True, help="Print a Python script that makes the call without opcheck.")
@options.checking
def command(files: tuple[Path, ...], script: bool, **flags: Any) -> int:
    """Judge saved cases again, or ones that you typed."""
    from opcheck.cases.files import op_of
    from opcheck.cli.checking import deliver, jobs_of, run_with_progress
    from opcheck.engine.plan import plan_replay

    recorded = [] if flags["reference"] else [file for file in files if (op_of(file) or "").startswith("aten.")]
    if recorded:
        if script:
            raise UsageError(f"{recorded[0]} cannot be scripted: --script is for ops with a spec or a reference file")
        others = tuple(file for file in files if file not in recorded)
        jobs = [replace(job, case_folder=None) for job in jobs_of(flags)]
        return deliver(
            flags,
            jobs,
            partial(_with_recorded_calls, recorded, partial(plan_replay, others, flags["dtype"]) if others else None),
        )
    # With a reference file, the case says which of its functions is meant.
    jobs = [replace(job, case_folder=None) for job in jobs_of(flags, ops=tuple(filter(None, [op_of(files[0])])))]
    if script:
        return _print_script(files, jobs, flags["outputs"].paths)
    return deliver(flags, jobs, partial(run_with_progress, planner=partial(plan_replay, files, flags["dtype"])))


def _with_recorded_calls(recorded: list[Path], planner: "Planner | None", job: "Job") -> "Report":
    """`recorded` are ATen calls from a model that have no spec, and the planner is for the other files."""
    from opcheck.cli.checking import run_with_progress
    from opcheck.core.results import combined
    from opcheck.tools.model.run import require_torch

    require_torch()
    reports = [run_with_progress(job, planner)] if planner else []
    from opcheck.tools.model.aten_replay import replay_recorded

    return combined([*reports, replay_recorded(recorded, job)])


def _print_script(files: tuple[Path, ...], jobs: "list[Job]", report_flags: Iterable[str]) -> int:
    from opcheck.cases.files import load_case
    from opcheck.tools.reproduce.reproduction import reproduce

    job, *others = jobs
    if others:
        raise UsageError("--script takes one backend, and the config has several: give --backend")
    if len(files) > 1:
        raise UsageError("--script takes one case")
    if clashing := [*report_flags, *["scheduler"] * bool(job.resources.scheduler)]:
        raise UsageError(f"--script does not go with --{clashing[0]}")
    _ = job.kernels  # a missing backend is not the case's fault, so it is reported first
    spec, case = load_case(files[0], job.ops.get)
    try:
        reproduction = reproduce(job, spec, case)
        warning = reproduction.try_out()
    except UsageError as error:
        raise UsageError(f"{files[0]} cannot be scripted: {error}") from None
    click.echo(reproduction.text.encode(), nl=False)
    if warning:
        click.echo(f"note: {warning}", err=True)
    return 0
