"""On the real OpenVINO, its faults are found from generated inputs, and none is caused by the form of a model."""

import platform

import pytest
from conftest import check_backend

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the faults are those of the x86 kernels")
FORWARD = ("--backend", "openvino", "--dtype", "float32", "--check", "forward", "--json", "-")


@pytest.mark.parametrize(
    ("op", "instructions", "kind", "condition"),
    [
        ("greater_than", "SSE41", "value", "is NaN"),
        ("exp", "AVX2", "special", "x is NaN"),
        ("softmax", "AVX2", "special", "x is NaN"),
        ("mish", "AVX2", "value", ""),
    ],
)
def test_a_confirmed_fault_is_found(cli, op, instructions, kind, condition):
    run = cli("run", op, *FORWARD, "--cases", 16, "--jobs", 1, ONEDNN_MAX_CPU_ISA=instructions)
    failures = [one for one in run.findings if (one["kind"], one["grade"]) == (kind, "fail")]
    assert [one for one in failures if condition in (one["condition"] or "")], run.findings
    assert condition or failures[0]["reach"] == "ordinary"


def test_an_attribute_of_zero_is_written_and_so_found_to_be_ignored():
    findings = check_backend("openvino", "hardsigmoid", limits={"finite": True}).findings
    assert "offset is 0" in [finding.condition for finding in findings]


def test_ops_whose_operands_must_be_constants_pass(cli):
    ops = ("reshape", "slice", "squeeze", "topk", "sum", "tile", "conv2d", "layer_norm")
    run = cli("run", *ops, *FORWARD, "--cases", 18, "--jobs", 1)
    assert {result["op"]: result["status"] for result in run.results} == dict.fromkeys(ops, "pass")


def test_its_narrowing_is_a_convention():
    for result in check_backend("openvino", "sum", dtype=("float64", "int64"), cases=8, limits={"finite": True}):
        assert (result.status, "narrow-to-32-bits" in result.conventions) == ("pass", True)


# Each is on docs/findings/openvino.md. An error in any other op would come from the form of its model.
RAISES = {"fft_r2c", "global_lp_pool", "grid_sample_3d", "quantize_linear"}
RAISES |= {"take_along_axis", "expand", "rnn", "gru", "lstm"}
RAISES |= {op.format(n) for op in ("avg_pool{}d", "lp_pool{}d", "max_pool{}d", "max_pool{}d_with_index") for n in "123"}


@pytest.mark.long
def test_it_reaches_a_hundred_ops(cli):
    results = cli("run", "--all", *FORWARD, "--no-shrink", seconds=3600).results
    assert sum(result["status"] in ("pass", "warn", "fail") for result in results) >= 200
    assert {result["op"] for result in results for one in result["findings"] if one["kind"] == "raises"} <= RAISES
