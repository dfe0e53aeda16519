"""`replay --script` for the cases that `--reference` finds."""

# ruff: noqa: E501

import pytest
from test_scripts import run

TORCH = "import torch\nfrom torch import nn\n"
LAYER = """
channels = 4096
sizes = (channels, 6)
class Model(nn.Module):
    def __init__(self, inputs, outputs, slope=0.5):
        super().__init__()
        self.linear, self.norm, self.slope = nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), slope
    def forward(self, x):
        return nn.functional.leaky_relu(self.norm(self.linear(x)), self.slope)
def get_inputs():
    return [torch.rand(8, channels)]
def get_init_inputs():
    return list(sizes)
"""
RENAMED = """
class ModelNew(nn.Module):
    def __init__(self, inputs, outputs, slope=0.5):
        super().__init__()
        self.first, self.second, self.slope = nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), slope
    def forward(self, x):
        y = self.second(self.first(x))
        return torch.where(y > 0, y, y * {})
"""
SOFTMAX = "def softmax(x, dim): return x.softmax(dim)\ndef get_inputs(): return [torch.rand(4, 8), 1]\n"
SQUARE = "def square(x): return x * x\ndef get_inputs(): return [np.ones((4, 8), np.float32)]\n"
DOUBLE = "def double(x): return x + x\ndef get_inputs(): return [torch.rand(4, 8)]\n"
STORE = "def store(cache, x): cache[0] = x\ndef get_inputs(): return [torch.rand(3, 8), torch.rand(8)]\n"
CACHED = """
seen = {}
def double(x):
    return seen.setdefault((id(x), x.data_ptr()), (x, x + x))[1].clone()
"""
BACKWARD = """
class Double(torch.autograd.Function):
    forward = staticmethod(lambda context, x: x + x)
    backward = staticmethod(lambda context, grad: {} * grad)
double = Double.apply
"""
# name: (the command and its flags, the reference, a wrong candidate, a right one)
PAIRS = {
    "a constructor argument": ("run --set channels=5", TORCH + LAYER, TORCH + RENAMED.format(0.5), TORCH + RENAMED.format("self.slope")),
    "a constant": ("run", TORCH + SOFTMAX, "def softmax(x, dim): return x.softmax(1)", "def softmax(x, dim): return x.softmax(dim)"),
    "a buffer, in NumPy": ("run", SQUARE, "def kernel(x, out): out[:, :4] = (x * x)[:, :4]", "def kernel(x, out): out[...] = x * x"),
    "a store": ("run", TORCH + STORE, "def store(cache, x): cache[:] = x", "def store(cache, x): cache[0].copy_(x)"),
    "an old address": ("run", TORCH + DOUBLE, CACHED, "def double(x): return 2 * x"),
    "a gradient": ("gradcheck", TORCH + DOUBLE, TORCH + BACKWARD.format(3), TORCH + BACKWARD.format(2)),
}  # fmt: skip


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.one_in(6)
def test_a_script_fails_until_the_candidate_is_mended(cli, write, name):
    line, reference, wrong, right = PAIRS[name]
    command, *flags = *line.split(), "--reference", write("1_problem.py", reference), "--backend", write("k.py", wrong)
    finding, *_ = cli(command, *flags, "--jobs", 1, "--fail-fast", "--json", "-").findings
    printed = cli("replay", finding["file"], *flags, "--script")
    assert (printed.code, printed.err) == (0, "")
    done = run(printed.out)
    assert (done.returncode, done.stderr) == (1, "")
    assert "WRONG" in done.stdout
    write("k.py", right)
    done = run(printed.out)
    assert (done.returncode, done.stdout[-3:]) == (0, "OK\n"), done.stdout + done.stderr
