"""The gradient of an op that only moves or picks elements, from two calls of its reference whatever its size.

Each input is nudged by an amount of its own, and so can be recognised among the outputs.
"""

import numpy as np

from opcheck.core.arrays import Array, everywhere
from opcheck.oracle.gradients import GradientOracle, Partials

_NUDGE = 2.0**-26  # relative: far above the rounding of a float64, and far below a difference step
_SIZES = 2.0**-900, 2.0**1000


def traced(oracle: GradientOracle, key: str) -> Partials | None:
    """For every element of an input. None unless the same elements are picked on both sides, as they are off a kink."""
    base = oracle.evaluation.inputs[key]
    flat, sizes = base.ravel(), abs(base.ravel())
    least = sizes.min(where=sizes > 0, initial=1)
    if least < _SIZES[0] or sizes.max() > _SIZES[1] or flat.size > 2**22:
        return None
    nudges = np.maximum(sizes, least) * ((1 + np.arange(flat.size) / flat.size) * _NUDGE)
    if flat.dtype.kind == "c":
        if oracle.centre.dtype.kind != "c":
            return None  # only a part of each element arrives
        nudges = nudges * (1 + 0.5j)
    ahead = flat + nudges
    outputs = oracle.flat_outputs({key: ahead.reshape(base.shape)})
    taken = np.flatnonzero(outputs != oracle.centre)
    if (sources := _positions(outputs[taken], ahead)) is None or not everywhere(flat[sources] == oracle.centre[taken]):
        return None
    behind, foreseen = flat - nudges, oracle.centre.copy()
    foreseen[taken] = behind[sources]
    if not everywhere(oracle.flat_outputs({key: behind.reshape(base.shape)}) == foreseen):
        return None
    upstream, zero = oracle.flat_upstream[taken], np.zeros(flat.size)
    value = np.bincount(sources, upstream.real, flat.size)
    value = value + 1j * np.bincount(sources, upstream.imag, flat.size) if flat.dtype.kind == "c" else value
    norm1, squares = (np.bincount(sources, abs(upstream) ** power, flat.size) for power in (1, 2))
    return Partials(value, zero, zero, norm1, np.sqrt(squares), zero, np.ones(flat.size, bool))


def _positions(members: Array, values: Array) -> Array | None:
    """Where each member stands among the values, if it stands there exactly once."""
    order = np.argsort(values)
    ordered = values[order]
    places = np.minimum(np.searchsorted(ordered, members), values.size - 1)
    is_unique = everywhere(ordered[1:] != ordered[:-1])
    return order[places] if is_unique and everywhere(ordered[places] == members) else None
