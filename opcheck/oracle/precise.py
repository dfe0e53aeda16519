"""A second opinion on single elements, from the spec's `precise` function in mpmath."""

import copy
from typing import Any

import numpy as np

from opcheck.arrays import Array
from opcheck.oracle.evaluation import Evaluation

MOST_ELEMENTS = 32  # in a case: each takes from 20 microseconds to some milliseconds
_BITS = 160


def has_second_opinion(evaluation: Evaluation) -> bool:
    """A convention is another function than the one that `precise` computes."""
    spec = evaluation.spec
    is_the_definition = spec.reference not in spec.conventions.values()
    return bool(spec.precise and spec.elementwise and is_the_definition and not evaluation.is_integer)


def corrected(evaluation: Evaluation, key: str, places: Array) -> Evaluation:
    """A copy with precise values of an output at some flat indices, but for those that the function declines."""
    import mpmath

    values = evaluation.outputs[key].copy()
    inputs = {name: np.broadcast_to(array, values.shape) for name, array in evaluation.inputs.items()}
    with mpmath.workprec(_BITS):
        for place in places:
            element = {name: array.flat[place] for name, array in inputs.items()}
            # NaN and infinity are a matter of definition, not of precision.
            if not all(map(np.isfinite, element.values())):
                continue
            # Inputs are values of a dtype of at most 64 bits, so Python's numbers hold them exactly.
            numbers = {name: _exact(mpmath, value) for name, value in element.items()}
            if (value := evaluation.reference.precisely(numbers, evaluation.attrs).get(key)) is not None:
                real, imaginary = (_rounded(mpmath, part, values) for part in (mpmath.re(value), mpmath.im(value)))
                values.flat[place] = real + 1j * imaginary if np.iscomplexobj(values) else real
    result = copy.copy(evaluation)
    result.outputs = evaluation.outputs | {key: values}
    return result


def _exact(mpmath: Any, value: Any) -> Any:
    if np.iscomplexobj(value):
        return mpmath.mpc(complex(value))
    return mpmath.mpf(float(value)) if isinstance(value, np.floating) else value.item()


def _rounded(mpmath: Any, number: Any, like: Array) -> Any:
    """In two pieces, since a longdouble holds more than one float does."""
    high = float(number)
    return like.real.dtype.type(high) + (float(number - mpmath.mpf(high)) if np.isfinite(high) else 0)
