"""The record of what was checked, against which a kernel that goes missing is noticed."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

import tomlkit

from opcheck.cases.files import CHECKS
from opcheck.core import dtypes
from opcheck.core.errors import UsageError
from opcheck.core.output_files import write_atomically
from opcheck.core.results import Result
from opcheck.engine.config import tables
from opcheck.tools.gate.known import Key

_PREAMBLE = f"""\
# What `opcheck gate` has checked. It fails if any of this is no longer checked.
# `opcheck gate --update-known` writes this file anew.
format = {tables.FORMAT}
"""


def is_covered(result: Result) -> bool:
    """Whether the kernel took the cases, whatever came of them."""
    return result.status != "unsupported" and not (result.status == "inconclusive" and result.declined)


class Coverage:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.by_backend: dict[str, set[Key]] = {}
        self._text = tables.read_text(path) if os.path.lexists(path) else ""
        with tables.located(path):
            for backend, ops in tables.without_format(tables.parsed(self._text, path), "coverage").items():
                self.by_backend[backend] = tables.within(backend, _keys, ops)

    def line_of(self, backend: str, op: str, check: str) -> int:
        start = max(self._text.find(_header(backend)), 0)
        found = re.compile(rf"(?m)^{re.escape(op)}\.{check}\b").search(self._text, start)
        return self._text.count("\n", 0, found.start()) + 1 if found else 0

    def write(self, changed: Mapping[str, Collection[Key]]) -> None:
        by_backend = {**self.by_backend, **changed}
        text = _PREAMBLE + "".join(_table(name, keys) for name, keys in sorted(by_backend.items()) if keys)
        try:
            write_atomically(self.path, text)
        except OSError as error:
            raise UsageError(f"{self.path}: cannot be written: {error.strerror}") from None


def _keys(ops: object) -> set[Key]:
    readers = {check: tables.flag if check == "shape" else tables.dtype_names for check in CHECKS}
    return {
        (op, check, dtype)
        for op, checks in tables.table(ops).items()
        for check, names in tables.within(op, lambda value: tables.fields(value, readers), checks).items()
        for dtype in ([None] * names if check == "shape" else names)
    }


def _header(backend: str) -> str:
    return f"[{tomlkit.key(backend).as_string()}]"


def _table(backend: str, keys: Collection[Key]) -> str:
    """One line for each op and check, which keeps a diff short."""
    grouped: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for op, check, dtype in keys:
        grouped[op, check] |= {dtype} if dtype else set()
    lines = (
        f"{tomlkit.key(place).as_string()} = {tomlkit.item(list(dtypes.in_order(names)) or True).as_string()}\n"
        for place, names in sorted(grouped.items())
    )
    return f"\n{_header(backend)}\n{''.join(lines)}"
