"""Checks an ONNX model: each node alone, and then parts of it with the runtime's optimiser on."""

import contextlib
import traceback
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, case_dtype
from opcheck.cases.compilations import signature
from opcheck.cases.onnx_graph import Opsets, graph_case, output_keys
from opcheck.core.arrays import NUMPY_DTYPES, dtype_name
from opcheck.core.errors import InternalError, OutsideDomainError, UsageError, one_line
from opcheck.core.model_runs import RANDOM, VALUE_FREE
from opcheck.core.results import Report
from opcheck.engine.job import Job
from opcheck.judge.verdict import Verdict
from opcheck.oracle.measured.onnx_nodes import evaluated
from opcheck.spec.onnx_graph import ONNX_GRAPH
from opcheck.tools.model import fusion
from opcheck.tools.model.diagnosis import Diagnosis
from opcheck.tools.model.ledger import Judged, Ledger, Site, made_nonfinite
from opcheck.tools.model.onnx_file import inputs_for, read_model
from opcheck.tools.model.onnx_judging import NodeJudge
from opcheck.tools.model.onnx_walk import Node, Walk
from opcheck.tools.model.request import ModelRequest, ShowProgress

_PART = 48  # nodes; an exported attention block, the longest pattern that runtimes fuse, has under half as many
_CONTROL_FLOW = "control flow"


class _StopError(Exception):
    pass


def check_onnx(request: ModelRequest, job: Job, progress: ShowProgress | None) -> Report:
    if len(request.shapes) > 1:
        raise UsageError("--shape: give each of a model's inputs one shape")
    model = read_model(request.path)
    inputs, note = inputs_for(model, request.inputs, next(iter(request.shapes), {}), job.settings.seed)
    opsets = {"" if one.domain == "ai.onnx" else one.domain: one.version for one in model.opset_import}
    has_subgraphs = any(one.HasField("g") for node in model.graph.node for one in node.attribute)
    total, interrupted = None if has_subgraphs else len(model.graph.node), False
    with contextlib.closing(Diagnosis(job)) as diagnosis:
        ledger = Ledger(job, diagnosis.kernel.loaded.info, str(request.path), progress, total)
        ledger.save_workload(request.save_workload)
        ledger.notes += [note] * bool(note)
        checker = _Checker(NodeJudge(diagnosis, opsets.get("", 1)), ledger, opsets)
        try:
            Walk(request.path.parent, checker).run(model.graph, inputs)
        except KeyboardInterrupt:
            interrupted = True
        except _StopError:
            pass
        except UsageError as error:
            if not checker.has_failed:
                raise UsageError(f"{request.path}: {error}") from None
            ledger.notes.append(f"the check ended early: {error}")
        ledger.notes += checker.notes()
        return ledger.report(interrupted)


@dataclass(eq=False)
class _Step:
    node: Node
    site: Site
    results: list[Any] = field(default_factory=list)  # the runtime's, for the node alone

    @property
    def call(self) -> str:
        return self.site.call

    @property
    def reads(self) -> list[str]:
        return list(filter(None, self.node.proto.input))

    @property
    def makes(self) -> list[str]:
        return list(filter(None, self.node.proto.output))


class _Checker:
    def __init__(self, judge: NodeJudge, ledger: Ledger, opsets: Opsets) -> None:
        self._judge, self._ledger, self._opsets, self._job = judge, ledger, opsets, ledger.job
        self._repeats: Counter[Any] = Counter()
        self._fusions = fusion.Fusions[_Step](_PART, self._part_fails, self._blame)
        self._optimised = tuple(mode for mode in judge.support.modes if mode == "optimised")
        self._unjudged_parts: list[str] = []
        self.has_failed = False

    def enter(self) -> None:
        self._fusions.enter()

    def leave(self) -> None:
        self._fusions.leave()

    def follow(self, node: Node) -> None:
        self._ledger.set_apart(VALUE_FREE if node.proto.op_type == "Constant" else _CONTROL_FLOW)

    def run(self, node: Node) -> list[Any]:
        if self._ledger.should_stop:
            raise _StopError
        step = _Step(node, _site(node))
        given = [one for one in node.inputs if one is not None]
        if not given or not all(isinstance(one, np.ndarray) and dtype_name(one) in NUMPY_DTYPES for one in given):
            if node.is_random:
                self._ledger.set_apart(RANDOM)
            else:
                self._ledger.skip(step.site, None, "opcheck sends a runtime only tensors of the dtypes that it checks")
            return self._stand_in(node, Outcome(Ending.UNSUPPORTED))
        graph = self._graph([step])
        dtype = case_dtype(ONNX_GRAPH, graph)
        if lacking := self._judge.untaken(graph):
            self._ledger.skip(step.site, dtype, f"the runtime is not given {lacking}")
            return self._stand_in(node, Outcome(Ending.UNSUPPORTED))
        outcome = self._judge.call(graph)
        self._repeats[kind := signature(graph)] += 1
        if node.is_random:
            self._ledger.set_apart(RANDOM)
        elif dtype not in self._job.wanted_dtypes or self._repeats[kind] > (self._job.settings.cases or np.inf):
            self._ledger.pass_over(step.site)
            if outcome.ending is Ending.RETURNED:
                return _in_order(node, outcome)
        elif self._is_right(step, graph, outcome, dtype):
            step.results = _in_order(node, outcome)
            if not node.is_constant:
                self._fusions.add(step)
            return step.results
        return self._stand_in(node, outcome)

    def _is_right(self, step: _Step, graph: Case, outcome: Outcome, dtype: str) -> bool:
        ledger, node = self._ledger, step.node
        try:
            judged = self._judge.by_spec(node.proto, node.inputs, graph, outcome)
            judged = judged or self._judge.by_measurement(step.call, graph, outcome)
            if not judged.verdict.judged:
                ledger.skip(step.site, dtype, _why_unjudged(judged))
                return False
            nonfinite = made_nonfinite(graph.inputs.values(), outcome.outputs.values())
            ledger.add(step.site, judged, nonfinite=nonfinite)
        except UsageError:
            raise
        except Exception as error:
            ledger.error(step.site, dtype, str(error) if isinstance(error, InternalError) else traceback.format_exc())
            return False
        self.has_failed |= any(fault.grade == "fail" for fault in judged.verdict.faults)
        return not judged.verdict.faults

    def _stand_in(self, node: Node, outcome: Outcome) -> list[Any]:
        """The nodes after a wrong one get the right values, so that its garbage cannot make them fail."""
        try:
            return evaluated(node.proto, self._opsets, node.inputs)
        except OutsideDomainError as error:
            if outcome.ending is Ending.RETURNED:
                return _in_order(node, outcome)
            cause = outcome.detail or one_line(str(error))
            raise UsageError(f"the model does not run: {_site(node)}, on {_site(node).arguments}: {cause}") from None

    def _graph(self, steps: Sequence[_Step]) -> Case:
        inputs, outputs = fusion.ends(steps, steps[0].node.readers)
        values = {name: v for step in steps for name, v in zip(step.node.proto.input, step.node.inputs, strict=True)}
        constants = {name for step in steps for name in step.node.constants}
        nodes = [step.node.proto for step in steps]
        return graph_case(nodes, self._opsets, {name: values[name] for name in inputs}, constants, outputs)

    def _judged_part(self, steps: Sequence[_Step]) -> tuple[Case, Judged]:
        graph = replace(self._graph(steps), modes=self._optimised)
        return graph, self._judge.by_measurement(ONNX_GRAPH.op, graph, self._judge.call(graph))

    def _part_fails(self, steps: Sequence[_Step]) -> bool:
        if self._ledger.should_stop or not (steps[1:] or self._optimised):
            return False
        graph, judged = self._judged_part(steps)
        if not judged.verdict.judged:
            self._unjudged_parts.append(f"from {steps[0].site} on: {_why_unjudged(judged)}")

        def unfused() -> Verdict:
            made = {name: v for step in steps for name, v in zip(step.node.proto.output, step.results, strict=True)}
            results = [made[name] for name in fusion.ends(steps, steps[0].node.readers)[1]]
            outcome = Outcome(outputs=dict(zip(output_keys(len(results)), results, strict=True)))
            return self._judge.by_measurement("", graph, outcome).verdict

        return fusion.is_worse(judged.verdict, unfused)

    def _blame(self, steps: Sequence[_Step]) -> None:
        self._ledger.add_fused([step.site for step in steps], self._judged_part(steps)[1])
        self.has_failed = True

    def notes(self) -> list[str]:
        how = "with the optimiser on" if self._optimised else "which the runtime may fuse"
        notes = [f"parts of up to {_PART} nodes, {how}: {self._fusions.parts} run"]
        if unjudged := self._unjudged_parts:
            notes[0] += f", {len(unjudged)} not judged; the first of those, {unjudged[0]}"
        return notes * bool(self._fusions.parts) + [fusion.STOPPED] * self._fusions.has_stopped


def _site(node: Node) -> Site:
    proto = node.proto
    call = proto.op_type if proto.domain in ("", "ai.onnx") else f"{proto.domain}.{proto.op_type}"
    tensors = [f"{one.dtype}{list(one.shape)}" for one in node.inputs if isinstance(one, np.ndarray)]
    return Site(call, node.where, arguments=", ".join(tensors))


def _in_order(node: Node, outcome: Outcome) -> list[Any]:
    results = iter(outcome.outputs.values())
    return [next(results) if name else None for name in node.proto.output]


def _why_unjudged(judged: Judged) -> str:
    if judged.verdict.declined is not None:
        return f"the runtime declined it: {judged.verdict.declined}"
    refusal = next(iter(judged.verdict.notes), "").partition("not judged: ")[2]
    return f"no spec covers it, and onnx.reference does not: {refusal}" if refusal else "no value has one right answer"
