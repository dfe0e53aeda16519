"""Sweeps an op that is not elementwise: drawn calls, with each element of their outputs measured."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, cast, dtype_name, number_text
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, place
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.strata import Plan
from opcheck.cases.support import Support
from opcheck.checks.judge import judge
from opcheck.checks.verdict import Fault
from opcheck.diagnosis.causes import Causes
from opcheck.errors import UsageError
from opcheck.oracle.evaluation import Evaluation
from opcheck.results import Finding
from opcheck.runner.kernel import Kernel
from opcheck.spec.model import base_name
from opcheck.sweep.blocks import Block, Sweeper
from opcheck.sweep.calls import plain_finding
from opcheck.sweep.domain import CALL_ELEMENTS, EXPECTED, Narrowing
from opcheck.sweep.inputs import Piece
from opcheck.sweep.profile import Point
from opcheck.sweep.tally import Element

_RECIPES = ("ordinary", "positive", "unit", "moderate", "spread", "offset", "sparse")
# Of the lengths. A call takes the first, from its turn on, in which the op's tensors stay small enough.
_LENGTHS = ((512, 4096), (32, 128), (8, 32), (3, 12), (2, 5))
_TURNS = 3


@dataclass(frozen=True)
class _Output(Piece):
    """An output's expected values, which stand in for the inputs in a plot."""

    case: Case
    value: Array
    fault: Fault | None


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
            case = generator.case(Plan(style, (_RECIPES[number % len(_RECIPES)],)))
            if case and (case.size <= 4 * CALL_ELEMENTS or span == _LENGTHS[-1] or self._aim.limits.shapes):
                return case
        return None

    def _call(self, number: int, case: Case) -> None:
        outcome = self.kernel.call(case)
        verdict = judge(self.reference, self.support, case, outcome)
        self.count_conventions(outcome.conventions)
        if verdict.declined is not None:
            self.count_declined(1, verdict.declined)
        measured = self._measure(number, case, outcome, verdict.faults) if outcome.ending is Ending.RETURNED else []
        for fault in (fault for fault in verdict.faults if fault not in measured):
            self.report(number, fault, partial(self._finding, case, fault))
        if verdict.faults and outcome.ending is not Ending.RETURNED:
            self.count_stop(verdict.faults[0])

    def _measure(self, number: int, case: Case, outcome: Outcome, faults: list[Fault]) -> list[Fault]:
        """Returns the faults that the profile now stands for."""
        evaluation, covered = Evaluation(self.reference, self.support, case), []
        self.tally.count_returned(1)
        for key, got in outcome.outputs.items():
            dtype = evaluation.output_dtypes[base_name(key)]
            is_in_form = key in evaluation.outputs and (got.shape, dtype_name(got)) == (evaluation.shapes[key], dtype)
            if not (is_in_form and dtype in dtypes.INEXACT):
                continue
            errors = self.meter.errors(evaluation, key, got, outcome.conventions)
            fault = next((one for one in faults if one.wrong_numbers and one.subject == key), None)
            covered += [fault] if fault and errors.shares is not None and errors.shares.max() > 1 else []
            sizes = abs(errors.value) if dtype in dtypes.COMPLEX else errors.value
            plotted = {EXPECTED: cast(sizes, dtypes.real_part(self.unit.dtype)).reshape(-1)}
            output = _Output(number, plotted, case, errors.value, fault)
            self.tally.count(output, key, got.reshape(-1), errors.flattened(), outcome.conventions)
        return covered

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

    def wrong_number(self, element: Element, point: Point) -> Finding:
        output = element.piece
        assert isinstance(output, _Output)
        # A second call that differs turns the fault into another kind.
        fault = output.fault or Fault("value", element.key, f"{point.output} is {point.got}, expected {point.expected}")
        return self._finding(output.case, fault)

    def _finding(self, case: Case, fault: Fault) -> Finding:
        """Shrunk, and with its condition, as `run` would report it."""
        causes = Causes(self.kernel, self.reference, self.support, True)
        causes.diagnose(case, fault, ())
        return next(iter(causes.findings()), None) or plain_finding(self.unit.spec, case, fault)


def _narrowed(support: Support, narrowing: Narrowing) -> Support:
    ranges = dict(support.limits.ranges)
    for name, ends in narrowing.bounds.items():
        low, high = ranges.get(name, (-math.inf, math.inf))
        ranges[name] = low, high = max(low, ends[0]), min(high, ends[-1])
        if not low <= high:
            raise UsageError(f"no value of {name} lies within both the range and the kernel's limits")
    return replace(support, limits=replace(support.limits, ranges=ranges))
