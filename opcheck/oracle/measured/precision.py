"""Finds a reference that is given float64 and works in less."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import Array
from opcheck.core.errors import OutsideDomainError, UsageError
from opcheck.oracle.measured.reference import widened
from opcheck.spec.example import Example
from opcheck.spec.loaded_example import Arrays, Attrs, LoadedExample

Run = Callable[[Mapping[str, Array]], list[Array]]
# Relative steps that 16 bits resolve, that float32 resolves well and barely, and that only float64 does.
_COARSE, _MIDDLE, _FINE, _FINEST = 2.0**-5, 2.0**-15, 2.0**-22, 2.0**-32


def with_precision(loaded: LoadedExample, inputs: Arrays, attrs: Attrs) -> Example:
    """torch's casts can be seen, and undone. Those of NumPy show only in the results."""
    example, wide = loaded.example, {key: widened(array) for key, array in inputs.items()}
    if example.framework != "torch":
        return replace(example, inner_precision=_from_slopes(lambda given: loaded.results(given, attrs), wide))
    from opcheck.core.aten_modes import Meter

    meter, is_refused = Meter(), False
    try:
        loaded.results(wide, attrs, meter)
    except OutsideDomainError:
        is_refused = True
    seen = {str(dtype).removeprefix("torch.") for dtype in meter.result_dtypes}
    inner = "float16" if seen & set(dtypes.HALVES) else "float32" if "float32" in seen else None
    may_widen = example.dtype in dtypes.FLOATS and example.dtype != "float64"
    loaded.example = replace(
        example, inner_precision=inner, needs_widening=may_widen and bool(is_refused or inner or example.is_random)
    )
    if is_refused:
        try:
            loaded.results(wide, attrs)
        except OutsideDomainError as error:
            raise UsageError(f"the reference must also run in float64, and there it fails: {error}") from None
    return loaded.example


def _from_slopes(run: Run, inputs: Mapping[str, Array]) -> str | None:
    """None if float64 is kept. float16 also stands for bfloat16."""
    # All elements grow, so that sums change too, and unevenly, so that a scale-invariant op changes.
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
        # Neither small step moves a 16-bit intermediate, so only a comparison with the large steps reveals one.
        return "float16" if not agree(finest, coarse, 0.2) and agree(slope(_COARSE / 2), coarse, 0.1) else None
    return "float32" if agree(slope(_MIDDLE), slope(2 * _MIDDLE), 0.1) else "float16"
