"""Sweeps an op that is not elementwise: drawn calls, with each element of their outputs measured."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, place
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, number_text
from opcheck.core.errors import UsageError
from opcheck.core.profile import Point
from opcheck.engine.kernel import Kernel
from opcheck.judge.compare import Comparison
from opcheck.judge.dispatch import judge
from opcheck.judge.verdict import Fault
from opcheck.tools.sweep.blocks import Block, Sweeper
from opcheck.tools.sweep.diagnosis import Sighting
from opcheck.tools.sweep.domain import CALL_ELEMENTS, EXPECTED, Narrowing
from opcheck.tools.sweep.inputs import Piece
from opcheck.tools.sweep.measuring import errors_of
from opcheck.tools.sweep.tally import Element

_RECIPES = ("ordinary", "positive", "unit", "moderate", "spread", "offset", "sparse")
# Ranges for the lengths of axes. Calls start at each of the first `_TURNS` in turn, and move on while too large.
_LENGTHS = ((512, 4096), (32, 128), (8, 32), (3, 12), (2, 5))
_TURNS = 3


@dataclass(frozen=True)
class _Output(Piece):
    """An output's expected values, which stand in for the inputs in a plot."""

    case: Case
    value: Array


class TensorSweeper(Sweeper):
    def __init__(self, block: Block, kernel: Kernel, seed: str) -> None:
        unit, self._seed = block.unit, seed
        super().__init__(block, kernel, kernel.open(unit.spec, unit.check, unit.imposed))
        self._aim = _narrowed(self.support, self.domain.narrowing)

    def sweep(self, block: Block) -> None:
        seed = int.from_bytes(f"{self._seed} {block.start}".encode())
        generator = Generator(self.unit.spec, self._aim, "forward", self.unit.dtype, seed)
        for number in range(block.start, block.stop):
            if case := self._drawn(generator, number):
                self._call(number, case)
            elif number == 0:
                raise generator.nothing_drawn()
            if self.done.trouble:
                return

    def _drawn(self, generator: Generator, number: int) -> Case | None:
        for span in _LENGTHS[number % _TURNS :]:
            style = Style(span=span, defaults=True, attrs=self.domain.narrowing.attrs)
            case = generator.case(CaseDesign(style, (_RECIPES[number % len(_RECIPES)],)))
            if case and (case.size <= 4 * CALL_ELEMENTS or span == _LENGTHS[-1] or self._aim.limits.shapes):
                return case
        return None

    def _call(self, number: int, case: Case) -> None:
        outcome = self.kernel.call(case)
        verdict = judge(self.oracle, self.support, case, outcome)
        self.count_conventions(outcome.conventions)
        if verdict.declined is not None:
            self.count_declined(1, verdict.declined)
        measured = set[str]()
        if outcome.ending is Ending.RETURNED:
            self.tally.count_returned(1)
            measured = {key for key, one in verdict.compared.items() if self._measure(number, case, one, outcome)}
        elif verdict.faults:
            self.count_stop(verdict.faults[0])
        for fault in (fault for fault in verdict.faults if not (fault.wrong_numbers and fault.subject in measured)):
            self.report(number, fault, partial(self._sighting, case, fault))

    def _measure(self, number: int, case: Case, comparison: Comparison, outcome: Outcome) -> bool:
        """Returns whether it has put a wrong number into the profile."""
        got, expected = comparison.got, comparison.expected
        has_right_form = (got.shape, dtype_name(got)) == (expected.value.shape, expected.dtype)
        if not has_right_form or expected.dtype not in dtypes.INEXACT:
            return False
        errors, value = errors_of(comparison, outcome.conventions)
        sizes = abs(value) if expected.dtype in dtypes.COMPLEX else value
        output = _Output(number, {EXPECTED: cast(sizes, dtypes.real_part(self.unit.dtype)).reshape(-1)}, case, value)
        self.tally.count(output, comparison.subject, got.reshape(-1), errors, outcome.conventions)
        return errors.shares is not None and errors.shares.max(initial=0) > 1

    def point(self, element: Element) -> Point:
        output, dtype = element.piece, dtype_name(element.got)
        assert isinstance(output, _Output)
        inputs = {key: f"[...] of shape {list(shape)}" for key, shape in output.case.shapes.items()}
        inputs |= {name: str(list(v) if isinstance(v, tuple) else v).lower() for name, v in output.case.attrs.items()}
        index = tuple(map(int, np.unravel_index(element.place, output.value.shape)))
        got, expected = (number_text(value, dtype) for value in (element.got[0], cast(output.value[index], dtype)))
        point = Point(output.start, inputs, place(element.key, index), got, expected, element.ulps, element.share or 0)
        point.unconfirmed = "the op is not elementwise"
        return point

    def wrong_number(self, element: Element, fault: Fault) -> Sighting:
        assert isinstance(element.piece, _Output)
        return self._sighting(element.piece.case, fault)

    def _sighting(self, case: Case, fault: Fault) -> Sighting:
        return Sighting.of(self.unit.spec, fault, case, [case], self.kernel.slowest)


def _narrowed(support: Support, narrowing: Narrowing) -> Support:
    ranges = dict(support.limits.ranges)
    for name, ends in narrowing.bounds.items():
        low, high = ranges.get(name, (-math.inf, math.inf))
        ranges[name] = low, high = max(low, ends[0]), min(high, ends[-1])
        if not low <= high:
            raise UsageError(f"no value of {name} lies within both the range and the kernel's limits")
    return replace(support, limits=replace(support.limits, ranges=ranges))
