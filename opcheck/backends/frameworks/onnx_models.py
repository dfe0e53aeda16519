"""Writes the model for one call as an exporter would: static shapes, and constants for all that is not data."""

from collections.abc import Collection
from typing import Any

import numpy as np
from onnx import checker, helper, numpy_helper, shape_inference

from opcheck.backends.frameworks.bindings.onnx import Described, Step
from opcheck.backends.frameworks.onnx_opsets import in_opset, opset_for
from opcheck.core.arrays import Array
from opcheck.spec.shape_functions import UNKNOWN

# Of these nodes, every input after the first is a weight, or else says what to do: axes, a shape, a bound.
_WITH_WEIGHTS = ("Conv", "ConvTranspose", "PRelu", "Normalization")
_WITH_SETTINGS = (
    *("Clip", "Col2Im", "CumProd", "CumSum", "DFT", "Expand", "OneHot", "Pad", "Reshape", "Resize", "STFT", "Slice"),
    *("AffineGrid", "CenterCropPad", "Split", "Squeeze", "Tile", "TopK", "Trilu", "Unsqueeze"),
)
_WITHOUT_DATA = ("ConstantOfShape", "MelWeightMatrix", "Range", "Window")  # every input says what to make
# These axes are part of the architecture, so they stay static: the heads and their size, the length of an index.
_FIXED_AXES = {"Attention": (1, -1), "RotaryEmbedding": (1, -1), "GatherND": (-1,), "ScatterND": (-1,)}
# By node and input, the axes that hold a box's or a point's coordinates.
_COORDINATES = {
    ("AffineGrid", 0): (1, 2),
    ("NonMaxSuppression", 0): (-1,),
    **{(op_type, 1): (-1,) for op_type in ("GridSample", "MaxRoiPool", "RoiAlign")},
}
INFERRED = "inferred"  # a mode in which every tensor that is not `Described` is a constant


class InvalidModelError(NotImplementedError):
    """The standard has no such model, so no runtime is given it."""


class Graph:
    """The nodes of a step and of the steps among its inputs. `modes` are those of `cases.case.MODES`."""

    def __init__(self, step: Step, outputs: int, opset: int | None, modes: Collection[str] = ()) -> None:
        self.opset = opset or max(map(opset_for, step.steps))
        self.inputs: dict[str, Any] = {}
        self._constants: dict[str, Array] = {}
        self._nodes: list[Any] = []
        self._modes, self._outputs = modes, [f"out{place}" for place in range(outputs)]
        self._step = step
        self._is_described = step.is_described or INFERRED in modes
        self._add(step, self._outputs)

    def _add(self, step: Step, outputs: list[str]) -> None:
        step = in_opset(step, self.opset)
        names = [self._name(step.op_type, place, value) for place, value in enumerate(step.inputs)]
        while names and not names[-1]:
            names.pop()
        attrs = step.attrs
        if (
            step.op_type == "Conv" and not self._is_described
        ):  # optional, but exporters write it and importers expect it
            attrs = {"kernel_shape": step.inputs[1].shape[2:]} | attrs
        self._nodes.append(helper.make_node(step.op_type, names, outputs, **attrs))

    def _name(self, op_type: str, place: int, value: Any) -> str:
        if value is None:
            return ""
        if isinstance(value, Step):
            self._add(value, outputs := [f"step{len(self._nodes) + len(value.steps)}"])
            return outputs[0]
        if value.dtype.kind == "c":
            raise NotImplementedError("ONNX's runtimes have no complex tensors")
        for name, known in self.inputs.items():
            if known is value:
                return name
        tensors = self._constants if self._is_constant(op_type, place, value) else self.inputs
        tensors[name := f"in{len(self.inputs) + len(self._constants)}"] = value
        return name

    def _is_constant(self, op_type: str, place: int, value: Any) -> bool:
        if self._is_described:
            return not isinstance(value, Described)
        if op_type.endswith(_WITHOUT_DATA) and "fed" not in self._modes:
            return True
        if "fed" in self._modes or not self.inputs:
            return False
        if place and (op_type in _WITH_SETTINGS or op_type.startswith("Reduce")):
            return True
        if place > 1 and op_type == "NonMaxSuppression":  # its count and thresholds
            return True
        is_weight = "constant" in self._modes or (place > 0 and op_type.endswith(_WITH_WEIGHTS))
        return is_weight and bool(value.size)  # no exporter writes an empty weight

    def _lengths(self, name: str) -> list[int | str | None]:
        lengths = [None if length == UNKNOWN else length for length in self.inputs[name].shape]
        rank, op_type = len(lengths), self._step.op_type
        # Without axes, Squeeze has a rank that depends on the lengths.
        if "dynamic" not in self._modes or (op_type == "Squeeze" and len(self._step.inputs) == 1):
            return lengths
        place = next((place for place, one in enumerate(self._step.inputs) if one is self.inputs[name]), -1)
        fixed: Collection[int] = _FIXED_AXES.get(op_type) or _COORDINATES.get((op_type, place), ())
        if op_type.endswith(_WITH_WEIGHTS) and self._constants:
            fixed = [-1, *range(1, rank)]  # the weights fix the channels, so only the batch is left open
        return [n if axis in fixed or axis - rank in fixed else f"{name}_{axis}" for axis, n in enumerate(lengths)]

    def model(self, results: list[Described | None] | None = None) -> Any:
        inputs = [_value_info(name, value.dtype, self._lengths(name)) for name, value in self.inputs.items()]
        outputs = [
            _value_info(name, result.dtype, [None if n == UNKNOWN else n for n in result.shape])
            if result
            else helper.make_empty_tensor_value_info(name)
            for name, result in zip(self._outputs, results or [None] * len(self._outputs), strict=True)
        ]
        constants = [numpy_helper.from_array(value, name) for name, value in self._constants.items()]
        graph = helper.make_graph(self._nodes, "opcheck", inputs, outputs, constants)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=helper.find_min_ir_version_for(opsets))

    def inferred(self, check_type: bool = False) -> list[Described | None]:
        """The outputs by ONNX's shape inference, with None where it does not know the rank."""
        graph = shape_inference.infer_shapes(self.model(), check_type=check_type, strict_mode=True).graph
        types = [graph.output[place].type.tensor_type for place in range(len(self._outputs))]
        return [
            Described(helper.tensor_dtype_to_np_dtype(one.elem_type), tuple(map(_length, one.shape.dim)))
            if one.HasField("shape")
            else None
            for one in types
        ]


def checked_model(
    step: Step, outputs: int, opset: int | None, modes: Collection[str], is_valid_call: bool = True
) -> tuple[bytes, dict[str, Array]]:
    """A model that ONNX's full checker accepts, and its feed.

    A valid call must have a static model, even if it is given a dynamic one, which hides its shapes from the checker.
    """
    graph = Graph(step, outputs, opset, modes)
    is_open = "dynamic" in modes or "fed" in modes
    first = next(iter(graph.inputs.values()), Described(np.dtype(np.float32), ()))
    try:
        known = (Graph(step, outputs, opset) if is_open and is_valid_call else graph).inferred(check_type=True)
        # Where nothing is inferred, as for GroupNormalization, the output is like the first input.
        results = [one or Described(first.dtype, tuple(first.shape)) for one in known]
        if is_open:
            results = [Described(one.dtype, (UNKNOWN,) * len(one.shape)) for one in results]
        model = graph.model([*results])
        checker.check_model(model, full_check=True)
    except (checker.ValidationError, shape_inference.InferenceError) as error:
        cause = str(error).partition("\n")[0].rpartition("Error] ")[2].rpartition("): ")[2]
        raise InvalidModelError(f"ONNX has no such {step.op_type}: {cause}") from None
    feed = {name: v if v.flags.c_contiguous else np.ascontiguousarray(v) for name, v in graph.inputs.items()}
    return model.SerializeToString(), feed


def _value_info(name: str, dtype: Any, lengths: list[Any]) -> Any:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), lengths)


def _length(dim: Any) -> int | str:
    if dim.HasField("dim_value"):
        return int(dim.dim_value)
    return UNKNOWN if not dim.dim_param or dim.dim_param.startswith("unk__") else str(dim.dim_param)
