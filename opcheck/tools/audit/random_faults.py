"""The faults that are planted in random ops. Each changes the uniform numbers from which the reference draws."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from opcheck.cases.case import call_of
from opcheck.core.arrays import Array
from opcheck.tools.audit.faults import Arrays, Call, PlantedFault


def _drawing_from(change: Callable[[Array], Array], call: Call) -> Arrays:
    shape = call_of(call.spec, call.case).output_shapes()[call.spec.outputs[0].name]
    uniforms = np.asarray(np.random.default_rng(call.case.seed).random(shape))
    return call.right(replace(call.case, uniforms=np.asarray(change(uniforms))))


def _with_seed(change: Callable[[int], int], call: Call) -> Arrays:
    return call.right(replace(call.case, seed=change(call.case.seed)))


def _periodic(period: int, uniforms: Array) -> Array:
    return np.resize(uniforms.ravel()[:period], uniforms.shape)


def _first_row(uniforms: Array) -> Array:
    return np.broadcast_to(uniforms[:1], uniforms.shape) if uniforms.ndim > 1 else uniforms


RANDOM_FAULTS = (
    PlantedFault("a seed that never advances", "forward", partial(_with_seed, lambda _: 0)),
    PlantedFault("one stream for all rows", "forward", partial(_drawing_from, _first_row)),
    PlantedFault("one stream for all blocks", "forward", partial(_drawing_from, partial(_periodic, 1024))),
    # The chance of falling under a quantile is off by up to 0.02.
    PlantedFault("draws 2% off", "forward", partial(_drawing_from, lambda uniforms: uniforms**1.056)),
    PlantedFault("a backward that draws anew", "grad", partial(_with_seed, lambda seed: seed + 1)),
)
