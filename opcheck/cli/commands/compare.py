from pathlib import Path

import click

from opcheck.cli import options
from opcheck.cli.output import Outputs, json_text


@click.command("compare")
@click.argument("old", metavar="OLD.json", type=click.Path(path_type=Path))
@click.argument("new", metavar="NEW.json", type=click.Path(path_type=Path))
@click.option("--strict", is_flag=True, help="A new warning is a regression too.")
@options.json_path
@click.option("--markdown", metavar="PATH", help="Write Markdown for a job summary; - is standard output.")
def command(old: Path, new: Path, strict: bool, json_path: str | None, markdown: str | None) -> int:
    """Show what broke and what was mended between two runs.

    Exits with 1 if a result has a new failure, or is no longer checked.
    """
    from opcheck.report.changes import comparison_markdown, print_comparison
    from opcheck.report.comparison import compare
    from opcheck.report.reading import read_report
    from opcheck.report.text import Screen

    outputs = Outputs({name: path for name, path in (("json", json_path), ("markdown", markdown)) if path is not None})
    comparison = compare(read_report(old), read_report(new), strict)
    if json_path:
        outputs.write("json", json_text(comparison.to_json()))
    if markdown:
        outputs.write("markdown", comparison_markdown(comparison))
    print_comparison(Screen(outputs.terminal), comparison)
    return comparison.exit_code()
