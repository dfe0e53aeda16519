"""Cases with the examples' shapes, and values from each stratum that needs no spec to be judged."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, cast, dtype_name, float_format, plain
from opcheck.cases import layouts
from opcheck.cases.case import GRADIENT_CHECKS, Case
from opcheck.cases.edits import resized
from opcheck.cases.generate import Generator
from opcheck.cases.schedule import affordable_cases
from opcheck.cases.steering import steered_values
from opcheck.cases.values import Draw, draw_values
from opcheck.oracle.evaluation import Reference
from opcheck.spec.shape_functions import Shape
from opcheck.specless.reference import ExampleReference

# The most telling first: large tensors get only the first few.
_RECIPES = (
    *("example", "ordinary", "spread", "example", "offset", "sparse", "scaled-down", "moderate", "negative-offset"),
    *("positive", "unit", "scaled-up", "whole", "constant", "near-one", "thresholds", "neighbours", "decimal", "zero"),
)
_SPECIALS = (math.nan, -math.inf, math.inf)
_LARGEST_SCALE = 2.0**20  # whose powers, which only a spec could excuse, stay inside float32


def example_cases(reference: Reference, generator: Generator, count: int | None) -> Iterator[Case]:
    assert isinstance(reference, ExampleReference)
    spec, support = generator.spec, generator.support
    calls, free = reference.example.shapes, [n for n in spec.data_inputs if n not in reference.example.parameters]
    plans: list[tuple[str, str | None, float, str | None]] = [(recipe, None, 0, None) for recipe in _RECIPES]
    if generator.check not in GRADIENT_CHECKS and generator.dtype in dtypes.INEXACT and not support.limits.finite:
        planted = [("ordinary", name, value, None) for value in _SPECIALS for name in free]
        plans = [*plans[:6], *planted[:1], *plans[6:], *planted[1:]]
    plans += [("ordinary", None, 0, layout) for layout in support.layouts]
    size = max(sum(map(math.prod, call.values())) for call in calls)
    count = count or min(len(plans), affordable_cases(4 * size, generator.check)) * len(calls)
    turns = itertools.cycle(itertools.product(plans, calls))
    for number, ((recipe, target, special, layout), shapes) in enumerate(itertools.islice(turns, count)):
        examples = reference.examples(generator.dice.random.getrandbits(31) if number else 0)
        common = generator.dice.random.random()
        inputs = {}
        for key, shape in shapes.items():
            is_parameter = key in reference.example.parameters
            own_recipe = ("example" if number == 0 else "parameter") if is_parameter else recipe
            values = _values(generator, key, resized(examples[key], shape), own_recipe, common)
            if key == target and values.size:
                values.flat[generator.dice.deal("place", (0, values.size // 2, -1))] = special
            inputs[key] = _steered(generator, key, values, shape, common)
        case = Case(spec.op, generator.check, inputs)
        case = generator.with_upstream(case) if case.check in GRADIENT_CHECKS else case
        case = _laid_out(case, layout, free) if layout else case
        if not support.limits.refusal(spec, case):
            yield case


def _values(generator: Generator, key: str, example: Array, recipe: str, common: float) -> Array:
    own = generator.limits.input_dtypes.get(key) or generator.spec.input(key).dtypes
    dtype = own[0] if own else generator.dtype
    if recipe == "example" or dtype_name(example) not in dtypes.INEXACT:
        return cast(example, dtype)
    draw = Draw(generator.rng, dtype, example.size, common)
    if recipe == "parameter":
        # Ones and zeros, as a norm starts with, would hide a weight or a bias that is ignored.
        wide = plain(example).ravel()
        size = np.sqrt(np.mean(abs(wide) ** 2)) if wide.any() else 0.5
        return cast(wide + size * draw.uniform(-0.5, 0.5), dtype)
    if recipe.startswith("scaled"):
        scale = min(_LARGEST_SCALE, float_format(dtype).largest ** 0.25)
        return cast(plain(draw_values("ordinary", draw)) * (scale if recipe == "scaled-up" else 1 / scale), dtype)
    return draw_values(recipe, draw)


def _steered(generator: Generator, key: str, values: Array, shape: Shape, common: float) -> Array:
    draw = Draw(generator.rng, dtype_name(values), values.size, common)
    return steered_values(values.reshape(-1), key, generator.limits, draw).reshape(shape)


def _laid_out(case: Case, layout: str, keys: list[str]) -> Case:
    chosen = [key for key in keys if layouts.applies(layout, case.inputs[key].shape)]
    inputs = case.inputs | {key: layouts.conform(case.inputs[key], layout) for key in chosen}
    return replace(case, inputs=inputs, layouts=dict.fromkeys(chosen, layout))
