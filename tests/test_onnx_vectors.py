"""The references against ONNX's own node test vectors.

Each row turns a node's inputs and attributes into a call of an op. A vector is passed over if the row does not name one
of its attributes, or returns nothing for it: the op has no such form.
"""

# ruff: noqa: E501

import inspect
import warnings
from collections import defaultdict

import numpy as np
import pytest

from opcheck.arrays import NUMPY_DTYPES, dtype_name
from opcheck.cases.case import Case, case_dtype, is_valid
from opcheck.cases.support import Support
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.oracle.expected import expected_output
from opcheck.spec.catalogue import Catalogue
from opcheck.spec.model import keyed
from opcheck.spec.signature import as_kind

PLAIN = dict(
    pair.split(":") if ":" in pair else (pair.lower(), pair)
    for pair in """
    Abs Acos Acosh Add Asin Asinh Atan Atanh Ceil Cos Cosh Equal Erf Exp Floor Log Mish Pow Reciprocal Relu Round Sigmoid
    Sign Sin Sinh Softplus Softsign Sqrt Tan Tanh Where isnan:IsNaN isinf:IsInf hardswish:HardSwish subtract:Sub multiply:Mul
    divide:Div minimum:Min maximum:Max matmul:MatMul less_than:Less less_equal:LessOrEqual greater_than:Greater
    greater_equal:GreaterOrEqual logical_and:And logical_or:Or logical_xor:Xor logical_not:Not bitwise_and:BitwiseAnd
    bitwise_or:BitwiseOr bitwise_xor:BitwiseXor bitwise_not:BitwiseNot gather_nd:GatherND
    """.split()  # noqa: SIM905
)


def reduction(data, axes=(), keepdims=1):
    return [data], {"axis": axes, "keepdim": keepdims}


def arg_extreme(data, axis=0, keepdims=1):
    return [data], {"axis": axis, "keepdim": keepdims}


def even(pads, rank):
    pads = list(pads or [0] * 2 * rank)
    return pads[:rank] if pads[:rank] == pads[rank:] else None


def pool(x, kernel_shape, strides=(1, 1), pads=None, ceil_mode=0):
    attrs = {"kernel_size": kernel_shape, "strides": strides, "paddings": even(pads, 2), "ceil_mode": ceil_mode}
    return x.ndim == 4 and attrs["paddings"] and ([x], attrs)


def average_pool(x, kernel_shape, strides=(1, 1), pads=None, ceil_mode=0, count_include_pad=0):
    call = pool(x, kernel_shape, strides, pads, ceil_mode)
    return call and (call[0], call[1] | {"exclusive": not count_include_pad})


def scan(axis_name):
    return lambda x, axis, exclusive=0, reverse=0: ([x], {axis_name: axis, "exclusive": exclusive, "reverse": reverse})


def parts(x):
    return x[..., 0] + 1j * x[..., 1] if x.shape[-1] == 2 else x[..., 0].astype(np.complex64)


ROWS = {op: (node, lambda *inputs: (inputs, {})) for op, node in PLAIN.items()} | {
    "elu": ("Elu", lambda x, alpha=1.0: ([x], {"alpha": alpha})),
    "gelu": ("Gelu", lambda x, approximate=b"none": ([x], {"approximate": approximate == b"tanh"})),
    "hardsigmoid": ("HardSigmoid", lambda x, alpha=0.2, beta=0.5: ([x], {"slope": alpha, "offset": beta})),
    "leaky_relu": ("LeakyRelu", lambda x, alpha=0.01: ([x], {"negative_slope": alpha})),
    "selu": ("Selu", lambda x, alpha=1.6732632, gamma=1.050701: ([x], {"alpha": alpha, "scale": gamma})),
    "silu": ("Swish", lambda x, alpha=1.0: alpha == 1 and ([x], {})),
    "softshrink": ("Shrink", lambda x, bias=0.0, lambd=0.5: bias == lambd and ([x], {"threshold": lambd})),
    "softmax": ("Softmax", lambda x, axis=-1: ([x], {"axis": axis})),
    "log_softmax": ("LogSoftmax", lambda x, axis=-1: ([x], {"axis": axis})),
    "clip": ("Clip", lambda x, low=None, high=None: ([x], {k: v for k, v in (("min", low), ("max", high)) if v is not None})),
    "remainder": ("Mod", lambda x, y, fmod=0: not fmod and ([x, y], {})),
    "cast": ("Cast", lambda x, to: to in (1, 10, 11) and ([x], {"dtype": {1: "float32", 10: "float16", 11: "float64"}[to]})),
    "sum": ("ReduceSum", reduction),
    "mean": ("ReduceMean", reduction),
    "max": ("ReduceMax", reduction),
    "min": ("ReduceMin", reduction),
    "prod": ("ReduceProd", reduction),
    "logsumexp": ("ReduceLogSumExp", reduction),
    "frobenius_norm": ("ReduceL2", reduction),
    "p_norm": ("ReduceL1", lambda data, axes=(), keepdims=1: ([data], {"axis": axes, "keepdim": keepdims, "porder": 1})),
    "argmax": ("ArgMax", arg_extreme),
    "argmin": ("ArgMin", arg_extreme),
    "topk": ("TopK", lambda x, k, axis=-1, largest=1, sorted=1: ([x], {"k": k[0], "axis": axis, "largest": largest})),
    "cumsum": ("CumSum", scan("axis")),
    "cumprod": ("CumProd", scan("dim")),
    "reshape": ("Reshape", lambda x, shape: 0 not in shape and ([x], {"shape": shape})),
    "transpose": ("Transpose", lambda x, perm: ([x], {"perm": perm})),
    "concat": ("Concat", lambda *x, axis: ([x], {"axis": axis})),
    "split": ("Split", lambda x, sections, axis=0: ([x], {"sections": sections, "axis": axis})),
    "tile": ("Tile", lambda x, times: ([x], {"repeat_times": times})),
    "squeeze": ("Squeeze", lambda x, axes: ([x], {"axis": axes})),
    "unsqueeze": ("Unsqueeze", lambda x, axes: len(axes) == 1 and ([x], {"axis": axes})),
    "pad": ("Pad", lambda x, pads, value=0, mode=b"constant": mode == b"constant" and ([x], {"paddings": pads.reshape(2, -1).T.ravel(), "pad_value": value})),
    "slice": ("Slice", lambda x, starts, ends, axes, steps=1: np.all(steps == 1) and ([x], {"starts": starts, "ends": ends, "axes": axes})),
    "tril": ("Trilu", lambda x, k=0, upper=1: not upper and ([x], {"diagonal": k})),
    "triu": ("Trilu", lambda x, k=0, upper=1: upper and ([x], {"diagonal": k})),
    "gather": ("Gather", lambda x, index, axis=0: ([x, index], {"axis": axis})),
    "take_along_axis": ("GatherElements", lambda x, index, axis=0: ([x, index], {"axis": axis})),
    "scatter": ("ScatterND", lambda x, index, updates: ([x, index[:, 0], updates], {})),
    "index_add": ("ScatterND", lambda x, index, updates, reduction: reduction == b"add" and ([x, index[:, 0], updates], {})),
    "fold": ("Col2Im", lambda x, image, block, strides=(1, 1), dilations=(1, 1), pads=None: len(image) == 2 and ([x], {"output_sizes": image, "kernel_sizes": block, "strides": strides, "dilations": dilations, "paddings": even(pads, 2)})),
    "conv2d": ("Conv", lambda x, w, kernel_shape, pads, strides=(1, 1): ([x, w], {"paddings": even(pads, 2), "strides": strides})),
    "max_pool2d": ("MaxPool", pool),
    "avg_pool2d": ("AveragePool", average_pool),
    "layer_norm": ("LayerNormalization", lambda x, w, b, axis=-1, epsilon=1e-5: w.ndim == 1 and ([x, w, b], {"epsilon": epsilon})),
    "rms_norm": ("RMSNormalization", lambda x, w, axis=-1, epsilon=1e-5: w.ndim == 1 and ([x, w], {"epsilon": epsilon})),
    "group_norm": ("GroupNormalization", lambda x, w, b, num_groups, epsilon=1e-5: ([x, w, b], {"groups": num_groups, "epsilon": epsilon})),
    "batch_norm": ("BatchNormalization", lambda x, w, b, mean, var, epsilon=1e-5, training_mode=0: ([x, mean, var, w, b], {"epsilon": epsilon, "training": training_mode})),
    "cross_entropy": ("SoftmaxCrossEntropyLoss", lambda x, y, *, reduction=b"mean", ignore_index=-100: x.ndim == 2 and ([x, y], {"reduction": reduction.decode(), "ignore_index": ignore_index})),
    "attention": ("Attention", lambda q, k, v, mask=None, *, is_causal=0, scale=0: q.ndim == 4 and ([q, k, v, mask], {"causal": is_causal, "scale": scale, "enable_gqa": True})),
    "rotary_embedding": ("RotaryEmbedding", lambda x, cos, sin, *, interleaved=0: ([x[:1], cos[0], sin[0]], {"interleaved": interleaved})),
    "fft_c2c": ("DFT", lambda x, length=None, along=None, axis=None, inverse=0: length is None and ([parts(x)], {"axes": [int(axis if along is None else along)], "normalization": "backward", "forward": not inverse})),
}  # fmt: skip
OUTPUTS = {"DFT": parts, "RotaryEmbedding": lambda out: out[:1]}  # its tables differ from one batch to the next


@pytest.fixture(scope="module")
def vectors():
    from onnx import TensorProto, helper, numpy_helper
    from onnx.backend.test.case.node import collect_testcases

    def array(value):
        return numpy_helper.to_array(value) if isinstance(value, TensorProto) else value

    with warnings.catch_warnings(action="ignore"):
        cases = [case for case in collect_testcases() if len(case.model.graph.node) == 1]
    by_node = defaultdict(list)
    for case in cases:
        (node,), (inputs, outputs) = case.model.graph.node, case.data_sets[0]
        given = dict(zip(filter(None, node.input), map(array, inputs), strict=False))
        attrs = {attr.name: helper.get_attribute_value(attr) for attr in node.attribute}
        by_node[node.op_type].append(
            (case.name, [given.get(name) for name in node.input], attrs, [*map(array, outputs)])
        )
    return by_node


def as_case(spec, translate, inputs, attrs):
    try:
        inspect.signature(translate).bind(*inputs, **attrs)
    except TypeError:
        return None
    if (
        not (call := translate(*inputs, **attrs))
        or len(call[0]) != len(spec.inputs)
        or any(v is None for v in call[1].values())
    ):
        return None
    tensors = {
        k: np.asarray(v)
        for tensor, value in zip(spec.inputs, call[0], strict=True)
        for k, v in keyed(tensor, value).items()
    }
    data = {dtype_name(array) for key, array in tensors.items() if not spec.input(key).dtypes}
    if len(data) > 1 or any(
        dtype_name(v) not in (spec.input(key).dtypes or NUMPY_DTYPES) for key, v in tensors.items()
    ):
        return None
    values = {
        name: as_kind(np.asarray(value).tolist(), spec.attrs_by_name[name].kind) for name, value in call[1].items()
    }
    case = Case(spec.op, "forward", tensors, values)
    return case if case_dtype(spec, case) in spec.dtypes and is_valid(spec, case) else None


@pytest.mark.long
@pytest.mark.parametrize("op", ROWS)
def test_the_reference_gives_what_onnx_expects(vectors, op):
    spec, (node, translate), compared = Catalogue().get(op), ROWS[op], 0
    for name, inputs, attrs, outputs in vectors[node]:
        if case := as_case(spec, translate, inputs, attrs):
            evaluation = Evaluation(Reference(spec), Support(), case)
            for key, theirs in zip(
                evaluation.outputs, outputs if spec.outputs[0].is_list else outputs[:1], strict=False
            ):
                theirs, ours = OUTPUTS.get(node, np.asarray)(theirs), expected_output(evaluation, key)
                assert theirs.shape == ours.value.shape, name
                # An index is judged by `verify` and so is open, but these vectors have one right answer or take the first.
                judged = np.broadcast_to(~ours.open | bool(spec.verify), theirs.shape)
                value = evaluation.outputs[key].astype(np.complex128)
                tolerance = 2e-2 if theirs.itemsize == 2 else 1e-4
                np.testing.assert_allclose(
                    value[judged], theirs.astype(np.complex128)[judged], tolerance, tolerance / 10, err_msg=name
                )
                compared += int(judged.sum())
    assert compared
