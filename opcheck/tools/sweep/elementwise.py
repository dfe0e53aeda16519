"""Sweeps an elementwise op, a chunk of inputs at a time."""

from functools import partial

import numpy as np

from opcheck.core.arrays import Array, cast, float_format
from opcheck.core.profile import Axis, Point
from opcheck.core.results import Result
from opcheck.engine.kernel import Kernel
from opcheck.judge.verdict import Fault
from opcheck.oracle.budgets import finite_size, ulp
from opcheck.tools.sweep import transport
from opcheck.tools.sweep.blocks import Block, Sweeper
from opcheck.tools.sweep.calls import Answer, Caller
from opcheck.tools.sweep.diagnosis import Sighting
from opcheck.tools.sweep.inputs import Piece, Source
from opcheck.tools.sweep.measuring import Errors, Meter
from opcheck.tools.sweep.points import point_of, precise_ulps
from opcheck.tools.sweep.tally import Element

_PRECISE_STRIDE = 256
_FAILED_SIBLINGS = 3  # of the halves that a search set aside; after so many fail, the others are not called


class ElementwiseSweeper(Sweeper):
    def __init__(self, block: Block, kernel: Kernel, seed: str) -> None:
        unit = block.unit
        super().__init__(block, kernel, kernel.open(unit.spec, unit.check, unit.imposed, transport.call_once))
        self._source = Source(self.domain, seed)
        self._caller = Caller(kernel, self.oracle, self.support, attrs := dict(self.domain.narrowing.attrs))
        self.meter = Meter(self.oracle, self.support, attrs)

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
        """Counts the results, unless the call crashed, hung or raised."""
        answer = self._caller.call(piece, impatient)
        self.count_conventions(answer.conventions)
        if answer.declined is not None:
            self.count_declined(piece.size, answer.declined)
        if answer.outputs is not None:
            evaluation = self.meter.evaluated(piece.inputs)
            self.tally.count_returned(piece.size)
            for key, got in ((key, got) for key, got in answer.outputs.items() if key in evaluation.outputs):
                errors = self.meter.errors(evaluation, key, got, answer.conventions, self.tally.budget_used)
                if self.reference_is_no_wider and self.unit.spec.definition.precise:
                    self._measure_some_precisely(piece, key, got, errors, answer.conventions)
                self.tally.count(piece, key, got, errors, answer.conventions)
            for fault in answer.faults:
                self.report(piece.start, fault, partial(self._caller.sighting, fault, piece.cut(0, 1), piece))
        return answer

    def _measure_some_precisely(
        self, piece: Piece, key: str, got: Array, errors: Errors, conventions: tuple[str, ...]
    ) -> None:
        """Without mpmath, a kernel that calls the reference's library would seem exact. No verdict changes here."""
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
        self.report(piece.start, fault, partial(self._caller.sighting, fault, piece, chunk))

    def point(self, element: Element) -> Point:
        return point_of(element, self.meter)

    def wrong_number(self, element: Element, fault: Fault) -> Sighting:
        return self._caller.sighting(fault, element.alone, element.piece)

    def conclude(self, result: Result) -> None:
        super().conclude(result)
        assert result.profile is not None
        if len(self.domain.operands) == len(self.unit.spec.outputs) == 1:
            for axis in (axis for axis in result.profile.axes if axis.bins):
                self._add_budgets(axis, result.conventions)

    def _add_budgets(self, axis: Axis, conventions: list[str]) -> None:
        evaluation = self.meter.evaluated({axis.name: cast([one.at for one in axis.bins], axis.dtype)})
        expected = self.meter.check(evaluation, conventions).due(self.unit.spec.outputs[0].name)
        if expected.budget is not None:
            budgets = expected.budget / ulp(finite_size(expected.value), float_format(expected.dtype))
            for one, budget, value in zip(axis.bins, budgets, expected.value, strict=True):
                one.budget = float(budget) if np.isfinite(budget) and np.isfinite(value) else None
