from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from opcheck.cli import options
from opcheck.core import dtypes
from opcheck.core.errors import UsageError
from opcheck.core.reaches import REACHES

if TYPE_CHECKING:
    from opcheck.core.results import Report
    from opcheck.engine.job import Job

DEFAULT_SAMPLES = 2**20


@click.command("sweep")
@click.argument("words", metavar="OP... [NAME=VALUE...]", nargs=-1, shell_complete=options.op_names)
@click.option(
    "--exhaustive", is_flag=True, help="Every input wherever there are at most 2^32, as for float32 and one x."
)
@click.option(
    "--samples",
    metavar="N",
    type=click.IntRange(1, 2**36),
    default=DEFAULT_SAMPLES,
    help=f"Inputs for each dtype that has more than that. [default: {DEFAULT_SAMPLES}]",
)
@options.choosing_kernels
@options.shapes
@options.running
def command(words: tuple[str, ...], exhaustive: bool, samples: int, **flags: Any) -> int:
    """Measure an op's error over all inputs, or very many.

    It shows the worst error in ulp, a histogram, and the ranges where the
    budget is broken; --html plots the error against the input.

    \b
    NAME=VALUE sets an attribute, fixes an input or narrows one:
      opcheck sweep gelu approximate=true x=-10:10
      opcheck sweep pow y=0.5 --dtype float32 --exhaustive
      opcheck sweep softmax axis=0 --shape x=512,64
    """
    from opcheck.cli.checking import deliver, jobs_of
    from opcheck.engine.loop import run_job
    from opcheck.report.progress import SweepProgress
    from opcheck.tools.sweep.plan import Request
    from opcheck.tools.sweep.run import plan_sweep

    if not (ops := tuple(word for word in words if "=" not in word)):
        raise UsageError("name an op, as in: opcheck sweep exp")
    if flags["fail_on"] != REACHES[-1]:
        raise UsageError(
            "--fail-on does not go with a sweep, which shows only its worst input; narrow it, as in x=-10:10"
        )
    if not set(flags["dtype"]) & set(dtypes.DIFFERENTIABLE):
        raise UsageError("--dtype: a sweep measures floats of 16 bits or more; `opcheck run` checks the others")
    if not (jobs := [job for job in jobs_of(flags, ops=ops) if "sweep" not in job.ops.cannot]):
        raise UsageError("a sweep needs a spec, and the config gives a `reference` in its place; try --no-config")
    request = Request(tuple(word for word in words if "=" in word), samples, exhaustive, bool(flags["shapes"]))

    def sweep(job: "Job") -> "Report":
        with closing(SweepProgress()) as progress:
            return run_job(job, partial(plan_sweep, request), progress)

    return deliver(flags, jobs, sweep)
