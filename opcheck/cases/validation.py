"""Whether a case that was read from a file is a call of its op. Each function raises ValueError with the cause."""

import math
from collections.abc import Mapping
from typing import Any

from opcheck.cases.case import GRADIENT_CHECKS, Case, broken_rules, call_of, case_dtype, fits_in_place
from opcheck.cases.repetition import misfit
from opcheck.cases.result_shapes import result_shapes
from opcheck.cases.tensor_json import MOST_ELEMENTS
from opcheck.core import dtypes
from opcheck.core.arrays import dtype_name, integer_range
from opcheck.spec.model import Spec, grouped
from opcheck.spec.shape_functions import Shape

_MOST_LEVELS = 32
_MOST_IN_ALL = 4 * MOST_ELEMENTS


def check_extent(data: Any) -> None:
    """Before anything is allocated: a few bytes of JSON can ask for a large tensor many times over."""
    level, elements = [data], 0
    for _ in range(_MOST_LEVELS):
        objects = [one for one in level if isinstance(one, dict)]
        for tensor in (one for one in objects if isinstance(one.get("shape"), list)):
            shape = [tensor["period"], *tensor["shape"][1:]] if "period" in tensor else tensor["shape"]
            if all(type(length) is int for length in shape):
                elements += min(abs(math.prod(shape[:64])), MOST_ELEMENTS)  # a larger one is refused by name
        members = [member for one in level if isinstance(one, list) for member in one]
        level = members + [member for one in objects for key, member in one.items() if key != "values"]
    if level:
        raise ValueError(f"nested too deeply for a case file, whose limit is {_MOST_LEVELS} levels")
    if elements > _MOST_IN_ALL:
        raise ValueError(f"its tensors are past the limit of {_MOST_IN_ALL} elements in all")


def oversized(output_shapes: Mapping[str, Shape]) -> str | None:
    """Small inputs can broadcast to an output that no memory holds."""
    for key, shape in output_shapes.items():
        if math.prod(shape) > MOST_ELEMENTS:
            return f"{key} would have the shape {list(shape)}, which is past the limit of {MOST_ELEMENTS} elements"
    return None


def check_arguments(spec: Spec, case: Case) -> None:
    given = grouped(case.inputs, spec.inputs)
    for tensor in spec.inputs:
        if not tensor.optional and (given[tensor.name] is None or (tensor.is_list and not given[tensor.name])):
            raise ValueError(f"the input '{tensor.name}' is missing")
    for key, array in case.inputs.items():
        allowed = spec.input(key).dtypes
        if allowed and dtype_name(array) not in allowed:
            raise ValueError(f"{key} must be {' or '.join(allowed)}, and is {dtype_name(array)}")
        if key in case.scalars and (array.ndim or len(case.scalars) >= len(spec.data_inputs)):
            raise ValueError(f"{key}: a scalar has the shape [], and stands beside a tensor")
    if len({(case.inputs[key].shape, case.inputs[key].tobytes()) for key in case.shared}) > 1:
        raise ValueError(f"{' and '.join(case.shared)} are shared, but differ")
    if spec.dtype_attr and spec.dtype_attr not in spec.defaults | case.attrs:
        raise ValueError(f"the attribute '{spec.dtype_attr}' is missing, and has no default")
    dtype = case_dtype(spec, case)
    if dtype not in spec.dtypes + spec.dtype_rules.framework_only:
        raise ValueError(f"{spec.op} is not defined for {dtype}")
    for attr in spec.attrs:
        value = case.attrs.get(attr.name)
        if attr.required and value is None:
            raise ValueError(f"the attribute '{attr.name}' is missing, and has no default")
        if attr.kind != "scalar" or value is None or dtype in dtypes.COMPLEX:
            continue
        low, high = (-math.inf, math.inf) if dtype in dtypes.FLOATS else integer_range(dtype)
        if isinstance(value, complex) or (dtype not in dtypes.FLOATS and not (low <= value <= high and value % 1 == 0)):
            raise ValueError(f"{attr.name}: {value} is not a value of {dtype}")
        if dtype not in dtypes.FLOATS and isinstance(value, float):
            case.attrs[attr.name], case.resolved = int(value), None


def check_call(spec: Spec, case: Case) -> None:
    call = call_of(spec, case)
    if rule := call.unspecified():
        raise ValueError(f"{spec.op} leaves open what happens where `{rule}`")
    broken = broken_rules(spec, case)
    if case.repeated and (case.check == "reject" or not broken) and (cause := misfit(spec, case)):
        raise ValueError(f'"period": {cause}')
    if case.check == "reject":
        if not broken:
            raise ValueError(f"a reject case must be invalid, and this is a valid call of {spec.op}")
        return
    if broken:
        raise ValueError(f"not a valid call of {spec.op}: {next(iter(broken.values()))}")
    if case.inplace and not fits_in_place(spec, call):
        raise ValueError(f"{spec.op} has no in-place form for these shapes")
    is_differentiable = spec.gradient.backward and case.differentiable and set(case.wrt) <= set(case.differentiable)
    if case.check in GRADIENT_CHECKS and not is_differentiable:
        raise ValueError(f"{spec.op} has no gradient for these inputs")
    if case.check == "jvp" and case.upstream:
        raise ValueError("a jvp case has `directions` for its inputs, and no `upstream`")
    for key, array in case.directions.items():
        if key not in case.differentiable or array.shape != case.inputs[key].shape:
            raise ValueError(f"a direction needs a differentiable input {key} of its shape")
    shapes = call.output_shapes()
    if cause := oversized(shapes):
        raise ValueError(cause)
    shapes = result_shapes(spec, case) if case.upstream else shapes
    for key, array in case.upstream.items():
        if array.shape != shapes.get(key):
            raise ValueError(f"the upstream gradient of {key} must have the shape {list(shapes.get(key, ()))}")
