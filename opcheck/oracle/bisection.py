"""Finds the coordinate of a large input at which a kernel's gradient is most in doubt."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opcheck.core.arrays import Array, everywhere
from opcheck.oracle.gradients import REFERENCE_NOISE


def bisected(moved: Callable[[Array], Array], upstream: Array, steps: Array, got: Array, may_be_linear: bool) -> int:
    """Bisects to one coordinate, each time keeping the half where `got` predicts the effect of a random move worse.

    `moved` gives the flat outputs after a move.
    """
    rng, is_finite, weights = np.random.default_rng(got.size), np.isfinite(got), upstream.conj()
    signs = [np.copysign(1, rng.random(got.size) - 0.5) for _ in range(2 if np.iscomplexobj(got) else 1)]
    direction = (signs[0] + 1j * signs[1] if signs[1:] else signs[0]) * steps * is_finite
    predicted = (np.where(is_finite, got, 0).conj() * direction).real
    ahead, behind = moved(direction), moved(-direction)
    centre = None
    if may_be_linear:  # then one side of each move is enough
        level = moved(np.zeros_like(direction))
        noise = 4 * REFERENCE_NOISE * abs(level).max(initial=0)
        centre = level if everywhere(abs((ahead - level) + (behind - level)) <= noise) else None

    def residual(rise: Array, start: int, stop: int) -> Any:
        total = (terms := (weights * rise).real).sum()
        return (total if total == total else np.nansum(terms)) - predicted[start:stop].sum()

    start, stop = 0, got.size
    whole = residual((ahead - behind) / 2, start, stop)
    while stop - start > 1:
        middle, move = (start + stop) // 2, np.zeros_like(direction)
        move[start:middle] = direction[start:middle]
        left = residual((moved(move) - moved(-move)) / 2 if centre is None else moved(move) - centre, start, middle)
        if abs(left) >= abs(whole - left):
            stop, whole = middle, left
        else:
            start, whole = middle, whole - left
    return start
