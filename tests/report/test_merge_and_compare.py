"""Reading JSON reports, splitting a run and merging it, and comparing two runs."""

import json
import os
from dataclasses import replace

import pytest
from sample_reports import PADDLE, TORCH, finding, gate_report, hostile_report, result

from opcheck.core.errors import UsageError
from opcheck.core.results import Report, Run
from opcheck.engine.shards import cost, plan_identity, shard_positions
from opcheck.engine.unit import Settings, Unit
from opcheck.report import github, html, junit, markdown
from opcheck.report.changes import comparison_markdown
from opcheck.report.comparison import compare
from opcheck.report.merging import merged
from opcheck.report.reading import read_report
from opcheck.spec.catalogue import Catalogue

MINIMAL = """{"format": 1, "seed": 0, "later": 1,
 "results": [{"backend": {"name": "paddle", "version": "3.3.1", "device": "cpu"}, "later": [],
              "op": "fmin", "check": "forward", "dtype": "int64", "status": "fail", "cases": 200,
              "findings": [{"kind": "value", "grade": "fail", "message": "é", "case": {}}]}]}"""
NAN, LARGE, SLIGHT = finding(), finding("value", "|x| > 2**53"), finding("value", None, "warn")


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (path := tmp_path / "r.json").write_text(text, encoding)
        return read_report(path)

    return read_text


@pytest.mark.parametrize("report", [gate_report(), hostile_report()])
def test_a_report_reads_back_as_it_was(read, report):
    assert read(json.dumps(report.to_json())) == report


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_minimal_report_opens_in_every_format(read, encoding):
    report = merged([("r.json", read(MINIMAL, encoding))])
    assert report.exit_code() == 1
    assert all("é" in form.render(report) for form in (github, html, junit, markdown))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        (MINIMAL[:90], "cut short"),
        (MINIMAL.replace('"format": 1', '"format": 2'), "format 2, and this opcheck reads format 1"),
        (MINIMAL.replace('"status": "fail", ', ""), r"results\[0\].status is missing"),
        (MINIMAL.replace("200", '"many"'), r"results\[0\].cases must be a whole number"),
        (MINIMAL.replace("200", "NaN"), "NaN is not a number"),
        ('{"op": "add", "inputs": {}}', "a case, not a report"),
        ("[]", "not a report"),
    ],
)
def test_a_damaged_report_is_refused(read, text, words):
    with pytest.raises(UsageError, match=f"r.json.*{words}"):
        read(text)


def shard(number, count=2, plan="a", seed=0, backend=PADDLE, status="pass"):
    run = Run(backend, required=["op1", "op2"], plan=plan, shard=number, shards=count)
    results = [result(f"op{number}", status, backend=backend, position=number)]
    return f"{plan}{number}.json", Report(seed, results, runs=[run])


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ([shard(1, 4), shard(3, 4)], "missing shard 2/4, 4/4"),
        ([shard(1), shard(2), shard(1)], "shard 1/2 is given twice"),
        ([shard(1), shard(2, plan="b", seed=7)], "different runs: their seeds are 0 and 7"),
        ([shard(1), shard(2, 3)], "different runs: their numbers of shards"),
        ([shard(1), shard(2, plan="b")], "different runs: they differ in ops"),
        ([shard(1), shard(2), shard(1, plan="b", backend=TORCH)], "missing shard 2/2 of the run on torch"),
        ([shard(1, 1), shard(1, 1, "b")], "op1 forward float32 on paddle 3.3.1 is given twice"),
    ],
)
def test_parts_that_make_no_whole_are_refused(parts, words):
    with pytest.raises(UsageError, match=words):
        merged(parts)


def test_shards_of_two_backends_merge_and_merge_again():
    report = merged([shard(2), shard(2, plan="b", backend=TORCH), shard(1), shard(1, plan="b", backend=TORCH)])
    assert [result.op for result in report.results] == ["op1", "op2"] * 2
    assert merged([("again", report)]).exit_code() == 0


def test_only_the_whole_shows_that_a_named_op_ran_no_case():
    report = merged([shard(1), shard(2, status="unsupported")])
    assert (report.unchecked, report.exit_code()) == (["op2"], 5)


@pytest.mark.parametrize("count", [2, 3, 6])
def test_shards_are_disjoint_balanced_and_free_of_order(count):
    specs = [Catalogue().get(op) for op in ("minimum", "matmul", "pow", "fill", "softmax", "add")]
    units = [Unit(s, c, d) for s in specs for d in ("float32", "float64") for c in ("forward", "grad", "grad2")]
    offered = [unit.check != "grad2" or unit.spec.op in ("add", "fill") for unit in units]
    shards = [shard_positions(units, offered, number + 1, count) for number in range(count)]
    assert sorted(position for part in shards for position in part) == list(range(len(units)))
    loads = [sum(cost(units[position]) for position in part if offered[position]) for part in shards]
    assert max(loads) < 1.1 * min(loads)
    backwards = units[::-1], offered[::-1]
    assert sorted(len(units) - 1 - position for position in shard_positions(*backwards, 1, count)) == shards[0]
    identity = plan_identity(units, offered, PADDLE, Settings())
    assert identity == plan_identity(*backwards, replace(PADDLE, location="elsewhere"), Settings(timeout=1))
    assert identity != plan_identity(units, offered, PADDLE, Settings(seed=1))
    assert identity != plan_identity(units[1:], offered[1:], PADDLE, Settings())


def test_no_shard_gets_only_units_that_the_backend_lacks():
    units = [Unit(Catalogue().get("add"), check, "float32") for check in ("grad", "grad2")]
    assert [shard_positions(units, [True, False], number, 2) for number in (1, 2)] == [[0, 1], []]


@pytest.mark.parametrize(
    ("old", "new", "kinds", "codes"),
    [
        (["pass"], ["fail", NAN], ["broke"], (1, 1)),
        (["fail", NAN], ["pass"], ["mended"], (0, 0)),
        (["fail", NAN], ["fail", finding(message="other numbers")], [], (0, 0)),
        (["fail", NAN], ["known", finding(known="recorded")], [], (0, 0)),
        (["fail", NAN], ["fail", NAN, LARGE], ["broke"], (1, 1)),
        (["fail", NAN], ["fail", LARGE], ["broke", "mended"], (1, 1)),
        (["fail", NAN], ["unsupported"], ["lost"], (1, 1)),
        (["fail", NAN], ["inconclusive"], ["doubtful"], (0, 1)),
        (["fail", NAN], ["error"], ["broke"], (1, 1)),
        (["pass"], ["novel"], ["broke"], (1, 1)),
        (["pass"], ["warn", SLIGHT], ["doubtful"], (0, 1)),
        (["warn", SLIGHT], ["fail", replace(SLIGHT, grade="fail")], ["broke"], (1, 1)),
        (["unsupported"], ["pass"], ["gained"], (0, 0)),
    ],
)
def test_changes(old, new, kinds, codes):
    reports = Report(0, [result("add", *old)]), Report(0, [result("add", *new, backend=replace(PADDLE, version="4"))])
    comparison = compare(*reports)
    assert [change.kind for change in comparison.changes] == kinds
    assert (comparison.exit_code(), compare(*reports, strict=True).exit_code()) == codes
    assert all(f"### {kind.capitalize()} (1)" in comparison_markdown(comparison) for kind in kinds)


@pytest.mark.parametrize(
    ("runs", "code"),
    [
        ([], 1),
        ([Run(PADDLE)], 1),
        ([Run(PADDLE, selected={"ops": ["add"]})], 0),
        ([Run(PADDLE, selected={"dtypes": ["float32"]})], 0),
        ([Run(PADDLE, shard=1, shards=2)], 0),
    ],
)
def test_a_missing_result_is_a_regression_if_it_was_selected(runs, code):
    old = Report(0, [result("add"), result("fmin", dtype="int8"), result("add", "fail", NAN, backend=TORCH)])
    assert compare(old, Report(0, [result("add")], runs=runs)).exit_code() == code


def test_runs_with_nothing_in_common_do_not_pass():
    old = Report(0, [result("add")], runs=[Run(PADDLE, selected={"ops": ["add"]})])
    new = Report(0, [result("fmin")], runs=[Run(PADDLE, selected={"ops": ["fmin"]})])
    assert compare(old, new).exit_code() == 5


@pytest.mark.long
def test_paddle_mended_minimums_nan_after_3_0(cli):
    flags = ("run", "minimum", "--backend", "paddle", "--dtype", "float32")
    cli(*flags, "--python", f"{os.environ['OPCHECK_OLD_PADDLES']}3.0.0/bin/python", "--json", "old.json")
    cli(*flags, "--json", "new.json")
    upgrade, downgrade = cli("compare", "old.json", "new.json"), cli("compare", "new.json", "old.json")
    # The upgrade's exit code is left open: whether 3.3.1 survives an invalid axis depends on its heap.
    assert downgrade.code == 1
    assert "BROKE  minimum  forward" in downgrade.out
    assert "BROKE  minimum  forward" not in upgrade.out
    assert "MENDED  minimum  forward  float32  (fail -> pass)" in upgrade.out
    assert "NaN" in upgrade.out
    assert "paddle 3.3.1 -> paddle 3.0.0" in downgrade.out
