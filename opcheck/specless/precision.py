"""Finds a reference that is given float64 and works in less, from how its outputs follow small changes."""

from collections.abc import Callable, Mapping

import numpy as np

from opcheck.arrays import Array
from opcheck.specless.reference import widened

Run = Callable[[Mapping[str, Array]], list[Array]]
# Relative steps that 16 bits resolve, that float32 resolves well and barely, and that only float64 does.
_COARSE, _MIDDLE, _FINE, _FINEST = 2.0**-5, 2.0**-15, 2.0**-22, 2.0**-32


def inner_precision(run: Run, inputs: Mapping[str, Array]) -> str | None:
    """None if float64 is kept. float16 also stands for bfloat16."""
    # All one way, so that sums move too; uneven, or an op that ignores its input's scale would not.
    directions = {
        key: array * (1 + np.cos(np.arange(array.size) * 2.4).reshape(array.shape)) / 2
        for key, array in inputs.items()
        if array.dtype.kind in "fc"
    }

    def outputs_at(step: float) -> Array:
        results = run({**inputs, **{key: inputs[key] + step * way for key, way in directions.items()}})
        return np.concatenate([np.zeros(0), *(widened(one).ravel() for one in results if one.dtype.kind not in "biu")])

    def slope(step: float) -> Array:
        return np.asarray((outputs_at(step) - outputs_at(-step)) / (2 * step))

    coarse = slope(_COARSE)
    moves = np.isfinite(coarse) & (coarse != 0)
    if not moves.size or moves.mean() < 0.25:
        return None  # a step function, whose precision nothing shows

    def agree(one: Array, other: Array, share: float) -> bool:
        return bool(np.median((abs(one - other) < share * abs(other))[moves]))

    finest = slope(_FINEST)
    if agree(slope(_FINE), finest, 1e-3):
        # A part in 16 bits stands still under both of these, and shows only beside the large steps.
        return "float16" if not agree(finest, coarse, 0.2) and agree(slope(_COARSE / 2), coarse, 0.1) else None
    return "float32" if agree(slope(_MIDDLE), slope(2 * _MIDDLE), 0.1) else "float16"
