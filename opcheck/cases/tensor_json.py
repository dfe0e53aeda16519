"""Tensors and numbers in strict JSON, bit for bit."""

import base64
import math
from pathlib import Path
from typing import Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, cast, dtype_name, float_format, integer_range
from opcheck.core.errors import unknown

MOST_ELEMENTS = 2**27
_MOST_REPEATED_ELEMENTS = 2**40
_KEYS = (
    *("dtype", "shape", "period", "values", "file", "base64"),
    *("layout", "scalar", "lod", "declared", "constant", "parameter"),
)
_MOST_DIMENSIONS = 32
_MOST_LISTED = 200_000
_PERIODS = (1, 16)  # of constant tensors, and of the plain values that shrinking puts in


def number_to_json(value: Any) -> Any:
    if isinstance(value, complex):
        imaginary = str(number_to_json(value.imag))
        return f"({number_to_json(value.real)}{'' if imaginary[0] == '-' else '+'}{imaginary}j)"
    if isinstance(value, float) and not math.isfinite(value):
        return "-nan" if math.isnan(value) and math.copysign(1, value) < 0 else str(value)
    return value


def number_from_json(value: Any) -> Any:
    """Raises ValueError for anything but a number or the text of one."""
    if isinstance(value, int | float):
        return value
    if isinstance(value, str):
        for parse in (int, float, complex):
            try:
                return parse(value.replace(" ", ""))
            except ValueError:
                continue
    raise ValueError(f"{value!r} is not a number")


def has_nan_payload(flat: Array) -> bool:
    """Whether a flat array holds a NaN whose bits the text "nan" or "-nan" would lose."""
    if dtype_name(flat) not in dtypes.INEXACT:
        return False
    if dtype_name(flat) in dtypes.LOW_FLOATS:
        return flat.astype(float).astype(flat.dtype).tobytes() != flat.tobytes()
    parts = flat.view(flat.real.dtype) if np.iscomplexobj(flat) else flat
    nans = parts[np.isnan(parts)]
    return bool(np.copysign(np.nan, nans.astype(float)).astype(parts.dtype).tobytes() != nans.tobytes())


def tensor_to_json(array: Array, full_shape: tuple[int, ...] | None = None) -> dict[str, Any]:
    """With `full_shape`, the array is the first rows of a tensor that repeats them."""
    dtype = dtype_name(array)
    head = {"dtype": dtype, "shape": list(full_shape or array.shape)} | ({"period": len(array)} if full_shape else {})
    flat = np.ascontiguousarray(array).reshape(-1)
    if has_nan_payload(flat):
        return head | {"base64": base64.b64encode(flat.tobytes()).decode()}
    for period in _PERIODS:
        if flat.size > 8 * period and flat[period:].tobytes() == flat[:-period].tobytes():
            flat = flat[:period]
    if flat.size > _MOST_LISTED:
        return head | {"base64": base64.b64encode(flat.tobytes()).decode()}
    values = (flat.astype(np.float64) if dtype in dtypes.FLOATS else flat).tolist()
    return head | {"values": list(map(number_to_json, values))}


def tensor_from_json(data: Any, folder: Path) -> Array:
    """A tensor with a period is returned as its first rows. Raises ValueError with the cause."""
    if not isinstance(data, dict):
        raise ValueError('a tensor is written {"dtype": ..., "shape": [...], "values": [...]}')
    for key in data.keys() - set(_KEYS):
        raise ValueError(unknown("key", key, _KEYS))
    for key in ("dtype", "shape", next((key for key in ("file", "base64") if key in data), "values")):
        if key not in data:
            raise ValueError(f'"{key}" is missing')
    dtype, shape = dtypes.canonical(str(data["dtype"])), data["shape"]
    if not isinstance(shape, list) or not all(type(length) is int and length >= 0 for length in shape):
        raise ValueError(f"the shape {shape!r} is not a list of lengths")
    if "period" in data:
        if type(period := data["period"]) is not int or not shape or not 0 < period <= shape[0]:
            raise ValueError(f'"period" is a number of rows, from 1 to the first length of the shape {shape}')
        if math.prod(shape) > _MOST_REPEATED_ELEMENTS:
            raise ValueError(f"the shape {shape} is past the limit of 2**40 elements")
        shape = [period, *shape[1:]]
    if math.prod(max(length, 1) for length in shape) > MOST_ELEMENTS or len(shape) > _MOST_DIMENSIONS:
        raise ValueError(f"the shape {shape} is past the limit of {MOST_ELEMENTS} elements or rank 32")
    size = math.prod(shape)
    if "file" in data:
        return _read_binary(folder / str(data["file"]), dtype, size).reshape(shape)
    if "base64" in data:
        return np.frombuffer(base64.b64decode(str(data["base64"]), validate=True), NUMPY_DTYPES[dtype]).reshape(shape)
    values = data["values"] if isinstance(data["values"], list) else [data["values"]]
    if size and not 0 < len(values) <= size:
        raise ValueError(f"{len(values)} values do not fit the shape {shape}, which holds {size}")
    if any(isinstance(value, list) for value in values):
        raise ValueError('"values" is one flat list, in row-major order')
    numbers = [_of_dtype(number_from_json(value), dtype) for value in values]
    exact = NUMPY_DTYPES[dtype] if dtype not in dtypes.INEXACT else complex if dtype in dtypes.COMPLEX else float
    return np.resize(cast(np.array(numbers, exact), dtype), shape)


def write_binary(array: Array, path: Path) -> None:
    """Raw, row-major and little-endian, as every machine that opcheck runs on has it."""
    path.write_bytes(array.tobytes())


def _read_binary(path: Path, dtype: str, size: int) -> Array:
    try:
        if (found := path.stat().st_size) != (needed := size * NUMPY_DTYPES[dtype].itemsize):
            raise ValueError(f"{path} holds {found} bytes, and the shape needs {needed}")
        return np.frombuffer(path.read_bytes(), NUMPY_DTYPES[dtype]).copy()
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None


def _of_dtype(number: Any, dtype: str) -> Any:
    if isinstance(number, complex) and dtype not in dtypes.COMPLEX:
        raise ValueError(f"{number} is complex, and the dtype is {dtype}")
    if dtype in dtypes.LOW_FLOATS:
        held = float(cast(float(min(max(number, -1e308), 1e308) if type(number) is int else number), dtype))
        is_lost = abs(number) > float_format(dtype).largest or not math.isfinite(held) or number != number
        if is_lost and repr(held) != repr(number):
            raise ValueError(f"{number} is not a value of {dtype}")
        return number
    if dtype in dtypes.INEXACT:
        form = float_format(dtype)
        for part in (number.real, number.imag):
            if math.inf > abs(part) > form.largest and (abs(part) > 1e308 or np.isinf(cast(float(part), dtype))):
                raise ValueError(f'{number} does not fit {dtype}; write "inf" if that is meant')
        return number
    low, high = integer_range(dtype)
    if not low <= number <= high or number != int(number):
        raise ValueError(f"{number} is not a value of {dtype}")
    return int(number)
