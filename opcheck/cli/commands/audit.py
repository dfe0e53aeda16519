import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from opcheck.cli import options

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config


@click.command("audit")
@click.argument("ops", metavar="OP...", nargs=-1, shell_complete=options.op_names)
@click.option("--all", "everything", is_flag=True, help="Every op.")
@options.specs
@options.config
@click.option("--seed", metavar="N", type=int, default=0, help="[default: 0]")
@click.option("--jobs", metavar="N", type=click.IntRange(1), help="Workers. [default: the cores]")
@options.json_path
def command(
    ops: tuple[str, ...],
    everything: bool,
    specs: tuple[Path, ...],
    config: "Config | None",
    seed: int,
    jobs: int | None,
    json_path: str | None,
) -> int:
    """Plant faults in a right kernel, and see which are missed.

    OP is a name, an alias, a glob such as 'fft_*', or a family.
    """
    from contextlib import closing
    from dataclasses import asdict

    from opcheck.cli.output import write_json
    from opcheck.core.cores import available_cores
    from opcheck.core.errors import UsageError
    from opcheck.engine.ops import CatalogueOps
    from opcheck.report.progress import TextProgress
    from opcheck.report.text import Screen
    from opcheck.tools.audit.display import print_audit
    from opcheck.tools.audit.run import MISSED, SET_ASIDE, audit

    if bool(ops) == everything:
        raise UsageError("give either ops or --all" if ops else "name at least one op, or give --all")
    selection = CatalogueOps(options.with_suites(config, specs)).select(ops, required=True)
    chosen = [spec for spec in selection.specs.values() if spec.definition.reference or spec.op in selection.named]
    with closing(TextProgress()) as progress:
        plantings = audit(chosen, seed, jobs or available_cores(), progress)
    print_audit(Screen(sys.stderr if json_path == "-" else sys.stdout), plantings)
    if json_path:
        write_json(json_path, {"format": 1, "seed": seed, "faults": list(map(asdict, plantings))})
    outcomes = {planting.outcome for planting in plantings}
    return 1 if MISSED in outcomes else 5 if outcomes <= {SET_ASIDE} else 0
