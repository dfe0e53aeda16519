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
from opcheck.config import tables
from opcheck.config.model import is_file
from opcheck.diagnosis.causes import INTERMITTENT
from opcheck.diagnosis.conditions import Condition, Test
from opcheck.errors import UsageError
from opcheck.gate.known import ENTRY_HEADER, UNESTABLISHED, Entry, release_of
from opcheck.output_files import write_atomically
from opcheck.results import Finding, Result

NO_REASON = "TODO: say what the fault is"
_LONGEST_INLINE_CASE = 1200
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

    def succeeds(self, entry: Entry) -> bool:
        """Whether it is the failure of an entry whose own case has stopped showing it."""
        result = self.result
        same_place = (self.backend, (result.op, result.check, result.dtype)) == (entry.backend, entry.key)
        has_condition = entry.when is not None and bool(entry.when.tests)
        return same_place and has_condition and self.finding.kind in entry.kind and self.condition == entry.when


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
            if successor := next((one for one in waiting if one.succeeds(entry)), None):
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
    return tomlkit.dumps(document)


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
        "kind": [finding.kind, *finding.also_as] if finding.also_as else finding.kind,
        "grade": finding.grade == "warn" and "warn",
        "subjects": finding.subjects,
        "when": _when_value(finding),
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
