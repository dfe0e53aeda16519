"""Lengths as models have them: multiples of 8 to 256 that are no power of two. Fast paths are written for these."""

import random
from collections.abc import Iterator

from opcheck.cases.designs import Aim, CaseDesign, beside, vector

_STEPS = (8, 16, 32, 64, 128, 256)
_WIDEST = (11008, 13824, 14336)
_ROOM = 70_000  # elements, for the few cases that are wider than the rest


def model_length(dice: random.Random, low: int, high: int) -> int:
    step = dice.choice([step for step in _STEPS if 4 * step <= high - low] or _STEPS[:1])
    return dice.choice([n for n in range(-(-low // step) * step, high + 1, step) if n & (n - 1)])


def model_lengths(aim: Aim) -> Iterator[CaseDesign]:
    if aim.spec.elementwise:
        yield from _elementwise(aim)
        return
    dice = aim.random
    for ordinal in aim.main_ordinals():
        lengths = [768, model_length(dice, 72, 700)]
        lengths += [] if aim.gradient else [1280, dice.choice((1024, 2048)), model_length(dice, 1300, 4000)]
        yield from (CaseDesign(beside(ordinal, n, (2, 3), along=True, complete=True)) for n in lengths)
        # One row, as in decoding. Terms of one sign make a running total outgrow them.
        row = beside(ordinal, dice.choice((2560, 3072)) if aim.gradient else 5120, (1, 1), along=True)
        yield CaseDesign(row, ("positive",), one_sign=True)
        if aim.second_order:
            continue
        if aim.gradient:
            yield CaseDesign(beside(ordinal, model_length(dice, 1100, 2000), (2, 2)), ("positive",), one_sign=True)
            yield CaseDesign(beside(ordinal, model_length(dice, 260, 400), (8, 8), along=True))
            continue
        widest = beside(ordinal, dice.choice(_WIDEST), (1, 2), _ROOM, along=True)
        yield CaseDesign(widest, long_sum_recipes(aim))
        # A tiled kernel takes its fast path only if every length is aligned.
        yield CaseDesign(beside(ordinal, dice.choice((768, 1280)), (16, 16), _ROOM, along=True), ("positive",))


def long_sum_recipes(aim: Aim) -> tuple[str, ...]:
    """Terms alike in size and of one sign. Of three operands, the first two may make the weights of the third."""
    return ("unit", "unit", "one-sign") if len(aim.operands) > 2 else ("one-sign",)


def _elementwise(aim: Aim) -> Iterator[CaseDesign]:
    yield CaseDesign(vector(aim.random.choice((768, 1280))), aim.safe())
    for operand in aim.operands if aim.broadcasts else ():
        # A gradient sums over the rows, so there they are the many.
        length = model_length(aim.random, 2000, 4000) if aim.gradient else model_length(aim.random, 72, 1000)
        style = beside(0 if aim.gradient else 1, length, (2, 2), relation="lower", operand=operand)
        yield CaseDesign(style, aim.safe(), one_sign=True)


def any_model_length(aim: Aim) -> CaseDesign:
    """For a run that goes on: each call gives another."""
    dice, low = aim.random, 2 ** aim.random.randint(6, 11 if aim.gradient else 13)
    others = dice.choice(((1, 1), (1, 3), (2, 4), (8, 8)))
    style = beside(dice.choice(aim.main_ordinals() or [0]), model_length(dice, low, 2 * low), others, _ROOM)
    return CaseDesign(style, (dice.choice(("ordinary", "positive")),))
