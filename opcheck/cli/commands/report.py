from pathlib import Path

import click

from opcheck.cli import options
from opcheck.cli.output import Outputs, report_flags


@click.command("report")
@click.argument("files", metavar="R.json...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.strict
@report_flags
def command(files: tuple[Path, ...], strict: bool, outputs: Outputs) -> int:
    """Merge JSON reports, and show them in any format.

    They may be all the shards of a run, or runs of different backends or
    checks. The exit code is that of the merged run.
    """
    import numpy as np

    from opcheck.report.merging import merged
    from opcheck.report.reading import read_report

    np.seterr(all="ignore")  # numbers at the ends of their range are what reports hold
    return outputs.deliver(merged([(str(path), read_report(path)) for path in files]), strict)
