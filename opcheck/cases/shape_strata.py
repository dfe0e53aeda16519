"""The strata that vary shapes."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from opcheck.cases.designs import MOST_ELEMENTS, PAST, Aim, CaseDesign, beside, vector
from opcheck.cases.drawing import Style
from opcheck.cases.values import edge_values
from opcheck.core import dtypes

BLOCK_EDGES = (65, 257, 1025, 4097)


def shapes(aim: Aim) -> Iterator[CaseDesign]:
    yield CaseDesign(Style(rank=0))
    yield CaseDesign(Style(rank=0), ("positive",))
    for rank in (1, 2, 3):
        yield CaseDesign(Style(rank=rank, span=(1, 1)))
        for ordinal in range(max(rank, len(aim.ordinals) * (rank > 1))):
            yield CaseDesign(Style(rank=rank, span=(2, 3), pinned={ordinal: 0}))
            if rank == 2 or (rank == 3 and not aim.spec.elementwise):
                yield CaseDesign(Style(rank=rank, span=(2, 3), pinned={ordinal: 1}))
    for rank in (4, 5) if aim.spec.elementwise else (3, 4, 5, 5):
        yield CaseDesign(Style(rank=rank, span=(2, 2) if aim.gradient and rank > 3 else (2, 3)))
    aspects = ((7, 2), (2, 7), (3, 3), (11, 3), (3, 11))
    for first, second in aspects[:2] if aim.spec.elementwise else aspects:
        yield CaseDesign(Style(rank=2, pinned={0: first, 1: second}))


def broadcasting(aim: Aim) -> Iterator[CaseDesign]:
    if not aim.broadcasts:
        return
    rank = 3 if aim.spec.elementwise else 4
    assert aim.form is not None
    placed = aim.spec.axis_attr in aim.form.arguments
    # A condition or an exponent broadcasts too, though it is no data.
    shaped = aim.spec.shape_rules.broadcast.operands if aim.spec.shape_rules.broadcast else ()
    for operand in range(max(len(aim.operands), len(shaped))):
        if placed:
            # With equal lengths a kernel that ignores the axis still runs, and is wrong.
            for high_rank, span in ((2, (3, 3)), (3, (2, 5)), (3, (2, 2)), (4, (2, 5))):
                yield CaseDesign(Style(high_rank, span, relation="placed", operand=operand))
            recipes = ("ordinary",) if aim.second_order else ("kinks",) if aim.gradient else ("specials",)
            yield CaseDesign(Style(rank=2, span=(9, 12), relation="placed", operand=operand), recipes)
        for relation in ("lower", "ones", "ones", "scalar", "single"):
            yield CaseDesign(Style(rank=rank, span=(2, 3), relation=relation, operand=operand), aim.safe())
        for ordinal, relation in ((0, "lower"), (1, "lower"), (0, "single")):
            yield CaseDesign(Style(rank=rank - 1, pinned={ordinal: 0}, relation=relation, operand=operand))
    yield CaseDesign(Style(rank=rank, span=(2, 3), relation="outer"), aim.safe())
    yield CaseDesign(Style(rank=5, span=(2, 3), relation="outer"), aim.safe())
    yield from (CaseDesign(Style(rank=rank, span=(2, 3), relation="random")) for _ in range(2))


def vector_paths(aim: Aim) -> Iterator[CaseDesign]:
    for length in (7, 8, 16, 31, 33, 64):
        packed = aim.spec.elementwise and not aim.gradient and length != 33
        yield CaseDesign(vector(length), ("specials",) if packed else aim.safe())
    if aim.gradient:
        return
    if aim.spec.elementwise and aim.dtype in dtypes.SIGNED and len(aim.operands) == 2:
        # A scalar instruction can trap on a pair that the vector one takes, so pairs go in a bare tail too.
        pairs = list(itertools.product(edge_values(aim.dtype)[:2], edge_values(aim.dtype)))
        for start in range(0, len(pairs), 3):
            tail = (pairs * 2)[start : start + 3]
            yield CaseDesign(vector(3), values=tuple(zip(*tail, strict=True)))
    for value, operand in itertools.product(aim.extremes(), aim.operands):
        if aim.spec.elementwise:
            yield CaseDesign(vector(1), planted=value, operand=operand)
            yield CaseDesign(vector(33), planted=value, operand=operand)
        elif operand == 0:
            yield CaseDesign(vector(33), planted=value, places=("first",))
            yield CaseDesign(vector(33), planted=value, places=("last",))


def long_axes(aim: Aim) -> Iterator[CaseDesign]:
    if aim.spec.elementwise:
        for length in BLOCK_EDGES:
            yield CaseDesign(vector(length), aim.safe() if aim.gradient else ("specials",))
        yield CaseDesign(Style(rank=2, pinned={0: 67, 1: 35}), aim.safe())
        for operand, ordinal in itertools.product(aim.operands if aim.broadcasts else (), (0, 1)):
            relation = "ones" if ordinal else "lower"
            style = Style(rank=2, span=(3, 3), pinned={ordinal: 1025}, relation=relation, operand=operand)
            yield CaseDesign(style, aim.safe())
        if not aim.gradient:
            # An attribute may round the results. Of the elements past the mark, some are inside any op's domain.
            yield CaseDesign(vector(PAST + 33, defaults=True), ("positive",))
        return
    for length in BLOCK_EDGES[::2] if aim.gradient else (*BLOCK_EDGES, 13, 128):
        if aim.has_free_rank:
            yield CaseDesign(vector(length, most=MOST_ELEMENTS))
        yield from (CaseDesign(beside(ordinal, length, (2, 3))) for ordinal in aim.main_ordinals())
    for short in range(aim.lengths(2).short):
        yield from (CaseDesign(beside(-1 - short, aim.random.randint(*span), (2, 2))) for span in ((4, 8), (9, 40)))
    yield from (CaseDesign(Style(rank=2, span=(17, 40) if aim.gradient else (33, 70))) for _ in range(2))
    if aim.gradient:
        return
    yield from _one_deciding_element(aim)
    recipes = aim.usable(("ones", "constant", "positive", "offset", "spread", "shares", "root-shares"))
    for turn, recipe in enumerate(recipes):
        if aim.has_free_rank:
            yield CaseDesign(vector(4097, defaults=True, most=MOST_ELEMENTS), (recipe,))
        for ordinal in aim.main_ordinals():
            # Without patterns, the vector already has these values in a long sum.
            if aim.share.leads or aim.has_patterns or (turn + ordinal) % 2:
                yield CaseDesign(beside(ordinal, aim.random.choice((4097, 3840)), (2, 2)), (recipe,))


def _one_deciding_element(aim: Aim) -> Iterator[CaseDesign]:
    """`any` and `all` of a random row are decided by its first few elements, so a kernel could skip the rest."""
    rule = aim.spec.outputs[0].dtype
    for usual in (0, 1) if rule and rule.source == "bool" else ():
        design = CaseDesign(Style(), values=((usual,),) * len(aim.operands), planted=1 - usual)
        for length, place in ((1025, "first"), (4097, "middle"), (67, "last"), (4097, "last")):
            yield replace(design, style=vector(length, defaults=True), places=(place,))
        for ordinal in aim.ordinals:
            yield replace(design, style=Style(rank=2, span=(3, 3), pinned={ordinal: 1025}), places=("last",))
