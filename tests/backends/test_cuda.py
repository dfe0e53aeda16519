"""The accelerator path on a real GPU. `make test-gpu` runs these."""

import subprocess

import pytest
from conftest import ROOT

pytestmark = pytest.mark.gpu
ON_CUDA = ("--device", "cuda", "--json", "-")


@pytest.fixture
def cuda_add(cli, write, tmp_path):
    def run(old="", new=""):
        write("add.cu", (ROOT / "examples/cuda_kernel/add.cu").read_text().replace(old, new))
        write("k.py", (ROOT / "examples/cuda_kernel/kernels.py").read_text())
        subprocess.run(["nvcc", "-shared", "-Xcompiler", "-fPIC", "-o", "add.so", "add.cu"], cwd=tmp_path, check=True)
        return cli("run", "add", "--backend", "k.py", *ON_CUDA)

    return run


def test_the_c_example(cuda_add):
    assert cuda_add().code == 0


def test_a_write_out_of_bounds(cuda_add):
    run = cuda_add("if (i < n) ", "")
    assert run.code == 1
    assert any("past the end of out" in finding["message"] for finding in run.findings)


def test_a_sticky_error_does_not_spoil_later_cases(cuda_add):
    run = cuda_add("if (i < n) out[i]", "if (i < n) (isnan(x[i]) ? (float *)8 : out)[i]")
    assert [finding["kind"] for finding in run.findings] == ["crash"]


@pytest.mark.parametrize(("example", "op"), [("triton_kernel", "softmax"), ("torch_rms_norm", "rms_norm")])
def test_the_framework_examples(cli, example, op):
    assert cli("run", op, "--backend", ROOT / "examples" / example / "kernels.py", *ON_CUDA).code == 0


def test_a_device_side_assert_refuses_an_index(cli):
    run = cli("run", "index_select", "--backend", "torch", "--dtype", "float32", *ON_CUDA)
    assert {result["status"] for result in run.results if result["check"] == "reject"} <= {"pass", "warn"}
    assert [finding for finding in run.findings if finding["kind"] == "crash"] == []
