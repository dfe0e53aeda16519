"""Users' specs: what they can say, and what a mistake in one is answered with."""

import pytest
from conftest import ROOT, check_backend

from opcheck.core.errors import UsageError
from opcheck.spec.catalogue import Catalogue
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.rules import Call
from opcheck.spec.shape_functions import SHAPE_FUNCTIONS
from opcheck.spec.signature import parse_args
from opcheck.spec.value_functions import VALUE_FUNCTIONS

SPEC = """\
- op: twice
  args: (Tensor x, int axis = 0)
  output: Tensor(out)
  dtypes: [float32]
  shape: x
  draw: {axis: axis_of(x)}
  reference: mine.twice
  accuracy: arithmetic
"""
REFERENCE = "def twice(x, axis): return 2 * x"


@pytest.fixture
def suite(write, tmp_path):
    def make(spec=SPEC, reference=REFERENCE):
        write("suite/specs/family/twice.yaml", spec)
        write("suite/reference/mine.py", reference)
        return tmp_path / "suite"

    return make


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("  shape: x\n", "  format: 2\n  novel: x\n", 5, "has format 2"),
        ("dtypes:", "dtpyes:", 4, "did you mean 'dtypes'"),
        ("float32", "flaot32", 4, "did you mean 'float32'"),
        ("Tensor x", "Tensr x", 2, "did you mean 'Tensor'"),
        ("axis = 0", "axis = 0.5", 2, "not an integer"),
        ("Tensor x, int axis = 0", "int axis, Tensor x", 2, "before the attributes"),
        ("shape: x", "shape: brodcast(x)", 5, "did you mean 'broadcast'"),
        ("shape: x", "shape: reduce(x, axs)", 5, "did you mean 'axis'"),
        ("shape: x", "shape: reduce(x", 5, "cannot read"),
        ("shape: x", "shape: __import__('os').getcwd()", 5, "not part of the spec language"),
        ("shape: x", "shape: [*x, 1]", 5, "put quotes"),
        ("shape: x", "shape: [x[0], x[1]]", 5, "put quotes"),
        ("shape: x", "shape: [2] + x", 5, "put quotes"),
        ("shape: x", "shape: x[1: 2]", 5, "put quotes"),
        ("axis_of(x)}", "one_of(0, 1)}", 6, "put quotes"),
        ("shape: x", "shape: x\n  shape: x", 6, "given twice"),
        ("  shape: x\n", "", 1, "lacks `shape`"),
        ("{axis:", "{axsi:", 6, "did you mean 'axis'"),
        ("draw:", "inputs: {x: '[axis]'}\n  draw:", 6, "in a circle"),
        ("mine.twice", "mnie.twice", 7, "did you mean 'mine'"),
        ("mine.twice", "mine.twcie", 7, "did you mean 'twice'"),
        ("arithmetic", "aritmetic", 8, "did you mean 'arithmetic'"),
        ("arithmetic", "{model: sum, lenght: 3}", 8, "did you mean 'length'"),
        ("  accuracy", "\taccuracy", 8, "not valid YAML"),
    ],
)
def test_a_mistake_gives_file_line_cause_and_the_nearest_word(suite, old, new, line, words):
    with pytest.raises(UsageError) as raised:
        Catalogue([suite(SPEC.replace(old, new))])
    assert f"twice.yaml:{line}: " in str(raised.value)
    assert words in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spec_as_windows_saves_it(suite, encoding):
    folder = suite()
    clean = Catalogue([folder]).get("twice")
    (folder / "specs/family/twice.yaml").write_text(SPEC.replace("float32", "FP32"), encoding, newline="\r\n")
    assert Catalogue([folder]).get("twice") == clean


@pytest.mark.parametrize("folder", ["suite", "suite/specs"])
def test_a_users_op_is_checked(cli, suite, write, folder):
    suite()
    flags = ("run", "family", "--specs", folder, "--backend")
    assert cli(*flags, write("right.py", "def twice(x): return x + x")).code == 0
    assert cli(*flags, write("wrong.py", "def twice(x): return x * x")).code == 1


def test_a_users_spec_shadows_a_bundled_one(suite):
    catalogue = Catalogue([suite(SPEC.replace("op: twice", "op: minimum"))])
    assert catalogue.get("elementwise_min").reference.label == "mine.twice"


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("def twice(x, axis): return 1 // 0", "mine.py:2: ZeroDivisionError"),
        ("def twice(x, axis): return x.ravel()", "the spec's rule gives"),
        ("def twice(x, axis): return (2 * x).astype('f')", "narrows out to float32"),
        ("import os\ndef twice(x, axis): os.abort()", "SIGABRT"),
    ],
)
def test_a_fault_in_a_reference_is_not_blamed_on_the_kernel(cli, suite, write, reference, words):
    kernel = write("k.py", "def twice(x): return x + x")
    run = cli("run", "twice", "--specs", suite(reference=reference), "--backend", kernel, "--json", "-")
    assert (run.code, run.results[0]["status"], run.findings) == (3, "error", [])
    assert words in run.results[0]["error"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("shape: x", "shape: x\n  requires: rank(x) > 99", "rank(x) > 99"),
        ("shape: x", "shape: rank(x)", "yaml:5"),
    ],
)
def test_a_rule_that_fails_only_in_use_is_misuse(cli, suite, write, old, new, words):
    kernel = write("k.py", "def twice(x): return x + x")
    assert cli("run", "twice", "--specs", suite(SPEC.replace(old, new)), "--backend", kernel).is_misuse(words)


def test_the_default_budget_catches_a_wrong_kernel(suite, write):
    folder = suite(SPEC.replace("  accuracy: arithmetic\n", ""))
    kernel = write("k.py", "def twice(x): return x * np.float32(2.001)")
    assert check_backend(kernel, "twice", specs=[folder]).status == "fail"


def test_a_fault_in_a_list_of_tensors_is_shrunk_and_replays(cli, write):
    kernel = write("k.py", "def join(x, axis): return np.concatenate(x[::-1], axis)")
    flags = ("--specs", ROOT / "tests/suites/hard", "--backend", kernel, "--json", "-")
    finding = cli("run", "join", "--dtype", "int64", *flags).findings[0]
    assert [tensor["shape"] for tensor in finding["case"]["inputs"]["x"]] == [[1], [1]]
    assert cli("replay", finding["file"], *flags).code == 1


@pytest.mark.parametrize(
    ("op", "shapes", "attrs", "expected"),
    [
        ("minimum", {"x": (2, 3, 4), "y": (3,)}, {"axis": 1}, (2, 3, 4)),
        ("minimum", {"x": (2,), "y": (1, 5)}, {"axis": 0}, (2, 5)),
        ("minimum", {"x": (0, 3), "y": (1, 1)}, {}, (0, 3)),
        ("minimum", {"x": (2, 3), "y": (2, 3)}, {"axis": 7}, (2, 3)),
        ("minimum", {"x": (2, 3, 4), "y": (4, 1)}, {"axis": 2}, None),
        ("minimum", {"x": (3,), "y": (4,)}, {}, None),
        ("minus", {"x": (3,), "y": (1,)}, {}, None),
        ("matmul", {"x": (3,), "y": (7, 3, 2)}, {}, (7, 2)),
        (
            "matmul",
            {"x": (5, 1, 3, 2), "y": (4, 6, 3)},
            {"transpose_x": True, "transpose_y": True},
            (5, 4, 2, 6),
        ),
        ("fft_c2r", {"x": (3, 5)}, {"axes": (1,), "normalization": "ortho", "forward": False}, (3, 8)),
        ("sum", {"x": (2, 3)}, {"keepdim": True}, (1, 1)),
    ],
)
def test_shape_rules(op, shapes, attrs, expected):
    call = Call(Catalogue().get(op), shapes, attrs)
    assert (call.output_shapes()["out"] if call.is_valid() else None) == expected


def test_a_float_attribute_is_a_float32_value():
    _, (narrow, wide, axes) = parse_args("(Tensor x, float a = 0.1f, Scalar b = 0.1, int64_t[] c = {1, -2})")
    assert (narrow.default, wide.default, axes.default) == (0.10000000149011612, 0.1, (1, -2))


def test_a_comprehension_does_not_leak_its_name():
    scope = Scope(SHAPE_FUNCTIONS, {"n": 7})
    assert Expression("[*[n * n for n in range(4) if n], n]")(scope) == (1, 4, 9, 7)


def test_the_engine_names_no_op():
    # The sample project names ops, and scripts name Python's operators. `aten_*.py` name ATen's own overloads.
    engine = [
        path
        for path in (ROOT / "opcheck").rglob("*.py")
        if {"backends", "starter.py", "tape.py"}.isdisjoint(path.parts) and not path.name.startswith("aten_")
    ]
    # Words that are also a model, key or function of the spec language, a label, or an option of NumPy.
    words = "add as_strided clip copy diff dropout histogram index negative nonzero normal ones outer positive real"
    words += " scale sign where zeros"
    ops = set(Catalogue().specs) - {*words.split(), *SHAPE_FUNCTIONS, *VALUE_FUNCTIONS}
    assert [(path.name, op) for path in engine for op in ops if f'"{op}"' in path.read_text()] == []
