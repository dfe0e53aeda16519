"""Turns a family's designs into cases, as far as a budget of work goes."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from opcheck.cases import layouts
from opcheck.cases.case import GRADIENT_CHECKS, Case
from opcheck.cases.family.affordable import CHEAP_POINT, AffordableCalls
from opcheck.cases.family.designs import Design
from opcheck.cases.family.integers import Integers
from opcheck.cases.family.own_size import sample_point
from opcheck.cases.family.trying import Tried, initial_parameters, metered, own_inputs
from opcheck.cases.repetition import once
from opcheck.cases.source import Sampling
from opcheck.cases.steering import steered_values
from opcheck.cases.values import Draw, draw_values
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, float_format, plain
from opcheck.core.errors import OutsideDomainError, UsageError
from opcheck.spec.example import Example, Place, Point
from opcheck.spec.loaded_example import LoadedExample

_PER_CASE = 200_000
_FEWEST_CASES, _FEWEST_COSTLY_CASES = 8, 2
_COSTLY = 2**27
_MOST_MISSES = 200  # designs in a row that give no case
_LARGEST_SCALE = 2.0**20  # whose powers, which only a spec could excuse, stay inside float32


class Drawing:
    def __init__(self, example: Example, sampling: Sampling) -> None:
        self._example, self._loaded = example, LoadedExample.of(example)
        self.generator, self._integers = sampling.generator(), Integers(self._loaded)
        self._calls = AffordableCalls(self._loaded)
        self._made = self._spent = 0

    def cases(self, designs: Iterable[Design], work: float, most_each: float = CHEAP_POINT) -> Iterator[Case]:
        """A design that costs more than `most_each`, or than what is left of `work`, is passed over."""
        example, misses = self._example, 0
        usual_work = self._calls.usual_work()
        fewest = _FEWEST_COSTLY_CASES if usual_work > _COSTLY else _FEWEST_CASES
        self._made = self._spent = 0
        for design in designs:
            left = work - self._spent if self._made >= fewest else math.inf
            if left < _PER_CASE + min(usual_work, example.least_work) or misses == _MOST_MISSES:
                return
            case = self.case(design, min(max(most_each, 2 * usual_work), left))
            misses = 0 if case else misses + 1
            yield from [case] if case else []

    def case(self, design: Design, limit: float) -> Case | None:
        generator = self.generator
        for point in filter(None, design.points):
            if not (call := self._calls.at(point, limit)):
                self._spent += self._example.least_work // 8
                continue
            with suppress(OutsideDomainError, UsageError):
                case = self._filled(design, point, call)
                if self._example.roles:  # lengths and offsets decide the work, and sometimes the result's shape
                    call = metered(self._loaded, self._as_in_the_example(case), case.attrs, limit)[1]
                case = self._with_upstream(case) if case.check in GRADIENT_CHECKS else case
                if generator.support.takes(generator.spec, case):
                    self._made, self._spent = self._made + 1, self._spent + _PER_CASE + call.work
                    return case
        return None

    def _with_upstream(self, case: Case) -> Case:
        drawn = self.generator.with_upstream(once(case))
        return replace(case, upstream=drawn.upstream, directions=drawn.directions)

    def _as_in_the_example(self, case: Case) -> dict[str, Array]:
        return {name: cast(case.inputs[name], dtype) for name, dtype in self._example.inputs.items()}

    def _filled(self, design: Design, point: Point, call: Tried) -> Case:
        example, generator = self._example, self.generator
        is_sampled = bool(example.rows) and point == example.point
        point, attrs = sample_point(example, example.rows) if is_sampled else point, example.attrs_at(point)
        recipe = design.recipe
        if recipe == "usual":
            recipe = "example" if example.needs_own_values or self._made % 4 == 3 else "ordinary"
        seed, common = 0 if design.is_own else generator.dice.random.getrandbits(31), generator.dice.random.random()
        needs_own = recipe == "example" or example.held or example.roles
        own = own_inputs(self._loaded, point, seed) if needs_own else call.inputs
        inputs = {}
        for key, array in own.items():
            if key in example.roles and not (design.is_own and point == example.point):
                chosen = design.integers[1] if design.integers and design.integers[0] == key else "example"
                bounds = self._integers.bounds(key, point, call.inputs)
                array = self._integers.drawn(key, chosen, array, bounds, generator.rng)
            inputs[key] = self._values(key, array, "example" if key in example.held else recipe, common)
        if design.special and (values := inputs[design.special[0]]).size:
            values.flat[generator.dice.deal("place", (0, values.size // 2, -1))] = design.special[1]
        inputs |= dict.fromkeys(design.shared, inputs[design.shared[0]]) if design.shared else {}
        for key, array in initial_parameters(self._loaded, attrs).items():
            inputs[key] = self._values(key, array, "example" if design.is_own else "parameter", common)
        case = Case(generator.spec.op, generator.check, inputs, attrs, shared=design.shared, reused=design.reused)
        if is_sampled:
            has_no_gradient = case.check == "grad" and set(example.rows).isdisjoint(case.differentiable)
            if design.layout or design.shared or design.reused or case.check == "grad2" or has_no_gradient:
                raise OutsideDomainError(
                    "repeated rows have only the plain call form, and a first gradient of their own"
                )
            return replace(case, repeated=example.rows, rows=example.point[Place(example.rows[0], 0, True)])
        return self._laid_out(case, design.layout) if design.layout else case

    def _values(self, key: str, own: Array, recipe: str, common: float) -> Array:
        generator = self.generator
        dtype = next(iter(generator.limits.input_dtypes.get(key) or generator.spec.input(key).dtypes), generator.dtype)
        draw = Draw(generator.rng, dtype, own.size, common)
        is_own = recipe == "example" or dtype_name(own) not in dtypes.INEXACT
        values = np.array(cast(own, dtype)).reshape(-1) if is_own else _drawn(recipe, draw, own)
        if kind := self._example.float8.get(key):
            import ml_dtypes

            narrow = getattr(ml_dtypes, kind)
            largest = float(ml_dtypes.finfo(narrow).max)  # type: ignore[no-untyped-call]
            values = cast(np.clip(plain(values), -largest, largest).astype(narrow).astype(np.float32), dtype)
        is_free = key not in self._example.held
        return (steered_values(values, key, generator.limits, draw) if is_free else values).reshape(own.shape)

    def _laid_out(self, case: Case, layout: str) -> Case:
        example = self._example
        free = [key for key in example.inputs if layout != "broadcast" or key not in (*example.held, *example.roles)]
        chosen = [key for key in free if layouts.applies(layout, case.inputs[key].shape)]
        inputs = case.inputs | {key: layouts.conform(case.inputs[key], layout) for key in chosen}
        return replace(case, inputs=inputs, layouts=dict.fromkeys(chosen, layout))


def _drawn(recipe: str, draw: Draw, own: Array) -> Array:
    dtype = draw.dtype
    if recipe == "parameter":
        # Ones and zeros, as a norm starts with, would hide a weight or a bias that is ignored.
        wide = plain(own).ravel()
        size = np.sqrt(np.mean(abs(wide) ** 2)) if wide.any() else 0.5
        moved = wide + size * draw.uniform(-0.5, 0.5)
        return cast(moved, dtype)
    if recipe == "negative":
        return cast(-plain(draw_values("positive", draw)), dtype)
    if recipe == "far-offset":
        # The squares of these values have no digit left for their spread, so a one-pass variance cancels.
        offset = draw.shared(0.7, 3) / math.sqrt(float_format(dtypes.real_part(dtype)).eps)
        return cast(plain(draw_values("ordinary", draw)) + offset, dtype)
    if recipe.startswith("scaled"):
        scale = min(_LARGEST_SCALE, float_format(dtype).largest ** 0.25)
        return cast(plain(draw_values("ordinary", draw)) * (scale if recipe == "scaled-up" else 1 / scale), dtype)
    return draw_values(recipe, draw)
