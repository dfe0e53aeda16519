from pathlib import Path
from typing import Any

import click

from opcheck.cli import options


@click.command("replay")
@click.argument("files", metavar="CASE.json...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--script", is_flag=True, help="Print a Python script that makes the call without opcheck.")
@options.checking
def command(script: bool, **flags: Any) -> int:
    """Judge saved cases again, or ones that you typed."""
    from opcheck.cli.checking import print_script, replay_cases

    return print_script(**flags) if script else replay_cases(**flags)
