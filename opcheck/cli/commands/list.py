from pathlib import Path

import click

from opcheck.cli import options


@click.command("list")
@options.specs
@options.json_path
def command(specs: tuple[Path, ...], json_path: str | None) -> None:
    """List the ops that have a spec."""
    from opcheck.cli.output import write_json
    from opcheck.report.catalogue import catalogue_json, print_list
    from opcheck.report.text import Screen
    from opcheck.spec.catalogue import Catalogue

    catalogue = list(Catalogue(specs).specs.values())
    if json_path != "-":
        print_list(Screen(), catalogue)
    if json_path:
        write_json(json_path, catalogue_json(catalogue))
