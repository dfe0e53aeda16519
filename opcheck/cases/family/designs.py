"""The strata of a family: which points get a case, and with which values."""

import itertools
import math
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from opcheck.cases.family.integers import INTEGER_RECIPES, MASK_RECIPES
from opcheck.cases.model_lengths import model_length
from opcheck.cases.schedule import in_turn
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.spec.example import Example, Knob, Point

# The most telling first: a costly point gets only the first few.
_RECIPES = (
    *("ordinary", "spread", "far-offset", "example", "sparse", "offset", "scaled-down", "moderate", "negative-offset"),
    *("positive", "unit", "scaled-up", "whole", "constant", "near-one", "thresholds", "neighbours", "decimal", "zero"),
    *("far-offset", "negative", "example"),
)
_RECIPES_AT_THE_USUAL_POINT = 5
_SPECIALS = (math.nan, -math.inf, math.inf)
_ODD_LENGTHS = (33, 129, 1025, 17, 257, 65, 4097, 31)
_EVEN_LENGTHS = (16, 768, 64, 8, 256, 2048)
LONGEST_LENGTHS = (2**15 + 3, 2**16 + 5)
_LONGEST_BATCH = 1025  # until the kernel is known to be quick: it may well loop over its rows
_MIXED = 16
_MOST_PAIRS = 3
_FACTORS = re.compile("scal|factor|mult|div|coef|gain")
_BOUNDS = re.compile(r"min|low"), re.compile(r"max|high|upper")


@dataclass(frozen=True)
class Design:
    points: tuple[Point | None, ...]  # the first that the reference takes is used
    recipe: str = "usual"
    is_own: bool = False  # the file's first draw, and the parameters as they are initialised
    special: tuple[str, float] | None = None  # a value that is planted in an input
    integers: tuple[str, str] | None = None  # an input and its recipe
    layout: str | None = None
    shared: tuple[str, ...] = ()
    reused: bool = False


def alternatives(value: Any, name: str) -> list[Any]:
    """Nearby values of an argument. A float stays under 1 if it was, and only a factor changes its sign."""
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        is_axis = value < 0 or name.rstrip("_s").endswith(("dim", "axis", "axe"))
        whole = [value + 1, value - 1, 2 * value, 1, 0, value + 2, value // 2, *([-1, -2] if is_axis else [])]
        return [other for other in dict.fromkeys(whole) if other != value and (is_axis or other >= 0)]
    size = abs(value)
    sizes = [0.3125, 0.09375] if size < 0.05 else [0.375 * size, (1 + size) / 2 if size < 1 else 1.75 * size]
    nearby = [math.copysign(float(np.float32(other)), value) for other in sizes]
    return nearby + [-nearby[0]] * bool(_FACTORS.search(name))


def _keeps_bounds_in_order(own: Point, point: Point) -> bool:
    """Right kernels differ on a lower bound that lies above the upper one."""
    lower, upper = ([p for p in own if not p.is_axis and words.search(p.name)] for words in _BOUNDS)
    return all(point[low] < point[high] for low in lower for high in upper if own[low] < own[high])


class Designs:
    def __init__(self, example: Example, support: Support, check: str, dice: random.Random) -> None:
        self._example, self._support, self._check, self._dice = example, support, check, dice
        self._sizes = [knob for knob in example.knobs if knob.is_size]
        self._choices = [knob for knob in example.knobs if not knob.is_size]
        self._floats = [n for n, dtype in example.inputs.items() if dtype in dtypes.INEXACT and n not in example.held]
        self._small = example.small
        for knob in self._sizes if support.limits.bounds_shapes else ():
            self._small = self._moved(knob, self._small, self._small[knob.place]) or self._small

    def ordinary(self) -> Iterator[Design]:
        """The strata in turn, so that any first part of the designs has some of each."""
        example = self._example
        if example.fixed:
            yield from (Design((point,), "example", is_own=True) for point in example.fixed)
            yield from in_turn(*map(self.at, example.fixed))
            return
        usual, small = example.usual, self._small
        yield Design((usual,), "example", is_own=True)
        at_usual = [*(Design((usual,), recipe) for recipe in _RECIPES[:_RECIPES_AT_THE_USUAL_POINT])]
        at_usual = [] if usual == small else list(in_turn(iter(at_usual), self._integers(usual)))
        lengths = in_turn(*map(self._lengths, self._sizes))
        arguments = in_turn(*map(self._arguments, self._choices))
        mixed = itertools.islice(self.mixed(), _MIXED * bool(example.knobs))
        yield from in_turn(self.at(small), arguments, lengths, iter(at_usual), self._beside_usual(), mixed)

    def at(self, point: Point) -> Iterator[Design]:
        """Every stratum of values and of call forms."""
        recipes = _RECIPES if self._floats else ("example",) * 3
        values = [Design((point,), recipe) for recipe in recipes]
        if self._check == "forward" and not self._support.limits.finite:
            planted = [Design((point,), special=(name, value)) for value in _SPECIALS for name in self._floats]
            values = [*values[:6], *planted[:1], *values[6:], *planted[1:]]
        return in_turn(iter(values), self._integers(point), self._forms(point))

    def _integers(self, point: Point) -> Iterator[Design]:
        def of(name: str) -> Iterator[Design]:
            role = self._example.roles[name]
            recipes = MASK_RECIPES if (role.low, role.high) == (0, 1) else (*INTEGER_RECIPES, "blocks", "repeated")
            usable = (recipe for recipe in recipes if recipe != "sentinel" or role.sentinel is not None)
            return (Design((point,), integers=(name, recipe)) for recipe in usable)

        return in_turn(*map(of, self._example.roles))

    def _forms(self, point: Point) -> Iterator[Design]:
        example = self._example
        alike: dict[Any, list[str]] = {}
        # Lengths that the small point has made different are equal in the usual one.
        for base in (point,) if example.fixed or point == example.usual else (point, example.usual):
            for name in (name for name in self._floats if name not in (*example.overwritten, *example.float8)):
                alike.setdefault((base is point, example.shapes_at(base)[name], example.inputs[name]), []).append(name)
        groups = {tuple(names): key[0] for key, names in reversed(alike.items()) if len(names) > 1}
        for names, is_here in groups.items() if self._check == "forward" else ():
            pairs = itertools.islice(itertools.combinations(names, 2), _MOST_PAIRS)
            for shared in dict.fromkeys((names, *pairs)):
                yield Design((point if is_here else example.usual,), shared=shared)
        if self._check == "forward" and self._support.guards:
            yield Design((point,), reused=True)
        yield from (Design((point,), layout=layout) for layout in self._support.layouts)

    def _moved(self, knob: Knob, point: Point, length: int) -> Point | None:
        return knob.moved(point, self._support.limits.fitted(length) if knob.place.is_axis else length)

    def _at_length(self, knob: Knob, length: int) -> Design:
        """If the reference needs a multiple, the next one. If that costs too much, with the least other sizes."""
        lean = self._small
        for other in (other for other in self._sizes if not other.has_parts):
            lean = self._moved(other, lean, max(other.least, 2)) or lean
        lengths = dict.fromkeys((length, -(-length // knob.least) * knob.least, -(-length // 8) * 8))
        return Design(tuple(self._moved(knob, base, n) for base in (self._small, lean) for n in lengths))

    def _all_lengths(self, knob: Knob) -> list[int]:
        own, dice = self._example.point[knob.place], self._dice
        lengths = [*in_turn(iter(_ODD_LENGTHS), iter((knob.least, own, own + 1, *_EVEN_LENGTHS)))]
        lengths += [own - 1, 2 * own, knob.least + 1, model_length(dice, 72, 700), model_length(dice, 1300, 5200)]
        return [length for length in dict.fromkeys(lengths) if length > 0]

    def _longest_for(self, knob: Knob) -> int:
        return _LONGEST_BATCH if knob.place.is_axis and knob.place.entry == 0 else 5200

    def _lengths(self, knob: Knob) -> Iterator[Design]:
        lengths = [length for length in self._all_lengths(knob) if length <= self._longest_for(knob)]
        return (self._at_length(knob, length) for length in lengths[: 3 if knob.has_parts else None])

    def longest(self) -> Iterator[Design]:
        """For each size, the example's own length where that is long, and lengths past 2**15 and 2**16."""

        def of(knob: Knob) -> Iterator[Design]:
            own = self._example.point[knob.place]
            lengths = (own, LONGEST_LENGTHS[1], own + 1, 4097, LONGEST_LENGTHS[0])[: 5 if knob.place.is_axis else 1]
            return (self._at_length(knob, length) for length in lengths if length > self._longest_for(knob))

        return in_turn(*(of(knob) for knob in self._sizes if not knob.has_parts))

    def _arguments(self, knob: Knob) -> Iterator[Design]:
        example = self._example
        for value in alternatives(example.point[knob.place], knob.place.name):
            yield Design(tuple(self._with_argument(knob, base, value) for base in (self._small, example.usual)))

    def _with_argument(self, knob: Knob, point: Point, value: Any) -> Point | None:
        moved = knob.moved(point, value)
        return moved if moved and _keeps_bounds_in_order(self._example.point, moved) else None

    def _beside_usual(self) -> Iterator[Design]:
        """The other lengths stay aligned, for a kernel that takes no others or has a fast path for them."""
        usual = self._example.usual
        for quarters, less in ((4, 1), (2, 0), (3, 0)):
            for knob in self._sizes if usual != self._small else ():
                if (length := usual[knob.place] * quarters // 4 - less) > 0:
                    yield Design((knob.moved(usual, length),))

    def mixed(self) -> Iterator[Design]:
        """Several knobs at once, at random, for ever."""
        example, dice = self._example, self._dice
        while True:
            points = list(example.fixed) or [self._random_point() for _ in range(4)]
            dice.shuffle(points)
            integers = dice.choice([None, *self._integers(example.usual)])
            recipe = dice.choice(("usual", dice.choice(_RECIPES)))
            yield Design(tuple(points), recipe, integers=integers.integers if integers else None)

    def _random_point(self) -> Point:
        point, dice = self._small, self._dice
        long = dice.choice(self._sizes) if self._sizes else None
        for knob in self._sizes:
            if knob is long or (dice.random() < 0.5 and not knob.has_parts):
                times = dice.randint(1, 2 ** dice.randint(3, 8) if knob is long else 4)
                is_multiple = knob.least > 2 and point[knob.place] % knob.least == 0
                length = knob.least * times if is_multiple else point[knob.place] + times - 2
                point = self._moved(knob, point, max(length, knob.least)) or point
        for knob in dice.sample(self._choices, min(len(self._choices), dice.randint(1, 3))):
            value = dice.choice(alternatives(self._example.point[knob.place], knob.place.name))
            point = self._with_argument(knob, point, value) or point
        return point
