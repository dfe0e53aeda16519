"""The kernels of serving: references against others' implementations, and kernels with faults that real ones had."""

from functools import cache

import numpy as np
import pytest
import torch
from conftest import ROOT, check_backend, result_of
from onnx import helper
from onnx.reference import ReferenceEvaluator
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode

from opcheck.backends.frameworks.aten import seen_call
from opcheck.backends.frameworks.onnx_nodes import seen_node
from opcheck.backends.frameworks.reading import CallReader
from opcheck.cases.case import Case
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Form, Support
from opcheck.core.arrays import cast
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.judge.forward import ForwardCheck
from opcheck.oracle.base import DeclaredOracle
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.spec.catalogue import Catalogue

CATALOGUE = Catalogue()
KERNELS = ROOT / "tests/kernels_serving"
FILES = {
    **dict.fromkeys(("varlen_attention", "paged_attention", "paged_prefill_attention"), "attention.py"),
    **dict.fromkeys(("merge_attention_states", "reduce_attention_splits"), "attention.py"),
    **dict.fromkeys(("kv_cache_store", "tensor_scatter"), "attention.py"),
    **dict.fromkeys(("moe_routing", "grouped_matmul", "indexed_matmul", "moe_combine"), "layers.py"),
    **dict.fromkeys(("fused_add_rms_norm", "geglu", "fused_linear_cross_entropy"), "layers.py"),
    **dict.fromkeys(("causal_conv1d", "linear_attention"), "layers.py"),
}


def result(kernel, op, check="forward", dtype="float32", **settings):
    found = run_unit(Unit(CATALOGUE.get(op), check, dtype), kernel, Settings(shrink=False, **settings))
    assert found.error is None, found.error
    return found


def ordinary_cases(op, count=24):
    spec = CATALOGUE.get(op)
    generator = Generator(spec, Support(Form.complete(spec)), "forward", "float32", 0)
    return [case for _ in range(count) if (case := generator.case(CaseDesign(Style())))]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("op", FILES)
def test_a_right_kernel_passes(kernel_for, op, dtype):
    assert result(kernel_for(str(KERNELS / FILES[op])), op, dtype=dtype, cases=25).status == "pass"


@pytest.mark.long
@pytest.mark.parametrize("check", ["forward", "grad"])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
@pytest.mark.parametrize("op", FILES)
def test_a_right_kernel_passes_every_case(kernel_for, op, dtype, check):
    if check == "forward" or CATALOGUE.get(op).gradient.backward:
        assert result(kernel_for(str(KERNELS / FILES[op])), op, check, dtype).status == "pass"


def test_linear_attention_may_round_the_scores_of_keys_that_point_like_the_query(kernel_for):
    """Scores of 128.5 and 129.5 are stored as 128 and 130, so their difference is twice what it should be."""
    q, k = np.ones((2, 1, 2, 128))
    k[0, :, 0] = 1.5, 2.5
    inputs = {name: cast(one, "bfloat16") for name, one in {"q": q, "k": k, "v": np.array([[[1.0], [-1.0]]])}.items()}
    case = Case("linear_attention", "forward", inputs, {"q_num_heads": 1, "kv_num_heads": 1})
    found = result_of(kernel_for(str(KERNELS / "layers.py")), CATALOGUE.get(case.op), "forward", "bfloat16", (case,))
    assert (found.status, found.budget_used > 0.25) == ("pass", True)


@pytest.mark.parametrize("check", ["forward", "grad"])
@pytest.mark.parametrize("op", ["attention", "safe_softmax", "grouped_matmul", "fused_linear_cross_entropy"])
def test_torch_passes(kernel_for, op, check):
    found = result(kernel_for("torch"), op, check, cases=20)
    assert found.cases
    assert [finding.message for finding in found.findings if finding.reach == "ordinary"] == []


def test_torchs_product_by_inner_groups_passes(kernel_for):
    assert result(kernel_for("torch"), "grouped_inner_matmul", cases=20).status == "pass"


@pytest.mark.parametrize("op", ["attention", "geglu", "indexed_matmul", "causal_conv1d", "linear_attention"])
def test_onnxs_reference_passes(kernel_for, op):
    found = result(kernel_for("onnx:onnx.reference"), op, cases=30)
    assert found.cases > 15
    assert [finding.message for finding in found.findings if finding.reach == "ordinary"] == []


def sequence_by_torch(q, k, v, attrs, alignment):
    """One sequence [tokens, heads, width], by torch's attention under a mask that is built from triangles."""
    offset = len(k) - len(q) if alignment == "end" else 0
    seen = torch.ones(len(q), len(k), dtype=torch.bool)
    left, right = attrs["window_left"], 0 if attrs.get("causal") else attrs.get("window_right", -1)
    seen = seen.triu(offset - left) if left >= 0 else seen
    seen = seen.tril(offset + right) if right >= 0 else seen
    q, k, v = (torch.from_numpy(one).double().transpose(0, 1)[None] for one in (q, k, v))
    out = functional.scaled_dot_product_attention(q, k, v, seen, scale=attrs["scale"] or None, enable_gqa=True)
    return out[0].transpose(0, 1).numpy()


@pytest.mark.parametrize("op", ["varlen_attention", "paged_attention", "paged_prefill_attention"])
def test_each_sequence_is_torchs_attention(op):
    spec, compared = CATALOGUE.get(op), 0
    for case in (case for case in ordinary_cases(op) if not case.attrs.get("softcap")):
        given, attrs = case.inputs, spec.defaults | case.attrs
        out = Evaluation(Reference(spec), Support(), case).outputs["out"]
        ends = given.get("cu_seqlens_q", np.arange(len(out) + 1))
        for number, rows in enumerate(map(slice, ends[:-1], ends[1:])):
            if op == "varlen_attention":
                k, v = (given[name][slice(*given["cu_seqlens_k"][number : number + 2])] for name in "kv")
            else:
                pools = (given[name].swapaxes(1, 2) if attrs["kv_layout"] == "HND" else given[name] for name in "kv")
                pages, length = given["block_tables"][number], given["seq_lens"][number]
                k, v = (np.nan_to_num(np.concatenate(pool[pages])[:length]) for pool in pools)
            if len(k) and len(out[rows]):
                theirs = sequence_by_torch(given["q"][rows], k, v, attrs, attrs.get("alignment", "end"))
                np.testing.assert_allclose(out[rows], theirs, 1e-9, 1e-12)
                compared += 1
    assert compared > 10


def test_merged_halves_are_torchs_attention_over_all_keys():
    q, k, v = torch.randn(3, 1, 2, 6, 4, generator=torch.Generator().manual_seed(0))
    flash = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default
    a, b, whole = (
        [one[0].transpose(0, 1).numpy() for one in flash(q, k[:, :, keys], v[:, :, keys])]
        for keys in (slice(2), slice(2, None), slice(None))
    )
    pair = dict(zip(("a", "a_lse", "b", "b_lse"), (*a, *b), strict=True))
    stacked = {"parts": np.stack([a[0], b[0]], 1), "parts_lse": np.stack([a[1], b[1]], 1)}
    for op, inputs in (("merge_attention_states", pair), ("reduce_attention_splits", stacked)):
        outputs = Evaluation(Reference(CATALOGUE.get(op)), Support(), Case(op, "forward", inputs)).outputs
        np.testing.assert_allclose(outputs["out"], whole[0], atol=1e-5)
        np.testing.assert_allclose(outputs["lse"], whole[1], atol=1e-5)


def test_the_pages_that_are_drawn_are_those_that_break_kernels():
    seen = set()
    for case in ordinary_cases("paged_attention", 60):
        tables, lengths = case.inputs["block_tables"], case.inputs["seq_lens"]
        size = case.shapes["k"][2 if case.attrs.get("kv_layout") == "HND" else 1]
        seen |= {f"remainder {n % size}" for n in lengths if size >= 16 and n >= size - 1}
        seen |= {"empty"} if 0 in lengths else set()
        seen |= {"shared"} if len(np.unique(tables)) < tables.size else set()
        seen |= {"shuffled"} if (np.diff(tables) < 0).any() else set()
        seen |= {"stale"} if np.isnan(case.inputs["v"]).any() else set()
    assert seen >= {"remainder 0", "remainder 1", "remainder 15", "empty", "shared", "shuffled", "stale"}


def fault(name, op, old, new, dtype="float32", check="forward", long=True):
    return pytest.param(op, old, new, dtype, check, id=f"{op}: {name}", marks=[pytest.mark.long] * long)


FAULTS = [
    fault(
        "stale values times 0",
        "paged_attention",
        "values = values.masked_fill(unused[:, None, None], 0)",
        "pass",
        long=False,
    ),
    fault("no page for a full one's last key", "paged_attention", "-(-count // size)", "max(count // size, 1)"),
    fault("pages taken to be consecutive", "paged_attention", "pool[pages]", "pool[pages.sort().values]"),
    fault("a window one key short", "paged_attention", "count - 1 - window_left", "count - window_left"),
    fault("queries at the start", "paged_prefill_attention", "count, count - (last - first)", "count, 0", long=False),
    fault(
        "heads dealt in turn",
        "paged_prefill_attention",
        "repeat_interleave(q.shape[1] // one.shape[1], 1)",
        "repeat(1, q.shape[1] // one.shape[1], 1)",
    ),
    fault("a hidden first block", "varlen_attention", "higher.masked_fill(higher == -math.inf, 0)", "higher"),
    fault("0 / 0 with no key", "varlen_attention", "total.masked_fill(total == 0, 1)", "total"),
    fault(
        "the keys at the queries' offsets",
        "varlen_attention",
        "def load(keys, start=start)",
        "def load(keys, start=min(first, start))",
    ),
    fault(
        "a cap that overflows",
        "varlen_attention",
        "torch.tanh(scores / softcap)\n        hidden",
        "torch.sinh(scores / softcap) / torch.cosh(scores / softcap)\n        hidden",
    ),
    fault("lse in the other base", "varlen_attention", '.T / (math.log(2) if lse_base == "2" else 1)', ".T"),
    fault("3% off", "varlen_attention", "out = out / total", "out = 1.03 * out / total", "bfloat16"),
    fault("two empty parts", "merge_attention_states", "most.masked_fill(most == -math.inf, 0)", "most", long=False),
    fault("plus infinity for an empty part", "merge_attention_states", "if inf_is_empty:", "if False:"),
    fault(
        "no maximum subtracted",
        "reduce_attention_splits",
        "most = parts_lse.detach().amax(1, True)",
        "most = torch.zeros_like(parts_lse[:, :1])",
    ),
    fault("-1 as the last slot", "kv_cache_store", "slot_mapping >= 0", "slot_mapping >= -1", long=False),
    fault("slot 0 as padding", "kv_cache_store", "slot_mapping >= 0", "slot_mapping > 0"),
    fault(
        "no wrapping within an update",
        "tensor_scatter",
        "places % max(cache.shape[axis], 1)",
        "(places - start + start % max(cache.shape[axis], 1)).clamp(max=cache.shape[axis] - 1)",
    ),
    fault(
        "the bias in the weights",
        "moe_routing",
        "scores.gather(1, indices)",
        "(scores if bias is None else scores + bias).gather(1, indices)",
        long=False,
    ),
    fault("ranks in bfloat16", "moe_routing", "scores + bias).topk", "scores + bias).bfloat16().topk"),
    fault(
        "one expert for each tie",
        "moe_routing",
        "indices.int()",
        "(indices if bias is not None else (scores[:, None] == weights[..., None]).int().argmax(2)).int()",
    ),
    fault(
        "empty groups not counted",
        "grouped_matmul",
        "enumerate(offsets.tolist())",
        "enumerate(offsets.unique().tolist())",
    ),
    fault("one bias for all", "indexed_matmul", "_wide(bias)[indices.long()]", "_wide(bias)[:1]"),
    fault(
        "a dropped choice read", "moe_combine", "torch.cat([_wide(x), _wide(x.new_zeros(1, x.shape[1]))])", "_wide(x)"
    ),
    fault("squares in float16", "fused_add_rms_norm", "_wide(total).square()", "_wide(total.square())", "float16"),
    fault(
        "no gradient from the residual",
        "fused_add_rms_norm",
        ".to(x.dtype), total",
        ".to(x.dtype), total.detach() + 0 * total",
        check="grad",
    ),
    fault("always the tanh form", "geglu", "if not approximate:", "if False:"),
    fault("a mean over ignored rows too", "fused_linear_cross_entropy", "counted.sum()", "len(x)"),
    fault(
        "no slope of the cap",
        "fused_linear_cross_entropy",
        "logits = softcap * torch.tanh(logits / softcap)",
        "logits = logits + (softcap * torch.tanh(logits / softcap) - logits).detach()",
        "bfloat16",
        "grad",
    ),
    fault(
        "a state from x alone",
        "causal_conv1d",
        "samples[..., x.shape[2] :]",
        "functional.pad(x, (history, 0))[..., x.shape[2] :]",
    ),
    fault("a state that does not decay", "linear_attention", "state * sums[:, :, -1:].exp().mT", "state"),
    fault("3% off", "linear_attention", "2) * scale)", "2) * scale * 1.03)", "bfloat16"),
    fault("a delta rule blind to its own chunk", "linear_attention", ".tril(-1)", ".tril(-1) * 0", "bfloat16"),
]


@pytest.mark.parametrize(("op", "old", "new", "dtype", "check"), FAULTS)
def test_a_wrong_kernel_fails(write, op, old, new, dtype, check):
    source = (KERNELS / FILES[op]).read_text()
    assert source.count(old) == 1
    kernel = write("kernel.py", source.replace(old, new))
    found = check_backend(kernel, op, check, dtype, cases=100 if check == "forward" else 30, shrink=False)
    assert found.status == "fail"
    assert {finding.kind for finding in found.findings} & {"value", "special"}


@cache
def reader(dialect):
    return CallReader(CATALOGUE.specs.values(), dialect)


def assert_within_budget(reading, results):
    inputs = {key: np.asarray(tensor) for key, tensor in reading.tensors.items()}
    check = ForwardCheck(
        DeclaredOracle(reading.spec), Support(), Case(reading.spec.op, "forward", inputs, reading.attrs), ()
    )
    verdict = check.judge_outputs(dict(zip(reading.outputs, map(np.asarray, results), strict=False)))
    assert (verdict.faults, verdict.elements) == (
        [],
        sum(np.asarray(one).size for one in results[: len(reading.outputs)]),
    )


class LastCall(TorchDispatchMode):
    def __torch_dispatch__(self, overload, types, args=(), kwargs=None):
        self.seen, self.result = seen_call(overload, args, kwargs), overload(*args, **(kwargs or {}))
        return self.result


def randn(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


Q, KV, ENDS = randn(2, 4, 3, 8), randn(2, 2, 5, 8), torch.tensor([3, 3, 8], dtype=torch.int32)
LOWEST = torch.full((3, 5), torch.finfo().min).triu(3)


@pytest.mark.parametrize(
    ("op", "function", "args"),
    [
        (
            "attention",
            lambda *args: functional.scaled_dot_product_attention(*args, enable_gqa=True),
            (Q, KV, KV, LOWEST),
        ),
        (
            "attention",
            lambda *args: functional.scaled_dot_product_attention(*args, enable_gqa=True),
            (Q, KV, KV, None, 0, True),
        ),
        ("grouped_matmul", torch._grouped_mm, (randn(8, 4), randn(3, 4, 8), ENDS)),
        ("grouped_inner_matmul", torch._grouped_mm, (randn(4, 8), randn(8, 12), ENDS)),
    ],
)
def test_torchs_calls_are_read_back(op, function, args):
    with LastCall() as last:
        function(*args)
    reading = reader("aten").read(last.seen)
    assert reading.spec.op == op
    assert_within_budget(reading, last.result if isinstance(last.result, tuple) else [last.result])


PAST, X = KV.numpy()[:, :, :3], randn(2, 3, 8).numpy()
HEADS = {"q_num_heads": 2, "kv_num_heads": 2}


@pytest.mark.parametrize(
    ("op", "op_type", "inputs", "attrs"),
    [
        ("attention", "Attention", [Q, KV, KV[..., :3], randn(3, 5)], {"softcap": 2.0, "is_causal": 1}),
        ("attention", "Attention", [Q, KV, KV, randn(3, 4), None, None, np.array([4, 2])], {"is_causal": 1}),
        ("attention", "Attention", [Q, PAST, PAST, None, KV, KV], {"left_window_size": 2, "right_window_size": 1}),
        (
            "causal_conv1d",
            "CausalConvWithState",
            [X, randn(3, 1, 2), None, X[..., :2]],
            {"activation": "swish", "dilation": 2},
        ),
        ("geglu", "GeGLU", [X, X[::-1]], {"approximate": "tanh"}),
        ("indexed_matmul", "GroupedMatMul", [X[0], X, np.array([[1], [0], [1]]), X[..., 0]], {"transB": 1}),
        ("linear_attention", "LinearAttention", [X, X / 4, X, None, -abs(X), abs(X[..., :1]) / 4], HEADS),
    ],
)
def test_onnx_nodes_are_read_back(op, op_type, inputs, attrs):
    inputs = [None if one is None else np.asarray(one) for one in inputs]
    names = [f"in{place}" * (array is not None) for place, array in enumerate(inputs)]
    node = helper.make_node(
        op_type, names, ["a", "b"] if op in ("causal_conv1d", "linear_attention") else ["a"], **attrs
    )
    results = ReferenceEvaluator(node).run(None, {k: v for k, v in zip(names, inputs, strict=True) if k})
    reading = reader("onnx").read(seen_node(node, inputs, 29))
    assert reading.spec.op == op
    assert_within_budget(reading, results)
