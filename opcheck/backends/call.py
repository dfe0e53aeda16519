"""One call of a kernel, with its memory watched. Runs in the kernel's process."""

import signal
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opcheck.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.backends.base import Backend, MalformedError
from opcheck.backends.outcome import POISON_BYTES, Ending, Incident, Outcome
from opcheck.backends.placement import NAN, Placed, poison
from opcheck.cases.case import GRADIENT_CHECKS, Case, call_of, gradient_name
from opcheck.cases.support import Support
from opcheck.errors import one_line
from opcheck.spec.model import Spec, base_name
from opcheck.spec.shape_functions import Shape

_SMALL_BLOCK = 1032  # bytes; NumPy and glibc hand smaller blocks out again without poisoning them
_POISON = np.full(_SMALL_BLOCK, POISON_BYTES[0], np.uint8)

Zone = tuple[str, str]  # "before", "past" or "in", and a tensor's name


@dataclass(frozen=True)
class Poisoning:
    """Which poison the guard zones and the buffers hold."""

    usual: int = NAN
    others: Mapping[Zone, int] = field(default_factory=dict)

    def of(self, where: str, name: str) -> int:
        return self.others.get((where, name), self.usual)


def ending_of(backend: Backend, error: BaseException) -> Ending:
    if isinstance(error, Exception):
        if backend.is_out_of_memory(error):
            return Ending.OUT_OF_MEMORY
        if backend.is_device_error(error):
            return Ending.CRASH  # so that the process is replaced
        if backend.is_unsupported(error):
            return Ending.UNSUPPORTED
    return Ending.RAISED


class KernelCall:
    def __init__(
        self,
        backend: Backend,
        spec: Spec,
        support: Support,
        case: Case,
        poisoning: Poisoning | None = None,
        placed: dict[str, Placed] | None = None,
    ) -> None:
        self.backend, self.spec, self.support, self.case = backend, spec, support, case
        self.poisoning = poisoning or Poisoning()
        self.placed = placed or {}
        self.buffers: dict[str, Placed] = {}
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
            outcome = Outcome(ending_of(backend, error), one_line(backend.describe(error)))
        signal.setitimer(signal.ITIMER_REAL, 0)
        outcome.seconds = time.perf_counter() - started
        outcome.conventions = (*backend.conventions(self.spec, self.case), *self.support.limits.conventions)
        return outcome

    def _place(self) -> None:
        case = self.case
        upstream = {gradient_name(key): array for key, array in case.upstream.items()}
        directions = {_direction_name(key): array for key, array in case.directions.items()}
        for key, array in (case.inputs | upstream | directions).items():
            if key in case.shared[1:] or key in case.scalars:
                continue
            guards = None
            if self.support.guards:
                front, back = (poison(dtype_name(array), self.poisoning.of(w, key), False) for w in ("before", "past"))
                guards = front, back
            self.placed[key] = Placed(self.backend, array, case.layouts.get(key), guards)
            if key in case.lod:
                self.backend.set_lod(self.placed[key].tensor, case.lod[key])
        for key, (shape, dtype) in self._wanted_buffers().items() if self.support.buffers else ():
            if base_name(key) in self.support.buffers:
                poisons = self.poisoning.of("in", key), self.poisoning.usual
                self.buffers[key] = Placed.buffer(self.backend, shape, dtype, *poisons)

    def _wanted_buffers(self) -> dict[str, tuple[Shape, str]]:
        spec, case = self.spec, self.case
        if case.inplace:
            return {}
        if case.check == "reject":  # an invalid call has no right shape
            shapes = dict.fromkeys(spec.outputs_by_name, next(iter(case.shapes.values())))
        else:
            shapes = call_of(spec, case).output_shapes()
        output_dtypes = self.support.result_dtypes(spec, case)
        wanted = {key: (shape, output_dtypes[base_name(key)]) for key, shape in shapes.items()}
        for key in case.differentiable if case.check == "grad" else ():
            wanted[gradient_name(key)] = case.inputs[key].shape, dtype_name(case.inputs[key])
        return wanted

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
        outputs, gradients = self._invoke(tensors | {key: buffer.tensor for key, buffer in self.buffers.items()})
        backend.synchronize()
        self.results = outputs | {gradient_name(key): value for key, value in gradients.items() if value is not None}
        outcome = Outcome(
            outputs={key: self._read(key, value) for key, value in outputs.items()},
            gradients={k: None if v is None else self._read(gradient_name(k), v) for k, v in gradients.items()},
        )
        outcome.lod = {key: backend.lod(value) for key, value in outputs.items()} if case.lod else {}
        written = spec.inplace if case.inplace else None
        for key, placed in (self.placed | self.buffers).items():
            may_write = key == written or (key in case.shared and written in case.shared) or self._is_spent(key)
            outcome.incidents.extend(placed.changes(backend, key, may_write or key in self.buffers))
        if written:
            outcome.incidents.extend(self._left_unwritten(written, tensors[written], outcome))
        elif not outcome.incidents and case.check == "forward":
            outcome.incidents.extend(self._aliases(outputs))
        return outcome

    def _is_spent(self, key: str) -> bool:
        return base_name(key) in self.support.limits.overwrites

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
        kept = [key for key in self.placed if key != self.spec.view and not self._is_spent(key)]
        others = {f"the input {key}": self.placed[key].storage for key in kept}
        for key, tensor in outputs.items():
            for name, other in others.items():
                if self.backend.overlap(tensor, other):
                    yield Incident("aliasing", key, f"{key} shares memory with {name}")
                    return
            if not self.spec.view:
                others[f"the output {key}"] = tensor

    def reuses_results_of(self, earlier: "KernelCall") -> Iterator[Incident]:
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
