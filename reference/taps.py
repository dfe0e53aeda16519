"""What resampling ops share: the elements near a coordinate, their weights, and what its rounding can do.

A coordinate counts elements, so that 1.5 lies midway between the second and the third. Right kernels compute it in
float32, or in float64 for such data, and miss it by a few roundings of its size. `slack` is a bound on that distance.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = tuple[int, ...]
Violations = Iterator[tuple[str, Array, str]]
# The filter's weights; their sizes; 1 for each element that a right kernel may read; 1 where no rounding makes them 0.
Weighing = Literal["weights", "sizes", "reach", "solid"]
ALLOWANCE = 16  # a budget is this many epsilons of a spec's `scale`


class Taps(NamedTuple):
    """Each is [*coordinates, tap]."""

    indices: Array
    weights: Array


class Filter(NamedTuple):
    """The triangle, or with `a` Keys's cubic. Against aliasing it is stretched over more elements."""

    a: float | None = None
    stretch: Any = 1

    def __call__(self, distances: Array) -> Any:
        if (a := self.a) is None:
            return np.maximum(1 - distances, 0)
        near = (distances - 1) * ((a + 2) * distances * distances - distances - 1)
        return np.where(distances < 1, near, a * (distances - 1) * np.minimum(distances - 2, 0) ** 2)

    def taps(self, coordinates: Array, weighing: Weighing = "weights", slack: Any = 0) -> Taps:
        """The indices may lie outside the axis."""
        radius, slack = (1 if self.a is None else 2) * self.stretch, np.expand_dims(slack, -1)
        half = math.ceil(radius) + (weighing == "reach")
        indices = np.floor(coordinates).astype(np.intp)[..., None] + np.arange(1 - half, 1 + half)
        distances = abs(indices - coordinates[..., None])
        if weighing == "reach":
            return Taps(indices, (distances <= radius + slack).astype(coordinates.dtype))
        weights = self(distances / self.stretch)
        if weighing == "solid":
            return Taps(indices, (abs(weights) > 4 * slack).astype(coordinates.dtype))
        return Taps(indices, abs(weights) if weighing == "sizes" else weights)


def repeating_edges(taps: Taps, length: int) -> Taps:
    return Taps(np.minimum(np.maximum(taps.indices, 0), length - 1), taps.weights)


def without_outside(taps: Taps, length: int) -> Taps:
    inside = repeating_edges(taps, length).indices
    return Taps(inside, taps.weights * (inside == taps.indices))


def along_axes(x: Array, by_axis: Sequence[Taps]) -> Array:
    """Resamples the last axes in turn. An element of weight 0 is not read."""
    for axis, (indices, weights) in zip(range(-len(by_axis), 0), by_axis, strict=True):
        # The taps go first, since NumPy is slow to sum a short last axis.
        weights = np.ascontiguousarray(weights.T).reshape(*weights.T.shape, *[1] * (-1 - axis))
        x = (np.where(weights == 0, 0, x.take(indices.T, axis)) * weights).sum(axis - 1)
    return x


def at_points(x: Array, by_axis: Sequence[Taps]) -> Any:
    """From x [batch, channel, *lengths] and taps [batch, point, tap] to [batch, channel, point]."""
    places, weights = by_axis[0]
    for (indices, own), length in zip(by_axis[1:], x.shape[3:], strict=True):
        shape = (*indices.shape[:2], places.shape[2] * indices.shape[2])
        places = (places[..., None] * length + indices[:, :, None]).reshape(shape)
        weights = (weights[..., None] * own[:, :, None]).reshape(shape)
    images = x.reshape(*x.shape[:2], math.prod(x.shape[2:]))
    near = images[np.arange(len(x))[:, None, None], :, places]
    return np.einsum("nptc,npt->ncp", np.where(weights[..., None] == 0, 0, near), weights)


def finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0)


def drift(moved: Callable[[int, int], Array], centre: Array, axes: int, eps: float) -> Any:
    """As a part of a `scale`: how the result changes if each coordinate in turn moves by its slack, up and down.

    Where the image is smooth this is small, however long it is.
    """
    moves = itertools.product(range(axes), (1, -1))
    return sum(abs(moved(axis, side) - centre) for axis, side in moves) / (ALLOWANCE * eps)


def undecided(x: Array, resample: Callable[[Array, Weighing], Array], has_negative_weights: bool = False) -> Any:
    """Where a value that is not finite may be skipped, or multiplied by a weight of 0. A NaN with weight must come out.

    Weights of both signs may also meet on one infinite element at an edge, and be added before or after.
    """
    special = ~np.isfinite(x)
    if not special.any():
        return np.False_
    counted = 0 if has_negative_weights else resample(special.astype(np.float64), "solid")
    has_nan = resample(np.isnan(x).astype(np.float64), "solid") > 0
    return (resample(special.astype(np.float64), "reach") > counted) & ~has_nan


def rounded_products(counts: Any, top: Any, bottom: Any, shift: float = 0) -> Iterator[Array]:
    """counts * top / bottom + shift, in each order of steps that is open to a kernel, in float32 and in float64."""
    kind: Any
    for kind in (np.float32, np.float64):
        count, over, under, added = (np.asarray(one, kind) for one in (counts, top, bottom, shift))
        # A compiler multiplies by the reciprocal of a constant. That is no excuse where the ratio needs no rounding.
        is_rounded = (over / under).astype(np.longdouble) * under != over
        ratios = over / under, 1 / (under / over), np.where(is_rounded, over * (1 / under), over / under)
        products = [count * ratio for ratio in ratios]
        products += count / (under / over), count * over / under
        products.append(np.where(is_rounded, count * over * (1 / under), products[0]))
        yield from (product + added for product in products)
        yield from ((count.astype(np.longdouble) * ratio + shift).astype(kind) for ratio in ratios)  # fused


def _is_same(one: Array, other: Array) -> Any:
    return (one == other) | ((one != one) & (other != other))


def disputed(answers: Iterable[Array]) -> Any:
    """Where the right answers are not all the same."""
    first, *others = answers
    found = np.zeros(first.shape, bool)
    for other in others:
        found |= ~_is_same(first, other) | ((first == 0) & (np.signbit(first) != np.signbit(other)))
    return found


def none_of(answers: Iterable[Array], out: Array, cause: str, judged: Any = True) -> Violations:
    """For `verify`. Where there is one right answer, the plain comparison has judged it."""
    first, *others = answers
    if others:
        matches = np.any([_is_same(out, one) for one in (first, *others)], axis=0)
        yield "out", disputed([first, *others]) & ~matches & judged, cause
