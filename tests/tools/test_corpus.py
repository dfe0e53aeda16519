"""The corpus of generated kernels in benchmarks/corpus, and its runner."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

SOFTMAX = """
import torch

class Model(torch.nn.Module):
    def forward(self, x):
        return {}

batch_size = 10**9
dim = 2048

def get_inputs():
    return [torch.rand(batch_size, dim)]

def get_init_inputs():
    return []
"""


def corpus(*arguments):
    command = [sys.executable, "-m", "benchmarks.corpus", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)


def test_every_label_holds_for_the_real_problems():
    folder = Path(os.environ.get("OPCHECK_KERNELBENCH", ROOT / "../shared/kernelbench"))
    if not folder.is_dir():
        pytest.skip("KernelBench is not here; set OPCHECK_KERNELBENCH")
    done = corpus(folder, "--labels")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(" Wrong") >= 60
    assert done.stdout.count(" Right") >= 30


def test_a_label_that_does_not_hold_is_reported(write, tmp_path):
    write("level1/23_other.py", SOFTMAX.format("x.softmax(0)"))
    done = corpus(tmp_path, "23_softmax", "--labels")
    assert done.returncode == 1
    assert "MISLABELLED level1/23_softmax RightOnline is off by" in done.stdout


@pytest.mark.parametrize(("reference", "row"), [("x.softmax(1)", "| 0 | 3 | 0 |"), ("x.softmax(0)", "| 3 | 0 | 2 |")])
def test_kernelbenchs_check_is_counted_at_scaled_sizes(write, tmp_path, reference, row):
    write("level1/23_softmax.py", SOFTMAX.format(reference))
    assert f"| kernelbench {row}" in corpus(tmp_path, "23_softmax", "--only", "kernelbench").stdout


def test_a_folder_without_the_problems_is_misuse(tmp_path):
    done = corpus(tmp_path)
    assert done.returncode == 2
    assert "has no level1/1_*.py" in done.stderr


def test_each_candidate_is_written_as_a_file_of_its_own(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.corpus.problems import problems

    for problem in problems():
        for candidate in problem.candidates:
            written = runpy.run_path(str(problem.write(candidate, tmp_path)))
            assert written["ModelNew"].__doc__ == candidate.model.__doc__
            assert "CALLS" not in written
