"""The strata that vary values: of tensors, and of attributes."""

import itertools
from collections.abc import Iterator
from typing import Any

from opcheck.cases.designs import Aim, CaseDesign, vector
from opcheck.cases.drawing import Style, candidates
from opcheck.cases.values import edge_values, special_values
from opcheck.core import dtypes
from opcheck.spec.records import Attr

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
        "close",
    ),
)
GRADIENT_MAGNITUDES = (
    *("wide", "large", "small", "spread", "offset", "moderate", "near-one", "unit"),
    *("negative-offset", "decimal"),
)
SECOND_ORDER_MAGNITUDES = ("cube-wide", "moderate", "unit")
TIES = ("whole", "neighbours", "offset-ties", "sparse", "constant")


def specials(aim: Aim) -> Iterator[CaseDesign]:
    if not aim.operands:
        return
    if aim.gradient:
        # A selection has a plain gradient beside an infinite operand.
        if aim.spec.elementwise and aim.spec.is_exact and aim.dtype in dtypes.FLOATS:
            for operand, value in itertools.product(aim.operands, edge_values(aim.dtype)[1:3]):
                yield CaseDesign(vector(5), planted=value, operand=operand)
        return
    if not aim.spec.elementwise:
        for value, place in itertools.product(edge_values(aim.dtype), ("first", "middle", "last")):
            for operand in aim.operands:
                style = Style(rank=1 + (place == "middle"), span=(3, 6))
                yield CaseDesign(style, planted=value, places=(place,), operand=operand)
        for value in edge_values(aim.dtype):
            yield CaseDesign(Style(rank=2), planted=value, places=("all",))
        if len(aim.operands) > 1:
            # One special value that meets the other operands' zeros, and nothing else that could hide it.
            for value, operand in itertools.product(edge_values(aim.dtype)[:2], aim.operands):
                yield CaseDesign(Style(rank=2, span=(3, 6)), ("zero",), planted=value, operand=operand)
        yield from (CaseDesign(Style(rank=rank), ("specials",)) for rank in (1, 2, 2, 3))
        return
    count = len(special_values(aim.dtype))
    for defaults in (True, False, False) if aim.varied_attrs() else (True,):
        yield CaseDesign(vector(min(count ** len(aim.operands), 20_000), defaults=defaults), ("pairs",))
    if aim.broadcasts:
        yield CaseDesign(Style(rank=2, span=(count, count), relation="outer"), ("survey",))
        for operand, value in itertools.product(aim.operands, aim.extremes()):
            style = vector(2 * count, relation=("scalar", "single")[operand % 2], operand=operand)
            yield CaseDesign(style, ("survey",), planted=value, operand=operand)


def ties(aim: Aim) -> Iterator[CaseDesign]:
    if aim.spec.elementwise and not aim.gradient:
        yield CaseDesign(vector(993), ("+".join(aim.usable(TIES)),))
    else:
        for recipe in aim.usable(TIES):
            yield CaseDesign(aim.roomy(), (recipe,))
            yield CaseDesign(Style(span=(2, 4), relation="random"), (recipe,))
    for operand in aim.operands:
        yield CaseDesign(Style(rank=1, span=(3, 6)), ("positive",), planted=0, places=("middle",), operand=operand)
        if aim.gradient and aim.spec.elementwise and len(aim.operands) > 1:
            # One operand's gradient may be zero but where the other operand is.
            yield CaseDesign(vector(33), ("positive",), planted=0, places=("all",), operand=operand)
    if aim.gradient and aim.spec.gradient.kinks and not aim.second_order:
        yield from (CaseDesign(vector(length), ("kinks",)) for length in (1, 2, 4, 8, 33))
        for relation, operand in itertools.product(("same", "lower", "single"), (0, 1)):
            yield CaseDesign(Style(rank=2, span=(2, 4), relation=relation, operand=operand), ("kinks",))
        yield from _meeting_kinks(aim)


def _meeting_kinks(aim: Aim) -> Iterator[CaseDesign]:
    """Two kinks that attributes place become one where the attributes are equal."""
    placing = [attr for attr in aim.varied_attrs() if any(attr.name in kink.names for kink in aim.spec.gradient.kinks)]
    for one, other in itertools.combinations(placing, 2):
        shared = [value for value in candidates(one, aim.dtype) if value in candidates(other, aim.dtype)]
        for value in shared[:3]:
            yield CaseDesign(vector(8, attrs={one.name: value, other.name: value}), ("kinks",))


def magnitudes(aim: Aim) -> Iterator[CaseDesign]:
    recipes = aim.usable(
        SECOND_ORDER_MAGNITUDES if aim.second_order else GRADIENT_MAGNITUDES if aim.gradient else MAGNITUDES
    )
    if aim.gradient and not aim.spec.elementwise:
        del recipes[0]  # beside a huge term, a small one's slope is lost in the rounding of the sum
    if aim.spec.elementwise and not aim.gradient:
        # Elements are independent here, and cost less than cases, so three recipes share a vector.
        for start in range(0, len(recipes), 3):
            packed = recipes[start : start + 3]
            yield CaseDesign(vector(331 * len(packed)), ("+".join(packed),))
    else:
        for recipe in recipes:
            yield from (CaseDesign(aim.roomy(), (recipe,)) for _ in range(1 if aim.spec.elementwise else 2))
    if len(aim.operands) > 1:
        for recipe in aim.usable(("wide", "cube-wide", "spread") if aim.gradient else ("log-uniform", "moderate")):
            if recipe in recipes:
                yield CaseDesign(aim.roomy(), (recipe, "ordinary"))
                yield CaseDesign(aim.roomy(), ("ordinary", recipe))
        if not aim.gradient:
            yield CaseDesign(aim.roomy(), ("near-one", "quotients"))
            yield CaseDesign(aim.roomy(), ("quotients", "whole"))
    if aim.broadcasts and aim.spec.elementwise and not aim.gradient:
        for recipe, operand in itertools.product(aim.usable(("huge", "tiny")), aim.operands):
            yield CaseDesign(vector(33, relation="single", operand=operand), (recipe,))


def attributes(aim: Aim) -> Iterator[CaseDesign]:
    varied = aim.varied_attrs()
    for attr in varied:
        for value in candidates(attr, aim.dtype):
            pin = {attr.name: value}
            if aim.spec.elementwise and attr.choices and len(aim.operands) > 1 and not aim.gradient:
                yield from _another_kernel(aim, pin)
            if aim.spec.elementwise:
                yield CaseDesign(vector(99, attrs=pin), ("sparse" if aim.gradient else "survey",))
            elif attr.kind == "int":
                for pinned in ({0: 6, 1: 3}, {0: 3, 1: 6}):
                    yield CaseDesign(Style(rank=2, pinned=pinned, attrs=pin))
            else:
                yield CaseDesign(Style(span=(2, 4), attrs=pin))
        if not aim.gradient and not set(attr.choices).isdisjoint(dtypes.LOW):
            yield from _narrow_targets(aim, attr)
    if varied:
        yield from (CaseDesign(Style(rank=rank, span=(2, 3), defaults=True)) for rank in (1, 3))
        yield from (CaseDesign(Style(span=(2, 4))) for _ in range(16 if aim.spec.elementwise else 6))


def _another_kernel(aim: Aim, pin: dict[str, Any]) -> Iterator[CaseDesign]:
    """A listed value may choose one. So it meets every pairing, and in a vector's tail huge values that cancel."""
    yield CaseDesign(vector(len(special_values(aim.dtype)) ** 2, attrs=pin), ("pairs",))
    ends = aim.extremes()[-2:]
    opposite = tuple(end - end // 4 for end in reversed(ends))
    yield CaseDesign(vector(3, attrs=pin), values=tuple((ends, opposite)[operand % 2] for operand in aim.operands))


def _narrow_targets(aim: Aim, attr: Attr) -> Iterator[CaseDesign]:
    """Each low-precision dtype has its own ties, ends and special values, so each meets them under every flag."""
    flags = [one.name for one in aim.varied_attrs() if one.kind == "bool"]
    for dtype, is_set in itertools.product(attr.choices, (True, False)):
        pins = {attr.name: dtype, **dict.fromkeys(flags, is_set)}
        style = vector(2048, attrs=pins) if aim.spec.elementwise else Style(rank=2, span=(12, 20), attrs=pins)
        yield from (CaseDesign(style, (recipe,)) for recipe in ("few-bits", "survey+few-bits"))
