"""The expected value of each output, with its budget and the elements that are not judged."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from opcheck.cases.case import Case, call_of
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, cast, dtype_name, float_format, integer_range, plain, stretched
from opcheck.core.declaration import FLUSH_SUBNORMALS, TF32
from opcheck.oracle.budgets import ErrorBudget, finite_size, overflow_on_the_way, sum_of_sizes, ulp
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
    closer: Callable[[], "Expected"] | None = None  # the same, with a budget that costs more to work out
    is_costly: bool = False  # that takes seconds


def expected_output(
    evaluation: Evaluation, key: str, conventions: Collection[str] = (), closely: bool = False
) -> Expected:
    output = evaluation.spec.output(key)
    accuracy, dtype, value = (
        output.accuracy,
        evaluation.output_dtypes[base_name(key)],
        evaluation.outputs[key],
    )
    left_open: Any = evaluation.spread(output.unjudged, key).astype(bool) if output.unjudged else np.False_
    if dtype not in dtypes.INEXACT:
        return _expected_integers(evaluation, key, dtype, left_open)
    flushes = FLUSH_SUBNORMALS in conventions and dtype not in ("float16", *dtypes.LOW)
    if accuracy.is_exact:
        expected = Expected(dtype, cast(value, dtype), open=left_open, zero_sign=accuracy.model == "copy")
        return _with_flushed_results(expected) if flushes else expected
    if value.dtype.kind not in "fc":
        value = value.astype(np.float64)
    budget = ErrorBudget(evaluation, key, value, flushes, closely)
    left_open = budget.overflows if left_open is np.False_ else left_open | budget.overflows
    closer = partial(expected_output, evaluation, key, conventions, closely=True) if budget.may_grow else None
    expected = Expected(
        dtype, value, budget.bound, left_open, terms=budget.terms, componentwise=accuracy.componentwise, closer=closer
    )
    return _rounded_to_nearest(expected) if dtype in dtypes.LOW_FLOATS else expected


def _rounded_to_nearest(expected: Expected) -> Expected:
    """A low-precision result is a float32 one, rounded. Past the range some kernels saturate, and others do not."""
    form, size = float_format(expected.dtype), finite_size(expected.value)
    is_outside = (abs(expected.value) > form.largest) | np.isnan(expected.value) & ~np.isnan(
        cast(np.nan, expected.dtype)
    )
    return replace(expected, slack=ulp(size, form) / 2, open=expected.open | is_outside)


def also_right(evaluation: Evaluation, key: str, expected: Expected) -> Iterator[Expected]:
    """For an exact output: the other values that the spec's `alternatives` allow."""
    if rule := evaluation.spec.output(key).accuracy.alternatives:
        for values in evaluation.value_of(rule, key):
            yield replace(expected, value=cast(stretched(values, expected.value.shape), expected.dtype))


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
    """The case with its inputs rounded or flushed, in each way that a right kernel may do."""
    case, dtype = evaluation.case, evaluation.dtype
    if dtype not in dtypes.INEXACT:
        return
    # A Python number has the precision of the tensor's dtype, or better.
    scalars = [attr.name for attr in evaluation.spec.attrs if attr.kind == "scalar" and attr.name in case.attrs]
    readings = [case]
    for precision in (dtype, "float32") if dtype in dtypes.HALVES + dtypes.LOW_FLOATS else (dtype,):
        if scalars or case.scalars:
            attrs = {name: _rounded(case.attrs[name], precision).item() for name in scalars}
            inputs = {key: _rounded(case.inputs[key], precision) for key in case.scalars}
            reading = replace(case, attrs=case.attrs | attrs, inputs=case.inputs | inputs)
            readings += [reading] * _has_the_same_shapes(evaluation, reading)
    for rounding in _TF32_ROUNDINGS if TF32 in conventions else ():
        cut = {
            name: {key: _as_tf32(v, rounding) for key, v in getattr(case, name).items()}
            for name in ("inputs", "upstream")
        }
        readings.append(replace(case, inputs=cut["inputs"], upstream=cut["upstream"]))
    yield from readings[1:]
    if FLUSH_SUBNORMALS in conventions and dtype != "float16":
        for reading in readings:
            zeroed = [(key, flushed(array)) for key, array in reading.inputs.items()]
            yield replace(reading, inputs=dict(zeroed))
            # A compiler flushes its constants, whatever its kernels then do with their inputs.
            if "constant" in case.modes:
                yield replace(reading, inputs=reading.inputs | dict(zeroed[1:]))


def _has_the_same_shapes(evaluation: Evaluation, reading: Case) -> bool:
    """Not if a rounded number makes a range longer or shorter."""
    if not evaluation.spec.dtype_attr:
        return True
    call = call_of(evaluation.spec, reading)
    return call.is_valid() and call.output_shapes() == evaluation.call.output_shapes()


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
    if dtype not in dtypes.DIFFERENTIABLE:
        return array
    parts = array.copy().reshape(-1).view(NUMPY_DTYPES[dtypes.real_part(dtype)])
    parts[abs(parts) < float_format(dtype).smallest_normal] *= 0
    return parts.view(array.dtype).reshape(array.shape)
