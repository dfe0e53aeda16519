"""Slices, scatters, padding and tensors of indices."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from conftest import ROOT, check_backend
from onnx import helper
from onnx.reference import ReferenceEvaluator
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode

from opcheck.backends.frameworks.aten import seen_call
from opcheck.backends.frameworks.bindings.onnx import Step
from opcheck.backends.frameworks.onnx_nodes import seen_node
from opcheck.backends.frameworks.onnx_opsets import in_opset
from opcheck.backends.frameworks.reading import CallReader
from opcheck.cases.case import Case, is_valid
from opcheck.cases.generate import Generator
from opcheck.cases.support import Form, Support
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.spec.catalogue import Catalogue

CATALOGUE = Catalogue()


@cache
def reader(dialect):
    return CallReader(CATALOGUE.specs.values(), dialect)


def assert_read_as(op, reading, results):
    assert (reading and reading.spec.op) == op
    case = Case(op, "forward", {key: np.asarray(tensor) for key, tensor in reading.tensors.items()}, reading.attrs)
    assert is_valid(reading.spec, case)
    outputs = Evaluation(Reference(reading.spec), Support(), case).outputs
    for ours, theirs in zip(outputs.values(), results, strict=False):
        assert ours.shape == theirs.shape
        np.testing.assert_allclose(ours.astype(float), np.asarray(theirs), 1e-6, 1e-6)


class LastCall(TorchDispatchMode):
    def __torch_dispatch__(self, overload, types, args=(), kwargs=None):
        before = (args[0].clone(), *args[1:]) if overload._schema.is_mutable else args
        self.call = seen_call(overload, before, kwargs)
        return overload(*args, **(kwargs or {}))


T = torch.randn((2, 4, 4, 6), generator=torch.Generator().manual_seed(0))
M, ROWS, COLUMNS = T[0, 0], torch.tensor([[-1], [1], [-1]]), torch.tensor([3, -4])
ALONG = torch.tensor([[1, 1, 5], [0, 2, 0]])
TORCH_CODE = [
    ("assign", lambda: M.t().contiguous()),
    ("copy", lambda: torch.zeros(3, 6, dtype=torch.int32).copy_(M[0] * 9)),
    ("as_strided", lambda: M[1:].as_strided((3, 4), (2, 3), 7)),
    ("strided_slice", lambda: M[:, 1::2]),
    ("expand", lambda: M[:, :1].expand(2, -1, 3)),
    ("index", lambda: T[ROWS, :, COLUMNS]),
    ("index", lambda: T[:, ROWS, COLUMNS]),
    ("index_put", lambda: M.index_put((ROWS, COLUMNS), T[1, 1, 1, :2], accumulate=True)),
    ("index_put", lambda: torch.ops.aten._index_put_impl_(M.clone(), [None, COLUMNS], M[:, :2])),
    ("index_copy", lambda: M.clone().index_copy_(1, torch.tensor([5, 0]), M[:, 2:4])),
    ("index_fill", lambda: M.index_fill(1, COLUMNS, torch.tensor(2.5))),
    ("masked_fill", lambda: M.clone().masked_fill_(M[0] > 0, torch.tensor(2.5))),
    ("masked_scatter", lambda: M.masked_scatter(M[0] > 0, T[1])),
    ("put_along_axis", lambda: M.scatter_reduce(1, ALONG, T[1, 1], "mean", include_self=False)),
    ("put_along_axis", lambda: M.clone().scatter_reduce_(1, ALONG, T[1, 1], "prod")),
    ("put_along_axis", lambda: M.clone().scatter_add_(1, ALONG, T[1, 1])),
    ("take_along_axis", lambda: M.gather(1, ALONG)),
    ("slice_scatter", lambda: M.slice_scatter(T[1, 1, :, :2], 1, step=3)),
    ("pad", lambda: functional.pad(T, (1, 2, 3, 0), "reflect")),
    ("pad", lambda: functional.pad(T, (1, 2, 3, 0, 5, 1), "replicate")),
    ("sort", lambda: torch.sort(M.round(), dim=1, descending=True, stable=True)),
    ("median", lambda: M.median()),
]


@pytest.mark.parametrize(("op", "code"), TORCH_CODE, ids=[op for op, _ in TORCH_CODE])
def test_torchs_calls_are_read_back(op, code):
    with LastCall() as mode:
        result = code()
    assert_read_as(op, reader("aten").read(mode.call), result if isinstance(result, tuple) else [result])


@pytest.mark.parametrize("code", [lambda: M[M > 0], lambda: M.t().as_strided((2,), (1,))], ids=["mask", "storage"])
def test_a_call_that_means_something_else_is_not_read(code):
    with LastCall() as mode:
        code()
    reading = reader("aten").read(mode.call)
    assert reading is None or reading.spec.op not in ("index", "as_strided")


def ints(*values):
    return np.array(values, np.int64)


A = M.numpy()
ONNX_NODES = [
    ("strided_slice", "Slice", [A, ints(-1, 9), ints(-9, 0), None, ints(-2, -1)], {}),
    ("pad", "Pad", [A, ints(3, 7), None, ints(-1)], {"mode": "wrap"}),
    ("pad", "Pad", [A, ints(3, 0, 2, 1)], {"mode": "reflect"}),
    ("expand", "Expand", [A[:, :1], ints(2, 1, 3)], {}),
    ("index", "Gather", [A, ints([0, -1], [2, 2])], {"axis": -1}),
    ("gather", "Gather", [A, ints(0, -1)], {"axis": 1}),
    ("put_along_axis", "ScatterElements", [A, ints([1, -5], [0, -1]), A[2:, :2]], {"axis": 1, "reduction": "max"}),
    ("scatter_nd", "ScatterND", [A, ints([1], [-3]), A[2:]], {"reduction": "mul"}),
    ("scatter_nd", "ScatterND", [A, ints([1, 2], [-1, 0]), A[0, :2]], {}),
    ("pixel_unshuffle", "SpaceToDepth", [T.numpy()], {"blocksize": 2}),
]


@pytest.mark.parametrize(("op", "op_type", "inputs", "attrs"), ONNX_NODES, ids=[row[1] for row in ONNX_NODES])
def test_onnxs_nodes_are_read_back(op, op_type, inputs, attrs):
    names = [f"in{place}" * (array is not None) for place, array in enumerate(inputs)]
    node = helper.make_node(op_type, names, ["out"], **attrs)
    feed = {name: array for name, array in zip(names, inputs, strict=True) if name}
    assert_read_as(op, reader("onnx").read(seen_node(node, inputs, 21)), ReferenceEvaluator(node).run(None, feed))


@pytest.mark.parametrize(
    ("op", "inputs", "attrs", "right"),
    [
        (
            "scatter_nd",
            {"x": ints(1, -2), "index": ints([1], [1]), "updates": ints(-3, 1)},
            {"reduce": "mean"},
            [1, -2],
        ),
        ("diff", {"x": np.array([True, True, False])}, {}, [0, 1]),
        ("copy", {"x": np.zeros(2, bool), "src": np.array([0.5, 0])}, {}, [1, 0]),
    ],
)
def test_integers_and_flags(op, inputs, attrs, right):
    case = Case(op, "forward", inputs, attrs)
    assert Evaluation(Reference(CATALOGUE.get(op)), Support(), case).outputs["out"].tolist() == right


PLACES = "p = list(np.indices(indices.shape)); v = values[tuple(p)]; p[axis] = indices; p = tuple(p); out = arr.copy()"
PUT = f"(arr, indices, values, axis, reduce):\n {PLACES}\n "
REDUCED = (
    "f = dict(add=np.add, mul=np.multiply, amax=np.maximum, amin=np.minimum).get(reduce)\n"
    " if reduce == 'mean': raise NotImplementedError\n "
)
WRONG = {
    "lost updates": ("put_along_axis", PUT + REDUCED + "out[p] = f(out[p], v) if f else v; return out"),
    "values read as if they had the shape of the indices": (
        "put_along_axis",
        f"(arr, indices, values, axis):\n {PLACES}\n out[p] = values.ravel()[: v.size].reshape(v.shape); return out",
    ),
    "a negative index is clamped": ("index", "(x, indices): return x[tuple(np.maximum(i, 0) for i in indices)].copy()"),
    "repeats are not added": (
        "index_put",
        "(x, indices, value, accumulate):\n out, i = x.copy(), tuple(indices)\n"
        " out[i] = out[i] + value if accumulate else value; return out",
    ),
    "a mask that multiplies": ("masked_fill", "(x, mask, value): return x * ~mask + x.dtype.type(value) * mask"),
    "a mirror that repeats the edge": (
        "pad",
        "(x, paddings, mode):\n if mode != 'reflect': raise NotImplementedError\n"
        " return np.pad(x, np.reshape(paddings, (-1, 2)), 'symmetric')",
    ),
    "the forward shift": ("ifftshift", "(x): return np.fft.fftshift(x)"),
    "the upper median": ("median", "(x): return np.sort(x)[..., x.shape[-1] // 2].copy()"),
    "a reversed sort is not stable": (
        "sort",
        "(x, descending, stable):\n i = np.argsort(x, kind='stable')[..., :: -1 if descending else 1].copy()\n"
        " return np.take_along_axis(x, i, -1), i",
    ),
    "an index that passes over NaN": ("max_with_index", "(x): return x.max(-1), np.fmax(x, -np.inf).argmax(-1)"),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_kernel_fails(check, name):
    op, source = WRONG[name]
    result = check(f"def {op}{source}", op, shrink=False, cases=60)
    assert result.status == "fail"
    assert "raises" not in [finding.kind for finding in result.findings]


@pytest.mark.parametrize(("accumulator", "status"), [("np.float32", "pass"), ("arr.dtype", "fail")])
def test_a_scatter_must_sum_in_float32(check, accumulator, status):
    source = (
        f"def put_along_axis{PUT}if reduce != 'add': raise NotImplementedError\n out = out.astype({accumulator})\n"
        " np.add.at(out, tuple(i[::-1] for i in p), v[::-1].astype(out.dtype)); return out.astype(arr.dtype)"
    )
    assert check(source, "put_along_axis", dtype="bfloat16", shrink=False, cases=80).status == status


@pytest.mark.parametrize(
    ("op", "backend"),
    [
        *((op, "torch") for op in ("as_strided", "copy", "index", "masked_scatter", "pad", "slice_scatter")),
        *((op, "onnxruntime") for op in ("center_crop_pad", "pixel_unshuffle", "reverse_sequence")),
    ],
)
@pytest.mark.long
def test_a_framework_passes(op, backend):
    assert check_backend(backend, op, cases=60).status in ("pass", "warn")


def drawn(op, check="forward", count=40):
    spec = CATALOGUE.get(op)
    form = Form.complete(spec)
    return list(Generator(spec, Support(form, gradient=form), check, "float32", 0, most_elements=2000).cases(count))


def test_an_old_opset_is_not_given_a_mode_that_it_lacks():
    step = Step("Pad", (A, ints(1, 0, 1, 0)), {"mode": "wrap"})
    assert in_opset(step, 19).attrs == step.attrs
    with pytest.raises(NotImplementedError, match="wrap"):
        in_opset(step, 18)


def test_each_member_of_a_list_has_its_own_range():
    inputs = ({"x": A, "indices.0": ints(one), "indices.1": ints(other)} for one, other in ((-4, 5), (5, -4)))
    assert [is_valid(CATALOGUE.get("index"), Case("index", "forward", each)) for each in inputs] == [True, False]


@pytest.mark.parametrize("op", ["index_put", "put_along_axis", "scatter_nd"])
def test_assignments_seldom_race(op):
    spec = CATALOGUE.get(op)
    cases = [
        case
        for case in drawn(op)
        if not case.attrs.get("accumulate") and case.attrs.get("reduce", "assign") == "assign"
    ]
    races = [
        Evaluation(Reference(spec), Support(), case).spread(spec.outputs[0].unjudged, "out").any() for case in cases
    ]
    assert sum(races) < len(cases) / 3


def test_a_mask_may_not_ask_for_more_values_than_there_are():
    case = Case("masked_scatter", "forward", {"x": A, "mask": np.arange(6) < 2, "value": np.ones(8, A.dtype)})
    short = replace(case, inputs=case.inputs | {"value": np.ones(7, A.dtype)})
    assert [is_valid(CATALOGUE.get(case.op), one) for one in (case, short)] == [True, False]


def test_a_gradient_is_checked_for_a_float_destination():
    assert {case.inputs["x"].dtype.kind for case in drawn("copy")} >= {"f", "i"}
    assert all(case.upstream for case in drawn("copy", "grad"))


def test_the_manuals_example_of_a_side_input(write, tmp_path):
    section = (ROOT / "docs/specs.md").read_text().split("### An integer side input")[1].split("\n#")[0]
    spec, reference, kernel = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
    write("suite/specs/mine/padded_sum.yaml", spec)
    write("suite/reference/mine.py", reference)
    options = {"specs": [tmp_path / "suite"], "shrink": False, "cases": 60}
    assert check_backend(write("wrong.py", kernel), "padded_sum", **options).status == "fail"
    assert check_backend(write("right.py", reference), "padded_sum", **options).status == "pass"
