"""Findings in the terminal, one cause shown once across dtypes."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from opcheck.arrays import number_text
from opcheck.cases.case import gradient_name
from opcheck.cases.tensor_json import tensor_from_json
from opcheck.report.table import STATUS_STYLES
from opcheck.report.text import Screen
from opcheck.results import BackendInfo, Finding, Result

_MOST_VALUES = 12
# The dtype whose case is shown when several have the cause.
_MOST_FAMILIAR = ("float32", "float64", "int64", "int32", "complex64")


def backend_label(backend: BackendInfo) -> str:
    return f"{Path(backend.name).name} {backend.version}" + (f" on {backend.device}" if backend.device != "cpu" else "")


def _trigger(finding: Finding) -> list[tuple[str, ...]]:
    """Thresholds and signs differ from one dtype to the next, and do not make another cause."""
    if not finding.predicate:
        return [tuple(finding.subjects)]
    is_extreme = any(test["test"] in ("above", "below") for test in finding.predicate)
    return sorted(
        {
            (test["test"], subject, str(test["value"]) if test["test"].startswith("attr") else "")
            for test in finding.predicate
            for subject in test["of"] or [""]
            if not (is_extreme and test["test"] in ("negative", "positive"))
        }
    )


def by_cause(results: Sequence[Result]) -> list[list[tuple[Result, Finding]]]:
    groups: defaultdict[Any, list[tuple[Result, Finding]]] = defaultdict(list)
    for result in results:
        seen: defaultdict[Any, int] = defaultdict(int)
        for finding in result.findings:
            key = (result.op, result.check, finding.grade, finding.kind, *_trigger(finding))
            seen[key] += 1
            groups[key, seen[key]].append((result, finding))
    return sorted(groups.values(), key=lambda group: group[0][1].grade)


def print_findings(screen: Screen, results: Sequence[Result], replay_flags: Sequence[str]) -> None:
    for group in by_cause(results):
        by_dtype = {result.dtype or "": (result, finding) for result, finding in group}
        result, finding = next((by_dtype[dtype] for dtype in _MOST_FAMILIAR if dtype in by_dtype), group[0])
        others = [dtype for dtype in by_dtype if dtype != result.dtype]
        screen.line()
        heading = "  ".join((result.op, result.check, result.dtype or "", backend_label(result.backend)))
        screen.line((finding.grade.upper(), STATUS_STYLES[finding.grade]), (f"  {heading}", "bold"))
        screen.wrapped(finding.message, "  ")
        _print_call(screen, finding.case)
        if finding.condition:
            screen.wrapped(f"only when {finding.condition}", "  ", "cyan")
        for remark in finding.remarks:
            screen.wrapped(remark, "  ", "cyan")
        if others:
            differ = any(other.condition != finding.condition for _, other in group)
            screen.wrapped(f"also in {', '.join(others)}{', at other thresholds' * differ}", "  ")
        if finding.file:
            screen.line((f"  replay: {shlex.join(['opcheck', 'replay', finding.file, *replay_flags])}", "dim"))


def _print_call(screen: Screen, case: dict[str, Any]) -> None:
    parts = [*_tensors(case["inputs"], str), *_tensors(case.get("upstream", {}), gradient_name)]
    parts += _tensors(case.get("directions", {}), lambda name: gradient_name(gradient_name(name)))
    parts += [f"{name} = {str(value).lower()}" for name, value in case["attrs"].items()]
    parts += [f"gradient of {', '.join(case['wrt'])} only"] if case.get("wrt") else []
    parts += ["in place"] * bool(case.get("inplace"))
    parts += [f"{' is '.join(case['shared'])}"] if case.get("shared") else []
    lines = [""]
    for part in parts:
        if lines[-1] and len(lines[-1]) + len(part) + 7 > screen.width:
            lines.append("")
        lines[-1] += "   " * bool(lines[-1]) + part
    for line in lines:
        screen.wrapped(line, "    ")


def _tensors(by_name: dict[str, Any], name_of: Any) -> Iterator[str]:
    for name, value in by_name.items():
        if isinstance(value, list):
            yield from (f"{name_of(name)}[{place}] = {_tensor(member)}" for place, member in enumerate(value))
        else:
            yield f"{name_of(name)} = {_tensor(value)}"


def _tensor(data: dict[str, Any]) -> str:
    shape, size = data["shape"], math.prod(data["shape"])
    shown = min(size, _MOST_VALUES if size <= _MOST_VALUES else _MOST_VALUES // 2)
    head = tensor_from_json({"dtype": data["dtype"], "shape": [shown], "values": data["values"][:shown]}, Path())
    texts: list[str] = [number_text(value, data["dtype"]) for value in head]
    if 0 < size <= _MOST_VALUES:
        for length in reversed(shape):
            texts = [f"[{', '.join(texts[start : start + length])}]" for start in range(0, len(texts), length)]
        text = texts[0]
    else:
        text = f"[{', '.join(texts + ['...'] * bool(size))}] of shape {shape}"
    details = [data["layout"]] if "layout" in data else ["a Python number"] * bool(data.get("scalar"))
    return text + "".join(f" ({detail})" for detail in details)
