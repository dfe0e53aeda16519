"""`opcheck new`: an example op, or a spec from a registry."""

import pytest
from conftest import check_backend
from test_lint_registry import CLEAN
from test_registry import op, real_folder

from opcheck.core.errors import UsageError
from opcheck.spec.catalogue import Catalogue, Suite
from opcheck.tools.lint.run import lint_paths
from opcheck.tools.registry.folder import Registry
from opcheck.tools.scaffold.new_op import create_op


@pytest.fixture
def registry(write, tmp_path):
    for name, text in CLEAN.items():
        write(f"paddle/{name}", text)
    odd = (
        op("odd", "Tensor out, float lambda", "  optional : out\n")
        + op("source", "int n")
        + op("wrong", "Tensor x, half h")
    )
    write("paddle/inconsistent/dygraph_ops.yaml", odd)
    return Registry(tmp_path / "paddle")


def test_the_example_lints_clean_and_judges_a_kernel(cli, write, tmp_path):
    run = cli("new", "my_op", "--family", "mine")
    assert (run.code, "opcheck lint --specs ." in run.out) == (0, True)
    assert (tmp_path / "specs/mine/my_op.yaml").is_file()
    report = lint_paths([tmp_path])
    assert (report.specs, report.findings) == (1, [])
    kernel = write("k.py", "def my_op(x, slope): return np.where(x > 0, x, x * np.float32(slope))")
    assert check_backend(kernel, "my_op", specs=[tmp_path], cases=10).status == "pass"


@pytest.mark.parametrize("existing", ["specs/custom/a.yaml", "reference/a.py", "specs/other/b.yaml"])
def test_nothing_is_overwritten_or_half_written(write, tmp_path, existing):
    path = write(existing, op("a") if "other" in existing else "# mine")
    before = path.read_text()
    with pytest.raises(UsageError, match="already exists"):
        create_op("a", tmp_path, "custom")
    assert ([file for file in tmp_path.rglob("*") if file.is_file()], path.read_text()) == ([path], before)


@pytest.mark.parametrize("folder", ["specs", "flat"])
def test_a_folder_of_specs_keeps_the_specs_that_it_has(write, tmp_path, folder):
    write(f"{folder}/family/earlier.yaml", op("earlier"))
    create_op("later", tmp_path / folder, "custom")
    assert {"earlier", "later"} <= set(Catalogue([tmp_path / folder]).specs)


@pytest.mark.parametrize(("name", "family"), [("my-op", "a"), ("lambda", "a"), ("../a", "a"), ("a", "../up")])
def test_a_name_that_cannot_work_is_refused(tmp_path, name, family):
    with pytest.raises(UsageError, match="name"):
        create_op(name, tmp_path, family)


def test_a_spec_from_a_legacy_name(registry, tmp_path):
    new = create_op("old_blend", tmp_path / "suite", "custom", registry)
    spec = Catalogue([tmp_path / "suite"]).get("old_blend")
    assert (spec.op, spec.backward, spec.inplace, spec.reference) == ("blend", "blend_grad", "x", None)
    assert (spec.input("y").optional, spec.output("trace").auxiliary) == (True, True)
    assert spec.legacy_names == {"x": "X", "y": "Y", "out": "Out"}
    assert spec.extra_defaults == spec.versions[0].added == {"Gain": 1.0}
    assert "- backward_op: blend_grad" in new.spec.read_text()
    assert not new.reference.exists()
    assert [finding.rule for finding in lint_paths([new.spec]).findings] == ["signature-only"]


def test_names_that_python_cannot_have_are_changed(registry, tmp_path):
    create_op("odd", tmp_path / "suite", "custom", registry)
    assert Catalogue([tmp_path / "suite"]).get("odd").legacy_names == {"out_out": "out", "lambda_": "lambda"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("blnd", "did you mean 'blend'"),
        ("blend_grad", "its forward op, blend"),
        ("source", "takes no tensor"),
        ("step", "has no output"),
        ("while_", "unknown op"),
        ("wrong", "unknown type 'half'"),
    ],
)
def test_an_op_that_cannot_be_a_spec_says_why(registry, tmp_path, name, words):
    with pytest.raises(UsageError, match=words):
        create_op(name, tmp_path / "suite", "custom", registry)
    assert not (tmp_path / "suite").exists()


@pytest.mark.long
@pytest.mark.parametrize("release", ["2023-07", "2025-01"])
def test_every_real_op_on_tensors_gives_a_spec(tmp_path, release):
    registry = Registry(real_folder(release))
    for name in registry.forward_names():
        signature = registry.definitions(name)[0].signature
        if signature.inputs and signature.outputs:
            new = create_op(name, tmp_path / name, "custom", registry)
            assert Suite.of_user(tmp_path / name).read(new.spec)[0].op == name
