"""GitHub annotations: one workflow command for each new cause and each finding in a file."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from opcheck.core.results import Report
from opcheck.report import summary
from opcheck.report.causes import causes
from opcheck.report.text import inert, printable, shortened

_LONGEST_MESSAGE = 4000


def render(report: Report) -> str:
    return "".join(f"{command}\n" for command in _commands(report))


def _commands(report: Report) -> Iterator[str]:
    levels = {"note": "notice", "warn": "error" if report.strict else "warning"}
    for cause in causes(report):
        shown = cause.shown
        if shown.grade != "known":
            name = shown.result.backend.name
            file = name if name.endswith(".py") else ""
            yield _command(levels.get(shown.grade, "error"), shown.heading, cause.lines(), file)
    for found in report.lint:
        title = "  ".join(filter(None, (found.rule, found.op)))
        yield _command(levels.get(found.grade, "error"), title, [found.message], found.file, found.line)
    for result, heading in summary.unexplained(report):
        lines = [summary.NOT_THE_KERNELS_FAULT, *result.error.splitlines()] if result.error else []
        level = "error" if result.fails(report.strict) else "warning"
        yield _command(level, heading, lines or summary.result_facts(result))
    if reason := summary.why_no_verdict(report):
        yield _command("error", "opcheck", [reason])
    # GitHub shows only ten annotations of a level, so the totals go in one of their own.
    yield _command("notice", f"opcheck: {summary.VERDICTS[report.exit_code()]}", [summary.summary_line(report)])


def _command(level: str, title: str, lines: Iterable[str], file: str = "", line: int = 0) -> str:
    properties = {"file": file and _in_workspace(file), "line": str(line) if file and line else "", "title": title}
    listed = ",".join(f"{name}={_property(value)}" for name, value in properties.items() if value)
    message = shortened("\n".join(inert(printable(text)) for text in lines), _LONGEST_MESSAGE)
    return f"::{level} {listed}::" + message.replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return inert(printable(text)).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")


def _in_workspace(file: str) -> str:
    """GitHub finds a file by its path from the root of the repository."""
    path, root = Path(os.path.abspath(file)), os.environ.get("GITHUB_WORKSPACE") or os.getcwd()
    return str(path.relative_to(root)) if path.is_relative_to(root) else file
