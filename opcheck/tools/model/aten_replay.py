"""Replays the saved case of an ATen call that has no spec."""

import json
import warnings
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from opcheck.backends.outcome import Ending
from opcheck.cases import layouts
from opcheck.cases.case import Case
from opcheck.cases.files import FORMAT
from opcheck.cases.support import Support
from opcheck.cases.tensor_json import number_from_json, tensor_from_json
from opcheck.core.errors import UsageError, unknown
from opcheck.core.json_files import reading_json
from opcheck.core.model_runs import MEASURED
from opcheck.core.results import Report, Result, Run
from opcheck.engine.job import Job
from opcheck.engine.tally import Tally
from opcheck.judge.conduct import early_verdict
from opcheck.judge.verdict import Verdict
from opcheck.oracle.base import Oracle
from opcheck.oracle.recorded import working_dtype
from opcheck.tools.model import aten_graphs
from opcheck.tools.model.aten_calls import argument_of, overload_of
from opcheck.tools.model.aten_diagnosis import open_for_recorded_calls
from opcheck.tools.model.aten_fusion import GraphJudge
from opcheck.tools.model.aten_graphs import GRAPH
from opcheck.tools.model.aten_judge import measured_verdict
from opcheck.tools.model.aten_reference import AtenOracle, shape_error
from opcheck.tools.model.diagnosis import Diagnosis


def replay_recorded(files: Sequence[Path], job: Job) -> Report:
    cases = [_load(path) for path in files]
    for path, case in zip(files, cases, strict=True):
        if job.backend.name not in (able := ("torch-compile", "torch") if case.op == GRAPH else ("torch",)):
            raise UsageError(f"{path} is a call of {case.op}: give --backend {able[0]}")
    tallies: dict[tuple[str, str], tuple[Result, Tally]] = {}
    with closing(Diagnosis(job)) as diagnosis, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        backend = diagnosis.kernel.loaded.info
        for path, case in zip(files, cases, strict=True):
            oracle, dtype, verdict = (_graph_verdict if case.op == GRAPH else _call_verdict)(path, case, diagnosis)
            fresh = Result(backend, case.op, "forward", dtype, call=case.op, oracle=MEASURED)
            result, tally = tallies.setdefault((case.op, dtype), (fresh, Tally(fresh)))
            tally.count(verdict)
            result.findings += [diagnosis.as_seen(oracle, Support(), case, fault) for fault in verdict.faults[:1]]
    for _, tally in tallies.values():
        tally.conclude(draws_cases=True)
    results = [result for result, _ in tallies.values()]
    return Report(job.settings.seed, results, runs=[Run(backend, list(job.replay_flags))], strict=job.strict)


def _call_verdict(path: Path, case: Case, diagnosis: Diagnosis) -> tuple[Oracle, str, Verdict]:
    open_for_recorded_calls(diagnosis)
    outcome, is_on_cpu = diagnosis.kernel.call(case), diagnosis.kernel.loaded.info.device == "cpu"
    if outcome.ending is not Ending.RETURNED and (cause := shape_error(case)):
        raise UsageError(f"{path}: not a valid call of {case.op}: {cause}")
    oracle, dtype = AtenOracle(case, outcome.outputs), working_dtype([*case.inputs.values(), *outcome.outputs.values()])
    return oracle, dtype, early_verdict(outcome) or measured_verdict(oracle, case, outcome.outputs, is_on_cpu)


def _graph_verdict(path: Path, case: Case, diagnosis: Diagnosis) -> tuple[Oracle, str, Verdict]:
    if cause := aten_graphs.shape_error(case):
        raise UsageError(f"{path}: its graph does not run on its inputs: {cause}")
    return aten_graphs.GraphOracle(case), working_dtype(case.inputs.values()), GraphJudge(diagnosis).verdict(case)


def _load(path: Path) -> Case:
    with reading_json(path, "a case file"):
        data = json.loads(path.read_bytes())
        if data.get("format", FORMAT) != FORMAT:
            raise ValueError(f"it has case format {data['format']!r}, and this opcheck reads format {FORMAT}")
        if not (overload := overload_of(data["op"])) and data["op"] != GRAPH:
            raise ValueError(f"this torch has no overload {data['op']}")
        tensors, attrs = data.get("inputs", {}), data.get("attrs", {})
        if not isinstance(tensors, dict) or not isinstance(attrs, dict):
            raise ValueError('"inputs" and "attrs" are objects, with an entry for each argument')
        if not overload and not aten_graphs.output_names(str(attrs.get("graph", ""))):
            raise ValueError('"graph" must have calls, and results whose names start with `out`')
        names = [argument.name for argument in overload._schema.arguments] if overload else ["graph", *tensors]
        for name in sorted({*map(argument_of, tensors), *attrs} - set(names)):
            raise ValueError(unknown("argument", name, names))
        inputs = {key: tensor_from_json(tensor, path.parent) for key, tensor in tensors.items()}
        wanted = {key: one["layout"] for key, one in tensors.items() if one.get("layout", "contiguous") != "contiguous"}
        for layout in (one for one in wanted.values() if one not in layouts.LAYOUTS):
            raise ValueError(unknown("layout", str(layout), layouts.LAYOUTS))
        kept = layouts.applying(wanted, {key: array.shape for key, array in inputs.items()})
        inputs |= {key: layouts.conform(inputs[key], layout) for key, layout in kept.items()}
        return Case(data["op"], "forward", inputs, {name: _attr(value) for name, value in attrs.items()}, kept)


def _attr(value: Any) -> Any:
    """Numbers that JSON lacks are written as text."""
    if isinstance(value, list):
        return tuple(map(_attr, value))
    is_number = isinstance(value, str) and (value.lstrip("-") in ("inf", "nan") or value.endswith("j)"))
    return number_from_json(value) if is_number else value
