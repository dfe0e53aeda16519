"""Draws the shapes and attributes of one call by construction, from the spec's patterns."""

import itertools
import random
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from opcheck import dtypes
from opcheck.cases.support import Form
from opcheck.cases.values import edge_values, python_numbers
from opcheck.errors import UsageError
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.model import Attr, Input, Spec, keyed
from opcheck.spec.rules import checked_shapes, evaluate
from opcheck.spec.shape_functions import SHAPE_FUNCTIONS, Shape, ShapeError, positions
from opcheck.spec.signature import as_kind

T = TypeVar("T")
_SAME_SHAPE = Expression("[*dims]")
_BROADCASTABLE = Expression("[*broadcastable(dims)]")
_INTEGERS = (0, 1, -1, 2, -2, 3, -3, 7, -7, 2**24 + 1)
_SMALL_PRIMES = (2, 3, 5, 7, 11, 13)
_FLOATS = (0.0, 1.0, -1.0, 0.1, 0.5, 2.0, -2.5, 3.7)


@dataclass
class Style:
    """What a stratum asks of a call's shapes and attributes."""

    rank: int | None = None
    span: tuple[int, int] = (2, 5)  # of the lengths that are not pinned
    pinned: Mapping[int, int] = field(default_factory=dict)  # by the order in which lengths are drawn
    # How operands that may broadcast relate: same, random, outer; or the chosen operand is
    # lower (in rank), ones (in some lengths), single (one element), scalar (0-d) or placed (by the legacy axis).
    relation: str = "same"
    operand: int = 0
    defaults: bool = False  # leave out every attribute that has a default
    attrs: Mapping[str, Any] = field(default_factory=dict)


class Dice:
    """Seeded choices. Each site deals from its own shuffled deck, so that no option waits long for its turn."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.decks: dict[Hashable, list[int]] = {}
        self.throws = 0

    def deal(self, site: Hashable, options: Sequence[T]) -> T:
        self.throws += 1
        deck = self.decks.get(key := (site, len(options)))
        if not deck:
            deck = self.decks[key] = list(range(len(options)))
            self.random.shuffle(deck)
        return options[deck.pop()]

    def shuffle(self, items: list[T]) -> None:
        self.throws += 1
        self.random.shuffle(items)

    def between(self, low: int, high: int) -> int:
        self.throws += 1
        if high < low:
            raise ShapeError("an empty range")
        return low + int(self.random.random() * (high - low + 1))


def candidates(attr: Attr, dtype: str) -> tuple[Any, ...]:
    """The values of an attribute that do not depend on the shapes."""
    if attr.draw is not None:
        return _elements(dtype) if attr.draw.source == "element()" else ()
    if attr.choices:
        return attr.choices
    by_kind: dict[str, Sequence[Any]] = {
        "bool": (False, True),
        "int": _INTEGERS,
        "float": _FLOATS,
        "scalar": python_numbers(dtype),
    }
    return tuple(as_kind(value, attr.kind) for value in by_kind.get(attr.kind, [attr.default]))


@cache
def _elements(dtype: str) -> tuple[Any, ...]:
    if dtype == "bool":
        return edge_values(dtype)
    complex_numbers = (1.5 - 2j, 0.1j) if dtype in dtypes.COMPLEX else ()
    return (*python_numbers(dtype), *complex_numbers, *edge_values(dtype))


class Drawer(Scope):
    """A scope in which a name gets its value when it is first read, so that rules may come in any order."""

    def __init__(
        self,
        spec: Spec,
        form: Form,
        dtype: str,
        style: Style,
        dice: Dice,
        adjust: Callable[[int, int], int] | None = None,
        present: Collection[str] = (),
        fixed: Mapping[str, Shape] | None = None,
    ) -> None:
        """`adjust` may change each length, by its ordinal. Inputs can be made `present`, and their shapes `fixed`."""
        drawing: dict[str, Callable[..., Any]] = {
            "axis_of": self._axis_of,
            "between": dice.between,
            "broadcastable": self._broadcastable,
            "distinct_axes": self._distinct_axes,
            "element": lambda: dice.deal("element", _elements(dtype)),
            "factors": self._factors,
            "length": self._length,
            "summands": self._summands,
        }
        super().__init__(SHAPE_FUNCTIONS | drawing, {})
        self._spec, self._form, self._dtype, self._dice = spec, form, dtype, dice
        self._adjust, self._present, self._fixed = adjust, present, fixed or {}
        operands = spec.broadcast.operands if spec.broadcast else ()
        self._pattern_of = {
            tensor.name: tensor.shape or (_BROADCASTABLE if tensor.name in operands else _SAME_SHAPE)
            for tensor in spec.inputs
        }
        self._single_lengths = {
            one.source: len(one.names.difference(one.unpacked_names, spec.inputs_by_name, spec.attrs_by_name))
            for one in self._pattern_of.values()
        }
        # A style pins only the first few lengths, and those of a table matter more than those of its indices.
        self._order = [tensor.name for tensor in sorted(spec.inputs, key=lambda tensor: tensor.is_index)]
        self._candidates = cache(lambda name: candidates(spec.attrs_by_name[name], dtype))
        self.begin(style)

    def begin(self, style: Style) -> None:
        """Forgets the call that was drawn."""
        self.clear()
        self._style = style
        self._rank = self._dice.deal("rank", (1, 2, 2, 3, 3, 4)) if style.rank is None else style.rank
        self._patterns: list[Expression] = []
        self._lengths_drawn = 0
        self._operands_drawn = 0
        self._legacy_axis: int | None = None
        self._flags: dict[str, bool] | None = None
        self._given: dict[str, Any] = {}

    def call(self) -> tuple[dict[str, Shape], dict[str, Any]]:
        """Shapes by key, and the attributes that are given. Raises a misfit where the style cannot be met."""
        shapes: dict[str, Shape] = {}
        for name in self._order:
            self[name]
        for tensor in self._spec.inputs:
            drawn = keyed(tensor, self[tensor.name])
            shapes |= checked_shapes(tensor.shape, drawn) if tensor.shape else drawn
        for name in self._spec.attrs_by_name:
            self[name]
        if self._style.pinned and max(self._style.pinned) >= self._lengths_drawn:
            raise ShapeError("too few lengths for the style")
        return shapes, {
            name: self[name] for name in self._spec.attrs_by_name if name in self._given
        } if self._given else {}

    def choose(self, site: str, count: int) -> int:
        return self._dice.deal(site, range(count))

    def __missing__(self, name: str) -> Any:
        value = self[name] = self._draw(name)
        return value

    def _draw(self, name: str) -> Any:
        if tensor := self._spec.inputs_by_name.get(name):
            return self._tensor(tensor)
        if attr := self._spec.attrs_by_name.get(name):
            return self._attr(attr)
        if name in self._spec.let:
            return evaluate(self._spec.let[name], self)
        pattern = self._patterns[-1] if self._patterns else None
        if pattern is None or name not in pattern.unpacked_names:
            return self._length()
        return tuple([self._length() for _ in range(self._rank - self._single_lengths[pattern.source])])

    def _tensor(self, tensor: Input) -> Any:
        if tensor.optional and not (
            tensor.name in self._form.arguments
            and (tensor.name in self._present or self._dice.deal(tensor.name, (True, True, False)))
        ):
            return None
        self._patterns.append(self._pattern_of[tensor.name])
        try:
            if tensor.is_list:
                count = self._dice.deal(tensor.name, (1, 2, 2, 3, 5))
                return [evaluate(self._patterns[-1], self) for _ in range(count)]
            drawn = evaluate(self._patterns[-1], self)  # also for a fixed shape: other patterns share its names
            return self._fixed.get(tensor.name, drawn)
        finally:
            self._patterns.pop()

    def _length(self) -> int:
        ordinal, self._lengths_drawn = self._lengths_drawn, self._lengths_drawn + 1
        pinned = self._style.pinned.get(ordinal)
        length = self._dice.between(*self._style.span) if pinned is None else pinned
        return self._adjust(ordinal, length) if self._adjust else length

    def _broadcastable(self, dims: Shape) -> Shape:
        operand, self._operands_drawn = self._operands_drawn, self._operands_drawn + 1
        relation, between = self._style.relation, self._dice.between
        if relation == "outer":
            return tuple(length if axis % 2 == operand % 2 else 1 for axis, length in enumerate(dims))
        if relation == "random":
            dims = dims[between(0, len(dims)) if between(0, 2) == 0 else 0 :]
            return tuple(length if between(0, 3) else 1 for length in dims)
        if relation == "same" or operand != self._style.operand:
            return dims
        if relation in ("single", "scalar"):
            return (1,) * (relation == "single")
        if relation == "ones":
            axis = self._dice.deal("ones", range(len(dims) or 1))
            return tuple(1 if position == axis else length for position, length in enumerate(dims))
        if relation == "lower":
            return dims[between(1, len(dims) - 1) :]
        start = self._legacy_axis = self._dice.deal("placed", range(max(len(dims) - 1, 1)))
        part = dims[start : between(start + 1, max(len(dims) - 1, 1))]
        return (1, *part[1:]) if len(part) > 1 and between(0, 2) == 0 else part

    def _attr(self, attr: Attr) -> Any:
        if attr.name not in self._form.arguments:
            return attr.default
        if attr.name == self._spec.axis_attr:
            value = self._drawn_legacy_axis()
        elif attr.name in self._style.attrs:
            value = self._style.attrs[attr.name]
        elif not attr.required and (self._style.defaults or self._dice.between(0, 5) == 0):
            value = None
        elif attr.draw is not None:
            try:
                value = as_kind(evaluate(attr.draw, self), attr.kind)
            except ValueError as error:
                raise UsageError(f"{attr.draw.origin}: `{attr.draw}` for {attr.name}: {error}") from None
        elif attr.kind == "bool" and not attr.choices:
            value = self._drawn_flags()[attr.name]
        else:
            value = self._dice.deal(attr.name, self._candidates(attr.name))
        if value is None:
            return attr.default
        self._given[attr.name] = value
        return value

    def _drawn_legacy_axis(self) -> int | None:
        """None leaves the attribute out."""
        assert self._spec.broadcast is not None
        shapes = [self[name] for name in self._spec.broadcast.operands if self[name] is not None]
        if self._legacy_axis is not None:
            return self._legacy_axis
        if self._style.relation == "random" and shapes[0] and len(set(map(len, shapes))) == 1:
            return self._dice.deal("equal ranks", (None, -1, 0))
        return None

    def _drawn_flags(self) -> dict[str, bool]:
        """All flags are dealt together, so that every combination comes up."""
        if self._flags is None:
            names = [attr.name for attr in self._spec.attrs if attr.kind == "bool"]
            combinations = list(itertools.product((False, True), repeat=len(names)))
            self._flags = dict(zip(names, self._dice.deal("flags", combinations), strict=True))
        return self._flags

    def _factors(self, product: int, count: int) -> tuple[int, ...]:
        """Numbers with this product, each prime going to any of them."""
        primes = []
        for prime in _SMALL_PRIMES:
            while product and product % prime == 0:
                primes.append(prime)
                product //= prime
        factors = [1] * count
        for prime in (*primes, product):
            factors[self._dice.between(0, count - 1)] *= prime
        return tuple(factors)

    def _summands(self, total: int, count: int) -> tuple[int, ...]:
        """Numbers with this sum. Some may be zero."""
        cuts = sorted(self._dice.between(0, total) for _ in range(count - 1))
        return tuple(stop - start for start, stop in itertools.pairwise([0, *cuts, total]))

    def _axis_of(self, shape: Shape, *taken: int) -> int:
        return self._distinct_axes(shape, taken=positions(shape, taken), count=1)[0]

    def _distinct_axes(
        self, shape: Shape, fewest: int = 1, taken: Sequence[int] = (), count: int | None = None
    ) -> tuple[int, ...]:
        free = [axis for axis in range(len(shape)) if axis not in taken]
        if len(free) < fewest:
            raise ShapeError("too few axes")
        if count is None:
            count = max(fewest, min(len(free), self._dice.deal("axes", (0, 1, 1, 1, 2, 2, 3, 8))))
        self._dice.shuffle(free)
        # A long or empty dimension is mostly there to be worked along.
        if self._style.pinned and self.choose("along", 3) > 0:
            free.sort(key=lambda axis: shape[axis] not in self._style.pinned.values())
        return tuple(axis - len(shape) * self._dice.deal("from the end", (0, 0, 1)) for axis in free[:count])
