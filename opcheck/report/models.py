"""A model's calls by module, and the geometry of the plot that page.models.html draws of them."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from opcheck.core.model_runs import MEASURED, SPEC, ModelRun, Step
from opcheck.core.results import STATUSES

WIDTH, HEIGHT = 1100, 150
LEFT, TOP = 52, 26  # what is over its budget reaches into a row above the top
_MOST_COLUMNS, _WIDEST_COLUMN = 550, 24
_MOST_MODULES, _MOST_LISTED = 48, 12
_LETTER_WIDTH = 6.6
_OUTSIDE = "(the model itself)"
ORACLES = {SPEC: "by a spec", MEASURED: "by measurement", "none": "not at all"}


@dataclass(frozen=True)
class Module:
    name: str
    calls: dict[str, int]  # by each of ORACLES
    worst: list[Step]  # the worst first
    more: int  # steps that are not listed
    highest: Step  # the worst of those that were judged, if any was

    @staticmethod
    def of(name: str, steps: list[Step]) -> "Module":
        ranked = sorted(steps, key=_rank)
        highest = next((step for step in ranked if step.status != "inconclusive"), ranked[0])
        return Module(name, _calls(steps), ranked[:_MOST_LISTED], len(ranked[_MOST_LISTED:]), highest)


@dataclass(frozen=True)
class Column:
    x: float
    y: float
    step: Step  # the worst of those that it stands for
    module: int


@dataclass(frozen=True)
class Band:
    """Consecutive calls of one module."""

    x: float
    width: float
    name: str
    label: str  # as much of the name as fits


@dataclass(frozen=True)
class View:
    run: ModelRun
    calls: dict[str, int]
    modules: list[Module]
    columns: list[Column]
    column_width: float
    bands: list[Band]
    backward: float | None  # the x at which that pass begins


def view_of(run: ModelRun) -> View:
    steps, names = run.steps, _module_names(run)
    grouped: dict[str, list[Step]] = {}
    for name, step in zip(names, steps, strict=True):
        grouped.setdefault(name, []).append(step)
    modules = [Module.of(name, own) for name, own in grouped.items()]
    count, numbers = max(len(steps), 1), {name: number for number, name in enumerate(grouped)}
    each, scale = math.ceil(count / _MOST_COLUMNS), WIDTH / count
    width, columns = min(each * scale * (0.8 if scale > 4 else 1), _WIDEST_COLUMN), []
    for start in range(0, len(steps), each):
        place = min(range(start, min(start + each, len(steps))), key=lambda place: _rank(steps[place]))
        x = LEFT + start * scale + (each * scale - width) / 2
        columns.append(Column(round(x, 2), _top(steps[place]), steps[place], numbers[names[place]]))
    bands, start = [], 0
    for name, members in itertools.groupby(names):
        length = len(list(members))
        bands.append(
            Band(round(LEFT + start * scale, 1), round(length * scale, 1), name, _fitted(name, length * scale))
        )
        start += length
    backward = next((round(LEFT + place * scale, 1) for place, step in enumerate(steps) if step.backward), None)
    return View(run, _calls(steps), modules, columns, round(width, 2), bands, backward)


def tone(step: Step) -> str:
    """The step's class in the page's style."""
    if step.status == "inconclusive":
        return "by-none"
    if step.status == "pass":
        return "by-spec" if step.oracle == SPEC else "by-measured"
    return step.status if step.status in STATUSES else "fail"


def usage(step: Step) -> str:
    share = step.budget_used
    if step.status == "inconclusive":
        return "not judged"
    if share is not None and share > 1:
        return f"{share:,.{0 if share >= 10 else 1}f} times" if share < 1e6 else "far over"
    if step.status != "pass":
        return "wrong when fused" if step.is_wrong_fused else step.status
    return "exact" if share is None else f"{share:.0%}"


def _calls(steps: Sequence[Step]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for step in steps:
        counts[step.oracle if step.oracle in ORACLES else "none"] += step.calls
    return {name: counts[name] for name in ORACLES}


def _rank(step: Step) -> tuple[int, float]:
    return STATUSES.index(step.status) if step.status in STATUSES else 0, -(step.budget_used or 0)


def _top(step: Step) -> float:
    if step.status not in ("pass", "inconclusive"):
        return TOP - 14
    return round(TOP + HEIGHT - max(HEIGHT * min(step.budget_used or 0, 1), 6 if step.oracle is None else 1.5), 1)


def _module_names(run: ModelRun) -> list[str]:
    """For each step, its path at the greatest depth that gives few enough modules. If none does, layers are joined."""
    is_onnx = ".onnx" in run.name.lower()
    numbered = [_path(step.where, is_onnx) for step in run.steps]
    for paths in (numbered, [tuple(re.sub(r"\d+", "*", part) for part in path) for path in numbered]):
        distinct = set(paths)
        depths = range(1, max(map(len, distinct), default=0) + 1)
        if depth := max((n for n in depths if len({path[:n] for path in distinct}) <= _MOST_MODULES), default=0):
            break
    return ["".join(path[: depth or 1]).lstrip("/.") or _OUTSIDE for path in paths]


def _path(where: str, is_node: bool) -> tuple[str, ...]:
    """Each part with its separator. A layer's number stays with its list, and a node's own name is dropped."""
    parts = re.findall(r"/*[^/]+", where) if "/" in where else re.findall(r"\.?[^.]+(?:\.\d+\b)*", where)
    return tuple(parts[:-1] if is_node else parts)


def _fitted(name: str, width: float) -> str:
    """The longest end of the name that fits."""
    endings = [name, *(name[match.end() :] for match in re.finditer(r"[./](?!\d)", name))]
    return next((one for one in endings if _LETTER_WIDTH * len(one) < width), "")
