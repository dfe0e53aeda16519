"""The table of op by dtype, in bands that fit 80 columns."""

import re
from collections.abc import Sequence

from opcheck.core import dtypes
from opcheck.core.results import Report, Result
from opcheck.report.summary import backend_labels, lacking_ops, without_ops
from opcheck.report.text import Screen

STATUS_STYLES = {
    "pass": "green",
    "warn": "yellow",
    "inconclusive": "yellow",
    "known": "cyan",
    "fail": "bold red",
    "error": "bold magenta",
    "unsupported": "dim",
}
_BANDS = (*map(dtypes.usual, (dtypes.FLOATS, (*dtypes.COMPLEX, "bool"), dtypes.SIGNED, dtypes.UNSIGNED)), dtypes.LOW)


def print_tables(screen: Screen, report: Report) -> None:
    labels = backend_labels(report)
    for identity, label in labels.items():
        own = [result for result in report.results if result.backend.identity == identity and not result.profile]
        if results := without_ops(own, lacking_ops(own)):
            if len(labels) > 1:
                screen.line((label, "bold underline"))
            _print_table(screen, results)
    if any(result.cases and not result.profile for result in report.results):
        screen.wrapped("Each cell: status, cases judged, most of the error budget used (= for exact).", style="dim")


def _print_table(screen: Screen, results: Sequence[Result]) -> None:
    label_width = max(len(name) for result in results for name in (_row(result), result.check)) + 1
    digits = max(len(str(result.cases)) for result in results)
    cell_width = max(digits + 11, 13)
    per_band = max((screen.width - label_width) // cell_width, 1)
    for check in dict.fromkeys(result.check for result in results):
        cells = {(_row(result), result.dtype or ""): result for result in results if result.check == check}
        present = {dtype for _, dtype in cells}
        bands = [[dtype for dtype in band if dtype in present] for band in _BANDS] + [sorted(present - {*dtypes.KNOWN})]
        if len(present) <= per_band:
            bands = [[dtype for band in bands for dtype in band]]
        for columns in (band[start : start + per_band] for band in bands for start in range(0, len(band), per_band)):
            screen.line(
                (
                    check.ljust(label_width) + "".join(f" {_heading(dtype)}".ljust(cell_width) for dtype in columns),
                    "bold",
                )
            )
            for op in dict.fromkeys(op for op, dtype in cells if dtype in columns):
                row = (_cell(cells.get((op, dtype)), digits, cell_width) for dtype in columns)
                screen.line(op.ljust(label_width), *row)
            screen.line()


def _heading(dtype: str) -> str:
    return dtype.replace("float", "f") if dtype in dtypes.LOW else dtype  # which would not fit a cell


def _row(result: Result) -> str:
    return re.sub(r"(?:^|(?<=\+))aten\.|\.default(?=[ +])", "", result.label)


def _cell(result: Result | None, digits: int, width: int) -> tuple[str, str]:
    if result is None:
        return " -".ljust(width), "dim"
    text = result.status
    if result.status in ("pass", "warn", "fail", "known"):
        share = ""
        if result.status == "pass" and result.check not in ("reject", "shape"):
            share = "=" if result.budget_used is None else f"{result.budget_used:.0%}"
        text = f"{text.upper() if result.status == 'fail' else text} {result.cases:>{digits}} {share:>4}"
    return f" {text}".ljust(width), STATUS_STYLES.get(result.status, "bold red")
