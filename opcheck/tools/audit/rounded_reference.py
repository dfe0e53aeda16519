"""A right kernel for an op that has none: its reference and its numerical gradient, rounded."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.backends.base import Backend, Tensors
from opcheck.cases.case import Case
from opcheck.cases.support import Form, Support
from opcheck.core.arrays import cast, dtype_name
from opcheck.core.dtypes import INEXACT, KNOWN
from opcheck.oracle.elementwise_gradients import ElementwiseGradients
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.oracle.expected import expected_output
from opcheck.oracle.general_gradients import GeneralGradients
from opcheck.spec.model import Spec, base_name
from opcheck.tools.audit.faults import Arrays

_MOST_DIFFERENTIATED = 64  # elements of an input; beyond that the oracle knows only some of a gradient
_MOST_REMEMBERED = 2**28  # bytes


class _Results:
    """Those of one op's calls so far. Each fault in turn asks for the right results of the same calls."""

    def __init__(self) -> None:
        self._origin = ""
        self._by_call: dict[Hashable, Arrays] = {}
        self._size = 0

    def of(self, spec: Spec, case: Case, compute: Callable[[Case], Arrays]) -> Arrays:
        if spec.is_random:
            return compute(case)
        if self._size > _MOST_REMEMBERED or self._origin != spec.origin:
            self._origin, self._by_call, self._size = spec.origin, {}, 0
        tensors = [*case.inputs.items(), *case.upstream.items()]
        values = tuple((key, array.dtype, array.shape, array.tobytes()) for key, array in tensors)
        if (call := (spec.op, case.check, repr((case.wrt, case.attrs)), values)) not in self._by_call:
            self._by_call[call] = compute(case)
            self._size += sum(array.nbytes for _, array in (*tensors, *self._by_call[call].items()))
        return {key: array.copy() for key, array in self._by_call[call].items()}


_results = _Results()


class RoundedReference(Backend):
    def support(self, spec: Spec) -> Support:
        self._reference = Reference(spec)
        return Support(
            Form.complete(spec), gradient=Form.complete(spec) if spec.gradient.backward else None, dtypes=KNOWN
        )

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        return _results.of(spec, replace(case, inputs=dict(tensors)), self._outputs)

    def _outputs(self, case: Case) -> Arrays:
        evaluation, outputs = Evaluation(self._reference, Support(), case), {}
        for key, value in evaluation.outputs.items():
            dtype = evaluation.output_dtypes[base_name(key)]
            is_plain = dtype in INEXACT or evaluation.spec.is_random  # an integer may be past its dtype's range
            outputs[key] = cast(value if is_plain else expected_output(evaluation, key).value, dtype)
        return outputs

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        if not spec.elementwise and any(tensors[key].size > _MOST_DIFFERENTIATED for key in case.wanted_gradients):
            raise NotImplementedError
        return {}, _results.of(spec, replace(case, inputs=dict(tensors), upstream=dict(upstream)), self._gradients)

    def _gradients(self, case: Case) -> Arrays:
        spec, tensors, evaluation = self._reference.spec, case.inputs, Evaluation(self._reference, Support(), case)
        forward = {key: expected_output(evaluation, key) for key in evaluation.outputs}
        oracle = (ElementwiseGradients if spec.elementwise else GeneralGradients)(evaluation, forward, ())
        found = {key: oracle.expected(key, np.zeros_like(tensors[key])).expected for key in case.wanted_gradients}
        return {key: cast(one.value, dtype_name(tensors[key])) for key, one in found.items()}
