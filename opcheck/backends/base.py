"""The interface that every implementation under test has. Its defaults are those of NumPy arrays."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from opcheck.backends.graphs import Graphs
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.layouts import View
from opcheck.cases.limits import Limits
from opcheck.cases.sequences import Offsets
from opcheck.cases.support import Support
from opcheck.core.arrays import Array
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo
from opcheck.spec.calling import outputs_by_name
from opcheck.spec.model import Spec, grouped, keyed

Tensors = Mapping[str, Any]


class MalformedError(Exception):
    """A kernel returned something that cannot be compared at all."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Backend(ABC):
    info: BackendInfo
    is_framework = False  # it may have rules of its own for more dtypes
    keeps_state = True  # a call may leave something behind that changes a later one
    declining_abort = ""  # a regular expression for what it prints as it aborts for lack of a kernel
    limits = Limits()  # of the op that is being checked
    graphs: Graphs | None = None  # where its Support has `compiled_calls`

    @abstractmethod
    def support(self, spec: Spec) -> Support:
        """What this backend takes of the op; an empty Support if it lacks the op."""

    @abstractmethod
    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        """The outputs by key."""

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The outputs by key, and the wanted gradients by their inputs' keys."""
        raise NotImplementedError

    def second_gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors, directions: Tensors
    ) -> dict[str, Any]:
        """The backward of `gradients`: by the wanted inputs' keys, and by the outputs' for their upstream."""
        raise NotImplementedError

    def tangents(
        self, spec: Spec, case: Case, tensors: Tensors, directions: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The outputs by key, and their forward-mode derivatives when the inputs move along the directions."""
        raise NotImplementedError

    def infer(self, spec: Spec, case: Case, source: str) -> Claim | None:
        """What the inference of this name makes of `case.declared`. None if it is not for such a case."""
        raise NotImplementedError

    def set_lod(self, tensor: Any, offsets: Offsets) -> None:
        raise NotImplementedError

    def lod(self, tensor: Any) -> Offsets:
        raise NotImplementedError

    def defined_names(self) -> list[str] | None:
        """For a backend that is a file, the names of its functions: they, not the catalogue, say what `--all` means."""
        return None

    def declarations(self) -> dict[str, dict[str, Any]]:
        """By function, the keys of `@opcheck.kernel`."""
        return {}

    def tensor(self, array: Array) -> Any:
        """A tensor with this array's values. The array is the tensor's to keep."""
        return array

    def view(self, storage: Any, view: View) -> Any:
        return view.of(storage)

    def array(self, tensor: Any) -> Array:
        """A tensor's values. The result may share its memory."""
        if type(tensor) is np.ndarray:
            return tensor
        if not isinstance(tensor, np.ndarray | int | float | complex) and not hasattr(tensor, "__array__"):
            what = "None" if tensor is None else f"a {type(tensor).__name__}"
            raise MalformedError("shape", f"returned {what}, expected an array")
        return np.asarray(tensor)

    def overlap(self, one: Any, other: Any) -> bool:
        return isinstance(one, np.ndarray) and isinstance(other, np.ndarray) and np.may_share_memory(one, other)

    def is_unsupported(self, error: Exception) -> bool:
        return isinstance(error, NotImplementedError)

    def is_out_of_memory(self, error: Exception) -> bool:
        """Whether the device was full, which says nothing about the kernel."""
        return False

    def is_device_error(self, error: Exception) -> bool:
        """Whether the error leaves the device unusable for this process."""
        return False

    def synchronize(self) -> None:
        """Waits for the device, so that results are complete and an error is raised by the call that caused it."""
        return

    def poison_free_memory(self, sizes: Collection[int]) -> None:
        """Called off the CPU, so that a block of one of these sizes in bytes cannot hold an earlier, right result."""
        return

    def describe(self, error: BaseException) -> str:
        """An exception in one line that starts with its type."""
        return f"{type(error).__name__}: {error}"

    def conventions(self, spec: Spec, case: Case) -> tuple[str, ...]:
        """The documented departures from the spec that hold for the call just made."""
        return ()

    def forget_generators(self) -> None:
        """Drops whatever keeps a random generator of its own, so that the seed that was just set holds."""
        return

    def warm_up(self) -> None:
        """Does once, after loading, what each new process would otherwise do in its first call."""
        return

    def observed(self, case: Case) -> dict[str, Any]:
        """What the backend can tell of the call just made, beside its results."""
        return {}

    def survives_fork(self) -> bool:
        """Whether copies of the loaded backend can be forked, which makes a fresh process cheap."""
        return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) == 1


def require_cpu(name: str, device: str, hint: str = "") -> None:
    if device != "cpu":
        raise UsageError(f"--device {device}: {name} works on NumPy arrays, which are on the cpu{hint}")


def with_overwritten(spec: Spec, result: Any, tensors: Tensors) -> Any:
    """What an in-place form returned, with each output that it left out taken from the input that holds it."""
    given = grouped(tensors, spec.inputs)
    held = {output: given[name] for name, output in spec.prototype.overwritten.items()}
    if len(spec.outputs) == 1:
        return held[spec.outputs[0].name] if result is None else result
    values = [] if result is None else list(result) if isinstance(result, tuple | list) else [result]
    others = [output for output in spec.outputs if output.name not in held]
    for outputs in (spec.outputs, others):
        for returned in (outputs, [output for output in outputs if not output.auxiliary]):
            if len(values) == len(returned):
                by_name = held | {one.name: v for one, v in zip(returned, values, strict=True) if v is not None}
                return tuple(by_name.get(name) for name in spec.outputs_by_name)
    return result


def outputs_by_key(spec: Spec, result: Any) -> dict[str, Any]:
    """A kernel's return value, taken apart."""
    if spec.sole_output and type(result) is np.ndarray:
        return {spec.sole_output: result}
    try:
        by_name = outputs_by_name(spec, result)
    except ValueError as error:
        raise MalformedError("shape", str(error)) from None
    outputs: dict[str, Any] = {}
    for output in spec.outputs:
        value = by_name.get(output.name)
        if value is None and not output.auxiliary:
            raise MalformedError("shape", f"returned None for {output.name}, expected an array")
        if output.is_list and not isinstance(value, list | tuple | None):
            raise MalformedError("shape", f"returned one value for {output.name}, expected a list of arrays")
        outputs |= keyed(output, value)
    return outputs
