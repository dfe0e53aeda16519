"""Writes the model for a case that holds its own ONNX nodes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper, shape_inference

from opcheck.backends.frameworks.onnx_models import InvalidModelError
from opcheck.cases.onnx_graph import CONSTANT, feed_of, parsed
from opcheck.core.arrays import Array

_MOST_INFERRED_FROM = 256  # elements; a shape does not depend on the values of a larger constant
_MOST_CONSTANT_BYTES = 2**30  # a model's file holds 2 GiB at most, so further weights are fed


def graph_model(text: str, tensors: Mapping[str, Any]) -> tuple[bytes, dict[str, Array], int]:
    """A model with static shapes, its feed, and the number of its outputs."""
    values, model = feed_of(text, tensors), onnx.ModelProto()
    model.CopyFrom(parsed(text))
    settings = [name for name, v in values.items() if name.startswith(CONSTANT) and v.size <= _MOST_INFERRED_FROM]
    _set_inputs(model.graph, values, settings)
    try:
        model = shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    except (onnx.checker.ValidationError, shape_inference.InferenceError) as error:
        raise InvalidModelError(f"ONNX's shape inference refuses it: {error}") from None
    constants, room = list(settings), _MOST_CONSTANT_BYTES
    for name, array in values.items():
        if name.startswith(CONSTANT) and name not in settings and array.nbytes <= room:
            constants.append(name)
            room -= array.nbytes
    _set_inputs(model.graph, values, constants)
    feed = {name: np.require(array, requirements="C") for name, array in values.items() if name not in constants}
    return model.SerializeToString(), feed, len(model.graph.output)


def _set_inputs(graph: Any, values: Mapping[str, Array], constants: list[str]) -> None:
    del graph.input[:], graph.initializer[:]
    for name, array in values.items():
        if name in constants:
            graph.initializer.append(numpy_helper.from_array(array, name))
        else:
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            graph.input.append(helper.make_tensor_value_info(name, kind, array.shape))
