"""Faults of released frameworks in ops that move, index, order and scan, and look-alikes that must pass."""

from known_faults import Known, tensor


def vector(values, dtype="float32"):
    return {"x": tensor(dtype, values)}


def added(dtype, value):
    return {"x": tensor(dtype, [1]), "index": tensor("int64", [0]), "add_value": tensor(dtype, [value])}


SEARCH = {"sorted_sequence": tensor("float32", [1, 2]), "values": tensor("float32", ["-inf"])}
LARGE_PADDING = {"attrs": {"paddings": [0, 1], "pad_value": 2**53 + 1}}
WITH_NAN = vector([1, "nan", 3])
THREE = {"upstream": {"out": tensor("float32", [3])}}

FAULTS = [
    Known("-inf goes last", "paddle", "searchsorted", SEARCH),
    Known("a leading NaN is lost", "paddle", "logcumsumexp", vector(["nan", 2])),
    Known("two infinities", "paddle", "logcumsumexp", vector(["inf", "inf"])),
    Known("value through float64", "paddle", "pad", vector([1], "int64"), more=LARGE_PADDING),
    Known("upstream swallowed", "paddle", "logcumsumexp", vector([-1e9]), "grad", THREE),
    Known("upstream swallowed", "torch", "logcumsumexp", vector([1e9]), "grad", THREE),
    Known("multiplies by 1+0j", "torch", "index_add", added("complex64", "infj")),
]

NOT_FAULTS = [
    *(Known("NaN is passed over", "paddle", "argmax", WITH_NAN, release=one) for one in (None, "2.6.2", "3.0.0")),
    *(Known("NaN is chosen", backend, "argmax", WITH_NAN) for backend in ("torch", "jax")),
    *(Known("a tie of three", backend, "cummax", vector([1, 1, 1]), "grad") for backend in ("paddle", "torch", "jax")),
]
