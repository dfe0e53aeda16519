"""Splits a plan into parts of about equal cost. Every machine must find the same split, so nothing is timed."""

import hashlib
import heapq
from collections.abc import Sequence

from opcheck import __version__
from opcheck.core.results import BackendInfo
from opcheck.engine.unit import Settings, Unit

# Roughly milliseconds, from the bundled ops on the numpy backend.
_BY_CHECK = {"reject": 25, "shape": 50, "forward": 60, "grad": 250, "grad2": 600, "jvp": 250}
_PERCENT_BY_MODEL = {"copy": 100, "exact": 100, "arithmetic": 120, "sum": 140}
_PERCENT_BY_DTYPE = {"float64": 140, "complex64": 140, "complex128": 200}  # 64 bits are judged in long double


def cost(unit: Unit) -> int:
    base, spec = _BY_CHECK.get(unit.check, 100), unit.spec
    if unit.check in ("reject", "shape"):
        return base
    percents = (
        max(_PERCENT_BY_MODEL.get(output.accuracy.model, 170) for output in spec.outputs),
        _PERCENT_BY_DTYPE.get(unit.dtype, 100),
        100 if spec.elementwise else 170,
        60 + 40 * len(spec.data_inputs),
    )
    for percent in percents:
        base = base * percent // 100
    return base


def _name(unit: Unit) -> tuple[str, str, str]:
    return unit.spec.op, unit.check, unit.dtype


def _costs(units: Sequence[Unit], offered: Sequence[bool]) -> list[int]:
    return [cost(unit) if is_offered else 1 for unit, is_offered in zip(units, offered, strict=True)]


def shard_positions(units: Sequence[Unit], offered: Sequence[bool], shard: int, shards: int) -> list[int]:
    """Greedy: the costliest remaining unit goes to the least loaded shard."""
    # A shard with only units that the backend lacks would end as not checked.
    loads = [(0, number) for number in range(1, min(shards, max(sum(offered), 1)) + 1)]
    costs, positions = _costs(units, offered), []
    for position in sorted(range(len(units)), key=lambda position: (-costs[position], _name(units[position]))):
        load, number = loads[0]
        heapq.heapreplace(loads, (load + costs[position], number))
        positions += [position] * (number == shard)
    return sorted(positions)


def plan_identity(units: Sequence[Unit], offered: Sequence[bool], backend: BackendInfo, settings: Settings) -> str:
    """Covers what decides the results, and nothing that differs between the machines of a CI matrix."""
    where = (__version__, *backend.identity)
    work = sorted(
        (*_name(unit), each, len(unit.saved)) for unit, each in zip(units, _costs(units, offered), strict=True)
    )
    decisive = (
        where,
        settings.seed,
        settings.cases,
        settings.shrink,
        work,
        *["large"] * settings.large,
        settings.fail_on,
    )
    return hashlib.sha256(repr(decisive).encode()).hexdigest()[:16]
