from pathlib import Path
from typing import TYPE_CHECKING

import click

from opcheck.cli import options

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config


@click.command("lint")
@click.argument("paths", metavar="[PATH...]", nargs=-1, type=click.Path(path_type=Path))
@options.specs
@options.config
@click.option("--disable", metavar="RULE", multiple=True, help="Switch rules off. Repeatable, or with commas.")
@click.option("--rules", "list_rules", is_flag=True, help="List the rules.")
@click.option("--strict/--no-strict", default=None, help="A warning fails the run.")
@click.option("--verbose", is_flag=True, help="Show every finding, however many a rule has.")
@click.option("--timeout", metavar="SECONDS", type=float, help="For all the calls of one reference. [default: 30]")
@options.json_path
def command(
    paths: tuple[Path, ...],
    specs: tuple[Path, ...],
    config: "Config | None",
    disable: tuple[str, ...],
    list_rules: bool,
    strict: bool | None,
    verbose: bool,
    timeout: float | None,
    json_path: str | None,
) -> int:
    """Find mistakes in specs, or in a folder of Paddle's op YAML.

    PATH is a spec file, a folder of specs, a registry folder or one of its files. Without PATH, the --specs folders
    and what the config names are linted; without those, the bundled catalogue.
    """
    from opcheck.cli.output import write_json
    from opcheck.report.text import Screen
    from opcheck.tools.lint.display import print_lint, print_rules
    from opcheck.tools.lint.rules import RULES
    from opcheck.tools.lint.run import DEFAULT_TIMEOUT, lint_paths

    if timeout is not None and not 0 < timeout <= 86_400:
        cause = f"{timeout} is not a number of seconds above 0 and up to a day"
        raise click.BadParameter(cause, param_hint="--timeout")
    if list_rules:
        if json_path != "-":
            print_rules(Screen())
        if json_path:
            write_json(json_path, {"rules": [{"rule": name, **rule._asdict()} for name, rule in RULES.items()]})
        return 0
    disabled = [word.strip() for value in disable for word in value.split(",") if word.strip()]
    if config:
        disabled += config.lint_disable
        strict = config.strict if strict is None else strict
        if config.lint_paths and not paths and not specs:
            paths = (*config.lint_paths, *config.suites)
    report = lint_paths(paths, options.with_suites(config, specs), disabled, timeout or DEFAULT_TIMEOUT)
    if json_path != "-":
        print_lint(Screen(), report, verbose)
    if json_path:
        write_json(json_path, report.to_json())
    return report.exit_code(bool(strict))
