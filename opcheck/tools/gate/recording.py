"""Writes findings into the known-failure file and takes entries out, leaving all other text as it is."""

import json
import re
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import tomlkit

from opcheck.cases.files import save_case
from opcheck.core.errors import UsageError
from opcheck.core.output_files import write_atomically
from opcheck.core.results import Finding, Result
from opcheck.engine.config import tables
from opcheck.engine.config.model import is_file
from opcheck.judge.diagnosis.conditions import SIGNS, Condition, Test
from opcheck.judge.diagnosis.explanation import INTERMITTENT
from opcheck.judge.diagnosis.recorded import bound_for
from opcheck.tools.gate.known import ENTRY_HEADER, UNESTABLISHED, Entry, release_of

NO_REASON = "TODO: say what the fault is"
_LONGEST_INLINE_CASE = 1200
_WIDE_TESTS = {*SIGNS, "fraction", "size", "small", "ragged", "rank", "broadcast", "attr-not"}
_PREAMBLE = f"""\
# Failures that `opcheck gate` tolerates, each within its condition. `opcheck gate --update-known` adds today's and
# removes those that are mended. Reasons and comments are yours to write, and are kept.
format = {tables.FORMAT}
"""


@dataclass(frozen=True)
class NewFailure:
    backend: str  # as the project names it
    result: Result
    finding: Finding
    pins_release: bool = False

    @property
    def condition(self) -> Condition | None:
        return Condition(tuple(map(Test.from_json, self.finding.predicate))) if self.finding.established else None

    @property
    def breadth(self) -> str | None:
        """A warning, if the entry will excuse much more than a corner of the op."""
        result, finding = self.result, self.finding
        if result.check == "reject" or any(test["test"] not in _WIDE_TESTS for test in finding.predicate):
            return None
        error = bound_for(finding.largest_error or 1)
        what = f"errors of up to {error:g} of the value" if error < 1 else f"any `{finding.kind}` fault"
        where = f"wherever {finding.condition}" if finding.condition else "on any input"
        where = where if finding.established else "that comes and goes or will not shrink"
        tied = ", as long as the wrong answers stay as they are" * bool(finding.answers)
        name = " ".join(filter(None, (result.op, result.check, result.dtype)))
        return f"the entry for {name} is broad: it excuses {what} {where}{tied}"

    def replaces(self, entry: Entry) -> bool:
        """Whether it is the fault of a stale entry, seen with another case."""
        result = self.result
        same_place = (self.backend, (result.op, result.check, result.dtype)) == (entry.backend, entry.key)
        has_condition = entry.when is not None and bool(entry.when.tests)
        is_no_worse = entry.answers is None and (self.finding.largest_error or 0) <= (entry.error or 1)
        is_alike = self.finding.kind in entry.kind and self.condition == entry.when and is_no_worse
        return same_place and has_condition and is_alike


def rewrite(
    path: Path, entries: Sequence[Entry], stale: Collection[Entry], new: Sequence[NewFailure], reason: str
) -> None:
    source = tables.read_text(path) if path.exists() else _PREAMBLE
    newline = "\r\n" if "\r\n" in source else "\n"
    source = source.replace("\r\n", "\n").removesuffix("\n") + "\n"
    # An entry's text runs to the next one, so the comment above an entry is the end of the part before it.
    starts = [0, *(header.start() for header in ENTRY_HEADER.finditer(source)), len(source)]
    parts = [source[start:end] for start, end in pairwise(starts)]
    waiting = list(new)
    try:
        for place, entry in enumerate(entries, 1):
            if entry not in stale:
                continue
            if successor := next((one for one in waiting if one.replaces(entry)), None):
                waiting.remove(successor)
                parts[place] = _with_case(parts[place], successor, path)
            else:
                parts[place - 1] = _without_heading(parts[place - 1], is_first=place == 1)
                parts[place] = _after_last_key(parts[place])
        added = ["\n" + _entry_text(one, path, reason) for one in waiting]
        text = "".join(parts).rstrip("\n") + "\n" + "".join(added)
        write_atomically(path, text.replace("\n", newline))
        for entry in stale:
            _remove_case_file(path, entry, text)
    except OSError as error:
        raise UsageError(f"{error.filename or path}: cannot be written: {error.strerror}") from None


def _without_heading(before: str, is_first: bool) -> str:
    """Drops the comment right above an entry. One that opens the file or ends another entry is not about it."""
    heading = re.search(r"\n\n(?:[ \t]*#.*\n)*\Z", before if is_first else "\n" + before)
    return before[: len(before) - len(heading[0]) + 1] if heading else before


def _after_last_key(part: str) -> str:
    lines = part.splitlines(keepends=True)
    last = max(place for place, line in enumerate(lines) if line.strip() and not line.lstrip().startswith("#"))
    return "".join(lines[last + 1 :])


def _with_case(part: str, failure: NewFailure, path: Path) -> str:
    document: Any = tomlkit.parse(part)
    document["known"][0]["case"] = _case_value(failure, path)
    if "seen" in document["known"][0]:
        document["known"][0]["seen"] = failure.finding.message
    document["known"][0].update({key: value for key, value in _bounds(failure.finding).items() if value})
    return tomlkit.dumps(document)


def _bounds(finding: Finding) -> dict[str, Any]:
    answers = tomlkit.inline_table()
    answers.update(finding.answers or {})
    has_values = "value" in (finding.kind, *finding.also_as) and finding.largest_error
    return {"error": has_values and bound_for(finding.largest_error or 0), "answers": answers}


def _entry_text(failure: NewFailure, path: Path, reason: str) -> str:
    result, finding = failure.result, failure.finding
    release = None if is_file(failure.backend) else release_of(result.backend)
    keys = {
        "backend": failure.backend,
        # Open upwards, so that a release that mends the fault shows as a stale entry.
        "version": release and f"{'==' if failure.pins_release else '>='}{release}",
        "device": result.backend.device.partition(":")[0],
        "op": result.op,
        "check": result.check,
        "dtype": result.dtype,
        "reason": reason,
        "kind": kinds if len(kinds := _kinds(finding)) > 1 else finding.kind,
        "grade": finding.grade == "warn" and not finding.demoted and "warn",
        "subjects": finding.subjects,
        "when": _when_value(finding),
        **_bounds(finding),
        "intermittent": INTERMITTENT in finding.remarks,
        "seen": finding.message,
        "case": _case_value(failure, path),
    }
    return "[[known]]\n" + tomlkit.dumps({key: value for key, value in keys.items() if value or key == "when"})


def _when_value(finding: Finding) -> Any:
    if not finding.established:
        return UNESTABLISHED
    tests = tomlkit.array()
    for test in finding.predicate:
        written = tomlkit.inline_table()
        written.update({k: v for k, v in test.items() if v or (k == "value" and v is not None)})
        tests.append(written)
    return tests.comment(finding.condition or "on any input")


def _case_folder(path: Path) -> Path:
    return path.with_name(f"{path.stem}-cases")


def _case_value(failure: NewFailure, path: Path) -> Any:
    result, case = failure.result, failure.finding.case
    saved = Path(failure.finding.file or "")
    if failure.finding.file and (tensors := list(saved.parent.glob(f"{saved.stem}.*.bin"))):
        _case_folder(path).mkdir(parents=True, exist_ok=True)
        for part in (saved, *tensors):
            shutil.copyfile(part, _case_folder(path) / part.name)
        return f"{_case_folder(path).name}/{saved.name}"
    if len(inline := json.dumps(case)) <= _LONGEST_INLINE_CASE:
        return tomlkit.string(inline, literal="'" not in inline)
    stem = "-".join(filter(None, (result.op, result.check, result.dtype)))
    return save_case(case, _case_folder(path), stem).relative_to(path.parent).as_posix()


def _remove_case_file(path: Path, entry: Entry, remaining: str) -> None:
    """Only one that opcheck wrote, and that no entry names any more."""
    if entry.is_inline or entry.case in remaining or (file := path.parent / entry.case).parent != _case_folder(path):
        return
    for part in (file, *file.parent.glob(f"{file.stem}.*.bin")):
        part.unlink(missing_ok=True)


def _kinds(finding: Finding) -> list[str]:
    """A kernel that gives unrelated values for some attribute will also misplace a NaN, once it meets one."""
    kinds = [finding.kind, *finding.also_as]
    by_attribute = finding.predicate and all(test["test"] in ("attr-is", "attr-not") for test in finding.predicate)
    is_unrelated = "value" in kinds and (finding.largest_error or 0) >= 1
    return [*kinds, "special"] if by_attribute and is_unrelated and "special" not in kinds else kinds
