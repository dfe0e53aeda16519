"""The expected value of each output, with its budget and the elements that are left open."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.arrays import NUMPY_DTYPES, Array, cast, dtype_name, float_format, integer_range, plain
from opcheck.cases.case import Case
from opcheck.declaration import FLUSH_SUBNORMALS, TF32
from opcheck.oracle.budgets import Budget, overflow_on_the_way, sum_of_sizes
from opcheck.oracle.evaluation import Evaluation
from opcheck.spec.model import base_name

# What is added to the bits before the last 13 are dropped: hardware truncates, or rounds ties away or to even.
_TF32_ROUNDINGS: tuple[Callable[[Array], Any], ...] = (
    lambda _: 0,
    lambda _: 0x1000,
    lambda bits: 0xFFF + (bits >> 13) % 2,
)


@dataclass
class Expected:
    dtype: str
    value: Array  # in `dtype` where it must be met exactly, and wider where it has a budget
    budget: Array | None = None
    open: Any = np.False_  # the elements that are not judged
    slack: Any = None  # every value within this distance is equally right
    terms: Any = 0  # the size of what the reference adds up on the way
    zero_sign: bool = False
    componentwise: bool = True  # else a complex result that is not finite may be so in any way
    closer: Callable[[], "Expected"] | None = None  # for a measured budget: the same after measuring more


def expected_output(evaluation: Evaluation, key: str, conventions: Collection[str] = ()) -> Expected:
    output = evaluation.spec.output(key)
    accuracy, dtype, value = (
        output.accuracy,
        evaluation.output_dtypes[base_name(key)],
        evaluation.outputs[key],
    )
    left_open: Any = evaluation.spread(output.unjudged, key).astype(bool) if output.unjudged else np.False_
    if dtype not in dtypes.INEXACT:
        return _expected_integers(evaluation, key, dtype, left_open)
    flushes = FLUSH_SUBNORMALS in conventions and dtype != "float16"
    if accuracy.is_exact:
        expected = Expected(dtype, cast(value, dtype), open=left_open, zero_sign=accuracy.model == "copy")
        return _with_flushed_results(expected) if flushes else expected
    if value.dtype.kind not in "fc":
        value = value.astype(np.float64)
    budget = Budget(evaluation, key, value, flushes)
    left_open = budget.overflows if left_open is np.False_ else left_open | budget.overflows
    return Expected(dtype, value, budget.bound, left_open, terms=budget.terms, componentwise=accuracy.componentwise)


def _with_flushed_results(expected: Expected) -> Expected:
    """An exact result stays exact, but for its subnormal parts."""
    normal = float_format(expected.dtype).smallest_normal
    value = np.asarray(plain(expected.value) + np.zeros(()))
    parts = (value.real, value.imag) if expected.dtype in dtypes.COMPLEX else (value,)
    return replace(expected, value=value, budget=np.asarray(sum(normal * (abs(part) < normal) for part in parts)))


def _expected_integers(evaluation: Evaluation, key: str, dtype: str, left_open: Any) -> Expected:
    value = evaluation.outputs[key]
    if value.dtype == NUMPY_DTYPES[dtype]:
        return Expected(dtype, value, open=left_open)
    low, high = integer_range(dtype)
    left_open = left_open | ~np.asarray((value >= low) & (value <= high), bool)
    if evaluation.is_integer:
        left_open = left_open | overflow_on_the_way(evaluation, key, high, low)
        if evaluation.spec.output(key).accuracy.model == "sum":
            left_open = left_open | np.asarray(sum_of_sizes(evaluation, key) > high, bool)
    return Expected(dtype, cast(np.where(left_open, np.zeros((), value.dtype), value), dtype), open=left_open)


def other_readings(evaluation: Evaluation, conventions: Collection[str]) -> Iterator[Case]:
    """The case as a right kernel may also understand it."""
    case, dtype = evaluation.case, evaluation.dtype
    if dtype not in dtypes.INEXACT:
        return
    # A Python number has the precision of the tensor's dtype, or better.
    scalars = [attr.name for attr in evaluation.spec.attrs if attr.kind == "scalar" and attr.name in case.attrs]
    readings = [case]
    for precision in (dtype, "float32") if dtype in dtypes.HALVES else (dtype,):
        if scalars or case.scalars:
            attrs = {name: _rounded(case.attrs[name], precision).item() for name in scalars}
            inputs = {key: _rounded(case.inputs[key], precision) for key in case.scalars}
            readings.append(replace(case, attrs=case.attrs | attrs, inputs=case.inputs | inputs))
    for rounding in _TF32_ROUNDINGS if TF32 in conventions else ():
        cut = {
            name: {key: _as_tf32(v, rounding) for key, v in getattr(case, name).items()}
            for name in ("inputs", "upstream")
        }
        readings.append(replace(case, inputs=cut["inputs"], upstream=cut["upstream"]))
    yield from readings[1:]
    if FLUSH_SUBNORMALS in conventions and dtype != "float16":
        for reading in readings:
            yield replace(reading, inputs={key: flushed(array) for key, array in reading.inputs.items()})


def _rounded(number: Any, dtype: str) -> Array:
    if np.iscomplexobj(number):
        return cast(number, dtype).astype(np.complex128)
    return cast(number, dtypes.real_part(dtype)).astype(np.float64)


def _as_tf32(array: Array, rounding: Callable[[Array], Any]) -> Array:
    if dtype_name(array) not in ("float32", "complex64"):
        return array
    parts = np.ascontiguousarray(array).reshape(-1).view(np.float32)
    bits = parts.view(np.uint32)
    cut = ((bits + rounding(bits)) & np.uint32(0xFFFFE000)).view(np.float32)
    return np.where(np.isfinite(parts), cut, parts).view(array.dtype).reshape(array.shape)


def flushed(array: Array) -> Array:
    dtype = dtype_name(array)
    if dtype not in dtypes.INEXACT:
        return array
    parts = array.copy().reshape(-1).view(NUMPY_DTYPES[dtypes.real_part(dtype)])
    parts[abs(parts) < float_format(dtype).smallest_normal] *= 0
    return parts.view(array.dtype).reshape(array.shape)
