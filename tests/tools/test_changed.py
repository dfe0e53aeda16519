"""`--changed` chooses the ops that a change can have touched, and all of them in doubt."""

from pathlib import Path

import pytest
from projects import RIGHT, commit, git

from opcheck.engine.config.reading import read_config
from opcheck.engine.options import jobs_for
from opcheck.tools.gate.backend_gate import USUAL_CHECKS, gates_for
from opcheck.tools.gate.changed import narrow_to_changes
from opcheck.tools.scaffold.new_op import create_op

EVERY = {"one", "two", "minimum"}


@pytest.fixture
def project(tmp_path, write, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for op in ("one", "two"):
        create_op(op, Path("suite"), "custom")
    write("suite/reference/two.py", "from shared import scaled\ndef two(x, slope):\n    return scaled(x)\n")
    write("suite/reference/shared.py", "scaled = abs\n")
    write("kernels.py", "import lib.outer\n" + RIGHT)
    write("lib/outer.py", "from . import inner\n")
    write("lib/inner.py", "")
    write(
        "opcheck.toml",
        """
        backends = ["kernels.py"]
        ops = ["one", "two", "minimum"]
        suites = ["suite"]
        sources = {"csrc/**/min*.c" = ["minimum"], "web" = []}
        """,
    )
    commit(tmp_path)
    return tmp_path


def chosen(ref="HEAD"):
    (gate,) = gates_for(jobs_for(read_config(Path("opcheck.toml")), USUAL_CHECKS))
    notes = narrow_to_changes([gate], ref)
    return set(gate.selection.specs), " ".join(notes)


@pytest.mark.parametrize(
    ("file", "ops", "why"),
    [
        ("suite/specs/custom/one.yaml", {"one"}, "one: the spec suite/specs/custom/one.yaml changed"),
        ("suite/reference/one.py", {"one"}, "the reference suite/reference/one.py changed"),
        ("suite/reference/shared.py", {"two"}, "which the reference suite/reference/two.py imports"),
        ("kernels.py", EVERY, "the kernel file kernels.py changed"),
        ("lib/inner.py", EVERY, "lib/inner.py changed, which the kernel file kernels.py imports"),
        ("csrc/min é.c", {"minimum"}, "maps by csrc/**/min*.c"),
        ("csrc/other.c", EVERY, "nothing says which ops depend on it"),
        ("opcheck.toml", EVERY, "says what the gate checks"),
        ("README.md", set(), "selects nothing"),
        ("web/page.js", set(), "selects nothing"),
    ],
)
@pytest.mark.one_in(2)
def test_an_uncommitted_or_untracked_change(project, file, ops, why):
    (project / file).parent.mkdir(exist_ok=True)
    with (project / file).open("a") as stream:
        stream.write("# changed\n")
    selected, notes = chosen()
    assert selected == ops
    assert why in notes


def test_commits_count_from_where_the_branch_left_the_ref(project, write):
    git(project, "checkout", "-qb", "target")
    write("Makefile", "")
    commit(project)
    git(project, "checkout", "-qb", "topic", "HEAD~")
    write("csrc/minimum.c", "")
    commit(project)
    assert chosen("target")[0] == {"minimum"}


def test_doubt_selects_everything(project):
    assert chosen("no-such-ref")[0] == chosen("--output=x")[0] == EVERY
    (project / "lib/inner.py").unlink()
    assert chosen()[0] == EVERY


def test_selecting_nothing_passes_and_says_so(project, cli):
    run = cli("gate", "--changed", "HEAD", "--check", "forward")
    assert (run.code, "selects nothing" in run.out) == (0, True)
