"""Which plans become cases, how many, and in what order."""

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from opcheck.cases.case import Case
from opcheck.cases.exhaustive import exhaustive_cases, is_enumerable
from opcheck.cases.strata import Plan

if TYPE_CHECKING:
    from opcheck.cases.generate import Generator

FEWEST_CASES = {"forward": 80, "grad": 40, "grad2": 40, "shape": 0}
_ELEMENTS_PER_RESULT = 50_000_000
_FEWEST_LARGE_CASES = 8
_MOST_MISSES = 200  # plans in a row that give no case
_PLANS_PER_FILLER = 3


def affordable_cases(elements: int, check: str) -> int:
    """How many cases of a given size are worth their time."""
    return max(_ELEMENTS_PER_RESULT // (1 if check == "forward" else 20) // max(elements, 1), _FEWEST_LARGE_CASES)


def ordinary_cases(generator: "Generator", given: int | None) -> Iterator[Case]:
    """Without a count, one pass through every stratum. A small count takes from each stratum in turn."""
    by_stratum = list(generator.plans().values())
    plans = [plan for stratum in by_stratum for plan in stratum]
    count = _affordable(generator, len(plans)) if given is None else given
    if count is not None and count < len(plans):
        plans = [plan for turn in itertools.zip_longest(*by_stratum) for plan in turn if plan]
    made = 0
    for case in itertools.islice(filter(None, map(generator.case, plans)), count):
        made += 1
        yield case
    if given is None:
        yield from _every_value(generator)
    elif given >= sum(map(len, by_stratum)):
        for case in itertools.islice(_every_value(generator), given - made):
            made += 1
            yield case
    again = itertools.repeat(plans, 0 if count is None else count // max(made, 1))
    more = itertools.chain(itertools.chain.from_iterable(again), _fillers(generator))
    for case in itertools.islice(_drawn(generator, more), max((count or FEWEST_CASES[generator.check]) - made, 0)):
        made += 1
        yield case
    if not made:
        raise generator.nothing_drawn()


def endless_cases(generator: "Generator") -> Iterator[Case]:
    """Round and round the strata. It starts anywhere, so that short stretches of it add up to all of them."""
    plans = [plan for stratum in generator.plans().values() for plan in stratum if not _is_fixed(plan)]
    start, fillers = generator.dice.between(0, max(len(plans) - 1, 0)), _fillers(generator)

    def mixed() -> Iterator[Plan]:
        for number, plan in enumerate(itertools.cycle(plans[start:] + plans[:start])):
            if number % _PLANS_PER_FILLER == 1 and not plan.repeats_shapes:
                yield next(fillers)
            yield plan

    return _drawn(generator, mixed())


def _is_fixed(plan: Plan) -> bool:
    """It gives the same case on every seed."""
    return bool(plan.values and plan.style.rank == 1) or (plan.recipes == ("pairs",) and plan.style.defaults)


def _affordable(generator: "Generator", planned: int) -> int | None:
    """Fewer cases than are planned, where the shapes that were asked for are large."""
    if not (calls := generator.limits.shapes):
        return None
    size = max(sum(map(math.prod, shapes.values())) for shapes in calls)
    fewer = affordable_cases(size, generator.check) * len(calls)
    return fewer if fewer < max(planned, FEWEST_CASES[generator.check]) else None


def _every_value(generator: "Generator") -> Iterator[Case]:
    if is_enumerable(generator.spec, generator.check, generator.dtype):
        # From dice of their own, so that a seed's other cases do not depend on them.
        yield from exhaustive_cases(generator.afresh(), generator.notes)


def _fillers(generator: "Generator") -> Iterator[Plan]:
    return (plan for number in itertools.count() for plan in generator.steered([generator.strata.filler(number)]))


def _drawn(generator: "Generator", plans: Iterator[Plan]) -> Iterator[Case]:
    misses = 0
    for case in map(generator.case, plans):
        if case:
            misses = 0
            yield case
        elif (misses := misses + 1) == _MOST_MISSES:
            return
