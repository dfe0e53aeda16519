"""How much each backend supports and passes: of the ops by dtype, and of each standard."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from opcheck.core import dtypes
from opcheck.core.reaches import REACHES
from opcheck.core.results import Report, Result
from opcheck.report.summary import backend_labels
from opcheck.spec.calls import call_names
from opcheck.spec.catalogue import Catalogue

# The grades of an op or of a standard's name, in the order of a bar.
GRADES = {
    "pass": "passes",
    "extreme": "fails only at extreme magnitudes",
    "edge": "fails on edge inputs",
    "ordinary": "fails on ordinary inputs",
    "open": "no verdict",
    "unsupported": "unsupported",
    "not-run": "not run",
    "no-spec": "no spec in opcheck",
}
_WORST_FIRST = (*REACHES, "open", "pass", "unsupported", "not-run", "no-spec")
_SUPPORTED = ("pass", *REACHES, "open")
_OF_VALUES = ("forward", "grad", "grad2", "jvp")  # only these show that there is a kernel
_LEAST_OPS = 20  # for a report of one backend


@dataclass(frozen=True)
class Shares:
    grades: dict[str, str]  # by op, or by a standard's name

    def named(self, *grades: str) -> list[str]:
        return sorted(name for name, grade in self.grades.items() if grade in grades)

    @property
    def supported(self) -> int:
        return len(self.named(*_SUPPORTED))

    @property
    def passed(self) -> int:
        return len(self.named("pass"))


@dataclass(frozen=True)
class BackendShares:
    label: str
    checks: list[str]
    overall: Shares
    by_dtype: dict[str, Shares]


@dataclass(frozen=True)
class Standard:
    title: str
    unit: str
    total: int
    with_spec: int
    by_backend: dict[str, Shares]


@dataclass(frozen=True)
class Conformance:
    dtypes: list[str]
    backends: list[BackendShares]
    standards: list[Standard]


def failing_reach(result: Result, strict: bool = False) -> str | None:
    """The most ordinary reach at which it fails. A failure that is known, or that `--fail-on` demoted, is still one."""
    ranks = [one.reach_rank for one in result.findings if one.grade != "warn" or one.demoted or strict]
    if ranks:
        return REACHES[min(ranks)]
    return None if result.status in ("pass", "warn", "inconclusive", "unsupported", "error") else REACHES[0]


def conformance(report: Report) -> Conformance | None:
    """None for a report that is too narrow to be read as a summary of what backends support."""
    labels, by_backend = backend_labels(report), defaultdict[str, list[Result]](list)
    for result in report.results:
        by_backend[labels[result.backend.identity]] += [result] * (not result.profile)
    by_backend = defaultdict(list, {k: own for k, own in by_backend.items() if any(r.check in _OF_VALUES for r in own)})
    ops = {result.op for own in by_backend.values() for result in own}
    if len(by_backend) < 2 and len(ops) < _LEAST_OPS:
        return None
    backends = [_backend_shares(label, own, report.strict) for label, own in by_backend.items()]
    # The op of a reference file may have the name of a bundled one, and need not be it.
    specless = {labels[run.backend.identity] for run in report.runs if "--reference" in run.replay_flags}
    with_specs = {label: own for label, own in by_backend.items() if label not in specless}
    present = {dtype for backend in backends for dtype in backend.by_dtype}
    columns = [name for name in dtypes.KNOWN if name in present] + sorted(present.difference(dtypes.KNOWN))
    return Conformance(columns, backends, list(_standards(with_specs, report.strict)))


def _worst(grades: Iterable[str]) -> str:
    return min(grades, key=_WORST_FIRST.index, default="no-spec")


def _grade(results: Sequence[Result], strict: bool) -> str:
    """Of one op, from some of its results."""

    def of(result: Result) -> str:
        others = {"error": "open", "inconclusive": "open", "unsupported": "unsupported"}
        return failing_reach(result, strict) or others.get(result.status, "pass")

    of_values = {of(result) for result in results if result.check in _OF_VALUES}
    if of_values <= {"unsupported"}:
        return "unsupported" if of_values else "not-run"
    return _worst(map(of, results))


def _by_op(results: Iterable[Result]) -> defaultdict[str, list[Result]]:
    by_op = defaultdict[str, list[Result]](list)
    for result in results:
        by_op[result.op].append(result)
    return by_op


def _backend_shares(label: str, results: list[Result], strict: bool) -> BackendShares:
    def shares(chosen: Iterable[Result]) -> Shares:
        return Shares({op: _grade(own, strict) for op, own in _by_op(chosen).items()})

    of_values = [result for result in results if result.check in _OF_VALUES]
    present = {result.dtype for result in of_values if result.dtype}
    by_dtype = {dtype: shares(result for result in of_values if result.dtype == dtype) for dtype in present}
    return BackendShares(label, list(dict.fromkeys(result.check for result in results)), shares(results), by_dtype)


@cache
def _ops_by_name() -> dict[tuple[str, str], list[tuple[str, bool]]]:
    """By dialect and name, the bundled ops that call it, each with whether only its backward does."""
    found = defaultdict(list)
    for spec in Catalogue().specs.values():
        for dialect, names in call_names(spec.calls).items():
            for name in names:
                found[dialect, name].append((spec.op, dialect == "aten" and name in spec.calls.aten_backward))
    return dict(found)


def _standards(by_backend: dict[str, list[Result]], strict: bool) -> Iterable[Standard]:
    """Those of which the report has checked something."""

    def grade(by_op: defaultdict[str, list[Result]], op: str, is_backward: bool) -> str:
        return _grade([result for result in by_op[op] if not is_backward or "grad" in result.check], strict)

    results = {label: _by_op(own) for label, own in by_backend.items()}
    for dialect, standard in json.loads(files(__package__).joinpath("standards.json").read_bytes()).items():
        callers = {name: _ops_by_name().get((dialect, name), []) for name in standard["names"]}
        shares = {
            label: Shares({name: _worst(grade(by_op, *op) for op in ops) for name, ops in callers.items()})
            for label, by_op in results.items()
        }
        if any(one.named(*_SUPPORTED, "unsupported") for one in shares.values()):
            yield Standard(standard["title"], standard["unit"], len(callers), sum(map(bool, callers.values())), shares)
