"""The flags that ask for report files, and the writing of those. A format is imported only when it is asked for."""

import functools
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from opcheck.core.errors import UsageError
from opcheck.core.output_files import why_unwritable, write_atomically

if TYPE_CHECKING:
    from opcheck.core.results import Report

# All but JSON are modules of opcheck.report, with a function `render`.
_FORMATS = {
    "json": "the JSON report",
    "junit": "JUnit XML",
    "html": "one self-contained HTML page",
    "markdown": "Markdown for a job summary",
    "github": "GitHub annotations",
}


@dataclass(frozen=True)
class Outputs:
    """Where each format goes. Paths that cannot work are refused at once, before a run is spent on them."""

    paths: dict[str, str] = field(default_factory=dict)
    tracebacks: bool = False  # in the terminal

    def __post_init__(self) -> None:
        taken: dict[object, str] = {}
        for name, path in self.paths.items():
            if path != "-" and (cause := why_unwritable(path)):
                raise UsageError(f"--{name} {path}: cannot be written: {cause}")
            other = taken.setdefault(path if path == "-" else Path(path).resolve(), name)
            if other != name:
                raise UsageError(
                    f"--{other} and --{name} cannot both go to {'standard output' if path == '-' else path}"
                )

    @property
    def terminal(self) -> TextIO:
        return sys.stderr if "-" in self.paths.values() else sys.stdout

    def write(self, name: str, text: str) -> None:
        _write(name, self.paths[name], text)

    def deliver(self, report: "Report", strict: bool = False) -> int:
        """Writes every format and the terminal's report, and returns the exit code."""
        from opcheck.report.terminal import print_report
        from opcheck.report.text import Screen

        report.strict |= strict
        for name in self.paths:
            if name == "json":
                text = json_text(report.to_json())
            else:
                text = import_module(f"opcheck.report.{name}").render(report)
            try:
                self.write(name, text)
            except UsageError as error:
                report.notes.append(str(error))  # the verdict is worth more than the file
        print_report(Screen(self.terminal), report, report.exit_code(), self.tracebacks)
        return report.exit_code()


def report_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds a flag for each format, and hands the command one `outputs` in their place."""

    @functools.wraps(command)
    def with_outputs(traceback: bool, **flags: Any) -> Any:
        paths = {name: path for name in _FORMATS if (path := flags.pop(name)) is not None}
        return command(outputs=Outputs(paths, traceback), **flags)

    click.option("--traceback", is_flag=True, help="Show the traceback of each exception that a kernel raised.")(
        with_outputs
    )
    for name, what in reversed(_FORMATS.items()):
        click.option(f"--{name}", metavar="PATH", help=f"Write {what}; - is standard output.")(with_outputs)
    return with_outputs


def json_text(data: Any) -> str:
    return json.dumps(data, indent=1, allow_nan=False) + "\n"


def write_json(path: str, data: Any) -> None:
    _write("json", path, json_text(data))


def _write(name: str, path: str, text: str) -> None:
    if path == "-":
        click.echo(text.encode(), nl=False)  # as bytes: XML and HTML say that they are UTF-8, whatever the locale
        return
    try:
        if name == "markdown" and Path(path).resolve() == Path(os.environ.get("GITHUB_STEP_SUMMARY") or "/").resolve():
            with open(path, "a", encoding="utf-8") as summary:  # other commands of the job write to it too
                summary.write("\n" * bool(summary.tell()) + text)
        else:
            write_atomically(Path(path), text)
    except OSError as error:
        raise UsageError(f"--{name} {path}: cannot be written: {error.strerror}") from None
