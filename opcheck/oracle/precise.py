"""Single elements in mpmath, from the spec's `precise` function: they check the reference, and correct it."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from opcheck.cases.case import GRADIENT_CHECKS
from opcheck.core.arrays import Array, stretched
from opcheck.core.errors import InternalError
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected

MOST_ELEMENTS = 32  # in a case: each takes from 20 microseconds to some milliseconds
_BITS = 160
_CANDIDATES = 1024  # the sample comes from a case's first elements, so that a large case costs no more
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ORDINARY = 2.0**6  # inputs within this factor of 1 neither overflow nor underflow in a reference
# A reference that is off by more, at ordinary inputs, is wrong rather than imprecise. mpmath can correct a rough value,
# but not the gradients that are derived from it.
_MOST_ERROR, _MOST_ERROR_FOR_GRADIENTS = 2.0**-4, 2.0**-20


def has_second_opinion(evaluation: Evaluation) -> bool:
    """Not under a convention: its reference is a different function from the one that `precise` computes."""
    spec = evaluation.spec
    is_the_definition = spec.definition.reference not in spec.definition.conventions.values()
    return bool(spec.definition.precise and spec.elementwise and is_the_definition and not evaluation.is_integer)


def corrected(evaluation: Evaluation, key: str, places: Array) -> Evaluation:
    """A copy with precise values of an output at some flat indices, except where the function returns None."""
    import mpmath

    values = evaluation.outputs[key].copy()
    with mpmath.workprec(_BITS):
        for place, value in _precise_values(evaluation, key, places):
            real, imaginary = (_rounded(mpmath, part, values) for part in (mpmath.re(value), mpmath.im(value)))
            values.flat[place] = real + 1j * imaginary if np.iscomplexobj(values) else real
    result = copy.copy(evaluation)
    result.outputs = evaluation.outputs | {key: values}
    return result


def spot_checked(evaluation: Evaluation, key: str, expected: Expected) -> Evaluation:
    """The evaluation, corrected if mpmath contradicts the reference at one sampled element.

    Without this, a kernel that calls the same library routine as the reference could never fail.
    """
    values = evaluation.outputs[key]
    if not values.size:
        return evaluation
    import mpmath

    with mpmath.workprec(_BITS):
        sample = dict(_precise_values(evaluation, key, [_sampled_place(evaluation, values.shape)]))
    for place, value in sample.items():
        own, right = complex(values.flat[place]), complex(value)
        budget = 0 if expected.budget is None else stretched(expected.budget, values.shape).flat[place]
        error = np.abs(own - right)
        if own == right or error <= budget or np.broadcast_to(expected.open, values.shape).flat[place]:
            continue
        element = _element(evaluation, values.shape, place)
        is_ordinary = all(1 / _ORDINARY <= abs(one) <= _ORDINARY for one in element.values())
        most = _MOST_ERROR_FOR_GRADIENTS if evaluation.case.check in GRADIENT_CHECKS else _MOST_ERROR
        if is_ordinary and not error <= most * max(np.abs(right), 1):
            raise _contradiction(evaluation, element, f"{key} = {values.flat[place]:.9g}", mpmath.nstr(value, 9))
        return corrected(evaluation, key, np.array([place]))
    return evaluation


def _sampled_place(evaluation: Evaluation, shape: tuple[int, ...]) -> int:
    """The finite element whose inputs have the smallest hash, so the choice survives shrinking, layouts and replay."""
    hashes: Any = np.uint64(0)
    is_finite: Any = True
    for array in evaluation.inputs.values():
        values = stretched(array, shape).flat[:_CANDIDATES]
        numbers = (values.real + values.imag if values.dtype.kind == "c" else values).astype(np.float64)
        hashes, is_finite = (hashes ^ numbers.view(np.uint64)) * _MIXER, is_finite & np.isfinite(numbers)
    # Less one, so that zeros and what is not finite come last: few faults show at zero.
    return int((hashes * is_finite - np.uint64(1)).argmin())


def _element(evaluation: Evaluation, shape: tuple[int, ...], place: int) -> dict[str, Any]:
    return {name: stretched(array, shape).flat[place] for name, array in evaluation.inputs.items()}


def _precise_values(evaluation: Evaluation, key: str, places: Any) -> Iterator[tuple[int, Any]]:
    import mpmath

    for place in places:
        element = _element(evaluation, evaluation.outputs[key].shape, place)
        # NaN and infinity are a matter of definition, not of precision.
        if all(map(np.isfinite, element.values())):
            # Inputs are values of a dtype of at most 64 bits, so Python's numbers hold them exactly.
            numbers = {name: _exact(mpmath, value) for name, value in element.items()}
            if (value := evaluation.reference.precisely(numbers, evaluation.attrs).get(key)) is not None:
                yield place, value


def _contradiction(evaluation: Evaluation, element: dict[str, Any], own: str, right: str) -> InternalError:
    precise = evaluation.spec.definition.precise
    assert precise is not None
    arguments = ", ".join(f"{name} = {value}" for name, value in (element | evaluation.attrs).items())
    return InternalError(
        f"the reference {evaluation.reference.function.label} gives {own} for {arguments}, and {precise.label} "
        f"gives {right}: one of the two is wrong, or a library that it calls"
    )


def _exact(mpmath: Any, value: Any) -> Any:
    if np.iscomplexobj(value):
        return mpmath.mpc(complex(value))
    return mpmath.mpf(float(value)) if isinstance(value, np.floating) else value.item()


def _rounded(mpmath: Any, number: Any, like: Array) -> Any:
    """In two pieces, since a longdouble holds more than one float does."""
    high = float(number)
    return like.real.dtype.type(high) + (float(number - mpmath.mpf(high)) if np.isfinite(high) else 0)
