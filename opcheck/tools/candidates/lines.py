"""The line that a candidate gets. docs/candidates.md describes the format."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from opcheck.cases.files import save_case
from opcheck.core.results import Finding, Result
from opcheck.oracle.measured.oracle import WITH_A_SPEC
from opcheck.report.calls import call_parts

FORMAT = 1
LARGEST_SAVED = 2**14  # elements of a case
_MOST_FINDINGS = 3
_LONGEST_CASE = 600  # characters


class Line(dict[str, Any]):
    """A dictionary, whose keys can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def line_of(candidate: str, result: Result, case_folder: Path | None) -> Line:
    findings = sorted(result.findings, key=lambda finding: finding.grade)[:_MOST_FINDINGS]
    return Line(
        format=FORMAT,
        candidate=candidate,
        status=result.status,
        cases=result.cases,
        seconds=round(result.seconds, 3),
        findings=[_brief(result, finding, case_folder) for finding in findings],
        declined=result.declined,
        ran=result.ran,
        notes=[note for note in result.notes if note != WITH_A_SPEC] + [result.error] * bool(result.error),
    )


def _brief(result: Result, finding: Finding, case_folder: Path | None) -> dict[str, Any]:
    brief: dict[str, Any] = {"kind": finding.kind, "grade": finding.grade, "message": finding.message}
    if not (case := finding.case):
        return brief
    brief |= {"call": ", ".join(call_parts(case)), "condition": finding.condition, "reach": finding.reach}
    brief |= {"remarks": finding.remarks} if finding.remarks else {}
    if all("values" in tensor for tensor in case["inputs"].values()):
        brief |= {"case": case} if len(json.dumps(case)) <= _LONGEST_CASE else {}
        with suppress(OSError):  # the line itself says enough
            if case_folder:
                brief["file"] = str(save_case(case, case_folder, f"{result.op}-{case['check']}-{result.dtype}"))
    return brief
