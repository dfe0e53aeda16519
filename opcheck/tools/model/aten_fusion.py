"""`--backend torch-compile`: the calls that are right in eager mode are compiled in parts, and judged again."""

import gc
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch

from opcheck.backends.outcome import Outcome
from opcheck.cases import layouts
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core.channel import Channel
from opcheck.core.model_runs import MEASURED
from opcheck.core.results import Finding, Report, Result, Run
from opcheck.engine.job import Job
from opcheck.engine.kernel import FIRST_CALL_FACTOR
from opcheck.engine.tally import Tally
from opcheck.judge.dispatch import judge
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.recorded import recorded_spec, working_dtype
from opcheck.tools.model import fusion
from opcheck.tools.model.aten_calls import argument_of, overload_of
from opcheck.tools.model.aten_dataflow import Flow, Source, attrs_text
from opcheck.tools.model.aten_graphs import GRAPH, GraphOracle, execute_graph, shape_error
from opcheck.tools.model.aten_judge import AtenJudge
from opcheck.tools.model.aten_rows import Call
from opcheck.tools.model.diagnosis import Diagnosis
from opcheck.tools.model.ledger import Judged, Ledger
from opcheck.tools.model.recorder import Begun
from opcheck.tools.model.request import ModelRequest, ShowProgress, Site
from opcheck.tools.model.torch_model import CallStream, check_torch_model

_PART = 32  # calls that are not views
_LARGEST_CALL = 2**23  # elements; a part's tensors are all held at once
_SHRINK_SECONDS = 30.0
_NEEDS_VALUES = (torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output)


def check_compiled_model(request: ModelRequest, job: Job, progress: ShowProgress | None) -> Report:
    """The model itself runs in eager mode, and the findings of single calls belong to the backend `torch`."""
    flags = tuple("torch" if word == job.backend.name else word for word in job.replay_flags)
    eager = replace(job, backend=replace(job.backend, name="torch"), replay_flags=flags)
    with closing(Diagnosis(job)) as compiler:
        return check_torch_model(request, eager, progress, partial(_CompilingStream, GraphJudge(compiler)))


class GraphJudge:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self.diagnosis, self._is_open = diagnosis, False

    def _outcome(self, case: Case) -> Outcome:
        kernel = self.diagnosis.kernel
        if not self._is_open:  # the executor needs no spec, but a kernel's process is always opened for one
            kernel.open(recorded_spec(Case(GRAPH, "forward", {"x": np.zeros(())}), ["out"]), executor=execute_graph)
            self._is_open = True
        return kernel.call(case, FIRST_CALL_FACTOR * kernel.timeout)

    def verdict(self, case: Case) -> Verdict:
        gc.collect()  # a measurement is a cycle of few objects, so the collector would let many pile up
        return judge(GraphOracle(case), Support(), case, self._outcome(case))

    def finding(self, case: Case, fault: Fault, shrinks: bool) -> Finding:
        """Each try is a compilation, so every length gets few."""
        deadline = time.monotonic() + _SHRINK_SECONDS * shrinks
        for length in sorted({n for array in case.inputs.values() for n in array.shape if n > 1}, reverse=True):
            for smaller in (_cut(case, length, new) for new in (1, 16) if new < length):
                faults = [] if time.monotonic() >= deadline or shape_error(smaller) else self.verdict(smaller).faults
                if same := [one for one in faults if (one.family, one.grade) == (fault.family, fault.grade)]:
                    case, fault = smaller, same[0]
                    break
        return self.diagnosis.as_seen(GraphOracle(case), Support(), case, fault)


def _cut(case: Case, length: int, new: int) -> Case:
    inputs = {k: np.array(v[tuple(slice(new if n == length else n) for n in v.shape)]) for k, v in case.inputs.items()}
    kept = layouts.applying(case.layouts, {key: array.shape for key, array in inputs.items()})
    return replace(case, inputs=inputs | {k: layouts.conform(inputs[k], one) for k, one in kept.items()}, layouts=kept)


@dataclass(eq=False)
class RecordedCall:
    site: Site
    case: Case
    sources: dict[str, Source]
    makes: list[str]

    @property
    def call(self) -> str:
        return self.site.call

    @property
    def reads(self) -> list[str]:
        return [source.value for source in self.sources.values()]


def _assignment(names: dict[int, str], call: str, arguments: str) -> str:
    targets = ", ".join(names.get(place, "_") for place in range(max(names, default=0) + 1))
    return f"{targets} = {call}({arguments.removeprefix(', ')})"


def _arguments_text(names: dict[str, str]) -> str:
    """A list's members have keys like `tensors[1]`, and some may be missing."""
    texts = []
    for argument in dict.fromkeys(map(argument_of, names)):
        places = [int(key[len(argument) + 1 : -1]) for key in names if key.startswith(f"{argument}[")]
        members = (names.get(f"{argument}[{place}]", "None") for place in range(max(places, default=-1) + 1))
        texts.append(f"{argument}=[{', '.join(members)}]" if places else f"{argument}={names[argument]}")
    return ", ".join(texts)


def graph_of(steps: Sequence[RecordedCall], readers: Counter[str]) -> Case:
    # What a forward kernel saves for its backward is the compiler's own affair, unless a later call has read it.
    shown = {name for step in steps for name in step.makes[: None if "backward" in step.call else 1]}
    outputs = [name for name in fusion.ends(steps, readers)[1] if name in shown or readers[name]]
    names, lines, inputs, kept = dict[Source, str](), list[str](), dict[Source, Any](), dict[str, str]()

    def made(source: Source) -> str:
        if source not in names:
            view, base = source.views[-1], made(Source(source.value, source.views[:-1]))
            names[source] = f"t{len(lines)}"
            lines.append(_assignment({view.result: names[source]}, view.call, f"self={base}{view.attrs}"))
        return names[source]

    for step in steps:
        for key, source in step.sources.items():
            if Source(source.value) not in names.keys() - inputs.keys() and source not in names:
                names[source] = name = f"x{len(inputs)}"
                inputs[source] = step.case.inputs[key]
                kept |= {name: step.case.layouts[key]} if key in step.case.layouts else {}
        arguments = _arguments_text({key: made(source) for key, source in step.sources.items()})
        results = {}
        for value in step.makes:
            place = int(value.partition(":")[2])
            inner = f"t{len(lines)}" + f"_{place}" * bool(place)
            names[Source(value)] = results[place] = f"out{outputs.index(value)}" if value in outputs else inner
        lines.append(_assignment(results, step.call, arguments + attrs_text(step.case.attrs)))
    return Case(GRAPH, "forward", {names[one]: v for one, v in inputs.items()}, {"graph": "; ".join(lines)}, kept)


class _CompilingStream(CallStream):
    def __init__(self, graphs: GraphJudge, channel: Channel, ledger: Ledger) -> None:
        super().__init__(channel, ledger)
        self._graphs, self._compiler = graphs, graphs.diagnosis.kernel.loaded.info
        self._fusions = fusion.Fusions[RecordedCall](_PART, self._fails, self._blame)
        self._readers: Counter[str] = Counter()
        self._flow, self._left_out, self._is_backward = Flow(0, {}), 0, False
        self._latest: tuple[Case, Verdict] | None = None  # of the last part that failed
        self._passed: dict[str, tuple[Result, Tally]] = {}

    def judge_all(self) -> Report:
        report = super().judge_all()
        for result in report.results:
            result.backend = self._compiler if result.op == GRAPH else result.backend
        for result, tally in self._passed.values():
            tally.conclude(draws_cases=True)
            report.results.append(replace(result, position=len(report.results)))
        flags = list(self._graphs.diagnosis.job.replay_flags)
        report.runs.append(Run(self._compiler, flags, complete=report.runs[0].complete))
        report.notes.append(
            f"each call was judged in eager mode, and then compiled in parts of up to {_PART} calls: "
            f"{self._fusions.parts} run"
            + f"; calls left out as too large or untraceable: {self._left_out}"
            * bool(self._left_out)
        )
        report.notes += [fusion.STOPPED] * self._fusions.has_stopped
        report.idle += [self._compiler.name] * (not any(r.cases for r in report.results if r.op == GRAPH))
        return report

    def _messages(self) -> Iterator[Any]:
        self._fusions.enter()
        for message in super()._messages():
            if isinstance(message, Flow):
                self._flow = message
                self._readers.update(source.value for source in message.sources.values())
            else:
                yield message
        self._fusions.leave()

    def _judge(self, begun: Begun, call: Call, judge: AtenJudge) -> None:
        super()._judge(begun, call, judge)
        if begun.site.backward != self._is_backward:  # torch.compile makes a graph for each pass
            self._is_backward = begun.site.backward
            self._fusions.leave()
            self._fusions.enter()
        if self._ledger.latest_status != "pass":
            return
        places = [key[3:] or "0" for key, array in call.results.items() if key.startswith("out") and array.size]
        makes = [f"{self._flow.number}:{place}" for place in places if place.isdigit()]
        size = call.case.size + sum(array.size for array in call.results.values())
        if makes and size <= _LARGEST_CALL and not any(tag in overload_of(call.case.op).tags for tag in _NEEDS_VALUES):
            self._fusions.add(RecordedCall(begun.site, call.case, self._flow.sources, makes))
        else:
            self._left_out += 1

    def _fails(self, steps: Sequence[RecordedCall]) -> bool:
        if self._ledger.should_stop:
            return False
        verdict = self._graphs.verdict(case := graph_of(steps, self._readers))
        if any(fault.grade == "fail" for fault in verdict.faults):
            self._latest = case, verdict
            return True
        if (dtype := working_dtype(case.inputs.values())) not in self._passed:
            result = Result(self._compiler, GRAPH, "forward", dtype, call="other parts", oracle=MEASURED)
            self._passed[dtype] = result, Tally(result)
        self._passed[dtype][1].count(verdict)
        return False

    def _blame(self, steps: Sequence[RecordedCall]) -> None:
        assert self._latest is not None
        case, verdict = self._latest
        explain = partial(self._graphs.finding, case, shrinks=self._ledger.job.settings.shrink)
        judged = Judged(GRAPH, MEASURED, working_dtype(case.inputs.values()), verdict, explain)
        self._ledger.add_fused([step.site for step in steps], judged)
