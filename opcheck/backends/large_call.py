"""A call whose tensors repeat a case's rows. Only the first rows of a result, and what differs later, are kept."""

import contextlib
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from opcheck.backends.base import Backend, MalformedError
from opcheck.backends.call import USUAL_POISONING, KernelCall, Poisoning
from opcheck.backends.outcome import Ending, Incident, Outcome
from opcheck.backends.placement import NAN, Placed, poison, same_bits
from opcheck.cases.case import Case, gradient_name, place
from opcheck.cases.repetition import extent, full_result_shapes, once, period_of, with_extent
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.core.memory import shortage, with_peak
from opcheck.core.periods import Version, folded
from opcheck.spec.model import Spec, base_name
from opcheck.spec.shape_functions import Shape

_REHEARSAL = 2**25  # elements: enough that the allocator takes each tensor fresh from the system
_ASSUMED_PEAK = 3  # times the tensors, where the system cannot tell what the rehearsal took
_ALLOCATION_FAILED = re.compile(r"MemoryError|bad_alloc|ResourceExhausted|(n't|not|to) alloc(ate)? memory", re.I)


class LargeCall(KernelCall):
    def __init__(
        self,
        backend: Backend,
        spec: Spec,
        support: Support,
        case: Case,
        poisoning: Poisoning = USUAL_POISONING,
        placed: dict[str, Placed] | None = None,
        earlier: Mapping[str, Array] | None = None,
    ) -> None:
        self._result_shapes = full_result_shapes(spec, case)
        self._held_share = period_of(case), case.rows
        self._periods = {key: case.inputs[key] for key in case.repeated}
        self._periods |= {gradient_name(key): array for key, array in case.upstream.items()}
        self._elsewhere: dict[str, list[Version]] = {}
        self._unwritten: list[Incident] = []
        # The backend reads shapes and dtypes off the case, so it gets one with the real shapes and no memory.
        inputs = case.inputs | {key: _hollow(case.inputs[key], case.full_shapes[key]) for key in case.repeated}
        upstream = {key: _hollow(array, self._result_shapes[key]) for key, array in case.upstream.items()}
        seen = replace(once(case), inputs=inputs, upstream=upstream)
        super().__init__(backend, spec, support, seen, poisoning, placed, earlier)

    @property
    def tensor_bytes(self) -> int:
        output_dtypes = self.support.result_dtypes(self.spec, self.case)
        item_sizes = {gradient_name(key): array.itemsize for key, array in self.case.inputs.items()}
        results = (
            math.prod(shape) * (item_sizes.get(name) or NUMPY_DTYPES[output_dtypes[base_name(name)]].itemsize)
            for name, shape in self._result_shapes.items()
            if not self.case.inplace
        )
        return sum(results) + sum(array.nbytes for array in (*self.case.inputs.values(), *self.case.upstream.values()))

    def run(self, timeout: float) -> Outcome:
        outcome = super().run(timeout)
        if outcome.ending is Ending.RAISED and _ALLOCATION_FAILED.search(outcome.detail):
            outcome.ending = Ending.OUT_OF_MEMORY
        elif outcome.ending is Ending.RETURNED and self._unwritten:
            return Outcome(Ending.MALFORMED, incidents=outcome.incidents + self._unwritten, seconds=outcome.seconds)
        outcome.elsewhere = self._elsewhere
        return outcome

    def _placed(self, key: str, array: Array, guards: tuple[Array, Array] | None) -> Placed:
        if key not in self._periods:
            return super()._placed(key, array, guards)
        return Placed(self.backend, self._periods[key], guards=guards, shape=array.shape)

    def _kept(self, name: str, array: Array) -> Array:
        if (shape := self._result_shapes.get(name)) is None:
            return super()._kept(name, array)
        period, rows = self._held_share
        held = (shape[0] * period // rows, *shape[1:])
        if array.shape != shape:
            raise MalformedError("shape", f"{place(name, ())} has shape {list(array.shape)}, expected {list(shape)}")
        first, versions = folded(array, math.prod(held))
        if versions:
            self._elsewhere[name] = [Version(*(part.reshape(held) for part in version)) for version in versions]
        if name in self.buffers and dtype_name(array) in dtypes.INEXACT and self.poisoning.of("in", name) == NAN:
            self._note_unwritten(name, shape, [Version(first, np.zeros(first.size, np.int64)), *versions])
        return super()._kept(name, first.reshape(held))

    def _note_unwritten(self, name: str, shape: Shape, versions: list[Version]) -> None:
        """No arithmetic makes the NaN that a buffer starts with."""
        mark = poison(dtype_name(versions[0].values), NAN, True)
        places = [
            (one.repetitions * one.values.size + np.arange(one.values.size))[same_bits(one.values, mark)]
            for one in versions
        ]
        if (found := np.concatenate(places)).size:
            index = tuple(map(int, np.unravel_index(found.min(), shape)))
            self._unwritten.append(Incident("memory", name, f"{place(name, index)} was never written"))


def _hollow(like: Array, shape: Shape) -> Array:
    return np.broadcast_to(np.zeros((), like.dtype), shape)


def refusal(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome | None:
    """An outcome if the case would not fit in memory, found before its tensors are allocated.

    What a kernel needs beside its tensors is measured on a small share of the rows.
    """
    needed: float = LargeCall(backend, spec, support, case).tensor_bytes
    if not shortage(needed) and (size := extent(spec, case)) > 4 * _REHEARSAL:
        small = with_extent(spec, support.limits, case, _REHEARSAL)
        rehearsed, peak = with_peak(lambda: LargeCall(backend, spec, support, small).run(timeout))
        if rehearsed.is_fatal:
            return rehearsed
        needed = needed * _ASSUMED_PEAK if peak is None else max(needed, peak * size / extent(spec, small))
        with contextlib.suppress(OSError):  # if memory runs out all the same, the system should kill this process
            Path("/proc/self/oom_score_adj").write_text("1000")
    return Outcome(Ending.OUT_OF_MEMORY, cause) if (cause := shortage(needed)) else None
