"""Runs a session whose tensors NumPy's own dtypes cannot carry: float8 goes as bytes, and 4-bit values in pairs."""

import math
from typing import Any

import numpy as np
import onnx
from onnxruntime import OrtValue

from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name

_TYPES = {name: onnx.helper.np_dtype_to_tensor_dtype(NUMPY_DTYPES[name]) for name in dtypes.LOW}
_NAMES = {number: name for name, number in _TYPES.items()}


def has_low_precision(model: bytes) -> bool:
    graph = onnx.load_model_from_string(model).graph
    return any(one.type.tensor_type.elem_type in _NAMES for one in (*graph.input, *graph.output))


def run_in_bytes(session: Any, feed: dict[str, Array]) -> list[Array]:
    results = session.run_with_ort_values(None, {name: _value(array) for name, array in feed.items()})
    return [_array(result) for result in results]


def _value(array: Array) -> Any:
    if (name := dtype_name(array)) not in dtypes.LOW:
        return OrtValue.ortvalue_from_numpy(array)
    codes = array.view(np.uint8)
    if name in dtypes.GROUPS["4bit"]:
        # The array keeps its shape, which the value takes from it, and the pairs fill its first half.
        flat = np.append(codes.reshape(-1), np.zeros(array.size % 2, np.uint8))
        codes = np.resize(flat[::2] & 15 | flat[1::2] << 4, array.shape)
    return OrtValue.ortvalue_from_numpy_with_onnx_type(codes, _TYPES[name])


def _array(value: Any) -> Any:
    if not (name := _NAMES.get(value.element_type())):
        return value.numpy()
    shape = tuple(value.shape())
    codes = np.zeros(shape, np.uint8)
    if size := math.prod(shape):
        OrtValue.ortvalue_from_numpy_with_onnx_type(codes, _TYPES[name]).update_inplace(value)
    if name in dtypes.GROUPS["4bit"]:
        pairs = codes.reshape(-1)
        codes = np.stack([pairs & 15, pairs >> 4], -1).reshape(-1)[:size].reshape(shape)
    return codes.view(NUMPY_DTYPES[name])
