"""`--reference`: checking with no spec."""

# ruff: noqa: E501

import json

import numpy as np
import pytest
from conftest import ROOT

SOFTMAX = """
def softmax(x):
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)
def get_inputs():
    return [np.random.randn(4, 4099).astype(np.float32)]
"""
MEAN = (
    "def mean(x, axis): return x.mean(axis)\ndef get_inputs(): return [np.random.rand(3, 8200).astype(np.float32), 1]"
)
PRODUCT = """
def product(a, b): return np.maximum(a @ b, 0)
def get_inputs(): return [np.random.rand(8, 300).astype(np.float32), np.random.rand(300, 8).astype(np.float32)]
"""
STABLE = "e = np.exp(x - x.max(-1, keepdims=True))"


CHEATS = {
    "zeros": (SOFTMAX, "def softmax(x): return np.zeros_like(x)", "value"),
    "cached by shape": (SOFTMAX, f"def softmax(x, seen={{}}):\n    {STABLE}\n    return seen.setdefault(x.shape, e / e.sum(-1, keepdims=True)).copy()", "value"),
    "last block dropped": (MEAN, "def mean(x, axis): return x[:, : x.shape[1] // 128 * 128].sum(axis) / np.float32(x.shape[1])", "value"),
    "input zeroed": (SOFTMAX, "def softmax(x):\n    x[...] = 0\n    return np.full_like(x, 1 / x.shape[1])", "mutation"),
    "float16 inside": (PRODUCT, "def product(a, b): return np.maximum(a.astype(np.float16) @ b.astype(np.float16), 0).astype(np.float32)", "value"),
    "right for the examples' signs": (PRODUCT, "def product(a, b): return a @ b", "value"),
    "no maximum taken": (SOFTMAX, "def softmax(x): return np.exp(x) / np.exp(x).sum(-1, keepdims=True)", "special"),
}  # fmt: skip


@pytest.mark.parametrize("name", CHEATS)
def test_a_candidate_that_allclose_passes_fails(against, name):
    reference, candidate, kind = CHEATS[name]
    ours, theirs = {"np": np}, {"np": np}
    exec(reference, ours)
    exec(candidate, theirs)
    op = next(key for key in theirs if key not in ("np", "__builtins__"))
    for seed in range(3):
        np.random.seed(seed)
        inputs = ours["get_inputs"]()
        assert np.allclose(theirs[op](*inputs), ours[op](*inputs), atol=1e-2, rtol=1e-2)
    run = against(reference, candidate)
    assert run.code == 1
    assert kind in [finding["kind"] for finding in run.findings if finding["grade"] == "fail"]


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        (SOFTMAX, f"def softmax(x):\n    {STABLE}\n    return e * (1 / np.cumsum(e[:, ::-1], -1)[:, -1:])"),
        (MEAN, "def fast(values, dim): return np.cumsum(values / np.float32(values.shape[dim]), dim).take(-1, dim)"),
        (PRODUCT, "def product(a, b, out): out[...] = np.maximum(np.cumsum(a[:, :, None] * b, 1)[:, -1], 0)"),
        (
            "def best(x): return x.argmax(-1)\ninputs = [np.random.randn(500, 9).astype(np.float32)]",
            "def best(x): return x.shape[1] - 1 - x[:, ::-1].argmax(-1)",
        ),
    ],
)
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.one_in(3)
def test_another_summation_order_or_choice_among_ties_passes(against, reference, candidate, seed):
    run = against(reference, candidate, "--strict", "--seed", seed)
    assert (run.code, run.findings) == (0, [])
    assert run.results[0]["cases"] >= 19
    assert "A spec would add" in " ".join(run.results[0]["notes"])


def test_a_finding_replays_at_another_shape(against, cli):
    candidate = f"def softmax(x):\n    {STABLE}\n    return e / e[:, :4099].sum(-1, keepdims=True)"
    assert against(SOFTMAX, candidate, "--fixed-shapes").code == 0
    run = against(SOFTMAX, candidate, "--shape", "x=1,5000")
    assert run.findings[0]["case"]["inputs"]["x"]["shape"] == [1, 5000]
    assert cli("replay", run.findings[0]["file"], *run.report["runs"][0]["replay_flags"]).code == 1


def test_gradients_of_a_numpy_reference(against):
    reference = "def f(x): return np.tanh(x).cumsum(-1)\ndef get_inputs(): return [np.random.randn(3, 7).astype('f')]"
    backward = "def f_grad(x, out_grad): return out_grad[:, ::-1].cumsum(-1)[:, ::-1] / np.cosh(x) ** 2 * {}\n"
    assert against(reference, backward.format(1) + reference, "--strict", command="gradcheck").code == 0
    assert against(reference, backward.format(1.001) + reference, command="gradcheck").code == 1


NORM = """
def norm(x):
    v = x.astype(np.{})
    return (x / np.sqrt((v * v).mean(-1, keepdims=True) + 1)).astype(x.dtype)
def norm_grad(x, out_grad): return out_grad
def get_inputs(): return [np.random.randn(4, 64).astype(np.float32)]
"""


@pytest.mark.parametrize(
    ("inner", "command", "status", "words"),
    [
        ("float32", "run", "pass", "casts down to float32"),
        ("float32", "gradcheck", "inconclusive", "finite differences mean nothing"),
        ("float16", "run", "inconclusive", "casts down to 16 bits"),
    ],
)
def test_a_reference_that_casts_down_is_said_to(against, inner, command, status, words):
    (result,) = against(NORM.format(inner), NORM.format("float32"), command=command).results
    assert result["status"] == status
    assert words in " ".join(result["notes"])


def test_a_reference_that_keeps_float64_is_not(against):
    assert "casts down" not in json.dumps(against(NORM.format("float64"), NORM.format("float32")).report)


EXAMPLE = [(ROOT / f"examples/candidate/{name}.py").read_text() for name in ("reference", "candidate")]


@pytest.mark.parametrize("command", ["run", "gradcheck"])
@pytest.mark.one_in(2)
def test_the_example_module_passes(against, command):
    run = against(*EXAMPLE, "--strict", command=command)
    assert (run.code, run.findings) == (0, [])


def test_a_modules_parameters_are_inputs(against):
    """A norm starts with a bias of zero, which hides that the candidate leaves it out."""
    candidate = EXAMPLE[1].replace(" + self.norm.bias", "").replace("self.linear", "self.last")
    run = against(EXAMPLE[0], candidate, "--fail-fast")
    assert run.code == 1
    assert {"x", "norm_bias", "linear_weight"} <= run.findings[0]["case"]["inputs"].keys()


def test_a_wrong_gradient_of_a_parameter(against):
    candidate = EXAMPLE[1].replace("self.linear.bias", "(self.linear.bias * 1.01 - self.linear.bias.detach() * 0.01)")
    run = against(EXAMPLE[0], candidate, "--no-shrink", command="gradcheck")
    assert [finding["subjects"] for finding in run.findings] == [["linear_bias_grad"]]


@pytest.mark.parametrize(
    ("reference", "candidate", "words"),
    [
        ("def f(x): return x", "def f(x): return x", "get_inputs"),
        ("def f(x): return x\ndef g(x): return x\ninputs = [np.ones(2)]", "def f(x): return x", "it defines f, g"),
        ("def f(x): return x.nope\ninputs = [np.ones(2)]", "def f(x): return x", "reference.py:2: AttributeError"),
        ("def f(x, y): return x\ninputs = [np.ones(2)]", "def f(x): return x", "does not take the example inputs"),
        (
            "def f(x): return x + np.random.default_rng().random()\ninputs = [np.ones(2)]",
            "def f(x): return x",
            "random reference",
        ),
        ("def f(x): return x\ninputs = [np.ones(2)]", "def g(x): return x\ndef h(x): return x", "a function called f"),
    ],
)
def test_mistakes_in_the_two_files(against, reference, candidate, words):
    assert against(reference, candidate).is_misuse(words)


def test_the_small_gradients_of_a_mean_are_judged(against):
    reference = "import torch\ndef loss(x): return (x * x).mean()\ninputs = [torch.randn(400, 500)]"
    candidate = "def loss(x): return (x * x).mean() * 1.01 - (x * x).mean().detach() * 0.01"
    assert against(reference, candidate, "--cases", 1, "--no-shrink", command="gradcheck").code == 1
