"""`opcheck model --backend torch-compile`, with Inductor as it is and with a fault that needs fusion."""

import copy
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import ROOT, TIMEOUT

from opcheck.tools.model.aten_dataflow import DataflowRecorder, Flow
from opcheck.tools.model.aten_fusion import RecordedCall, graph_of
from opcheck.tools.model.aten_graphs import GraphOracle
from opcheck.tools.model.recorder import Begun

COMPILING = "--backend", "torch-compile", "--timeout", TIMEOUT, "--json", "-"
FAULT = "--import", Path(__file__).with_name("fused_fault.py")
GATE = """
import torch

def get_model():
    return lambda x: torch.erf(x / 2**0.5) + 1

def get_inputs():
    return [torch.randn(24)]
"""


def test_a_fault_that_needs_fusion_is_narrowed_to_two_ops_and_replays(cli, write):
    write("gate.py", GATE)
    run = cli("model", "gate.py", *COMPILING, *FAULT)
    ((result, (finding,)),) = [(one, one["findings"]) for one in run.results if one["findings"]]
    assert (run.code, result["backend"]["name"]) == (1, "torch-compile")
    assert result["call"] == "aten.div.Tensor+aten.erf.default"
    assert finding["case"]["inputs"]["x0"]["shape"] == [1]
    assert [step["is_wrong_fused"] for step in run.report["models"][0]["steps"]] == [True, True, False]
    assert cli("replay", finding["file"], *COMPILING, *FAULT).code == 1
    assert cli("replay", finding["file"], "--backend", "torch", *FAULT).code == 0


@pytest.mark.long
def test_a_right_training_step_passes_in_parts(cli):
    run = cli(
        "model", ROOT / "examples/model/model.py", "--train", "--dtype", "float32,bfloat16", "--strict", *COMPILING
    )
    assert (run.code, run.findings) == (0, [])
    assert [one["cases"] for one in run.results if one["backend"]["name"] == "torch-compile"] == [3, 3]


class Messages(list):
    def send(self, message):
        self.append(copy.deepcopy(message))


def test_recorded_calls_put_together_again_compute_what_the_model_did():
    def model(x, weight):
        first, second = (x @ weight.t()).view(2, 2, 6).transpose(0, 1).chunk(2, -1)
        joined = torch.cat([second.masked_fill(first > 1, -torch.inf).softmax(-1), first.max(-1, keepdim=True)[1]], -1)
        row = joined[0]
        joined.nan_to_num_().mul_(3)  # so `row` no longer has the values that it was taken with
        return joined.to(torch.float64) + row

    torch.manual_seed(0)
    given, messages = (torch.randn(4, 5), torch.randn(6, 5)), Messages()
    with DataflowRecorder(messages, None).recording():
        wanted = model(*given)
    flows, calls = ([one for one in messages if isinstance(one, kind)] for kind in (Flow, Begun))
    steps = [
        RecordedCall(
            call.site, call.case, flow.sources, [f"{flow.number}:{n}" for n in range(1 + ("max.dim" in call.case.op))]
        )
        for flow, call in zip(flows, calls, strict=True)
    ]
    case = graph_of(steps, Counter(name for step in steps for name in step.reads))
    assert [array.shape for array in case.inputs.values()] == [(4, 5), (5, 6), (2, 4)]
    *_, got = GraphOracle(case).results(case.inputs, case, False).values()
    np.testing.assert_allclose(got, wanted.numpy(), rtol=1e-6, strict=True)


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ("out0 = x0 + 1", "expected `name = aten"),
        ("out0 = aten.nothing.default(self=x0)", "no overload"),
        ("", "must have"),
    ],
)
def test_a_malformed_graph_is_named(tmp_path, graph, words):
    from opcheck.core.errors import UsageError
    from opcheck.engine.options import jobs_for
    from opcheck.tools.model.aten_replay import replay_recorded

    inputs = {"x0": {"dtype": "float32", "shape": [1], "values": [1]}}
    (path := tmp_path / "case.json").write_text(
        json.dumps({"op": "aten.graph", "attrs": {"graph": graph}, "inputs": inputs})
    )
    with pytest.raises(UsageError, match=words):
        replay_recorded([path], jobs_for(None, backend="torch")[0])
