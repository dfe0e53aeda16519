"""A single element in words, with mpmath's opinion of its error."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, float_format, number_text, plain
from opcheck.core.profile import Point
from opcheck.oracle.budgets import finite_size, ulp
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import other_readings
from opcheck.oracle.precise import has_second_opinion
from opcheck.tools.sweep.measuring import Meter, flushes, ulp_errors
from opcheck.tools.sweep.tally import Element

_BITS = 160
_AGREEMENT = 0.01  # ulp, and as large a share of the error


def point_of(element: Element, meter: Meter) -> Point:
    alone, key = element.alone, element.key
    evaluation = meter.evaluated(alone.inputs)
    errors, value = meter.in_full(evaluation, key, element.got, element.conventions)
    share = element.share or (0.0 if errors.shares is None else float(errors.shares[0]))
    inputs = {name: _text(values) + _payload(values) for name, values in alone.inputs.items()}
    expected = _text(cast(value, dtype_name(element.got)))
    point = Point(alone.start, inputs, key, _text(element.got), expected, element.ulps, share)
    if not has_second_opinion(evaluation):
        has_function = evaluation.spec.definition.precise is not None
        point.unconfirmed = "the backend follows a convention" if has_function else "the spec has no `precise` function"
    elif not _is_finite(element):
        point.unconfirmed = "at NaN and infinity the value is a matter of definition"
    elif (precise := precise_ulps(element, meter)) is None:
        point.unconfirmed = "the spec's `precise` function has no value there"
    else:
        # An infinity in place of a number counts as beyond measure, however near to overflow the number is.
        precise = math.inf if precise and math.isinf(point.ulps) and np.isinf(plain(element.got))[0] else precise
        point.precise_ulps = precise
        if not math.isclose(precise, point.ulps, rel_tol=_AGREEMENT, abs_tol=_AGREEMENT):
            point.unconfirmed = f"it measures {precise:.3g} ulp, so the reference is imprecise there"
    return point


def precise_ulps(element: Element, meter: Meter) -> float | None:
    """None where mpmath has no opinion."""
    evaluation = meter.evaluated(element.alone.inputs)
    if not has_second_opinion(evaluation) or not _is_finite(element):
        return None
    return min(_precise_errors(element, evaluation), default=None)


def _is_finite(element: Element) -> bool:
    return all(np.isfinite(plain(values)).all() for values in element.alone.inputs.values())


def _text(values: Array) -> str:
    return number_text(values[0], dtype_name(values))


def _payload(values: Array) -> str:
    is_unusual = _text(values) == "nan" and values.tobytes() != cast([math.nan], dtype_name(values)).tobytes()
    return f"({values.view(f'u{values.itemsize}')[0]:#x})" if is_unusual else ""


def _precise_errors(element: Element, evaluation: Evaluation) -> Iterator[float]:
    """One for each way in which a right kernel may read the inputs."""
    import mpmath

    for case in (evaluation.case, *other_readings(evaluation, element.conventions)):
        with mpmath.workprec(_BITS):
            numbers = {name: plain(values).item() for name, values in case.inputs.items()}
            numbers |= {name: mpmath.mpmathify(v) for name, v in numbers.items() if isinstance(v, float | complex)}
            value = evaluation.reference.precisely(numbers, evaluation.attrs | case.attrs).get(element.key)
            if value is not None:
                is_exact = evaluation.spec.output(element.key).accuracy.is_exact
                yield _error(mpmath, element, mpmath.mpmathify(value), is_exact)


def _error(mpmath: Any, element: Element, value: Any, is_exact: bool) -> float:
    got, dtype = element.got, dtype_name(element.got)
    rounded = np.array([complex(value) if dtype in dtypes.COMPLEX else float(mpmath.re(value))])
    rounded = cast(rounded, dtype) if is_exact else rounded
    roughly = float(ulp_errors(got, rounded, flushes(element.conventions, dtype))[0])
    if is_exact or dtypes.real_part(dtype) != "float64" or not (np.isfinite(got) & np.isfinite(rounded)).all():
        return roughly
    if flushes(element.conventions, dtype) and not roughly and not got.all():
        return 0.0
    # A float64 cannot hold the fraction of an ulp by which another float64 is off.
    size = np.nextafter(finite_size(rounded), 0) if abs(value) < abs(rounded[0]) else finite_size(rounded)
    return float(abs(mpmath.mpmathify(got.item()) - value) / float(ulp(size, float_format(dtype))[0]))
