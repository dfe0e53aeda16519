from pathlib import Path

import click

from opcheck.cli import options


@click.command("show")
@click.argument("op")
@options.specs
def command(op: str, specs: tuple[Path, ...]) -> None:
    """Describe an op: its signature, rules and error budget."""
    from opcheck.report.catalogue import print_spec
    from opcheck.report.text import Screen
    from opcheck.spec.catalogue import Catalogue

    screen = Screen()
    for number, spec in enumerate(Catalogue(specs).select(op)):
        if number:
            screen.line()
        print_spec(screen, spec)
