"""Makes one case's call, twice, and watches what it does to memory. Runs in the kernel's process."""

import re
import signal
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.backends.base import Backend, MalformedError
from opcheck.backends.outcome import POISON_BYTES, Claim, Ending, Incident, Outcome
from opcheck.cases.case import GRADIENT_CHECKS, Case, call_of, gradient_name
from opcheck.cases.layouts import View, lay_out
from opcheck.cases.support import Support
from opcheck.spec.model import Spec

_LONGEST_MESSAGE = 400
_SMALL_BLOCK = 1032  # bytes; NumPy and glibc hand smaller blocks out again without poisoning them
_POISON = np.full(_SMALL_BLOCK, POISON_BYTES[0], np.uint8)


def execute(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome:
    if case.declared:
        return _inferred(backend, spec, support, case, timeout)
    first = _Call(backend, spec, case)
    outcome = first.run(timeout)
    if outcome.ending is not Ending.RETURNED or case.check == "reject":
        return outcome
    reusable = case.check == "forward" and not case.inplace and not outcome.incidents
    second = _Call(backend, spec, case, first.placed if reusable else None)
    repeat = second.run(timeout)
    if repeat.is_fatal:
        return repeat
    if repeat.ending is Ending.OUT_OF_MEMORY:
        return outcome
    outcome.incidents.extend(incident for incident in repeat.incidents if not outcome.incidents)
    if not outcome.incidents:
        outcome.incidents.extend(second.reuses_results_of(first))
    if repeat.ending is not Ending.RETURNED or _bits(repeat) != _bits(outcome):
        outcome.repeat = repeat
    return outcome


def _inferred(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome:
    """Each inference's claim, and the shapes that the kernel really returns."""
    started = time.perf_counter()
    signal.setitimer(signal.ITIMER_REAL, timeout)
    claims = [claim for source in support.inferences if (claim := _claim(backend, spec, case, source))]
    signal.setitimer(signal.ITIMER_REAL, 0)
    outcome = Outcome(claims=claims)
    inplace = support.inplace is not None and (case.inplace or support.forward is None)
    form = support.form("forward", inplace)
    may_refuse = spec.may_refuse and call_of(spec, case).holds(spec.may_refuse)
    if case.check == "shape" and form and not form.lacks(spec, case) and not may_refuse:
        ran = _Call(backend, spec, replace(case, check="forward", inplace=inplace)).run(timeout)
        if ran.is_fatal:
            return ran
        if ran.ending is Ending.RETURNED:
            outcome.shapes = {key: array.shape for key, array in ran.outputs.items()}
        elif ran.ending is Ending.RAISED or not spec.has_shape_rule or not claims:
            outcome.detail = ran.detail
    outcome.seconds = time.perf_counter() - started
    return outcome


def _claim(backend: Backend, spec: Spec, case: Case, source: str) -> Claim | None:
    try:
        return backend.infer(spec, case, source)
    except (Exception, SystemExit) as error:
        said = one_line(backend.describe(error))
        is_declined = _ending_of(backend, error) is Ending.UNSUPPORTED
        return Claim(source, declined=said) if is_declined else Claim(source, error=said)


def one_line(text: str) -> str:
    """Short, and the same in every process."""
    text = re.sub(r"0x[0-9a-f]{6,}", "0x...", " ".join(text[:20_000].split()))
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "..."


def _ending_of(backend: Backend, error: BaseException) -> Ending:
    if isinstance(error, Exception):
        if backend.is_out_of_memory(error):
            return Ending.OUT_OF_MEMORY
        if backend.is_device_error(error):
            return Ending.CRASH  # so that the process is replaced
        if backend.is_unsupported(error):
            return Ending.UNSUPPORTED
    return Ending.RAISED


def _bits(outcome: Outcome) -> list[Any]:
    arrays = [*outcome.outputs.values(), *outcome.gradients.values()]
    return [array is not None and (array.shape, array.dtype, array.tobytes()) for array in arrays]


class _Placed:
    """A tensor in the backend's memory, with what its storage held at the start."""

    def __init__(self, backend: Backend, values: Array, layout: str | None) -> None:
        self.view: View | None = None
        self.shape, self.before = values.shape, values
        if layout:
            self.before, self.view = lay_out(values, layout)
        self.storage = backend.tensor(self.before.copy())
        self.tensor = backend.view(self.storage, self.view) if self.view else self.storage

    def changes(self, backend: Backend, name: str, may_write: bool) -> Iterator[Incident]:
        now = backend.array(self.storage)
        if now.tobytes() == self.before.tobytes() and tuple(self.tensor.shape) == self.shape:
            return
        if self.view:
            outside = now.copy()
            self.view.of(outside)[...] = self.view.of(self.before)
            if outside.tobytes() != self.before.tobytes():
                yield Incident("memory", name, f"memory between the elements of the view {name} was overwritten")
                return
        if not may_write:
            yield Incident("mutation", name, f"the input {name} was changed")


class _Call:
    def __init__(self, backend: Backend, spec: Spec, case: Case, placed: dict[str, _Placed] | None = None) -> None:
        self.backend, self.spec, self.case = backend, spec, case
        self.placed = placed or {}
        self.results: dict[str, Any] = {}

    def run(self, timeout: float) -> Outcome:
        backend = self.backend
        started = time.perf_counter()
        # The alarm's default action ends the process, which also stops a loop in C.
        signal.setitimer(signal.ITIMER_REAL, timeout)
        try:
            outcome = self._call()
        except MalformedError as error:
            outcome = Outcome(Ending.MALFORMED, incidents=[Incident(error.kind, "", one_line(str(error)))])
        except SystemExit as error:
            outcome = Outcome(Ending.CRASH, one_line(f"the kernel called sys.exit({error.code!r})"))
        except BaseException as error:
            outcome = Outcome(_ending_of(backend, error), one_line(backend.describe(error)))
        signal.setitimer(signal.ITIMER_REAL, 0)
        outcome.seconds = time.perf_counter() - started
        outcome.conventions = backend.conventions(self.spec, self.case)
        return outcome

    def _place(self) -> None:
        case = self.case
        upstream = {gradient_name(key): array for key, array in case.upstream.items()}
        directions = {_direction_name(key): array for key, array in case.directions.items()}
        for key, array in (case.inputs | upstream | directions).items():
            if key in case.shared[1:]:
                continue
            if key not in case.scalars:
                self.placed[key] = _Placed(self.backend, array, case.layouts.get(key))
            if key in case.lod:
                self.backend.set_lod(self.placed[key].tensor, case.lod[key])

    def _call(self) -> Outcome:
        backend, spec, case = self.backend, self.spec, self.case
        if not self.placed:
            self._place()
        _poison_small_blocks(case)
        tensors = {
            key: array.item()
            if key in case.scalars
            else self.placed[case.shared[0] if key in case.shared else key].tensor
            for key, array in case.inputs.items()
        }
        outputs, gradients = self._invoke(tensors)
        backend.synchronize()
        self.results = outputs | {gradient_name(key): value for key, value in gradients.items() if value is not None}
        outcome = Outcome(
            outputs={key: self._read(key, value) for key, value in outputs.items()},
            gradients={k: None if v is None else self._read(gradient_name(k), v) for k, v in gradients.items()},
        )
        outcome.lod = {key: backend.lod(value) for key, value in outputs.items()} if case.lod else {}
        written = spec.inplace if case.inplace else None
        for key, placed in self.placed.items():
            may_write = key == written or (key in case.shared and written in case.shared)
            outcome.incidents.extend(placed.changes(backend, key, may_write))
        if written:
            outcome.incidents.extend(self._left_unwritten(written, tensors[written], outcome))
        elif not outcome.incidents and case.check == "forward":
            outcome.incidents.extend(self._aliases(outputs))
        return outcome

    def _invoke(self, tensors: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        backend, spec, case = self.backend, self.spec, self.case
        if case.check not in GRADIENT_CHECKS:
            return backend.forward(spec, case, tensors), {}
        upstream = {key: self.placed[gradient_name(key)].tensor for key in case.upstream}
        if case.check == "grad":
            return backend.gradients(spec, case, tensors, upstream)
        directions = {key: self.placed[_direction_name(key)].tensor for key in case.wanted_gradients}
        return {}, backend.second_gradients(spec, case, tensors, upstream, directions)

    def _read(self, name: str, tensor: Any) -> Array:
        array = self.backend.array(tensor)
        if dtype_name(array) not in NUMPY_DTYPES:
            raise MalformedError("dtype", f"{name} has dtype {array.dtype}")
        return array.copy()

    def _left_unwritten(self, name: str, tensor: Any, outcome: Outcome) -> Iterator[Incident]:
        result = outcome.outputs[self.spec.outputs[0].name]
        now = self.backend.array(tensor)
        if now.shape != result.shape or now.tobytes() != result.tobytes():
            yield Incident("aliasing", name, f"the in-place form returned a result that {name} does not hold")

    def _aliases(self, outputs: Mapping[str, Any]) -> Iterator[Incident]:
        others = {f"the input {key}": placed.storage for key, placed in self.placed.items() if key != self.spec.view}
        for key, tensor in outputs.items():
            for name, other in others.items():
                if self.backend.overlap(tensor, other):
                    yield Incident("aliasing", key, f"{key} shares memory with {name}")
                    return
            if not self.spec.view:
                others[f"the output {key}"] = tensor

    def reuses_results_of(self, earlier: "_Call") -> Iterator[Incident]:
        if self.spec.view:
            return
        for key, tensor in self.results.items():
            if any(self.backend.overlap(tensor, other) for other in earlier.results.values()):
                yield Incident("aliasing", key, f"{key} shares memory with the result of an earlier call")
                return


def _direction_name(key: str) -> str:
    return gradient_name(gradient_name(key))


def _poison_small_blocks(case: Case) -> None:
    """Leaves poison in the blocks that an unwritten result would get, which else may hold a stale right answer."""
    for size in {array.nbytes for array in case.inputs.values() if 0 < array.nbytes <= _SMALL_BLOCK}:
        block = _POISON[:size]
        _ = block.copy(), block.copy(), block.copy()
