"""The `paddle_lite` dialect: the operators of a Paddle program.

A pattern's positional arguments are the inputs X and Y. A keyword with a capital is another input, and any other is an
attribute.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from opcheck.backends.frameworks.dialect import Dialect
from opcheck.backends.frameworks.framework import Function
from opcheck.backends.frameworks.paddle_program import DATA_TYPES, Attribute, Variable, program
from opcheck.core.arrays import Array, dtype_name
from opcheck.spec.patterns import Pattern
from opcheck.spec.records import Prototype

# Runs a program on the arrays that it feeds, and returns this many results.
Runner = Callable[[str, bytes, list[Array], int], list[Array]]

# The outputs that an operator must be given, where that is not just Out.
_OUTPUTS = {
    **dict.fromkeys(("flatten2", "flatten_contiguous_range", "reshape2", "squeeze2"), "Out XShape"),
    **dict.fromkeys(("transpose2", "unsqueeze2"), "Out XShape"),
    **dict.fromkeys(("argsort", "top_k_v2"), "Out Indices"),
    **dict.fromkeys(("group_norm", "layer_norm"), "Y Mean Variance"),
    **dict.fromkeys(("stack", "unfold", "unstack"), "Y"),
    **dict.fromkeys(("conv2d", "conv2d_transpose", "grid_sampler", "inverse"), "Output"),
    "instance_norm": "Y SavedMean SavedVariance",
    "batch_norm": "Y MeanOut VarianceOut SavedMean SavedVariance",
}
_64_BIT_ATTRIBUTES = {"arg_max": ("axis",), "lookup_table_v2": ("padding_idx",), "roll": ("axis", "shifts")}
_COMPARISONS = ("equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal")
# By operator and output, the dtypes that are not the data's.
_OUTPUT_DTYPES = {
    **{(name, "Out"): "bool" for name in (*_COMPARISONS, "logical_and", "logical_not", "logical_or", "logical_xor")},
    **dict.fromkeys((("arg_max", "Out"), ("argsort", "Indices"), ("top_k_v2", "Indices")), "int64"),
    ("where_index", "Out"): "int64",
}
_DATA_INPUTS = ("X", "Input", "W")
_DTYPE_NAMES = {number: name for name, number in DATA_TYPES.items()}


def data_type(name: str) -> int:
    if name not in DATA_TYPES:
        raise NotImplementedError(f"Paddle-Lite has no {name} tensors")
    return DATA_TYPES[name]


def as_attribute(scalar: float, data: Array | None) -> float:
    """A `Scalar` has at least the data's precision, but an operator's attributes are float32."""
    is_rounded = not np.isnan(float(scalar)) and float(np.float32(scalar)) != scalar
    if is_rounded and data is not None and data.dtype != np.float32:
        raise NotImplementedError("the operator's attribute is a float32, which cannot hold this value")
    return float(scalar)


class PaddleOperators(Dialect):
    def __init__(self, runner: Runner) -> None:
        super().__init__("paddle_lite", self.operator)
        self._runner = runner

    def find(self, name: str) -> Any:
        return name  # only the runtime knows, once it is given a program

    def accepts(self, target: Any, keyword: str) -> bool:
        return True

    def data_type(self, name: str) -> Any:
        return data_type(name)

    def caller(self, target: Any, pattern: Pattern, prototype: Prototype) -> Function:
        kinds = {attr.name: attr.kind for attr in prototype.attrs}
        scalars = [key for key, term in pattern.kwargs.items() if "scalar" in map(kinds.get, term.names)]
        floats = [key for key, term in pattern.kwargs.items() if "float" in map(kinds.get, term.names)]

        def call(*inputs: Any, **named: Any) -> Any:
            named |= {key: as_attribute(named[key], inputs[0] if inputs else None) for key in scalars}
            named |= {key: float(named[key]) for key in floats}
            results = self.operator(target, *inputs, outputs=len(pattern.outputs) or 1, **named)
            return (results,) if len(pattern.outputs) == 1 else results

        return call

    def operator(self, op_type: str, *positional: Any, outputs: int = 1, pieces: int = 0, **named: Any) -> Any:
        """Runs one operator, and returns its first `outputs` results, or the list of `pieces` that its Out holds."""
        given = dict(zip("XY", positional, strict=False)) | {k: v for k, v in named.items() if k[0].isupper()}
        tensors = {k: list(v) if isinstance(v, list | tuple) else [v] for k, v in given.items() if v is not None}
        inputs = {k: [_variable(f"{k}_{n}", one) for n, one in enumerate(each)] for k, each in tensors.items()}
        attrs = {
            name: _attribute(value, name in _64_BIT_ATTRIBUTES.get(op_type, ()))
            for name, value in named.items()
            if name not in given
        }
        data = next(inputs[slot][0] for slot in (*_DATA_INPUTS, *inputs) if slot in inputs)
        made = _outputs(op_type, data, named, pieces or 1)
        model = program(op_type, inputs, made, attrs, pieces or outputs)
        results = self._runner(op_type, model, [one for each in tensors.values() for one in each], pieces or outputs)
        return results if pieces else results[0] if outputs == 1 else tuple(results)


def _variable(name: str, array: Array) -> Variable:
    data_type(dtype_name(array))
    return Variable(name, dtype_name(array), array.ndim)


def _outputs(op_type: str, data: Variable, attrs: Mapping[str, Any], count: int) -> dict[str, list[Variable]]:
    usual = _DTYPE_NAMES.get(attrs.get("out_dtype", -1), data.dtype)
    return {
        slot: [Variable(f"out_{slot}_{n}", _OUTPUT_DTYPES.get((op_type, slot), usual), data.rank) for n in range(count)]
        for slot in _OUTPUTS.get(op_type, "Out").split()
    }


def _attribute(value: Any, is_64_bit: bool) -> Attribute:
    if type(value) in (bool, float, str):
        return Attribute(type(value).__name__, value)
    is_list = isinstance(value, list | tuple)
    if not is_64_bit and not all(-(2**31) <= one < 2**31 for one in (value if is_list else [value])):
        raise NotImplementedError("the operator's attribute has 32 bits, which cannot hold this value")
    return Attribute("int" + "64" * is_64_bit + "[]" * is_list, value)
