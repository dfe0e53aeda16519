"""A finding's case in a few words for each argument."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from opcheck.cases.case import MODES, direction_name, gradient_name
from opcheck.cases.tensor_json import tensor_from_json
from opcheck.core.arrays import number_text

_MOST_VALUES = 12


def call_parts(case: dict[str, Any]) -> list[str]:
    try:
        return _parts(case)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        # Another opcheck may have written the report.
        return ["(this opcheck cannot show the case; the JSON report has it)"]


def _parts(case: dict[str, Any]) -> list[str]:
    describe = _declaration if case.get("check") == "shape" else _assignment
    inputs = dict(_tensors(case.get("inputs"), str))
    parameters = [name for name, tensor in inputs.items() if tensor.get("parameter")]
    parts = [describe(name, tensor) for name, tensor in inputs.items() if name not in parameters]
    parts += [_assignment(*named) for named in _tensors(case.get("upstream"), gradient_name)]
    directions = _tensors(case.get("directions"), lambda name: direction_name(case.get("check", ""), name))
    parts += [_assignment(*named) for named in directions]
    parts += [f"{name} = {v if type(v) is str else str(v).lower()}" for name, v in (case.get("attrs") or {}).items()]
    parts += [f"gradient of {', '.join(case['wrt'])} only"] if case.get("wrt") else []
    parts += [f"{len(parameters)} parameter{'s' * (len(parameters) > 1)}, in the case file"] * bool(parameters)
    parts += ["after a call with other values in the same tensors"] * bool(case.get("reused"))
    parts += ["in place"] * bool(case.get("inplace"))
    parts += [MODES.get(mode, str(mode)) for mode in case.get("modes") or ()]
    return parts + ([f"{' is '.join(case['shared'])}"] if case.get("shared") else [])


def _tensors(by_name: dict[str, Any] | None, name_of: Callable[[str], str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, value in (by_name or {}).items():
        if isinstance(value, list):
            yield from ((f"{name_of(name)}[{place}]", member) for place, member in enumerate(value))
        elif value is not None:
            yield name_of(name), value


def _declaration(name: str, data: dict[str, Any]) -> str:
    """What shape inference was told, and the lengths that prove it wrong."""
    if data.get("constant"):
        return f"{name} = {_values(data)}{_details(data)}"
    declared = data.get("declared", data["shape"])
    really = f", really {data['shape']}" * (declared != data["shape"])
    return f"{name}: [{', '.join(map(str, declared))}]{really}{_details(data)}"


def _assignment(name: str, data: dict[str, Any]) -> str:
    return _declaration(name, data) if "declared" in data else f"{name} = {_values(data)}{_details(data)}"


def _values(data: dict[str, Any]) -> str:
    shape, size = data["shape"], math.prod(data["shape"])
    if "values" not in data:
        return f"[...] of shape {shape}"
    shown = size if size <= _MOST_VALUES else _MOST_VALUES // 2
    head = tensor_from_json({"dtype": data["dtype"], "shape": [shown], "values": data["values"][:shown]}, Path())
    texts: list[str] = [number_text(value, data["dtype"]) for value in head]
    if not 0 < size <= _MOST_VALUES:
        return f"[{', '.join(texts + ['...'] * bool(size))}] of shape {shape}"
    for length in reversed(shape):
        texts = [f"[{', '.join(texts[start : start + length])}]" for start in range(0, len(texts), length)]
    return texts[0]


def _details(data: dict[str, Any]) -> str:
    details = [data["layout"]] if "layout" in data else ["a Python number"] * bool(data.get("scalar"))
    if "period" in data:
        details.append(f"the first {data['period']} {'rows' if data['shape'][1:] else 'values'} repeat")
    details += [f"lod {data['lod']}"] if data.get("lod") else []
    return "".join(f" ({detail})" for detail in details)
