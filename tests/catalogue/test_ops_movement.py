"""Ops that move, index, order and scan, and what the spec language has for them."""

import numpy as np
import pytest
import torch
from conftest import result_of

from opcheck.backends.frameworks.aten import Aten
from opcheck.cases.case import Case, is_valid
from opcheck.cases.drawing import Style
from opcheck.cases.edits import with_inputs
from opcheck.cases.generate import Generator
from opcheck.cases.invalid import invalid_cases
from opcheck.cases.limits import Limits
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Form, Support
from opcheck.core.errors import UsageError
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.spec.catalogue import Catalogue

CATALOGUE = Catalogue([])


def generator(op, lacks=(), dtype="float32"):
    spec = CATALOGUE.get(op)
    return Generator(spec, Support(Form.complete(spec).without(*lacks)), "forward", dtype, 0)


def reference_outputs(case):
    return Evaluation(Reference(CATALOGUE.get(case.op)), Support(), case).outputs


# The order of topk is open without `sorted`, and copy rounds to another dtype.
OPS = [
    spec.op
    for family in ("movement", "order", "scan")
    for spec in CATALOGUE.select(family)
    if "aten" in spec.calls.texts
]


@pytest.mark.parametrize("op", [op for op in OPS if op not in ("topk", "copy")])
def test_the_reference_agrees_with_torch(op):
    binding = Aten().bind(CATALOGUE.get(op))
    source = generator(op, binding.lacks, "float64")
    cases = [case for rank in (1, 2, 3, 4) * 2 if (case := source.case(CaseDesign(Style(rank))))]
    assert len(cases) > 4
    compared = 0
    for case in cases:
        try:
            theirs = binding.call(source.spec, case, {k: torch.tensor(v) for k, v in case.inputs.items()}, False)
        except NotImplementedError:
            continue
        outputs = reference_outputs(case)
        for key, tensor in theirs.items():
            assert outputs[key].shape == tensor.shape
            np.testing.assert_allclose(outputs[key].astype(float), tensor.numpy(), rtol=1e-11, atol=1e-13)
        compared += 1
    assert compared > 2


ROWS = np.array([[1.0, 2], [3, 4], [5, 6]])
REPEATED = {"x": ROWS, "index": np.array([2, 0, 2]), "updates": ROWS * 10}


@pytest.mark.parametrize(
    ("op", "inputs", "attrs", "right"),
    [
        ("cumsum", {"x": ROWS}, {"flatten": True, "exclusive": True, "reverse": True}, [20, 18, 15, 11, 6, 0]),
        ("cumprod", {"x": ROWS}, {"dim": 0, "exclusive": True}, [[1, 1], [1, 2], [3, 8]]),
        ("cumprod", {"x": ROWS}, {"reverse": True}, [[2, 2], [12, 4], [30, 6]]),
        ("logcumsumexp", {"x": np.log(ROWS)}, {"flatten": True, "reverse": True}, np.log([21, 20, 18, 15, 11, 6])),
        ("scatter", REPEATED, {"overwrite": False}, [[30, 40], [3, 4], [60, 80]]),
        ("embedding", {"x": np.array([2, 1]), "weight": ROWS}, {"padding_idx": 1}, [[5, 6], [0, 0]]),
    ],
)
def test_the_attributes_that_torch_lacks(op, inputs, attrs, right):
    np.testing.assert_allclose(reference_outputs(Case(op, "forward", inputs, attrs))["out"].astype(float), right)


WRONG = {
    "a mask that multiplies": ("tril", "(x, diagonal): return x * np.tri(*x.shape[-2:], diagonal, x.dtype)"),
    "the inverse permutation": ("transpose", "(x, perm): return x.transpose(np.argsort([p % x.ndim for p in perm]))"),
    "repeats are lost": ("index_add", "(x, index, add_value): out = x.copy(); out[index] += add_value; return out"),
    "a copy that is an ulp off": (
        "scatter",
        "(x, index, updates): out = x.copy(); out[index] = np.nextafter(updates, 0 * updates); return out",
    ),
    "NaN becomes infinity": ("sort", "(x): return np.sort(np.where(np.isnan(x), np.inf, x))"),
    "a reversed sort is not stable": (
        "argsort",
        "(x, descending, stable): return np.argsort(x, kind='stable')[..., :: -1 if descending else 1].copy()",
    ),
    "a maximum that starts at zero": ("argmax", "(x, axis): return np.fmax(x, 0).argmax(axis)"),
    "the wrong side of a tie": (
        "searchsorted",
        "(s, v): return np.sum((s[..., None, :] if v.ndim else s) <= v[..., None], -1)",
    ),
    "NaN is dropped": ("cummax", "(x, axis): return np.fmax.accumulate(x, axis)"),
    "an exclusive sum by subtraction": ("cumsum", "(x, exclusive): return x.cumsum(-1) - (x if exclusive else 0)"),
    "no carry between blocks": (
        "cumprod",
        "(x): return np.concatenate([b.cumprod(-1) for b in np.split(x, [256], -1)], -1)",
    ),
    "one maximum for the row": (
        "logcumsumexp",
        "(x): m = np.nan_to_num(x).max(-1, keepdims=True, initial=-3e38); return m + np.log(np.exp(x - m).cumsum(-1))",
    ),
}
RIGHT = {
    "the last of a tie": ("argmax", "(x, axis): return x.shape[axis] - 1 - np.flip(x, axis).argmax(axis)"),
    "NaN first": ("sort", "(x, axis): return np.flip(-np.sort(-x, axis), axis)"),
    "a sum in order": ("cumsum", "(x, axis): return x.cumsum(axis)"),
    "a product in order": ("cumprod", "(x, dim): return x.cumprod(dim)"),
    "one term at a time": ("logcumsumexp", "(x, axis): return np.logaddexp.accumulate(x, axis)"),
    "no indices": ("cummax", "(x, axis): return np.maximum.accumulate(x, axis)"),
    "the first write wins": (
        "scatter",
        "(x, index, updates): out = x.copy(); out[index[::-1]] = updates[::-1]; return out",
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_kernel_fails(check, name):
    op, source = WRONG[name]
    result = check(f"def {op}{source}", op, shrink=False)
    assert result.status == "fail"
    assert "raises" not in [finding.kind for finding in result.findings]


@pytest.mark.parametrize("name", RIGHT)
def test_an_unusual_right_kernel_passes(check, name):
    op, source = RIGHT[name]
    assert check(f"def {op}{source}", op).status == "pass"


def test_a_gradient_that_divides_by_a_zero_factor_fails(check):
    source = """
    def cumprod(x): return x.cumprod(-1)
    def cumprod_grad(x, out, out_grad): return np.flip(np.flip(out * out_grad, -1).cumsum(-1), -1) / x
    """
    assert [finding.kind for finding in check(source, "cumprod", "grad", shrink=False).findings] == ["special"]


def test_the_middle_of_a_tie_may_get_the_gradient(kernel_for):
    tie = Case("kthvalue", "grad", {"x": np.ones(3)}, {"k": 2}, upstream={"out": np.ones(())})
    assert result_of(kernel_for("numpy"), CATALOGUE.get("kthvalue"), "grad", "float64", (tie,)).status == "pass"


def test_a_list_that_is_tied_to_the_shape_shrinks_with_it(check):
    (finding,) = check("def reshape(x, shape): return np.abs(x).reshape(shape)", "reshape").findings[:1]
    assert np.prod(finding.case["inputs"]["x"]["shape"]) == 1


@pytest.mark.parametrize("op", ["reshape", "split", "gather_nd", "scatter", "searchsorted", "unfold", "fold"])
def test_tied_lists_and_indices_follow_a_kernels_limits(op):
    spec = CATALOGUE.get(op)
    support = Support(Form.complete(spec)).within(Limits.of(spec, {"multiple_of": {-1: 2}, "max_length": 24}))
    cases = list(Generator(spec, support, "forward", "float32", 0).cases(12))
    assert len(cases) == 12
    assert all(is_valid(spec, case) for case in cases)
    assert {n % 2 for case in cases for n in case.shapes[spec.data_inputs[0]][-1:]} == {0}


def test_indices_both_collide_and_differ():
    source = generator("gather_nd")
    indices = [source.case(CaseDesign(Style(1, (40, 40)))).inputs["index"] for _ in range(40)]
    counts = {len(np.unique(index)) for index in indices if index.size == 40}
    assert {1, 40} < counts


def test_an_edit_keeps_inputs_sorted_and_distinct():
    search = Case("searchsorted", "forward", {"sorted_sequence": np.array([3.0, np.nan, 1]), "values": np.ones(1)})
    for case in (search, Case("scatter", "forward", REPEATED)):
        spec = CATALOGUE.get(case.op)
        assert not is_valid(spec, case)
        assert is_valid(spec, with_inputs(spec, case, {}))


def test_each_component_of_an_index_has_its_own_range():
    cases = (Case("gather_nd", "forward", {"x": ROWS, "index": np.array(index)}) for index in ([2, 1], [1, 2]))
    assert [is_valid(CATALOGUE.get("gather_nd"), case) for case in cases] == [True, False]


def test_no_kernel_is_asked_to_refuse_repeated_indices():
    source = generator("scatter")
    cases = invalid_cases(source.spec, source.support, "float32", 0, 200)
    indices = [case.inputs["index"] for case in cases if case.attrs.get("overwrite", True)]
    assert indices
    assert all(len(np.unique(index)) == index.size for index in indices)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("inputs: {x: {distinct: true}}", "`distinct` is for indices"),
        ("unjudged: product_leaves_range(x)", "unknown function"),
        ("requires: all(a for (a, b), c in x)", "not part of the spec language"),
    ],
)
def test_a_mistake_in_a_spec_is_named(write, line, cause):
    path = write("specs/own/op.yaml", f"- op: op\n  args: (Tensor x)\n  output: Tensor(out)\n  {line}\n")
    with pytest.raises(UsageError, match=cause):
        Catalogue([path.parent]).get("op")
