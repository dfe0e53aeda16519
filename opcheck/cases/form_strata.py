"""The strata that vary how tensors are passed."""

import itertools
from collections.abc import Iterator
from typing import Any

from opcheck import dtypes
from opcheck.cases.drawing import Style
from opcheck.cases.plans import Aim, Plan, vector
from opcheck.cases.values import python_numbers, special_values


def layouts(aim: Aim) -> Iterator[Plan]:
    tensors = len(aim.spec.inputs) + aim.gradient  # the last one is the upstream gradient
    for turn, layout in enumerate(aim.support.layouts):
        rank = 3 if layout == "permuted" else 2
        # One tensor in turn beside contiguous ones, then all of them.
        yield Plan(Style(rank=rank, span=(2, 4)), aim.safe(), layout=layout, operand=turn % tensors)
        style = Style(rank=rank, span=(2, 4), pinned={rank - 1: 17})
        yield Plan(style, aim.safe(), layout=layout, operand=-1)
    if aim.broadcasts:
        for operand, layout in zip(aim.operands, aim.support.layouts, strict=False):
            style = Style(rank=3, span=(2, 3), relation="lower", operand=operand)
            yield Plan(style, aim.safe(), layout=layout, operand=-1)
    if len(aim.operands) > 1 and not aim.gradient:
        yield Plan(Style(rank=2, span=(3, 3)), shared=True)
        yield Plan(vector(33), ("specials",), shared=True)


def call_forms(aim: Aim) -> Iterator[Plan]:
    support, wide = aim.support, "sparse" if aim.gradient else "survey"
    if aim.gradient and support.partial_gradients and len(aim.operands) > 1:
        for operand, relation in itertools.product(aim.operands, ("same", "lower", "random")):
            style = Style(rank=3, span=(2, 3), relation=relation, operand=1)
            yield Plan(style, ("positive",), alone=True, operand=operand)
    if support.inplace and support.forward and not aim.gradient:
        yield from _in_place(aim)
    for name in support.scalar_operands:
        operand = aim.spec.data_inputs.index(name)
        numbers: list[Any] = list(python_numbers(aim.dtype))
        numbers += [2, 3, 0] if aim.dtype in dtypes.INEXACT else []
        numbers += [0.5, 2.5] if (aim.dtype, "float") in support.promotions else []
        for number in numbers:
            style = vector(2 * len(special_values(aim.dtype)) + 1, relation="scalar", operand=operand)
            yield Plan(style, (wide,), scalar=number, operand=operand)
    for first, other in support.promotions:
        if first == aim.dtype and other in dtypes.ALL and other != first:
            yield Plan(Style(rank=2, span=(3, 9), relation="lower", operand=1), aim.safe(), other_dtype=other)


def compatibility(aim: Aim) -> Iterator[Plan]:
    if aim.gradient:
        return
    if aim.support.has_lod and aim.spec.lod:
        for operands in dict.fromkeys([*((operand,) for operand in aim.operands), tuple(aim.operands)]):
            for rank, levels, inplace in ((1, 1, False), (2, 1, False), (2, 2, False), (2, 1, True)):
                if aim.support.inplace or not inplace:
                    yield Plan(Style(rank, (3, 5)), sequences=operands, levels=levels, inplace=inplace)
        if aim.broadcasts:
            for relation in ("lower", "placed"):
                yield Plan(Style(3, (3, 5), relation=relation, operand=1), sequences=(0,))
    if aim.support.takes_extra:
        yield Plan(aim.roomy(), extra=True)
        yield Plan(Style(rank=3, relation="placed", operand=1), ("positive",), extra=True)


def _in_place(aim: Aim) -> Iterator[Plan]:
    for rank in (0, 1, 2, 2, 3, 3):
        yield Plan(Style(rank=rank, relation="lower" if rank == 3 else "same", operand=1), inplace=True)
    yield Plan(Style(rank=2, pinned={0: 0}), inplace=True)
    yield Plan(Style(rank=2, pinned={0: 7, 1: 3}), inplace=True)
    yield Plan(Style(rank=2, relation="placed", operand=1), inplace=True)
    yield Plan(aim.roomy(), ("specials",), inplace=True)
    yield Plan(aim.roomy(), ("log-uniform",), inplace=True)
    yield Plan(vector(1025), inplace=True)
    for layout in aim.support.layouts:
        yield Plan(Style(rank=3 if layout == "permuted" else 2), layout=layout, inplace=True)
    if len(aim.operands) > 1 and aim.spec.elementwise:
        yield Plan(vector(33), shared=True, inplace=True)
