"""Resizing, over any number of axes: by the nearest element, or by a linear or cubic filter."""

import itertools
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from opcheck.reference import taps
from opcheck.reference.taps import Array, Filter, Ints, Taps, Violations, Weighing

Floats = tuple[float, ...]


class _Axis(NamedTuple):
    length: int
    size: int
    scale: float | None
    mode: str

    @property
    def line(self) -> tuple[Any, Any, float]:
        """Output i lies at (i + half) * top / bottom - half."""
        if self.mode == "align_corners":
            return self.length - 1 if self.size > 1 else 0, max(self.size - 1, 1), 0
        if self.mode == "pytorch_half_pixel" and self.size == 1:
            return 0, 1, 0
        half = 0 if self.mode == "asymmetric" else 0.5
        return (1, self.scale, half) if self.scale else (self.length, self.size, half)

    def coordinates(self, kind: Any) -> Any:
        top, bottom, half = self.line
        places = (np.arange(self.size, dtype=kind) + half) * top / bottom - half
        if self.mode == "half_pixel_symmetric":
            places += (self.length - kind(self.size) * top / bottom) / 2
        return places

    def slack(self, coordinates: Array, eps: float) -> Any:
        """Four roundings: the ratio, its reciprocal, the product and the shift. A centred output adds the length's."""
        return 2 * eps * (abs(coordinates) + 1 + self.length * (self.mode == "half_pixel_symmetric"))


def _axes(x: Array, size: Ints, scale: Floats, align_corners: bool, coordinate_mode: str) -> list[_Axis]:
    mode, scale = ("align_corners", ()) if align_corners else (coordinate_mode, scale)
    return [_Axis(*one, mode) for one in zip(x.shape[2:], size, scale or [None] * len(size), strict=True)]


def _rounded(coordinates: Array, axis: _Axis, mode: str) -> Any:
    shift = {"round_prefer_floor": -0.5, "round_prefer_ceil": 0.5}.get(mode, 0)
    whole = (np.ceil if mode in ("ceil", "round_prefer_floor") else np.floor)(coordinates + shift)
    return np.clip(whole, 0, axis.length - 1).astype(np.intp)


@lru_cache(maxsize=8)
def _nearest(axis: _Axis, mode: str) -> Any:
    return _rounded(axis.coordinates(np.longdouble), axis, mode)


@lru_cache(maxsize=8)
def _choices(axis: _Axis, mode: str) -> list[Array]:
    """The lowest and the highest right index for each output, if those differ anywhere."""
    top, bottom, half = axis.line
    exact = axis.coordinates(np.longdouble)
    slack = axis.slack(exact, 2.0**-23)
    with np.errstate(divide="ignore", invalid="ignore"):
        readings = [exact, *taps.rounded_products(np.arange(axis.size) + half, top, bottom, -half)]
    if axis.mode == "half_pixel_symmetric":
        is_exact = np.log2(top / bottom) % 1 == 0
        readings = [exact + side * slack * (not is_exact) for side in (-1, 1)]
    else:  # only a coordinate of few bits, such as one right on a boundary, can be computed exactly
        readings += [exact + side * slack * (2 * exact % 1 != 0) for side in (-1, 1)]
    indices = [_rounded(one, axis, mode) for one in readings]
    low, high = np.min(indices, axis=0), np.max(indices, axis=0)
    return [low] if np.array_equal(low, high) else [low, high]


def _picked(x: Array, by_axis: Any) -> Array:
    for axis, indices in enumerate(by_axis, 2):
        x = x.take(indices, axis)
    return x


def nearest(x: Array, size: Ints, scale: Floats, align_corners: bool, coordinate_mode: str, nearest_mode: str) -> Array:
    return _picked(x, [_nearest(one, nearest_mode) for one in _axes(x, size, scale, align_corners, coordinate_mode)])


def _nearest_answers(x: Array, axes: list[_Axis], mode: str) -> Iterator[Array]:
    return (_picked(x, one) for one in itertools.product(*(_choices(axis, mode) for axis in axes)))


def at_a_boundary(
    x: Array, size: Ints, scale: Floats, align_corners: bool, coordinate_mode: str, nearest_mode: str
) -> Any:
    """Where the rounding of a coordinate decides between two elements."""
    return taps.disputed(_nearest_answers(x, _axes(x, size, scale, align_corners, coordinate_mode), nearest_mode))


def verify_nearest(
    x: Array, size: Ints, scale: Floats, align_corners: bool, coordinate_mode: str, nearest_mode: str, out: Array
) -> Violations:
    answers = _nearest_answers(x, _axes(x, size, scale, align_corners, coordinate_mode), nearest_mode)
    return taps.none_of(answers, out, "is on neither side of the boundary at which its coordinate lies")


class _Resizing(NamedTuple):
    axes: tuple[_Axis, ...]
    a: float | None
    antialias: bool
    exclude_outside: bool

    def __call__(self, x: Array, weighing: Weighing = "weights", eps: float = 0, axis: int = -1, side: int = 0) -> Any:
        """The coordinates along `axis` are moved to one `side` by their slack."""
        by_axis = [_taps(self, n, x.dtype.type, weighing, eps, side * (n == axis)) for n in range(len(self.axes))]
        return taps.along_axes(x, by_axis)

    def filter(self, axis: _Axis, kind: Any) -> Filter:
        ratio = 1 / kind(axis.scale) if axis.scale else kind(axis.length) / axis.size
        return Filter(self.a, max(ratio, 1) if self.antialias else 1)


@lru_cache(maxsize=32)
def _taps(resizing: _Resizing, number: int, kind: Any, weighing: Weighing, eps: float, side: int) -> Any:
    axis = resizing.axes[number]
    filter, coordinates = resizing.filter(axis, kind), axis.coordinates(kind)
    slack = axis.slack(coordinates, eps)
    coordinates = coordinates + side * slack
    if filter == Filter():
        coordinates = np.clip(coordinates, 0, axis.length - 1)
    edges = taps.without_outside if resizing.exclude_outside else taps.repeating_edges
    # What is left out may still be read at the edge, with the weight 0.
    found = (taps.repeating_edges if weighing == "reach" else edges)(
        filter.taps(coordinates, weighing, slack), axis.length
    )
    if weighing == "solid" or (weighing == "reach" and resizing.a is None):
        return found
    total = edges(filter.taps(coordinates), axis.length).weights.sum(-1, keepdims=True)
    return Taps(found.indices, found.weights / (total if weighing == "weights" else abs(total)))


def _resizing(
    x: Array,
    size: Ints,
    scale: Floats,
    align_corners: bool,
    coordinate_mode: str,
    antialias: bool,
    exclude_outside: bool,
    cubic_coeff_a: float | None = None,
) -> _Resizing:
    axes = tuple(_axes(x, size, scale, align_corners, coordinate_mode))
    return _Resizing(axes, cubic_coeff_a, antialias, exclude_outside)


def filtered(
    x: Array,
    size: Ints,
    scale: Floats,
    align_corners: bool,
    coordinate_mode: str,
    antialias: bool,
    exclude_outside: bool,
    cubic_coeff_a: float | None = None,
) -> Any:
    return _resizing(x, size, scale, align_corners, coordinate_mode, antialias, exclude_outside, cubic_coeff_a)(x)


def _sizes(x: Array, attrs: dict[str, Any]) -> Any:
    return _resizing(x, **attrs)(abs(taps.finite(x)), "sizes")


def scale(x: Array, eps: float, smallest_normal: float, **attrs: Any) -> Any:
    """The terms, and the rounding of the coordinates. A cubic weight is a sum of terms near 1, however small it is."""
    resize, values = _resizing(x, **attrs), taps.finite(x)
    total = _sizes(x, attrs) + smallest_normal
    if resize.a is not None:
        total = total + resize(abs(values), "reach", eps) / 2
    moves = taps.drift(lambda axis, side: resize(values, "weights", eps, axis, side), resize(values), x.ndim - 2, eps)
    return total + moves


def partial_sums(x: Array, narrowing: float, **attrs: Any) -> Any:
    """A cubic pass along one axis overshoots, however small a weight the next one gives it."""
    resize = _resizing(x, **attrs)
    return resize(abs(taps.finite(x)), "sizes" if resize.a is None else "reach") * narrowing


def stored(x: Array, **attrs: Any) -> Any:
    """For each axis, the fraction of the coordinate, and either the weights or the result of that pass."""
    resize, values, step = _resizing(x, **attrs), taps.finite(x), 2.0**-32
    total, centre = len(resize.axes) * _sizes(x, attrs), resize(values)
    for number, axis in enumerate(resize.axes):
        coordinates = axis.coordinates(x.dtype.type).reshape(-1, *[1] * (len(resize.axes) - 1 - number))
        slopes = abs(resize(values, "weights", step, number, 1) - centre) / axis.slack(coordinates, step)
        total = total + slopes * (coordinates % 1)
    return total


def unjudged(x: Array, eps: float, **attrs: Any) -> Any:
    resize = _resizing(x, **attrs)
    return taps.undecided(x, lambda marks, how: resize(marks, how, min(eps, 2.0**-23)), resize.a is not None)
