"""Scratch projects for the gate's tests."""

import subprocess
import tomllib

CONFIG = """
backends = ["kernels.py"]
ops = ["minimum"]
dtypes = ["float32"]
checks = ["forward"]
"""
RIGHT = "def minimum(x, y):\n    return np.minimum(x, y)\n"
DROPS_NAN = "def minimum(x, y):\n    return np.fmin(x, y)\n"


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def commit(folder):
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "test"]):
        git(folder, *words)


def entries(folder):
    return tomllib.loads((folder / "opcheck-known.toml").read_text()).get("known", [])


def new_findings(run):
    return [(finding["kind"], finding["condition"]) for finding in run.findings if finding["known"] is None]


def rules(run):
    return [finding["rule"] for finding in run.report["lint"]]
