"""The opset that the patterns are written for, and their nodes in other opsets."""

from typing import Any

from onnx import defs, helper

from opcheck.backends.frameworks.bindings.onnx import Step
from opcheck.core import dtypes

OPSET = 21
OLDEST_OPSET = 11  # the first in which axes may be negative
# The opset that added a value of a text attribute. ONNX's checker lets any value through.
_VALUE_SINCE = {("Pad", "wrap"): 19} | {
    (node, reduction): 18 for node in ("ScatterElements", "ScatterND") for reduction in ("max", "min")
}
# The opset that first says what becomes of a last window that starts in the padding.
_CEIL_MODE_SINCE = {"AveragePool": 22, "MaxPool": 22}
_FIRST_OPSETS = {"float4_e2m1fn": 23, dtypes.E8M0: 24}


def opset_of(op_type: str) -> int:
    """The first from OPSET on that has the node."""
    return next((n for n in range(OPSET, defs.onnx_opset_version() + 1) if defs.has(op_type, n)), OPSET)


def low_dtypes(step: Step) -> set[str]:
    """Those that the node and the nodes behind it read or are told to write."""
    types = [one.attrs[key] for one in step.steps for key in ("to", "output_dtype") if one.attrs.get(key)]
    names = {helper.tensor_dtype_to_np_dtype(one).name for one in types}
    names |= {value.dtype.name for one in step.steps for value in one.inputs if hasattr(value, "dtype")}
    return names.intersection(dtypes.LOW)


def _opset_for_dtypes(step: Step) -> int:
    """The first from OPSET on that has the node with these dtypes."""
    needed = [opset_of(step.op_type), *(_FIRST_OPSETS.get(name, OPSET) for name in low_dtypes(step))]
    if step.op_type in ("QuantizeLinear", "DequantizeLinear") and _mixes_floats(step):
        needed.append(23)
    return max(needed)


def _mixes_floats(step: Step) -> bool:
    """Before opset 23 the scale has the dtype of the unquantised tensor."""
    if step.op_type == "DequantizeLinear":
        return bool(step.attrs.get("output_dtype"))
    return len({getattr(value, "dtype", None) for value in step.inputs[:2]} - {None}) > 1


def opset_for(step: Step) -> int:
    """The first from the patterns' opset on whose node has all of these inputs, dtypes and attributes."""
    first, given = _opset_for_dtypes(step), {name for name, value in step.attrs.items() if value is not None}
    if step.attrs.get("ceil_mode"):
        first = max(first, _CEIL_MODE_SINCE.get(step.op_type, OPSET))
    for opset in range(first, defs.onnx_opset_version() + 1) if defs.has(step.op_type) else ():
        schema = defs.get_schema(step.op_type, opset)
        if len(step.inputs) <= schema.max_input and given <= schema.attributes.keys():
            return opset
    return first


def in_opset(step: Step, opset: int) -> Step:
    """The same node as that opset writes it. Raises NotImplementedError if it cannot."""
    name = step.op_type
    if not defs.has(name, opset):
        raise NotImplementedError(f"opset {opset} has no {name}")
    for value in step.attrs.values():
        if isinstance(value, str) and opset < _VALUE_SINCE.get((name, value), 0):
            raise NotImplementedError(f"{name} of opset {opset} has no '{value}'")
    if opset >= opset_of(name):
        return step
    old, new = defs.get_schema(name, opset), defs.get_schema(name, opset_of(name))
    attrs = {k: v for k, v in step.attrs.items() if v is not None and (k in old.attributes or v != _default(new, k))}
    kept = len(old.inputs) if len(old.inputs) < len(new.inputs) else len(step.inputs)
    # Many inputs were once attributes of the same name.
    for place, value in list(enumerate(step.inputs))[kept:]:
        if value is not None and not value.size:
            raise NotImplementedError(f"{name} of opset {opset} takes no empty list")
        if value is not None:
            attrs[new.inputs[place].name] = value.tolist()
    if name.endswith(("Softmax", "Hardmax")) and opset < 13:
        attrs.setdefault("axis", -1)
        if attrs["axis"] not in (-1, len(step.inputs[0].shape) - 1):
            raise NotImplementedError(f"{name} of opset {opset} works on all the axes from `axis` on")
    return Step(name, step.inputs[:kept], attrs)


def _default(schema: Any, name: str) -> Any:
    if name not in schema.attributes or not (default := schema.attributes[name].default_value).name:
        return None
    return attribute_value(default)


def attribute_value(attribute: Any) -> Any:
    value = helper.get_attribute_value(attribute)
    return value.decode() if isinstance(value, bytes) else value
