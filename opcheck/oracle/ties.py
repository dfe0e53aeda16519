"""Elements of one value. However a kernel shares out their gradient, its sum is fixed."""

import ast
import itertools
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from opcheck.core.arrays import Array, as_double, everywhere
from opcheck.oracle.budgets import allowance
from opcheck.oracle.differences import FIRST_ORDER, OFFSETS, Slope, crosses_zero, estimate, slope
from opcheck.oracle.gradients import REFERENCE_NOISE, GradientOracle, joined
from opcheck.spec.model import base_name

# The convention of a backend that gives each of several tied elements the whole gradient.
UNSHARED_TIES = "unshared-ties"
_MOST_GROUPS = 8


class Tie(NamedTuple):
    value: float
    members: dict[str, Array]
    total: float
    budget: float


def ties_of(oracle: GradientOracle) -> Iterator[Tie]:
    spec = oracle.spec
    if not spec.gradient.kinks or spec.definition.reference == spec.definition.conventions.get(UNSHARED_TIES):
        return
    if any(np.count_nonzero(oracle.forward[key].open) for key in oracle.upstream):
        return
    for keys in _tied_inputs(oracle):
        inputs = {key: as_double(oracle.evaluation.inputs[key]) for key in keys}
        ordered = np.sort(joined(inputs.values()))
        if not (repeats := ordered[1:][ordered[1:] == ordered[:-1]]).size:
            continue
        for array in inputs.values() if len(inputs) > 1 else ():
            repeats = np.intersect1d(repeats, array)
        for value in itertools.islice(np.unique(repeats), _MOST_GROUPS):
            if tie := _moved_together(oracle, value, {key: array == value for key, array in inputs.items()}):
                yield tie


def _tied_inputs(oracle: GradientOracle) -> Iterator[list[str]]:
    wanted = [key for key in oracle.case.wanted_gradients if not np.iscomplexobj(oracle.case.inputs[key])]
    for kink in oracle.spec.gradient.kinks:
        match kink.tree:
            case ast.Compare(left=ast.Name(id=one), ops=[ast.Eq()], comparators=[ast.Name(id=other)]):
                if one in wanted and other in wanted:
                    yield [one, other]
            case ast.Call(func=ast.Name(id="ties"), args=[ast.Name(id=name)]):
                if keys := [key for key in wanted if base_name(key) == name]:
                    yield keys


def _moved_together(oracle: GradientOracle, value: Any, members: dict[str, Array]) -> Tie | None:
    inputs, form = oracle.evaluation.inputs, oracle.format_for(next(iter(members)))
    size = abs(np.array([value], inputs[next(iter(members))].dtype))

    def moved(step: Any) -> Array:
        return oracle.flat_outputs({key: inputs[key] + step * mask for key, mask in members.items()})

    def tie(total: Any, uncertainty: Any, norm1: Any, norm2: Any) -> Tie | None:
        if norm1 > form.largest / 4:  # a share may overflow
            return None
        rounding = form.eps * (abs(total) + 2 * norm2) + oracle.accumulator_eps(form) * norm1
        budget = uncertainty + allowance(form) * rounding + form.smallest_normal
        return Tie(float(value), members, float(total), float(budget))

    # Every step would pass an element that is all but tied, and measure the slope beyond it.
    reach = 2 * FIRST_ORDER.at(2, size, form)[0]
    if any(np.count_nonzero(~mask & (abs(inputs[key] - value) <= reach)) for key, mask in members.items()):
        return None
    crossing = crosses_zero(size, FIRST_ORDER)
    if oracle.spec.is_exact and not crossing[0]:
        # A selection is straight between its kinks, so where both sides agree more steps add nothing.
        step = FIRST_ORDER.at(0, size, form)[0]
        rise = moved(step) - oracle.centre
        if everywhere((rise == oracle.centre - moved(-step)) & ((rise == 0) | (abs(rise) == step))):
            terms = oracle.flat_upstream * (rise / step)
            norm1, norm2 = abs(terms).sum(), np.sqrt((terms * terms).sum())
            return tie(terms.sum(), REFERENCE_NOISE * (size[0] / step + 2) * min(norm1, 2 * norm2), norm1, norm2)

    @cache
    def at_level(level: int) -> Slope:
        step = FIRST_ORDER.at(level, size, form)
        values = np.array([moved(offset * step[0]) if offset else oracle.centre for offset in OFFSETS])[:, None, :]
        return slope(values, oracle.flat_upstream, size, step, oracle.noise_height(values, oracle.flat_terms))

    joint = estimate(at_level, crossing, form, thorough=True)
    found = joint.slope
    return tie(found.value[0], found.uncertainty[0], found.norm1[0], found.norm2[0]) if joint.settled[0] else None
