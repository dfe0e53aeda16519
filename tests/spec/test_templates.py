"""`like:`, and Python functions in place of value expressions."""

from dataclasses import replace

import pytest
from conftest import ROOT, check_backend

from opcheck.core.errors import UsageError
from opcheck.engine.ops import CatalogueOps
from opcheck.lint.run import lint_paths
from opcheck.spec import catalogue, templates, yaml_nodes
from opcheck.spec.catalogue import Catalogue, Suite
from opcheck.spec.relocation import python_files, relocated
from opcheck.tools.registry.outlines import read_outlines

TEMPLATES = """\
- template: scaling
  like: unary
  args: (Tensor x, float by = 2, float shift = 0)
  draw: {by: [2, 3], shift: [0, 1]}
  accuracy: {scale: abs(x * by), underflows: true}
  aliases: [<op>_v2]
"""
SPEC = """\
- op: twice
  like: scaling
  dtypes: [float32]
"""
WRITTEN_OUT = """\
- op: twice
  args: (Tensor x, float by = 2, float shift = 0)
  output: Tensor(out)
  dtypes: [float32]
  elementwise: true
  draw: {by: [2, 3], shift: [0, 1]}
  shape: x
  lod: x
  reference: mine.twice
  accuracy: {scale: abs(x * by), underflows: true}
  backward: twice_grad
  aliases: [twice_v2]
  legacy_names: {x: X, out: Out}
"""
BUDGETS = """
def scale(out, *, by, eps, bits, factor=2**10): return abs(out) * factor * (by > 0) * (bits == 32) * (eps == 2**-23)
def typo(x, shfit): return x
def raises(x): return x.nothing
alias = scale
"""


@pytest.fixture
def suite(write, tmp_path):
    def make(spec=SPEC, own_templates=TEMPLATES):
        write("suite/specs/mine/twice.yaml", spec)
        write("suite/specs/shared.yaml", own_templates)
        write("suite/reference/mine.py", "def twice(x, by, shift): return by * x + shift")
        write("suite/reference/budgets.py", BUDGETS)
        return tmp_path / "suite"

    return make


def twice(folder):
    return Catalogue([folder]).get("twice")


def test_a_spec_is_what_its_templates_make_it(suite):
    spec = twice(suite())
    assert list(spec.templates) == ["scaling", "unary", "tensor_op"]
    assert replace(spec, templates={}) == twice(suite(WRITTEN_OUT))


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("draw: {by: [5]}", "by: [2, 3]", "by: [5]"),
        ("draw: {by: null}", "by: [2, 3], ", ""),
        ("accuracy: {underflows: false}", "underflows: true", "underflows: false"),
        ("accuracy: exact", "{scale: abs(x * by), underflows: true}", "exact"),
        ("aliases: [double]", "twice_v2", "double"),
        ("backward: null", "  backward: twice_grad\n", ""),
        ("doc: <op> stays", "  lod:", "  doc: <op> stays\n  lod:"),
    ],
)
def test_how_keys_are_merged(suite, line, old, new):
    assert replace(twice(suite(f"{SPEC}  {line}")), templates={}) == twice(suite(WRITTEN_OUT.replace(old, new)))


def test_an_own_template_replaces_a_bundled_one_for_own_specs_only(suite):
    own = "- {template: tensor_op, doc: Mine.}\n- {template: binary, like: unary}\n"
    found = Catalogue([suite(SPEC.replace("scaling", "binary"), own)])
    assert (found.get("twice").arguments, found.get("twice").doc) == (["x"], "")
    assert found.get("hypot").arguments == ["x", "y"]


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("like: scaling", "like: scalng", "twice.yaml:2", "did you mean 'scaling'"),
        ("like: unary", "like: unary_functon", "shared.yaml:2", "did you mean 'unary_function'"),
        ("like: unary", "like: scaling", "shared.yaml:2", "circle: scaling -> scaling"),
        ("like: unary", "like: b\n- template: b\n  like: scaling", "shared.yaml:4", "circle: scaling -> b -> scaling"),
        ("  aliases:", "- template: scaling\n  aliases:", "shared.yaml:6", "defined already at"),
        ("abs(x * by)", "abs(x * bye)", "shared.yaml:5", "twice inherits this at"),
        ("aliases:", "alaises:", "shared.yaml:6", "did you mean 'aliases'"),
        ("aliases: [<op>_v2]", "aliases: [", "shared.yaml:7", "not valid YAML"),
        ("dtypes: [float32]", "dtypes: [flaot32]", "twice.yaml:3", "did you mean 'float32'"),
        ("dtypes: [float32]", "bakward: null", "twice.yaml:3", "did you mean 'backward'"),
        ("dtypes: [float32]", "args: null", "twice.yaml:1", "lacks `args`"),
        ("op: twice", "doc: twice", "twice.yaml:1", "lacks `op`"),
        ("op: twice", "op: thrice", "twice.yaml:2", "in `reference: <family>.<op>`, inherited from"),
        ("abs(x * by)", "budgets.typo", "shared.yaml:5", "parameter 'shfit'; did you mean 'shift'"),
        ("abs(x * by)", "budgets.scael", "shared.yaml:5", "did you mean 'scale'"),
        ("abs(x * by)", "budgets.alias", "shared.yaml:5", "must be defined by `def`"),
        ("dtypes: [float32]", "precise: mpmath.loggama", "twice.yaml:3", "did you mean 'loggamma'"),
    ],
)
def test_a_mistake_is_reported_where_it_can_be_mended(suite, old, new, place, words):
    folder = suite(SPEC.replace(old, new), TEMPLATES.replace(old, new))
    with pytest.raises(UsageError) as raised:
        Catalogue([folder])
    assert str(raised.value).partition(": ")[0].endswith(place)
    assert words in str(raised.value)
    assert [found for found in lint_paths([folder]).findings if words in found.message]


def test_lint_reads_through_templates(suite):
    assert lint_paths([suite()]).findings == []
    unused = TEMPLATES + "  let: {spare: 1}\n- {template: idle, dtpyes: float}\n"
    findings = lint_paths([suite(SPEC + "  let: {own: 1, chained: own}", unused)]).findings
    assert [(found.rule, found.line) for found in findings] == [("schema", 8), ("unused-let", 4), ("unused-let", 4)]


def test_an_outline_has_the_inherited_signature(suite):
    (outline,) = read_outlines(Suite.of_user(suite()))
    assert (outline.aliases, len(outline.signature.arguments)) == (["twice_v2"], 3)


def test_one_op_loads_without_the_others(monkeypatch):
    read = []
    for module in (catalogue, templates):
        monkeypatch.setattr(module, "read_documents", lambda p: read.append(p.name) or yaml_nodes.read_documents(p))
    Catalogue().get("erf")
    assert read == ["erf.yaml", "templates.yaml"]


def test_the_manual_names_every_bundled_template():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert [name for spec in Catalogue().specs.values() for name in spec.templates if f"`{name}`" not in manual] == []


def test_a_python_function_sets_the_budget(suite, write):
    kernel = write("k.py", "def twice(x): return x * np.float32(2.001)")
    assert check_backend(kernel, "twice", specs=[suite()], shrink=False).status == "fail"
    assert check_backend(kernel, "twice", specs=[suite(SPEC + "  accuracy: {scale: budgets.scale}")]).status == "pass"


def test_a_function_that_raises_is_a_mistake_in_the_spec(suite):
    (finding,) = lint_paths([suite(SPEC + "  unjudged: budgets.raises")]).findings
    assert (finding.line, "`budgets.raises` fails" in finding.message) == (4, True)


def test_templates_and_budget_functions_are_among_an_ops_files(suite):
    folder = suite(SPEC + "  unjudged: budgets.scale")
    files = {(role, path.name) for role, path in CatalogueOps().files(twice(folder))}
    assert files >= {("template", "shared.yaml"), ("template", "templates.yaml"), ("reference", "budgets.py")}
    assert python_files(relocated(twice(folder), lambda path: "elsewhere")) == ["elsewhere"]
