"""Ops that make a tensor from numbers and shapes. A `dtype` is the number that ONNX has for it."""

import math
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from opcheck.backends.frameworks.bindings.onnx import Arguments, Ints, Node, ints

_HAMMING = {"alpha": 25 / 46, "beta": 21 / 46}


def _typed(value: Any, dtype: int) -> Any:
    return np.array(value, helper.tensor_dtype_to_np_dtype(dtype))


def constant_of_shape(node: Node, shape: Ints, value: complex, dtype: int) -> Any:
    return node("ConstantOfShape", ints(shape), value=numpy_helper.from_array(_typed([value], dtype)))


def constant_of_shape_inverse(name: str, seen: Arguments) -> Arguments:
    value = numpy_helper.to_array(seen["value"]) if "value" in seen else np.float32(0)
    return {"shape": seen["input"], "value": value.item(), "dtype": value.dtype.name}


def _counts(start: Any, end: Any, step: Any) -> set[int]:
    """A range's length in its own dtype and in float64. The standard does not say which."""
    if start.dtype.kind in "iu" or not step:
        return set()
    return {math.ceil((end - start) / step), math.ceil((float(end) - float(start)) / float(step))}


def arange(node: Node, start: float, end: float, step: float, dtype: int) -> Any:
    tensors = [_typed(number, dtype) for number in (start, end, step)]
    if (counts := _counts(*tensors)) and counts != {math.ceil((end - start) / step)}:
        raise NotImplementedError("Range takes its numbers in the result's dtype, in which the length is another")
    return node("Range", *tensors)


def arange_inverse(name: str, seen: Arguments) -> Arguments | None:
    start, end, step = seen["start"], seen["limit"], seen["delta"]
    given = {"start": start.item(), "end": end.item(), "step": step.item(), "dtype": start.dtype.name}
    return given if len(_counts(start, end, step)) < 2 else None


def hamming_window(node: Node, window_length: int, periodic: bool, alpha: float, beta: float, dtype: int) -> Any:
    if {"alpha": alpha, "beta": beta} != _HAMMING or window_length == 1:
        raise NotImplementedError("HammingWindow has alpha = 25 / 46 and beta = 21 / 46, and no rule for one sample")
    return node("HammingWindow", ints(window_length), periodic=int(periodic), output_datatype=dtype)


def hamming_window_inverse(name: str, seen: Arguments) -> Arguments | None:
    given = {"window_length": seen["size"], "periodic": seen["periodic"], "dtype": seen["output_datatype"]}
    coefficients = {key: seen.get(key, value) for key, value in _HAMMING.items()}  # attributes since opset 29
    return given | coefficients if seen["size"] != 1 else None


def mel_weight_matrix(
    node: Node, bands: int, dft_length: int, rate: int, lower: float, upper: float, dtype: int
) -> Any:
    edges = np.array(lower, np.float32), np.array(upper, np.float32)
    return node("MelWeightMatrix", *map(ints, (bands, dft_length, rate)), *edges, output_datatype=dtype)


def mel_weight_matrix_inverse(name: str, seen: Arguments) -> Arguments:
    return {"dtype" if key == "output_datatype" else key: value for key, value in seen.items()}


def one_hot(node: Node, x: Any, num_classes: int, axis: int, on_value: float, off_value: float, dtype: int) -> Any:
    return node("OneHot", x, ints(num_classes), _typed([off_value, on_value], dtype), axis=axis)


def one_hot_inverse(name: str, seen: Arguments) -> Arguments:
    """ONNX also takes indices as floats, which it truncates, and counts negative ones from the back."""
    (off_value, on_value), classes, x = seen["values"].tolist(), int(seen["depth"].item()), seen["indices"]
    if x.dtype.kind == "f" or (x < 0).any():
        x = np.asarray(x.astype(np.int64) + classes * (x.astype(np.int64) < 0))
    given = {"x": x, "num_classes": classes, "axis": seen["axis"], "on_value": on_value, "off_value": off_value}
    return given | {"dtype": seen["values"].dtype.name}
