from pathlib import Path
from typing import Any

import click

from opcheck.cli import options


@click.command("replay")
@click.argument("files", metavar="CASE.json...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.checking
def command(**flags: Any) -> int:
    """Judge saved cases again, or ones that you typed."""
    from opcheck.cli.checking import replay_cases

    return replay_cases(**flags)
