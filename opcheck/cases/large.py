"""The cases of `--large`, as series: each is one kind of call at ever larger sizes."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from opcheck import dtypes
from opcheck.cases.case import Case, call_of
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.repetition import extent, with_extent
from opcheck.cases.strata import Plan
from opcheck.cases.support import Support
from opcheck.spec.model import Spec

# Each a little past a power of two, and odd. A float32 counts exactly up to 2**24, and an int32 to below 2**31.
GIANT = 2**31 + 2**20 + 1
_REPEATED_SIZES = tuple(2**power + 2 ** (power - 6) + 1 for power in (15, 18, 21, 24))
_DRAWN_SIZES = {
    "forward": tuple(2**power + 2 ** (power - 6) + 1 for power in (10, 13, 16, 19, 22)),
    "grad": tuple(2**power + 2 ** (power - 3) + 1 for power in (8, 11, 14, 17, 20)),
}
# Primes, so that an index that is off by a power of two meets another value.
_ELEMENT_PERIOD, _ROW_PERIOD = 251, 23
_ROW_SPANS = ((200, 260), (24, 40), (5, 9))  # of the other lengths: the widest rows that the op's patterns allow
_ORDINALS = range(4)
_DRAWS = 3
_OVERSHOOT = 12  # all tensors together, against the size that the largest is meant to have


@dataclass(frozen=True)
class Series:
    sizes: tuple[int, ...]  # the elements that the largest tensor is to have
    case: Callable[[int], Case | None]


class LargeCases:
    def __init__(
        self, spec: Spec, support: Support, check: str, dtype: str, seed: int, is_row_wise: Callable[[Case], bool]
    ) -> None:
        self._spec, self._support, self._check, self._dtype = spec, support, check, dtype
        self._seeds, self._is_row_wise = itertools.count(seed * 1000), is_row_wise
        self._generator = Generator(spec, support, check, dtype, seed)

    def series(self) -> Iterator[Series]:
        """The series that goes past 2**31 elements comes last."""
        for plan_at in self._drawn_plans():
            yield Series(
                _DRAWN_SIZES[self._check], _Growing(self._spec, partial(self._drawn, plan_at, next(self._seeds)))
            )
        repeated = list(self._repeated_cases())
        for case in reversed(repeated):
            sizes = (*_REPEATED_SIZES, GIANT) if case is repeated[0] else _REPEATED_SIZES
            yield Series(sizes, partial(with_extent, self._spec, self._support.limits, case))

    def _drawn(self, plan_at: Callable[[int], Plan], seed: int, length: int, size: int) -> Case | None:
        """The same seed at every length gives the same choice of attributes."""
        generator = Generator(self._spec, self._support, self._check, self._dtype, seed, _OVERSHOOT * size)
        return generator.case(plan_at(length))

    def _drawn_plans(self) -> Iterator[Callable[[int], Plan]]:
        """By a length. These calls are drawn whole, because their results mix many rows."""
        spec, strata = self._spec, self._generator.strata
        if spec.elementwise:
            if self._check == "grad":
                yield partial(_long_vector, Plan(Style()))
                for operand in strata.operands if strata.broadcasts else ():
                    yield partial(_broadcast_row, operand)
            return
        yield partial(_long_vector, Plan(Style()))
        yield lambda n: Plan(Style(2, (n, n + 1)))
        for ordinal in strata.ordinals:
            yield partial(_long_axis, ordinal)
        if self._check == "forward":
            yield from (partial(_long_vector, plan) for plan in self._deciding_last())

    def _deciding_last(self) -> list[Plan]:
        """Among millions of ordinary values the last one decides nothing, and could go unread."""
        rule, plan = self._spec.outputs[0].dtype, Plan(Style(), places=("last",))
        if self._dtype in dtypes.INEXACT and not (rule and rule.source == "bool"):
            # Not among equal values: a right sum of those may round the same way every time.
            outlier = 2.0 ** (15 if self._dtype in dtypes.HALVES else 20)
            return [replace(plan, planted=sign * outlier) for sign in (1, -1)]
        others = [(1,)] * (len(self._spec.data_inputs) - 1)
        return [replace(plan, values=((usual,), *others), planted=1 - usual) for usual in (0, 1)]

    def _repeated_cases(self) -> Iterator[Case]:
        step = math.lcm(*self._support.limits.multiple_of.values())
        if not self._spec.elementwise:
            choices = itertools.product((True, False), _ROW_SPANS, _ORDINALS)
            styles = [Style(2, span, {n: _ROW_PERIOD * step}, defaults=defaults) for defaults, span, n in choices]
            yield from itertools.islice(self._row_wise(styles), 1)
            return
        yield from itertools.islice(self._row_wise([Style(1, pinned={0: _ELEMENT_PERIOD * step})]), 1)
        if self._generator.strata.broadcasts:
            style = Style(2, _ROW_SPANS[0], {0: _ROW_PERIOD * step}, relation="lower", operand=1)
            yield from itertools.islice(self._row_wise([style]), 1)

    def _row_wise(self, styles: list[Style]) -> Iterator[Case]:
        for style, _ in itertools.product(styles, range(_DRAWS)):
            if not (case := self._generator.case(Plan(style))):
                continue
            period = max(style.pinned.values())
            leading = tuple(key for key, shape in case.shapes.items() if shape[:1] == (period,))
            if leading and call_of(self._spec, case).output_shapes():
                case = replace(case, repeated=leading, rows=2 * period)
                if self._is_row_wise(case):
                    yield case


def _broadcast_row(operand: int, length: int) -> Plan:
    return Plan(Style(2, (2, 3), {0: length}, relation="lower", operand=operand), ("positive",))


def _long_axis(ordinal: int, length: int) -> Plan:
    return Plan(Style(2, (2, 3), {ordinal: length}))


def _long_vector(plan: Plan, length: int) -> Plan:
    return replace(plan, style=Style(1, pinned={0: length}, defaults=True))


class _Growing:
    """Finds the length that gives a size, from how the size has grown with the length so far."""

    def __init__(self, spec: Spec, draw: Callable[[int, int], Case | None]) -> None:
        self._spec, self._draw = spec, draw
        self._seen: dict[int, int] = {}  # sizes by length

    def __call__(self, size: int) -> Case | None:
        for length in () if self._seen else (4, 8):
            self._case(length, 2**16)
        if len(self._seen) < 2:
            return None
        (short, small), (long, large) = sorted(self._seen.items())[-2:]
        power = max(math.log(max(large / small, 1)) / math.log(long / short), 1)
        return self._case(max(math.ceil(long * (size / large) ** (1 / power)), long), max(size, large))

    def _case(self, length: int, size: int) -> Case | None:
        if case := self._draw(length, size):
            self._seen[length] = max(extent(self._spec, case), 1)
        return case
