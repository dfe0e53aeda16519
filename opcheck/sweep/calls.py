"""Gives flat inputs to a kernel in shapes that it takes, and makes small cases of those that it gets wrong."""

import base64
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, cast, dtype_name
from opcheck.backends.outcome import Ending
from opcheck.cases.case import Case
from opcheck.cases.files import case_to_json
from opcheck.cases.support import Support
from opcheck.cases.tensor_json import tensor_from_json
from opcheck.checks.conduct import form_faults, incident_faults, is_comparable
from opcheck.checks.judge import judge
from opcheck.checks.verdict import Fault
from opcheck.errors import UsageError
from opcheck.oracle.evaluation import Reference
from opcheck.results import Finding
from opcheck.runner import processes
from opcheck.runner.kernel import Kernel
from opcheck.runner.unit import Unit
from opcheck.spec.model import Spec
from opcheck.spec.shape_functions import Shape
from opcheck.sweep import transport
from opcheck.sweep.inputs import Piece

VECTOR = 64  # elements: enough to reach a kernel's vector path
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
    def __init__(
        self, kernel: Kernel, unit: Unit, reference: Reference, support: Support, attrs: dict[str, Any]
    ) -> None:
        self._kernel, self._unit, self._reference, self._support = kernel, unit, reference, support
        self._attrs, self._slowest = attrs, 0.0
        self._shares_memory = processes.CAN_FORK and kernel.choice.python is None

    def call(self, piece: Piece, impatient: bool = False) -> Answer:
        """`impatient` is for the search for a hang, which would otherwise wait out the limit at every step."""
        kernel, answer = self._kernel, Answer()
        cases = self._cases(piece.inputs)
        is_shared = self._shares_memory and len(cases) == 1
        sent = [replace(cases[0], inputs=transport.shared(cases[0].inputs))] if is_shared else cases
        outcomes = kernel.call_many(sent, self._limit(impatient))
        self._slowest = max(self._slowest, kernel.slowest)
        wanted = self._support.result_dtypes(self._unit.spec, cases[0])
        shape = next(iter(cases[0].shapes.values()))
        parts: dict[str, list[Array]] = {}
        for case, outcome in zip(cases, outcomes, strict=False):
            if outcome.ending is not Ending.RETURNED:
                verdict = judge(self._reference, self._support, case, outcome)
                declined = None if verdict.faults else verdict.declined or outcome.detail
                return Answer(faults=verdict.faults, declined=declined)
            answer.conventions = outcome.conventions
            answer.faults += incident_faults(outcome)
            for key, got in outcome.outputs.items():
                answer.faults += form_faults(key, got, shape, wanted[key])
                if got.shape != shape or not is_comparable(got, wanted[key]):
                    return answer
                parts.setdefault(key, []).append(got.reshape(-1))
        answer.outputs = {key: _joined(each, wanted[key])[: piece.size] for key, each in parts.items()}
        return answer

    def _limit(self, impatient: bool = False) -> float | None:
        """None leaves it to the kernel, which gives a first call longer."""
        usual = self._kernel.timeout + 2 * self._slowest
        if not self._slowest:
            return None
        return min(usual, max(20 * self._slowest, _SHORTEST_LIMIT)) if impatient else usual

    def finding(self, pieces: Sequence[Piece], seen: Fault) -> Finding:
        """With the smallest case that `replay` fails on. Each piece lies within the next."""
        kernel, unit = self._kernel, self._unit
        kernel.open(unit.spec, unit.check, unit.imposed)
        found = next(
            ((case, fault) for case in self._candidates(pieces, seen) if (fault := self._shown(case, seen))), None
        )
        kernel.open(unit.spec, unit.check, unit.imposed, transport.call_once)
        if found:
            return plain_finding(unit.spec, *found)
        finding = plain_finding(unit.spec, self._cases(pieces[0].inputs)[0], seen)
        finding.remarks.append("it did not fail again in a new call, so it depends on chance or on earlier calls")
        return finding

    def _candidates(self, pieces: Sequence[Piece], seen: Fault) -> Iterator[Case]:
        first, *others = pieces
        # An odd NaN is often just the first input of all, and no part of the fault.
        replacements = (math.nan,) if seen.wrong_numbers else (1, math.nan)
        plainer = ({name: _without_nan(v, by) for name, v in first.inputs.items()} for by in replacements)
        for inputs in plainer if any((values != values).any() for values in first.inputs.values()) else ():
            yield from (case for case in self._cases(inputs) if not self._support.limits.refusal(self._unit.spec, case))
        yield from self._cases(first.inputs)
        if first.size < VECTOR:
            yield self._cases({name: np.resize(values, VECTOR) for name, values in first.inputs.items()})[0]
        for piece in others:
            yield from self._cases(piece.inputs)

    def _shown(self, case: Case, seen: Fault) -> Fault | None:
        # The second call that is made here can name a wrong number better: as unwritten, or as a matter of chance.
        faults = judge(self._reference, self._support, case, self._kernel.call(case, self._limit())).faults
        alike = [one for one in faults if one.family == seen.family]
        others = [one for one in faults if one.kind in ("memory", "nondeterminism") and seen.wrong_numbers]
        return next((one for one in alike + others if one.grade in (seen.grade, "fail")), None)

    def _cases(self, inputs: dict[str, Array]) -> list[Case]:
        count = next(iter(inputs.values())).size
        shape = self._shape(list(inputs), count)
        size, inplace = math.prod(shape), self._support.forward is None
        cuts = (
            {name: values[start : start + size] for name, values in inputs.items()} for start in range(0, count, size)
        )
        filled = ({k: v.reshape(shape) if v.size == size else np.resize(v, shape) for k, v in c.items()} for c in cuts)
        return [Case(self._unit.spec.op, "forward", each, self._attrs, inplace=inplace) for each in filled]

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
            raise UsageError(f"{self._unit.spec.op}: the kernel's limits allow no call with inputs of one shape")
        return tuple(lengths)


def plain_finding(spec: Spec, case: Case, fault: Fault) -> Finding:
    data = case_to_json(spec, case)
    for name, array in case.inputs.items() if spec.elementwise else ():
        # The text "nan" has no payload.
        if tensor_from_json(tensor := data["inputs"][name], Path()).tobytes() != array.tobytes():
            del tensor["values"]
            tensor["base64"] = base64.b64encode(array.tobytes()).decode()
    subjects = [fault.subject] if fault.subject else []
    return Finding(fault.kind, fault.grade, fault.message, data, subjects=subjects, established=False)


def _without_nan(values: Array, replacement: float) -> Array:
    return np.where(values != values, cast(replacement, dtype_name(values)), values)


def _joined(parts: list[Array], dtype: str) -> Array:
    whole = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return cast(whole, dtype) if dtype in dtypes.INEXACT and dtype_name(whole) != dtype else whole
