"""How large the terms of a sum are. The reference only shows their total, in which they may cancel."""

import contextlib
import itertools
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from opcheck.core.arrays import Array, everywhere
from opcheck.core.errors import InternalError
from opcheck.oracle.evaluation import SLOW_IN_LONGDOUBLE, Evaluation, as_doubles

_DRAWS = 8
_MOST_PATTERNS = 32


class Terms(NamedTuple):
    total: Any  # of their sizes
    typical: Any  # about twice their 2-norm


def on_sizes(evaluation: Evaluation, key: str, sizes: dict[str, Array]) -> Any:
    """The op applied to the sizes of its inputs. If it only multiplies and adds, no order of summation meets more."""
    inputs = evaluation.inputs | sizes
    doubles = as_doubles(inputs) if evaluation.case.size > SLOW_IN_LONGDOUBLE else None
    if doubles and everywhere(np.isfinite(quick := evaluation.run(doubles)[key])):
        return quick  # a budget needs few digits
    return evaluation.run(inputs)[key]


def _alternating(shape: tuple[int, ...], length: int) -> Any:
    """Signs that alternate along each axis of this length."""
    positions = (index for index, own in zip(np.indices(shape, sparse=True), shape, strict=True) if own == length)
    return 1 - 2 * (sum(positions) % 2)


def under_other_signs(evaluation: Evaluation, key: str, sizes: dict[str, Array], total: Any) -> Terms | None:
    """For an op that subtracts on the way, as x @ (w - zero) does. None if no choice of signs exceeds `total`.

    Negating whole inputs turns a difference between two of them into a sum, and signs that alternate along an axis
    do that for a difference of neighbours. Random signs show a part of any other difference within one input.
    """
    rng = np.random.default_rng(0)

    def applied(signs: dict[str, Any]) -> Any:
        # A reference need not take inputs outside its spec's ranges.
        with contextlib.suppress(InternalError):
            result = abs(on_sizes(evaluation, key, {name: np.asarray(v * signs[name]) for name, v in sizes.items()}))
            return np.where(np.isfinite(result), result, 0)
        return 0

    def drawn(count: int, draw: Callable[[tuple[int, ...]], Array]) -> Any:
        return reduce(np.fmax, (applied({name: draw(v.shape) for name, v in sizes.items()}) for _ in range(count)))

    patterns = itertools.islice(itertools.product((1, -1), repeat=len(sizes)), 1, _MOST_PATTERNS)
    largest = reduce(np.fmax, (applied(dict(zip(sizes, one, strict=True))) for one in patterns), total)
    for length in {length for array in sizes.values() for length in array.shape if length > 1}:
        largest = np.fmax(largest, applied({name: _alternating(v.shape, length) for name, v in sizes.items()}))
    typical = drawn(_DRAWS, lambda shape: rng.choice((1, -1), shape))
    if not np.any(np.fmax(largest, typical) > total * (1 + 2.0**-20)):
        return None
    # Equal values cancel under half of all signs, and under no other factors. These have about the same variance.
    typical = np.fmax(typical, drawn(2 * _DRAWS, lambda shape: rng.uniform(-1.5, 1.5, shape)))
    return Terms(np.fmax(largest, typical), typical)
