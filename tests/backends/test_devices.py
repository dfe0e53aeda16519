"""The accelerator path, as far as a CPU can take it. `cpu:0` is treated as an accelerator is."""

import pytest

FLAGS = ("--dtype", "float32", "--backend", "k.py", "--json", "-")
TORCH_FILE = """
import os, torch, opcheck
FRAMEWORK = "torch"
with open("loads", "a") as log:
    print(os.getpid(), file=log)
"""


def loads(tmp_path):
    return len((tmp_path / "loads").read_text().split())


def test_a_healthy_process_is_kept_through_diagnosis(cli, write, tmp_path):
    switches = """
def relu(x):
    matmul = torch.backends.cuda.matmul
    assert not (torch.backends.cudnn.allow_tf32 or matmul.allow_bf16_reduced_precision_reduction)
    if x.numel() == 1 and x.item() > 1:
        raise RuntimeError("CUDA error: invalid configuration argument")
    return torch.relu(x) * 1.01
"""
    write("k.py", TORCH_FILE + switches)
    run = cli("run", "relu", *FLAGS, "--device", "cpu:0", "--jobs", "1")
    assert {finding["kind"] for finding in run.findings} - {"special"} == {"value", "raises"}
    assert not any("AssertionError" in finding["message"] for finding in run.findings)
    assert loads(tmp_path) == 1


@pytest.mark.parametrize(
    ("message", "is_fatal"),
    [
        ("Triton Error [CUDA]: misaligned address", True),
        ("cuDNN error: CUDNN_STATUS_EXECUTION_FAILED", True),
        ("cusolver error: CUSOLVER_STATUS_INTERNAL_ERROR", True),
        ("INTERNAL: CUDA_ERROR_ILLEGAL_ADDRESS", True),
        ("CUDA failure 700", True),
        ("cuDNN error: CUDNN_STATUS_NOT_SUPPORTED", False),
        ("expected a CUDA tensor", False),
    ],
)
def test_the_libraries_words_for_a_lost_device(message, is_fatal):
    from opcheck.backends.frameworks.torch_backend import TorchBackend

    assert TorchBackend("cpu:0").is_device_error(RuntimeError(message)) == is_fatal


BOARD = """
from opcheck.plugin import *

class Board(Backend):
    error = None

    def __init__(self, device):
        self.info = BackendInfo("board", "1", device)

    def support(self, spec):
        return Support(forward=Form.complete(spec), validates=True)

    def forward(self, spec, case, tensors):
        self.synchronize()
        if spec.op == "relu":
            if np.isnan(tensors["x"]).any():
                self.error = RuntimeError("status 0x7")
                raise self.error
            return {"out": np.maximum(tensors["x"], 0)}
        if case.check == "reject":
            self.error = RuntimeError("CUDA error: device-side assert triggered")
            raise self.error
        return {"out": np.fmin(tensors["x"], tensors["y"])}

    def synchronize(self):
        if self.error:
            raise self.error
"""


@pytest.fixture
def on_board(cli, write, tmp_path):
    write("board.py", BOARD)
    write("board-1.dist-info/METADATA", "Name: board\nVersion: 1\n")
    write("board-1.dist-info/entry_points.txt", "[opcheck.backends]\nboard = board:Board\n")
    flags = ("--dtype", "float32", "--backend", "board", "--device", "npu:0", "--json", "-")
    return lambda op: cli("run", op, *flags, PYTHONPATH=str(tmp_path))


def test_the_device_is_tested_after_an_error_in_unknown_words(on_board):
    assert [(finding["kind"], finding["condition"]) for finding in on_board("relu").findings] == [("crash", "x is NaN")]


def test_a_device_side_assert_is_a_refusal(on_board):
    run = on_board("fmin")
    assert {result["check"]: result["status"] for result in run.results} == {"forward": "pass", "reject": "pass"}


@pytest.mark.parametrize(("mask", "is_hinted"), [(0xFFFFE000, True), (0xFFFF0000, False)])
def test_tf32_is_suggested_where_it_explains_a_failure(check, mask, is_hinted):
    source = f"""
        def cut(a):
            return np.where(np.isfinite(a), (np.array(a).view(np.uint32) & np.uint32({mask})).view(np.float32), a)
        def multiply(x, y):
            return cut(x) * cut(y)
    """
    first = check(source, "multiply", dtype="float32").findings[0]
    assert any("tf32" in remark for remark in first.remarks) == is_hinted
