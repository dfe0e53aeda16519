"""A right implementation of any op, and the same with a fault in it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opcheck.arrays import Array, cast, dtype_name
from opcheck.audit.faults import IGNORED_STRIDES, Arrays, Call, faults_of
from opcheck.backends.base import Backend, Tensors
from opcheck.backends.choice import BackendChoice
from opcheck.backends.numpy_kernels import NumpyBackend
from opcheck.cases.case import Case
from opcheck.cases.layouts import View
from opcheck.cases.support import Form, Support
from opcheck.oracle.elementwise_gradients import ElementwiseGradients
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.oracle.expected import expected_output
from opcheck.oracle.general_gradients import GeneralGradients
from opcheck.results import BackendInfo
from opcheck.spec.catalogue import Suite
from opcheck.spec.model import Spec

_MOST_DIFFERENTIATED = 64  # elements of an input; beyond that the oracle knows only some of a gradient


def is_bundled(spec: Spec) -> bool:
    return spec.origin.startswith(str(Suite.bundled().folder))


class RoundedReference(Backend):
    """Stands in for a kernel where a user's op has none that is known to be right."""

    def support(self, spec: Spec) -> Support:
        self._reference = Reference(spec)
        return Support(Form.complete(spec), gradient=Form.complete(spec) if spec.backward else None)

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        evaluation = Evaluation(self._reference, Support(), replace(case, inputs=dict(tensors)))
        expected = {key: expected_output(evaluation, key) for key in evaluation.outputs}
        return {key: cast(one.value, one.dtype) for key, one in expected.items()}

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        if not spec.elementwise and any(tensors[key].size > _MOST_DIFFERENTIATED for key in case.wanted_gradients):
            raise NotImplementedError
        evaluation = Evaluation(
            self._reference, Support(), replace(case, inputs=dict(tensors), upstream=dict(upstream))
        )
        forward = {key: expected_output(evaluation, key) for key in evaluation.outputs}
        oracle = (ElementwiseGradients if spec.elementwise else GeneralGradients)(evaluation, forward, ())
        found = {key: oracle.expected(key, np.zeros_like(tensors[key])).expected for key in case.wanted_gradients}
        return {}, {key: cast(one.value, dtype_name(tensors[key])) for key, one in found.items()}


class PlantedBackend(Backend):
    """With no fault's key it is right."""

    keeps_state = False  # what a fault remembers is dropped with each op

    def __init__(self, key: str | None) -> None:
        self._key, self._numpy = key, NumpyBackend("cpu")
        self.info = BackendInfo("audit", key or "right")

    def support(self, spec: Spec) -> Support:
        self._right: Backend = self._numpy if is_bundled(spec) else RoundedReference()
        self._fault, self._memory = dict(faults_of(spec)).get(self._key or ""), dict[Any, Any]()
        support = self._right.support(spec)
        return Support(support.forward, gradient=support.gradient)

    def view(self, storage: Any, view: View) -> Any:
        if self._key != IGNORED_STRIDES:
            return view.of(storage)
        return np.resize(storage[view.offset :], view.shape)

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        return self._planted(
            spec, replace(case, inputs=dict(tensors)), lambda one: self._right.forward(spec, one, one.inputs)
        )

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        call = replace(case, inputs=dict(tensors), upstream=dict(upstream))
        return {}, self._planted(spec, call, lambda one: self._right.gradients(spec, one, one.inputs, one.upstream)[1])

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
