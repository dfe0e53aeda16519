"""Reads the known-failure file, and says which entries hold for a backend. docs/gate.md describes it."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from opcheck.cases.case import case_dtype
from opcheck.cases.files import CHECKS, case_from_json, load_case
from opcheck.cases.validation import check_extent
from opcheck.core import dtypes
from opcheck.core.errors import UsageError, unknown
from opcheck.core.results import BackendInfo
from opcheck.engine.answers import PROJECTIONS
from opcheck.engine.config import tables
from opcheck.engine.config.model import is_file
from opcheck.engine.config.tables import Reader, fields, text
from opcheck.judge.diagnosis.conditions import Condition, Test
from opcheck.judge.diagnosis.recorded import Recorded
from opcheck.spec.model import Spec

Key = tuple[str, str, str | None]  # op, check and dtype, as a result has them

UNESTABLISHED = "unestablished"
ENTRY_HEADER = re.compile(r"""(?m)^[ \t]*\[\[\s*["']?known["']?\s*\]\]""")
_KINDS = (
    *("value", "special", "signed-zero", "shape", "dtype", "mutation", "aliasing", "memory", "nondeterminism"),
    *("support", "distribution"),
    *("lod", "raises", "accepts-invalid", "crash", "timeout"),
)


@dataclass(frozen=True)
class Entry:
    line: int
    backend: str
    op: str
    check: str
    kind: tuple[str, ...]
    when: Condition | None
    reason: str
    case: str  # JSON, or the path of a case file
    dtype: str | None = None
    subjects: tuple[str, ...] = ()
    grade: str = "fail"
    seen: str = ""
    version: SpecifierSet | None = None
    device: str | None = None
    cpu: tuple[str, ...] = ()
    cpu_dependent: bool = False
    intermittent: bool = False
    error: float | None = None
    answers: Mapping[str, Any] | None = field(default=None, compare=False)

    @property
    def key(self) -> Key:
        return self.op, self.check, self.dtype

    @property
    def is_inline(self) -> bool:
        return self.case.startswith("{")

    def holds_for(self, name: str, info: BackendInfo) -> bool:
        if name != self.backend or self.device not in (None, info.device, info.device.partition(":")[0]):
            return False
        if not all(_cpu_features()[word.lstrip("!")] != word.startswith("!") for word in self.cpu):
            return False
        version = release_of(info)
        return self.version is None or (version is not None and self.version.contains(version, prereleases=True))

    def recorded(self, path: Path, find_spec: Callable[[str], Spec]) -> Recorded:
        """Raises ValueError if the saved case is no call of the op any more."""
        if self.is_inline:
            spec, case = case_from_json(json.loads(self.case), find_spec, path.parent)
        else:
            try:
                spec, case = load_case(path.parent / self.case, find_spec)
            except UsageError as error:
                raise ValueError(str(error)) from None
        with tables.located(f"{path}:{self.line}"):
            own = spec.op, case.reported_check, None if self.check == "shape" else case_dtype(spec, case)
            if own != self.key:
                raise ValueError(f"its case is one of {' '.join(filter(None, own))}")
            for test in self.when.tests if self.when else ():
                try:
                    np.any(test.holds(spec, case))
                except (LookupError, TypeError, ValueError):
                    raise ValueError(f"when: the test '{test.name}' has no fitting `of` and `value`") from None
        may_pass = self.cpu_dependent or self.intermittent
        about = self.kind, self.subjects, self.grade, self.when
        return Recorded(self.line, self.reason, *about, case, self.seen, may_pass, self.error, self.answers)


def release_of(info: BackendInfo) -> str | None:
    """A backend's version without its local part, such as +cpu. None if it cannot be compared."""
    try:
        return Version(info.version).public
    except InvalidVersion:
        return None


def _cpu_features() -> dict[str, bool]:
    return dict(import_module("numpy._core._multiarray_umath").__cpu_features__)


def _cpu(value: Any) -> tuple[str, ...]:
    words = tuple(word.upper() for word in tables.words(value))
    for name in {word.lstrip("!") for word in words} - _cpu_features().keys():
        raise ValueError(unknown("CPU feature", name, _cpu_features()))
    return words


def _version(value: Any) -> SpecifierSet:
    written = text(value)
    try:
        return SpecifierSet("==" * written[0].isdigit() + written)
    except ValueError:
        raise ValueError(f"'{written}' is no range of versions, such as '>=3.0,<3.4'") from None


def _when(value: Any) -> Condition | None:
    if value == UNESTABLISHED:
        return None
    if not isinstance(value, list):
        raise ValueError(f'expected a list of tests, or "{UNESTABLISHED}", not {value!r}')
    readers: dict[str, Reader] = {"test": text, "of": tables.texts, "value": lambda v: v, "anywhere": tables.flag}
    return Condition(tuple(Test.from_json(fields(test, readers, required=["test"])) for test in value))


def _case(value: Any) -> str:
    if text(value).startswith("{"):
        try:
            check_extent(json.loads(value))
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"not valid JSON: {error}") from None
    return text(value)


def _number(value: Any) -> float:
    if type(value) not in (int, float):
        raise ValueError(f"expected a number, not {value!r}")
    return float(value)


def _answers(value: Any) -> dict[str, Any]:
    def numbers(given: Any) -> list[float]:
        if len(found := list(map(_number, tables.listed(given)))) != PROJECTIONS:
            raise ValueError(f"expected {PROJECTIONS} numbers; remove `answers` to do without them")
        return found

    readers: dict[str, Reader] = {"inputs": _number, "outputs": numbers, "cases": tables.whole(0), "version": text}
    return fields(value, readers, required=["inputs", "outputs", "cases"])


_READERS: dict[str, Reader] = {
    "backend": lambda value: os.path.normpath(text(value)),
    "version": _version,
    "device": lambda value: text(value).lower(),
    "cpu": _cpu,
    "op": text,
    "check": tables.one_of("check", CHECKS),
    "dtype": lambda value: dtypes.canonical(text(value)),
    "kind": tables.some_of("kind", _KINDS),
    "grade": tables.one_of("grade", ("fail", "warn")),
    "subjects": tables.texts,
    "when": _when,
    "reason": text,
    "error": tables.positive(1),
    "answers": _answers,
    "seen": text,
    "case": _case,
    "cpu-dependent": tables.flag,
    "intermittent": tables.flag,
}


def read_entries(path: Path) -> list[Entry]:
    if not os.path.lexists(path):
        return []
    source = tables.read_text(path)
    data = tables.parsed(source, path)
    lines = [source.count("\n", 0, header.start()) + 1 for header in ENTRY_HEADER.finditer(source)]
    with tables.located(path):
        entries = fields(tables.without_format(data, "known-failure"), {"known": tables.listed}).get("known", [])
        if len(entries) != len(lines):
            raise ValueError("start each entry with a line [[known]], and have that line nowhere else")
    return [_entry(path, line, entry) for line, entry in zip(lines, entries, strict=True)]


def _entry(path: Path, line: int, data: Any) -> Entry:
    with tables.located(f"{path}:{line}"):
        entry = Entry(line, **fields(data, _READERS, ("backend", "op", "check", "kind", "when", "reason", "case")))
        if (entry.dtype is None) != (entry.check == "shape"):
            raise ValueError("the check shape has no dtype" if entry.dtype else "'dtype' is missing")
        if entry.version is not None and is_file(entry.backend):
            raise ValueError("a kernel file's version is a checksum, so its entries have no `version`")
        if not entry.is_inline and not (path.parent / entry.case).is_file():
            raise ValueError(f"case: {path.parent / entry.case}: no such file")
        return entry
