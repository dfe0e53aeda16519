"""Faults of released frameworks that opcheck must find from generated inputs, and look-alikes that it must pass.

Each fault has a witness: a small case that shows it. A fault counts as found when a finding's condition holds for its
witness, so no other fault of the same op can stand in for it.
"""

from dataclasses import dataclass, field


def tensor(dtype, values, shape=None, **more):
    return {"dtype": dtype, "shape": [len(values)] if shape is None else shape, "values": values, **more}


def number(value):
    return tensor("float64" if isinstance(value, float) else "int64", [value], [], scalar=True)


@dataclass
class Known:
    name: str
    backend: str
    op: str
    inputs: dict
    check: str = "forward"
    more: dict = field(default_factory=dict)
    release: str | None = None  # of Paddle, where it is not the pinned one
    kinds: tuple[str, ...] = ("value", "special", "memory")

    @property
    def case(self):
        return {"op": self.op, "check": self.check, "inputs": self.inputs, **self.more}

    @property
    def dtype(self):
        return next(tensor["dtype"] for tensor in self.inputs.values() if not tensor.get("scalar"))


def pair(dtype, x, y):
    return {"x": tensor(dtype, x), "y": tensor(dtype, y)}


def power(dtype, values, exponent, length=None):
    return {"x": tensor(dtype, values, length and [length]), "y": number(exponent)}


def transform(axes, forward, **more):
    return {"attrs": {"axes": axes, "normalization": "backward", "forward": forward, **more}}


C128 = "complex128"
COMPLEX_WEIGHTS = {"upstream": {"out": tensor(C128, ["(1+2j)"])}, "directions": {"x": tensor(C128, ["1j"])}}
MATRIX = {"x": tensor("float32", [1, 5, 7, 2], [2, 2]), "y": tensor("float32", [3, 6])}

FAULTS = [
    Known("fmax through float32", "paddle", "fmax", pair("int32", [2**24 + 1], [0])),
    Known("fmin through float64", "paddle", "fmin", pair("int64", [-(2**53) - 1], [0])),
    Known("exponent through float32", "paddle", "pow", power("float64", [1000], 1 / 3)),
    Known("sign lost in the vector path", "paddle", "pow", power("float32", ["-inf"], 3, length=8)),
    Known("negative exponent hangs", "paddle", "pow", power("int32", [2, 1], -1), kinds=("timeout",)),
    Known("exponent truncated", "paddle", "pow", power("int32", [4, 9], 0.5)),
    Known("NaN second gradient at zero", "paddle", "pow", power("float64", [0, 2], 0), "grad2"),
    Known("upstream conjugated", "paddle", "pow", pair(C128, ["(1+1j)"], [2]), "grad"),
    Known("no conjugate in pow", "paddle", "pow", power(C128, ["(1+1j)"], 3), "grad2", COMPLEX_WEIGHTS),
    Known("no conjugate in multiply", "paddle", "multiply", pair(C128, ["(1+1j)"], ["(2-1j)"]), "grad2", COMPLEX_WEIGHTS),
    Known("INT_MIN // -1", "paddle", "floor_divide", pair("int32", [-(2**31)], [-1]), kinds=("crash",)),
    Known("integer through float64", "paddle", "add", {"x": tensor("int64", [0]), "y": number(2**53 + 1)}),
    Known("no weight gradient", "paddle", "lerp", pair("float64", [1], [4]) | {"weight": tensor("float64", [0.25])}, "grad"),
    Known("value through float32", "paddle", "fill_diagonal", {"x": tensor("int64", [0], [2, 2])}, more={"attrs": {"value": 2**24 + 1}}),
    Known("tall matrix", "paddle", "fill_diagonal", {"x": tensor("float64", [0], [3, 2])}, more={"attrs": {"value": 9, "offset": -1}}),
    Known("no axes, no output", "paddle", "fft_c2c", {"x": tensor(C128, [1, 2])}, more=transform([], True)),
    Known("gradient ignores axis", "paddle", "minimum", MATRIX, "grad", {"attrs": {"axis": 0}}),
    Known("NaN dropped by maximum", "paddle", "maximum", pair("float32", ["nan"], [1]), release="2.6.2"),
    Known("NaN dropped by minimum", "paddle", "minimum", pair("float32", ["nan"], [1]), release="3.0.0"),
    Known("NaN gradient at zero", "paddle", "pow", power("float64", [0, 2], 0), "grad", release="2.6.2"),
    Known("second gradient of y alone", "paddle", "divide", pair("float64", [2, 3], [1, 2]), "grad2", {"wrt": ["y"]}, "2.6.2", ("crash",)),
    Known("divisor through float32", "paddle", "remainder", {"x": tensor("float64", [0.75]), "y": number(0.1)}, release="2.6.2"),
    Known("empty broadcast", "paddle", "add", {"x": tensor("float32", [], [0, 3]), "y": tensor("float32", [1, 2, 3])}, release="2.6.2", kinds=("raises",)),
    Known("bfloat16 accumulator", "paddle", "sum", {"x": tensor("bfloat16", [1], [1000])}, release="2.6.2"),
    Known("bfloat16 quotient", "torch", "floor_divide", pair("bfloat16", [560, 560], [3, 3])),
    Known("add multiplies by 1+0j", "torch", "add", pair("complex64", ["(1+1j)"], ["(inf+0j)"])),
    Known("subtract multiplies by 1+0j", "torch", "subtract", pair("complex64", ["(1+1j)"], ["(2+infj)"])),
    Known("alpha overflows in a tail", "torch", "add", pair("float16", [-60000] * 33, [40000] * 33), more={"attrs": {"alpha": 2}}),
    Known("INT_MIN / -1, truncated", "torch", "divide", pair("int32", [-(2**31)], [-1]), more={"attrs": {"rounding_mode": "trunc"}}, kinds=("crash",)),
    Known("number over tensor", "torch", "divide", {"x": number(0.001), "y": tensor("float16", [1e-5])}),
    Known("broadcast divisor", "jax", "divide", pair("float32", [1e38, 2e38], [1e38])),
    Known("INT_MIN / -1 in a tail", "onnxruntime", "divide", pair("int32", [-(2**31)], [-1]), kinds=("crash",)),
    Known("padded spectrum", "onnxruntime", "fft_c2r", {"x": tensor(C128, [1, "(2+1j)"])}, more=transform([0], False, last_dim_size=4)),
    Known("truncated spectrum", "onnxruntime", "fft_c2r", {"x": tensor(C128, [1, "(2+1j)", 5])}, more=transform([0], False, last_dim_size=3)),
    Known("long odd transform", "onnxruntime", "fft_c2c", {"x": tensor("complex64", [0, 1] + [0] * 2999)}, more=transform([0], True)),
]  # fmt: skip

WEIGHT = {"weight": tensor("float32", [1])}
EVERYWHERE = [
    ("a tie of maximum", "maximum", pair("float64", [1], [1]), "grad"),
    ("a tie of fmax", "fmax", pair("float64", [1], [1]), "grad"),
    ("a zero remainder's sign", "remainder", pair("float32", [-4], [2]), "forward"),
    ("integer division by zero", "floor_divide", pair("int32", [7], [0]), "forward"),
    ("the sign of the smaller zero", "minimum", pair("float32", [0.0, -0.0], [-0.0, 0.0]), "forward"),
    ("a slope beside a jump", "remainder", pair("float64", [1], [0.1]), "grad"),
]
NOT_FAULTS = [
    *(Known(name, backend, *rest) for backend in ("paddle", "torch", "jax") for name, *rest in EVERYWHERE),
    Known("the sign of the smaller zero", "onnxruntime", "minimum", pair("float32", [0.0, -0.0], [-0.0, 0.0])),
    Known("a tie goes to y", "paddle", "maximum", pair("float64", [1], [1]), "grad", release="2.6.2"),
    Known("integer division truncates", "paddle", "divide", pair("int64", [7], [2]), release="2.6.2"),
    Known("the documented formula", "paddle", "lerp", pair("float32", [1e8], [1]) | WEIGHT),
    Known("y - x overflows", "torch", "lerp", pair("float32", [-3e38], [3e38]) | {"weight": tensor("float32", [0.5])}),
    Known("a scalar takes the dtype", "paddle", "scale", {"x": tensor("float16", [0.001])}, more={"attrs": {"scale": 1e5}}),
    Known("a power of a half is a root", "torch", "pow", power("float32", ["-inf"], 0.5)),
    Known("subnormals are flushed", "jax", "multiply", pair("float32", [1e-40, 1e-20], [1e10, 1e-20])),
    Known("a reciprocal", "jax", "divide", {"x": tensor("float64", [49, 98]), "y": number(49.0)}),
    Known("integer overflow", "jax", "pow", pair("int32", [2], [64])),
    Known("the gradient at (0, 0)", "jax", "pow", pair("float64", [0], [0]), "grad"),
    Known("conjugate gradients", "jax", "multiply", pair(C128, ["(1+2j)"], ["(1+2j)"]), "grad"),
    Known("integer division truncates", "onnxruntime", "divide", pair("int32", [-7], [2])),
    Known("a sum saturates", "onnxruntime", "sum", {"x": tensor("int32", [2**31 - 1, 5])}),
    Known("a long sum in order", "onnxruntime", "sum", {"x": tensor("float32", [0.1], [2**22])}),
]  # fmt: skip
