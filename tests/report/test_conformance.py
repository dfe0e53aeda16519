"""The counts at the top of the HTML report."""

import json
import runpy

import pytest
from conftest import ROOT

from opcheck.core.results import BackendInfo, Finding, Report, Result, Run
from opcheck.report.conformance import conformance

ONE, OTHER = BackendInfo("one", "1"), BackendInfo("other", "1")


def result(op, status="pass", reach=None, dtype="float32", check="forward", demoted=False):
    findings = [Finding("value", status, "", {}, reach=reach, demoted=demoted)] * bool(reach)
    return Result(ONE, op, check, dtype, status, 9, findings)


def summarised(*results, **more):
    return conformance(Report(0, [*results, Result(OTHER, "exp", "forward", "float32", cases=9)], **more))


@pytest.mark.parametrize(
    ("results", "grade"),
    [
        ([result("add"), result("add", "unsupported", dtype="int8")], "pass"),
        ([result("add", "fail", "extreme"), result("add", "fail", "edge", "int8")], "edge"),
        ([result("add", "known", "ordinary")], "ordinary"),
        ([result("add", "warn", "extreme", demoted=True)], "extreme"),
        ([result("add", "warn", "ordinary")], "pass"),
        ([result("add"), result("add", "inconclusive", check="grad")], "open"),
        ([result("add", "error")], "open"),
        ([result("add", "of a later release")], "ordinary"),
        ([result("add", "unsupported"), result("add", check="shape", dtype=None)], "unsupported"),
    ],
)
def test_an_op_gets_its_worst_result(results, grade):
    assert summarised(*results).backends[0].overall.grades == {"add": grade}


def test_a_warning_fails_a_strict_report():
    assert summarised(result("add", "warn", "edge"), strict=True).backends[0].overall.grades == {"add": "edge"}


def test_each_dtype_is_counted_apart():
    summary = summarised(
        result("add", "fail", "edge", "int8"), result("abs", "unsupported", dtype="int8"), result("add")
    )
    counts = {dtype: (shares.passed, shares.supported) for dtype, shares in summary.backends[0].by_dtype.items()}
    assert counts == {"int8": (0, 1), "float32": (1, 1)}


def test_a_standard_is_counted_whole():
    onnx, aten, _ = summarised(result("tril"), result("triu", "fail", "edge"), result("layer_norm")).standards
    shares = onnx.by_backend["one 1"]
    assert [shares.grades[name] for name in ("Trilu", "Exp", "Loop")] == ["edge", "not-run", "no-spec"]
    assert shares.named("pass") == ["LayerNormalization"]
    assert (shares.supported, len(shares.grades)) == (2, onnx.total)
    assert onnx.with_spec == onnx.total - len(shares.named("no-spec"))
    assert aten.by_backend["one 1"].grades["native_layer_norm_backward.default"] == "not-run"
    aten = summarised(result("layer_norm", check="grad")).standards[1]
    assert aten.by_backend["one 1"].grades["native_layer_norm_backward.default"] == "pass"


def test_an_op_of_a_reference_file_is_no_part_of_a_standard():
    summary = summarised(result("softmax"), runs=[Run(ONE, ["--reference", "ref.py"])])
    assert list(summary.standards[0].by_backend) == ["other 1"]


def test_a_few_ops_on_one_backend_get_no_summary():
    assert conformance(Report(0, [result("add")])) is None
    assert conformance(Report(0, [result(f"own_{number}") for number in range(20)])).standards == []


def test_merged_reports_have_the_summary(cli, write, tmp_path):
    write("k.py", "def minimum(x, y):\n    return np.fmin(x, y)\n")
    for name, backend in (("a.json", "numpy"), ("b.json", "k.py")):
        cli("run", "minimum", "--backend", backend, "--dtype", "float32", "--jobs", 1, "--json", name)
    assert cli("report", "a.json", "b.json", "--html", "r.html").code == 1
    assert "Fails on edge inputs:</b> <code>Min</code>" in (tmp_path / "r.html").read_text()


def test_the_standards_are_those_of_the_pinned_packages():
    tool = runpy.run_path(str(ROOT / "tools/standards.py"))
    assert json.loads(tool["PATH"].read_text()) == tool["standards"]()
