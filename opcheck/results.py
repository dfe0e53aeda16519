"""Results and findings as plain data, and the exit code that they add up to."""

from dataclasses import asdict, dataclass, field
from typing import Any

REPORT_FORMAT = 1


@dataclass(frozen=True)
class BackendInfo:
    name: str
    version: str
    device: str = "cpu"
    location: str | None = None  # the folder that the framework was imported from
    commit: str | None = None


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


@dataclass(frozen=True)
class LintFinding:
    """A fault of a file rather than of a kernel."""

    rule: str
    grade: str  # fail, warn or note
    op: str | None
    file: str
    line: int
    message: str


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


@dataclass
class Report:
    seed: int
    backend: BackendInfo | None = None
    results: list[Result] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # ops named on the command line that ran no case
    empty_shard: bool = False
    interrupted: bool = False
    seconds: float = 0.0

    def to_json(self) -> dict[str, Any]:
        return {
            "format": REPORT_FORMAT,
            "seed": self.seed,
            "interrupted": self.interrupted,
            "notes": self.notes,
            "results": [asdict(result) for result in self.results],
        }

    def exit_code(self, strict: bool) -> int:
        statuses = {result.status for result in self.results}
        if self.interrupted:
            return 130
        if "error" in statuses:
            return 3
        if "fail" in statuses or (strict and statuses & {"warn", "inconclusive"}):
            return 1
        if self.empty_shard:
            return 0
        return 5 if self.unchecked or not any(result.cases for result in self.results) else 0
