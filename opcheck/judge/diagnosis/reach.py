"""How ordinary the input of a failure is. docs/failures.md defines each reach."""

from functools import reduce
from typing import Any

import numpy as np

from opcheck.cases.case import Case, aligned_inputs, case_dtype
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name, float_format, integer_range, plain
from opcheck.judge.diagnosis.conditions import Test
from opcheck.judge.diagnosis.true_outputs import true_output
from opcheck.judge.verdict import Fault
from opcheck.spec.model import Spec

ORDINARY, EDGE, EXTREME = range(3)  # positions in `REACHES`
_MODERATE = 2.0**24  # and its reciprocal
_MODERATE_INTEGER = 2**31


def reach_of_case(spec: Spec, case: Case, fault: Fault) -> int:
    """For a shrunk case, in which every unusual value that is left is needed."""
    of_values = (int(_of_values(array).max(initial=ORDINARY)) for array in case.inputs.values())
    of_result = _of_result(spec, case) if fault.element is not None else np.asarray(ORDINARY)
    return max(_of_call(spec, case, fault), int(of_result.max(initial=ORDINARY)), *of_values)


def reach_of_elements(spec: Spec, case: Case, fault: Fault, among: Any = True) -> int:
    """For a case as it was drawn: that of its most ordinary wrong element, of those where `among` holds."""
    if fault.outside is None:
        return reach_of_case(spec, case, fault)
    levels = reduce(np.maximum, map(_of_values, aligned_inputs(spec, case).values()), _of_result(spec, case))
    for level in (ORDINARY, EDGE):
        rest = fault.outside(np.asarray((levels > level) | np.logical_not(among)))
        if rest and rest.grade == fault.grade:
            return max(level, _of_call(spec, case, rest))
    return EXTREME


def _of_call(spec: Spec, case: Case, fault: Fault) -> int:
    if case.check == "reject":
        return EDGE
    given = (value for name, value in case.attrs.items() if value != spec.defaults.get(name))
    of_attrs = [int(_of_values(np.asarray(value)).max()) for value in given if isinstance(value, float | complex)]
    return max([EDGE if fault.kind == "signed-zero" or Test("empty").holds(spec, case) else ORDINARY, *of_attrs])


def _of_values(array: Array) -> Array:
    dtype, values = dtype_name(array), plain(array)
    if dtype in dtypes.COMPLEX:
        return np.asarray(np.maximum(_of_values(values.real), _of_values(values.imag)))
    if dtype == "bool":
        return np.zeros(array.shape, int)
    if dtype in dtypes.LOW:  # quantised data uses the whole range
        return _of_values(values)
    if dtype in dtypes.INTEGERS:
        low, high = integer_range(dtype)
        is_huge = abs(values.astype(np.float64)) > _MODERATE_INTEGER
        return np.select([(values == high) | ((values == low) & (low < 0)), is_huge], [EDGE, EXTREME], ORDINARY)
    size, form = abs(values.astype(np.float64)), float_format(dtype)
    is_special = ~np.isfinite(size) | ((size == 0) & np.signbit(values))
    is_tiny = (size > 0) & (size < max(1 / _MODERATE, form.smallest_normal))
    return np.select([is_special, is_tiny | (size > min(_MODERATE, form.largest / 4))], [EDGE, EXTREME], ORDINARY)


def _of_result(spec: Spec, case: Case) -> Array:
    """A moderate input is extreme all the same if its result only just fits, as cosh(89) does in float32."""
    if (dtype := case_dtype(spec, case)) not in dtypes.DIFFERENTIABLE:
        return np.asarray(ORDINARY)
    size, largest = abs(true_output(spec, case)), float_format(dtype).largest
    return np.where((size > largest / 4) & (size <= largest), EXTREME, ORDINARY)
