"""torch references as people write them: huge, random, in place, in float8; and what the report says of a candidate."""

# ruff: noqa: E501

import subprocess
import sysconfig

import pytest

HUGE = """
import torch
rows, width = 2**20, 3 * 2**17
def f(x): return torch.softmax(x, 1)
def get_inputs(): return [torch.rand(rows, width)]
"""
SOFTMAX = "def f(x):\n    e = (x - x.amax(1, keepdim=True)).exp()\n    return e / e{}.sum(1, keepdim=True)"
BLOCK = """
import torch
from torch import nn
class {name}(nn.Module):
    def __init__(self, channels, width, kernel_size, groups):
        super().__init__()
        self.conv = nn.Conv2d(channels, width, kernel_size, padding={padding})
        self.norm = nn.BatchNorm2d(width, eps={eps})
        self.last = nn.GroupNorm(groups, width)
    def forward(self, x): {forward}
batch, channels, width, side = 512, 64, 128, 1024
def get_inputs(): return [torch.rand(batch, channels, side, side)]
def get_init_inputs(): return [channels, width, 3, 2]
"""
USUAL = {"padding": "kernel_size // 2", "eps": 1e-5, "forward": "return self.last(self.norm(self.conv(x)))"}
UNFOLDED = """
        columns = nn.functional.unfold(x, self.conv.kernel_size, padding=self.conv.padding)
        y = (self.conv.weight.flatten(1)[:, :, None] * columns[:, None]).flip(2).sum(2) + self.conv.bias[:, None]
        mean = y.mean((0, 2), keepdim=True)
        scale = self.norm.weight[:, None] / (((y - mean) ** 2).mean((0, 2), keepdim=True) + 1e-5).sqrt()
        rows = x.shape[2] + 2 * self.conv.padding[0] - self.conv.kernel_size[0] + 1
        return self.last((y * scale + (self.norm.bias[:, None] - mean * scale)).unflatten(2, (rows, -1)))"""


def block(name="ModelNew", **changes):
    return BLOCK.format(name=name, **USUAL | changes)


def notes(run):
    return " ".join(run.results[0]["notes"])


def test_a_problem_of_terabytes_is_scaled_down_and_says_so(against):
    run = against(HUGE, SOFTMAX.format(""), "--strict")
    assert run.code == 0
    assert "the example's own size, x [1048576, 393216], was not run" in notes(run)


def test_each_axis_still_gets_the_examples_own_length(against):
    assert against(HUGE, SOFTMAX.format("[:, : 2**18]"), "--no-shrink").code == 1


def test_a_mistake_in_the_code_is_no_refusal_of_the_smaller_size(against):
    assert [finding["kind"] for finding in against(HUGE, "def f(x): return x.sofmax(1)").findings] == ["raises"]


def test_declining_the_examples_own_length_is_no_pass(against):
    run = against(HUGE, SOFTMAX.format("").replace("\n", "\n    assert x.shape[1] <= 2**17\n", 1))
    assert (run.code, "declines the example's own x.shape[1] of 393216" in notes(run)) == (5, True)


@pytest.mark.long
def test_the_examples_own_size_is_judged_on_a_sample_of_rows(against, cli):
    late_rows = SOFTMAX.format("").replace(
        "    return", "    e[2**14 + 7 :, 0] *= 1 + (x.shape[1] == 1024)\n    return"
    )
    run = against(HUGE, late_rows, "--set", "rows=20000", "--set", "width=1024")
    assert run.code == 1
    assert run.findings[0]["case"]["inputs"]["x"]["shape"] == [2**14 + 8, 1024]
    assert cli("replay", run.findings[0]["file"], *run.report["runs"][0]["replay_flags"]).code == 1


def test_a_convolution_and_batch_norm_in_another_order_pass(against):
    run = against(block("Model"), block(forward=UNFOLDED), "--strict", "--cases", 60)
    assert (run.code, run.findings) == (0, [])


def test_a_fixed_constructor_argument_is_found(against):
    (finding, *_) = against(block("Model"), block(padding=1), "--fail-fast").findings
    assert "kernel_size is not 3" in finding["condition"]


def test_a_failing_module_shows_its_first_diverging_submodule_and_no_weights(against):
    run = against(block("Model"), block(eps=0.1))
    text = " ".join(run.err.split())
    assert "the first submodule that diverges is norm; its input still agrees" in text
    assert "6 parameters, in the case file" in text
    assert "conv_weight" not in text
    assert [finding["condition"] for finding in run.findings] == [None]


RANDOM = "import torch\ndef f(x): return x * torch.randn(x.shape) + {}\ninputs = [torch.randn(4, 5)]"
FLOAT8 = "import torch\ndef f(x, w, s): return {}\ndef get_inputs(): return [torch.randn(8, 64).to(torch.float8_e4m3fn), torch.randn(64, 4).to(torch.float8_e4m3fn), torch.rand(4)]"
QUANTISE = (
    "import torch\ndef f(x): return (x {}).clamp(-448, 448).to(torch.float8_e4m3fn)\ninputs = [torch.randn(64, 64)]"
)
IN_PLACE = (
    "import torch\ndef f(x, residual):\n    {}\n    return (x + 1) * 2\ninputs = [torch.randn(4, 5), torch.randn(4, 5)]"
)
LOSS = "import torch\ndef f(logits, labels): return {}\ndef get_inputs(): return [torch.randn(8, 10), torch.randint(0, 10, (8,))]"
PICKED = "-logits.log_softmax(1).gather(1, labels.clamp(0)[:, None])[:, 0]"
ATTENTION = (
    "import torch\nn = 8\ndef f(q, k, v): return {}\ndef get_inputs(): return [torch.rand(1, 1, n, 4) for _ in 'qkv']"
)
MASK = "import torch\nn, most = 6, 64\ndef f(x, most): return {}\ndef get_inputs(): return [torch.rand(n, n), most]"
GELU = "import torch\ndef f(x): return {}\ninputs = [torch.randn(32, 256)]"
PAIRS = {
    "random": (RANDOM, "0", "0 * x", "1e-3"),
    "float8 inputs": (FLOAT8, "x.float() @ w.float() * s", "(x.float()[:, :, None] * (w.float() * s)).flip(1).sum(1)", "(x.bfloat16() @ w.bfloat16()).float() * s"),
    "a float8 result": (QUANTISE, "/ 0.3", "* (1 / 0.3)", "/ 0.31"),
    "a second result in place": (IN_PLACE, "residual += x", "residual.copy_(x + residual)", "pass"),
    "the ignored label": (LOSS, "torch.nn.functional.cross_entropy(logits, labels)", f"({PICKED})[labels >= 0].mean()", f"({PICKED} * (labels >= 0)).mean()"),
    "an infinite query": (ATTENTION, "torch.nn.functional.scaled_dot_product_attention(q, k, v)", "(q @ k.mT * q.shape[3] ** -0.5).softmax(3) @ v", "(q @ k.mT / 2).softmax(3) @ v"),
    "a size that broadcasts": (MASK, "x.masked_fill(torch.ones(most, most).tril()[: len(x), : len(x)] == 0, 0)", "x.tril()", "x.tril(-1)"),
    "float64 cancels": (GELU, "torch.nn.functional.gelu(x, approximate='tanh')", "x * torch.sigmoid(1.5957691216057308 * (x + 0.044715 * x**3))", "x * torch.sigmoid(1.702 * x)"),
}  # fmt: skip


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.one_in(3)
def test_a_right_and_a_wrong_candidate_are_told_apart(cli, write, name):
    template, *bodies = PAIRS[name]
    files = [
        write(f"{role}.py", template.format(body)) for role, body in zip(("ref", "right", "wrong"), bodies, strict=True)
    ]
    run = cli("candidates", "--jobs", 1, "--no-shrink", "--reference", *files)
    assert [line["status"] for line in run.lines] == ["pass", "fail"], run.out + run.err


@pytest.mark.long
def test_a_module_whose_only_input_is_indices(cli, write):
    embedding = """
        import torch
        vocabulary = 50257
        class Model(torch.nn.Module):
            def __init__(self, words):
                super().__init__()
                self.table = torch.nn.Embedding(words, 8)
            def forward(self, ids): return self.table({})
        def get_inputs(): return [torch.randint(0, vocabulary, (512, 4096))]
        def get_init_inputs(): return [vocabulary]
    """
    files = write("ref.py", embedding.format("ids")), write("short.py", embedding.format("ids % 2**15"))
    run = cli("candidates", "--jobs", 1, "--no-shrink", "--reference", files[0], files[1])
    assert [line["status"] for line in run.lines] == ["fail"]
    assert cli("gradcheck", "--cases", 3, "--reference", files[0], "--backend", files[0]).code == 0


def test_a_candidate_with_random_numbers_of_its_own_is_not_compared(against):
    run = against(RANDOM.format(0), RANDOM.format("0 * torch.rand(1)"), "--cases", 3)
    assert (run.code, "other random numbers" in notes(run)) == (5, True)


EXTENSION = """
#include <Python.h>
static PyObject *launch(PyObject *self, PyObject *x) { return Py_NewRef(x); }
static PyMethodDef methods[] = {{"launch", launch, METH_O, 0}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fused", 0, -1, methods};
PyMODINIT_FUNC PyInit_fused(void) { return PyModule_Create(&module); }
"""


def test_the_report_says_what_ran(cli, write, tmp_path):
    command = [
        "cc",
        "-shared",
        "-fPIC",
        f"-I{sysconfig.get_path('include')}",
        write("fused.c", EXTENSION),
        "-o",
        "fused.so",
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    write("ref.py", "import torch\ndef f(x): return x.softmax(1)\ninputs = [torch.randn(4, 5)]")
    write("idle.py", "import fused\ndef f(x): return fused.launch(x) if x.is_cuda else x.softmax(1)")
    write("busy.py", "import fused\n" + SOFTMAX.format("").replace("return e", "return fused.launch(e)"))
    idle, busy = cli("candidates", "--cases", 2, "--reference", "ref.py", "idle.py", "busy.py").lines
    assert idle["ran"] == {"launched": [], "not_launched": ["fused"], "aten": ["aten._softmax"], "fell_back": True}
    assert idle["notes"] == [
        "the candidate never launched fused",
        "the candidate calls all of the reference's own ATen ops: _softmax",
    ]
    assert (busy["ran"]["launched"], busy["ran"]["fell_back"], busy["notes"]) == (["fused"], False, [])
