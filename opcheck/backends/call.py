"""One call of a kernel, with its memory watched. Runs in the kernel's process."""

import math
import re
import signal
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opcheck.backends.base import Backend, MalformedError
from opcheck.backends.outcome import POISON_BYTES, Ending, Incident, Outcome
from opcheck.backends.placement import NAN, Placed, poison
from opcheck.backends.tracebacks import traceback_text
from opcheck.cases.case import GRADIENT_CHECKS, Case, call_of, direction_name, gradient_name, place
from opcheck.cases.support import Support
from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name, same_bytes
from opcheck.core.errors import one_line
from opcheck.spec.model import Spec, base_name
from opcheck.spec.shape_functions import Shape

_SMALL_BLOCK = 1032  # bytes; NumPy and glibc hand smaller blocks out again without poisoning them
_POISON = np.full(_SMALL_BLOCK, POISON_BYTES[0], np.uint8)
_DEVICE_ASSERT = re.compile("device-side assert|cudaErrorAssert|CUDA_ERROR_ASSERT")

Zone = tuple[str, str]  # "before", "past" or "in", and a tensor's name


@dataclass(frozen=True)
class Poisoning:
    """Which poison the guard zones and the buffers hold."""

    usual: int = NAN
    others: Mapping[Zone, int] = field(default_factory=dict)

    def of(self, where: str, name: str) -> int:
        return self.others.get((where, name), self.usual)


USUAL_POISONING = Poisoning()


def ending_of(backend: Backend, error: BaseException) -> Ending:
    if isinstance(error, Exception):
        if _has_lost_device(backend):
            return Ending.CRASH  # so that the process is replaced
        if backend.is_out_of_memory(error):
            return Ending.OUT_OF_MEMORY
        if backend.is_device_error(error):
            return Ending.CRASH
        if backend.is_unsupported(error):
            return Ending.UNSUPPORTED
    return Ending.RAISED


def _has_lost_device(backend: Backend) -> bool:
    """A sticky error is raised again by every later use of the device, whatever words the first one had."""
    try:
        if backend.info.device != "cpu":
            backend.synchronize()
    except Exception:
        return True
    return False


class KernelCall:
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
        """An `earlier` call of the same case gave these results, and may have left its inputs `placed`."""
        self.backend, self.spec, self.support, self.case = backend, spec, support, case
        self.poisoning, self.earlier = poisoning, earlier or {}
        self.placed = placed or {}
        self.buffers: dict[str, Placed] = {}
        self.results: dict[str, Any] = {}
        self._is_kernels_turn = False  # from its call until its results are read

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
            outcome = self._after(error)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        outcome.seconds = time.perf_counter() - started
        outcome.conventions = (*backend.conventions(self.spec, self.case), *self.support.limits.conventions)
        return outcome

    def _after(self, error: BaseException) -> Outcome:
        outcome = Outcome(ending_of(self.backend, error), one_line(self.backend.describe(error)))
        if outcome.ending is Ending.RAISED and not self._is_kernels_turn:
            raise error
        if self.case.check == "reject" and outcome.ending is Ending.CRASH and _DEVICE_ASSERT.search(str(error)):
            return Outcome(Ending.RAISED, outcome.detail, spoils_device=True)  # how CUDA refuses a bad index
        if outcome.ending is Ending.RAISED and self.case.check != "reject":
            outcome.traceback = traceback_text(error)
        return outcome

    def release(self) -> None:
        """Frees all but the results."""
        for placed in (*self.placed.values(), *self.buffers.values()):
            placed.release()

    def _place(self) -> None:
        case, tensors = self.case, self.case.inputs
        if case.upstream or case.directions:
            tensors = tensors | {gradient_name(key): array for key, array in case.upstream.items()}
            tensors |= {direction_name(case.check, key): array for key, array in case.directions.items()}
        for key, array in tensors.items():
            if key in case.scalars or key in case.shared[1:]:
                continue
            guards = None
            if self.support.guards:
                dtype, kind = dtype_name(array), self.poisoning.of
                guards = poison(dtype, kind("before", key), False), poison(dtype, kind("past", key), False)
            self.placed[key] = self._placed(key, array, guards)
            if key in case.lod:
                self.backend.set_lod(self.placed[key].tensor, case.lod[key])
        for key, (shape, dtype) in self.wanted_buffers().items() if self.support.buffers else ():
            if base_name(key) in self.support.buffers:
                if not all(getattr(length, "is_bounded", True) for length in shape):
                    raise NotImplementedError(f"the length of {key} has no bound, so there is no buffer for it")
                poisons = self.poisoning.of("in", key), self.poisoning.usual
                self.buffers[key] = Placed.buffer(self.backend, shape, dtype, *poisons, case.layouts.get(key))

    def _placed(self, key: str, array: Array, guards: tuple[Array, Array] | None) -> Placed:
        return Placed(self.backend, array, self.case.layouts.get(key), guards)

    def wanted_buffers(self) -> dict[str, tuple[Shape, str]]:
        spec, case = self.spec, self.case
        if case.inplace:
            return {}
        if case.check == "reject":  # an invalid call has no right shape
            shapes = dict.fromkeys(spec.outputs_by_name, next(iter(case.shapes.values()), ()))
        else:
            shapes = call_of(spec, case).output_shapes()
        output_dtypes = self.support.result_dtypes(spec, case)
        wanted = {key: (shape, output_dtypes[base_name(key)]) for key, shape in shapes.items()}
        for key in case.differentiable if case.check == "grad" else ():
            wanted[gradient_name(key)] = case.inputs[key].shape, dtype_name(case.inputs[key])
        return wanted

    def _call(self) -> Outcome:
        backend, case = self.backend, self.case
        if not self.placed:
            self._place()
        placed, tensors = self.placed, {}
        for key, array in case.inputs.items():
            if key in placed:
                tensors[key] = placed[key].tensor
            else:
                tensors[key] = array.item() if key in case.scalars else placed[case.shared[0]].tensor
        for key, buffer in self.buffers.items():
            tensors[key] = buffer.tensor
        _poison_small_blocks(case)
        if backend.info.device != "cpu":
            backend.poison_free_memory(self._likely_allocations())
        self._is_kernels_turn = True
        if case.reused:
            self._call_on_other_values(tensors)
        outputs, gradients = self._invoke(tensors)
        backend.synchronize()
        self.results, outcome = dict(outputs), Outcome()
        for key, value in outputs.items():
            outcome.outputs[key] = self._read(key, value)
            if case.lod:
                outcome.lod[key] = backend.lod(value)
        for key, value in gradients.items():
            outcome.gradients[key] = None if value is None else self._read(gradient_name(key), value)
            if value is not None:
                self.results[gradient_name(key)] = value
        self._is_kernels_turn = False
        outcome.incidents = self._incidents(tensors, outputs)
        outcome.observed = backend.observed(case)
        return outcome

    def _call_on_other_values(self, tensors: dict[str, Any]) -> None:
        """A kernel that remembers something by a tensor's address or identity then has it from the wrong values."""
        for key in self.case.differentiable:
            tensors[key][...] = self.backend.tensor(np.roll(self.case.inputs[key], 1))
        self._invoke(tensors)
        for key, array in self.case.inputs.items():
            tensors[key][...] = self.backend.tensor(array.copy())

    def _likely_allocations(self) -> set[int]:
        """In bytes: those of the outputs, and of the inputs for gradients and temporaries."""
        wanted = self.wanted_buffers().values() if self.spec.has_shape_rule else ()
        sizes = {math.prod(shape) * NUMPY_DTYPES[dtype].itemsize for shape, dtype in wanted}
        return sizes | {array.nbytes for array in self.case.inputs.values()}

    def _incidents(self, tensors: Mapping[str, Any], outputs: Mapping[str, Any]) -> list[Incident]:
        case, incidents = self.case, []
        written = self.spec.prototype.overwritten_keys(case.inputs) if case.inplace else {}
        for key, placed in self.placed.items():
            may_write = key in written or (key in case.shared and any(written.keys() & case.shared))
            may_write = may_write or self._is_spent(key)
            if change := placed.change(self.backend, key, may_write):
                incidents.append(change)
        for key, buffer in self.buffers.items():
            if change := buffer.change(self.backend, key, may_write=True):
                incidents.append(change)
        for key in (key for key, output in written.items() if output in outputs):
            result, now = (self.backend.array(one) for one in (outputs[written[key]], tensors[key]))
            if now.shape != result.shape or not same_bytes(now, result):
                said = f"the in-place form returned a result that {place(key, ())} does not hold"
                incidents.append(Incident("aliasing", key, said))
        fresh = {key: tensor for key, tensor in outputs.items() if key not in written.values()} if written else outputs
        if not incidents and case.check == "forward" and (alias := self._alias(fresh)):
            incidents.append(alias)
        return incidents

    def _is_spent(self, key: str) -> bool:
        return base_name(key) in self.support.limits.overwrites

    def _invoke(self, tensors: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        backend, spec, case = self.backend, self.spec, self.case
        if case.check not in GRADIENT_CHECKS:
            return backend.forward(spec, case, tensors), {}
        upstream = {key: self.placed[gradient_name(key)].tensor for key in case.upstream}
        if case.check == "grad":
            return backend.gradients(spec, case, tensors, upstream)
        directions = {key: self.placed[direction_name(case.check, key)].tensor for key in case.wanted_gradients}
        if case.check == "jvp":
            return backend.tangents(spec, case, tensors, directions)
        return {}, backend.second_gradients(spec, case, tensors, upstream, directions)

    def _read(self, name: str, tensor: Any) -> Array:
        array = self.backend.array(tensor)
        if dtype_name(array) not in NUMPY_DTYPES:
            raise MalformedError("dtype", f"{name} has dtype {array.dtype}")
        return self._kept(name, array)

    def _kept(self, name: str, array: Array) -> Array:
        """A copy that later calls cannot change, or the earlier call's copy if the bits are the same."""
        known = self.earlier.get(name)
        is_same = known is not None and (known.shape, known.dtype) == (array.shape, array.dtype)
        return known if known is not None and is_same and same_bytes(known, array) else array.copy()

    def _alias(self, outputs: Mapping[str, Any]) -> Incident | None:
        overlap, view, seen = self.backend.overlap, self.spec.prototype.view, dict[str, Any]()
        for key, tensor in outputs.items():
            for name, placed in self.placed.items():
                if base_name(name) != view and overlap(tensor, placed.storage) and not self._is_spent(name):
                    return Incident("aliasing", key, f"{key} shares memory with the input {name}")
            for name, other in seen.items():
                if overlap(tensor, other):
                    return Incident("aliasing", key, f"{key} shares memory with the output {name}")
            if not view:
                seen[key] = tensor
        return None

    def reuses_results_of(self, earlier: "KernelCall") -> list[Incident]:
        for key, tensor in self.results.items() if not self.spec.prototype.view else ():
            for other in earlier.results.values():
                if self.backend.overlap(tensor, other):
                    return [Incident("aliasing", key, f"{key} shares memory with the result of an earlier call")]
        return []


def _poison_small_blocks(case: Case) -> None:
    """Poisons the freed blocks that a result will get. Otherwise an unwritten one may hold an old right answer."""
    last = 0
    for array in case.inputs.values():
        if last != array.nbytes <= _SMALL_BLOCK:
            block = _POISON[: (last := array.nbytes)]
            _ = block.copy(), block.copy(), block.copy()
