from pathlib import Path
from typing import TYPE_CHECKING

import click

from opcheck.cli import options

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config


@click.command("show")
@click.argument("op", shell_complete=options.op_names)
@options.specs
@options.config
def command(op: str, specs: tuple[Path, ...], config: "Config | None") -> None:
    """Describe an op: its signature, rules and error budget."""
    from opcheck.report.catalogue import print_spec
    from opcheck.report.text import Screen
    from opcheck.spec.catalogue import Catalogue

    screen = Screen()
    for number, spec in enumerate(Catalogue(options.with_suites(config, specs)).select(op)):
        if number:
            screen.line()
        print_spec(screen, spec)
