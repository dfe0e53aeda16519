"""What broke and what was mended between two runs."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo, Finding, Report, Result
from opcheck.report.summary import backend_label

REGRESSIONS = ("broke", "lost")
_RIGHT = ("pass", "warn")
_WRONG = ("fail", "known")
_Key = tuple[str, str, str | None]


@dataclass(frozen=True)
class Change:
    kind: str  # broke, lost, doubtful, mended or gained
    old: Result | None
    new: Result | None
    findings: list[Finding] = field(default_factory=list)  # those that came or, if mended, went

    @property
    def result(self) -> Result:
        """The one that has the findings."""
        result = self.old if self.kind in ("mended", "lost") else self.new
        assert result is not None
        return result

    @property
    def statuses(self) -> tuple[str, str]:
        return self.old.status if self.old else "missing", self.new.status if self.new else "missing"


@dataclass
class Comparison:
    old: Report
    new: Report
    strict: bool
    pairs: list[tuple[BackendInfo, BackendInfo]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    unchanged: int = 0
    uncompared: int = 0  # results that only one of the runs selected
    notes: list[str] = field(default_factory=list)

    def is_regression(self, change: Change) -> bool:
        return change.kind in REGRESSIONS or (self.strict and change.kind == "doubtful")

    def exit_code(self) -> int:
        if any(map(self.is_regression, self.changes)):
            return 1
        return 0 if self.changes or self.unchanged else 5

    def to_json(self) -> dict[str, Any]:
        changes = [
            {
                "change": change.kind,
                "regression": self.is_regression(change),
                "backend": change.result.backend.name,
                **{name: getattr(change.result, name) for name in ("op", "check", "dtype")},
                **dict(zip(("old", "new"), change.statuses, strict=True)),
                "findings": list(map(asdict, change.findings)),
            }
            for change in self.changes
        ]
        counts = {"unchanged": self.unchanged, "uncompared": self.uncompared}
        return {"format": 1, "changes": changes, **counts, "notes": self.notes}


def compare(old: Report, new: Report, strict: bool = False) -> Comparison:
    comparison = Comparison(old, new, strict, _pairs(old, new))
    paired = [{pair[side].identity for pair in comparison.pairs} for side in (0, 1)]
    for report, identities, which in zip((old, new), paired, ("old", "new"), strict=True):
        comparison.uncompared += sum(result.backend.identity not in identities for result in report.results)
        alone = [backend for backend in report.backends if backend.identity not in identities]
        comparison.notes += [f"only the {which} run has {backend_label(backend)}" for backend in alone]
        if report.interrupted or not all(run.complete for run in report.runs):
            comparison.notes.append(f"the {which} run stopped early")
    if old.seed != new.seed:
        comparison.notes.append(f"the seeds are {old.seed} and {new.seed}, so a rare finding may come or go by chance")
    for before, after in comparison.pairs:
        olds, news = _by_key(old, before), _by_key(new, after)
        for key, result in (olds | news).items():
            in_old, in_new = key in olds or _selected(old, before, result), key in news or _selected(new, after, result)
            if not (in_old and in_new):
                comparison.uncompared += 1
                continue
            changes = list(_changes(olds.get(key), news.get(key)))
            comparison.changes += changes
            comparison.unchanged += not changes
    return comparison


def _pairs(old: Report, new: Report) -> list[tuple[BackendInfo, BackendInfo]]:
    if len(old.backends) == len(new.backends) == 1:
        return [(old.backends[0], new.backends[0])]  # also a kernel file and its renamed copy
    sides = []
    for report, which in ((old, "old"), (new, "new")):
        sides.append(by_name := dict[tuple[str, str], BackendInfo]())
        for backend in report.backends:
            if (other := by_name.setdefault((backend.name, backend.device), backend)) is not backend:
                both = f"{backend_label(other)} and {backend_label(backend)}"
                raise UsageError(f"the {which} report holds {both}, and backends are matched by name")
    return [(backend, sides[1][name]) for name, backend in sides[0].items() if name in sides[1]]


def _by_key(report: Report, backend: BackendInfo) -> dict[_Key, Result]:
    """`reject` runs in whichever dtype is selected, and is the same check in each."""
    return {
        (result.label, result.check, None if result.check == "reject" else result.dtype): result
        for result in report.results
        if result.backend.identity == backend.identity
    }


def _selected(report: Report, backend: BackendInfo, result: Result) -> bool:
    """A report that does not say what it selected gets no benefit of the doubt."""
    runs = [run for run in report.runs if run.backend.identity == backend.identity]
    # What one shard lacks may be in another.
    return not runs or any(run.shards == 1 and run.selects(replace(result, backend=backend)) for run in runs)


def _changes(old: Result | None, new: Result | None) -> Iterator[Change]:
    was, now = (result.status if result else "unsupported" for result in (old, new))
    if now == "unsupported":
        if was != "unsupported":
            yield Change("lost", old, new)
        return
    assert new is not None
    came, went = _only_in(new, old, "fail"), _only_in(old, new, "fail")
    was_wrong = was in _WRONG or bool(old and old.fails(strict=False))
    is_wrong = now in _WRONG or new.fails(strict=False)
    if came or (is_wrong and not was_wrong) or (is_wrong and now not in _WRONG and now != was):
        yield Change("broke", old, new, came)
    elif (doubts := _only_in(new, old, "warn")) or (now != was and not was_wrong and now in ("warn", "inconclusive")):
        yield Change("doubtful", old, new, doubts)
    elif now == "inconclusive" != was:
        yield Change("doubtful", old, new)
    # A failure that is gone because nothing could be judged is not mended.
    if (went and now in _WRONG) or (was_wrong and now in _RIGHT):
        yield Change("mended", old, new, went)
    elif now == "pass" and was in ("warn", "inconclusive"):
        yield Change("mended", old, new, _only_in(old, new, "warn"))
    elif now == "pass" and was == "unsupported":
        yield Change("gained", old, new)


def _only_in(one: Result | None, other: Result | None, grade: str) -> list[Finding]:
    """A warning that was a failure is not new."""
    others = {(f.kind, f.condition) for f in (other.findings if other else []) if grade == "warn" or f.grade != "warn"}
    own = [f for f in (one.findings if one else []) if (f.grade == "warn") == (grade == "warn")]
    return [finding for finding in own if (finding.kind, finding.condition) not in others]
