"""A plan for one case, and what plans are made from."""

from dataclasses import dataclass
from typing import Any

from opcheck import dtypes
from opcheck.cases.case import GRADIENT_CHECKS
from opcheck.cases.drawing import Style
from opcheck.cases.support import Support
from opcheck.cases.values import edge_values, has_recipe
from opcheck.spec.model import Attr, Spec


@dataclass
class Plan:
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


def vector(length: int, **options: Any) -> Style:
    return Style(rank=1, pinned={0: length}, **options)


class Aim:
    """An op, a check and a dtype, as far as a kernel takes them."""

    def __init__(self, spec: Spec, support: Support, check: str, dtype: str) -> None:
        self.spec, self.support, self.dtype = spec, support, dtype
        self.gradient = check in GRADIENT_CHECKS
        self.second_order = check == "grad2"
        self.form = support.form(check, inplace=False) or support.inplace
        self.operands = range(len(spec.data_inputs))
        patterns = [tensor.shape for tensor in spec.inputs if tensor.shape]
        self.broadcasts = bool(spec.broadcast) or any("broadcastable" in p.functions for p in patterns)
        # How many lengths of a call are worth pinning one by one.
        self.ordinals = range(3 if patterns else 2)

    def usable(self, recipes: tuple[str, ...]) -> list[str]:
        return [recipe for recipe in recipes if has_recipe(recipe, self.dtype)]

    def extremes(self) -> tuple[Any, ...]:
        """The edge values that ordinary values do not include anyway."""
        return edge_values(self.dtype)[: None if self.dtype in dtypes.INEXACT else 2]

    def roomy(self, **options: Any) -> Style:
        """Many elements where they are cheap; where each output mixes many inputs, a few short rows."""
        if self.spec.elementwise:
            return vector(331, **options)
        return Style(rank=2, span=(2, 5) if self.gradient else (3, 9), **options)

    def safe(self) -> tuple[str, ...]:
        """Values inside most ops' domains: one NaN in a broadcast sum would leave all of it unjudged."""
        return ("positive",) if self.gradient else ("ordinary",)

    def varied_attrs(self) -> list[Attr]:
        assert self.form is not None
        return [a for a in self.spec.attrs if a.name in self.form.arguments and a.name != self.spec.axis_attr]
