"""What `opcheck lint` prints."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from opcheck.core.results import LintFinding
from opcheck.report.text import Screen, counted
from opcheck.tools.lint.coverage import Coverage
from opcheck.tools.lint.rules import GRADES, RULES
from opcheck.tools.lint.run import LintReport

_STYLES = {"fail": "bold red", "warn": "bold yellow", "note": "bold"}
_MOST_SHOWN = {"fail": 40, "warn": 8, "note": 3}  # of one rule
_IN_COVERAGE = ("no-symbolic-inference",)
_MOST_NAMES = 8


def print_rules(screen: Screen) -> None:
    width = max(map(len, RULES))
    for name, rule in RULES.items():
        screen.wrapped(rule.finds, f"{name:{width}}  {rule.grade}  ")


def print_lint(screen: Screen, report: LintReport, verbose: bool) -> None:
    # The most severe come last, so that they stay on the screen.
    for coverage in report.registries:
        _print_coverage(screen, coverage)
    findings = sorted(report.findings, key=lambda finding: -GRADES.index(finding.grade))
    for (grade, rule), group in groupby(findings, lambda finding: (finding.grade, finding.rule)):
        _print_group(screen, grade, rule, list(group), verbose)
    counts = Counter(finding.grade for finding in report.findings)
    read = [counted(sum(coverage.files for coverage in report.registries), "registry file")] * bool(report.registries)
    read += [counted(report.specs, "spec")] * (report.specs > 0 or not read)
    screen.line(
        (counted(counts["fail"], "failure"), _STYLES["fail"] if counts["fail"] else "bold green"),
        f", {counted(counts['warn'], 'warning')}, {counted(counts['note'], 'note')}; read {' and '.join(read)}",
    )


def _print_group(screen: Screen, grade: str, rule: str, findings: list[LintFinding], verbose: bool) -> None:
    screen.line((grade.upper(), _STYLES[grade]), f"  {rule}", f" ({len(findings)})" * (len(findings) > 1))
    most = 0 if rule in _IN_COVERAGE and len(findings) > _MOST_NAMES else _MOST_SHOWN[grade]
    shown = findings if verbose or len(findings) <= most + 1 else findings[:most]
    for finding in shown:
        screen.line(f"  {_short(finding.file)}:{finding.line}  ", (finding.op or "", "bold"))
        screen.wrapped(finding.message, "    ", rest="    ")
    if rest := findings[len(shown) :]:
        names = _some(list(dict.fromkeys(finding.op or _short(finding.file) for finding in rest)))
        screen.wrapped(f"{'also ' * bool(shown)}{names}; --verbose shows each", "  ", "dim")
    screen.line()


def _print_coverage(screen: Screen, coverage: Coverage) -> None:
    screen.line(("COVERAGE", "bold"), f"  {_short(coverage.folder)}")
    covered, ops = len(coverage.with_spec), len(coverage.with_spec) + len(coverage.without_spec)
    lines = [
        f"ops by view: {', '.join(f'{view} {count}' for view, count in coverage.views.items()) or 'none'}",
        f"with a spec: {covered} of {counted(ops, 'dense op')}"
        + f" ({_some(list(coverage.with_spec))})" * (covered > 0),
    ]
    if differing := list(coverage.signature_differences):
        lines.append(f"whose spec has another signature: {len(differing)} ({_some(differing)})")
    if coverage.without_symbolic_inference is None:
        lines.append("symbolic inference: no op of this release declares it")
    else:
        counts = [f"{len(names)} in {file}" for file, names in coverage.without_symbolic_inference.items()]
        lines.append(f"without symbolic inference: {', '.join(counts) or 'none'}")
    for line in lines:
        screen.wrapped(line, "  ")
    screen.line()


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + f" and {more} more" * (more > 0)


def _short(path: str) -> str:
    """A path under the current folder, as an editor or a terminal can open it."""
    return path.removeprefix(os.getcwd() + os.sep)
