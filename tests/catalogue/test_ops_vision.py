"""Convolution, pooling and resampling: the references against torch and ONNX Runtime, and several right answers."""

from functools import cache

import numpy as np
import pytest
import torch
from onnx import helper
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode

from opcheck.backends.choice import BackendChoice
from opcheck.backends.frameworks.aten import seen_call
from opcheck.backends.frameworks.onnx_nodes import Onnx, seen_node
from opcheck.backends.frameworks.reading import CallReader
from opcheck.cases.case import Case, is_valid
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Support
from opcheck.judge.forward import ForwardCheck
from opcheck.oracle.base import DeclaredOracle
from opcheck.spec.catalogue import Catalogue

CATALOGUE = Catalogue()
NAMES = ("convolution", "pooling", "resampling", "conv2d", "conv3d", "max_pool2d", "avg_pool2d")
SPECS = {spec.op: spec for name in NAMES for spec in CATALOGUE.select(name)}
BACKENDS = {"aten": "torch", "onnx": "onnxruntime"}
f32 = np.float32


@cache
def backend(dialect):
    return BackendChoice(BACKENDS[dialect]).load()


@cache
def reader(dialect):
    return CallReader(SPECS.values(), dialect)


def faults(op, inputs, attrs, outputs):
    case = Case(op, "forward", {key: np.asarray(value) for key, value in inputs.items()}, attrs)
    check = ForwardCheck(DeclaredOracle(CATALOGUE.get(op)), Support(), case, ())
    return [fault.message for fault in check.judge_outputs({k: np.asarray(v) for k, v in outputs.items()}).faults]


def misread(reading, results):
    results = results if isinstance(results, tuple | list) else [results]
    return faults(reading.spec.op, reading.tensors, reading.attrs, dict(zip(reading.outputs, results, strict=False)))


def meets_a_listed_fault(case):
    """See docs/findings/vision.md."""
    x, attrs = next(iter(case.inputs.values())), case.attrs
    axes = zip(x.shape[2:], attrs.get("size", ()), attrs.get("scale", ()), strict=False)
    if any(size in (length, 2 * length) and scale != size / length for length, size, scale in axes):
        return True
    if attrs.get("antialias") and attrs["size"][1:] == (1,):
        return True
    return case.op == "avg_pool3d" and any(np.less(x.shape[2:], attrs["kernel_size"]))


class Recorder(TorchDispatchMode):
    def __init__(self, calls):
        super().__init__()
        self.calls = calls

    def __torch_dispatch__(self, overload, types, args=(), kwargs=None):
        self.calls.append((seen_call(overload, args, kwargs), result := overload(*args, **(kwargs or {}))))
        return result


def node_of(op_type, inputs, outputs, attrs):
    names = [f"in{place}" * (array is not None) for place, array in enumerate(inputs)]
    return helper.make_node(op_type, names, ["a", "b"][:outputs], **attrs)


def run_and_record(dialect, spec, case):
    """The op's outputs, and each call that was made for them with its results."""
    calls = []
    if dialect == "aten":
        tensors = {key: torch.tensor(array) for key, array in case.inputs.items()}
        with torch.inference_mode(), Recorder(calls):
            return backend(dialect).bind(spec).call(spec, case, tensors, False), calls

    def node(op_type, *inputs, outputs=1, **attrs):
        results = backend(dialect)._node(op_type, *inputs, outputs=outputs, **attrs)
        calls.append((seen_node(node_of(op_type, inputs, outputs, attrs), inputs, 21), results))
        return results

    return Onnx(node).bind(spec).call(spec, case, case.inputs, False), calls


@pytest.mark.parametrize(("op", "dialect"), [(op, d) for op in SPECS for d in BACKENDS if d in SPECS[op].calls.texts])
def test_a_framework_computes_the_op_and_its_call_is_read_back(op, dialect):
    spec, compared = SPECS[op], 0
    generator = Generator(spec, backend(dialect).support(spec), "forward", "float32", 0)
    for case in filter(None, (generator.case(CaseDesign(Style(span=(1, 4)), ("ordinary",))) for _ in range(60))):
        if meets_a_listed_fault(case):
            continue
        try:
            outputs, calls = run_and_record(dialect, spec, case)
        except NotImplementedError:
            continue
        assert faults(op, case.inputs, case.attrs, outputs) == [], case.attrs
        if not spec.calls.texts[dialect][0][0].startswith("via"):
            ((call, results),) = calls
            reading = reader(dialect).read(call)
            assert reading, case.attrs
            assert (reading.spec.op, misread(reading, results)) == (op, []), case.attrs
        if (compared := compared + 1) == 8:
            return
    pytest.fail(f"only {compared} cases were compared")


def randn(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(f32)


IMAGE, FILTER = randn(2, 2, 6, 7), randn(2, 2, 3, 2)
STRIDED = {"strides": [2, 2]}
WINDOW = STRIDED | {"kernel_shape": [3, 2]}
NODES = [
    ("conv2d", "Conv", [IMAGE, FILTER], STRIDED | {"auto_pad": "SAME_UPPER"}),
    ("conv2d", "Conv", [IMAGE, FILTER], STRIDED | {"auto_pad": "SAME_LOWER"}),
    ("conv2d", "Conv", [IMAGE, FILTER], {"auto_pad": "VALID"}),
    ("conv2d_transpose", "ConvTranspose", [IMAGE, FILTER], STRIDED | {"auto_pad": "SAME_UPPER"}),
    ("conv2d_transpose", "ConvTranspose", [IMAGE, FILTER], STRIDED | {"output_shape": [12, 15]}),
    ("max_pool2d", "MaxPool", [IMAGE], WINDOW | {"auto_pad": "SAME_LOWER"}),
    ("max_pool2d", "MaxPool", [IMAGE], WINDOW | {"pads": [2, 1, 2, 1], "ceil_mode": 1}),
    ("avg_pool2d", "AveragePool", [IMAGE], WINDOW | {"auto_pad": "SAME_UPPER", "count_include_pad": 1}),
    ("lp_pool2d", "LpPool", [IMAGE], WINDOW | {"auto_pad": "SAME_UPPER", "p": 3}),
    ("nearest_interp", "Resize", [IMAGE, None, f32([2, 0.5])], {"axes": [3, 2]}),
    (
        "bilinear_interp",
        "Resize",
        [IMAGE, None, None, np.array([9, 20])],
        {"axes": [2, 3], "mode": "linear", "keep_aspect_ratio_policy": "not_larger"},
    ),
    (None, "Resize", [IMAGE, None, f32([1, 2, 1, 1])], {}),
]


@pytest.mark.parametrize(("op", "op_type", "inputs", "attrs"), NODES, ids=[row[1] for row in NODES])
def test_what_a_node_leaves_to_be_worked_out_is_read_back(op, op_type, inputs, attrs):
    reading = reader("onnx").read(seen_node(node_of(op_type, inputs, 1, attrs), inputs, 21))
    assert (reading and reading.spec.op) == op
    assert not reading or misread(reading, backend("onnx")._node(op_type, *inputs, **attrs)) == []


TORCH_CODE = [
    ("nearest_interp", lambda x: functional.interpolate(x, scale_factor=2)),
    ("nearest_interp", lambda x: functional.interpolate(x, (4, 9), mode="nearest-exact")),
    ("bilinear_interp", lambda x: functional.interpolate(x, scale_factor=(1.7, 0.6), mode="bilinear")),
    ("bicubic_interp", lambda x: functional.interpolate(x, (3, 3), mode="bicubic", antialias=True)),
    ("avg_pool2d", lambda x: functional.avg_pool2d(x, [2], ceil_mode=True, padding=1, divisor_override=3)),
    ("adaptive_avg_pool2d", lambda x: functional.adaptive_avg_pool2d(x, (4, None))),
    ("conv2d_transpose", lambda x: functional.conv_transpose2d(x, torch.tensor(FILTER), None, 2, 1, 1)),
]


@pytest.mark.parametrize("is_eager", [True, False])
@pytest.mark.parametrize(("op", "code"), TORCH_CODE, ids=[op for op, _ in TORCH_CODE])
def test_torch_code_is_read_as_it_is_dispatched_and_as_it_is_exported(op, code, is_eager):
    x, calls = torch.tensor(IMAGE), []
    with torch.inference_mode(not is_eager), Recorder(calls):
        code(x)
    reading = reader("aten").read(calls[-1][0])
    assert (reading.spec.op, misread(reading, calls[-1][1])) == (op, [])


def test_only_a_coordinate_that_rounding_can_move_has_two_nearest_elements():
    def is_right(length, size, place, element):
        out = np.arange(size) * length // size
        out[place] = element
        return not faults("nearest_interp_1d", {"x": f32([[range(length)]])}, {"size": (size,)}, {"out": f32([[out]])})

    assert 41 * (f32(2) / f32(82)) < 1
    assert [is_right(2, 82, 41, element) for element in (0, 1, 2)] == [True, True, False]
    assert not is_right(2, 82, 42, 0)
    assert not is_right(2, 6, 3, 0)


@pytest.mark.parametrize(("length", "size"), [(339, 87789), (14, 49), (1000, 66821)])
def test_nearest_resizing_may_multiply_by_the_reciprocal_of_the_size(length, size):
    attrs = {"size": (size,), "coordinate_mode": "half_pixel", "nearest_mode": "round_prefer_ceil"}
    places = (np.arange(size, dtype=np.float32) + 0.5) * (f32(length) * (1 / f32(size)))

    def is_right(places):
        out = np.minimum(np.floor(places), length - 1)
        return not faults("nearest_interp_1d", {"x": f32([[range(length)]])}, attrs, {"out": f32([[out]])})

    assert is_right(places)
    assert not is_right(places + 0.2)


def test_a_coordinate_within_a_rounding_of_a_boundary_may_fall_on_either_side():
    length, size, place = 1000, 66821, 55060
    attrs = {"size": (size,), "coordinate_mode": "half_pixel", "nearest_mode": "round_prefer_ceil"}

    def is_right(place, element):
        out = (2 * np.arange(size) + 1) * length // (2 * size)
        out[place] = element
        return not faults("nearest_interp_1d", {"x": f32([[range(length)]])}, attrs, {"out": f32([[out]])})

    ratio = f32(length) / f32(size)
    assert 824 * 2 * size - (2 * place + 1) * length == 8  # so it lies 6e-5 under 824, one unit in the last place
    assert f32(place) * ratio + ratio / 2 == 824
    assert [is_right(place, element) for element in (822, 823, 824)] == [False, True, True]
    assert not is_right(place - 1, 824)


def test_a_bin_that_ends_at_an_element_may_take_the_next_only_if_its_size_is_rounded():
    def is_right(width, bins, last):
        x, box = f32([[[range(width + 3)]]]), f32([[0, 0, width - 1, 0]])
        out = np.ceil(np.arange(1, bins + 1) * width / bins) - 1
        out[-1] = last
        inputs = {"x": x, "boxes": box, "batch_indices": np.array([0])}
        return not faults("roi_pool", inputs, {"pooled_width": bins}, {"out": f32([[[out]]])})

    assert 7 * (f32(57) / f32(7)) > 57
    assert [is_right(57, 7, last) for last in (55, 56, 57, 58)] == [False, True, True, False]
    assert not is_right(56, 7, 56)


def test_any_tied_element_of_the_window_may_be_named():
    def is_right(index):
        attrs, outputs = {"kernel_size": (3,), "strides": (3,)}, {"out": f32([[[5]]]), "indices": np.array([[[index]]])}
        return not faults("max_pool1d_with_index", {"x": f32([[[5, 1, 5, 5]]])}, attrs, outputs)

    assert [is_right(index) for index in range(-1, 4)] == [False, True, False, True, False]


def test_nms_may_give_boxes_of_equal_score_in_any_order():
    boxes = f32([[0, 0, 2, 2], [4, 4, 6, 6], [8, 8, 9, 9], [0, 0, 2, 2]])

    def is_right(out):
        return not faults("nms", {"boxes": boxes, "scores": f32([2, 2, 3, 1])}, {}, {"out": out})

    assert [is_right(out) for out in ([2, 0, 1], [2, 1, 0])] == [True, True]
    assert not any(map(is_right, ([0, 1, 2], [2, 0, 0], [2, 3, 1], [2, 0, 7], [2, 0], [2, 0, 1, 3])))
    assert not is_valid(CATALOGUE.get("nms"), Case("nms", "forward", {"boxes": boxes, "scores": f32([2, 1, 3, 2])}))


@pytest.mark.parametrize(
    ("op", "attrs"), [("global_lp_pool", {}), ("lp_pool1d", {"kernel_size": (1,), "strides": (1,)})]
)
def test_a_fault_of_a_norm_pooling_cannot_shrink_to_an_order_that_has_no_meaning(op, attrs):
    cases = [Case(op, "forward", {"x": f32([[[3]]])}, attrs | {"norm_type": order}) for order in (0.5, 0.0, -1.0)]
    assert [is_valid(SPECS[op], case) for case in cases] == [True, False, False]
