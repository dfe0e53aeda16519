"""Where the draws of a random op lie in the distribution that its spec declares."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name
from opcheck.core.errors import UsageError
from opcheck.oracle.evaluation import Evaluation

_FLOAT32_SLACK = 2.0**-22  # a uniform number of 23 bits is compared with a rounded probability
_UNDER_ONE = 1 - 2.0**-53


class Steps(NamedTuple):
    """For each draw, by call and element, given the elements before it. NaN marks one that cannot be drawn."""

    below: Array  # the chance of a smaller outcome
    through: Array  # and of one that is no larger
    slack: Array  # how far rounding may move these in a right kernel


def widened_draws(samples: Mapping[str, Array]) -> dict[str, Array]:
    return {key: v.astype(np.float64) if dtype_name(v) in dtypes.FLOATS else v for key, v in samples.items()}


def steps_of(evaluation: Evaluation, samples: Mapping[str, Array]) -> list[Steps]:
    """One for each `cdf` of the spec. `samples` has the outputs of all calls, along a new first axis."""
    spec, draws, views = evaluation.spec, widened_draws(samples), []
    assert spec.definition.distribution is not None
    key = spec.outputs[0].name
    for rule in spec.definition.distribution.cdfs:
        parts = evaluation.value_of(rule, key, draws)
        try:
            if not isinstance(parts, tuple) or len(parts) not in (2, 3):
                raise ValueError
            spread = [
                np.broadcast_to(np.asarray(one, np.float64), draws[key].shape) for one in (*parts, _FLOAT32_SLACK)
            ]
        except ValueError:
            wanted = (
                f"(below, through) or (below, through, slack), each of which broadcasts to {list(draws[key].shape)}"
            )
            raise UsageError(f"{rule.origin}: `{rule}` must return {wanted}: calls, then the shape of {key}") from None
        views.append(Steps(*spread[:3]))
    return views


def uniforms_within(steps: Steps) -> Array:
    """Numbers from which the reference draws what the kernel's first call did."""
    return np.asarray(np.minimum((steps.below[0] + steps.through[0]) / 2, _UNDER_ONE))
