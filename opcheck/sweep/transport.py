"""A chunk's way to the kernel's process and back. Through a socket it would cost more than most kernels do."""

import mmap
from functools import cache
from typing import Any

import numpy as np

from opcheck.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.backends.base import Backend, MalformedError
from opcheck.backends.call import KernelCall
from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.spec.model import Spec

_HALF = 2**23  # bytes for the inputs, and as many for the outputs
_ALIGNMENT = 64


@cache
def area() -> mmap.mmap:
    """Shared with the processes that are forked after the first call. It never holds an expected value."""
    return mmap.mmap(-1, 2 * _HALF)


def _view(dtype: str, shape: tuple[int, ...], offset: int) -> Array:
    return np.ndarray(shape, NUMPY_DTYPES[dtype], area(), offset)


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
        copies[key] = copy = _Shared(array.shape, array.dtype, area(), offset)
        copy[...], copy.offset = array, offset
        offset += -(-array.nbytes // _ALIGNMENT) * _ALIGNMENT
    return copies


class _UnwatchedCall(KernelCall):
    """For a backend that is no kernel file. What it does to memory does not hang on values, so `run` has seen that."""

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
    outcome = (KernelCall if support.guards or support.buffers else _UnwatchedCall)(backend, spec, support, case).run(
        timeout
    )
    if any(isinstance(array.base, mmap.mmap) for array in case.inputs.values()):
        outcome.outputs = shared(outcome.outputs, _HALF)
    return outcome
