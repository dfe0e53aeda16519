"""The strata that vary how tensors are passed."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from opcheck.cases.designs import Aim, CaseDesign, vector
from opcheck.cases.drawing import Style
from opcheck.cases.values import python_numbers, special_values
from opcheck.core import dtypes


def layouts(aim: Aim) -> Iterator[CaseDesign]:
    tensors = len(aim.spec.inputs) + aim.gradient  # the last one is the upstream gradient
    if not tensors:
        return
    for turn, layout in enumerate(aim.support.layouts):
        rank = 3 if layout == "permuted" else 2
        # One tensor in turn beside contiguous ones, then all of them.
        yield CaseDesign(Style(rank=rank, span=(2, 4)), aim.safe(), layout=layout, operand=turn % tensors)
        style = Style(rank=rank, span=(2, 4), pinned={rank - 1: 17})
        yield CaseDesign(style, aim.safe(), layout=layout, operand=-1)
    # One row or column of a wider tensor looks like a vector, and is not dense.
    for ordinal in (1,) if aim.spec.elementwise else aim.main_ordinals():
        for layout in (name for name in ("padded", "stepped") if name in aim.support.layouts):
            defaults = layout == "padded" and not aim.axis_attrs()
            style = Style(2, (5, 8), {ordinal: 1}, defaults=defaults, along=True, complete=True)
            yield CaseDesign(style, aim.safe(), layout=layout, operand=-1)
    if aim.broadcasts:
        for operand, layout in zip(aim.operands, aim.support.layouts, strict=False):
            style = Style(rank=3, span=(2, 3), relation="lower", operand=operand)
            yield CaseDesign(style, aim.safe(), layout=layout, operand=-1)
    if len(aim.operands) > 1 and not aim.gradient:
        yield CaseDesign(Style(rank=2, span=(3, 3)), shared=True)
        yield CaseDesign(vector(33), ("specials",), shared=True)


def buffers(aim: Aim) -> Iterator[CaseDesign]:
    """Each layout of the output: beside dense inputs, beside inputs like it, and with a single row or column."""
    for layout in aim.support.buffer_layouts:
        alike = layout if layout in aim.support.layouts else None
        for rank, inputs in ((2, None), (3, None), (4, None), (3, alike)):
            style = Style(rank, (2, 4), {rank - 1: 17} if rank == 2 else {})
            yield CaseDesign(style, aim.safe(), layout=inputs, operand=-1, buffer_layout=layout)
        for ordinal in aim.main_ordinals():
            yield CaseDesign(Style(2, (3, 5), {ordinal: 1}), aim.safe(), buffer_layout=layout)


def call_forms(aim: Aim) -> Iterator[CaseDesign]:
    support, wide = aim.support, "sparse" if aim.gradient else "survey"
    if aim.gradient and support.partial_gradients and len(aim.operands) > 1:
        for operand, relation in itertools.product(aim.operands, ("same", "lower", "random")):
            style = Style(rank=3, span=(2, 3), relation=relation, operand=1)
            yield CaseDesign(style, ("positive",), alone=True, operand=operand)
    if support.inplace and support.forward and not aim.gradient:
        yield from _in_place(aim)
    for name in support.scalar_operands:
        operand = aim.spec.data_inputs.index(name)
        numbers: list[Any] = list(python_numbers(aim.dtype))
        numbers += [2, 3, 0] if aim.dtype in dtypes.INEXACT else []
        numbers += [0.5, 2.5] if (aim.dtype, "float") in support.promotions else []
        for number in numbers:
            style = vector(2 * len(special_values(aim.dtype)) + 1, relation="scalar", operand=operand)
            # Python's operators, which are what promotes, take no attributes.
            style.defaults = bool(support.promotions)
            yield CaseDesign(style, (wide,), scalar=number, operand=operand)
    for first, other in support.promotions:
        if first == aim.dtype and other in dtypes.ALL and other != first:
            style = Style(rank=2, span=(3, 9), relation="lower", operand=1, defaults=True)
            yield CaseDesign(style, aim.safe(), other_dtype=other)


def compatibility(aim: Aim) -> Iterator[CaseDesign]:
    if aim.gradient:
        return
    if aim.support.has_lod and aim.spec.shape_rules.lod:
        for operands in dict.fromkeys([*((operand,) for operand in aim.operands), tuple(aim.operands)]):
            for rank, levels, inplace in ((1, 1, False), (2, 1, False), (2, 2, False), (2, 1, True)):
                if aim.support.inplace or not inplace:
                    yield CaseDesign(Style(rank, (3, 5)), sequences=operands, levels=levels, inplace=inplace)
        if aim.broadcasts:
            for relation in ("lower", "placed"):
                yield CaseDesign(Style(3, (3, 5), relation=relation, operand=1), sequences=(0,))
    if aim.support.takes_extra:
        yield CaseDesign(aim.roomy(), extra=True)
        yield CaseDesign(Style(rank=3, relation="placed", operand=1), ("positive",), extra=True)


def modes(aim: Aim, strata: Mapping[str, list[CaseDesign]]) -> Iterator[CaseDesign]:
    """A few designs of every other stratum again, under each of the runtime's modes and each pair of them in turn."""
    choices = [one for size in (1, 2) for one in itertools.combinations(aim.support.modes, size)]
    choices = [one for one in choices if {*one} != {"fed", "constant"}]  # which contradict each other
    turns, count = itertools.cycle(choices), 2 if aim.support.few_shapes else len(choices) + 1
    for mode in aim.support.modes:
        yield CaseDesign(aim.roomy(), modes=(mode,))
        yield CaseDesign(aim.roomy(), ("specials",), modes=(mode,))
    for stratum in strata.values():
        designs = [design for design in stratum if not design.repeats_shapes]
        for design in designs[:: max(len(designs) // count, 1)][:count]:
            yield replace(design, modes=next(turns))


def other_calls(strata: Mapping[str, list[CaseDesign]]) -> list[CaseDesign]:
    """A third of every other stratum again, with the strata in turn so that a short run has some of each."""
    rows = itertools.zip_longest(*(stratum[::3] for stratum in strata.values()))
    return [replace(one, other_call=True) for row in rows for one in row if one and not one.repeats_shapes]


def _in_place(aim: Aim) -> Iterator[CaseDesign]:
    for rank in (0, 1, 2, 2, 3, 3):
        yield CaseDesign(Style(rank=rank, relation="lower" if rank == 3 else "same", operand=1), inplace=True)
    yield CaseDesign(Style(rank=2, pinned={0: 0}), inplace=True)
    yield CaseDesign(Style(rank=2, pinned={0: 7, 1: 3}), inplace=True)
    yield CaseDesign(Style(rank=2, relation="placed", operand=1), inplace=True)
    yield CaseDesign(aim.roomy(), ("specials",), inplace=True)
    yield CaseDesign(aim.roomy(), ("log-uniform",), inplace=True)
    yield CaseDesign(vector(1025), inplace=True)
    for layout in aim.support.layouts:
        yield CaseDesign(Style(rank=3 if layout == "permuted" else 2), layout=layout, inplace=True)
    if len(aim.operands) > 1 and aim.spec.elementwise:
        yield CaseDesign(vector(33), shared=True, inplace=True)
