"""Fits designs, shapes and values to a kernel's declared limits, so that no case is wasted outside them."""

import copy
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases.drawing import Dice, Drawer, Style
from opcheck.cases.limits import Limits
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Form
from opcheck.cases.values import Draw, within
from opcheck.core import dtypes
from opcheck.core.arrays import Array, float_format
from opcheck.spec.model import Spec
from opcheck.spec.shape_functions import Shape, ShapeError

_MARKERS = 100_003  # the nth length is first drawn as this plus n, to see which axes it ends up at
_MOST_REPEATS = 8
_LONGEST_WORTH_TRYING = 2**16


def steered_designs(spec: Spec, limits: Limits, designs: list[CaseDesign]) -> list[CaseDesign]:
    steered = [one for design in designs for one in _steered(spec, limits, design)]
    if not limits.shapes:
        return steered
    # With --shape, designs that differed only in their shapes are now duplicates.
    return list({repr(design): design for design in steered}.values())


def _steered(spec: Spec, limits: Limits, design: CaseDesign) -> Iterator[CaseDesign]:
    style = design.style
    if design.planted is not None and spec.data_inputs and (limits.finite or limits.ranges):
        if limits.finite and not np.isfinite(design.planted):
            return
        operand = spec.data_inputs[design.operand % len(spec.data_inputs)]
        if operand in limits.ranges and design.planted == design.planted:
            low, high = limits.ranges[operand]
            design = replace(design, planted=min(max(design.planted, low), high))
    if design.other_dtype and limits.input_dtypes:
        return
    if limits.shapes:
        if design.scalar is None:
            yield replace(design, style=Style(defaults=style.defaults, attrs=style.attrs), repeats_shapes=False)
        return
    if not limits.broadcast:
        if style.relation not in ("same", "random"):
            return
        design = replace(design, style=replace(style, relation="same"))
    # If the limits shorten a vector that packs many values, the design is repeated to hold as many.
    packed = style.pinned.get(0, 1) if spec.elementwise and style.rank == 1 else 1
    yield from [design] * min(math.ceil(packed / max(limits.fitted(packed, 0, 1), 1)) or 1, _MOST_REPEATS)


def longest_designs(limits: Limits) -> list[CaseDesign]:
    """Designs at the longest lengths that the kernel takes, where it is most likely to be wrong."""
    ends = {n for most in limits.max_length.values() if most <= _LONGEST_WORTH_TRYING for n in (most, most - 1)}
    styles = (Style(rank, (2, 3), {ordinal: n}) for n in sorted(ends) for rank, ordinal in ((1, 0), (2, 0), (2, 1)))
    return [CaseDesign(style) for style in styles]


def steered_call(
    spec: Spec, form: Form, dtype: str, style: Style, dice: Dice, limits: Limits, modest: bool
) -> tuple[dict[str, Shape], dict[str, Any]]:
    """Draws twice with the same choices: to learn each length's axes, then to fit it to those axes' limits."""
    given = dice.deal("given shapes", limits.shapes) if limits.shapes else {}
    first = spec.dtype_attr or spec.data_inputs[0]
    style = _in_rank(style, tuple(map(len, given.values())) or limits.ranks.get(first), bool(given), dice)
    rehearsal = copy.copy(dice)
    rehearsal.random, rehearsal.decks = copy.copy(dice.random), copy.deepcopy(dice.decks)
    present = tuple(given)
    marked, _ = Drawer(spec, form, dtype, style, rehearsal, lambda ordinal, _: _MARKERS + ordinal, present).call()
    places = [(n - _MARKERS, key, axis, len(shape)) for key, shape in marked.items() for axis, n in enumerate(shape)]

    def suited(ordinal: int, length: int) -> int:
        axes = [place[1:] for place in places if place[0] == ordinal]
        for key, axis, rank in axes:
            if key in given and axis - rank >= -len(given[key]):
                return given[key][axis - rank]
        step = math.lcm(limits.bounds()[2], *(limits.bounds(axis, rank)[2] for _, axis, rank in axes))
        if step > 1 and not modest and ordinal not in style.pinned:
            length = step * (1 + length % 3)
        for _, axis, rank in axes:
            length = limits.fitted(length, axis, rank)
        return limits.fitted(length)

    shapes, attrs = Drawer(spec, form, dtype, style, dice, suited, present, given).call()
    if any(key not in shapes for key in given):
        raise ShapeError("an input whose shape is given is absent")
    return shapes, attrs


def _in_rank(style: Style, ranks: tuple[int, ...] | None, highest: bool, dice: Dice) -> Style:
    """The style at the nearest allowed rank. Each pinned length keeps its distance from the last axis."""
    if not ranks or (style.rank in ranks and not highest):
        return style
    if highest or style.rank is None:
        return replace(style, rank=max(ranks) if highest else dice.deal("ranks", ranks))
    old = style.rank
    rank = min(ranks, key=lambda one: (abs(one - old), -one))
    pinned = {n if n < 0 else max(n + rank - old, 0): length for n, length in style.pinned.items()} if rank else {}
    return replace(style, rank=rank, pinned=pinned, span=(1, 3) if rank > old and pinned else style.span)


def steered_values(values: Array, name: str, limits: Limits, draw: Draw) -> Array:
    low, high = limits.ranges.get(name, (-math.inf, math.inf))
    if draw.dtype in dtypes.COMPLEX:
        part = replace(draw, dtype=dtypes.real_part(draw.dtype), size=2 * draw.size)
        return steered_values(values.view(values.real.dtype), name, limits, part).view(values.dtype)
    if draw.dtype in dtypes.FLOATS:
        if limits.finite:
            values = np.where(np.isfinite(values), values, draw.ordinary().astype(values.dtype))
        largest = float_format(draw.dtype).largest
        low, high = (end if abs(end) <= largest else math.copysign(math.inf, end) for end in (low, high))
    elif name in limits.ranges:
        low, high = (
            end if math.isinf(end) else round_in(end) for end, round_in in ((low, math.ceil), (high, math.floor))
        )
        return np.where((values >= low) & (values <= high), values, within(values, low, high, draw))
    return within(values, low, high, draw) if name in limits.ranges and values.size else values
