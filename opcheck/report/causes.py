"""Findings as every format shows them: one cause once, across dtypes."""

import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from opcheck.report.calls import call_parts
from opcheck.report.summary import backend_labels, heading
from opcheck.results import Finding, Report, Result

# The dtype whose case is shown when several have the cause.
_MOST_FAMILIAR = ("float32", "float64", "int64", "int32", "complex64")


@dataclass(frozen=True)
class Occurrence:
    result: Result
    finding: Finding
    backend: str
    replay_flags: list[str]

    @property
    def grade(self) -> str:
        return "known" if self.finding.known is not None else self.finding.grade

    @property
    def rank(self) -> int:
        return {"warn": 1, "known": 2}.get(self.grade, 0)

    @property
    def heading(self) -> str:
        return heading(self.result, self.backend)

    @property
    def call(self) -> list[str]:
        return call_parts(self.finding.case)

    @property
    def explanations(self) -> list[str]:
        condition = self.finding.condition
        return [f"only when {condition}"] * bool(condition) + self.finding.remarks

    @property
    def replay(self) -> str | None:
        return self.replay_of(self.finding.file) if self.finding.file else None

    def replay_of(self, file: str) -> str:
        return shlex.join(["opcheck", "replay", file, *self.replay_flags])

    def lines(self, *more: str) -> list[str]:
        """The finding in plain text, without its heading."""
        lines = [self.finding.message, *(f"  {part}" for part in self.call), *self.explanations, *more]
        lines += [f"known: {self.finding.known}"] * (self.grade == "known")
        return lines + [f"replay: {self.replay}"] * bool(self.replay)


@dataclass(frozen=True)
class Cause:
    occurrences: list[Occurrence]

    @property
    def shown(self) -> Occurrence:
        by_dtype = {occurrence.result.dtype: occurrence for occurrence in self.occurrences}
        return next((by_dtype[dtype] for dtype in _MOST_FAMILIAR if dtype in by_dtype), self.occurrences[0])

    @property
    def also(self) -> str | None:
        shown = self.shown
        others = [other for other in self.occurrences if other is not shown]
        differ = any(other.finding.condition != shown.finding.condition for other in others)
        names = ", ".join(str(other.result.dtype) for other in others)
        return f"also in {names}{', at other thresholds' * differ}" if others else None

    def lines(self) -> list[str]:
        return self.shown.lines(*filter(None, [self.also]))

    @property
    def brief(self) -> str:
        """One line, for a known failure."""
        shown = self.shown
        names = ", ".join(each.result.dtype for each in self.occurrences if each.result.dtype)
        where = " ".join(filter(None, (shown.result.op, shown.result.check, names)))
        return f"{where} on {shown.backend}: {trigger_text(shown.finding)}: {shown.finding.known}"


def trigger_text(finding: Finding) -> str:
    return finding.kind + (f" when {finding.condition}" if finding.condition else "")


def occurrences(report: Report) -> list[list[Occurrence]]:
    """Those of each result."""
    labels = backend_labels(report)
    flags = {backend.identity: _guessed_flags(backend.name, backend.device) for backend in report.backends}
    flags |= {run.backend.identity: run.replay_flags for run in report.runs if run.replay_flags}
    return [
        [Occurrence(r, finding, labels[r.backend.identity], flags[r.backend.identity]) for finding in r.findings]
        for r in report.results
    ]


def _guessed_flags(name: str, device: str) -> list[str]:
    return ["--backend", name] + ["--device", device] * (device != "cpu")


def causes(report: Report) -> list[Cause]:
    """Failures, then warnings, then known failures."""
    groups: defaultdict[Any, list[Occurrence]] = defaultdict(list)
    for of_result in occurrences(report):
        seen: Counter[Any] = Counter()
        for each in of_result:
            result, finding = each.result, each.finding
            key = (each.backend, result.op, result.check, each.grade, finding.known, finding.kind, *_trigger(finding))
            seen[key] += 1
            groups[key, seen[key]].append(each)
    return [Cause(group) for group in sorted(groups.values(), key=lambda group: group[0].rank)]


def _trigger(finding: Finding) -> list[tuple[str, ...]]:
    """Thresholds and signs differ from one dtype to the next, and do not make another cause."""
    if not finding.predicate:
        return [tuple(finding.subjects)]
    is_extreme = any(test.get("test") in ("above", "below") for test in finding.predicate)
    return sorted(
        {
            (name, str(subject), str(test.get("value")) if name.startswith("attr") else "")
            for test in finding.predicate
            for name in [str(test.get("test"))]
            for subject in test.get("of") or [""]
            if not (is_extreme and name in ("negative", "positive"))
        }
    )
