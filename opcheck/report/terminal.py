"""The report for a terminal or a CI log: table, notes, findings, and one summary line."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from opcheck.report.findings import backend_label, print_findings
from opcheck.report.table import STATUS_STYLES, print_table
from opcheck.report.text import Screen, counted
from opcheck.results import Report, Result

_VERDICTS = {0: "PASS", 1: "FAIL", 3: "ERROR", 5: "NOT CHECKED", 130: "INTERRUPTED"}
_STATUS_ORDER = ("error", "fail", "warn", "inconclusive", "pass", "unsupported")
_MOST_NAMES = 6


def print_report(screen: Screen, report: Report, exit_code: int, replay_flags: Sequence[str]) -> None:
    with screen.console:  # one write, not one for each line
        if report.results:
            print_table(screen, report.results)
        notes = [*_result_notes(report.results), *report.notes]
        notes += [f"no case was run for {', '.join(report.unchecked)}"] if report.unchecked else []
        if report.backend and report.backend.commit:
            notes.append(f"{report.backend.name} is commit {report.backend.commit[:12]} in {report.backend.location}")
        for note in notes:
            screen.wrapped(note, "note: ")
        print_findings(screen, report.results, replay_flags)
        _print_errors(screen, report.results)
        if report.results or notes:
            screen.line()
        _print_summary(screen, report, exit_code)


def _result_notes(results: Sequence[Result]) -> Iterator[str]:
    """Each note once, with the ops that it is about."""
    ops_by_note: defaultdict[str, dict[str, None]] = defaultdict(dict)
    declined: Counter[str] = Counter()
    for result in results:
        notes = [f"convention applied: {name}" for name in result.conventions]
        if result.status == "unsupported":
            whole_op = all(other.status == "unsupported" for other in results if other.op == result.op)
            notes += [f"unsupported: {note}" for note in result.notes[:1] if whole_op]
        else:
            notes += result.notes
            declined[result.op] += result.declined
        for note in notes:
            ops_by_note[note][result.op] = None
    for note, ops in ops_by_note.items():
        names = [*ops][:_MOST_NAMES] + [f"{len(ops) - _MOST_NAMES} more"] * (len(ops) > _MOST_NAMES)
        yield f"{', '.join(names)}: {note}"
    if +declined:
        yield f"cases declined, and not counted as passed: {', '.join(f'{op} {n}' for op, n in (+declined).items())}"
    shares = {result.op: 0.0 for result in results}
    for result in results:
        shares[result.op] = max(shares[result.op], result.unresolved or 0.0)
    if unresolved := [f"{op} {share:.0%}" for op, share in shares.items() if share >= 0.005]:
        yield f"gradient elements left unresolved, at most: {', '.join(unresolved)}"


def _print_errors(screen: Screen, results: Sequence[Result]) -> None:
    first_of_op: dict[str, Result] = {}
    for result in results:
        if result.error:
            first_of_op.setdefault(result.op, result)
    for result in first_of_op.values():
        screen.line()
        screen.line(("ERROR", STATUS_STYLES["error"]), (f"  {result.op}  {result.check}  {result.dtype}", "bold"))
        screen.wrapped("This is a fault in opcheck or in a reference, not in the kernel.", "  ")
        for line in (result.error or "").splitlines():
            screen.wrapped(line, "  ")


def _print_summary(screen: Screen, report: Report, exit_code: int) -> None:
    statuses = Counter(result.status for result in report.results)
    counts = ", ".join(f"{statuses[status]} {status}" for status in _STATUS_ORDER if statuses[status])
    parts = [counts or "no results", counted(sum(result.cases for result in report.results), "case")]
    backend = f"{backend_label(report.backend)}, " if report.backend else ""
    parts.append(f"{backend}seed {report.seed}, {report.seconds:.1f} s")
    style = "bold green" if exit_code == 0 else "bold red"
    screen.line((_VERDICTS[exit_code], style), f"  {'; '.join(parts)}")
