from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from opcheck.cli import options

if TYPE_CHECKING:
    from opcheck.core.results import Report
    from opcheck.engine.job import Job

_PATH = click.Path(path_type=Path)


@click.command("model")
@click.argument("path", metavar="FILE.py|FILE.onnx", type=_PATH)
@click.option("--train", is_flag=True, help="In training mode, and also the backward pass.")
@click.option("--autocast", type=click.Choice(["float16", "bfloat16"]), help="Run the forward pass under autocast.")
@click.option("--inputs", metavar="FILE.npz", type=_PATH, help="An ONNX model's inputs.")
@options.shapes
@click.option("--save-workload", metavar="PATH", type=_PATH, help="Write the distinct calls, without their values.")
@click.option("--cases", metavar="N", type=click.IntRange(1), help="Judge at most N repeats of a call. [default: all]")
@options.checking_a_model
def command(**flags: Any) -> int:
    """Find the op that makes a model wrong, by judging each call alone.

    The default backend is torch for FILE.py, and onnxruntime for FILE.onnx.
    """
    from opcheck.cli.checking import deliver, jobs_of
    from opcheck.report.progress import TextProgress
    from opcheck.tools.model.request import ModelRequest
    from opcheck.tools.model.run import check_model

    request = ModelRequest(*map(flags.pop, ("path", "train", "autocast", "inputs", "shapes", "save_workload")))
    is_chosen = click.get_current_context().get_parameter_source("backends") is ParameterSource.COMMANDLINE

    def run(job: "Job") -> "Report":
        with closing(TextProgress()) as progress:
            return check_model(request, job, progress)

    return deliver(flags, jobs_of(flags, backends=flags["backends"] if is_chosen else (request.usual_backend,)), run)
