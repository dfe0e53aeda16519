"""Reductions, normalisations and network layers: references against torch, and kernels as people write them."""

import numpy as np
import pytest
from conftest import TIMEOUT, result_of

from opcheck.backends.choice import BackendChoice
from opcheck.cases.case import Case
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Form, Support
from opcheck.engine.kernel import Kernel
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.spec.catalogue import Catalogue

OPS = [
    *("mean", "max", "min", "prod", "all", "any", "var", "logsumexp", "frobenius_norm", "p_norm", "bmm", "dot"),
    *("rms_norm", "layer_norm", "group_norm", "batch_norm", "cross_entropy", "swiglu"),
    *("rotary_embedding", "stft"),
]


@pytest.fixture(scope="module")
def in_torch():
    import torch

    from opcheck.backends.frameworks.aten import Aten
    from opcheck.backends.frameworks.framework import OpBinding

    others = {"swiglu": OpBinding(lambda x, y: torch.nn.functional.silu(x) * y)}

    def compute(spec, case):
        tensors = {key: torch.from_numpy(array) for key, array in case.inputs.items()}
        return (others.get(spec.op) or Aten().bind(spec)).call(spec, case, tensors, inplace=False)["out"].numpy()

    return compute


@pytest.mark.parametrize("op", OPS)
def test_the_reference_agrees_with_torch(op, in_torch):
    spec = Catalogue(()).get(op)
    generator = Generator(spec, Support(Form.complete(spec)), "forward", "float64", 0)
    cases = [case for _ in range(16) if (case := generator.case(CaseDesign(Style(), ("ordinary",))))]
    assert len(cases) > 8
    for case in cases:
        out = Evaluation(Reference(spec), Support(), case).outputs["out"]
        np.testing.assert_allclose(out.astype(np.complex128), in_torch(spec, case), rtol=1e-10, atol=1e-12)


def changed(source, old, new):
    assert old in source
    return source.replace(old, new)


WELFORD = """
def var(x):
    mean = squares = x.dtype.type(0)
    for count, value in enumerate(x.ravel(), 1):
        delta = value - mean
        mean = mean + delta / count
        squares = squares + delta * (value - mean)
    return np.asarray(squares / max(x.size - 1, 0))
"""
ONE_PASS = "def var(x): return np.asarray((np.sum(x * x) - np.sum(x) ** 2 / x.size) / max(x.size - 1, 0))"
SAVED_LOGSUMEXP = """
def logsumexp(x, axis):
    wide = x.astype(np.result_type(x, np.float32))
    top = np.nan_to_num(wide.max(axis or None, keepdims=True, initial=-np.inf), posinf=0, neginf=0)
    return (np.log(np.exp(wide - top).sum(axis or None)) + top.squeeze(axis or None)).astype(x.dtype)

def logsumexp_grad(x, out, out_grad, axis):
    return np.asarray(np.expand_dims(out_grad, axis) * np.exp(x - np.expand_dims(out, axis)))
"""
FOLDED_LAYER_NORM = """
def layer_norm(x, weight, bias):
    mean = x.sum(-1, keepdims=True) / x.shape[-1]
    variance = ((x - mean) ** 2).sum(-1, keepdims=True) / x.shape[-1]
    factor = 1 / np.sqrt(variance + 1e-5) * (1 if weight is None else weight)
    return x * factor + ((0 if bias is None else bias) - mean * factor)
"""
FLASH = """
def scored(q, k, mask, causal):
    scaled = (q.astype("f") * q.shape[3] ** -0.5).astype(q.dtype)
    seen = (True if mask is None else mask) & (np.tri(q.shape[2], dtype=bool) if causal else True)
    return np.where(seen, scaled.astype("f") @ k.astype("f").mT, -np.inf)

def attention(q, k, v, mask, causal):
    scores, top, total, out = scored(q, k, mask, causal), np.float32(-np.inf), 0, 0
    for keys in np.array_split(np.arange(k.shape[2]), min(k.shape[2], 3)):
        higher = np.maximum(top, scores[..., keys].max(3, keepdims=True))
        shift = np.where(higher == -np.inf, 0, higher)
        weights, decay = np.exp(scores[..., keys] - shift), np.exp(top - shift)
        out = out * decay + weights.astype(q.dtype).astype("f") @ v[:, :, keys].astype("f")
        top, total = higher, total * decay + weights.sum(3, keepdims=True)
    return (out / total).astype(q.dtype), (top + np.log(total))[..., 0]

def attention_grad(q, k, v, mask, out, lse, out_grad, causal):
    weights, dtype = np.exp(scored(q, k, mask, causal) - lse[..., None]), q.dtype
    q, k, v, out, out_grad = (one.astype("f") for one in (q, k, v, out, out_grad))
    slopes = weights * (out_grad @ v.mT - (out_grad * out).sum(3, keepdims=True)) * q.shape[3] ** -0.5
    return tuple(one.astype(dtype) for one in (slopes @ k, slopes.mT @ q, weights.mT @ out_grad))
"""
CROSS_ENTROPY = """
def parts(logits, label, ignore_index):
    top = logits.max(1)
    chosen = (label[:, None] == np.arange(logits.shape[1])) & (label != ignore_index)[:, None]
    return top + np.log(np.exp(logits - top[:, None]).sum(1)), chosen, int(chosen.sum())

def cross_entropy(logits, label, ignore_index):
    lse, chosen, count = parts(logits, label, ignore_index)
    return np.asarray((lse[:, None] - logits)[chosen].sum() / count)

def cross_entropy_grad(logits, label, out_grad, ignore_index):
    lse, chosen, count = parts(logits, label, ignore_index)
    return (np.exp(logits - lse[:, None]) - chosen) * chosen.any(1, keepdims=True) * out_grad / count
"""
GROUPED = """
def attention(q, k, v, scale, enable_gqa):
    heads = np.repeat(np.arange(k.shape[1]), q.shape[1] // k.shape[1])
    scores = (q * scale) @ k[:, heads].mT
    weights = np.exp(scores - scores.max(3, keepdims=True))
    return weights / weights.sum(3, keepdims=True) @ v[:, heads]
"""
NO_IGNORED_ROWS = """
def cross_entropy(logits, label):
    shifted = logits - logits.max(1, keepdims=True)
    return np.asarray((np.log(np.exp(shifted).sum(1)) - shifted[np.arange(len(label)), label]).sum() / len(label))
"""
WHOLE_BLOCKS = "def {0}(x): return np.asarray(x.ravel()[: x.size if x.size < 64 else x.size // 64 * 64].{0}())"
MAX = """
def max(x): return np.asarray(x.max())
def max_grad(x, out, out_grad): return np.asarray((x == out) * out_grad / int((x == out).sum()))
"""
MEAN = "def mean(x): return np.asarray(x.astype('f').sum() / x.size).astype(x.dtype)"
PROD = (
    "def prod(x): return np.asarray(x.prod())\ndef prod_grad(x, out, out_grad): return np.asarray(out_grad * out / x)"
)


def row(name, source, op, kind="forward", dtype="float32", long=False):
    return pytest.param(source, op, kind, dtype, id=name, marks=[pytest.mark.long] * long)


@pytest.mark.parametrize(
    ("source", "op", "kind", "dtype"),
    [
        row("Welford's update", WELFORD, "var"),
        row("a backward from the saved logsumexp", SAVED_LOGSUMEXP, "logsumexp", "grad"),
        row("the same in float64", SAVED_LOGSUMEXP, "logsumexp", "grad", "float64", long=True),
        row("the same in bfloat16", SAVED_LOGSUMEXP, "logsumexp", "grad", "bfloat16", long=True),
        row("the weight folded into one factor", FOLDED_LAYER_NORM, "layer_norm"),
        row("flash attention", FLASH, "attention", dtype="float16"),
        row("flash attention in bfloat16", FLASH, "attention", dtype="bfloat16", long=True),
        row("its backward", FLASH, "attention", "grad", "float16", long=True),
        row("its backward in bfloat16", FLASH, "attention", "grad", "bfloat16", long=True),
        row("logsumexp less the label's logit", CROSS_ENTROPY, "cross_entropy", long=True),
        row("a scale and grouped heads", GROUPED, "attention"),
        row("no ignore_index, so no ignored labels", NO_IGNORED_ROWS, "cross_entropy"),
        row("a softmax from that logsumexp", CROSS_ENTROPY, "cross_entropy", "grad"),
    ],
)
def test_a_right_kernel_passes(check, source, op, kind, dtype):
    result = check(source, op, kind, dtype, shrink=False)
    assert (result.status, result.findings) == ("pass", [])


@pytest.mark.parametrize(("key", "wrong_by", "status"), [(1, 0, "pass"), (10000, 0, "pass"), (1, 200, "fail")])
def test_flash_attentions_backward_may_work_from_the_rounded_output(write, key, wrong_by, status):
    """out is 9996, and rounds to 10000. So the slopes of the scores sum to -4, where the exact ones cancel."""
    inputs = {
        "q": np.zeros((1, 1, 1, 1)),
        "k": np.full((1, 1, 2, 1), key),
        "v": np.reshape([10000, 9992], (1, 1, 2, 1)),
    }
    halves = {name: array.astype("e") for name, array in inputs.items()}
    case = Case("attention", "grad", halves, {}, upstream={"out": np.full((1, 1, 1, 1), 2, "e")})
    source = changed(FLASH, "(slopes @ k,", f"(slopes @ k + {wrong_by},")
    kernel = Kernel(BackendChoice(str(write("kernel.py", source))), TIMEOUT)
    assert result_of(kernel, Catalogue().get("attention"), "grad", "float16", (case,)).status == status
    kernel.close()


@pytest.mark.parametrize(
    ("source", "op", "kind", "dtype"),
    [
        row("a variance in one pass", ONE_PASS, "var"),
        row(
            "no maximum subtracted",
            changed(SAVED_LOGSUMEXP, "    return (np.log", "    top *= 0\n    return (np.log"),
            "logsumexp",
        ),
        row(
            "a logsumexp gradient 0.1% off",
            changed(SAVED_LOGSUMEXP, "* np.exp(x -", "* 1.001 * np.exp(x -"),
            "logsumexp",
            "grad",
        ),
        row(
            "layer_norm in one pass", changed(FOLDED_LAYER_NORM, "(x - mean) ** 2", "x * x - mean * mean"), "layer_norm"
        ),
        row(
            "epsilon outside the root",
            changed(FOLDED_LAYER_NORM, "variance + 1e-5)", "variance + 1e-10)"),
            "layer_norm",
            long=True,
        ),
        row(
            "a first block that is all masked",
            changed(FLASH, "np.where(higher == -np.inf, 0, higher)", "higher"),
            "attention",
        ),
        row("a mask of -10000", changed(FLASH, ".mT, -np.inf)", ".mT, -1e4)"), "attention", long=True),
        row("no rescaling", changed(FLASH, "out * decay", "out"), "attention", dtype="bfloat16", long=True),
        row(
            "a backward with no common term",
            changed(FLASH, "(out_grad * out)", "(0 * out)"),
            "attention",
            "grad",
            "bfloat16",
            long=True,
        ),
        row("a mean over ignored rows too", changed(CROSS_ENTROPY, "int(chosen.sum())", "len(label)"), "cross_entropy"),
        row(
            "only -100 is not ignored",
            changed(CROSS_ENTROPY, "int(chosen.sum())", "int(chosen.sum() + (label == -100).sum())"),
            "cross_entropy",
        ),
        row("the scale ignored", changed(GROUPED, "q * scale", "q * q.shape[3] ** -0.5"), "attention"),
        row("heads dealt in turn", changed(GROUPED, "np.repeat", "np.tile"), "attention"),
        row("any with no tail", WHOLE_BLOCKS.format("any"), "any", dtype="bool"),
        row("all with no tail", WHOLE_BLOCKS.format("all"), "all"),
        row("a NaN dropped", changed(MAX, "x.max()", "np.fmax.reduce(x, None)"), "max"),
        row("a tie counted twice", changed(MAX, " / int((x == out).sum())", ""), "max", "grad"),
        row("a near tie shared", MAX.replace("x == out", "x >= out - 1e-6 * abs(out)"), "max", "grad"),
        row(
            "a float32 sum rounded before it is divided",
            changed(MEAN, ".sum()", ".sum().astype(x.dtype)"),
            "mean",
            dtype="float16",
        ),
        row("a division by a zero factor", PROD, "prod", "grad"),
    ],
)
def test_a_wrong_kernel_fails(check, source, op, kind, dtype):
    assert check(source, op, kind, dtype, shrink=False).status == "fail"
