"""The design of one case, from which the generator draws it, and what the strata make designs from."""

import random
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from opcheck.cases.case import GRADIENT_CHECKS
from opcheck.cases.drawing import Dice, Drawer, Style
from opcheck.cases.sharing import Share
from opcheck.cases.support import Support
from opcheck.cases.values import edge_values, has_recipe
from opcheck.core import dtypes
from opcheck.spec.model import Spec
from opcheck.spec.records import Attr
from opcheck.spec.rules import MISFITS

MOST_ELEMENTS = 30_000  # of the many cases with one long axis, inputs and outputs together
PAST = 2**16  # the longest axes pass this mark, at which a 16-bit index wraps
_PROBES = 9


@dataclass
class CaseDesign:
    style: Style
    # A recipe, several joined by +, "pairs" for every pairing of special values, or "kinks".
    # They go to the operands in turn.
    recipes: tuple[str, ...] = ("ordinary",)
    values: tuple[tuple[Any, ...], ...] = ()  # in place of recipes, each operand's own
    planted: Any = None  # a value that is put into the chosen operand
    places: tuple[str, ...] = ("first", "middle", "last")
    operand: int = 0
    layout: str | None = None  # of the chosen operand; of all of them for operand -1
    scalar: Any = None  # the chosen operand is this Python number
    other_dtype: str | None = None  # of the second operand
    shared: bool = False
    inplace: bool = False
    alone: bool = False  # only the chosen operand's gradient is asked for
    repeats_shapes: bool = False  # of the case before
    sequences: tuple[int, ...] = ()  # the operands that have LoD
    levels: int = 1  # of that LoD
    extra: bool = False  # the extra attributes are passed
    buffer_layout: str | None = None  # of the outputs or gradients that the kernel is handed memory for
    one_sign: bool = False  # the upstream gradient is positive, so the sums of a backward kernel keep growing
    far_end: bool = False  # the largest and smallest values come last, and an index names the last place
    modes: tuple[str, ...] = ()
    other_call: bool = False  # it goes to another of the op's calls than the first that fits
    draws: int | None = None  # a random op is called until it has drawn about so many elements


class Lengths(NamedTuple):
    """How many lengths a call draws."""

    free: int
    short: int


def vector(length: int, **options: Any) -> Style:
    return Style(rank=1, pinned={0: length}, **options)


def beside(ordinal: int, length: int, span: tuple[int, int], most: int = MOST_ELEMENTS, **options: Any) -> Style:
    """One length of a matrix, or of an op's own pattern, beside others in a span."""
    return Style(2, span, {ordinal: length}, most=most, **options)


class Aim:
    """What the strata design cases for: an op, a check, a dtype, and what the kernel supports."""

    def __init__(self, spec: Spec, support: Support, check: str, dtype: str, seed: int = 0) -> None:
        self.spec, self.support, self.dtype, self.seed = spec, support, dtype, seed
        self.random = random.Random(f"designs {seed} {spec.op} {check} {dtype}")
        self.share = Share()
        self._lengths: dict[int, Lengths] = {}
        self.gradient = check in GRADIENT_CHECKS
        self.second_order = check == "grad2"
        self.form = support.form(check, inplace=False) or support.inplace
        self.operands = range(len(spec.data_inputs))
        patterns = [tensor.shape for tensor in spec.inputs if tensor.shape]
        patterns += [attr.draw for attr in spec.attrs if attr.draw and not spec.inputs]
        self.broadcasts = bool(spec.shape_rules.broadcast) or any("broadcastable" in p.functions for p in patterns)
        # How many lengths of a call are worth pinning one by one.
        self.ordinals = range(3 if patterns else 2)
        self.has_patterns = bool(patterns)
        self.has_free_rank = any(not tensor.shape or tensor.shape.unpacked_names for tensor in spec.inputs)
        self.has_free_rank |= any("dims" in pattern.functions for pattern in patterns)

    @cached_property
    def drawer(self) -> Drawer:
        """For looking at calls, with dice of its own."""
        assert self.form is not None
        return Drawer(self.spec, self.form, self.dtype, Style(), Dice(self.spec.op))

    def lengths(self, rank: int) -> Lengths:
        """Patterns may branch, so this is what at least a third of the calls reach."""
        if not self.has_patterns:
            return Lengths(rank, 0)
        rank = rank if self.has_free_rank else 2
        if rank not in self._lengths:
            counts = []
            for _ in range(_PROBES):
                self.drawer.begin(Style(rank, complete=True))
                with suppress(*MISFITS):
                    self.drawer.call()
                    counts.append(Lengths(self.drawer.lengths_drawn, self.drawer.shorts_drawn))
            self._lengths[rank] = sorted(counts)[2 * len(counts) // 3] if counts else Lengths(0, 0)
        return self._lengths[rank]

    def main_ordinals(self) -> range:
        """Those of `ordinals` that a call of rank 2 has."""
        return self.ordinals[: self.lengths(2).free]

    def axis_attrs(self) -> list[Attr]:
        return [attr for attr in self.varied_attrs() if attr.is_axis]

    def usable(self, recipes: tuple[str, ...]) -> list[str]:
        return [recipe for recipe in recipes if has_recipe(recipe, self.dtype)]

    def extremes(self) -> tuple[Any, ...]:
        """The edge values, without the integers 0 and -1, which ordinary values include."""
        return edge_values(self.dtype)[: None if self.dtype in dtypes.INEXACT else 2]

    def roomy(self, **options: Any) -> Style:
        """A long vector for an elementwise op. Other ops cost more for each element, and get a few short rows."""
        if self.spec.elementwise:
            return vector(331, **options)
        return Style(rank=2, span=(2, 5) if self.gradient else (3, 9), **options)

    def safe(self) -> tuple[str, ...]:
        """Values inside most ops' domains: one NaN in a broadcast sum would leave all of it unjudged."""
        return ("positive",) if self.gradient else ("ordinary",)

    def varied_attrs(self) -> list[Attr]:
        assert self.form is not None
        fixed = self.spec.axis_attr, self.spec.dtype_attr
        return [attr for attr in self.spec.attrs if attr.name in self.form.arguments and attr.name not in fixed]
