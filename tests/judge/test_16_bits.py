"""In 16 bits, kernels that round where real ones do pass with room to spare, and small faults fail."""

from contextlib import closing

import numpy as np
import pytest
from conftest import ROOT, TIMEOUT

from opcheck.backends.choice import BackendChoice
from opcheck.cases.case import Case
from opcheck.cases.limits import Imposed
from opcheck.core.arrays import cast
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue

KERNELS = ROOT / "tests/kernels_16_bit"
LAYERS = ("matmul", "softmax", "rms_norm", "layer_norm", "attention", "cross_entropy")
CHECKS = ("forward", "grad")
ROOM = 0.8
SEEDS = [pytest.param([0], id="1 seed"), pytest.param(range(1, 20), id="19 more", marks=pytest.mark.long)]
FEW_SEEDS = [pytest.param([0], id="1 seed"), pytest.param(range(1, 5), id="4 more", marks=pytest.mark.long)]
HALVES = ["bfloat16", pytest.param("float16", marks=pytest.mark.long)]


def results(kernel, op, check, dtype="bfloat16", seeds=(0,), saved=(), cases=None, specs=(), **imposed):
    unit = Unit(Catalogue(specs).get(op), check, dtype, tuple(saved), Imposed(**imposed))
    found = [run_unit(unit, kernel, Settings(seed, cases, TIMEOUT, shrink=False, fail_fast=True)) for seed in seeds]
    assert [result.error for result in found if result.error] == []
    return found


def assert_room(found):
    assert [finding.message for result in found for finding in result.findings] == []
    assert {result.status for result in found} == {"pass"}
    assert max(result.budget_used for result in found) <= ROOM


def assert_fail(found):
    assert {result.status for result in found} == {"fail"}
    assert {finding.kind for result in found for finding in result.findings} == {"value"}


@pytest.fixture
def fused(write):
    """The fused kernels, after some lines that change them."""

    def load(lines=""):
        path = write("kernel.py", f"{(KERNELS / 'fused.py').read_text()}\n{lines}\n")
        return closing(Kernel(BackendChoice(str(path)), TIMEOUT))

    return load


@pytest.mark.parametrize("seeds", SEEDS)
@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize(
    ("name", "op"),
    [*(("fused", op) for op in (*LAYERS, "gelu")), *(("llama", op) for op in (*LAYERS[1:], "swiglu"))],
)
@pytest.mark.one_in(3)
def test_a_right_kernel_has_room(kernel_for, name, op, check, dtype, seeds):
    assert_room(results(kernel_for(str(KERNELS / f"{name}.py")), op, check, dtype, seeds))


@pytest.mark.parametrize("seeds", SEEDS)
@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("op", [op for op in LAYERS if op != "cross_entropy"])
@pytest.mark.one_in(3)
def test_torch_has_room(kernel_for, op, check, dtype, seeds):
    # Its faults are in docs/findings/networks.md: attention drops NaN, and layer_norm sums over rows in 16 bits.
    limits = {"attention": {"finite": True}, "layer_norm": {"ranks": [1]} if check == "grad" else {}}.get(op, {})
    assert_room(results(kernel_for("torch"), op, check, dtype, seeds, keys=limits))


TORCH_ROWS = """
import torch

FRAMEWORK = "torch"

def cross_entropy(logits, label, weight, ignore_index, reduction, axis):
    if reduction != "none":
        raise NotImplementedError("one loss for each row")
    weight = None if weight is None else weight.detach()
    return torch.nn.functional.cross_entropy(logits, label, weight, ignore_index=ignore_index, reduction="none")
"""


@pytest.mark.parametrize("seeds", SEEDS)
@pytest.mark.parametrize("dtype", HALVES)
def test_torchs_cross_entropy_has_room_in_each_row(write, dtype, seeds):
    """Its sums over rows and over classes are stored in 16 bits, and float16's overflow: docs/findings/training.md."""
    limits = {"max_length": 65504} if dtype == "float16" else {}
    with closing(Kernel(BackendChoice(str(write("kernel.py", TORCH_ROWS))), TIMEOUT)) as kernel:
        for check in CHECKS:
            assert_room(results(kernel, "cross_entropy", check, dtype, seeds, keys=limits))


def test_torchs_sum_of_losses_in_bfloat16_is_found(kernel_for):
    inputs = {"logits": cast(np.zeros((2048, 2)), "bfloat16"), "label": (np.arange(2048) % 16 == 0).astype(np.int64)}
    case = Case("cross_entropy", "forward", inputs, {"ignore_index": 1})
    assert_fail(results(kernel_for("torch"), "cross_entropy", "forward", saved=[case]))


@pytest.mark.parametrize("check", CHECKS)
def test_attention_may_round_the_scaled_queries(fused, check):
    with fused("SCALES_Q_FIRST = True") as kernel:
        assert_room(results(kernel, "attention", check, keys={"range": [-16, 16]}))


@pytest.mark.parametrize("name", ["llama", "scaled queries"])
@pytest.mark.parametrize("distinct", [2, 4096])
def test_attention_whose_keys_repeat_or_are_its_values(kernel_for, fused, name, distinct):
    """Then the roundings of different keys are not independent."""
    rng = np.random.default_rng(0)
    k = cast(np.resize(rng.standard_normal((distinct, 16)), (1, 1, 4096, 16)), "bfloat16")
    case = Case("attention", "forward", {"q": cast(rng.standard_normal((1, 1, 64, 16)), "bfloat16"), "k": k, "v": k})
    with fused("SCALES_Q_FIRST = True") as scaling:
        kernel = kernel_for(str(KERNELS / "llama.py")) if name == "llama" else scaling
        case.attrs["scale"] = 0.3
        assert_room(results(kernel, "attention", "forward", saved=[case]))


def _queries_that_round_alike(spread_of_keys):
    rng = np.random.default_rng(0)
    q, k, v = rng.uniform(0.2, 4, (1, 1, 1000, 2)), *rng.standard_normal((2, 1, 1, 3, 2))
    inputs = {"q": q, "k": 1 + spread_of_keys * k, "v": 2 + v / 5}
    upstream = {"out": cast(np.broadcast_to(rng.uniform(1, 2, 2), q.shape), "bfloat16")}
    return Case("attention", "grad", {n: cast(one, "bfloat16") for n, one in inputs.items()}, upstream=upstream)


@pytest.mark.parametrize(("name", "spread_of_keys"), [("fused.py", 0), ("llama.py", 1)])
def test_attention_whose_queries_round_alike(kernel_for, name, spread_of_keys):
    """Equal keys give all queries one output to save, and equal upstream rows give them one gradient of p."""
    case = _queries_that_round_alike(spread_of_keys)
    assert_room(results(kernel_for(str(KERNELS / name)), "attention", "grad", saved=[case], cases=1))


@pytest.mark.parametrize("seeds", FEW_SEEDS)
@pytest.mark.parametrize("gain", [1.03, pytest.param(0.97, marks=pytest.mark.long)])
@pytest.mark.parametrize(("check", "results_of"), [("forward", ""), ("grad", "_grad")])
@pytest.mark.parametrize("op", [*LAYERS, "gelu"])
def test_a_uniform_error_of_3_percent_fails(fused, op, check, results_of, gain, seeds):
    with fused(f"GAIN = {{{results_of!r}: {gain}}}") as kernel:
        assert_fail(results(kernel, op, check, seeds=seeds))


@pytest.mark.parametrize("seeds", FEW_SEEDS)
@pytest.mark.parametrize(
    ("op", "name"),
    [*(("attention", name) for name in "qkv"), ("layer_norm", "x"), ("layer_norm", "weight"), ("rms_norm", "weight")],
)
def test_an_error_of_9_percent_in_one_gradient_fails(fused, op, name, seeds):
    with fused(f"GAIN = {{'{name}_grad': 1.09}}") as kernel:
        assert_fail(results(kernel, op, "grad", seeds=seeds))


LONG = {
    "softmax": {"x": (1, 2**15)},
    "rms_norm": {"x": (1, 2**15)},
    "layer_norm": {"x": (1, 2**15)},
    "cross_entropy": {"logits": (1, 128256)},
    "matmul": {"x": (1, 2**15), "y": (2**15, 1)},
    "attention": {"q": (1, 1, 1, 4), "k": (1, 1, 2**15, 4)},
}


@pytest.mark.parametrize("op", LONG)
def test_a_bfloat16_running_total_fails_on_a_long_axis(fused, op):
    with fused("NARROW_TOTALS = True") as kernel:
        assert_fail(results(kernel, op, "forward", cases=24, shapes=(LONG[op],)))
    with fused() as kernel:
        assert_room(results(kernel, op, "forward", cases=24, shapes=(LONG[op],)))


def spread(rng, shape):
    return 2 ** rng.uniform(-10, 6, shape)


def one_peak(rng, shape):
    return np.concatenate([[17], rng.standard_normal(shape[1] - 1)])[None]


def constant(rng, shape):
    return np.full(shape, 0.1)


@pytest.mark.parametrize(
    ("op", "check", "shapes", "values"),
    [
        ("softmax", "forward", {"x": (1, 128256)}, one_peak),
        ("softmax", "forward", {"x": (1, 128256)}, lambda rng, shape: rng.uniform(-8, 8, shape)),
        ("matmul", "forward", {"x": (1, 2**16), "y": (2**16, 1)}, spread),
        ("matmul", "grad", {"x": (2**16, 1), "y": (1, 1)}, spread),
        ("matmul", "grad", {"x": (2**16, 1), "y": (1, 1)}, constant),
        ("layer_norm", "grad", {"x": (1, 2**16), "weight": (2**16,)}, constant),
    ],
)
def test_a_sequential_float32_sum_of_one_sign_passes(fused, op, check, shapes, values):
    rng = np.random.default_rng(0)
    inputs = {key: cast(values(rng, shape), "float32") for key, shape in shapes.items()}
    upstream = {"out": np.full(shapes["x"], 0.7, np.float32)} if check == "grad" else {}
    with fused("BLOCK = 1") as kernel:
        (result,) = results(kernel, op, check, "float32", saved=[Case(op, check, inputs, upstream=upstream)])
    assert (result.status, result.findings) == ("pass", [])


@pytest.mark.parametrize(
    "gate", ["special.expit(1.702 * z)", "special.expit(1.5957691 * (z + 0.044715 * z**3))"], ids=["sigmoid", "tanh"]
)
def test_an_approximation_of_gelu_fails(fused, gate):
    with fused(f"def gelu(x):\n    z = _wide(x)\n    return _result('out', z * {gate}, x)") as kernel:
        assert_fail(results(kernel, "gelu", "forward"))


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
@pytest.mark.parametrize(
    ("op", "check"),
    [
        *((op, "forward") for op in ("softmax", "rms_norm", "matmul", "cross_entropy", "gelu")),
        *((op, "grad") for op in ("softmax", "rms_norm", "matmul")),
    ],
)
@pytest.mark.one_in(3)
def test_a_kernel_that_works_in_16_bits_throughout_must_say_so(kernel_for, op, check, dtype):
    kernel = kernel_for(str(KERNELS / "throughout.py"))
    (declared,) = results(kernel, op, check, dtype, keys={"accumulator": dtype})
    assert (declared.status, declared.findings) == ("pass", [])
    assert results(kernel, op, check, dtype)[0].status != "pass"


@pytest.mark.parametrize(("op", "check"), [("gelu", "forward"), ("softmax", "forward"), ("softmax", "grad")])
def test_a_spec_without_stored_allows_every_step_a_rounding(kernel_for, op, check):
    released, short = [ROOT / "tests/promises/format_1/released"], {"max_length": 8} if op == "softmax" else {}
    kernel = kernel_for(str(KERNELS / "throughout.py"))
    assert results(kernel, op, check, specs=released, keys=short)[0].status == "pass"
    assert results(kernel, op, check, keys=short)[0].status != "pass"
