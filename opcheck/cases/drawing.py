"""Draws the shapes and attributes of one call by construction, from the spec's patterns."""

import itertools
import random
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from opcheck.cases.support import Form
from opcheck.cases.values import edge_values, python_numbers
from opcheck.core import dtypes
from opcheck.core.errors import UsageError
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.model import Spec, keyed
from opcheck.spec.records import Attr, Input
from opcheck.spec.rules import checked_shapes, evaluate
from opcheck.spec.shape_functions import SHAPE_FUNCTIONS, Shape, ShapeError, positions
from opcheck.spec.signature import as_kind

T = TypeVar("T")
_SAME_SHAPE = Expression("[*dims]")
_BROADCASTABLE = Expression("[*broadcastable(dims)]")
_INTEGERS = (0, 1, -1, 2, -2, 3, -3, 7, -7, 2**24 + 1)
_SMALL_PRIMES = (2, 3, 5, 7, 11, 13)
_LONG = 256  # beside a longer length, the short ones are as short as they can be
_FLOATS = (0.0, 1.0, -1.0, 0.1, 0.5, 2.0, -2.5, 3.7)


@dataclass
class Style:
    """What a stratum asks of a call's shapes and attributes."""

    rank: int | None = None
    span: tuple[int, int] = (2, 5)  # of the lengths that are not pinned
    # By the order in which lengths are drawn: from 0 up, and for those that a spec calls `short` from -1 down.
    pinned: Mapping[int, int] = field(default_factory=dict)
    # How operands that may broadcast relate: same, random, outer; or the chosen operand is
    # lower (in rank), ones (in some lengths), single (one element), scalar (0-d) or placed (by the legacy axis).
    relation: str = "same"
    operand: int = 0
    defaults: bool = False  # leave out every attribute that has a default
    attrs: Mapping[str, Any] = field(default_factory=dict)
    along: bool | None = None  # whether the axes that attributes name are the longest ones, or the shortest
    complete: bool = False  # every optional input that the kernel takes is present
    most: int | None = None  # elements, in place of the usual limit; the longest length is halved until they fit


class Dice:
    """Seeded choices. `deal` keeps a shuffled deck for each site, so all options come up before any repeats."""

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


def is_list_of_shapes(value: Any) -> bool:
    """Whether a pattern gave the shapes of all members of a `Tensor[]`, and not one shape."""
    return isinstance(value, list) or (isinstance(value, tuple) and bool(value) and isinstance(value[0], tuple))


def candidates(attr: Attr, dtype: str) -> tuple[Any, ...]:
    """The values of an attribute that do not depend on the shapes."""
    if attr.draw is not None:
        return _elements(dtype) if attr.draw.source == "element()" else ()
    if attr.choices:
        return tuple(dict.fromkeys(attr.choices_for(dtype)))
    by_kind: dict[str, Sequence[Any]] = {
        "bool": (False, True),
        "int": _INTEGERS,
        "float": _FLOATS,
        "scalar": python_numbers(dtype),
        "str": [] if attr.required else [attr.default],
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
            "dims": lambda: tuple([self._length() for _ in range(self._rank)]),
            "distinct_axes": self._distinct_axes,
            "element": lambda: dice.deal("element", _elements(dtype)),
            "factors": self._factors,
            "length": self._length,
            "short": self._short,
            "summands": self._summands,
            "takes": form.arguments.__contains__,
        }
        super().__init__(SHAPE_FUNCTIONS | drawing, {})
        self._spec, self._form, self._dtype, self._dice = spec, form, dtype, dice
        self._adjust, self._present, self._fixed = adjust, present, fixed or {}
        operands = spec.shape_rules.broadcast.operands if spec.shape_rules.broadcast else ()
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
        """Starts a new call."""
        self.clear()
        self._style = style
        self._rank = self._dice.deal("rank", (1, 2, 2, 3, 3, 4)) if style.rank is None else style.rank
        self._patterns: list[Expression] = []
        self.lengths_drawn = self.shorts_drawn = 0
        self._operands_drawn = 0
        self._legacy_axis: int | None = None
        self._flags: dict[str, bool] | None = None
        self._given: dict[str, Any] = {}

    def call(self) -> tuple[dict[str, Shape], dict[str, Any]]:
        """Shapes by key, and the attributes that are given. Raises one of MISFITS if the style cannot be met."""
        shapes: dict[str, Shape] = {}
        for name in self._order:
            self[name]
        for tensor in self._spec.inputs:
            drawn = keyed(tensor, self[tensor.name])
            shapes |= checked_shapes(tensor.shape, drawn) if tensor.shape else drawn
        for name in self._spec.attrs_by_name:
            self[name]
        if not all(-self.shorts_drawn <= ordinal < self.lengths_drawn for ordinal in self._style.pinned):
            raise ShapeError("too few lengths for the style")
        return shapes, {
            name: self[name] for name in self._spec.attrs_by_name if name in self._given
        } if self._given else {}

    @property
    def free_rank(self) -> int:
        """The least rank, from 2, at which every `*name` of the patterns stands for a length."""
        starred = [self._single_lengths[one.source] for one in self._pattern_of.values() if one.unpacked_names]
        return max([1, *starred]) + 1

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
        if name in self._spec.shape_rules.let:
            return evaluate(self._spec.shape_rules.let[name], self)
        pattern = self._patterns[-1] if self._patterns else None
        if pattern is None or name not in pattern.unpacked_names:
            return self._length()
        return tuple([self._length() for _ in range(self._rank - self._single_lengths[pattern.source])])

    def _tensor(self, tensor: Input) -> Any:
        if tensor.optional and not (
            tensor.name in self._form.arguments
            and (
                tensor.name in self._present
                or self._style.complete
                or self._dice.deal(tensor.name, (True, True, False))
            )
        ):
            return [] if tensor.is_list else None
        self._patterns.append(self._pattern_of[tensor.name])
        try:
            if tensor.is_list:
                count = self._dice.deal(tensor.name, (1, 2, 2, 3, 5))
                if (first := self._shape(self._patterns[-1])) is None or is_list_of_shapes(first):
                    return list(first or ())
                return [first, *(self._shape(self._patterns[-1]) for _ in range(count - 1))]
            drawn = self._shape(self._patterns[-1])  # also for a fixed shape: other patterns share its names
            return self._fixed.get(tensor.name, drawn)
        finally:
            self._patterns.pop()

    def _shape(self, pattern: Expression) -> Any:
        """Most inputs have no pattern of their own, and need no expression evaluated."""
        if pattern is _BROADCASTABLE:
            return self._broadcastable(self["dims"])
        return self["dims"] if pattern is _SAME_SHAPE else evaluate(pattern, self)

    def _length(self) -> int:
        ordinal, self.lengths_drawn = self.lengths_drawn, self.lengths_drawn + 1
        pinned = self._style.pinned.get(ordinal)
        length = self._dice.between(*self._style.span) if pinned is None else pinned
        return self._adjust(ordinal, length) if self._adjust else length

    def _short(self, low: int, high: int) -> int:
        self.shorts_drawn += 1
        pinned = self._style.pinned
        if -self.shorts_drawn in pinned:
            return pinned[-self.shorts_drawn]
        return low if max(pinned.values(), default=0) > _LONG else self._dice.between(low, high)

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
        value: Any
        if attr.name == self._spec.axis_attr:
            value = self._drawn_legacy_axis()
        elif attr.name == self._spec.dtype_attr:
            value = self._dtype
        elif attr.name in self._style.attrs:
            value = self._style.attrs[attr.name]
        elif not attr.required and self._leaves_out(attr):
            value = None
        elif attr.draw is not None:
            try:
                value = evaluate(attr.draw, self)
                value = None if value is None and not attr.required else as_kind(value, attr.kind)
            except ValueError as error:
                raise UsageError(f"{attr.draw.origin}: `{attr.draw}` for {attr.name}: {error}") from None
        elif attr.kind == "bool" and not attr.choices:
            value = self._drawn_flags()[attr.name]
        else:
            value = self._dice.deal(attr.name, attr.choices_for(self._dtype) or self._candidates(attr.name))
        if value is None:
            return attr.default
        self._given[attr.name] = value
        return value

    def _leaves_out(self, attr: Attr) -> bool:
        is_asked_for = self._style.along is not None and attr.is_axis
        return self._style.defaults or (not is_asked_for and self._dice.between(0, 5) == 0)

    def _drawn_legacy_axis(self) -> int | None:
        """None leaves the attribute out."""
        assert self._spec.shape_rules.broadcast is not None
        shapes = [self[name] for name in self._spec.shape_rules.broadcast.operands if self[name] is not None]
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
        # A long or empty dimension tests most when the op works along it, so it is usually chosen.
        if self._style.along is not None:
            free.sort(key=shape.__getitem__, reverse=self._style.along)
        elif self._style.pinned and self.choose("along", 3) > 0:
            free.sort(key=lambda axis: shape[axis] not in self._style.pinned.values())
        return tuple(axis - len(shape) * self._dice.deal("from the end", (0, 0, 1)) for axis in free[:count])
