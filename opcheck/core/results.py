"""Results and findings as plain data, and the exit code that they add up to."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from opcheck.core.model_runs import ModelRun
from opcheck.core.profile import Profile
from opcheck.core.reaches import REACHES

REPORT_FORMAT = 1
STATUSES = ("error", "fail", "warn", "inconclusive", "known", "pass", "unsupported")  # the worst first
NO_KERNEL = "no kernel"  # the note of a result whose op the backend lacks altogether
FORWARD_PASS = "in the forward pass, "  # starts the message of a wrong output that a gradient check saw


@dataclass(frozen=True)
class BackendInfo:
    name: str
    version: str
    device: str = "cpu"
    location: str | None = None  # the folder that the framework was imported from
    commit: str | None = None

    @property
    def identity(self) -> tuple[str, str, str]:
        """The same on every machine."""
        return self.name, self.version, self.device


@dataclass
class Finding:
    kind: str
    grade: str
    message: str
    case: dict[str, Any]
    condition: str | None = None  # in words
    predicate: list[dict[str, Any]] = field(default_factory=list)  # the same for programs: all must hold
    subjects: list[str] = field(default_factory=list)  # the outputs, gradients or inputs at fault
    remarks: list[str] = field(default_factory=list)
    file: str | None = None  # where the case was saved
    known: str | None = None  # the reason of the known-failure entry that covers it
    also_as: list[str] = field(default_factory=list)  # other kinds that the same cause showed as
    established: bool = True  # a condition was found; if it is empty, plain inputs fail
    reach: str | None = None  # of the most ordinary input at which it was seen; None in a report of 0.1.0
    demoted: bool = False  # a failure that `--fail-on` has made a warning
    traceback: str | None = None  # of an exception
    largest_error: float | None = None  # of the wrong finite numbers that it explains: relative, and at most 1
    answers: dict[str, Any] | None = None  # for the known-failure file, a summary of the wrong answers
    where: str | None = None  # in a model: the module's path, or the node's name

    @property
    def reach_rank(self) -> int:
        """A reach that is missing or unknown ranks first."""
        return REACHES.index(self.reach) if self.reach in REACHES else 0


@dataclass(frozen=True)
class LintFinding:
    """A fault of a file rather than of a kernel."""

    rule: str
    grade: str  # fail, warn or note
    op: str | None
    file: str
    line: int
    message: str

    def fails(self, strict: bool) -> bool:
        return self.grade != "note" and (strict or self.grade != "warn")


@dataclass
class Result:
    backend: BackendInfo
    op: str
    check: str
    dtype: str | None  # None for `shape`
    status: str = "pass"
    cases: int = 0
    findings: list[Finding] = field(default_factory=list)
    budget_used: float | None = None  # the largest error that passed, as a share of its budget
    declined: int = 0  # cases that the kernel called unsupported
    unresolved: float | None = None  # the share of gradient elements that no step could resolve
    conventions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    seconds: float = 0.0
    limits: dict[str, Any] = field(default_factory=dict)  # what the kernel declared of itself
    stale: list[int] = field(default_factory=list)  # the lines of known-failure entries whose case no longer fails
    position: int = 0  # in the whole plan, so that merged shards come in the order of one run
    extra_cases: int = 0  # those of `cases` that `--budget` added
    profile: Profile | None = None  # of a sweep
    ran: dict[str, Any] | None = None  # with --reference: the kernels and ATen ops that one call of the candidate used
    call: str | None = None  # in a model: the framework's name for the op, such as aten.gelu.default or Gelu
    oracle: str | None = None  # in a model: spec or measured

    @property
    def label(self) -> str:
        """The op's name in a table or a heading. In a model, several calls may be one op, and one call several."""
        return (
            f"{self.call} ({self.op if self.oracle == 'spec' else self.oracle or 'no oracle'})"
            if self.call
            else self.op
        )

    @property
    def has_checked(self) -> bool:
        """A sweep can find a fault before it has measured an input."""
        return bool(self.cases or (self.profile and self.findings))

    def fails(self, strict: bool) -> bool:
        """A status that this opcheck does not know has not passed."""
        tolerated = ("pass", "known", "unsupported") + (() if strict else ("warn", "inconclusive"))
        return self.status not in tolerated

    def to_json(self) -> dict[str, Any]:
        data = asdict(replace(self, profile=None))
        del data["profile"]
        return data | ({"profile": self.profile.to_json()} if self.profile else {})


@dataclass
class Run:
    """What was asked of one backend. Merging, comparing and replaying need it."""

    backend: BackendInfo
    replay_flags: list[str] = field(default_factory=list)  # what a saved case needs to fail again
    selected: dict[str, list[str]] = field(default_factory=dict)  # "ops", "checks", "dtypes"; all if left out
    required: list[str] = field(default_factory=list)  # ops of which one case at least must run
    plan: str = ""  # the same in all shards of one run
    shard: int = 1
    shards: int = 1
    complete: bool = True  # every unit of the shard has its result

    @property
    def empty_note(self) -> str:
        return f"shard {self.shard}/{self.shards} selects nothing"

    def selects(self, result: Result) -> bool:
        names = {"ops": result.op, "checks": result.check, "dtypes": result.dtype}
        return result.backend.identity == self.backend.identity and all(
            name is None or name in self.selected.get(key, [name]) for key, name in names.items()
        )


@dataclass
class Report:
    seed: int
    results: list[Result] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    lint: list[LintFinding] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # ops named on the command line that ran no case
    idle: list[str] = field(default_factory=list)  # backends, among several, that should have checked something
    empty_shard: bool = False  # nothing was selected, and that is no fault
    interrupted: bool = False
    strict: bool = False
    seconds: float = 0.0
    models: list[ModelRun] = field(default_factory=list)

    @property
    def backends(self) -> list[BackendInfo]:
        by_identity: dict[tuple[str, str, str], BackendInfo] = {}
        for backend in (*(result.backend for result in self.results), *(run.backend for run in self.runs)):
            by_identity.setdefault(backend.identity, backend)
        return list(by_identity.values())

    def to_json(self) -> dict[str, Any]:
        data = asdict(replace(self, results=[]))
        del data["results"]
        results = [result.to_json() for result in self.results]
        return {"format": REPORT_FORMAT, **data, "seconds": round(self.seconds, 3), "results": results}

    def exit_code(self, strict: bool = False) -> int:
        strict = strict or self.strict
        if self.interrupted:
            return 130
        if any(result.status == "error" for result in self.results):
            return 3
        if any(result.fails(strict) for result in self.results) or any(found.fails(strict) for found in self.lint):
            return 1
        if self.empty_shard:
            return 0
        return 5 if self.unchecked or self.idle or not self.has_verdict else 0

    @property
    def has_verdict(self) -> bool:
        return any(result.cases and result.status != "inconclusive" for result in self.results)


def combined(reports: Sequence[Report]) -> Report:
    """The reports side by side. Unlike `merged`, it does not check that they make a whole."""
    return Report(
        seed=reports[0].seed,
        results=[result for report in reports for result in report.results],
        notes=list(dict.fromkeys(note for report in reports for note in report.notes)),
        lint=list(dict.fromkeys(finding for report in reports for finding in report.lint)),
        runs=[run for report in reports for run in report.runs],
        unchecked=sorted({op for report in reports for op in report.unchecked}),
        idle=sorted({name for report in reports for name in report.idle}),
        empty_shard=all(report.empty_shard for report in reports),
        interrupted=any(report.interrupted for report in reports),
        strict=any(report.strict for report in reports),
        seconds=sum(report.seconds for report in reports),
        models=[model for report in reports for model in report.models],
    )
