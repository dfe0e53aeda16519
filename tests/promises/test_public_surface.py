"""A program written against an earlier release keeps working. Later releases may add to all of this."""

import json
import pkgutil
import signal
import time

import numpy as np
import pytest
from old_project import OWN_SPECS, STORED, OldProject, lost
from public_surface import RECORD, Probe, commands, fits, recorded_members, signature

import opcheck
from opcheck.lint.run import lint_paths
from opcheck.plugin import BackendInfo, Claim, Form, Support

OLD = json.loads(RECORD.read_text())
SPECS = STORED / "project/specs"
OPTIONS = {
    "framework": "numpy",
    "device": "cpu",
    "specs": [SPECS],
    "seed": 3,
    "cases": 5,
    "timeout": 60.0,
    "jobs": 1,
    "strict": True,
    "require_supported": True,
    "dtypes": "float32",
    "contiguous": True,
    "ranks": [1],
    "broadcast": False,
    "finite": True,
    "range": (-8, 8),
    "min_length": 1,
    "max_length": 8,
    "multiple_of": 2,
    "few_shapes": True,
    "overwrites": "x",
    "validates": False,
    "conventions": "tf32",
    "accumulator": "float32",
}


@pytest.fixture
def project(tmp_path):
    return OldProject(tmp_path)


def probed(project):
    case = {"op": "my_scale", "inputs": {"x": {"dtype": "float32", "shape": [2], "values": [1], "layout": "stepped"}}}
    (project.folder / "case.json").write_text(json.dumps(case))
    project.run(f"replay case.json {OWN_SPECS} --backend probe")
    return {path.stem: json.loads(path.read_text()) for path in project.folder.glob("*.probed")}


def instances():
    with pytest.raises(opcheck.CheckFailed) as failed:
        opcheck.check("my_min", lambda x, y: np.minimum(x, y).astype(np.float64), **OPTIONS)
    report, lint = failed.value.report, lint_paths([SPECS], [], ["unused-let"])
    return {
        "Report": report,
        "Run": report.runs[0],
        "Result": report.results[0],
        "Finding": report.results[0].findings[0],
        "LintReport": lint,
        "LintFinding": lint.findings[0],
        "Backend": Probe("cpu"),
        "BackendInfo": BackendInfo("name", "1"),
        "Claim": Claim("source"),
        "Form": Form(frozenset()),
        "Support": Support(),
    }


def test_names():
    for module, names in OLD["names"].items():
        assert set(names) <= set(pkgutil.resolve_name(module).__all__)
        assert [name for name in names if not hasattr(pkgutil.resolve_name(module), name)] == []
    assert issubclass(opcheck.CheckFailed, AssertionError)
    assert opcheck.plugin.UsageError is opcheck.UsageError
    assert opcheck.plugin.Backend.__abstractmethods__ <= {"support", "forward"}


@pytest.mark.parametrize("name", OLD["signatures"])
def test_signatures(name):
    assert fits(OLD["signatures"][name], signature(pkgutil.resolve_name(name)))


def test_attributes_and_methods(project):
    new = probed(project) | {label: recorded_members(label, one) for label, one in instances().items()}
    for label, old in OLD["instances"].items():
        methods, attributes = new[label]["methods"], new[label]["attributes"]
        assert [n for n, was in old["methods"].items() if n not in methods or not fits(was, methods[n])] == [], label
        # "..." stands for a value that may change.
        values = {name: "..." if old["attributes"].get(name) == "..." else now for name, now in attributes.items()}
        assert lost(old["attributes"], values, label) == []


def test_check_and_gradcheck_take_every_option():
    assert set(OPTIONS) == set(OLD["options"])
    report = opcheck.check("my_min", lambda x, y: np.minimum(x, y), **OPTIONS)
    assert (report.seed, report.strict, [result.status for result in report.results]) == (3, True, ["pass"])
    report = opcheck.gradcheck(
        "my_scale",
        lambda x: 2 * x,
        lambda out_grad: 2 * out_grad,
        double_backward=lambda x_grad_grad: (None, 2 * x_grad_grad),
        order=2,
        **OPTIONS,
    )
    assert {result.check: result.status for result in report.results} == {"grad": "pass", "grad2": "pass"}


def test_misuse_of_the_api():
    with pytest.raises(opcheck.UsageError):
        opcheck.check("no_such_op", abs)
    with pytest.raises(TypeError):
        opcheck.check("minimum", abs, no_such_option=1)


def test_commands_and_flags():
    new = commands()
    for name, old in OLD["commands"].items():
        for flag, was in old.items():
            # A flag that can now be repeated can still be given once.
            if not was["repeats"] and flag in new[name]:
                new[name][flag]["repeats"] = False
    assert lost(OLD["commands"], new) == []
    for name, old in OLD["commands"].items():
        assert [flag for flag in new[name].keys() - old.keys() if new[name][flag]["required"]] == []


def test_the_names_of_ops_and_lint_rules(project):
    ops = {op["op"]: op for op in project.json("list --no-config")["ops"]}
    for name, (family, *aliases) in OLD["ops"].items():
        assert ops[name]["family"] == family
        assert set(aliases) <= set(ops[name]["aliases"])
    assert project.json(f"lint registry --no-config --disable {','.join(OLD['rules'])}")["findings"] == []


@pytest.mark.parametrize("option", ["--opcheck", "--opcheck-config opcheck.toml", "-o opcheck=true"])
@pytest.mark.one_in(3)
def test_the_pytest_plugin(project, option):
    test = "opcheck.toml::my_min-forward-float32"
    out, _ = project.run(f"{option} -m opcheck {test}-kernels.py {test}-wrong.py", module="pytest")
    assert "1 passed, 1 xfailed" in out


def test_exit_codes(project):
    """0, 1 and 2 are in the other tests too."""
    project.run("run no_such_op --no-config", code=2)
    project.run(f"run my_root {OWN_SPECS} --backend kernels.py --dtype float64", code=5)
    project.edit("reference/mine.py", "np.minimum(x, y)", "1 / 0")
    project.run(f"run my_min {OWN_SPECS} --backend kernels.py --dtype float32 --cases 2", code=3)


def test_the_exit_code_of_an_interruption(project):
    (project.folder / "slow.py").write_text("import time\ndef my_min(x, y): open('called', 'w'); time.sleep(60)\n")
    process = project.start(f"run my_min {OWN_SPECS} --backend slow.py --dtype float32")
    while not (project.folder / "called").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert process.returncode == 130


def test_the_example_plugin(project):
    results = project.json("run minus --no-config --backend lists --cases 20 --jobs 1")["results"]
    assert {r["dtype"]: r["status"] for r in results if r["status"] != "unsupported"} == {"float64": "pass"}
    project.run("run minus --no-config --backend lists --device cuda", code=2)


def test_a_plugin_with_every_hook(project):
    (project.folder / "plugin.toml").write_text('backends = ["whole"]\nsuites = ["specs"]\ncases = 20\n')
    line = "gate my_scale --config plugin.toml --check forward,grad,grad2,shape --dtype float32,float64 --jobs 1"
    results = project.json(line)["results"]
    assert [result["status"] for result in results] == ["pass"] * 7
    assert lost({"name": "whole", "version": "2.1", "commit": "abc123"}, results[0]["backend"]) == []
    assert "flush-subnormals" in results[0]["conventions"]
