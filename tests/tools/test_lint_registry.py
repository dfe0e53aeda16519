"""Each rule finds its one fault in a small registry that is otherwise clean."""

from collections import Counter

import pytest
from conftest import ROOT
from test_registry import real_folder

from opcheck.core.errors import UsageError
from opcheck.tools.lint.rules import RULES
from opcheck.tools.lint.run import lint_paths

# Also holds what only looks wrong: Scalar against Scalar(int), a literal data_type, a backward in another file,
# new tensor names in a double gradient, a renamed extra attribute, and a hand-written op.
CLEAN = {
    "ops.yaml": """\
- op : blend
  args : (Tensor x, Tensor y, Scalar(int) level = 1, int axis = -1)
  output : Tensor(out), Tensor(trace)
  infer_meta :
    func : ElementwiseRawInferMeta
    param : [x, y, false]
  kernel :
    func : blend
    param : [x, y, level]
    data_type : DataType::FLOAT32
  optional : y
  intermediate : trace
  inplace : (x -> out)
  backward : blend_grad
  interfaces : paddle::dialect::InferSymbolicShapeInterface
- op : step_
  args : (Tensor x)
  output :
  interfaces : paddle::dialect::InferSymbolicShapeInterface
""",
    "backward.yaml": """\
- backward_op : blend_grad
  forward : blend (Tensor x, Tensor y, Scalar level = 1, int axis = -1) -> Tensor(out)
  args : (Tensor x, Tensor out_grad, Scalar level, int axis)
  output : Tensor(x_grad), Tensor(y_grad)
  composite : blend_grad(x, out_grad, axis, x_grad, y_grad)
  backward : blend_double_grad
""",
    "inconsistent/dygraph_backward.yaml": """\
- backward_op : blend_double_grad
  forward : blend_grad (Tensor x, Tensor grad_out, Scalar level) -> Tensor(grad_x), Tensor(grad_y)
  args : (Tensor grad_x_grad)
  output : Tensor(grad_out_grad)
  invoke : scale(grad_x_grad, 1.0f, grad_x_grad.dtype())
""",
    "op_compat.yaml": """\
- op : blend (old_blend)
  backward : blend_grad (old_blend_grad)
  inputs : {x : X, y : Y}
  outputs : {out : Out}
  attrs : {gain : Gain}
  extra :
    attrs : [float Gain = 1.0f, int limit = gpu::Limit()]
  complex_promote : [X, Y]
- op : while
- op : step_ (step)
""",
    "op_version.yaml": """\
- op : blend
  version :
    - checkpoint : Add Gain.
      action :
        - add_attr : Gain
          default : 1.0
- op : step
  version : []
""",
    "legacy/ops_exclude.yaml": "[]",
}
OPS, GRAD, DOUBLE, COMPAT, VERSIONS, EXCLUDED = CLEAN


@pytest.fixture
def registry(write, tmp_path):
    def build(file=None, old="", new=""):
        assert file is None or old in CLEAN[file]
        for name, text in CLEAN.items():
            write(f"paddle/{name}", text.replace(old, new, 1) if name == file else text)
        return tmp_path / "paddle"

    return build


def test_what_only_looks_wrong_is_not_reported(registry):
    assert lint_paths([registry()]).findings == []


@pytest.mark.parametrize(
    ("file", "old", "new", "rule", "grade", "line"),
    [
        (OPS, "  optional", "\toptional", "yaml", "fail", 11),
        (OPS, "  args : (Tensor x)\n", "", "schema", "fail", 16),
        (OPS, "optional : y", "optional : {y: 1}", "schema", "fail", 11),
        (OPS, "(x -> out)", "(x => out)", "schema", "fail", 13),
        (OPS, "optional : y", "optional : y\n  optional : x", "duplicate-key", "fail", 12),
        (OPS, "func : blend", "func : blend\n    func : blend", "duplicate-key", "warn", 9),
        (VERSIONS, "op : step", "op : blend", "duplicate-op", "fail", 7),
        (DOUBLE, "dtype())\n", "dtype())\n" + CLEAN[DOUBLE], "duplicate-op", "fail", 6),
        (OPS, "optional", "optinal", "misspelt-key", "fail", 11),
        (OPS, "optional", "python_api", "unknown-key", "note", 11),
        (OPS, "(Tensor x)", "(Tensor)", "signature", "fail", 17),
        (OPS, "(Tensor x)", "(Tensor x, flaot a)", "unknown-type", "fail", 17),
        (OPS, "(Tensor x)", "(int a, Tensor x)", "argument-order", "fail", 17),
        (OPS, "(Tensor x)", "(Tensor x, int a = 1, int b)", "default-order", "fail", 17),
        (OPS, "(Tensor x)", "(Tensor x, int a = 0.5)", "default-value", "fail", 17),
        (OPS, "(Tensor x)", "(Tensor x, int x)", "duplicate-argument", "fail", 17),
        (OPS, "optional : y", "optional : level", "dangling-argument", "fail", 11),
        (OPS, "optional : y", "no_need_buffer : out", "dangling-argument", "fail", 11),
        (OPS, "intermediate : trace", "intermediate : x", "dangling-argument", "fail", 12),
        (OPS, "-> out)", "-> result)", "dangling-argument", "fail", 13),
        (OPS, "[x, y, false]", "[x, z]", "dangling-parameter", "fail", 6),
        (OPS, "y, level]", "y, levle]", "dangling-parameter", "fail", 9),
        (OPS, "DataType::FLOAT32", "x > z", "dangling-parameter", "fail", 10),
        (GRAD, "axis, x_grad", "aixs, x_grad", "dangling-parameter", "fail", 5),
        (OPS, "  output :\n", "  output :\n  backward : step_grad\n", "backward-undefined", "fail", 19),
        (OPS, "  output :\n", "  output :\n  backward : blend_grad\n", "forward-mismatch", "fail", 19),
        (GRAD, "(Tensor x, Tensor y, S", "(Tensor x, Tensor y, Tensor z, S", "forward-mismatch", "fail", 2),
        (DOUBLE, "Scalar level", "float level", "forward-mismatch", "fail", 2),
        (DOUBLE, "Scalar level", "Scalar height", "forward-name", "warn", 2),
        (GRAD, "level = 1", "level = 2", "forward-default", "warn", 2),
        (GRAD, "Tensor out_grad,", "Tensor out_grad, Tensor z,", "backward-input", "fail", 3),
        (GRAD, "Tensor out_grad,", "Tensor out_grad, Tensor[] y,", "backward-input", "fail", 3),
        (DOUBLE, "(grad_out_grad)", "(z_grad)", "backward-output", "fail", 4),
        (GRAD, "int axis)", "int axis, int more)", "backward-attribute", "fail", 3),
        (COMPAT, "y : Y}", "y : Y, z : Z}", "compat-name-gone", "warn", 3),
        (COMPAT, "[X, Y]", "[X, Z]", "compat-name-gone", "warn", 8),
        (COMPAT, "op : while", "op : blend (other)", "compat-conflict", "fail", 9),
        (COMPAT, "op : while", "op : gone", "compat-op-undefined", "note", 9),
        (VERSIONS, "op : blend", "op : old_blend", "version-old-name", "fail", 1),
        (VERSIONS, "op : blend", "op : gone", "version-op-undefined", "note", 1),
        (EXCLUDED, "[]", "- gone", "listed-op-undefined", "warn", 1),
        (OPS, "InferSymbolicShape", "Other", "no-symbolic-inference", "note", 15),
    ],
)
def test_one_fault_gives_one_finding(registry, file, old, new, rule, grade, line):
    folder = registry(file, old, new)
    found = [(f.rule, f.grade, f.file, f.line) for f in lint_paths([folder]).findings]
    assert found == [(rule, grade, str(folder / file), line)]


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        (GRAD, ", int axis)", ")", ("backward-lacks-attribute", "fail")),
        (GRAD, "int axis = -1", "int aixs = -1", ("forward-name", "fail")),
        (DOUBLE, ": blend_grad", ": gone", ("forward-undefined", "fail")),
        (OPS, "  backward : blend_grad\n", "", ("backward-unclaimed", "warn")),
    ],
)
def test_a_fault_between_two_entries(registry, file, old, new, expected):
    assert expected in [(f.rule, f.grade) for f in lint_paths([registry(file, old, new)]).findings]


def test_a_file_of_a_later_release_is_noted_and_not_read(registry, write):
    write("paddle/later_ops.yaml", "{{{")
    assert [(f.rule, f.grade) for f in lint_paths([registry()]).findings] == [("unknown-file", "note")]


def test_an_empty_file_of_ops_does_not_pass_in_silence(write):
    assert [(f.rule, f.grade) for f in lint_paths([write("ops.yaml", "# nothing")]).findings] == [("schema", "warn")]


def test_one_file_is_judged_within_its_folder(registry):
    folder = registry(DOUBLE, "Scalar level", "float level")
    assert [finding.rule for finding in lint_paths([folder / DOUBLE]).findings] == ["forward-mismatch"]
    assert lint_paths([folder / OPS]).findings == []


def test_a_folder_above_a_registry_is_not_taken_for_specs(registry):
    with pytest.raises(UsageError, match="name that folder"):
        lint_paths([registry().parent])


@pytest.mark.parametrize("naming", ["op: blend", "op: mix\n  registry_name: blend", "op: mix\n  aliases: [old_blend]"])
def test_coverage_finds_a_spec_and_how_it_differs(registry, write, naming):
    spec = (
        f"- {naming}\n  args: (Tensor x, Tensor y, int level = 2)\n  output: Tensor(out), Tensor(trace)\n  optional: y"
    )
    (coverage,) = lint_paths([registry()], [write("mine/mix.yaml", spec).parent]).registries
    assert (list(coverage.with_spec), coverage.without_spec) == (["blend"], ["step_"])
    assert coverage.signature_differences == {"blend": ["lacks axis", "has level = 2, not 1"]}


def test_the_command(cli, registry):
    folder = registry(COMPAT, "[X, Y]", "[X, Z]")
    assert "op_compat.yaml:8" in (run := cli("lint", folder)).out
    strict = cli("lint", folder, "--strict", "--json", "-")
    assert (run.code, strict.code, strict.report["format"]) == (0, 1, 1)
    assert list(strict.report["findings"][0]) == ["rule", "grade", "op", "file", "line", "message"]
    assert cli("lint", folder, "--strict", "--disable", "yaml, compat-name-gone").code == 0
    assert cli("lint", folder, "--disable", "compat-name-gon").is_misuse("did you mean 'compat-name-gone'")


def test_the_manual_has_every_rule():
    manual = (ROOT / "docs/lint.md").read_text()
    assert [name for name, rule in RULES.items() if f"| `{name}` | {rule.grade} |" not in manual] == []


@pytest.mark.parametrize(
    ("release", "others"),
    [
        (
            "2023-07",
            {"backward-lacks-attribute": 3, "dangling-parameter": 5, "forward-name": 1},
        ),
        ("2025-01", {"backward-lacks-attribute": 4, "dangling-parameter": 1, "duplicate-key": 1}),
    ],
)
def test_the_failures_of_a_real_folder(release, others):
    report = lint_paths([real_folder(release)])
    assert Counter(f.rule for f in report.findings if f.grade == "fail") == {"version-old-name": 7, **others}
    lacking = report.registries[0].without_symbolic_inference
    assert (lacking and len(lacking["ops.yaml"])) == {"2023-07": None, "2025-01": 72}[release]
