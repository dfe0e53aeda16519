"""Finds a reference that works in a narrow float inside, from how its outputs follow small changes to an input."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opcheck.core.arrays import Array

# Maps one input's values to all the float outputs, flattened and joined.
Response = Callable[[Array], Array]

# Relative steps. Float32 resolves the first two, and only a wider float the last.
_COARSE, _MIDDLE, _FINE = 2.0**-13, 2.0**-18, 2.0**-32
_STAIRS = 3


def _by_parts(function: Callable[[Array], Array], values: Array) -> Array:
    return function(values.real) + 1j * function(values.imag) if np.iscomplexobj(values) else function(values)


def rounded(values: Array, narrow: Any) -> Array:
    return np.asarray(_by_parts(lambda part: part.astype(narrow).astype(part.dtype), values), values.dtype)


def rounds_its_input(response: Response, values: Array, narrow: Any) -> bool:
    """Whether the outputs jump exactly halfway between neighbouring narrow floats, and are flat elsewhere.

    An op that is a step function would not have three steps in a row at exactly those places.
    """
    low = rounded(values, narrow)
    at_low = response(low)
    for _ in range(_STAIRS):
        high = _by_parts(lambda part: np.nextafter(part.astype(narrow), narrow(np.inf)).astype(part.dtype), low)
        if not _same(response(low + 0.45 * (high - low)), at_low):
            return False
        at_high = response(high)
        if _same(at_high, at_low) or not _same(response(low + 0.55 * (high - low)), at_high):
            return False
        low, at_low = high, at_high
    return True


def _same(first: Array, second: Array) -> bool:
    return np.array_equal(first, second, equal_nan=True)


def loses_small_changes(response: Response, values: Array) -> bool | None:
    """Whether outputs with a steady slope over larger steps miss it below float32's resolution.

    None where no output has such a slope, as for a step function.
    """
    centre = rounded(values, np.float32)
    # Each element moves by a different share. Else a normalisation, which ignores its input's scale, would not change.
    direction = centre * np.cos(np.arange(centre.size) * 2.4).reshape(centre.shape)

    def slope(step: float) -> Array:
        return np.asarray((response(centre + step * direction) - response(centre - step * direction)) / (2 * step))

    coarse = slope(_COARSE)
    steady = (abs(slope(_MIDDLE) - coarse) < 0.05 * abs(coarse)) & (abs(coarse) > 0.02 * abs(response(centre)))
    if not steady.any():
        return None
    return bool((abs(slope(_FINE) - coarse) > 0.1 * abs(coarse))[steady].mean() > 0.75)
