"""An installed copy runs the main job from another folder."""

import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

SHIPPED = ("pyproject.toml", "README.md", "opcheck", "specs", "reference")


def shell(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", pytest.param("git", marks=pytest.mark.long)])
def test_an_installed_copy_runs_the_main_job(tmp_path, route):
    source = tmp_path / "source"
    source.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    if route == "wheel":
        shell(sys.executable, "-m", "build", cwd=source)
        (requirement,) = source.glob("dist/*.whl")
    else:
        shell("git", "init", "-q", cwd=source)
        shell("git", "add", ".", cwd=source)
        shell(
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.org",
            "commit",
            "-qm",
            "test",
            cwd=source,
        )
        requirement = f"git+file://{source}"
    shell(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    shell(tmp_path / "env/bin/pip", "install", requirement, cwd=tmp_path)
    shutil.rmtree(source)
    opcheck = tmp_path / "env/bin/opcheck"
    assert "PASS  28 pass" in shell(opcheck, "run", "minimum", "fmin", cwd=tmp_path)
    lacking = subprocess.run([opcheck, "run", "fmin", "--backend", "paddle"], capture_output=True, text=True)
    assert (lacking.returncode, len(lacking.stderr.splitlines())) == (2, 1)
    assert "pip install paddlepaddle" in lacking.stderr
