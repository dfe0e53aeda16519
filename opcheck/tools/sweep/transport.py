"""A chunk's way to the kernel's process and back. Through a socket it would cost more than most kernels do."""

import mmap
from typing import Any

import numpy as np

from opcheck.backends.base import Backend, MalformedError
from opcheck.backends.call import KernelCall
from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.core.memory import keep_freed_memory
from opcheck.core.shared_memory import AREA_BYTES, shared_area
from opcheck.spec.model import Spec

_HALF = AREA_BYTES // 2  # bytes for the inputs, and as many for the outputs
_ALIGNMENT = 64


def _view(dtype: str, shape: tuple[int, ...], offset: int) -> Array:
    return np.ndarray(shape, NUMPY_DTYPES[dtype], shared_area(), offset)


class _Shared(np.ndarray[Any, Any]):
    """An array in the area, which is pickled as its place there."""

    offset: int

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _view, (dtype_name(self), self.shape, self.offset)


def shared(arrays: dict[str, Array], offset: int = 0) -> dict[str, Array]:
    """Copies in the area, valid until the next call."""
    if sum(array.nbytes + _ALIGNMENT for array in arrays.values()) > _HALF:
        return arrays
    copies: dict[str, Array] = {}
    for key, array in arrays.items():
        copies[key] = copy = _Shared(array.shape, array.dtype, shared_area(), offset)
        copy[...], copy.offset = array, offset
        offset += -(-array.nbytes // _ALIGNMENT) * _ALIGNMENT
    return copies


class _UnwatchedCall(KernelCall):
    """Skips the memory checks, but for a kernel file. They seldom depend on values, and `run` makes them."""

    def _call(self) -> Outcome:
        backend = self.backend
        tensors = {key: backend.tensor(v if v.flags.writeable else v.copy()) for key, v in self.case.inputs.items()}
        outputs = backend.forward(self.spec, self.case, tensors)
        backend.synchronize()
        arrays = {key: backend.array(tensor) for key, tensor in outputs.items()}
        for key in (key for key, array in arrays.items() if dtype_name(array) not in NUMPY_DTYPES):
            raise MalformedError("dtype", f"{key} has dtype {arrays[key].dtype}")
        return Outcome(outputs=arrays)


def call_once(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome:
    """Runs in the kernel's process. The outputs return the way that the inputs came."""
    keep_freed_memory()
    kind = KernelCall if support.guards or support.buffers else _UnwatchedCall
    outcome = kind(backend, spec, support, case).run(timeout)
    if any(isinstance(array.base, mmap.mmap) for array in case.inputs.values()):
        outcome.outputs = shared(outcome.outputs, _HALF)
    return outcome
