"""Sampling at the points of a grid, whose coordinates run from -1 to 1 and list the last axis first."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from opcheck.reference import taps
from opcheck.reference.taps import Array, Filter, Ints, Taps, Violations, Weighing

_SINGLE = 2.0**-23  # no kernel needs coarser coordinates


class _Sampling:
    """Coordinates are [batch, point], in elements, for each axis of x."""

    def __init__(self, x: Array, grid: Array, mode: str, padding_mode: str, align_corners: bool) -> None:
        self._mode, self._padding, self._aligned = mode, padding_mode, align_corners
        self.lengths, self._shape = x.shape[2:], grid.shape[1:-1]
        points = taps.finite(grid).reshape(len(grid), math.prod(self._shape), grid.shape[-1])
        self._given = list(np.moveaxis(points, -1, 0)[::-1])
        self.coordinates = [
            (own * (length - align_corners) + length - 1) / 2
            for own, length in zip(self._given, self.lengths, strict=True)
        ]

    def slacks(self, eps: float) -> list[Array]:
        """Three roundings on the way from -1 to the point, and one of a reflection."""
        return [eps * ((abs(own) + 1) * length + 1) for own, length in zip(self._given, self.lengths, strict=True)]

    def shaped(self, values: Array) -> Array:
        return values.reshape(*values.shape[:2], *self._shape)

    def _reflected(self, places: Array, length: int) -> Any:
        """About the centres of the outer elements if the corners are aligned, and else about their edges."""
        low, span = (0, length - 1) if self._aligned else (-0.5, length)
        return low + span - abs((places - low) % (2 * span) - span) if span else np.zeros_like(places)

    def _folded(self, coordinates: Array, length: int) -> Any:
        """A cubic filter reads past the edge, so there the padding applies to each tap."""
        if self._padding == "reflection":
            coordinates = self._reflected(coordinates, length)
        margin = 4 if self._padding == "zeros" or self._mode == "bicubic" else 0
        return np.minimum(np.maximum(coordinates, -margin), length - 1 + margin)

    def _taps(self, coordinates: Array, length: int, weighing: Weighing, slack: Any) -> Any:
        coordinates = self._folded(coordinates, length)
        if self._mode == "nearest":
            found = Taps(np.rint(coordinates).astype(np.intp)[..., None], np.ones_like(coordinates)[..., None])
        else:
            found = Filter(-0.75 if self._mode == "bicubic" else None).taps(coordinates, weighing, slack)
        if self._padding == "reflection":
            return Taps(self._reflected(found.indices, length).astype(np.intp), found.weights)
        return (taps.without_outside if self._padding == "zeros" else taps.repeating_edges)(found, length)

    def __call__(self, x: Array, weighing: Weighing = "weights", eps: float = 0, moves: Any = None) -> Array:
        slacks = self.slacks(eps) if eps else [0] * len(self.lengths)
        axes = zip(self.coordinates, moves or [0] * len(slacks), self.lengths, slacks, strict=True)
        by_axis = [self._taps(own + move, length, weighing, np.minimum(slack, 1)) for own, move, length, slack in axes]
        return self.shaped(taps.at_points(x, by_axis))

    def moved(self, x: Array, eps: float, axis: int, side: int) -> Array:
        return self(x, moves=[slack * side * (n == axis) for n, slack in enumerate(self.slacks(eps))])

    def nearest_answers(self, x: Array) -> Iterator[Array]:
        """A coordinate of few bits is computed exactly, and a tie goes to the even element, unless it is reflected."""
        doubts = []
        for given, own, length, slack in zip(
            self._given, self.coordinates, self.lengths, self.slacks(_SINGLE), strict=True
        ):
            is_exact = (given * 2**10 % 1 == 0) & ((abs(given) + 1) * length < 2**12)
            is_exact &= (self._padding != "reflection") | ((own >= 0) & (own <= length - 1))
            doubt = np.where(is_exact | (abs(own % 1 - 0.5) > slack), 0, np.minimum(slack, 0.5))
            doubts.append((-doubt, doubt) if doubt.any() else (0,))
        return (self(x, moves=moves) for moves in itertools.product(*doubts))

    def lost(self, grid: Array, eps: float, largest: float) -> Any:
        """Points that are not finite, or so far out that their rounding exceeds the elements that they reflect onto."""
        found = ~np.isfinite(grid).all(-1)[:, None]
        for own, slack in zip(self.coordinates, self.slacks(eps), strict=True):
            is_far = slack > 1 / 4 if self._padding == "reflection" else abs(own) > largest / 4
            found = found | self.shaped(is_far[:, None])
        return found


def grid_sample(x: Array, grid: Array, mode: str, padding_mode: str, align_corners: bool) -> Any:
    return _Sampling(x, grid, mode, padding_mode, align_corners)(x)


def _sizes(x: Array, grid: Array, attrs: dict[str, Any]) -> Any:
    return _Sampling(x, grid, **attrs)(abs(taps.finite(x)), "sizes") * (attrs["mode"] != "nearest")


def scale(x: Array, grid: Array, eps: float, smallest_normal: float, **attrs: Any) -> Any:
    """The terms, and the rounding of the coordinates. A cubic weight is a sum of terms near 1, however small it is."""
    if attrs["mode"] == "nearest":
        return 0
    sample, values = _Sampling(x, grid, **attrs), taps.finite(x)
    total = sample(abs(values), "sizes") + smallest_normal
    if attrs["mode"] == "bicubic":
        total = total + sample(abs(values), "reach", eps) / 2
    return total + taps.drift(lambda *move: sample.moved(values, eps, *move), sample(values), x.ndim - 2, eps)


def stored(x: Array, grid: Array, **attrs: Any) -> Any:
    """Each axis's weights, or their product."""
    return (x.ndim - 2) * _sizes(x, grid, attrs)


def partial_sums(x: Array, grid: Array, narrowing: float, **attrs: Any) -> Any:
    """A cubic pass along one axis overshoots, however small a weight the next one gives it."""
    if attrs["mode"] != "bicubic":
        return _sizes(x, grid, attrs) * narrowing
    return _Sampling(x, grid, **attrs)(abs(taps.finite(x)), "reach") * narrowing


def unjudged(x: Array, grid: Array, eps: float, largest: float, narrowing: float, **attrs: Any) -> Any:
    sample, eps = _Sampling(x, grid, **attrs), min(eps, _SINGLE)
    lost = sample.lost(grid, eps, largest / narrowing)
    if attrs["mode"] == "nearest":
        return sample.lost(grid, _SINGLE, largest / narrowing) | taps.disputed(sample.nearest_answers(x))
    return lost | taps.undecided(x, lambda marks, how: sample(marks, how, eps), attrs["mode"] == "bicubic")


def verify_grid_sample(
    x: Array, grid: Array, mode: str, padding_mode: str, align_corners: bool, out: Array
) -> Violations:
    if mode == "nearest":
        sample = _Sampling(x, grid, mode, padding_mode, align_corners)
        judged = ~sample.lost(grid, _SINGLE, float(np.finfo(np.float32).max))
        yield from taps.none_of(sample.nearest_answers(x), out, "is neither of the two nearest elements", judged)


def at_a_knot(x: Array, grid: Array, eps: float, order: int, **attrs: Any) -> bool:
    """At an element the slope of a linear filter jumps, and so does the curvature of a cubic one."""
    if attrs["mode"] == "bicubic" and order == 1:
        return False
    sample = _Sampling(x, grid, **attrs)
    knot, step = 0.5 * (attrs["mode"] == "nearest"), 2.0 ** (-18 if order == 1 else -11)
    for own, length, near in zip(sample.coordinates, sample.lengths, sample.slacks(step), strict=True):
        matters = (attrs["padding_mode"] == "reflection") | ((own > -2 - near) & (own < length + 1 + near))
        if (matters & (abs(own - knot - np.rint(own - knot)) <= near)).any():
            return True
    return False


def slope_terms(x: Array, grid: Array, eps: float, **attrs: Any) -> Any:
    """A slope is a difference of neighbours, whose weights have the rounding of the other coordinates."""
    sample = _Sampling(x, grid, **attrs)
    near = sample(abs(x), "reach", eps).sum(1) * (4 + sample.shaped(np.sum(sample.slacks(1), 0)[:, None])[:, 0])
    factor = {"nearest": 0, "bilinear": 1 / 2, "bicubic": 2}[attrs["mode"]]
    return near[..., None] * np.array(sample.lengths[::-1]) * factor


def usual_points(rng: np.random.Generator, x: Array, grid: Array, align_corners: bool) -> Array:
    """Mostly in and around the image, and at times on its elements and midway between them. Or as they were drawn."""
    lengths, kind = np.array(x.shape[:1:-1]), rng.random()
    points = rng.uniform(-1.25, 1.25, grid.shape)
    if kind < 0.15:
        halves = rng.integers(-3, 2 * lengths + 2, grid.shape)
        points = (halves + 1 - lengths) / np.maximum(lengths - align_corners, 1)
    if kind < 0.6:
        return points
    drawn = grid.astype(np.float64)
    return np.where((abs(drawn) < 8) & (abs(drawn) > 1) & (kind < 0.85), points, drawn)


def _base(lengths: Ints, align_corners: bool, kind: Any) -> Array:
    """[*lengths, the coordinates and a 1]."""
    lines = [(2 * np.arange(n, dtype=kind) + 1 - n) / (n - align_corners) for n in lengths]
    return np.stack([*np.meshgrid(*lines, indexing="ij")[::-1], np.ones(lengths, kind)], -1)


def affine_grid(theta: Array, output_shape: Ints, align_corners: bool) -> Any:
    return np.einsum("...j,nij->n...i", _base(output_shape[2:], align_corners, theta.dtype), theta)


def _by_point(values: Array) -> Array:
    return values.reshape(len(values), *[1] * values.shape[1], values.shape[1])


def affine_scale(theta: Array, smallest_normal: float) -> Any:
    """A point of the base grid is stepped to from -1, so it has the rounding of 1 however near 0 it lies."""
    return _by_point(abs(taps.finite(theta)).sum(-1)) + smallest_normal


def affine_partial_sums(theta: Array, narrowing: float) -> Any:
    return affine_scale(theta, 0) * narrowing


def affine_stored(theta: Array, output_shape: Ints, align_corners: bool) -> Any:
    """The base grid."""
    base = abs(_base(output_shape[2:], align_corners, theta.dtype))
    return np.einsum("...j,nij->n...i", base[..., :-1], abs(taps.finite(theta))[..., :-1])


def affine_unjudged(theta: Array) -> Any:
    """An infinite factor meets a point of the base grid that may be 0, or just beside it."""
    return _by_point(np.isinf(theta[..., :-1]).any(-1))
