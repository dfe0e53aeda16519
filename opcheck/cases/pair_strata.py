"""The strata that cover pairs of factors, for the faults that need two things at once."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from opcheck.cases.covering import covering_rows
from opcheck.cases.designs import Aim, CaseDesign
from opcheck.cases.drawing import Style, candidates
from opcheck.cases.layouts import applies
from opcheck.cases.model_lengths import model_length

# A factor's name is its kind and its subject: ("length", 0) is the last length drawn, ("attr", "axis") an attribute.
Factor = tuple[str, Any]
Level = tuple[Factor, Any]
Row = dict[Factor, Any]

RANK, LAYOUT, RELATION, ALONG, EMPTY = (("call", name) for name in ("rank", "layout", "relation", "along", "empty"))
LENGTH_CLASSES = {"one": (1,), "short": (2, 3), "aligned": (8, 16), "odd": (5, 7, 9, 17), "long": ()}
_ATTRIBUTE_CLASSES = 4
_ROOM = 80_000  # elements


def factors(aim: Aim) -> dict[Factor, Sequence[Any]]:
    """With their levels. An elementwise op has fewer: its other strata pack many values into each case."""
    is_simple, layouts = aim.spec.elementwise, aim.support.layouts
    ranks = (2,) if not aim.has_free_rank else (2, 3) if is_simple else (1, 2, 3, 4)
    classes = ("one", "short", "aligned") if is_simple else tuple(LENGTH_CLASSES)
    found: dict[Factor, Sequence[Any]] = {RANK: ranks, LAYOUT: layouts if is_simple and layouts else (None, *layouts)}
    for n in range(min(aim.lengths(ranks[-1]).free, 2 if is_simple else 3)):
        found["length", n] = classes if n < aim.lengths(ranks[0]).free else (*classes, None)  # a low rank lacks it
    if aim.gradient or not is_simple:
        recipes = aim.usable(("ordinary", "positive", "whole", *["sparse"] * (not is_simple)))
        found |= {("values", operand): recipes for operand in aim.operands[:2]}
    if aim.broadcasts:
        found[RELATION] = ("same", "lower", "ones")
    if aim.axis_attrs():
        found[ALONG] = (True, False)
    return found | _attribute_factors(aim)


def _attribute_factors(aim: Aim) -> dict[Factor, Sequence[Any]]:
    """Many values are cut into classes by size, so that two attributes meet in either order."""
    found: dict[Factor, Sequence[Any]] = {}
    for attr in aim.varied_attrs():
        values = sorted((value for value in candidates(attr, aim.dtype) if value == value), key=_size)
        if (count := min(len(values), _ATTRIBUTE_CLASSES)) > 1:
            cuts = [len(values) * n // count for n in range(count + 1)]
            found["attr", attr.name] = [tuple(values[start:stop]) for start, stop in itertools.pairwise(cuts)]
    return found


def _size(value: Any) -> float:
    return float(value.real) if isinstance(value, int | float | complex) else 0


def _clashes(aim: Aim, levels: dict[Factor, Sequence[Any]]) -> Iterator[list[Level]]:
    """The levels that no case could show together, or only a costly one."""
    lengths = [factor for factor in levels if factor[0] == "length"]
    for two in itertools.combinations(lengths, 2):
        yield [(factor, "long") for factor in two]
    for rank in levels[RANK]:
        count = aim.lengths(rank).free
        for factor in lengths:
            yield from ([(RANK, rank), (factor, n)] for n in levels[factor] if (n is None) != (factor[1] >= count))
        yield from ([(RANK, rank), (EMPTY, n)] for n in levels.get(EMPTY, ()) if n >= count)
        if rank < 2:
            yield [(RANK, rank), (RELATION, "lower")]
        # A layout needs enough lengths above 1 to differ from the dense one.
        for layout in filter(None, levels.get(LAYOUT, ())) if aim.has_free_rank else ():
            for ones in (some for size in range(4) for some in itertools.combinations(lengths[:rank], size)):
                if not applies(layout, tuple(1 if ("length", n) in ones else 2 for n in range(rank))[::-1]):
                    yield [(RANK, rank), (LAYOUT, layout), *((factor, "one") for factor in ones)]


def _rows(aim: Aim, levels: dict[Factor, Sequence[Any]]) -> list[Row]:
    places = {factor: place for place, factor in enumerate(levels)}
    clashes = frozenset(
        frozenset((places[factor], levels[factor].index(level)) for factor, level in clash)
        for clash in _clashes(aim, levels)
        if all(level in levels.get(factor, ()) for factor, level in clash)
    )
    rows = covering_rows(tuple(map(len, levels.values())), clashes, aim.seed)
    return [{factor: levels[factor][place] for factor, place in zip(levels, row, strict=True)} for row in rows]


def _style(aim: Aim, row: Row, pinned: dict[int, int]) -> Style:
    attrs = {name: aim.random.choice(values) for (kind, name), values in row.items() if kind == "attr"}
    relation, operand = row.get(RELATION, "same"), aim.random.choice(aim.operands or [0])
    return Style(row[RANK], (2, 3), pinned, relation, operand, attrs=attrs, along=row.get(ALONG), most=_ROOM)


def pairs(aim: Aim) -> Iterator[CaseDesign]:
    dice = aim.random
    for row in _rows(aim, factors(aim))[:: 3 if aim.second_order else 1] if aim.share.leads else ():
        count, pinned = aim.lengths(row[RANK]).free, {}
        classes = {count - 1 - n: name for (kind, n), name in row.items() if kind == "length" and n < count}
        for ordinal, name in classes.items():
            if name == "long":
                pinned[ordinal] = model_length(dice, 72, 200)
            else:
                is_tight = aim.gradient or "long" in classes.values()
                pinned[ordinal] = LENGTH_CLASSES[name][0] if is_tight else dice.choice(LENGTH_CLASSES[name])
        recipes = tuple(recipe for (kind, _), recipe in row.items() if kind == "values") or aim.safe()
        yield CaseDesign(_style(aim, row, pinned), recipes, layout=row[LAYOUT], operand=-1)


def empty_pairs(aim: Aim) -> Iterator[CaseDesign]:
    """An empty tensor has no values and no layout, so it has an array of its own."""
    if aim.spec.elementwise or not aim.share.leads:
        return
    levels = {factor: own for factor, own in factors(aim).items() if factor in (RANK, RELATION, ALONG)}
    levels[EMPTY] = range(min(aim.lengths(levels[RANK][-1]).free, 3))
    levels |= {factor: own for factor, own in _attribute_factors(aim).items() if len(own) == 2}
    for row in _rows(aim, levels) if levels[EMPTY] else ():
        yield CaseDesign(_style(aim, row, {aim.lengths(row[RANK]).free - 1 - row[EMPTY]: 0}))
