"""The strata that vary values: of tensors, and of attributes."""

import itertools
from collections.abc import Iterator

from opcheck import dtypes
from opcheck.cases.drawing import Style, candidates
from opcheck.cases.plans import Aim, Plan, vector
from opcheck.cases.values import edge_values, special_values

MAGNITUDES = (
    *("log-uniform", "huge", "tiny", "root-huge", "root-tiny", "shares", "root-shares", "large", "small"),
    *(
        "thresholds",
        "spread",
        "offset",
        "negative-offset",
        "moderate",
        "near-one",
        "quotients",
        "decimal",
        "unit",
    ),
)
GRADIENT_MAGNITUDES = ("wide", "large", "small", "spread", "offset", "moderate", "near-one", "unit")
SECOND_ORDER_MAGNITUDES = ("cube-wide", "moderate", "unit")
TIES = ("whole", "neighbours", "offset-ties", "sparse", "constant")


def specials(aim: Aim) -> Iterator[Plan]:
    if aim.gradient:
        # A selection has a plain gradient beside an infinite operand.
        if aim.spec.elementwise and aim.spec.is_exact and aim.dtype in dtypes.FLOATS:
            for operand, value in itertools.product(aim.operands, edge_values(aim.dtype)[1:3]):
                yield Plan(vector(5), planted=value, operand=operand)
        return
    if not aim.spec.elementwise:
        for value, place in itertools.product(edge_values(aim.dtype), ("first", "middle", "last")):
            for operand in aim.operands:
                style = Style(rank=1 + (place == "middle"), span=(3, 6))
                yield Plan(style, planted=value, places=(place,), operand=operand)
        for value in edge_values(aim.dtype):
            yield Plan(Style(rank=2), planted=value, places=("all",))
        if len(aim.operands) > 1:
            # One special value that meets the other operands' zeros, and nothing else that could hide it.
            for value, operand in itertools.product(edge_values(aim.dtype)[:2], aim.operands):
                yield Plan(Style(rank=2, span=(3, 6)), ("zero",), planted=value, operand=operand)
        yield from (Plan(Style(rank=rank), ("specials",)) for rank in (1, 2, 2, 3))
        return
    count = len(special_values(aim.dtype))
    for defaults in (True, False, False) if aim.varied_attrs() else (True,):
        yield Plan(vector(min(count ** len(aim.operands), 20_000), defaults=defaults), ("pairs",))
    if aim.broadcasts:
        yield Plan(Style(rank=2, span=(count, count), relation="outer"), ("survey",))
        for operand, value in itertools.product(aim.operands, aim.extremes()):
            style = vector(2 * count, relation=("scalar", "single")[operand % 2], operand=operand)
            yield Plan(style, ("survey",), planted=value, operand=operand)


def ties(aim: Aim) -> Iterator[Plan]:
    if aim.spec.elementwise and not aim.gradient:
        yield Plan(vector(993), ("+".join(aim.usable(TIES)),))
    else:
        for recipe in aim.usable(TIES):
            yield Plan(aim.roomy(), (recipe,))
            yield Plan(Style(span=(2, 4), relation="random"), (recipe,))
    for operand in aim.operands:
        yield Plan(Style(rank=1, span=(3, 6)), ("positive",), planted=0, places=("middle",), operand=operand)
        if aim.gradient and aim.spec.elementwise and len(aim.operands) > 1:
            # One operand's gradient may be zero but where the other operand is.
            yield Plan(vector(33), ("positive",), planted=0, places=("all",), operand=operand)
    if aim.gradient and aim.spec.kinks and not aim.second_order:
        yield from (Plan(vector(length), ("kinks",)) for length in (1, 2, 4, 8, 33))
        for relation, operand in itertools.product(("same", "lower", "single"), (0, 1)):
            yield Plan(Style(rank=2, span=(2, 4), relation=relation, operand=operand), ("kinks",))


def magnitudes(aim: Aim) -> Iterator[Plan]:
    recipes = aim.usable(
        SECOND_ORDER_MAGNITUDES if aim.second_order else GRADIENT_MAGNITUDES if aim.gradient else MAGNITUDES
    )
    if aim.gradient and not aim.spec.elementwise:
        del recipes[0]  # beside a huge term, a small one's slope drowns in the rounding of the sum
    if aim.spec.elementwise and not aim.gradient:
        # Elements are cheap and cases are not, and here no element bears on another.
        for start in range(0, len(recipes), 3):
            packed = recipes[start : start + 3]
            yield Plan(vector(331 * len(packed)), ("+".join(packed),))
    else:
        for recipe in recipes:
            yield from (Plan(aim.roomy(), (recipe,)) for _ in range(1 if aim.spec.elementwise else 2))
    if len(aim.operands) > 1:
        for recipe in aim.usable(("wide", "cube-wide", "spread") if aim.gradient else ("log-uniform", "moderate")):
            if recipe in recipes:
                yield Plan(aim.roomy(), (recipe, "ordinary"))
                yield Plan(aim.roomy(), ("ordinary", recipe))
        if not aim.gradient:
            yield Plan(aim.roomy(), ("near-one", "quotients"))
            yield Plan(aim.roomy(), ("quotients", "whole"))
    if aim.broadcasts and aim.spec.elementwise and not aim.gradient:
        for recipe, operand in itertools.product(aim.usable(("huge", "tiny")), aim.operands):
            yield Plan(vector(33, relation="single", operand=operand), (recipe,))


def attributes(aim: Aim) -> Iterator[Plan]:
    varied = aim.varied_attrs()
    for attr in varied:
        for value in candidates(attr, aim.dtype):
            pin = {attr.name: value}
            if aim.spec.elementwise:
                yield Plan(vector(99, attrs=pin), ("sparse" if aim.gradient else "survey",))
            elif attr.kind == "int":
                for pinned in ({0: 6, 1: 3}, {0: 3, 1: 6}):
                    yield Plan(Style(rank=2, pinned=pinned, attrs=pin))
            else:
                yield Plan(Style(span=(2, 4), attrs=pin))
    if varied:
        yield from (Plan(Style(rank=rank, span=(2, 3), defaults=True)) for rank in (1, 3))
        yield from (Plan(Style(span=(2, 4))) for _ in range(16))
