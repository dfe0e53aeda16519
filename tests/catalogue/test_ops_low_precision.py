"""Quantisation and quantised products: other implementations agree, and the faults that people write do not pass."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import check_backend

from opcheck.backends.choice import BackendChoice
from opcheck.cases.limits import Imposed
from opcheck.cases.tensor_json import tensor_from_json, tensor_to_json
from opcheck.core import dtypes
from opcheck.core.arrays import every_code
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue

TORCH_KERNELS = str(Path(__file__).with_name("low_precision_kernels.py"))
# Each is right, and is made wrong by one replacement.
KERNELS = """
import ml_dtypes

def _type(name):
    return np.dtype(getattr(ml_dtypes, name, name))

def _along(values, x, axis, block_size):
    if values is None:
        return np.float32(0)
    values = values.astype(np.float32)
    if block_size:
        return values.take(np.arange(x.shape[axis]) // block_size, axis)
    return values.reshape(-1, *[1] * (x.ndim - 1 - axis % x.ndim)) if values.size != 1 else values.reshape(())

def _narrowed(values, dtype):
    largest = float(ml_dtypes.finfo(_type(dtype)).max)
    return np.clip(values, -largest, largest).astype(_type(dtype))

def downcast(x, dtype, saturate):
    if dtype not in ("float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float4_e2m1fn"):
        raise NotImplementedError
    return _narrowed(x, dtype) if saturate else x.astype(_type(dtype))

def quantize_linear(x, scale, zero_point, dtype, axis, block_size):
    quotient = x.astype(np.float32) * (1 / _along(scale, x, axis, block_size))
    if "float" in dtype:
        return _narrowed(quotient, dtype)
    ends = ml_dtypes.iinfo(_type(dtype))
    whole = np.rint(quotient) + _along(zero_point, x, axis, block_size)
    return np.clip(whole, ends.min, ends.max).astype(np.int64).astype(_type(dtype))

def dequantize_linear(x, scale, zero_point, axis, block_size):
    return (x.astype(np.float32) - _along(zero_point, x, axis, block_size)) * _along(scale, x, axis, block_size)

def dynamic_quantize_linear(x):
    low, high = x.min(initial=0), x.max(initial=0)
    scale = (high - low) / np.float32(255) if high != low else np.float32(1)
    zero = np.rint(-low / scale)
    return np.clip(np.rint(x / scale) + zero, 0, 255).astype(np.uint8), scale, zero.astype(np.uint8)

def quantize_absmax(x, dtype):
    top = 127 if dtype == "int8" else float(ml_dtypes.finfo(_type(dtype)).max)
    scale = abs(x).max(-1, keepdims=True, initial=0) / np.float32(top)
    units = np.where(scale > 0, x / scale, 0)
    return np.rint(units).astype(np.int8) if dtype == "int8" else _narrowed(units, dtype), scale

def quantize_mx(x):
    blocks = x.reshape(*x.shape[:-1], x.shape[-1] // 32, 32)
    exponent = np.floor(np.log2(abs(blocks).max(-1).astype(float))) - 8
    scale = np.exp2(np.clip(exponent, -127, 127))
    elements = _narrowed(blocks / scale[..., None], "float8_e4m3fn")
    return elements.reshape(x.shape), scale.astype(ml_dtypes.float8_e8m0fnu)

def dequantize_mx(x, scale):
    return x.astype(np.float32) * _along(scale, x, -1, 32)

def fake_quantize(x, scale, zero_point, quant_min, quant_max):
    return ((np.clip(np.rint(x / scale) + zero_point, quant_min, quant_max) - zero_point) * scale).astype(x.dtype)

def fake_quantize_grad(x, scale, zero_point, out_grad, quant_min, quant_max):
    code = np.rint(x / scale) + zero_point
    return out_grad * ((code >= quant_min) & (code <= quant_max)), None

def _nibbles(data):
    return np.stack([data & 15, data >> 4], -1).reshape(*data.shape[:-1], 2 * data.shape[-1])

def unpack_bits(x):
    return _nibbles(x)

def scaled_mm(x, y, x_scale, y_scale, bias, block_size):
    if block_size:
        x_scale = _along(x_scale, x, 1, block_size)
        y_scale = _along(_along(y_scale, y, 0, block_size), y, 1, block_size)
    out = (x.astype(np.float32) * x_scale) @ (y.astype(np.float32) * y_scale)
    return (out if bias is None else out + bias.astype(np.float32)).astype(ml_dtypes.bfloat16)

def int4_weight_matmul(x, weight, scale, zero_point, group_size):
    zeros = 8 if zero_point is None else _along(zero_point, x, 1, group_size)
    weights = (_nibbles(weight).astype(np.float32) - zeros) * _along(scale, x, 1, group_size)
    return (x.astype(np.float32) @ weights.T).astype(x.dtype)

def _in_pairs(x, y):
    x, y = np.broadcast_arrays(x[..., None], y[..., None, :, :])
    terms = x * y
    pairs = (terms[..., k : k + 2, :].sum(-2) for k in range(0, x.shape[-2], 2))
    return sum((np.clip(pair, -2**15, 2**15 - 1) for pair in pairs), terms.sum(-2) * 0)

def matmul_integer(x, y):
    return np.matmul(x.astype(np.int32), y.astype(np.int32)).astype(np.int32)

def conv_integer(input, filter, input_zero_point, paddings):
    zero = np.int32(0 if input_zero_point is None else input_zero_point)
    edges = [(0, 0)] * 2 + [(n, n) for n in paddings]
    image = np.pad(input.astype(np.int32) - zero, edges)
    windows = np.lib.stride_tricks.sliding_window_view(image, filter.shape[2:], (2, 3))
    return np.einsum("nchwij,ocij->nohw", windows, filter.astype(np.int32))
"""
FNUZ = "x.view(ml_dtypes.float8_e4m3fnuz).astype(np.float32) - "
FAULTS = {
    "ties away from zero": ("quantize_linear", "np.rint(quotient)", "np.trunc(quotient + np.copysign(0.5, quotient))"),
    "truncation": ("quantize_absmax", "np.rint(units)", "units"),
    "wrap-around": ("quantize_linear", "np.clip(whole, ends.min, ends.max)", "whole"),
    "a division in bfloat16": ("quantize_linear", "np.rint(quotient)", "np.rint(quotient.astype(_type('bfloat16')))"),
    "the wrong block's scale": ("quantize_linear", "[axis]) // block_size", "[axis]) % values.shape[axis]"),
    "the next block's scale": ("scaled_mm", "_along(y_scale, y, 0", "_along(np.roll(y_scale, 1, 0), y, 0"),
    "swapped nibbles": ("int4_weight_matmul", "data & 15, data >> 4", "data >> 4, data & 15"),
    "swapped nibbles alone": ("unpack_bits", "data & 15, data >> 4", "data >> 4, data & 15"),
    "no zero point": ("dequantize_linear", " - _along(zero_point, x, axis, block_size)", ""),
    "a fixed zero point": ("int4_weight_matmul", "8 if zero_point is None", "8 if True"),
    "codes for another zero point": (
        "dynamic_quantize_linear",
        "(x / scale) + zero,",
        "(x / scale) + np.floor(-low / scale + 0.4999),",
    ),
    "padding with the code 0": ("conv_integer", "np.int32) - zero, edges)", "np.int32), edges) - zero"),
    "pairs that saturate in int16": ("matmul_integer", "np.matmul(", "_in_pairs("),
    "overflow to NaN": ("quantize_linear", "np.clip(values, -largest, largest)", "values"),
    "NaN clamped": ("downcast", "np.clip(values, -largest, largest)", "np.fmin(np.fmax(values, -largest), largest)"),
    "infinity not saturated": (
        "downcast",
        "np.clip(values, -largest, largest)",
        "np.where(np.isinf(values), values, np.clip(values, -largest, largest))",
    ),
    "e4m3fn read as fnuz": ("dequantize_linear", "x.astype(np.float32) - ", FNUZ),
    "e4m3fn's NaN read as 480": (
        "dequantize_linear",
        "x.astype(np.float32) - ",
        "np.nan_to_num(x.astype(np.float32), nan=480) - ",
    ),
    "0 / 0 in a row of zeros": ("quantize_absmax", "np.where(scale > 0, x / scale, 0)", "x / scale"),
    "a rounded exponent": ("quantize_mx", "np.floor(np.log2", "np.rint(np.log2"),
    "e8m0 shifted into a float": (
        "dequantize_mx",
        "_along(scale,",
        "_along((scale.view(np.uint8).astype(np.uint32) << 23).view(np.float32),",
    ),
    "a gradient that is never masked": ("fake_quantize", " * ((code >= quant_min) & (code <= quant_max))", " * 1"),
    "the true gradient of a staircase": ("fake_quantize", "((code >= quant_min) & (code <= quant_max))", "0"),
}
DTYPES = {"unpack_bits": "uint8", "matmul_integer": "uint8", "conv_integer": "uint8", "int4_weight_matmul": "bfloat16"}
DTYPES |= dict.fromkeys(("scaled_mm", "dequantize_mx"), "float8_e4m3fn") | {"dequantize_linear": "int4"}


def checked(check, source, op, fault=""):
    dtype = "float8_e4m3fn" if "e4m3fn" in fault else DTYPES.get(op, "float32")
    options = {"shrink": False, "fail_fast": True}
    return check(source, op, "grad" if op == "fake_quantize" else "forward", dtype, **options)


@pytest.mark.parametrize("op", sorted({op for op, _, _ in FAULTS.values()}))
def test_the_right_kernel_passes(check, op):
    result = checked(check, KERNELS, op)
    assert (result.status, [finding.message for finding in result.findings]) == ("pass", [])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrong_kernel_fails(check, fault):
    op, right, wrong = FAULTS[fault]
    assert right in KERNELS
    result = checked(check, KERNELS.replace(right, wrong), op, fault)
    assert result.status == "fail"
    assert {finding.kind for finding in result.findings} <= {"value", "special"}


AGREEING = {
    TORCH_KERNELS: "quantize_absmax:bfloat16 quantize_mx:float32 scaled_mm:float8_e4m3fn scaled_int8_mm:int8 "
    "int8_weight_matmul:bfloat16 int4_weight_matmul:float16",
    "torch": "quantize_linear:float32 dequantize_linear:uint8 scaled_mm:float8_e5m2 int4_weight_matmul:bfloat16 "
    "cast:float8_e4m3fnuz",
    "onnxruntime": "dynamic_quantize_linear:float32 qlinear_conv:uint8 conv_integer:uint8 cast:int4",
    "onnx:onnx.reference": "pack_bits:uint8 unpack_bits:uint8 dequantize_packed:uint8 dequantize_mx:float4_e2m1fn "
    "dequantize_linear:uint4 qlinear_matmul:int8",
}


@pytest.mark.parametrize("backend", AGREEING, ids=lambda name: Path(name).name)
def test_other_implementations_agree(backend):
    kernel, statuses = Kernel(BackendChoice(backend), 30), {}
    try:
        for name in AGREEING[backend].split():
            op, dtype = name.split(":")
            # ONNX Runtime's int8 products are wrong on some processors: docs/findings/low-precision.md.
            imposed = Imposed({"dtypes": {"input": ["uint8"], "filter": ["uint8"]}} if "conv" in op else {})
            result = run_unit(
                Unit(Catalogue().get(op), "forward", dtype, imposed=imposed), kernel, Settings(cases=80, shrink=False)
            )
            statuses[name] = result.status, result.cases > 15
    finally:
        kernel.close()
    assert statuses == dict.fromkeys(statuses, ("pass", True))


def test_a_low_precision_dtype_is_given_only_on_request(cli, write):
    write("k.py", "def cast(x, dtype):\n    return x.astype(np.float32)\n")

    def run(*flags):
        results = cli("run", "cast", "--backend", "k.py", "--cases", 1, "--no-shrink", "--json", "-", *flags).results
        return {result["dtype"] for result in results}

    assert run() == set(dtypes.ALL) - set(dtypes.COMPLEX)
    assert run("--dtype", "4bit") == {"int4", "uint4", "float4_e2m1fn"}
    assert all(set(dtypes.expand(group)).isdisjoint(dtypes.LOW) for group in ("all", "float", "int", "signed"))


@pytest.mark.parametrize("dtype", dtypes.LOW)
def test_every_code_survives_a_case_file(dtype):
    for array in (every_code(dtype), *every_code(dtype)[::9, None], every_code(dtype)[-1:]):
        read = tensor_from_json(json.loads(json.dumps(tensor_to_json(array), allow_nan=False)), Path())
        assert (read.dtype, read.tobytes()) == (array.dtype, array.tobytes())


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("int4", 8), ("float8_e4m3fn", "inf"), ("float8_e4m3fn", 500), ("float4_e2m1fn", "nan"), ("float8_e8m0fnu", 0)],
)
def test_a_value_that_the_dtype_lacks_is_refused(dtype, value):
    with pytest.raises(ValueError, match=f"is not a value of {dtype}"):
        tensor_from_json({"dtype": dtype, "shape": [1], "values": [value]}, Path())


@pytest.mark.parametrize(("step", "status"), [(0, "pass"), (1, "fail")])
def test_a_float8_result_of_a_users_op_is_the_nearest(write, step, status):
    spec = "- {op: triple, like: unary, dtypes: [float8], reference: mine.triple, accuracy: arithmetic, backward: null}"
    folder = write("suite/triple.yaml", spec).parent
    write("suite/mine.py", "def triple(x):\n    return 3 * x\n")
    body = f"((3 * x.astype(np.float32)).astype(x.dtype).view(np.uint8) | {step}).view(x.dtype)"
    kernel = write("k.py", f"def triple(x):\n    return {body}\n")
    assert check_backend(kernel, "triple", dtype="float8_e4m3fn", specs=(folder,), shrink=False).status == status


def test_torchs_packed_int4_weights_are_read_back():
    import torch

    from opcheck.backends.frameworks.bindings.aten.quantization import int4_weight_matmul_inverse

    codes = torch.randint(16, (80, 64), generator=torch.Generator().manual_seed(0), dtype=torch.int32)
    packed = torch.ops.aten._convert_weight_to_int4pack_for_cpu(codes, 1).numpy()
    seen = {"self": None, "mat2": packed, "qGroupSize": 32, "qScaleAndZeros": np.ones((2, 80, 2))}
    assert (int4_weight_matmul_inverse("", seen)["weight"] == (codes[:, ::2] + 16 * codes[:, 1::2]).numpy()).all()


def test_the_nodes_of_a_quantised_model_are_judged_by_their_specs(cli, tmp_path):
    import onnx
    from onnx import TensorProto, helper, numpy_helper

    constants = {"scale": np.array(0.03, np.float32), "zero": every_code("float8_e4m3fn")[:1].reshape(())}
    constants |= {"codes": every_code("int4").reshape(8, 2), "scales": np.float32([[1, 2], [3, 0.1]])}
    nodes = [
        helper.make_node("QuantizeLinear", ["x", "scale", "zero"], ["narrow"]),
        helper.make_node("DequantizeLinear", ["narrow", "scale", "zero"], ["wide"]),
        helper.make_node("DequantizeLinear", ["codes", "scales"], ["weight"], axis=0, block_size=4),
        helper.make_node("MatMul", ["wide", "weight"], ["product"]),
        helper.make_node("Cast", ["product"], ["out"], to=TensorProto.FLOAT8E5M2),
    ]
    given = helper.make_tensor_value_info("x", TensorProto.FLOAT, [3, 8])
    result = helper.make_tensor_value_info("out", TensorProto.FLOAT8E5M2, [3, 2])
    graph = helper.make_graph(
        nodes, "g", [given], [result], [numpy_helper.from_array(v, k) for k, v in constants.items()]
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 24)], ir_version=11), tmp_path / "m.onnx")
    results = cli("model", "m.onnx", "--json", "-").results
    assert {(one["op"], one["dtype"]) for one in results if (one["oracle"], one["status"]) == ("spec", "pass")} == {
        ("quantize_linear", "float32"),
        ("dequantize_linear", "float8_e4m3fn"),
        ("dequantize_linear", "int4"),
        ("matmul", "float32"),
        ("downcast", "float32"),
    }
