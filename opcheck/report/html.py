"""One HTML page that needs nothing else. The files named page.* are its parts."""

import base64
import hashlib
import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from opcheck import __version__
from opcheck.core import dtypes
from opcheck.core.reaches import REACHES
from opcheck.core.results import STATUSES, Report, Result
from opcheck.report import conformance, models, plots, profiles, summary
from opcheck.report.causes import Cause, causes
from opcheck.report.text import printable

_CHECK_SIGNS = {"forward": "fwd", "reject": "reject", "grad": "∇", "grad2": "∇²", "jvp": "jvp", "shape": "shape"}
_MARKS = {"error": "E", "fail": "✕", "warn": "!", "inconclusive": "?", "known": "◆", "pass": "✓", "unsupported": "·"}
_OWN_COLUMN = ("reject", "shape")  # checks that do not depend on the dtype
_LARGEST_CASE = 20_000  # characters of JSON
_TIGHTEST = 6
_BINS = 10


@dataclass
class _Row:
    op: str
    backend: str
    cells: defaultdict[str, list[Result]] = field(default_factory=lambda: defaultdict(list))


def render(report: Report) -> str:
    parts = files(__package__)
    template, style, script = (parts.joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
    environment = Environment(
        loader=FunctionLoader(lambda name: parts.joinpath(name).read_text("utf-8")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    labels, found = summary.backend_labels(report), causes(report)
    unexplained = summary.unexplained(report)
    anchors = {id(result): f"other-{number}" for number, (result, _) in enumerate(unexplained, 1)}
    for number, cause in reversed(list(enumerate(found, 1))):
        anchors |= {id(each.result): f"finding-{number}" for each in cause.everywhere}
    present = {_column(result) for result in report.results}
    checks = sorted({result.check for result in report.results}, key=lambda name: _rank(name, [*_CHECK_SIGNS]))
    return environment.from_string(template).render(
        report=report,
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        summary=summary,
        labels=labels,
        checks={check: _CHECK_SIGNS.get(check, check) for check in checks},
        shares_cells=len(set(checks) - set(_OWN_COLUMN)) > 1,
        columns=sorted(present, key=lambda name: _rank(name, [*dtypes.KNOWN, *_OWN_COLUMN])),
        rows=_rows(report, labels),
        conformance=None if report.models else conformance.conformance(report),
        grades=conformance.GRADES,
        failing_reach=conformance.failing_reach,
        causes=found,
        swept=[result for result in report.results if result.profile and result.profile.returned],
        profiles=profiles,
        plots=plots,
        models=models,
        unexplained=unexplained,
        anchor=lambda result: anchors.get(id(result)),
        look=lambda status: status if status in STATUSES else "fail",
        marks=_MARKS,
        reaches=[reach for reach in REACHES if any(cause.shown.finding.reach == reach for cause in found)],
        case_text=_case_text,
        **_budget_use(report),
    )


def _as_text(value: Any) -> Any:
    return printable(value) if type(value) is str else value


def _rank(name: str, order: list[str]) -> tuple[int, str]:
    return order.index(name) if name in order else len(order), name


def _column(result: Result) -> str:
    return result.check if result.check in _OWN_COLUMN or result.dtype is None else result.dtype


def _rows(report: Report, labels: dict[tuple[str, str, str], str]) -> list[_Row]:
    """The ops that need attention come first."""
    rows: dict[tuple[str, str], _Row] = {}
    worst: dict[str, tuple[int, int]] = {}
    for result in sorted(report.results, key=lambda result: _rank(result.check, [*_CHECK_SIGNS])):
        key = result.label, labels[result.backend.identity]
        rows.setdefault(key, _Row(*key)).cells[_column(result)].append(result)
        rank = summary.severity(result.status), REACHES.index(conformance.failing_reach(result) or REACHES[0])
        worst[result.label] = min(worst.get(result.label, rank), rank)
    backends = list(labels.values())
    return sorted(rows.values(), key=lambda row: (worst[row.op], row.op, backends.index(row.backend)))


def _budget_use(report: Report) -> dict[str, Any]:
    passed = [result for result in report.results if result.status == "pass" and result.budget_used is not None]
    passed.sort(key=lambda result: -(result.budget_used or 0))
    counts = Counter(max(min(int((result.budget_used or 0) * _BINS), _BINS - 1), 0) for result in passed)
    return {"tightest": passed[:_TIGHTEST], "histogram": [counts[place] for place in range(_BINS)]}


def _case_text(cause: Cause) -> str | None:
    """The case file itself, since the reader of a CI artifact does not have it."""
    case = cause.shown.finding.case
    return text if case and len(text := json.dumps(case)) <= _LARGEST_CASE else None
