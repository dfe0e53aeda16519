"""A right implementation of any op, and the same with a fault in it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opcheck.backends.base import Backend, Tensors
from opcheck.backends.choice import BackendChoice
from opcheck.backends.numpy_kernels import NumpyBackend
from opcheck.cases.case import Case
from opcheck.cases.layouts import WRITABLE, View
from opcheck.cases.support import Support
from opcheck.core.arrays import Array
from opcheck.core.dtypes import KNOWN
from opcheck.core.results import BackendInfo
from opcheck.spec.catalogue import Suite
from opcheck.spec.model import Spec
from opcheck.tools.audit.faults import IGNORED_STRIDES, Arrays, Call
from opcheck.tools.audit.rounded_reference import RoundedReference
from opcheck.tools.audit.shape_faults import (
    DENSE_COLUMN,
    MEMORY_ORDER,
    all_faults_of,
    filled_in_memory_order,
    is_column,
)


def is_bundled(spec: Spec) -> bool:
    return spec.origin.startswith(str(Suite.bundled().folder))


class PlantedBackend(Backend):
    """The right implementation with the fault that `key` names, or with none."""

    keeps_state = False  # what a fault remembers is dropped with each op

    def __init__(self, key: str | None) -> None:
        self._key, self._numpy = key, NumpyBackend("cpu")
        self.info = BackendInfo("audit", key or "right")

    def support(self, spec: Spec) -> Support:
        # The faults of a random op need a kernel that draws the same again, as the reference does.
        has_kernel = is_bundled(spec) and not spec.is_random and self._numpy.support(spec).offers("forward")
        self._right: Backend = self._numpy if has_kernel else RoundedReference()
        self._fault, self._memory = dict(all_faults_of(spec)).get(self._key or ""), dict[Any, Any]()
        support = self._right.support(spec)
        if self._key == MEMORY_ORDER:
            return Support(support.forward, dtypes=KNOWN, buffers=tuple(spec.outputs_by_name), buffer_layouts=WRITABLE)
        return Support(support.forward, dtypes=KNOWN, gradient=support.gradient)

    def view(self, storage: Any, view: View) -> Any:
        if self._key == IGNORED_STRIDES or (self._key == DENSE_COLUMN and is_column(view)):
            return np.resize(storage[view.offset :], view.shape)
        return view.of(storage)

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        call = replace(case, inputs={key: tensors[key] for key in case.inputs})
        outputs = self._planted(spec, call, lambda one: self._right.forward(spec, one, one.inputs))
        if self._key == MEMORY_ORDER:
            return {key: filled_in_memory_order(tensors[key], values) for key, values in outputs.items()}
        return outputs

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        call = replace(case, inputs=dict(tensors), upstream=dict(upstream))
        drawn = self._right.forward(spec, call, call.inputs) if spec.is_random else {}
        return drawn, self._planted(
            spec, call, lambda one: self._right.gradients(spec, one, one.inputs, one.upstream)[1]
        )

    def _planted(self, spec: Spec, case: Case, kernel: Any) -> Arrays:
        def right(one: Case) -> Arrays:
            return {key: _as_array(value, one.inputs.get(key)) for key, value in kernel(one).items()}

        return self._fault.plant(Call(spec, case, right, self._memory)) if self._fault else right(case)


def _as_array(result: Any, like: Array | None) -> Array:
    return np.zeros_like(like) if result is None else np.asarray(result)


@dataclass(frozen=True)
class PlantedChoice(BackendChoice):
    """Its name is the fault's key, or empty."""

    def load(self) -> Backend:
        return PlantedBackend(self.name or None)
