"""Known faults of activations and of functions of one or two tensors, and their look-alikes."""

from known_faults import Known, pair, tensor

F32, F64 = "float32", "float64"
OLD_PADDLES = ("2.6.2", "3.0.0")
PADDLES = (None, *OLD_PADDLES)
TRUE = {"condition": tensor("bool", [True])}
FROM_ZERO = {"attrs": {"min": 0}}


def one(dtype, values, length=None):
    return {"x": tensor(dtype, values, length and [length])}


FAULTS = [
    *(Known("sqrt of infinity in a vector", "paddle", "sqrt", one(F32, ["inf"], 8), release=r) for r in PADDLES),
    *(Known("clip's low max", "paddle", "clip", one("int32", [2**31 - 1]), more=FROM_ZERO, release=r) for r in PADDLES),
    *(Known("log_softmax is clamped", "paddle", "log_softmax", one(F64, [0, -100]), release=r) for r in PADDLES),
    *(Known("logaddexp at a tie", "paddle", "logaddexp", pair(F64, [1], [1]), "grad", release=r) for r in OLD_PADDLES),
    *(Known("clip's default max", "paddle", "clip", one(F64, [1e100]), more=FROM_ZERO, release=r) for r in OLD_PADDLES),
    Known("sinh overflows in a vector", "torch", "sinh", one(F32, [89], 64)),
    Known("the squares underflow", "torch", "atan2", pair(F32, [1e-25], [1e-25]), "grad"),
    Known("the square overflows", "jax", "asinh", one(F32, [1e22]), "grad"),
    Known("ldexp's gradient at zero", "jax", "ldexp", one(F32, [0]) | {"y": tensor("int32", [1])}, "grad"),
    Known("a negative zero is lost", "onnxruntime", "where", pair(F32, [-0.0], [1]) | TRUE, kinds=("signed-zero",)),
]  # fmt: skip
NOT_FAULTS = [
    *(Known("a saturated tanh", backend, "tanh", one(F64, [20]), "grad") for backend in ("paddle", "torch", "jax")),
    *(Known("halves go away from zero", "paddle", "round", one(F32, [0.5, 2.5]), release=r) for r in OLD_PADDLES),
    Known("the sign of NaN", "torch", "sign", one(F32, ["nan", 1])),
    Known("linear above the threshold", "torch", "softplus", one(F64, [21])),
    Known("the gradient at NaN", "torch", "elu", one(F32, ["nan", -1], 33), "grad"),
    Known("a subnormal is flushed", "jax", "sqrt", one(F64, [5e-324, 1]), "grad"),
    Known("a subgradient of abs", "jax", "abs", one(F64, [0]), "grad"),
    Known("expm1's slope from the output", "jax", "expm1", one(F64, [-40]), "grad"),
    Known("the default max is finite", "onnxruntime", "clip", one(F32, ["inf"]), more=FROM_ZERO),
]
