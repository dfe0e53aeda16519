"""Lint of opcheck's own specs and of their references."""

import pytest
from conftest import ROOT

from opcheck.core.errors import UsageError
from opcheck.oracle.evaluation import LONGDOUBLE_IS_WIDER
from opcheck.tools.lint.run import lint_paths

SPEC = """\
- op: mix
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float]
  shape: broadcast(x, y, axis)
  reference: mine.mix
  backward: mix_grad
- backward_op: mix_grad
  forward: mix (Tensor x, Tensor y, int axis = -1) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int axis)
  output: Tensor(x_grad), Tensor(y_grad)
"""


@pytest.fixture
def lint(write, tmp_path):
    def run(result="x * y", old="", new="", **options):
        assert old in SPEC
        write("suite/specs/family/mix.yaml", SPEC.replace(old, new, 1))
        write("suite/reference/mine.py", f"import os, time\ndef mix(x, y): return {result}")
        return [(f.rule, f.grade, f.line) for f in lint_paths([tmp_path / "suite"], **options).findings]

    return run


@pytest.mark.parametrize("paths", [[], [ROOT / "examples/custom_op", ROOT / "tests/suites/hard"]])
def test_the_projects_own_specs_are_clean(paths):
    report = lint_paths(paths)
    assert [finding for finding in report.findings if finding.grade != "note"] == []
    assert report.specs >= 7


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("dtypes", "dtpyes", ("schema", "fail", 4)),
        ("y, axis)", "z, axis)", ("schema", "fail", 5)),
        ("mine.mix", "mine.max", ("schema", "fail", 6)),
        ("  reference: mine.mix\n", "", ("signature-only", "note", 1)),
        ("  backward:", "  let: {a: b, b: 1, c: d, d: 1}\n  requires: a > 0 or c > b\n  backward:", None),
        ("  backward:", "  let: {a: 1}\n  backward:", ("unused-let", "warn", 7)),
        ("  backward:", "  kernel: {param: [z]}\n  backward:", ("dangling-parameter", "fail", 7)),
        ("  backward:", "  aliases: [minimum]\n  backward:", ("alias-taken", "warn", 7)),
        ("  backward:", "  requires: rank(x) > 99\n  backward:", ("spec-rule", "fail", 1)),
        ("  backward:", "  singular: sqrt(x, y, x, y)\n  backward:", ("spec-rule", "fail", 7)),
        ("[float]", "[int32]", ("unused-key", "warn", 7)),
        (SPEC[SPEC.index("  backward:") :], "  kinks: x == y\n", ("unused-key", "warn", 7)),
        ("backward: mix_grad", "backward: other", ("backward-unclaimed", "warn", 9)),
        ("forward: mix", "forward: max", ("forward-undefined", "fail", 9)),
        ("Tensor(y_grad)", "Tensor(z_grad)", ("backward-output", "fail", 11)),
        ("out_grad, int axis", "out_grad", ("backward-lacks-attribute", "fail", 10)),
    ],
)
def test_a_mistake_in_a_spec(lint, old, new, expected):
    assert lint(old=old, new=new) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("x * y\nimport no_such_module", ("reference-load", "fail", 6)),
        ("x * y\ndef mix(x, y, z): pass", ("reference-load", "fail", 6)),
        ("1 // 0", ("reference-raises", "fail", 6)),
        ("x * y + 0 * x.max()", ("reference-raises", "fail", 6)),  # only on an empty tensor
        ("os.abort()", ("reference-crash", "fail", 6)),
        ("x", ("reference-shape", "fail", 5)),
        ("x + 1j * y", ("reference-dtype", "fail", 6)),
        ("x > y", ("reference-dtype", "warn", 6)),
        ("(x * y).astype('f')", ("reference-precision", "fail", 6)),
        ("(x * y).astype('f').astype(x.dtype)", ("reference-precision", "fail", 6)),
        ("x * y.astype('f')", ("reference-precision", "fail", 6)),
        ("np.tanh(x.astype('e').astype(x.dtype)) * y", ("reference-precision", "fail", 6)),
        ("np.exp(x).astype('f') * y", ("reference-precision", "warn", 6)),
    ],
)
def test_a_mistake_in_a_reference(lint, result, expected):
    assert lint(result) == [expected]


@pytest.mark.parametrize(
    "result",
    [
        *("np.floor(x * y)", "np.sign(x) * y", "np.round(x, 3) + 0 * y", "np.floor(x * 1024) / 1024 + y"),
        *("np.maximum(x, y)", "x % y", "np.sin(300 * x) * y", "np.tanh(40 * x * y)", "0 * x * y", "x * y + 1e9"),
    ],
)
def test_steps_and_flat_or_steep_functions_have_not_lost_precision(lint, result):
    assert lint(result) == []


@pytest.mark.skipif(not LONGDOUBLE_IS_WIDER, reason="longdouble is float64 here")
def test_float64_is_only_noted(lint):
    assert lint("(x * y).astype('d')") == [("reference-float64", "note", 6)]


def test_a_narrow_reference_is_found_for_a_float32_op(lint):
    assert lint("x * y.astype('f')", "[float]", "[float32]") == [("reference-precision", "fail", 6)]


def test_a_hang_is_a_finding(lint):
    assert lint("time.sleep(600)", timeout=0.3) == [("reference-crash", "fail", 6)]


def test_no_broken_file_entry_or_reference_hides_the_next(write, tmp_path):
    entry = "- {{op: {0}, args: (Tensor x), output: Tensor, dtypes: {1}, shape: x, reference: mine.{0}}}\n"
    write("a.yaml", "- op: [")
    write("b.yaml", "- 3\n" + "".join(map(entry.format, ("one", "two", "three", "two"), ("flaot", *["float"] * 3))))
    write("mine.py", "import os\ndef two(x): os._exit(0)\ndef three(x): return x[0]")
    found = {(f.file[-6:], f.line, f.rule) for f in lint_paths(suites=[tmp_path]).findings}
    assert {line_and_rule[1:] for line_and_rule in found if line_and_rule[0] == "b.yaml"} >= {
        *((1, "schema"), (2, "schema"), (3, "reference-crash"), (4, "reference-shape"), (5, "duplicate-op"))
    }
    assert [rule for file, _, rule in found if file == "a.yaml"] == ["yaml"]


def test_specs_beside_an_ops_yaml_are_not_taken_for_a_registry(write, tmp_path):
    write("ops.yaml", "- {op: plain, args: (Tensor x), output: Tensor}")
    write("mine.py", "def mix(x, y): return x")
    lone = write("mix.yaml", SPEC)
    assert [f.rule for f in lint_paths([tmp_path]).findings] == ["reference-shape", "signature-only"]
    assert [f.rule for f in lint_paths([lone]).findings] == ["reference-shape"]


def test_one_file_or_family_finds_its_suites_references(lint, write, tmp_path):
    lint("1 // 0")
    write("suite/specs/other/broken.yaml", "- op: [")
    for path in ("family/mix.yaml", "family"):
        assert [f.rule for f in lint_paths([tmp_path / "suite/specs" / path]).findings] == ["reference-raises"]


@pytest.mark.parametrize(("name", "words"), [("absent", "no such file"), ("a.py", "not a .yaml"), (".", "no .yaml")])
def test_a_path_with_nothing_to_lint_is_misuse(write, tmp_path, name, words):
    write("a.py", "")
    with pytest.raises(UsageError, match=words):
        lint_paths([tmp_path / name])


def test_a_precise_function_that_contradicts_the_reference(cli, write):
    write("specs/unary/sin.yaml", "- {op: sin, like: unary_function, precise: mpmath.cos}")
    (finding,) = cli("lint", "specs", "--json", "-").report["findings"]
    assert (finding["rule"], "mpmath.cos gives" in finding["message"]) == ("reference-raises", True)
