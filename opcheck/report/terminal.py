"""The report for a terminal or a CI log: tables, notes, findings, and one summary line."""

import io

from opcheck.core.results import LintFinding, Report, Result
from opcheck.report import summary
from opcheck.report.causes import Cause, causes
from opcheck.report.table import STATUS_STYLES, print_tables
from opcheck.report.text import Screen


def print_report(screen: Screen, report: Report, exit_code: int, tracebacks: bool = False) -> None:
    with screen.console:  # one write, not one for each line
        print_tables(screen, report)
        if swept := [result for result in report.results if result.profile]:
            _print_profiles(screen, report, swept)
        print_findings(screen, report, exit_code, tracebacks)


def _print_profiles(screen: Screen, report: Report, swept: list[Result]) -> None:
    from opcheck.report.profiles import print_profile

    labels, has_many_ops = summary.backend_labels(report), len({result.op for result in swept}) > 2
    for result in swept:
        heading = f"{result.op}  {result.dtype}" + f"  {labels[result.backend.identity]}" * (len(labels) > 1)
        style = STATUS_STYLES.get(result.status, "bold red")
        print_profile(screen, result, heading, style, briefly=has_many_ops and result.status == "pass")
        if result is not swept[-1] or summary.notes(report):
            screen.line()


def print_findings(screen: Screen, report: Report, exit_code: int, tracebacks: bool = False) -> None:
    notes, found = summary.notes(report), causes(report)
    known = [cause for cause in found if cause.shown.grade == "known"]
    for note in notes:
        screen.wrapped(note, "note: ")
    if known:
        screen.line()
    for cause in known:
        screen.wrapped(cause.brief, "known: ", "dim")
    for cause in found[: len(found) - len(known)]:
        _print_heading(screen, cause.shown.grade, cause.shown.heading)
        print_details(screen, cause, tracebacks)
    for finding in report.lint:
        _print_in_file(screen, finding)
    for result in summary.first_errors(report):
        _print_error(screen, result)
    if report.results or notes or report.lint:
        screen.line()
    style = "bold green" if exit_code == 0 else "bold red"
    screen.line((summary.VERDICTS[exit_code], style), f"  {summary.summary_line(report)}")


def _print_heading(screen: Screen, grade: str, heading: str) -> None:
    screen.line()
    screen.line((grade.upper(), STATUS_STYLES.get(grade, "")), (f"  {heading}", "bold"))


def print_details(screen: Screen, cause: Cause, tracebacks: bool = False) -> None:
    shown = cause.shown
    screen.wrapped(shown.finding.message, "  ")
    _print_call(screen, shown.call)
    for explanation in shown.explanations:
        screen.wrapped(explanation, "  ", "cyan")
    for line in (*cause.also, *filter(None, [shown.advice])):
        screen.wrapped(line, "  ")
    for line in (shown.finding.traceback or "").splitlines() if tracebacks else ():
        screen.line((f"    {line}", "dim"))
    if cause.replay:
        screen.line((f"  replay: {cause.replay}", "dim"))


def _print_call(screen: Screen, parts: list[str]) -> None:
    lines = [""]
    for part in parts:
        if lines[-1] and len(lines[-1]) + len(part) + 7 > screen.width:
            lines.append("")
        lines[-1] += "   " * bool(lines[-1]) + part
    for line in lines:
        screen.wrapped(line, "    ")


def _print_in_file(screen: Screen, finding: LintFinding) -> None:
    _print_heading(screen, finding.grade, "  ".join(filter(None, (summary.place(finding), finding.rule, finding.op))))
    screen.wrapped(finding.message, "  ")


def _print_error(screen: Screen, result: Result) -> None:
    _print_heading(screen, "error", summary.heading(result, ""))
    screen.wrapped(summary.NOT_THE_KERNELS_FAULT, "  ")
    for line in (result.error or "").splitlines():
        screen.wrapped(line, "  ")


def findings_text(report: Report) -> str:
    """What the terminal shows below its tables, with the tracebacks that a Python caller expects."""
    stream = io.StringIO()
    print_findings(Screen(stream), report, report.exit_code(), tracebacks=True)
    return stream.getvalue().strip()
