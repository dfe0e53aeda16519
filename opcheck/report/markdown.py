"""Markdown for a job summary or a pull request.

Text from elsewhere stands only in code spans and blocks, where it can be no link, mention or HTML.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from opcheck.core.results import STATUSES, Report, Result
from opcheck.report import summary
from opcheck.report.causes import causes
from opcheck.report.text import counted, printable, shortened

MOST_BYTES = 60_000  # a comment on GitHub holds 65,536 characters
_LONGEST_LINE = 400
_MOST_LINES = 30
_ROOM_FOR_HEADINGS = 200

Section = tuple[str, list[str]]  # a title, and items that are shown whole or left out


def render(report: Report) -> str:
    found = causes(report)
    new = [cause for cause in found if cause.shown.grade != "known"]
    head = [f"## opcheck: {summary.VERDICTS[report.exit_code()]}", code(summary.summary_line(report))]
    head += [code(reason)] if (reason := summary.why_no_verdict(report)) else []
    in_files = [
        f"- {code(each.grade)} {code(summary.place(each))} {code(each.rule)}: {code(each.message)}"
        for each in sorted(report.lint, key=lambda each: not each.fails(report.strict))
    ]
    others = [
        f"{code(heading)}\n\n{block(result.error.splitlines()[-5:] if result.error else summary.result_facts(result))}"
        for result, heading in summary.unexplained(report)
    ]
    labels = summary.backend_labels(report)
    accuracy = [
        f"{code(summary.heading(result, labels[result.backend.identity]))}\n\n{block(facts)}"
        for result in report.results
        if (facts := summary.measured(result))
    ]
    sections = [
        ("Findings", [f"{code(c.shown.grade.upper())} {code(c.shown.heading)}\n\n{block(c.lines())}" for c in new]),
        ("Accuracy", accuracy),
        ("Errors and results without a verdict", others),
        ("In files", in_files),
        ("Known failures", [f"- {code(cause.brief)}" for cause in found[len(new) :]]),
        ("Notes", [f"- {code(note)}" for note in summary.notes(report)]),
    ]
    return bounded([*head, "\n".join(_totals(report))], sections)


def bounded(head: list[str], sections: list[Section]) -> str:
    """Each section leaves some room for those after it, and says how many items it left out."""
    parts = [part for part in head if part]
    sections = [section for section in sections if section[1]]
    for position, (title, items) in enumerate(sections):
        reserved = sum(
            min(_size(later), MOST_BYTES // 12) + _ROOM_FOR_HEADINGS for _, later in sections[position + 1 :]
        )
        room, shown = MOST_BYTES - _size(parts) - reserved - _ROOM_FOR_HEADINGS, []
        for item in items:
            if (room := room - _size([item])) < 0:
                break
            shown.append(item)
        parts += [f"### {title} ({len(items)})", ("\n" if items[0].startswith("- ") else "\n\n").join(shown)]
        if left_out := len(items) - len(shown):
            parts.append(f"{left_out:,} more left out for size; the JSON has them all.")
    return "\n\n".join(parts) + "\n"


def _size(parts: list[str]) -> int:
    return sum(len(part.encode()) + 2 for part in parts)


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str, longest: int = _LONGEST_LINE) -> str:
    text = shortened(printable(text), longest) or " "
    fence, gap = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{gap}{text}{gap}{fence}"


def block(lines: Iterable[str]) -> str:
    shown = [shortened(printable(line), _LONGEST_LINE) for line in lines]
    if len(shown) > _MOST_LINES:
        shown[_MOST_LINES - 2 : -1] = ["..."]  # the last line is the command that replays it
    fence = _fence("\n".join(shown), 3)
    return "\n".join([f"{fence}text", *shown, fence])


def _totals(report: Report) -> Iterator[str]:
    labels = summary.backend_labels(report)
    groups: defaultdict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in report.results:
        groups[labels[result.backend.identity], result.check].append(result)
    if not groups:
        return
    present = summary.status_counts(report.results)
    statuses = [status for status in STATUSES if status in present] + ["other"] * bool(present.keys() - set(STATUSES))
    yield f"| backend | check | {' | '.join(statuses)} | cases | most budget used |"
    yield "|---|---|" + "--:|" * (len(statuses) + 2)
    for names, results in list(groups.items())[:_MOST_LINES]:
        found = [result.status if result.status in STATUSES else "other" for result in results]
        shares = [result.budget_used for result in results if result.budget_used is not None]
        cells = [code(name, 60).replace("|", "\\|") for name in names] + [str(found.count(s) or "") for s in statuses]
        cells += [f"{sum(result.cases for result in results):,}", f"{max(shares):.0%}" if shares else ""]
        yield f"| {' | '.join(cells)} |"
    if len(groups) > _MOST_LINES:
        yield f"| {counted(len(groups) - _MOST_LINES, 'more row')} |"
