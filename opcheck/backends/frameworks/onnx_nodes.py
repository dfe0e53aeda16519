"""The ONNX dialect: a pattern's positional arguments are a node's inputs, and its keywords are the attributes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import defs, helper

from opcheck.backends.frameworks.bindings.onnx import Node, int64
from opcheck.backends.frameworks.dialect import NUMBERS, Dialect
from opcheck.backends.frameworks.framework import Function
from opcheck.backends.frameworks.onnx_opsets import attribute_value, opset_of
from opcheck.backends.frameworks.reading import SeenCall
from opcheck.core.arrays import NUMPY_DTYPES
from opcheck.spec.expression import Expression
from opcheck.spec.patterns import Pattern
from opcheck.spec.records import Prototype

# What an absent input or attribute amounts to. No valid label is -100.
_IMPLIED = {"Trilu": {"k": 0}, "SoftmaxCrossEntropyLoss": {"ignore_index": -100}}


class Onnx(Dialect):
    functions = Dialect.functions | {"int64": int64}

    def __init__(self, node: Node) -> None:
        """`node(op_type, *inputs, outputs=1, **attributes)` runs one node."""
        super().__init__("onnx", node)

    def find(self, name: str) -> Any:
        return name if defs.has(name) else None

    def accepts(self, target: Any, keyword: str) -> bool:
        return keyword in defs.get_schema(target, opset_of(target)).attributes

    def data_type(self, name: str) -> Any:
        if name == "bfloat16":
            raise NotImplementedError("NumPy arrays cannot carry bfloat16 out")
        return helper.np_dtype_to_tensor_dtype(NUMPY_DTYPES[name])

    def caller(self, target: Any, pattern: Pattern, prototype: Prototype) -> Function:
        kinds = {attr.name: attr.kind for attr in prototype.attrs}

        def has(term: Expression, *wanted: str) -> bool:
            return any(kinds.get(name) in wanted for name in term.names)

        data_places = {place for place, term in enumerate(pattern.args) if has(term, "float", "scalar")}
        floats = {keyword for keyword, term in pattern.kwargs.items() if has(term, "float", "scalar")}
        needs_doubles = any(has(term, "scalar") for term in pattern.kwargs.values())
        count = len(pattern.outputs) or sum(not output.auxiliary for output in prototype.outputs)

        def as_input(place: int, value: Any, first: Any) -> Any:
            if type(value) not in (*NUMBERS, tuple):
                return value
            return np.array(value, first.dtype if place in data_places or type(value) is float else np.int64)

        def as_attribute(keyword: str, value: Any) -> Any:
            if keyword in floats and value is not None:
                return float(value)
            return int(value) if type(value) is bool else value

        def call(*inputs: Any, **attrs: Any) -> Any:
            if needs_doubles and inputs and getattr(inputs[0], "dtype", None) == np.float64:
                raise NotImplementedError("ONNX's attributes are float32, and the spec's have the tensor's precision")
            arrays = [as_input(place, value, inputs[0]) for place, value in enumerate(inputs)]
            result = self.root(target, *arrays, outputs=count, **{k: as_attribute(k, v) for k, v in attrs.items()})
            return (result,) if len(pattern.outputs) == 1 else result

        return call


def seen_node(node: Any, inputs: Sequence[Any], opset: int) -> SeenCall:
    """`inputs` are the node's, as arrays, with None for one that is left out."""
    name, attrs = node.op_type, {one.name: attribute_value(one) for one in node.attribute}
    if node.domain not in ("", "ai.onnx") or not defs.has(name, opset):
        return SeenCall(f"{node.domain}.{name}", inputs, attrs)
    schema = defs.get_schema(name, opset)
    defaults = {
        key: attribute_value(one.default_value) for key, one in schema.attributes.items() if one.default_value.name
    }
    # Many attributes have become inputs of the same name, so the names are those of the patterns' opset.
    current = defs.get_schema(name, opset_of(name))
    parameters = [one.name for one in current.inputs if one.option != defs.OpSchema.FormalParameterOption.Variadic]
    attrs = defaults | attrs  # which keeps a default that has changed since
    defaults = {
        key: attribute_value(one.default_value) for key, one in current.attributes.items() if one.default_value.name
    }
    # The standard gives these defaults only in words.
    if "strides" in schema.attributes:
        axes = len(inputs[1]) if name == "Col2Im" else inputs[0].ndim - 2
        defaults |= {"strides": [1] * axes, "dilations": [1] * axes, "pads": [0] * 2 * axes}
        defaults |= {"kernel_shape": list(inputs[1].shape[2:])} if name == "Conv" else {}
    defaults["outputs"] = len(list(filter(None, node.output)))  # as `node` takes it: MaxPool may give indices too
    if name == "Slice":
        defaults["steps"] = [1] * len(attrs["starts"] if "starts" in attrs else inputs[1])
    defaults |= _IMPLIED.get(name, {})
    if name.startswith("Reduce") and len(inputs) > 1 and inputs[1] is not None and not inputs[1].size:
        inputs = inputs[:1]  # an empty list of axes is as good as none
    if name in ("Cast", "BitCast"):
        attrs["to"] = helper.tensor_dtype_to_np_dtype(attrs["to"]).name
    for named in (attrs, defaults):
        for key in {"dtype", "output_datatype"} & named.keys():
            named[key] = helper.tensor_dtype_to_np_dtype(named[key]).name
    if name.endswith(("Softmax", "Hardmax")) and opset < 13 and attrs["axis"] not in (-1, inputs[0].ndim - 1):
        name += "-11"  # which worked on all the axes from that one on
    return SeenCall(name, inputs, attrs, parameters, defaults)
