"""A comparison of two runs, for a terminal and in Markdown."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from opcheck.report import markdown
from opcheck.report.causes import Cause, causes, trigger_text
from opcheck.report.comparison import Change, Comparison
from opcheck.report.summary import backend_label
from opcheck.report.terminal import print_details
from opcheck.report.text import Screen

_VERDICTS = {0: "NO REGRESSION", 1: "REGRESSION", 5: "NOT COMPARED"}
# The worst comes last, beside the verdict.
_STYLES = {"gained": "green", "mended": "green", "doubtful": "yellow", "lost": "bold red", "broke": "bold red"}


@dataclass(frozen=True)
class _Entry:
    """One change in all the dtypes that have it."""

    kind: str
    heading: str
    came: list[Cause]
    went: list[str]


def _entries(comparison: Comparison) -> Iterator[_Entry]:
    groups: defaultdict[tuple[str, ...], list[Change]] = defaultdict(list)
    for change in sorted(comparison.changes, key=lambda change: list(_STYLES).index(change.kind)):
        result = change.result
        groups[change.kind, result.label, result.check, *change.statuses, *result.backend.identity].append(change)
    for (kind, op, check, was, now, name, *_), changes in groups.items():
        results = [replace(change.result, findings=change.findings) for change in changes]
        dtypes = ", ".join(result.dtype for result in results if result.dtype)
        backend = name * (len(comparison.pairs) > 1)
        heading = "  ".join(filter(None, (op, check, dtypes, backend, f"({was} -> {now})")))
        found = causes(replace(comparison.old if kind == "mended" else comparison.new, results=results))
        went = [f"gone: {trigger_text(cause.shown.finding)}" for cause in found if kind == "mended"]
        yield _Entry(kind, heading, [] if went else found, list(dict.fromkeys(went)))


def _summary(comparison: Comparison) -> str:
    counts = Counter(change.kind for change in comparison.changes)
    parts = [f"{counts[kind]} {kind}" for kind in reversed(_STYLES) if counts[kind]]
    parts += [f"{comparison.unchanged} unchanged"]
    parts += [f"{comparison.uncompared} selected by one run only"] * bool(comparison.uncompared)
    pairs = [f"{backend_label(old)} -> {backend_label(new)}" for old, new in comparison.pairs]
    return f"{', '.join(parts)}; {', '.join(pairs) or 'no backend in common'}"


def print_comparison(screen: Screen, comparison: Comparison) -> None:
    with screen.console:
        for entry in _entries(comparison):
            screen.line((entry.kind.upper(), _STYLES[entry.kind]), (f"  {entry.heading}", "bold"))
            for cause in entry.came:
                print_details(screen, cause)
            for line in entry.went:
                screen.wrapped(line, "  ")
            screen.line()
        for note in comparison.notes:
            screen.wrapped(note, "note: ")
        code = comparison.exit_code()
        screen.line((_VERDICTS[code], "bold red" if code else "bold green"), f"  {_summary(comparison)}")


def comparison_markdown(comparison: Comparison) -> str:
    items: dict[str, list[str]] = {kind: [] for kind in reversed(_STYLES)}
    for entry in _entries(comparison):
        lines = [line for cause in entry.came for line in cause.lines()] + entry.went
        items[entry.kind].append(markdown.code(entry.heading) + f"\n\n{markdown.block(lines)}" * bool(lines))
    head = [f"## opcheck: {_VERDICTS[comparison.exit_code()]}", markdown.code(_summary(comparison))]
    notes = ("Notes", [f"- {markdown.code(note)}" for note in comparison.notes])
    return markdown.bounded(head, [*((kind.capitalize(), found) for kind, found in items.items()), notes])
