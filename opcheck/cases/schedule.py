"""Which designs become cases, how many, and in what order."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar

from opcheck.cases.case import Case
from opcheck.cases.compilations import within
from opcheck.cases.exhaustive import exhaustive_cases, is_enumerable
from opcheck.cases.longest import longest_cases
from opcheck.cases.model_lengths import any_model_length
from opcheck.cases.strata import CaseDesign

if TYPE_CHECKING:
    from opcheck.cases.generate import Generator

T = TypeVar("T")
FEWEST_CASES = {"forward": 80, "grad": 40, "grad2": 40, "jvp": 40, "shape": 0}
_ELEMENTS_PER_RESULT = 50_000_000
_FEWEST_LARGE_CASES = 8
_MOST_MISSES = 200  # designs in a row that give no case
_DESIGNS_PER_FILLER = 3


def affordable_cases(elements: int, check: str) -> int:
    """How many cases of a given size are worth their time."""
    return max(_ELEMENTS_PER_RESULT // (1 if check == "forward" else 20) // max(elements, 1), _FEWEST_LARGE_CASES)


def in_turn(*strata: Iterable[T]) -> Iterator[T]:
    """The first of each, then the second of each, and so on."""
    return (one for turn in itertools.zip_longest(*strata) for one in turn if one is not None)


def ordinary_cases(generator: "Generator", given: int | None) -> Iterator[Case]:
    """Without a count, one pass through every stratum. A small count takes from each stratum in turn."""
    named = generator.designs()
    by_stratum = list(named.values())
    designs = [design for stratum in by_stratum for design in stratum]
    count = _affordable(generator, len(designs)) if given is None else given
    if count is not None and count < len(designs):
        designs = list(in_turn(*by_stratum))
    made, cases = 0, filter(None, map(generator.case, designs))
    is_compiled = count is None and generator.check in generator.support.compiled_calls
    for case in _few_compilations(generator, named) if is_compiled else itertools.islice(cases, count):
        made += 1
        yield case
    if given is None:
        yield from _every_value(generator)
    elif given >= sum(map(len, by_stratum)):
        for case in itertools.islice(itertools.chain(_every_value(generator), longest_cases(generator)), given - made):
            made += 1
            yield case
    if is_compiled and made:
        return
    again = itertools.repeat(designs, 0 if count is None else count // max(made, 1))
    more = itertools.chain(itertools.chain.from_iterable(again), _fillers(generator))
    for case in itertools.islice(_drawn(generator, more), max((count or FEWEST_CASES[generator.check]) - made, 0)):
        made += 1
        yield case
    if not made:
        raise generator.nothing_drawn()


def _few_compilations(generator: "Generator", designs: Mapping[str, list[CaseDesign]]) -> list[Case]:
    """A dtype that does not lead the run gets half as many."""
    most = generator.support.compiled_calls[generator.check] // (1 if generator.strata.share.leads else 2)
    generator.calls.per_style = 1
    cases = {name: list(filter(None, map(generator.case, stratum))) for name, stratum in designs.items()}
    return within(most, cases, generator.dice.random)


def endless_cases(generator: "Generator") -> Iterator[Case]:
    """Cycles through the strata from a random start, so that many short runs together cover them all."""
    fillers = _fillers(generator)

    def mixed() -> Iterator[CaseDesign]:
        # The designs are made anew for each round, since they hold lengths that are drawn.
        while designs := [one for stratum in generator.designs().values() for one in stratum if not _is_fixed(one)]:
            start = generator.dice.between(0, len(designs) - 1)
            for number, design in enumerate(designs[start:] + designs[:start]):
                if number % _DESIGNS_PER_FILLER == 1 and not design.repeats_shapes:
                    is_long = number // _DESIGNS_PER_FILLER % 4 == 0 and not generator.support.few_shapes
                    yield from generator.steered([any_model_length(generator.strata)]) if is_long else [next(fillers)]
                yield design

    return _drawn(generator, mixed())


def _is_fixed(design: CaseDesign) -> bool:
    """Whether it gives the same case on every seed."""
    return bool(design.values and design.style.rank == 1) or (design.recipes == ("pairs",) and design.style.defaults)


def _affordable(generator: "Generator", planned: int) -> int | None:
    """A lower number of cases if --shape asks for large tensors; else None."""
    if not (calls := generator.limits.shapes):
        return None
    size = max(sum(map(math.prod, shapes.values())) for shapes in calls)
    fewer = affordable_cases(size, generator.check) * len(calls)
    return fewer if fewer < max(planned, FEWEST_CASES[generator.check]) else None


def _every_value(generator: "Generator") -> Iterator[Case]:
    if is_enumerable(generator.spec, generator.check, generator.dtype):
        # From a generator of their own, so that a seed's other cases do not depend on them.
        yield from exhaustive_cases(generator.afresh(), generator.notes)


def _fillers(generator: "Generator") -> Iterator[CaseDesign]:
    return (design for number in itertools.count() for design in generator.steered([generator.strata.filler(number)]))


def _drawn(generator: "Generator", designs: Iterator[CaseDesign]) -> Iterator[Case]:
    misses = 0
    for case in map(generator.case, designs):
        if case:
            misses = 0
            yield case
        elif (misses := misses + 1) == _MOST_MISSES:
            return


def _long_filler(generator: "Generator", number: int) -> list[CaseDesign]:
    return generator.steered([generator.strata.typed(any_model_length(generator.strata), number)])
