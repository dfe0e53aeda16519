"""Gives flat inputs to a kernel in shapes that it takes."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opcheck.backends.outcome import Ending
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.cases.tensor_json import has_nan_payload
from opcheck.core import processes
from opcheck.core.arrays import Array
from opcheck.core.errors import UsageError
from opcheck.engine.kernel import Kernel
from opcheck.judge.compare import comparable
from opcheck.judge.conduct import form_faults, incident_faults
from opcheck.judge.dispatch import judge
from opcheck.judge.verdict import Fault
from opcheck.oracle.base import Oracle
from opcheck.spec.shape_functions import Shape
from opcheck.tools.sweep import transport
from opcheck.tools.sweep.diagnosis import Sighting
from opcheck.tools.sweep.inputs import Piece, with_plain_nans

_SHORTEST_LIMIT = 0.5


@dataclass
class Answer:
    outputs: dict[str, Array] | None = None  # flat, and valid until the next call; None if there is nothing to compare
    faults: list[Fault] = field(default_factory=list)  # all but wrong numbers
    conventions: tuple[str, ...] = ()
    declined: str | None = None

    @property
    def is_stopped(self) -> bool:
        return self.outputs is None and self.declined is None


class Caller:
    def __init__(self, kernel: Kernel, oracle: Oracle, support: Support, attrs: dict[str, Any]) -> None:
        self._kernel, self._oracle, self._support = kernel, oracle, support
        self._spec, self._attrs = oracle.spec, attrs
        self._shares_memory = processes.CAN_FORK and kernel.choice.python is None

    def call(self, piece: Piece, impatient: bool = False) -> Answer:
        """`impatient` is for the search for a hang, which would otherwise wait out the limit at every step."""
        answer, cases = Answer(), self._cases(piece.inputs)
        is_shared = self._shares_memory and len(cases) == 1
        sent = [replace(cases[0], inputs=transport.shared(cases[0].inputs))] if is_shared else cases
        outcomes = self._kernel.call_many(sent, self._limit(impatient))
        wanted = self._support.result_dtypes(self._spec, cases[0])
        shape = next(iter(cases[0].shapes.values()))
        parts: dict[str, list[Array]] = {}
        for case, outcome in zip(cases, outcomes, strict=False):
            if outcome.ending is not Ending.RETURNED:
                verdict = judge(self._oracle, self._support, case, outcome)
                declined = None if verdict.faults else verdict.declined or outcome.detail
                return Answer(faults=verdict.faults, declined=declined)
            answer.conventions = outcome.conventions
            answer.faults += incident_faults(outcome)
            for key, got in outcome.outputs.items():
                answer.faults += form_faults(key, got, shape, wanted[key])
                if got.shape != shape or (usable := comparable(got, wanted[key])) is None:
                    return answer
                parts.setdefault(key, []).append(usable.reshape(-1))
        joined = {key: each[0] if len(each) == 1 else np.concatenate(each) for key, each in parts.items()}
        answer.outputs = {key: values[: piece.size] for key, values in joined.items()}
        return answer

    def _limit(self, impatient: bool) -> float | None:
        """None until a call has returned, so that the first gets the kernel's longer limit."""
        if not (slowest := self._kernel.slowest):
            return None
        usual = self._kernel.timeout + 2 * slowest
        return min(usual, max(20 * slowest, _SHORTEST_LIMIT)) if impatient else usual

    def sighting(self, fault: Fault, part: Piece, whole: Piece) -> Sighting:
        """`part` is where the fault is thought to lie, within the piece for which it was seen."""
        own = self._cases(part.inputs)
        # NaNs with a payload come first in a sweep, and the fault seldom needs the payload.
        plain = {name: with_plain_nans(values) for name, values in part.inputs.items() if has_nan_payload(values)}
        cases = [*(self._cases(part.inputs | plain) if plain else ()), *own, *self._cases(whole.inputs)]
        if fault.index is not None:
            fault = replace(fault, message=fault.message_at((0,) * len(next(iter(own[0].shapes.values())))))
        return Sighting.of(self._spec, fault, own[0], cases, self._kernel.slowest)

    def _cases(self, inputs: dict[str, Array]) -> list[Case]:
        count = next(iter(inputs.values())).size
        shape = self._shape(list(inputs), count)
        size, inplace = math.prod(shape), self._support.forward is None
        cuts = (Piece(0, inputs).cut(start, start + size).inputs for start in range(0, count, size))
        filled = ({k: v.reshape(shape) if v.size == size else np.resize(v, shape) for k, v in c.items()} for c in cuts)
        return [Case(self._spec.op, "forward", each, self._attrs, inplace=inplace) for each in filled]

    def _shape(self, names: list[str], count: int) -> Shape:
        limits = self._support.limits
        declared = [set(limits.ranks[name]) for name in names if name in limits.ranks] or [{1}]
        ranks = sorted(set.intersection(*declared), key=lambda rank: (rank == 0, rank))
        lengths: list[int] = []
        if self._support.few_shapes:
            count = 1 << (count - 1).bit_length()
        for axis in reversed(range(ranks[0] if ranks else 0)):
            lengths.insert(0, limits.fitted(-(-count // max(math.prod(lengths), 1)), axis, ranks[0]))
        if not ranks or 0 in lengths:
            raise UsageError(f"{self._spec.op}: the kernel's limits allow no call with inputs of one shape")
        return tuple(lengths)
