"""Optimisers, losses, normalisations and recurrent layers: right on real frameworks, and wrong as people write them."""

import json
import re
import subprocess
import sys

import pytest
from conftest import check_backend

from opcheck.cases.limits import Imposed
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue

CATALOGUE = Catalogue()

# The ops whose calls are computed, and which test_calls.py therefore does not reach.
COMPUTED = [
    *(("torch", op, "forward") for op in ("adamw", "fused_adamw", "momentum", "fused_sgd")),
    *(("torch", op, "forward") for op in ("batch_norm_training", "local_response_norm", "normalize")),
    *(("torch", op, check) for op in ("rnn", "gru", "lstm") for check in ("forward", "grad")),
    *(("onnxruntime", op, "forward") for op in ("batch_norm_training", "normalize", "rnn", "gru", "lstm")),
]


@pytest.mark.parametrize(("backend", "op", "check"), COMPUTED)
def test_a_framework_agrees_on_dense_ordinary_input(kernel_for, backend, op, check):
    """torch's fused optimisers ignore strides, and the norms' squares overflow: docs/findings/training.md."""
    limits = {"contiguous": True, "range": [-100, 100], "max_length": 40}
    unit = Unit(CATALOGUE.get(op), check, "float32", imposed=Imposed(limits))
    result = run_unit(unit, kernel_for(backend), Settings(cases=6 if check == "grad" else 24, shrink=False))
    assert (result.status, result.error) == ("pass", None), result.findings
    assert result.cases >= 3


ADAMW = """
def adamw_(param, grad, moment1, moment2, learning_rate, beta1, beta2, epsilon, weight_decay, step):
    g, p = grad.astype(np.float64), param.astype(np.float64)
    m = beta1 * moment1.astype(np.float64) + (1 - beta1) * g
    v = beta2 * moment2.astype(np.float64) + (1 - beta2) * g * g
    update = m / (1 - beta1**step) / (np.sqrt(v / (1 - beta2**step)) + epsilon)
    param[...], moment1[...], moment2[...] = p * (1 - learning_rate * weight_decay) - learning_rate * update, m, v
"""
ADDCDIV = """
def foreach_addcdiv_(x, y, z, scalars):
    for place, (a, b, c) in enumerate(zip(x, y, z)):
        a[...] = a + scalars[place % len(scalars)] * b.astype(np.float64) / c
"""
BATCH_NORM = """
def batch_norm_training_(x, running_mean, running_var, momentum, epsilon, unbiased):
    axes, wide = (0, *range(2, x.ndim)), x.astype(np.float64)
    mean, variance = wide.mean(axes, keepdims=True), wide.var(axes, keepdims=True)
    if running_mean is not None:
        running_mean[...] = momentum * running_mean.astype(np.float64) + (1 - momentum) * mean.ravel()
        running_var[...] = momentum * running_var.astype(np.float64) + (1 - momentum) * wide.var(axes, ddof=unbiased)
    return ((wide - mean) / np.sqrt(variance + epsilon)).astype(x.dtype)
"""
NLL = """
def nll_loss(input, label, weight, ignore_index, reduction):
    axis, counted = min(input.ndim - 1, 1), label != ignore_index
    classes = label * counted
    weights = np.where(counted, 1.0 if weight is None else weight[classes].astype(np.float64), 0)
    picked = np.take_along_axis(input, np.expand_dims(classes, axis), axis).squeeze(axis)
    losses = np.where(counted, -weights * picked, 0)
    divisor = weights.sum() if reduction == "mean" else 1
    return np.asarray(losses if reduction == "none" else losses.sum() / divisor, input.dtype)
"""
LOGITS = """
def binary_cross_entropy_with_logits(input, label, pos_weight, reduction):
    x, y, gain = input.astype(np.float64), label.astype(np.float64), 1 if pos_weight is None else pos_weight
    losses = gain * y * np.logaddexp(0, -x) + (1 - y) * np.logaddexp(0, x)
    divisor = losses.size if reduction == "mean" else 1
    return np.asarray(losses if reduction == "none" else losses.sum() / divisor, input.dtype)
"""
GRU = """
from scipy.special import expit

def gru(x, weight_ih, weight_hh, bias):
    wide, hidden = np.float64, weight_hh.shape[2]
    b_ih, b_hh = np.zeros((2, 1)) if bias is None else bias.astype(wide).reshape(2, -1)
    h, out = np.zeros((x.shape[1], hidden)), []
    for row in x.astype(wide):
        xz, xr, xn = np.split(row @ weight_ih[0].T + b_ih, 3, 1)
        hz, hr, hn = np.split(h @ weight_hh[0].T + b_hh, 3, 1)
        z = expit(xz + hz)
        out.append(h := (1 - z) * np.tanh(xn + expit(xr + hr) * hn) + z * h)
    return np.array(out, x.dtype)[:, None], h[None].astype(x.dtype)
"""
BCE = "binary_cross_entropy_with_logits"
RIGHT = {
    "adamw": ADAMW,
    "foreach_addcdiv": ADDCDIV,
    "batch_norm_training": BATCH_NORM,
    "nll_loss": NLL,
    BCE: LOGITS,
    "gru": GRU,
}
MISTAKES = {
    "epsilon before the correction": ("adamw", "+ epsilon", "+ epsilon / (1 - beta2**step) ** 0.5"),
    "steps counted from 0": ("adamw", "beta1**step", "beta1 ** (step + 1)"),
    "a decay without the learning rate": ("adamw", "learning_rate * weight_decay", "weight_decay"),
    "a moment that is not stored": ("adamw", "update, m, v", "update, m, moment2"),
    "the first scalar for all": ("foreach_addcdiv", "place % len(scalars)", "0"),
    "the last member skipped": ("foreach_addcdiv", "zip(x, y, z)", "zip(x[:4], y, z)"),
    "the other library's momentum": ("batch_norm_training", "    axes,", "    momentum = 1 - momentum\n    axes,"),
    "a biased running variance": ("batch_norm_training", "ddof=unbiased", "ddof=0"),
    "a mean over rows, not weights": ("nll_loss", "weights.sum()", "counted.sum()"),
    "the logarithm of a sigmoid": (BCE, "np.logaddexp(0, x)", "-np.log(1 - 1 / (1 + np.exp(-input)))"),
    "pos_weight on both terms": (BCE, "+ (1 - y)", "+ gain * (1 - y)"),
    "the update gate reversed": ("gru", "z = expit(xz + hz)", "z = 1 - expit(xz + hz)"),
    "a bias outside the reset gate": ("gru", "* hn", "* (hn - b_hh[-hidden:]) + b_hh[-hidden:]"),
}


@pytest.mark.parametrize("op", RIGHT)
def test_a_right_kernel_passes_and_one_that_is_3_percent_off_fails_in_bfloat16(check, op):
    assert [one.status for one in check(RIGHT[op], op, dtype=("float32", "bfloat16"), cases=40)] == ["pass"] * 2
    name = RIGHT[op].partition("def ")[2].partition("(")[0]
    spoilt = f"""
import functools
right = {name}

@functools.wraps(right)
def {name}(*tensors, **named):
    result = right(*tensors, **named)
    first = tensors[0] if result is None else result
    first = first[0] if isinstance(first, list | tuple) else first
    first[...] = first.astype(np.float64) * 1.03
    return result

__all__ = ["{name}"]
"""
    assert check(RIGHT[op] + spoilt, op, dtype="bfloat16", cases=60, shrink=False).status == "fail"


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_wrong_kernel_fails_on_ordinary_input(check, mistake):
    op, old, new = MISTAKES[mistake]
    assert old in RIGHT[op]
    result = check(RIGHT[op].replace(old, new), op, cases=60, shrink=False, limits={"range": [-50, 50]})
    assert result.status == "fail"


def test_a_recurrent_layer_must_not_drop_a_nan(check):
    result = check(
        GRU.replace("in x.astype(wide)", "in np.where(np.isnan(x), 0, x).astype(wide)"), "gru", cases=60, shrink=False
    )
    assert {finding.kind for finding in result.findings} == {"special"}


STANDARDISED = """
import torch

FRAMEWORK = "torch"

def mean_variance_norm(x, axis, epsilon):
    deviation, mean = torch.std_mean(x.double(), axis or None, correction=0, keepdim=True)
    return ((x.double() - mean) / (deviation + epsilon)).to(x.dtype)
"""


@pytest.mark.long
@pytest.mark.parametrize("which", ["forward", "grad"])
def test_mean_variance_norm_agrees_with_torch(write, which):
    results = check_backend(
        write("kernel.py", STANDARDISED), "mean_variance_norm", which, ("float32", "bfloat16"), cases=40
    )
    assert [result.status for result in results] == ["pass"] * 2


WATCHED = """
import json
import torch
import opcheck

if __name__ == "__main__":
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(6, 8), torch.nn.BatchNorm1d(8), torch.nn.Linear(8, 3))
    optimisers = [torch.optim.AdamW(model.parameters(), **{form: True}) for form in ("foreach", "fused")]
    with opcheck.watch() as report:
        for optimiser in optimisers * 2:
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(model(torch.randn(5, 6)), torch.arange(5) % 3).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 0.5, foreach=True)
            optimiser.step()
    print(json.dumps(report.to_json()))
"""


def test_a_watched_training_step_is_judged_by_specs(write):
    done = subprocess.run([sys.executable, write("train.py", WATCHED)], capture_output=True, text=True, check=True)
    report = json.loads(done.stdout)
    assert {result["status"] for result in report["results"]} == {"pass"}
    ours = [one for one in report["results"] if re.search("foreach|fused|(batch_norm|loss_forward)[.]", one["call"])]
    assert {one["oracle"] for one in ours} == {"spec"}
    foreach = {f"foreach_{name}" for name in ("add", "mul", "div", "lerp", "sqrt", "addcmul", "addcdiv", "norm")}
    assert {one["op"] for one in ours} == foreach | {"fused_adamw", "batch_norm_training", "nll_loss"}
