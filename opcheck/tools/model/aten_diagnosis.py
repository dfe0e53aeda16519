"""Confirms and shrinks the fault of an ATen call that has no spec. With no rules to go by, it makes few edits."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from opcheck.backends.outcome import Ending
from opcheck.cases import layouts
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name
from opcheck.core.results import Finding
from opcheck.judge.dispatch import judge
from opcheck.judge.verdict import Fault
from opcheck.oracle.recorded import recorded_spec
from opcheck.tools.model.aten_calls import execute_recorded
from opcheck.tools.model.aten_reference import AtenOracle, shape_error
from opcheck.tools.model.diagnosis import Diagnosis

_SECONDS = 20.0
_READABLE = 256  # elements of a case whose values are worth rounding
# Attributes that may equal a length by chance.
_NO_LENGTHS = ("dim", "axis", "stride", "pad", "dilation", "kernel", "reduction", "index", "alpha", "beta", "other")


def open_for_recorded_calls(diagnosis: Diagnosis) -> None:
    """The executor needs no spec, but a kernel's process is always opened for one."""
    spec = recorded_spec(Case("recorded", "forward", {"x": np.zeros(())}), ["out"])
    diagnosis.kernel.open(spec, executor=execute_recorded)


class RecordedFault:
    def __init__(self, diagnosis: Diagnosis, oracle: AtenOracle, case: Case, fault: Fault) -> None:
        self._diagnosis, self._oracle, self._case, self._fault = diagnosis, oracle, case, fault
        self._result_shape: tuple[int, ...] = ()

    def finding(self) -> Finding | None:
        """None if the call passes alone."""
        open_for_recorded_calls(self._diagnosis)
        if not self._takes(self._case):
            return None
        if self._diagnosis.job.settings.shrink:
            deadline, goes_on = time.monotonic() + _SECONDS, not shape_error(self._case)
            while goes_on:
                edits = (one for one in self._smaller(self._case) if time.monotonic() < deadline)
                goes_on = any(self._takes(one) for one in edits if not shape_error(one))
            for key in self._case.inputs if self._case.size <= _READABLE else ():
                any(map(self._takes, _rounded(self._case, key)))
        return self._diagnosis.as_seen(self._oracle, Support(), self._case, self._fault)

    def _takes(self, case: Case) -> bool:
        """Keeps the case if it has the fault. The kernel goes first, so a call that crashes never reaches the judge."""
        outcome = self._diagnosis.kernel.call(case)
        if outcome.ending is not Ending.RETURNED:
            return False
        outcome.outputs = {key: v for key, v in outcome.outputs.items() if key in self._oracle.spec.outputs_by_name}
        for fault in judge(self._oracle, Support(), case, outcome).faults:
            if fault.family == self._fault.family and fault.grade in ("fail", self._fault.grade):
                self._case, self._fault = case, fault
                self._result_shape = outcome.outputs.get(fault.subject, np.zeros(())).shape
                return True
        return False

    def _smaller(self, case: Case) -> Iterator[Case]:
        """Equal lengths change together, since they are most likely one axis."""
        wrong_at = dict(zip(self._result_shape, self._fault.index or (), strict=False))
        for length in sorted({n for array in case.inputs.values() for n in array.shape if n > 1}, reverse=True):
            for new in sorted({1, 2, 4, length // 8, length // 2} & set(range(1, length))):
                for start in dict.fromkeys((min(wrong_at.get(length, 0), length - new), 0)):
                    yield from _shortened(case, length, slice(start, start + new))
        for key in case.layouts:
            yield replace(case, layouts={other: name for other, name in case.layouts.items() if other != key})


def _shortened(case: Case, length: int, window: slice) -> Iterator[Case]:
    new, inputs = window.stop - window.start, dict[str, Array]()
    is_leading = not any(length in array.shape[2:] for array in case.inputs.values())
    for key, array in case.inputs.items():
        part = np.array(array[tuple(window if n == length else slice(None) for n in array.shape)])
        if dtype_name(array) in ("int32", "int64") and (largest := part.max(initial=0)) >= new:
            if largest < length:  # they may be indices of this axis
                part = np.where(part > 0, part % new, part)
            elif not is_leading:  # or of several axes at once, as a pooling's are
                return
        inputs[key] = part
    kept = layouts.applying(case.layouts, {key: array.shape for key, array in inputs.items()})
    inputs |= {key: layouts.conform(inputs[key], layout) for key, layout in kept.items()}

    def follows(value: object) -> object:
        return (
            tuple(map(follows, value))
            if type(value) is tuple
            else new
            if value == length and type(value) is int
            else value
        )

    attrs = {k: v if any(word in k for word in _NO_LENGTHS) else follows(v) for k, v in case.attrs.items()}
    yield replace(case, inputs=inputs, attrs=attrs, layouts=kept)


def _rounded(case: Case, key: str) -> Iterator[Case]:
    array = case.inputs[key]
    for step in (1, 2**-3) if dtype_name(array) in dtypes.FLOATS else ():
        values = array.astype(np.float64)
        rounded = np.copysign(np.ceil(abs(values) / step) * step, values)  # never to zero, which may be a special case
        yield replace(case, inputs=case.inputs | {key: cast(np.asarray(rounded), dtype_name(array))})
