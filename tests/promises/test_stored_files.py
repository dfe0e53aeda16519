"""What users stored with an earlier release opens whole, and means the same."""

import json
import re

import pytest
from old_project import OWN_SPECS, STORED, OldProject, lost, stored

NEWER = 2
# The kind of finding on picky.py, by the case file's name without its checksum.
CASES = {
    **{f"layout-{name}": "value" for name in ("transposed", "permuted", "stepped", "padded", "reversed", "broadcast")},
    **dict.fromkeys(("after", "binary", "directions", "inplace", "period", "shared", "upstream"), "value"),
    "shape": "shape",
    "typed-base64": "value",
    "typed-old-version": "value",
}


@pytest.fixture
def project(tmp_path):
    return OldProject(tmp_path)


def case_file(name):
    (path,) = (STORED / "cases").glob(f"{name}*.json")
    return f"../cases/{path.name}"


def by_unit(report, read):
    return {f"{r['backend']['name']} {r['op']} {r['check']} {r['dtype']}": read(r) for r in report["results"]}


def verdicts(report):
    return by_unit(report, lambda r: [r["status"], sorted({(f["kind"], f["known"]) for f in r["findings"]})])


def test_specs_lint_and_show(project):
    report = project.json("lint specs --no-config")
    assert report["coverage"]["specs"] == 11
    assert [found for found in report["findings"] if found["grade"] != "note"] == []
    shown, _ = project.run("show my_old_scale")
    assert [word for word in ("my_scale", "x times a factor.", "use_mkldnn", "Factor") if word not in shown] == []
    assert "[N, 1]" in project.run("shape my_max x=N,3")[0]
    project.run("shape my_total x=2,3 bias=5", code=1)


def test_copies_of_the_released_specs_still_fit_the_bundled_references(project):
    assert project.json("lint ../released --no-config")["coverage"]["specs"] == 169


def test_every_bundled_function_can_still_be_named(project):
    names = stored("bundled_functions.json")
    spec = {"op": "my_names", "args": "(Tensor x)", "output": "Tensor(out)", "conventions": {n: n for n in names}}
    (project.root / "names").mkdir()
    (project.root / "names/names.yaml").write_text(json.dumps([spec]))
    assert "my_names" in project.run("show my_names --no-config --specs ../names")[0]


def test_the_gate_gives_the_same_verdicts(project):
    old, new = stored("reports/gate.json"), project.json("gate --jobs 2")
    assert lost(verdicts(old), verdicts(new)) == []
    assert lost(*(by_unit(report, lambda r: r["limits"]) for report in (old, new))) == []
    assert (new["seed"], new["strict"]) == (7, True)
    assert "a budget of our own" in json.dumps(new)


def test_the_config_says_what_is_linted(project):
    project.edit("registry/ops.yaml", "key_of_a_later_release: 1", "backward: undefined_grad")
    report = project.json("gate --check lint", code=1)
    assert [found["rule"] for found in report["lint"]] == ["backward-undefined"]
    project.edit("opcheck.toml", "signature-only", "backward-undefined")
    project.run("gate minus --backend numpy --check lint,forward --jobs 1")


def test_old_entries_go_stale_and_old_coverage_is_guarded(project):
    project.edit("wrong.py", "np.fmin", "np.minimum")
    project.edit("wrong.py", "def my_scale_grad", "def gone")
    report = project.json("gate my_min my_scale --backend wrong.py --check forward,grad --jobs 1", code=1)
    failed = {(found["rule"], found["op"]) for found in report["lint"] if found["grade"] == "fail"}
    assert {("stale-entry", "my_min"), ("lost-coverage", "my_scale")} <= failed


def test_the_config_in_pyproject(project):
    project.folder = project.root / "specless"
    report = project.json("gate --jobs 1")
    assert report["seed"] == 11
    assert verdicts(report) == {"candidate.py cube forward float32": ["pass", []]}


@pytest.mark.parametrize(("name", "kind"), CASES.items())
def test_a_case_fails_as_it_did(project, name, kind):
    (result,) = project.json(f"replay {case_file(name)} {OWN_SPECS} --backend picky.py", code=1)["results"]
    assert (result["status"], [found["kind"] for found in result["findings"]]) == ("fail", [kind])
    if name not in ("binary", "typed-base64", "typed-old-version"):  # those are written otherwise than they were read
        assert lost(stored(f"cases/{case_file(name)}"), result["findings"][0]["case"]) == []


def test_a_case_keeps_its_lod(project):
    report = project.json(f"replay {case_file('lod')} {OWN_SPECS} --backend forgetful", code=1)
    assert verdicts(report) == {"whole my_scale forward float32": ["fail", [("lod", None)]]}


def test_every_case_passes_on_right_kernels(project):
    files = [f"../cases/{path.name}" for path in sorted((STORED / "cases").glob("*.json"))]
    results = project.json(f"replay {' '.join(files)} {OWN_SPECS} --backend kernels.py")["results"]
    assert {result["status"] for result in results} == {"pass"}
    assert sum(result["cases"] for result in results) == len(files)


@pytest.mark.parametrize(
    ("name", "code"),
    [("run-right", 0), ("run-wrong", 1), ("gradcheck", 1), ("gate", 0), ("sweep", 0), ("sweep-wrong", 1)],
)
def test_a_report_keeps_every_key_and_value(project, name, code):
    new = project.json(f"report ../reports/{name}.json --html r.html --junit r.xml --markdown r.md", code)
    assert lost(stored(f"reports/{name}.json") | {"format": new["format"]}, new) == []


def test_shards_merge(project):
    merged = project.json("report ../reports/shard-2.json ../reports/shard-1.json")
    results = [result for part in (1, 2) for result in stored(f"reports/shard-{part}.json")["results"]]
    assert lost(sorted(results, key=lambda result: result["position"]), merged["results"]) == []
    project.run("report ../reports/shard-1.json", code=2)


def test_old_reports_compare_with_new_ones(project):
    project.run(f"run my_scale my_root {OWN_SPECS} --dtype float32 --cases 10 --backend wrong.py --json new.json", 1)
    project.run("compare ../reports/run-wrong.json new.json")
    assert "my_root" in project.run("compare ../reports/run-right.json new.json", code=1)[0]


@pytest.mark.parametrize(
    ("name", "key", "command"),
    [
        ("specs/mine/ops.yaml", "format: ", "show my_scale"),
        ("opcheck.toml", "format = ", "gate"),
        ("../specless/pyproject.toml", "format = ", "gate --config ../specless/pyproject.toml"),
        ("faults.toml", "format = ", "gate"),
        ("checked.toml", "format = ", "gate"),
        (case_file("inplace"), '"format": ', f"replay {case_file('inplace')} {OWN_SPECS} --backend kernels.py"),
        ("../reports/gate.json", '"format": ', "report ../reports/gate.json"),
    ],
)
def test_a_newer_format_is_refused_by_name(project, name, key, command):
    project.edit(name, f"{key}1", f"{key}{NEWER}")
    _, message = project.run(command, code=2)
    assert name.rpartition("/")[2] in message
    assert re.search(rf"format\W+{NEWER}\b", message)
