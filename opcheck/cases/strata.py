"""The kinds of input that find faults, as a list of plans that every seed goes through."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from opcheck import dtypes
from opcheck.cases.case import GRADIENT_CHECKS
from opcheck.cases.drawing import Style, candidates
from opcheck.cases.support import Support
from opcheck.cases.values import edge_values, has_recipe, python_numbers, special_values
from opcheck.spec.model import Attr, Spec

BLOCK_EDGES = (65, 257, 1025, 4097)
_SHARED_LENGTH = 1025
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


def _vector(length: int, **options: Any) -> Style:
    return Style(rank=1, pinned={0: length}, **options)


class Strata:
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

    def plans(self) -> dict[str, list[Plan]]:
        """By stratum. The plainest cases come first, so that the first failure is easy to read."""
        makers: dict[str, Callable[[], Iterator[Plan]]] = {
            "plain": self._plain,
            "special values": self._special_values,
            "shapes": self._shapes,
            "broadcasting": self._broadcasting,
            "ties and zeros": self._ties,
            "magnitudes": self._magnitudes,
            "attributes": self._attributes,
            "layouts": self._layouts,
            "vector paths": self._vector_paths,
            "long axes": self._long_axes,
            "call forms": self._call_forms,
            "compatibility": self._compatibility,
        }
        turns = itertools.count()
        plans = {name: [self._typed(plan, next(turns)) for plan in make()] for name, make in makers.items()}
        if self.support.few_shapes:
            plans = {name: [self._padded(plan) for plan in stratum] for name, stratum in plans.items()}
            # A gradient is compiled for each Python number, too.
            for name in ("shapes", "broadcasting", "long axes", *["call forms"] * self.gradient):
                plans[name] = plans[name][::3]
        return plans

    def _typed(self, plan: Plan, turn: int) -> Plan:
        """Where an attribute is the output's dtype, the plans take its values in turn: floats only, for a gradient."""
        rule = self.spec.outputs[0].dtype
        attr = self.spec.attrs_by_name.get(rule.source) if rule else None
        names = [name for name in (attr.choices if attr else ()) if name in dtypes.INEXACT or not self.gradient]
        if attr is None or not names or plan.style.attrs.get(attr.name) in names:
            return plan
        pinned = {**plan.style.attrs, attr.name: names[turn % len(names)]}
        return replace(plan, style=replace(plan.style, attrs=pinned))

    def _padded(self, plan: Plan) -> Plan:
        """For an elementwise op, one long vector serves for all those of middling length."""
        style = plan.style
        if self.spec.elementwise and style.rank == 1 and 3 < style.pinned.get(0, 0) <= _SHARED_LENGTH:
            return replace(plan, style=replace(style, pinned={0: _SHARED_LENGTH}))
        return plan

    def filler(self, number: int) -> Plan:
        recipes = self._usable(("ordinary", "positive", "whole", "moderate"))
        span = (1, 4) if self.gradient else (1, 7)
        return self._typed(Plan(Style(span=span, relation="random"), (recipes[number % len(recipes)],)), number)

    def _usable(self, recipes: tuple[str, ...]) -> list[str]:
        return [recipe for recipe in recipes if has_recipe(recipe, self.dtype)]

    def _extremes(self) -> tuple[Any, ...]:
        """The edge values that ordinary values do not include anyway."""
        return edge_values(self.dtype)[: None if self.dtype in dtypes.INEXACT else 2]

    def _roomy(self, **options: Any) -> Style:
        """Many elements where they are cheap; where each output mixes many inputs, a few short rows."""
        if self.spec.elementwise:
            return _vector(331, **options)
        return Style(rank=2, span=(2, 5) if self.gradient else (3, 9), **options)

    def _plain(self) -> Iterator[Plan]:
        yield Plan(Style(rank=2, defaults=True))
        yield Plan(Style(rank=2), ("positive",), repeats_shapes=True)
        yield Plan(self._roomy())
        yield Plan(self._roomy(), ("positive", "ordinary"), repeats_shapes=True)

    def _special_values(self) -> Iterator[Plan]:
        if self.gradient:
            # A selection has a plain gradient beside an infinite operand.
            if self.spec.elementwise and self.spec.is_exact and self.dtype in dtypes.FLOATS:
                for operand, value in itertools.product(self.operands, edge_values(self.dtype)[1:3]):
                    yield Plan(_vector(5), planted=value, operand=operand)
            return
        if not self.spec.elementwise:
            for value, place in itertools.product(edge_values(self.dtype), ("first", "middle", "last")):
                for operand in self.operands:
                    style = Style(rank=1 + (place == "middle"), span=(3, 6))
                    yield Plan(style, planted=value, places=(place,), operand=operand)
            for value in edge_values(self.dtype):
                yield Plan(Style(rank=2), planted=value, places=("all",))
            if len(self.operands) > 1:
                # One special value that meets the other operands' zeros, and nothing else that could hide it.
                for value, operand in itertools.product(edge_values(self.dtype)[:2], self.operands):
                    yield Plan(Style(rank=2, span=(3, 6)), ("zero",), planted=value, operand=operand)
            yield from (Plan(Style(rank=rank), ("specials",)) for rank in (1, 2, 2, 3))
            return
        count = len(special_values(self.dtype))
        for defaults in (True, False, False) if self._varied_attrs() else (True,):
            yield Plan(_vector(min(count ** len(self.operands), 20_000), defaults=defaults), ("pairs",))
        if self.broadcasts:
            yield Plan(Style(rank=2, span=(count, count), relation="outer"), ("survey",))
            for operand, value in itertools.product(self.operands, self._extremes()):
                style = _vector(2 * count, relation=("scalar", "single")[operand % 2], operand=operand)
                yield Plan(style, ("survey",), planted=value, operand=operand)

    def _shapes(self) -> Iterator[Plan]:
        yield Plan(Style(rank=0))
        yield Plan(Style(rank=0), ("positive",))
        for rank in (1, 2, 3):
            yield Plan(Style(rank=rank, span=(1, 1)))
            for ordinal in range(max(rank, len(self.ordinals) * (rank > 1))):
                yield Plan(Style(rank=rank, span=(2, 3), pinned={ordinal: 0}))
                if rank == 2 or (rank == 3 and not self.spec.elementwise):
                    yield Plan(Style(rank=rank, span=(2, 3), pinned={ordinal: 1}))
        for rank in (4, 5) if self.spec.elementwise else (3, 4, 5, 5):
            yield Plan(Style(rank=rank, span=(2, 2) if self.gradient and rank > 3 else (2, 3)))
        aspects = ((7, 2), (2, 7), (3, 3), (11, 3), (3, 11))
        for first, second in aspects[:2] if self.spec.elementwise else aspects:
            yield Plan(Style(rank=2, pinned={0: first, 1: second}))

    def _broadcasting(self) -> Iterator[Plan]:
        if not self.broadcasts:
            return
        rank = 3 if self.spec.elementwise else 4
        assert self.form is not None
        placed = self.spec.axis_attr in self.form.arguments
        # A condition or an exponent broadcasts too, though it is no data.
        shaped = self.spec.broadcast.operands if self.spec.broadcast else ()
        for operand in range(max(len(self.operands), len(shaped))):
            if placed:
                # With equal lengths a kernel that ignores the axis still runs, and is wrong.
                for high_rank, span in ((2, (3, 3)), (3, (2, 5)), (3, (2, 2)), (4, (2, 5))):
                    yield Plan(Style(high_rank, span, relation="placed", operand=operand))
                recipes = ("ordinary",) if self.second_order else ("kinks",) if self.gradient else ("specials",)
                yield Plan(Style(rank=2, span=(9, 12), relation="placed", operand=operand), recipes)
            for relation in ("lower", "ones", "ones", "scalar", "single"):
                yield Plan(Style(rank=rank, span=(2, 3), relation=relation, operand=operand), self._safe())
            for ordinal, relation in ((0, "lower"), (1, "lower"), (0, "single")):
                yield Plan(Style(rank=rank - 1, pinned={ordinal: 0}, relation=relation, operand=operand))
        yield Plan(Style(rank=rank, span=(2, 3), relation="outer"), self._safe())
        yield Plan(Style(rank=5, span=(2, 3), relation="outer"), self._safe())
        yield from (Plan(Style(rank=rank, span=(2, 3), relation="random")) for _ in range(2))

    def _safe(self) -> tuple[str, ...]:
        """Values inside most ops' domains: one NaN in a broadcast sum would leave all of it unjudged."""
        return ("positive",) if self.gradient else ("ordinary",)

    def _ties(self) -> Iterator[Plan]:
        if self.spec.elementwise and not self.gradient:
            yield Plan(_vector(993), ("+".join(self._usable(TIES)),))
        else:
            for recipe in self._usable(TIES):
                yield Plan(self._roomy(), (recipe,))
                yield Plan(Style(span=(2, 4), relation="random"), (recipe,))
        for operand in self.operands:
            yield Plan(Style(rank=1, span=(3, 6)), ("positive",), planted=0, places=("middle",), operand=operand)
            if self.gradient and self.spec.elementwise and len(self.operands) > 1:
                # One operand's gradient may be zero but where the other operand is.
                yield Plan(_vector(33), ("positive",), planted=0, places=("all",), operand=operand)
        if self.gradient and self.spec.kinks and not self.second_order:
            yield from (Plan(_vector(length), ("kinks",)) for length in (1, 2, 4, 8, 33))
            for relation, operand in itertools.product(("same", "lower", "single"), (0, 1)):
                yield Plan(Style(rank=2, span=(2, 4), relation=relation, operand=operand), ("kinks",))

    def _magnitudes(self) -> Iterator[Plan]:
        recipes = self._usable(
            SECOND_ORDER_MAGNITUDES if self.second_order else GRADIENT_MAGNITUDES if self.gradient else MAGNITUDES
        )
        if self.gradient and not self.spec.elementwise:
            del recipes[0]  # beside a huge term, a small one's slope drowns in the rounding of the sum
        if self.spec.elementwise and not self.gradient:
            # Elements are cheap and cases are not, and here no element bears on another.
            for start in range(0, len(recipes), 3):
                packed = recipes[start : start + 3]
                yield Plan(_vector(331 * len(packed)), ("+".join(packed),))
        else:
            for recipe in recipes:
                yield from (Plan(self._roomy(), (recipe,)) for _ in range(1 if self.spec.elementwise else 2))
        if len(self.operands) > 1:
            for recipe in self._usable(
                ("wide", "cube-wide", "spread") if self.gradient else ("log-uniform", "moderate")
            ):
                if recipe in recipes:
                    yield Plan(self._roomy(), (recipe, "ordinary"))
                    yield Plan(self._roomy(), ("ordinary", recipe))
            if not self.gradient:
                yield Plan(self._roomy(), ("near-one", "quotients"))
                yield Plan(self._roomy(), ("quotients", "whole"))
        if self.broadcasts and self.spec.elementwise and not self.gradient:
            for recipe, operand in itertools.product(self._usable(("huge", "tiny")), self.operands):
                yield Plan(_vector(33, relation="single", operand=operand), (recipe,))

    def _varied_attrs(self) -> list[Attr]:
        assert self.form is not None
        return [a for a in self.spec.attrs if a.name in self.form.arguments and a.name != self.spec.axis_attr]

    def _attributes(self) -> Iterator[Plan]:
        varied = self._varied_attrs()
        for attr in varied:
            for value in candidates(attr, self.dtype):
                pin = {attr.name: value}
                if self.spec.elementwise:
                    yield Plan(_vector(99, attrs=pin), ("sparse" if self.gradient else "survey",))
                elif attr.kind == "int":
                    for pinned in ({0: 6, 1: 3}, {0: 3, 1: 6}):
                        yield Plan(Style(rank=2, pinned=pinned, attrs=pin))
                else:
                    yield Plan(Style(span=(2, 4), attrs=pin))
        if varied:
            yield from (Plan(Style(rank=rank, span=(2, 3), defaults=True)) for rank in (1, 3))
            yield from (Plan(Style(span=(2, 4))) for _ in range(16))

    def _layouts(self) -> Iterator[Plan]:
        tensors = len(self.spec.inputs) + self.gradient  # the last one is the upstream gradient
        for turn, layout in enumerate(self.support.layouts):
            rank = 3 if layout == "permuted" else 2
            # One tensor in turn beside contiguous ones, then all of them.
            yield Plan(Style(rank=rank, span=(2, 4)), self._safe(), layout=layout, operand=turn % tensors)
            style = Style(rank=rank, span=(2, 4), pinned={rank - 1: 17})
            yield Plan(style, self._safe(), layout=layout, operand=-1)
        if self.broadcasts:
            for operand, layout in zip(self.operands, self.support.layouts, strict=False):
                style = Style(rank=3, span=(2, 3), relation="lower", operand=operand)
                yield Plan(style, self._safe(), layout=layout, operand=-1)
        if len(self.operands) > 1 and not self.gradient:
            yield Plan(Style(rank=2, span=(3, 3)), shared=True)
            yield Plan(_vector(33), ("specials",), shared=True)

    def _vector_paths(self) -> Iterator[Plan]:
        for length in (7, 8, 16, 31, 33, 64):
            packed = self.spec.elementwise and not self.gradient and length != 33
            yield Plan(_vector(length), ("specials",) if packed else self._safe())
        if self.gradient:
            return
        if self.spec.elementwise and self.dtype in dtypes.SIGNED and len(self.operands) == 2:
            # A scalar instruction can trap on a pair that the vector one takes, so pairs go in a bare tail too.
            pairs = list(itertools.product(edge_values(self.dtype)[:2], edge_values(self.dtype)))
            for start in range(0, len(pairs), 3):
                tail = (pairs * 2)[start : start + 3]
                yield Plan(_vector(3), values=tuple(zip(*tail, strict=True)))
        for value, operand in itertools.product(self._extremes(), self.operands):
            if self.spec.elementwise:
                yield Plan(_vector(1), planted=value, operand=operand)
                yield Plan(_vector(33), planted=value, operand=operand)
            elif operand == 0:
                yield Plan(_vector(33), planted=value, places=("first",))
                yield Plan(_vector(33), planted=value, places=("last",))

    def _long_axes(self) -> Iterator[Plan]:
        if self.spec.elementwise:
            for length in BLOCK_EDGES:
                yield Plan(_vector(length), self._safe() if self.gradient else ("specials",))
            yield Plan(Style(rank=2, pinned={0: 67, 1: 35}), self._safe())
            for operand, ordinal in itertools.product(self.operands if self.broadcasts else (), (0, 1)):
                relation = "ones" if ordinal else "lower"
                style = Style(rank=2, span=(3, 3), pinned={ordinal: 1025}, relation=relation, operand=operand)
                yield Plan(style, self._safe())
            if not self.gradient:
                yield Plan(_vector(2**16 + 1), ("positive",))
            return
        for length in BLOCK_EDGES[::2] if self.gradient else (*BLOCK_EDGES, 13, 100, 128, 1000):
            yield Plan(_vector(length))
            yield from (Plan(Style(rank=2, span=(2, 3), pinned={ordinal: length})) for ordinal in self.ordinals)
        yield from (Plan(Style(rank=2, span=(17, 40) if self.gradient else (33, 70))) for _ in range(2))
        if self.gradient:
            return
        yield from self._one_deciding_element()
        for recipe in self._usable(("ones", "constant", "positive", "offset", "spread", "shares", "root-shares")):
            yield Plan(_vector(4097, defaults=True), (recipe,))
            for ordinal in self.ordinals:
                yield Plan(Style(rank=2, span=(2, 2), pinned={ordinal: 4097}), (recipe,))

    def _one_deciding_element(self) -> Iterator[Plan]:
        """The truth of a long random row is settled by its first few elements, so the rest could go unread."""
        rule = self.spec.outputs[0].dtype
        for usual in (0, 1) if rule and rule.source == "bool" else ():
            plan = Plan(Style(), values=((usual,),) * len(self.operands), planted=1 - usual)
            for length, place in ((1025, "first"), (4097, "middle"), (67, "last"), (4097, "last")):
                yield replace(plan, style=_vector(length, defaults=True), places=(place,))
            for ordinal in self.ordinals:
                yield replace(plan, style=Style(rank=2, span=(3, 3), pinned={ordinal: 1025}), places=("last",))

    def _call_forms(self) -> Iterator[Plan]:
        support, wide = self.support, "sparse" if self.gradient else "survey"
        if self.gradient and support.partial_gradients and len(self.operands) > 1:
            for operand, relation in itertools.product(self.operands, ("same", "lower", "random")):
                style = Style(rank=3, span=(2, 3), relation=relation, operand=1)
                yield Plan(style, ("positive",), alone=True, operand=operand)
        if support.inplace and support.forward and not self.gradient:
            yield from self._in_place()
        for name in support.scalar_operands:
            operand = self.spec.data_inputs.index(name)
            numbers: list[Any] = list(python_numbers(self.dtype))
            numbers += [2, 3, 0] if self.dtype in dtypes.INEXACT else []
            numbers += [0.5, 2.5] if (self.dtype, "float") in support.promotions else []
            for number in numbers:
                style = _vector(2 * len(special_values(self.dtype)) + 1, relation="scalar", operand=operand)
                yield Plan(style, (wide,), scalar=number, operand=operand)
        for first, other in support.promotions:
            if first == self.dtype and other in dtypes.ALL and other != first:
                yield Plan(Style(rank=2, span=(3, 9), relation="lower", operand=1), self._safe(), other_dtype=other)

    def _compatibility(self) -> Iterator[Plan]:
        if self.gradient:
            return
        if self.support.has_lod and self.spec.lod:
            for operands in dict.fromkeys([*((operand,) for operand in self.operands), tuple(self.operands)]):
                for rank, levels, inplace in ((1, 1, False), (2, 1, False), (2, 2, False), (2, 1, True)):
                    if self.support.inplace or not inplace:
                        yield Plan(Style(rank, (3, 5)), sequences=operands, levels=levels, inplace=inplace)
            if self.broadcasts:
                for relation in ("lower", "placed"):
                    yield Plan(Style(3, (3, 5), relation=relation, operand=1), sequences=(0,))
        if self.support.takes_extra:
            yield Plan(self._roomy(), extra=True)
            yield Plan(Style(rank=3, relation="placed", operand=1), ("positive",), extra=True)

    def _in_place(self) -> Iterator[Plan]:
        for rank in (0, 1, 2, 2, 3, 3):
            yield Plan(Style(rank=rank, relation="lower" if rank == 3 else "same", operand=1), inplace=True)
        yield Plan(Style(rank=2, pinned={0: 0}), inplace=True)
        yield Plan(Style(rank=2, pinned={0: 7, 1: 3}), inplace=True)
        yield Plan(Style(rank=2, relation="placed", operand=1), inplace=True)
        yield Plan(self._roomy(), ("specials",), inplace=True)
        yield Plan(self._roomy(), ("log-uniform",), inplace=True)
        yield Plan(_vector(1025), inplace=True)
        for layout in self.support.layouts:
            yield Plan(Style(rank=3 if layout == "permuted" else 2), layout=layout, inplace=True)
        if len(self.operands) > 1 and self.spec.elementwise:
            yield Plan(_vector(33), shared=True, inplace=True)
