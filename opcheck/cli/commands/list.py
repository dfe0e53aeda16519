from pathlib import Path
from typing import TYPE_CHECKING

import click

from opcheck.cli import options

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config


@click.command("list")
@options.specs
@options.config
@options.json_path
def command(specs: tuple[Path, ...], config: "Config | None", json_path: str | None) -> None:
    """List the ops that have a spec."""
    from opcheck.cli.output import write_json
    from opcheck.report.catalogue import catalogue_json, print_list
    from opcheck.report.text import Screen
    from opcheck.spec.catalogue import Catalogue

    catalogue = list(Catalogue(options.with_suites(config, specs)).specs.values())
    if json_path != "-":
        print_list(Screen(), catalogue)
    if json_path:
        write_json(json_path, catalogue_json(catalogue))
