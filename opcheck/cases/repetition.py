"""Cases that hold a few rows and stand for a call with very many."""

import math
from dataclasses import replace

import numpy as np

from opcheck.cases.case import Case, call_of, full_call_of, gradient_name
from opcheck.cases.limits import Limits
from opcheck.core.arrays import Array
from opcheck.spec.model import Spec
from opcheck.spec.rules import MISFITS
from opcheck.spec.shape_functions import Shape


def period_of(case: Case) -> int:
    """How many rows the case holds."""
    return int(case.inputs[case.repeated[0]].shape[0])


def once(case: Case) -> Case:
    """An ordinary case of just the rows that are held."""
    return replace(case, repeated=(), rows=0)


def full_result_shapes(spec: Spec, case: Case) -> dict[str, Shape]:
    """The shapes in which the kernel returns the outputs and gradients that repeat."""
    gradients = {gradient_name(key): case.full_shapes[key] for key in case.repeated if case.check == "grad"}
    return {**full_call_of(spec, case).output_shapes(), **gradients}


def extent(spec: Spec, case: Case) -> int:
    """The number of elements in the largest tensor that the kernel sees."""
    return max(map(math.prod, [*case.full_shapes.values(), *full_call_of(spec, case).known_shapes()]))


def with_extent(spec: Spec, limits: Limits, case: Case, elements: int) -> Case:
    """With the fewest rows that give a tensor so many elements, or the most that the limits allow."""
    period, held = period_of(case), call_of(spec, case).output_shapes().values()
    row = max(map(math.prod, [*held, *(case.inputs[key].shape for key in case.repeated)])) // period
    rows = limits.fitted(max(-(-elements // row), period), 0, case.inputs[case.repeated[0]].ndim)
    return replace(case, rows=rows)


def misfit(spec: Spec, case: Case) -> str | None:
    """Why the case cannot be repeated, if its output rows do not grow in step with its input rows."""
    if case.check not in ("forward", "grad") or case.layouts or case.shared or case.lod or case.after:
        return "only a forward or grad case without layouts, LoD, shared inputs and earlier calls can repeat rows"
    if spec.definition.verify:
        return f"{spec.op} has several right answers, so its rows cannot be compared with each other"
    if spec.has_unknown_lengths:
        return f"the values decide the lengths of {spec.op}'s result, so its rows do not follow the input's"
    period, call = period_of(case), full_call_of(spec, case)
    if case.check == "grad" and not set(case.repeated) & set(case.wanted_gradients):
        return "no input with a gradient repeats"
    try:
        if call.unspecified() or call.broken_rules():
            return f"with {case.rows} rows it is no valid call of {spec.op}"
        full, held = call.output_shapes(), call_of(spec, case).output_shapes()
    except MISFITS:
        return f"with {case.rows} rows it is no valid call of {spec.op}"
    grows = full.keys() == held.keys() and all(
        shape and 0 not in shape and shape[1:] == full[key][1:] and shape[0] * case.rows == full[key][0] * period
        for key, shape in held.items()
    )
    is_empty = any(not case.inputs[key].size for key in case.repeated)
    return None if grows and not is_empty else f"the outputs of {spec.op} do not grow with these rows"


def unrolled(spec: Spec, case: Case) -> Case:
    """The ordinary case with every row written out."""
    shapes, output_shapes = case.full_shapes, full_call_of(spec, case).output_shapes()
    inputs = case.inputs | {key: np.resize(case.inputs[key], shapes[key]) for key in case.repeated}
    upstream = {key: np.resize(array, output_shapes[key]) for key, array in case.upstream.items()}
    return replace(once(case), inputs=inputs, upstream=upstream)


def with_period(case: Case, period: int) -> Case:
    """The same case with only its first rows held."""

    def first(array: Array) -> Array:
        return array[: len(array) * period // period_of(case)]

    inputs = case.inputs | {key: first(case.inputs[key]) for key in case.repeated}
    return replace(case, inputs=inputs, upstream={key: first(array) for key, array in case.upstream.items()})
