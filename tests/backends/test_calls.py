"""The catalogue's `calls`: each pattern is held to the reference on a real framework, and read back."""

import contextlib
import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import onnx
import pytest
import torch
from onnx import helper
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode

from opcheck.backends.choice import BackendChoice
from opcheck.backends.frameworks.aten import Aten, seen_call
from opcheck.backends.frameworks.onnx_nodes import seen_node
from opcheck.backends.frameworks.reading import CallReader, SeenCall, read_as
from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Form, Support
from opcheck.judge.dispatch import judge
from opcheck.judge.forward import ForwardCheck
from opcheck.oracle.base import DeclaredOracle
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.spec.calls import DIALECTS, patterns_of
from opcheck.spec.catalogue import Catalogue
from opcheck.spec.model import grouped
from opcheck.spec.patterns import scope_of, unset_arguments

SPECS = Catalogue().specs


@cache
def backend(name):
    return BackendChoice(name).load()


@cache
def reader(dialect):
    return CallReader(SPECS.values(), dialect)


def written_patterns(*dialects):
    return [
        pytest.param(spec, dialect, pattern, id=f"{spec.op}-{dialect}-{number}")
        for dialect in dialects
        for spec in SPECS.values()
        for number, pattern in enumerate(patterns_of(spec.calls, dialect))
        if not pattern.function and not pattern.is_implied
    ]


def cases_for(spec, pattern, dtype=None):
    """Small ordinary cases that the pattern carries, each with the scope in which its arguments are worked out."""
    dtype = dtype or next(name for name in ("float32", "complex64", "int32", *spec.dtypes) if name in spec.dtypes)
    values = "positive" if spec.op == "cast" else "ordinary"  # a negative number has no unsigned value
    form = Form(pattern.mentioned)
    generator, count = Generator(spec, Support(form, form), "forward", dtype, 0), 0
    for turn in range(400):
        plan = CaseDesign(Style((None, 1, 2, 3, 2)[turn % 5], (1, 4)), (values,), inplace=pattern.is_in_place)
        case = generator.case(plan) or generator.case(replace(plan, style=Style()))
        if case is None or any(case.inputs[name].size > 1 for name in pattern.numbers):
            continue
        numbers = {name: case.inputs[name].reshape(()) for name in pattern.numbers}
        case = replace(case, inputs=case.inputs | numbers, scalars=tuple(numbers))
        given = {name: value for name, value in grouped(case.inputs, spec.inputs).items() if value is not None}
        given |= case.attrs | {name: value.item() for name, value in numbers.items()}
        if pattern.holds(scope := scope_of(unset_arguments(spec.prototype), given)):
            yield case, scope
            if (count := count + 1) == 8:
                return
    assert count, "no case was drawn for this pattern"


def assert_agrees_with_the_reference(spec, case, outputs):
    evaluation = Evaluation(Reference(spec), Support(), case)
    assert outputs
    if spec.is_random:  # one call shows only the support, and the values given what was drawn
        assert judge(DeclaredOracle(spec), Support(), case, Outcome(outputs=outputs)).faults == []
        return
    if "matrix_op" in spec.templates:  # signs are free, and the condition number decides the tolerance
        verdict = ForwardCheck(DeclaredOracle(spec), Support(), case, (), evaluation).judge_outputs(outputs)
        assert [fault.message for fault in verdict.faults] == []
        return
    for key, theirs in outputs.items():
        ours, theirs = evaluation.outputs[key].astype(complex), np.asarray(theirs)
        assert ours.shape == theirs.shape, (spec.op, case.attrs)
        if spec.definition.verify and theirs.dtype.kind == "i":
            continue  # tied elements leave indices open
        if case.attrs.get("sorted") is False:
            ours, theirs = np.sort(ours, None), np.sort(theirs, None)
        judged = abs(ours) < np.finfo(np.float32).max
        tolerance = 2e-3 if theirs.dtype.itemsize > 2 else 1e-2
        np.testing.assert_allclose(theirs[judged].astype(complex), ours[judged], tolerance, tolerance, err_msg=spec.op)


# These patterns pass an argument that depends on the op's in a way that reading cannot undo.
ONE_WAY = {"expand_as-array_api-0", "expand_as-jax-0", "expand_as-paddle_lite-0", "tile-onnx-1"}


@pytest.mark.parametrize(("spec", "dialect", "pattern"), written_patterns(*DIALECTS))
def test_a_call_that_a_pattern_makes_is_read_back(spec, dialect, pattern, request):
    for case, scope in cases_for(spec, pattern):
        reading = read_as(spec, dialect, pattern, SeenCall(pattern.names[0], *pattern.arguments(scope)))
        if request.node.callspec.id in ONE_WAY:
            assert reading is None
            continue
        assert reading, case.attrs
        assert (reading.scalars, reading.inplace) == (case.scalars, pattern.is_in_place)
        assert reading.tensors.keys() == case.inputs.keys()
        assert all(value is case.inputs[key] for key, value in reading.tensors.items() if key not in case.scalars)
        ours, theirs = spec.defaults | case.attrs, spec.defaults | reading.attrs
        if ours != theirs:  # the same call can have two spellings, such as no axes and all axes
            expected = Evaluation(Reference(spec), Support(), case).outputs
            assert_agrees_with_the_reference(spec, replace(case, attrs=reading.attrs), expected)
            assert any(name in pattern.text for name in ("all_axes", "from_front", "flatten"))


RUNTIMES = {"aten": "torch", "array_api": "array-api:array_api_strict", "onnx": "onnxruntime"}
NOT_IN_ONNX_RUNTIME = {"Expm1", "Log1p", "LogCumSumExp", "SwiGLU", "Swish"}


def runtime(dialect, spec, pattern):
    """The op's binding, and the conversions to and from its tensors."""
    framework = backend("onnx:onnx.reference" if pattern.names[0] in NOT_IN_ONNX_RUNTIME else RUNTIMES[dialect])
    return framework.bind(spec), framework.tensor, framework.array


@pytest.mark.parametrize(("spec", "dialect", "pattern"), written_patterns("aten", "onnx", "array_api"))
def test_each_pattern_alone_computes_the_op(spec, dialect, pattern):
    if pattern.text.startswith("linalg_lstsq.default ->"):
        pytest.xfail("torch's default driver reads uninitialised pivots: docs/findings/linear-algebra.md")
    line = (pattern.text.replace("number(", "("), pattern.origin)
    alone = replace(spec, calls=replace(spec.calls, texts={dialect: (line,)}))
    binding, to_tensor, to_array = runtime(dialect, alone, pattern)
    dtype = "bool" if spec.op.startswith("logical") else "complex64" if spec.op == "conj" else None
    dtype = "uint8" if spec.op.endswith("_shift") else dtype  # a count is not negative, nor in opset 21 is x
    saturates = dialect == "onnx" and spec.op.endswith("_integer")  # with int8: docs/findings/low-precision.md
    compared = 0
    for case, _ in cases_for(spec, pattern, "uint8" if saturates else dtype):
        if saturates and any(array.dtype == np.int8 for array in case.inputs.values()):
            continue
        if dialect == "onnx" and case.attrs.get("std") == 0:
            continue  # ONNX Runtime aborts
        if dialect == "onnx" and spec.op == "bernoulli":
            case = replace(case, inputs={"x": np.full_like(case.inputs["x"], 0.5)})  # it draws 1 with the chance 1 - x
        if dialect == "onnx" and "mask" in case.inputs:
            continue  # ONNX Runtime refuses masks that broadcast
        tensors = {k: v.item() if k in case.scalars else to_tensor(v.copy()) for k, v in case.inputs.items()}
        try:
            outputs = binding.call(spec, case, tensors, pattern.is_in_place)
        except Exception as error:
            if isinstance(error, NotImplementedError) or (
                dialect == "onnx" and backend("onnxruntime").is_unsupported(error)
            ):
                continue
            raise
        assert_agrees_with_the_reference(spec, case, {key: to_array(value) for key, value in outputs.items()})
        compared += 1
    assert compared


class Recorder(TorchDispatchMode):
    """Keeps each call with its arguments as they were before it."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, overload, types, args=(), kwargs=None):
        before = torch.utils._pytree.tree_map_only(torch.Tensor, torch.clone, args)
        result = overload(*args, **(kwargs or {}))
        after = torch.utils._pytree.tree_map_only(torch.Tensor, torch.clone, result)
        self.calls.append((seen_call(overload, before, kwargs), after))
        return result


def assert_read_rightly(reading, results, to_array):
    spec = reading.spec
    inputs = {key: np.asarray(v) if key in reading.scalars else to_array(v) for key, v in reading.tensors.items()}
    case = Case(spec.op, "forward", inputs, reading.attrs, scalars=reading.scalars)
    results = list(results) if isinstance(results, tuple | list) else [results]
    keys = [f"out.{n}" for n in range(len(results))] if spec.outputs[0].is_list else reading.outputs
    outputs = {key: to_array(value) for key, value in zip(keys, results, strict=False) if key != "_"}
    assert_agrees_with_the_reference(spec, case, outputs)


def randn(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


X, IMAGE, INDEX = randn(3, 4), randn(2, 4, 5, 6), torch.tensor([2, 0, 2])
ROW, FILTER = randn(4), randn(6, 2, 3, 3)
TORCH_CODE = [
    (lambda: functional.gelu(X, approximate="tanh"), "gelu"),
    (lambda: torch.softmax(X, 0), "softmax"),
    (lambda: functional.selu(X), "selu"),
    (lambda: functional.elu(X, 0.3), "elu"),
    (lambda: functional.logsigmoid(X), "logsigmoid"),
    (lambda: X.clone().erf_(), "assign erf"),
    (lambda: X * 2.5 + ROW, "multiply add"),
    (lambda: (X**2, 2**X, X > 0.5), "pow pow greater_than"),
    (lambda: (torch.add(X, X, alpha=2), 1 - X, X.div(0.3, rounding_mode="floor")), "add subtract divide"),
    (lambda: (X.clamp(max=0.2), X.clamp(ROW, -X)), "clip negative clip_tensor"),
    (lambda: X @ X.t(), "transpose matmul"),
    (lambda: IMAGE.transpose(1, -1), "transpose"),
    (lambda: (X.sum(), X.mean(1, keepdim=True), X.amax(), X.var(0), X.prod(1)), "sum mean max var prod"),
    (lambda: (X.argmax(), X.topk(2), X.sort(0, True), X.cummax(0)), "argmax topk sort cummax"),
    (lambda: (X[1:], X.view(2, -1), X[None], torch.cat([X, X], 1)), "slice reshape unsqueeze concat"),
    (lambda: (X[::2], X[1], X.max(0)), "strided_slice select max_with_index"),
    (lambda: X.split([1, 3], 1), "split"),
    (lambda: functional.pad(IMAGE, (1, 2, 0, 3), value=1.5), "pad"),
    (lambda: functional.embedding(INDEX, X, padding_idx=0), "embedding"),
    (lambda: X.to(torch.float16), "cast"),
    (lambda: functional.layer_norm(X, (4,), ROW), "layer_norm"),
    (lambda: functional.layer_norm(X, (3, 4)), "layer_norm"),
    (lambda: functional.group_norm(IMAGE, 2, ROW, ROW), "group_norm"),
    (lambda: functional.batch_norm(IMAGE, ROW, ROW.abs(), momentum=0.3), "abs batch_norm"),
    (lambda: functional.conv2d(IMAGE, FILTER, padding=(1, 0), groups=2), "conv2d"),
    (lambda: functional.conv2d(IMAGE, FILTER, torch.ones(6), groups=2), "ones conv2d"),
    (lambda: functional.max_pool2d(IMAGE, (2, 3), (1, 2)), "max_pool2d_with_index"),
    (lambda: functional.max_pool2d(IMAGE, 2, dilation=2), "max_pool2d_with_index"),
    (lambda: (torch.nn.MaxPool2d(2)(IMAGE), functional.avg_pool2d(IMAGE, 3, 2, 1)), "max_pool2d_with_index avg_pool2d"),
    (lambda: functional.scaled_dot_product_attention(IMAGE, IMAGE, IMAGE, is_causal=True), "attention"),
    (lambda: torch.fft.irfft(torch.fft.ifft(torch.fft.rfft(X, norm="ortho"), dim=0), 4), "fft_r2c fft_c2c fft_c2r"),
    # Each of these has an argument that the op of its name lacks.
    (lambda: torch.logit(X, 0.0), ""),
    (lambda: X.sum(0, dtype=torch.float64), ""),
]


@pytest.mark.parametrize(("code", "ops"), TORCH_CODE, ids=[ops or "none" for _, ops in TORCH_CODE])
def test_the_calls_of_torch_code_are_read_as_cases(code, ops):
    with Recorder() as recorder:
        code()
    readings = [(reading, result) for call, result in recorder.calls if (reading := reader("aten").read(call))]
    assert [reading.spec.op for reading, _ in readings] == ops.split()
    for reading, result in readings:
        assert_read_rightly(reading, result, backend("torch").array)


def ints(*values):
    return np.array(values, np.int64)


A, PICTURE = X.numpy(), IMAGE.numpy()
ONNX_NODES = [
    ("softmax", 21, "Softmax", [A], {}),
    ("softmax", 11, "Softmax", [A], {}),
    ("leaky_relu", 21, "LeakyRelu", [A], {}),
    ("hardsigmoid", 21, "HardSigmoid", [A], {}),
    ("minimum", 21, "Min", [A, -A], {}),
    ("remainder", 21, "Mod", [ints(-7, 7), ints(2, -2)], {}),
    ("clip", 21, "Clip", [A, None, np.array(0.5, np.float32)], {}),
    ("cast", 21, "Cast", [A], {"to": onnx.TensorProto.DOUBLE}),
    ("sum", 21, "ReduceSum", [A], {}),
    ("mean", 21, "ReduceMean", [A, ints(1)], {"keepdims": 0}),
    ("mean", 11, "ReduceMean", [A], {"axes": [-1]}),
    ("p_norm", 21, "ReduceL1", [A, ints(0)], {}),
    ("argmax", 21, "ArgMax", [A], {}),
    ("topk", 21, "TopK", [A, ints(2)], {"largest": 0}),
    ("concat", 21, "Concat", [A, A, A], {"axis": 1}),
    ("split", 21, "Split", [A, ints(1, 2)], {}),
    ("slice", 21, "Slice", [A, ints(1), ints(2**63 - 1), ints(1), ints(1)], {}),
    ("strided_slice", 21, "Slice", [A, ints(0), ints(3), ints(1), ints(2)], {}),
    ("pad", 21, "Pad", [A, ints(1, 0, 2, 3)], {}),
    ("pad", 21, "Pad", [A, ints(1, 0, 1, 0)], {"mode": "edge"}),
    ("unsqueeze", 11, "Unsqueeze", [A], {"axes": [1]}),
    ("tril", 21, "Trilu", [A, np.array(-1)], {"upper": 0}),
    ("embedding", 21, "Gather", [A, ints([0, 2], [1, 1])], {}),
    ("gather", 21, "Gather", [A, ints(3, 0)], {"axis": 1}),
    ("layer_norm", 21, "LayerNormalization", [A, A[0], A[1]], {}),
    ("group_norm", 21, "GroupNormalization", [PICTURE, A[0], A[1]], {"num_groups": 2}),
    ("conv2d", 21, "Conv", [PICTURE, FILTER.numpy()], {"group": 2, "kernel_shape": [3, 3], "pads": [1, 0, 1, 0]}),
    ("conv2d", 21, "Conv", [PICTURE, FILTER.numpy()], {"group": 2, "pads": [1, 0, 0, 0]}),
    ("avg_pool2d", 21, "AveragePool", [PICTURE], {"kernel_shape": [2, 2]}),
    (None, 11, "Softmax", [PICTURE], {}),
    ("minimum_n", 21, "Min", [A, A, A], {}),
    ("fmod", 21, "Mod", [ints(-7), ints(2)], {"fmod": 1}),
    ("hardshrink", 21, "Shrink", [A], {}),
    (None, 21, "ArgMax", [A], {"select_last_index": 1}),
]


@pytest.mark.parametrize(("op", "opset", "op_type", "inputs", "attrs"), ONNX_NODES, ids=[n[2] for n in ONNX_NODES])
def test_onnx_nodes_are_read_as_cases(op, opset, op_type, inputs, attrs):
    names = [f"in{place}" * (array is not None) for place, array in enumerate(inputs)]
    node = helper.make_node(op_type, names, ["a", "b"] if op_type in ("TopK", "Split") else ["a"], **attrs)
    feed = {name: array for name, array in zip(names, inputs, strict=True) if name}
    types = [
        helper.make_tensor_value_info(k, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape) for k, v in feed.items()
    ]
    graph = helper.make_graph([node], "g", types, list(map(helper.make_empty_tensor_value_info, node.output)))
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)
    results = backend("onnxruntime").load(model.SerializeToString())(feed)
    reading = reader("onnx").read(seen_node(node, inputs, opset))
    assert (reading and reading.spec.op) == op
    if reading:
        assert_read_rightly(reading, results, np.asarray)


def backward_overloads(spec):
    framework, names = backend("torch"), set()
    if not (spec.gradient.backward and (support := framework.support(spec)).gradient):
        return []
    for dtype in {"float32", "complex64"} & set(spec.dtypes):
        generator = Generator(spec, support, "grad", dtype, 0, most_elements=2000)
        # An op with an overload for each mode and rank needs more cases to reach them all.
        for case in generator.cases(24 if len(spec.calls.aten_backward) < 4 else 240):
            # Some backward kernels crash on an empty tensor, and this is the test's own process.
            if case.size > 20_000 or not all(array.size for array in case.inputs.values()):
                continue
            tensors = {k: v.item() if k in case.scalars else framework.tensor(v.copy()) for k, v in case.inputs.items()}
            upstream = {key: framework.tensor(array.copy()) for key, array in case.upstream.items()}
            with Recorder() as recorder, contextlib.suppress(Exception):
                framework.gradients(spec, case, tensors, upstream)
            names |= {call.name for call, _ in recorder.calls if "backward" in call.name}
    return sorted(names)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.long
def test_the_backward_overloads_are_those_that_torch_dispatches():
    stated = {op: sorted(spec.calls.aten_backward) for op, spec in SPECS.items()}
    assert stated == {op: backward_overloads(spec) for op, spec in SPECS.items()}


def test_the_list_has_calls_that_exist(cli):
    calls = {entry["op"]: entry["calls"] for entry in json.loads(cli("list", "--json", "-").out)["ops"]}
    assert calls["tanh"] == {
        "aten": ["tanh.default", "tanh_.default", "tanh_backward.default"],
        "onnx": ["Tanh"],
        "array_api": ["tanh"],
        "paddle": ["tanh"],
        "paddle_lite": ["tanh"],
        "jax": ["numpy.tanh"],
    }
    finders = {"aten": Aten().find, "onnx": lambda name: onnx.defs.has(name) or None}
    for dialect, find in finders.items():
        assert [name for each in calls.values() for name in each[dialect] if find(name) is None] == []


def test_making_calls_needs_no_yaml():
    """An interpreter that `--python` names has only NumPy, ml_dtypes and its framework."""
    code = "import sys; sys.modules['yaml'] = None; import opcheck.backends.frameworks.onnxruntime_backend"
    subprocess.run([sys.executable, "-c", code], check=True)
