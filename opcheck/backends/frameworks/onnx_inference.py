"""ONNX's shape inference on a model of one node."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import helper, numpy_helper, shape_inference

from opcheck.spec.shape_functions import UNKNOWN, Declared

ONNX_INFERENCE = "ONNX shape inference"


@dataclass(frozen=True)
class Described:
    """Stands in for an array where only what is known of its shape is wanted."""

    dtype: np.dtype[Any]
    shape: Declared

    def conj(self) -> "Described":
        return self


def inferred(node: Any, inputs: dict[str, Any], opset: int) -> list[Described]:
    """An input that is an array is a constant of the model."""
    described = [
        helper.make_tensor_value_info(
            name, helper.np_dtype_to_tensor_dtype(value.dtype), [None if n == UNKNOWN else n for n in value.shape]
        )
        for name, value in inputs.items()
        if isinstance(value, Described)
    ]
    constants = [numpy_helper.from_array(v, name) for name, v in inputs.items() if not isinstance(v, Described)]
    outputs = list(map(helper.make_empty_tensor_value_info, node.output))
    graph = helper.make_graph([node], "opcheck", described, outputs, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])
    types = [output.type.tensor_type for output in shape_inference.infer_shapes(model, strict_mode=True).graph.output]
    if not all(one.HasField("shape") for one in types):
        raise NotImplementedError("not even the rank is inferred")
    return [
        Described(helper.tensor_dtype_to_np_dtype(one.elem_type), tuple(map(_length, one.shape.dim))) for one in types
    ]


def _length(dim: Any) -> int | str:
    if dim.HasField("dim_value"):
        return int(dim.dim_value)
    return UNKNOWN if not dim.dim_param or dim.dim_param.startswith("unk__") else str(dim.dim_param)
