"""The cases of `--large`, as series: each is one kind of call at ever larger sizes."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from opcheck.cases.case import Case, is_valid
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.repetition import extent, with_extent
from opcheck.cases.steering import steered_values
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Support
from opcheck.cases.values import Draw, draw_values
from opcheck.core import dtypes
from opcheck.core.arrays import dtype_name
from opcheck.spec.model import Spec
from opcheck.spec.rules import MISFITS

# Each a little past a power of two, and odd. A float32 counts exactly up to 2**24, and an int32 to below 2**31.
GIANT, UNSIGNED_GIANT = 2**31 + 2**20 + 1, 2**32 + 2**20 + 1
_REPEATED_SIZES = tuple(2**power + 2 ** (power - 6) + 1 for power in (15, 18, 21, 24))
_DRAWN_SIZES = {
    "forward": tuple(2**power + 2 ** (power - 6) + 1 for power in (10, 13, 16, 19, 22)),
    "grad": tuple(2**power + 2 ** (power - 3) + 1 for power in (8, 11, 14, 17, 20)),
}
# Primes, so that an index that is off by a power of two meets another value.
_ELEMENT_PERIOD, _ROW_PERIOD = 251, 23
_ROW_SPANS = ((200, 260), (24, 40), (5, 9))  # of a call's lengths: the widest rows that the op's patterns allow
_MOST_HELD = 100_000  # elements, which the reference sees at every size
_DRAWS = 12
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
        self._step = math.lcm(*support.limits.multiple_of.values())

    def series(self) -> Iterator[Series]:
        """The series that goes past 2**31 and 2**32 elements comes last."""
        for design_at in self._drawn_designs():
            yield Series(
                _DRAWN_SIZES[self._check], _Growing(self._spec, partial(self._drawn, design_at, next(self._seeds)))
            )
        repeated = list(self._repeated_cases())
        for case in reversed(repeated):
            sizes = (*_REPEATED_SIZES, GIANT, UNSIGNED_GIANT) if case is repeated[0] else _REPEATED_SIZES
            yield Series(sizes, partial(with_extent, self._spec, self._support.limits, case))

    def _drawn(self, design_at: Callable[[int], CaseDesign], seed: int, length: int, size: int) -> Case | None:
        """Every length uses the same seed, and so gets the same attributes."""
        generator = Generator(self._spec, self._support, self._check, self._dtype, seed, _OVERSHOOT * size)
        return generator.case(design_at(length))

    def _drawn_designs(self) -> Iterator[Callable[[int], CaseDesign]]:
        """Each makes a design from a length. These calls cannot repeat rows, because their results mix many."""
        spec, strata = self._spec, self._generator.strata
        if spec.elementwise:
            if self._check == "grad":
                yield partial(_long_vector, CaseDesign(Style()))
                for operand in strata.operands if strata.broadcasts else ():
                    yield partial(_broadcast_row, operand)
            return
        yield partial(_long_vector, CaseDesign(Style()))
        yield lambda n: CaseDesign(Style(2, (n, n + 1)))
        for ordinal in strata.ordinals:
            yield partial(_long_axis, ordinal)
        if self._check == "forward":
            yield from (partial(_long_vector, design) for design in self._deciding_last())

    def _deciding_last(self) -> list[CaseDesign]:
        """Designs whose last element decides the result. Among ordinary values a kernel could skip it unseen."""
        rule, design = self._spec.outputs[0].dtype, CaseDesign(Style(), places=("last",))
        if self._dtype in dtypes.INEXACT and not (rule and rule.source == "bool"):
            # Not among equal values: a right sum of those may round the same way every time.
            outlier = 2.0 ** (15 if self._dtype in dtypes.HALVES else 20)
            return [replace(design, planted=sign * outlier) for sign in (1, -1)]
        others = [(1,)] * (len(self._spec.data_inputs) - 1)
        return [replace(design, values=((usual,), *others), planted=1 - usual) for usual in (0, 1)]

    def _repeated_cases(self) -> Iterator[Case]:
        if not self._spec.elementwise:
            styles = [Style(2, span, defaults=turn == 0) for span in _ROW_SPANS for turn in range(_DRAWS)]
            yield from itertools.islice(self._row_wise(styles, _ROW_PERIOD), 1)
            return
        yield from itertools.islice(self._row_wise([Style(1)] * _DRAWS, _ELEMENT_PERIOD), 1)
        if self._generator.strata.broadcasts:
            style = Style(2, _ROW_SPANS[0], relation="lower", operand=1)
            yield from itertools.islice(self._row_wise([style] * _DRAWS, _ROW_PERIOD), 1)

    def _row_wise(self, styles: list[Style], period: int) -> Iterator[Case]:
        """The spec does not say which inputs hold the batch, so those with one first length are tried together."""
        period *= self._step
        for case in filter(None, (self._generator.case(CaseDesign(style)) for style in styles)):
            first = {key: shape[0] for key, shape in case.shapes.items() if shape and 0 not in shape}
            together = [tuple(key for key in first if first[key] == length) for length in first.values()]
            for keys in dict.fromkeys([*together, *((key,) for key in first)]):
                if (stretched := self._with_rows(case, keys, period)) and self._is_row_wise(stretched):
                    yield stretched

    def _with_rows(self, case: Case, keys: tuple[str, ...], period: int) -> Case | None:
        inputs = dict(case.inputs)
        for key in keys:
            array, tensor = inputs[key], self._spec.input(key)
            shape = (period, *array.shape[1:])
            # Values that were drawn within a range or in an order stay so only as whole rows.
            if tensor.range or tensor.sorted or tensor.distinct or tensor.drawn_by:
                inputs[key] = array[self._generator.rng.integers(len(array), size=period)]
            else:
                draw = Draw(self._generator.rng, dtype_name(array), math.prod(shape), 0)
                values = steered_values(draw_values("ordinary", draw), tensor.name, self._support.limits, draw)
                inputs[key] = values.reshape(shape)
        held = replace(case, inputs=inputs, upstream={})
        try:
            if held.size > _MOST_HELD * self._step or not is_valid(self._spec, held):
                return None
        except MISFITS:
            return None
        held = self._generator.with_upstream(held) if case.upstream else held
        return replace(held, repeated=keys, rows=2 * period)


def _broadcast_row(operand: int, length: int) -> CaseDesign:
    return CaseDesign(Style(2, (2, 3), {0: length}, relation="lower", operand=operand), ("positive",))


def _long_axis(ordinal: int, length: int) -> CaseDesign:
    return CaseDesign(Style(2, (2, 3), {ordinal: length}))


def _long_vector(design: CaseDesign, length: int) -> CaseDesign:
    return replace(design, style=Style(1, pinned={0: length}, defaults=True))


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
