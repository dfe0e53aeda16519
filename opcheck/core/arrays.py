"""What NumPy knows of each dtype, under the dtype's name."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from opcheck.core import dtypes

Array = NDArray[Any]
EXPONENT_BITS = np.uint64(0x7FF << 52)  # of a float64
CHUNK = 2**15  # elements: a few arrays of this length fit a core's cache together

NUMPY_DTYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype(getattr(ml_dtypes, name) if name in ("bfloat16", *dtypes.LOW) else name) for name in dtypes.KNOWN
}
_NAMES = {dtype: name for name, dtype in NUMPY_DTYPES.items()}
_PLAIN = dict.fromkeys(dtypes.HALVES + dtypes.LOW_FLOATS, "float32") | {"int4": "int8", "uint4": "uint8"}


def dtype_name(array: Array) -> str:
    # dtype.name is computed in Python on every access, which shows in the cost of a small case.
    return _NAMES.get(array.dtype) or str(array.dtype)


class FloatFormat(NamedTuple):
    """The format of a float dtype, or of each part of a complex one."""

    bits: int
    precision: int
    eps: float
    largest: float
    smallest_normal: float
    smallest_subnormal: float


@cache
def float_format(dtype: str) -> FloatFormat:
    info = ml_dtypes.finfo(NUMPY_DTYPES[dtypes.real_part(dtype)])  # type: ignore[no-untyped-call]
    return FloatFormat(
        bits=info.bits,
        precision=info.nmant + 1,
        eps=float(info.eps),
        largest=float(info.max),
        smallest_normal=float(info.smallest_normal),
        smallest_subnormal=float(info.smallest_subnormal),
    )


def working_format(dtype: str) -> FloatFormat:
    """The format in which a result is computed. A low-precision one is only rounded to its own."""
    return float_format("float32" if dtype in dtypes.LOW_FLOATS else dtype)


@cache
def every_code(dtype: str) -> Array:
    """All values of a low-precision dtype."""
    bits = 4 if dtype in dtypes.GROUPS["4bit"] else 8
    return np.arange(2**bits, dtype=np.uint8).view(NUMPY_DTYPES[dtype])


@cache
def integer_range(dtype: str) -> tuple[int, int]:
    if dtype == "bool":
        return 0, 1
    info = ml_dtypes.iinfo(NUMPY_DTYPES[dtype])  # type: ignore[no-untyped-call]
    return int(info.min), int(info.max)


def cast(values: Any, dtype: str) -> Array:
    """Values rounded to a dtype; those past its range become infinite, or NaN where it has no infinity."""
    array = np.asarray(values)
    # ml_dtypes lacks some of the conversions between its own dtypes.
    return (plain(array) if dtype in dtypes.LOW else array).astype(NUMPY_DTYPES[dtype])


def plain(array: Array) -> Array:
    """The same values in a dtype on which all of NumPy works, which those of ml_dtypes are not."""
    return array.astype(wider) if (wider := _PLAIN.get(dtype_name(array))) else array


def as_double(array: Array) -> Array:
    """Floats that may be in longdouble, in the precision on which NumPy is fast."""
    kind = array.dtype.char
    return array.astype(np.float64 if kind == "g" else np.complex128) if kind in "gG" else array


def everywhere(mask: Any) -> bool:
    """mask.all(), in a third of the time for a small one."""
    return bool(np.count_nonzero(mask) == mask.size)


def stretched(values: Any, shape: tuple[int, ...]) -> Array:
    """np.broadcast_to, without its cost where there is nothing to do. The result is not to be written to."""
    array = np.asarray(values)
    if array.shape == shape:
        return array
    return np.full(shape, array) if not array.ndim and math.prod(shape) < 1024 else np.broadcast_to(array, shape)


def same_bytes(one: Array, other: Array) -> bool:
    """Whether two arrays hold the same bits in row-major order. Large ones are not copied whole."""
    if one.size <= CHUNK or one.size != other.size:
        return one.tobytes() == other.tobytes()
    first, second = one.reshape(-1), other.reshape(-1)
    return all(first[part].tobytes() == second[part].tobytes() for part in chunks(one.size))


def chunks(size: int, length: int = CHUNK) -> Iterator[slice]:
    return (slice(start, min(start + length, size)) for start in range(0, size, length))


def summed_to(array: Array, shape: tuple[int, ...]) -> Array:
    """The sum over the dimensions along which `shape` was broadcast to the array's."""
    if array.shape == shape:
        return array
    padded = (1,) * (array.ndim - len(shape)) + shape
    axes = tuple(axis for axis, length in enumerate(padded) if length != array.shape[axis])
    return np.asarray(array.sum(axis=axes)).reshape(shape)


def number_text(value: Any, dtype: str) -> str:
    """The shortest text that reads back as this value of the dtype."""
    if dtype in dtypes.COMPLEX:
        number, part = complex(value), dtypes.real_part(dtype)
        imaginary = number_text(number.imag, part)
        return f"({number_text(number.real, part)}{'' if imaginary[0] == '-' else '+'}{imaginary}j)"
    if dtype not in dtypes.FLOATS:
        return str(bool(value) if dtype == "bool" else int(value)).lower()
    rounded = float(cast(float(value), dtype))
    if dtype in dtypes.LOW_FLOATS:  # 0.1 for float8's 0.1015625 would mislead
        return repr(rounded)
    for digits in range(1, 18):
        short = float(f"{rounded:.{digits}g}")
        # Whole numbers are written out: 65500 for float16's 65504 would mislead.
        if float(cast(short, dtype)) == rounded and (short == rounded or rounded % 1 or abs(rounded) >= 1e16):
            return repr(short)
    return repr(rounded)
