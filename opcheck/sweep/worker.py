"""One worker's part in a sweep: blocks of inputs, from the kernel's calls to a result for each."""

import time
import traceback
from dataclasses import dataclass, replace

import numpy as np

from opcheck import dtypes
from opcheck.backends.choice import BackendChoice
from opcheck.cases.case import Case, place
from opcheck.cases.support import Support
from opcheck.checks.compare import fail_ratio
from opcheck.checks.verdict import Fault
from opcheck.errors import InternalError, UsageError
from opcheck.oracle.evaluation import reference_of
from opcheck.results import BackendInfo, Finding, Result
from opcheck.runner.channel import Channel
from opcheck.runner.kernel import Kernel
from opcheck.runner.unit import Settings, Unit
from opcheck.sweep import transport
from opcheck.sweep.calls import Answer, Caller
from opcheck.sweep.domain import Domain
from opcheck.sweep.inputs import Piece, Source
from opcheck.sweep.measuring import Meter
from opcheck.sweep.merging import concluded
from opcheck.sweep.points import Element
from opcheck.sweep.profile import CHECK, Point
from opcheck.sweep.tally import Tally, empty_profile

HANG = 4  # how many crashes or exceptions a hang counts as, for the time that it takes
_FAILED_SIBLINGS = 3  # after so many, the search for one input that stops the kernel no longer tries the others


@dataclass(frozen=True)
class Block:
    position: int  # of its op and dtype in the plan
    unit: Unit
    domain: Domain
    start: int
    stop: int

    def empty_result(self, backend: BackendInfo) -> Result:
        op, dtype = self.unit.spec.op, self.unit.dtype
        return Result(backend, op, CHECK, dtype, position=self.position, profile=empty_profile(self.domain))


@dataclass(frozen=True)
class Done:
    result: Result
    trouble: int = 0  # what crashes, exceptions and hangs it met
    is_hopeless: bool = False  # the other blocks would end in the same way


def serve_blocks(channel: Channel) -> None:
    choice: BackendChoice
    choice, settings = channel.receive()
    np.seterr(all="ignore")
    transport.keep_freed_memory()
    transport.area()
    sweeper: _Sweeper | None = None
    try:
        kernel = Kernel(choice, settings.timeout)
        kernel.refuses_declines = settings.require_supported
        channel.send(kernel.loaded)
        while True:
            block, started = channel.receive(), time.perf_counter()
            try:
                if sweeper is None or sweeper.position != block.position:
                    sweeper = _Sweeper(block, kernel, settings)
                done = sweeper.run(block)
            except UsageError:
                raise
            except Exception as error:
                done, sweeper = Done(block.empty_result(kernel.loaded.info), is_hopeless=True), None
                done.result.error = str(error) if isinstance(error, InternalError) else traceback.format_exc()
                kernel.restart()
            done.result.seconds = round(time.perf_counter() - started, 4)
            concluded(done.result)
            channel.send(done)
    except UsageError as error:
        channel.send(error)


class _Sweeper:
    def __init__(self, block: Block, kernel: Kernel, settings: Settings) -> None:
        unit, domain, spec = block.unit, block.domain, block.unit.spec
        self.position, self._kernel, self._notes = block.position, kernel, []
        support = kernel.open(spec, unit.check, unit.imposed, transport.call_once)
        if unit.budget and not spec.is_exact:
            support = replace(support, budget_multiple=unit.budget[0])
            self._notes.append(f"error budget overridden, times {unit.budget[0]:g}: {unit.budget[1]}")
        self._support, self._variant = support, support.variants.get(unit.dtype)
        self._reference = reference_of(
            replace(spec, reference=spec.conventions[self._variant]) if self._variant else spec
        )
        attrs = dict(domain.narrowing.attrs)
        self._missing = _missing(unit, domain, support)
        self._source = Source(domain, f"{settings.seed} {spec.op} {unit.dtype}")
        self._caller = Caller(kernel, unit, self._reference, support, attrs)
        self._meter = Meter(self._reference, support, attrs)
        self._tally = Tally(domain, self._meter)
        self._reported: set[tuple[str, str]] = set()
        self._result = block.empty_result(kernel.loaded.info)
        self._found: list[tuple[int, Finding]] = []

    def run(self, block: Block) -> Done:
        result = self._result = block.empty_result(self._kernel.loaded.info)
        result.limits, self._found, trouble = dict(self._support.limits.keys), [], 0
        if self._missing:
            result.declined, result.notes = block.stop - block.start, [self._missing]
            return Done(result, is_hopeless=True)
        for start in range(block.start, block.stop, block.domain.chunk):
            chunk = self._source.chunk(start)
            answer = self._call(chunk)
            if answer.declined is not None and self._support.declines_by_dtype and self._declines_ones(chunk):
                return Done(self._concluded(block), is_hopeless=True)
            if answer.is_stopped and trouble:
                break
            if answer.is_stopped:
                trouble = HANG if answer.faults[0].kind == "timeout" else 1
                self._search(chunk, answer)
        return Done(self._concluded(block), trouble)

    def _call(self, piece: Piece, impatient: bool = False) -> Answer:
        """Counts whatever comes of it, unless the call was stopped."""
        answer, result = self._caller.call(piece, impatient), self._result
        result.conventions = sorted({*result.conventions, *answer.conventions, *filter(None, [self._variant])})
        if answer.declined is not None:
            result.notes += [] if result.declined else [answer.declined]
            result.declined += piece.size
        if answer.outputs is not None:
            self._tally.add(piece, answer.outputs, answer.conventions)
            for fault in answer.faults:
                self._report([piece.cut(0, 1), piece.cut(0, 64), piece], fault)
        return answer

    def _declines_ones(self, chunk: Piece) -> bool:
        ones = Piece(0, {name: np.ones_like(values) for name, values in chunk.inputs.items()})
        return self._caller.call(ones).declined is not None

    def _search(self, chunk: Piece, answer: Answer) -> None:
        """Halves a chunk down to an input that stops the kernel. The halves that return are judged."""
        piece, fault, siblings = chunk, answer.faults[0], []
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
        self._report([piece, chunk], fault)

    def _report(self, pieces: list[Piece], fault: Fault) -> None:
        if (fault.kind, fault.subject) not in self._reported:
            self._reported.add((fault.kind, fault.subject))
            self._found.append((pieces[0].start, self._caller.finding(pieces, fault)))

    def _concluded(self, block: Block) -> Result:
        result = self._result
        profile, tightest = self._tally.taken()
        if tightest and profile.tightest and profile.tightest.share > 1:
            fault = _wrong_number(tightest, profile.tightest)
            self._found.insert(
                0, (profile.tightest.index, self._caller.finding([tightest.alone, tightest.chunk], fault))
            )
        profile.found_at, result.findings = [index for index, _ in self._found], [one for _, one in self._found]
        result.profile, result.cases = profile, sum(profile.histogram)
        result.budget_used = None if block.unit.spec.is_exact or not result.cases else round(self._meter.record, 3)
        result.notes += self._notes
        if dtypes.real_part(block.unit.dtype) == "float64" and result.budget_used is not None:
            result.notes += [] if self._reference.takes_longdouble else [_NO_WIDER]
        return result


_NO_WIDER = "the reference is no more precise than float64, so the errors are differences from it, and include its own"


def _missing(unit: Unit, domain: Domain, support: Support) -> str | None:
    form = support.forward or support.inplace
    if form is None:
        return "no kernel"
    if unit.dtype not in support.dtypes:
        return "outside the kernel's dtypes" if support.limits.dtypes else "no kernel for this dtype"
    inputs = {operand.input: np.zeros(()) for operand in domain.operands}
    lacking = form.lacks(unit.spec, Case(unit.spec.op, unit.check, inputs, dict(domain.narrowing.attrs)))
    return f"the kernel does not take {', '.join(lacking)}" if lacking else None


def _wrong_number(element: Element, point: Point) -> Fault:
    grade = "fail" if point.share > fail_ratio(str(element.got.dtype)) else "warn"
    message = f"{place(point.output, (0,))} is {point.got}, expected {point.expected}"
    return Fault("value" if np.isfinite(point.ulps) else "special", point.output, message, grade, wrong_numbers=True)
