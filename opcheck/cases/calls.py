"""Draws calls, that is shapes and attributes, until one is valid and within the kernel's limits."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases.case import fits_in_place
from opcheck.cases.dialect_calls import DialectCalls
from opcheck.cases.drawing import Dice, Drawer, Style
from opcheck.cases.steering import steered_call
from opcheck.cases.support import Support
from opcheck.cases.validation import oversized
from opcheck.spec.model import Spec
from opcheck.spec.rules import MISFITS, Call
from opcheck.spec.shape_functions import Shape

_ATTEMPTS = 20
_CALLS_PER_STYLE = 2
_MOST_KEPT = 1024

Drawn = tuple[dict[str, Shape], dict[str, Any], Call]


def elements(shapes: dict[str, Shape], call: Call) -> int:
    return sum(map(math.prod, (*shapes.values(), *call.output_shapes().values())))


def _halved(style: Style) -> Style:
    """An odd length stays odd, and an even one becomes a multiple of 8."""
    longest = max(style.pinned.values(), default=0)
    half = longest // 2 | 1 if longest % 2 else max(longest // 16 * 8, min(longest, 8))
    return replace(style, pinned={ordinal: half if n == longest else n for ordinal, n in style.pinned.items()})


class Calls:
    def __init__(self, spec: Spec, support: Support, check: str, dtype: str, dice: Dice, most_elements: int) -> None:
        self._spec, self._support, self._check, self._dtype, self._dice = spec, support, check, dtype, dice
        self._limits = limits = support.limits
        # Limits that rule out small tensors must leave room for the smallest that they allow.
        self._least_room = math.inf if limits.shapes else 8 * limits.fitted(1) ** 2
        self._most_elements = max(most_elements, self._least_room)
        self._has_ranges = any(tensor.range for tensor in spec.inputs)
        self._drawers: dict[bool, Drawer] = {}
        self._reused: dict[tuple[str, bool], list[Drawn | None]] = {}
        self._settled: dict[Hashable, Drawn] = {}  # by style, for the styles that involve no random choice
        self._examined: dict[Hashable, tuple[Call, str | None]] = {}
        self.refusals: Counter[str] = Counter()
        self.in_dialect = DialectCalls(spec, support)
        self.per_style = 1 if spec.elementwise else _CALLS_PER_STYLE  # where calls are reused

    def draw(self, style: Style, inplace: bool) -> Drawn | None:
        if self._support.few_shapes:
            return self._reused_call(style, inplace)
        if style.rank is None or len(style.pinned) < style.rank or style.attrs or self._limits.bounds_shapes:
            return self.new_call(style, inplace)
        key = style.rank, style.relation, style.operand, style.defaults, inplace, *style.pinned.items()
        if (drawn := self._settled.get(key)) is None:
            throws, drawn = self._dice.throws, self.new_call(style, inplace)
            if drawn and self._dice.throws == throws:
                self._settled[key] = drawn
        return drawn and (drawn[0], dict(drawn[1]), drawn[2])

    def _reused_call(self, style: Style, inplace: bool) -> Drawn | None:
        """Where each new shape is compiled, designs that differ only in their values share a few calls."""
        earlier = self._reused.setdefault((repr(style), inplace), [])
        if len(earlier) < self.per_style:
            earlier.append(self.new_call(style, inplace))
            return earlier[-1]
        return self._dice.deal("reused", earlier)

    def new_call(self, style: Style, inplace: bool) -> Drawn | None:
        """A call that the backend has, if the style allows one. Another is declined, and the report counts that."""
        declined: Drawn | None = None
        most = self._most_elements if style.most is None else max(style.most, self._least_room)
        for attempt in range(_ATTEMPTS):
            try:
                shapes, attrs = self._attempt(style, inplace, modest=attempt > 2)
            except MISFITS:
                continue
            # The text of the attributes tells -0.0 from 0.0, and 1 from True.
            key = inplace, repr(attrs), *shapes.items()
            if (examined := self._examined.get(key)) is None:
                if len(self._examined) == _MOST_KEPT:
                    self._examined.clear()
                call = Call(self._spec, shapes, attrs)
                examined = self._examined[key] = call, self._refusal(call, shapes, attrs, inplace)
            call, refusal = examined
            if not refusal and elements(shapes, call) > most:
                refusal = f"its tensors hold over {most} elements"
                style = _halved(style) if style.most and attempt else style
            if refusal:
                self.refusals[refusal] += 1
            elif self.in_dialect.will_decline(shapes, attrs, inplace):
                declined = shapes, attrs, call
            else:
                return shapes, attrs, call
        return declined

    def _attempt(self, style: Style, inplace: bool, modest: bool) -> tuple[dict[str, Shape], dict[str, Any]]:
        if (drawer := self._drawers.get(inplace)) is not None:
            drawer.begin(style)
            return drawer.call()
        form = self._support.form(self._check, inplace)
        assert form is not None
        arguments = self._spec, form, self._dtype, style, self._dice
        if self._limits.bounds_shapes:
            return steered_call(*arguments, self._limits, modest)
        return self._drawers.setdefault(inplace, Drawer(*arguments)).call()

    def _refusal(self, call: Call, shapes: dict[str, Shape], attrs: dict[str, Any], inplace: bool) -> str | None:
        if rule := call.unspecified():
            return f"`{rule}` is unspecified"
        if broken := call.broken_rules():
            return next(iter(broken.values()))
        if self._limits.shapes and (cause := oversized(call.output_shapes())):
            return cause
        for key, shape in shapes.items() if self._has_ranges else ():
            bounds = call.value_range(key)
            if bounds and np.any(np.greater(*bounds)) and 0 not in shape:
                return f"the range of {key} is empty"
        if inplace and not fits_in_place(self._spec, call):
            return "the output does not fit in place"
        limit = self._limits.shape_refusal(self._spec, shapes, attrs) if self._limits.keys else None
        return limit and f"it breaks {limit}"
