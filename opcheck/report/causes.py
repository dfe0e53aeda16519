"""Findings as every format shows them: one cause once, across dtypes, checks and ops."""

import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from opcheck.cases.case import GRADIENT_CHECKS
from opcheck.core.results import FORWARD_PASS, Finding, Report, Result
from opcheck.report.calls import call_parts
from opcheck.report.declarations import declaration_for
from opcheck.report.summary import backend_labels, heading

# The dtype whose case is shown when several have the cause.
_MOST_FAMILIAR = ("float32", "float64", "int64", "int32", "complex64")
_NUMBER_KINDS = ("value", "special", "signed-zero")
_OF_BOTH_PASSES = ("raises", "crash", "timeout")  # a gradient check cannot tell which pass they came from
# A kernel's author forgets one of these for many ops at once, whereas values matter to each op in its own way.
_OF_THE_CALL = {"empty", "0-d", "layout", "broadcast", "rank", "size", "small", "ragged", "inplace", "shared", "scalar"}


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
    def rank(self) -> tuple[int, int]:
        return {"warn": 1, "known": 2}.get(self.grade, 0), self.finding.reach_rank

    @property
    def heading(self) -> str:
        return heading(self.result, self.backend) + f"  [{self.finding.reach}]" * bool(self.finding.reach)

    @property
    def call(self) -> list[str]:
        return call_parts(self.finding.case)

    @property
    def explanations(self) -> list[str]:
        condition = self.finding.condition
        where = [f"in {self.finding.where}"] * bool(self.finding.where)
        return where + [f"only when {condition}"] * bool(condition) + self.finding.remarks

    @property
    def advice(self) -> str | None:
        declaration = declaration_for(self.finding, self.result.dtype) if self.grade != "known" else None
        return declaration and f"if such inputs need not work, declare {declaration}"

    @property
    def replay(self) -> str | None:
        return self.replay_of(self.finding.file) if self.finding.file else None

    def replay_of(self, *files: str) -> str:
        files = tuple(f"./{file}" if file.startswith("-") else file for file in files)  # or it would be read as a flag
        return shlex.join(["opcheck", "replay", *files, *self.replay_flags])

    def lines(self, *more: str, replay: str | None = None) -> list[str]:
        """The finding in plain text, without its heading."""
        lines = [self.finding.message, *(f"  {part}" for part in self.call), *self.explanations, *more]
        lines += filter(None, [self.advice])
        lines += [f"known: {self.finding.known}"] * (self.grade == "known")
        return lines + [f"replay: {replay or self.replay}"] * bool(self.replay)


@dataclass(frozen=True)
class Cause:
    occurrences: list[Occurrence]  # in one op and check
    elsewhere: list["Cause"] = field(default_factory=list)  # the same cause in other ops and checks

    @property
    def shown(self) -> Occurrence:
        best = min(occurrence.rank for occurrence in self.occurrences)
        by_dtype = {occurrence.result.dtype: occurrence for occurrence in self.occurrences if occurrence.rank == best}
        return next((by_dtype[dtype] for dtype in _MOST_FAMILIAR if dtype in by_dtype), next(iter(by_dtype.values())))

    @property
    def everywhere(self) -> list[Occurrence]:
        return [occurrence for cause in (self, *self.elsewhere) for occurrence in cause.occurrences]

    @property
    def also(self) -> list[str]:
        """Where else it showed."""
        shown = self.shown
        others = [other for other in self.occurrences if other is not shown]
        differ = any(other.finding.condition != shown.finding.condition for other in others)
        names = ", ".join(str(other.result.dtype) for other in others)
        lines = [f"also in {names}{', at other thresholds' * differ}"] * bool(others)
        return lines + [f"also in {cause.place}: {cause.shown.finding.message}" for cause in self.elsewhere]

    @property
    def place(self) -> str:
        names = ", ".join(each.result.dtype for each in self.occurrences if each.result.dtype)
        return " ".join(filter(None, (self.shown.result.label, self.shown.result.check, names)))

    @property
    def replay(self) -> str | None:
        """One command for its case in each op and check."""
        files = [cause.shown.finding.file for cause in (self, *self.elsewhere) if cause.shown.finding.file]
        return self.shown.replay_of(*files) if files else None

    def lines(self) -> list[str]:
        return self.shown.lines(*self.also, replay=self.replay)

    @property
    def brief(self) -> str:
        """One line, for a known failure."""
        shown = self.shown
        return f"{self.place} on {shown.backend}: {trigger_text(shown.finding)}: {shown.finding.known}"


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
    """Failures, then warnings, then known failures; within each, the most ordinary first."""
    groups: defaultdict[Any, list[Occurrence]] = defaultdict(list)
    for of_result in occurrences(report):
        seen: Counter[Any] = Counter()
        for each in of_result:
            result, finding = each.result, each.finding
            key = (
                each.backend,
                result.label,
                result.check,
                each.grade,
                finding.known,
                finding.kind,
                *_trigger(finding),
            )
            seen[key] += 1
            groups[key, seen[key]].append(each)
    return _joined(sorted(map(Cause, groups.values()), key=lambda cause: (cause.shown.rank, _is_secondary(cause))))


def _is_secondary(cause: Cause) -> bool:
    return cause.shown.result.check != "forward"


def _joined(ordered: list[Cause]) -> list[Cause]:
    """Each cause takes in the later ones that are the same fault in another op or check."""
    firsts: dict[Any, Cause] = {}
    for cause in ordered:
        first = firsts.setdefault(_identity(cause.shown) or id(cause), cause)
        place = cause.shown.result.op, cause.shown.result.check
        if first is not cause and any((each.result.op, each.result.check) == place for each in first.everywhere):
            firsts[id(cause)] = cause  # the diagnosis has told these two apart
        elif first is not cause:
            first.elsewhere.append(cause)
    return list(firsts.values())


def _identity(shown: Occurrence) -> Any:
    """What is equal for one cause in several ops or checks. None for a cause that stands alone."""
    result, finding = shown.result, shown.finding
    if result.call:  # each has its own place in the model
        return None
    if shown.grade == "known" or result.check not in ("forward", *GRADIENT_CHECKS) or not finding.established:
        return None
    in_forward = result.check == "forward" or finding.message.startswith(FORWARD_PASS)
    check = "forward" if in_forward or finding.kind in _OF_BOTH_PASSES else result.check
    common = (
        shown.backend,
        shown.grade,
        finding.reach,
        check,
        "numbers" if finding.kind in _NUMBER_KINDS else finding.kind,
    )
    names = {str(test.get("test")) for test in finding.predicate}
    if names and names <= _OF_THE_CALL:
        return (*common, *sorted({(str(test.get("test")), str(test.get("value"))) for test in finding.predicate}))
    return (*common, result.op, *_trigger(finding)) if finding.predicate else (*common, result.op)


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
