"""A JSON report back into results. Keys that this opcheck does not know are ignored."""

import json
import math
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from opcheck.core.json_files import reading_json
from opcheck.core.results import REPORT_FORMAT, BackendInfo, Finding, LintFinding, Report, Result

_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}
# What a report may leave out although the class has no default.
_IF_ABSENT: dict[type, dict[str, Any]] = {
    Report: {"seed": 0},
    BackendInfo: {"version": ""},
    Result: {"dtype": None},
    Finding: {"case": {}, "message": "", "grade": "fail"},
    LintFinding: {"op": None, "file": "", "line": 0},
}
_NOT_FINITE = ("nan", "inf", "-inf")
_hints = cache(get_type_hints)


def read_report(path: Path) -> Report:
    with reading_json(path, "a report"):
        # Given bytes, json recognises UTF-8, UTF-16 and their byte-order marks.
        return report_from_json(json.loads(path.read_bytes(), parse_constant=_finite, parse_float=_finite))


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a number of strict JSON")
    return number


def report_from_json(data: Any) -> Report:
    """Raises ValueError with the cause."""
    if isinstance(data, dict) and (version := data.get("format", REPORT_FORMAT)) not in (REPORT_FORMAT, "1"):
        raise ValueError(f"it has report format {version!r}, and this opcheck reads format {REPORT_FORMAT}")
    if not isinstance(data, dict) or data.get("results") is None:
        is_case = isinstance(data, dict) and "inputs" in data
        raise ValueError("it is a case, not a report" if is_case else 'not a report of opcheck: "results" is missing')
    report: Report = _built(Report, data, "")
    for run in report.runs:
        if not 1 <= run.shard <= run.shards:
            raise ValueError(f"there is no shard {run.shard}/{run.shards}")
    return report


def _built(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if kind is Any:
        return value
    if origin is UnionType:
        return None if value is None else _built(arguments[0], value, where)
    if kind is float and (type(value) is int or (value in _NOT_FINITE and ".profile." in where)):
        return float(value)
    if type(value) is not (dict if is_dataclass(kind) else origin):
        raise ValueError(f"{where} must be {_NAMES.get(origin, 'an object')}, and is {json.dumps(value)[:40]}")
    if origin is list:
        return [_built(arguments[0], member, f"{where}[{place}]") for place, member in enumerate(value)]
    if origin is dict:
        return {key: _built(arguments[1], member, f"{where}.{key}") for key, member in value.items()}
    return _record(kind, value, where) if is_dataclass(kind) else value


def _record(kind: Any, data: dict[str, Any], where: str) -> Any:
    given = _IF_ABSENT.get(kind, {}) | {key: value for key, value in data.items() if value is not None}
    values = {}
    for field in fields(kind):
        place = f"{where}.{field.name}".lstrip(".")
        if field.name in given:
            values[field.name] = _built(_hints(kind)[field.name], given[field.name], place)
        elif field.default is field.default_factory is MISSING or field.name == "status":  # never assume a pass
            raise ValueError(f"{place} is missing")
    return kind(**values)
