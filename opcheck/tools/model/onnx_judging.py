"""Gives a verdict on ONNX nodes as the model has them: by a spec where one reads a node, or else by measurement."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from opcheck.backends.execute import execute_once
from opcheck.backends.frameworks.onnx_nodes import seen_node
from opcheck.backends.frameworks.reading import CallReader, Reading
from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case, case_dtype, data_keys, is_valid
from opcheck.cases.support import Support
from opcheck.cases.validation import check_arguments
from opcheck.core import dtypes
from opcheck.core.arrays import dtype_name
from opcheck.core.errors import UsageError
from opcheck.core.model_runs import MEASURED, SPEC
from opcheck.core.results import Finding
from opcheck.engine.kernel import FIRST_CALL_FACTOR
from opcheck.engine.unit import Terms, why_unsupported
from opcheck.judge.dispatch import judge
from opcheck.judge.verdict import Fault
from opcheck.spec.model import Spec
from opcheck.spec.onnx_graph import ONNX_GRAPH
from opcheck.tools.model.diagnosis import ONLY_IN_THE_MODEL, Diagnosis
from opcheck.tools.model.ledger import Judged

_AS_THE_MODEL_HAS_IT = (
    "it fails as the model has the node, and not as opcheck writes this op, so this case may pass: "
    "the opset or the constant inputs may matter"
)


class NodeJudge:
    def __init__(self, diagnosis: Diagnosis, opset: int) -> None:
        self._diagnosis, self._job, self._kernel, self._opset = diagnosis, diagnosis.job, diagnosis.kernel, opset
        self._supports: dict[str, Support] = {}
        self._terms: dict[tuple[str, str], Terms | None] = {}
        self._is_open = False  # the kernel's process expects graphs
        self.support = self._support(ONNX_GRAPH)
        if not self.support.forward:
            wanted = "onnxruntime, openvino, onnx:MODULE or a file with run_onnx"
            raise UsageError(f"--backend {self._job.backend.name} does not run ONNX models; use {wanted}")
        self._reader = CallReader(self._job.ops.specs.values(), "onnx")

    def _support(self, spec: Spec) -> Support:
        if spec.op not in self._supports:
            self._supports[spec.op], self._is_open = self._kernel.open(spec, "forward", self._job.imposed(spec)), False
        return self._supports[spec.op]

    def terms(self, spec: Spec, dtype: str) -> Terms | None:
        """None if the runtime does not take the op in this dtype, or the op has no rule for it."""
        if (spec.op, dtype) not in self._terms:
            unit, support = self._job.unit(spec, "forward", dtype), self._support(spec)
            is_missing = why_unsupported(unit, support) or not spec.definition.reference
            self._terms[spec.op, dtype] = None if is_missing else unit.terms(support)
        return self._terms[spec.op, dtype]

    def untaken(self, graph: Case) -> str | None:
        """A dtype of the case that the runtime does not take. One that declares its floats still takes indices."""
        names = [dtype_name(array) for array in graph.inputs.values()]
        names = [name for name in names if name == names[0] or name in dtypes.INEXACT]
        return next((name for name in names if name not in self.support.dtypes), None)

    def call(self, graph: Case) -> Outcome:
        if not self._is_open:
            self._kernel.open(ONNX_GRAPH, "forward", self._job.imposed(ONNX_GRAPH), execute_once)
            self._is_open = True
        # Each call loads a model.
        return self._kernel.call(graph, self._job.settings.timeout * FIRST_CALL_FACTOR)

    def by_measurement(self, name: str, graph: Case, outcome: Outcome) -> Judged:
        terms = self.terms(ONNX_GRAPH, dtype := case_dtype(ONNX_GRAPH, graph))
        assert terms is not None
        verdict = judge(terms.oracle, terms.support, graph, outcome)
        return Judged(name, MEASURED, dtype, verdict, partial(self._explain_graph, terms, graph))

    def by_spec(self, node: Any, inputs: Sequence[Any], graph: Case, outcome: Outcome) -> Judged | None:
        """None unless a spec covers the call and all of its outputs."""
        try:
            reading = self._reader.read(seen_node(node, inputs, self._opset))
        except (LookupError, AttributeError, TypeError, ValueError):  # the node lacks what its kind requires
            return None
        if reading is None or reading.scalars or not (keys := _output_keys(reading, node.output)):
            return None
        spec, case = reading.spec, Case(reading.spec.op, "forward", reading.tensors, reading.attrs)
        if not _is_plain_call(spec, case) or not (terms := self.terms(spec, dtype := case_dtype(spec, case))):
            return None
        # Each name is the spec's, in the graph's order.
        renamed = replace(outcome, outputs=dict(zip(keys, outcome.outputs.values(), strict=False)))
        verdict = judge(terms.oracle, terms.support, case, renamed)
        if not verdict.judged and verdict.declined is None:
            return None
        return Judged(spec.op, SPEC, dtype, verdict, partial(self._explain, terms, case, graph, outcome), case)

    def _explain(self, terms: Terms, case: Case, graph: Case, outcome: Outcome, fault: Fault) -> Finding:
        self._is_open = False
        for modes in [(), *((mode,) for mode in ("constant", "fed") if mode in terms.support.modes)]:
            if finding := self._diagnosis.by_spec(terms, replace(case, modes=modes), fault):
                return finding
        measured = self.by_measurement(case.op, graph, outcome)
        for other in (other for other in measured.verdict.faults if other.family == fault.family):
            return measured.explain(other)
        return self._diagnosis.as_seen(terms.oracle, terms.support, case, fault, _AS_THE_MODEL_HAS_IT)

    def _explain_graph(self, terms: Terms, graph: Case, fault: Fault) -> Finding:
        self._is_open = False
        finding = self._diagnosis.by_spec(terms, graph, fault)
        return finding or self._diagnosis.as_seen(terms.oracle, terms.support, graph, fault, ONLY_IN_THE_MODEL)


def _output_keys(reading: Reading, names: Sequence[str]) -> list[str] | None:
    """The spec's key for each output that the node gives."""
    first = reading.spec.outputs[0]
    keys = [f"{first.name}.{place}" for place in range(len(names))] if first.is_list else list(reading.outputs)
    given = [keys[place] if place < len(keys) else "_" for place, name in enumerate(names) if name]
    return None if "_" in given or len(given) < len([key for key in keys if key != "_"]) else given


def _is_plain_call(spec: Spec, case: Case) -> bool:
    """ONNX has its own rules for mixed dtypes and negative indices."""
    try:
        check_arguments(spec, case)
    except ValueError:
        return False
    return len({dtype_name(case.inputs[key]) for key in data_keys(spec, case)}) <= 1 and is_valid(spec, case)
