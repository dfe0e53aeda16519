"""Sweeps an elementwise op, a chunk of inputs at a time."""

from functools import partial

import numpy as np

from opcheck.arrays import Array, cast, dtype_name, float_format
from opcheck.cases.case import place
from opcheck.checks.compare import fail_ratio
from opcheck.checks.verdict import Fault
from opcheck.oracle.budgets import finite_size, ulp
from opcheck.results import Finding, Result
from opcheck.runner.kernel import Kernel
from opcheck.sweep import transport
from opcheck.sweep.blocks import Block, Sweeper
from opcheck.sweep.calls import VECTOR, Answer, Caller
from opcheck.sweep.inputs import Piece, Source
from opcheck.sweep.measuring import Errors
from opcheck.sweep.points import point_of, precise_ulps
from opcheck.sweep.profile import Axis, Point
from opcheck.sweep.tally import Element

_PRECISE_STRIDE = 256
_FAILED_SIBLINGS = 3  # after so many, the search for one input that stops the kernel no longer tries the others


class ElementwiseSweeper(Sweeper):
    def __init__(self, block: Block, kernel: Kernel, seed: str) -> None:
        unit = block.unit
        super().__init__(block, kernel, kernel.open(unit.spec, unit.check, unit.imposed, transport.call_once))
        self._source = Source(self.domain, seed)
        self._caller = Caller(kernel, unit, self.reference, self.support, dict(self.domain.narrowing.attrs))

    def sweep(self, block: Block) -> None:
        for start in range(block.start, block.stop, self.domain.chunk):
            chunk = self._source.chunk(start)
            answer = self._call(chunk)
            if answer.declined is not None and self.support.declines_by_dtype:
                ones = Piece(0, {name: np.ones_like(values) for name, values in chunk.inputs.items()})
                self.done.is_hopeless = self._caller.call(ones).declined is not None
            if self.done.is_hopeless or (answer.is_stopped and self.done.trouble):
                return
            if answer.is_stopped:
                self.count_stop(answer.faults[0])
                self._search(chunk, answer.faults[0])

    def _call(self, piece: Piece, impatient: bool = False) -> Answer:
        """Counts whatever comes of it, unless the call was stopped."""
        answer = self._caller.call(piece, impatient)
        self.count_conventions(answer.conventions)
        if answer.declined is not None:
            self.count_declined(piece.size, answer.declined)
        if answer.outputs is not None:
            evaluation = self.meter.evaluated(piece.inputs)
            self.tally.count_returned(piece.size)
            for key, got in ((key, got) for key, got in answer.outputs.items() if key in evaluation.outputs):
                errors = self.meter.errors(evaluation, key, got, answer.conventions)
                if self.reference_is_no_wider and self.unit.spec.precise:
                    self._measure_some_precisely(piece, key, got, errors, answer.conventions)
                self.tally.count(piece, key, got, errors, answer.conventions)
            for fault in answer.faults:
                pieces = [piece.cut(0, 1), piece.cut(0, VECTOR), piece]
                self.report(piece.start, fault, partial(self._caller.finding, pieces, fault))
        return answer

    def _measure_some_precisely(
        self, piece: Piece, key: str, got: Array, errors: Errors, conventions: tuple[str, ...]
    ) -> None:
        """Else a kernel that calls the reference's library would seem exact. Verdicts stay those of `run`."""
        places = np.flatnonzero(~np.broadcast_to(errors.open, got.shape) & np.isfinite(errors.ulps))
        for spot in places[::_PRECISE_STRIDE].tolist():
            ulps = precise_ulps(Element(piece, spot, key, got[spot : spot + 1], 0, None, conventions), self.meter)
            if ulps is not None and np.isfinite(ulps):
                errors.ulps[spot] = ulps

    def _search(self, chunk: Piece, fault: Fault) -> None:
        """Halves a chunk down to an input that stops the kernel. The halves that return are judged."""
        piece, siblings = chunk, []
        while piece.size > 1:
            first, second = piece.cut(0, piece.size // 2), piece.cut(piece.size // 2, piece.size)
            if (answer := self._call(first, impatient=True)).is_stopped:
                piece = first
                siblings.append(second)
            elif (answer := self._call(second, impatient=True)).is_stopped:
                piece = second
            else:
                break
            fault = answer.faults[0]
        failures = 0
        for sibling in siblings:
            if failures < _FAILED_SIBLINGS:
                failures += self._call(sibling, impatient=True).is_stopped
        self.report(piece.start, fault, partial(self._caller.finding, [piece, chunk], fault))

    def point(self, element: Element) -> Point:
        return point_of(element, self.meter)

    def wrong_number(self, element: Element, point: Point) -> Finding:
        kind = "value" if np.isfinite(point.ulps) else "special"
        grade = "fail" if point.share > fail_ratio(dtype_name(element.got)) else "warn"
        message = f"{place(point.output, (0,))} is {point.got}, expected {point.expected}"
        fault = Fault(kind, point.output, message, grade, wrong_numbers=True)
        return self._caller.finding([element.alone, element.piece], fault)

    def conclude(self, result: Result) -> None:
        super().conclude(result)
        assert result.profile is not None
        if len(self.domain.operands) == len(self.unit.spec.outputs) == 1:
            for axis in (axis for axis in result.profile.axes if axis.bins):
                self._add_budgets(axis, result.conventions)

    def _add_budgets(self, axis: Axis, conventions: list[str]) -> None:
        evaluation = self.meter.evaluated({axis.name: cast([one.at for one in axis.bins], axis.dtype)})
        expected = self.meter.expected(evaluation, self.unit.spec.outputs[0].name, conventions)
        if expected.budget is not None:
            budgets = expected.budget / ulp(finite_size(expected.value), float_format(expected.dtype))
            for one, budget, value in zip(axis.bins, budgets, expected.value, strict=True):
                one.budget = float(budget) if np.isfinite(budget) and np.isfinite(value) else None
