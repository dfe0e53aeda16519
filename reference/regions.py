"""Pooling of boxes (x1, y1, x2, y2), each of which is cut into bins."""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from opcheck.reference import taps
from opcheck.reference.taps import Array, Filter, Taps, Violations, Weighing

_SINGLE = 2.0**-23  # no kernel needs coarser coordinates


class _Side(NamedTuple):
    """One axis of one box."""

    start: Any
    stop: Any
    length: int
    bins: int

    def slack(self, eps: float) -> Any:
        return 4 * eps * (abs(self.start) + abs(self.stop) + 1)

    @property
    def is_exact(self) -> bool:
        """Whether its ends have so few bits that float32 subtracts them without rounding."""
        return all(end * 2**8 % 1 == 0 and abs(end) < 2**14 for end in (self.start, self.stop))


def _sides(x: Array, boxes: Array, pooled_height: int, pooled_width: int, spatial_scale: float) -> list[list[_Side]]:
    return [
        [_Side(y1, y2, x.shape[2], pooled_height), _Side(x1, x2, x.shape[3], pooled_width)]
        for x1, y1, x2, y2 in boxes.astype(np.result_type(boxes, np.float64)) * spatial_scale
    ]


def _extent(side: _Side, aligned: bool) -> Any:
    return side.stop - side.start if aligned else max(side.stop - side.start, type(side.start)(1))


@lru_cache(maxsize=256, typed=True)
def _samples(side: _Side, kind: Any, ratio: int, aligned: bool, weighing: Weighing, eps: float, move: int) -> Any:
    """[bin, tap]. A sample within one element of the image is moved onto it, and one further out is 0."""
    extent, slack = _extent(side, aligned), side.slack(eps)
    count = ratio if ratio > 0 else max(math.ceil(extent / side.bins), 0)
    steps = (np.arange(side.bins * count, dtype=kind) + 0.5) / max(side.bins * count, 1)
    places = side.start - aligned / 2 + steps * extent + move * slack
    margin = {"reach": slack, "solid": -slack}.get(weighing, 0)
    found = taps.repeating_edges(Filter().taps(np.clip(places, 0, side.length - 1), weighing, slack), side.length)
    weights = found.weights * ((places >= -1 - margin) & (places <= side.length + margin))[:, None]
    shape = side.bins, weights.size // side.bins
    return Taps(found.indices.reshape(shape), weights.reshape(shape) / (1 if margin else max(count, 1)))


class _Aligning:
    def __init__(
        self, x: Array, boxes: Array, batch_indices: Array, sampling_ratio: int, aligned: bool, **bins: Any
    ) -> None:
        self.sides, self._images = _sides(x, boxes, **bins), batch_indices
        self._settings = sampling_ratio, aligned
        self._shape = len(boxes), x.shape[1], bins["pooled_height"], bins["pooled_width"]

    def __call__(self, x: Array, weighing: Weighing = "weights", eps: float = 0, axis: int = -1, move: int = 0) -> Any:
        out = np.zeros(self._shape, x.dtype)
        for box, (image, sides) in enumerate(zip(self._images, self.sides, strict=True)):
            rows, columns = (
                _samples(side, x.dtype.type, *self._settings, weighing, eps, move * (n == axis))
                for n, side in enumerate(sides)
            )
            left, right = columns.indices.min(initial=x.shape[3]), columns.indices.max(initial=0)
            out[box] = taps.along_axes(
                x[image, :, :, left : right + 1], [rows, Taps(columns.indices - left, columns[1])]
            )
        return out


def roi_align(
    x: Array,
    boxes: Array,
    batch_indices: Array,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    aligned: bool,
) -> Any:
    bins = {"pooled_height": pooled_height, "pooled_width": pooled_width, "spatial_scale": spatial_scale}
    return _Aligning(x, boxes, batch_indices, sampling_ratio, aligned, **bins)(x)


def align_stored(x: Array, **call: Any) -> Any:
    return 2 * _Aligning(x, **call)(abs(taps.finite(x)))


def align_scale(x: Array, eps: float, smallest_normal: float, **call: Any) -> Any:
    """The terms, and the rounding of the coordinates."""
    pool, values = _Aligning(x, **call), taps.finite(x)
    moves = taps.drift(lambda *move: pool(values, "weights", eps, *move), pool(values), 2, eps)
    return pool(abs(values)) + smallest_normal + moves


def align_sums(x: Array, narrowing: float, **call: Any) -> Any:
    """A bin's samples are added before they are divided."""
    return _Aligning(x, **call)(abs(taps.finite(x)), "reach", _SINGLE) * narrowing


def align_unjudged(x: Array, eps: float, **call: Any) -> Any:
    """Also a box whose bins are so near a whole size that a rounding decides how many samples they get."""
    pool = _Aligning(x, **call)

    def is_in_doubt(side: _Side) -> bool:
        counts = [
            _extent(side._replace(stop=side.stop + way * side.slack(_SINGLE)), call["aligned"]) for way in (1, -1)
        ]
        return not side.is_exact and len({math.ceil(count / side.bins) for count in counts}) > 1

    doubts = np.array([call["sampling_ratio"] <= 0 and any(map(is_in_doubt, sides)) for sides in pool.sides], bool)
    return doubts[:, None, None, None] | taps.undecided(x, lambda marks, how: pool(marks, how, min(eps, _SINGLE)))


def _whole(end: Any) -> int:
    """Halves go away from zero."""
    return int(np.trunc(end + math.copysign(0.5, end)))


@lru_cache(maxsize=256)
def _bins(side: _Side, every_reading: bool) -> list[tuple[tuple[int, int], ...]]:
    """For each way to round, where each bin starts and stops. The exact one is first."""
    found = []
    for kind in (np.longdouble, np.float32) if every_reading else (np.longdouble,):
        start, stop = _whole(np.longdouble(kind(side.start))), _whole(np.longdouble(kind(side.stop)))
        numbers, extent = np.arange(side.bins + 1), max(stop - start + 1, 1)
        readings = [numbers * np.longdouble(extent) / side.bins]
        readings += taps.rounded_products(numbers, extent, side.bins) if every_reading else ()
        for cuts in readings:
            ends = np.clip([np.floor(cuts[:-1]) + start, np.ceil(cuts[1:]) + start], 0, side.length).astype(int)
            found.append(tuple(zip(*ends.tolist(), strict=True)))
    return list(dict.fromkeys(found))


def _largest(image: Array, rows: Any, columns: Any) -> Array:
    out = np.zeros((len(image), len(rows), len(columns)), image.dtype)
    for row, (top, bottom) in enumerate(rows):
        if top < bottom:
            strip = image[:, top:bottom].max(1)
            for column, (left, right) in enumerate(columns):
                out[:, row, column] = strip[:, left:right].max(1) if left < right else 0
    return out


def _pooled(x: Array, boxes: Array, images: Array, bins: tuple[Any, ...], every_reading: bool) -> Iterator[Array]:
    """Each of the right answers. A box with fewer of them than another repeats its last."""
    by_box = [
        [_largest(x[image], *one) for one in itertools.product(*(_bins(side, every_reading) for side in sides))]
        for image, sides in zip(images, _sides(x, boxes, *bins), strict=True)
    ]
    for turn in range(max(map(len, by_box), default=1)):
        chosen = [answers[min(turn, len(answers) - 1)] for answers in by_box]
        yield np.array(chosen, x.dtype).reshape(len(boxes), x.shape[1], *bins[:2])


def roi_pool(
    x: Array, boxes: Array, batch_indices: Array, pooled_height: int, pooled_width: int, spatial_scale: float
) -> Array:
    return next(_pooled(x, boxes, batch_indices, (pooled_height, pooled_width, spatial_scale), False))


def pool_unjudged(
    x: Array, boxes: Array, batch_indices: Array, pooled_height: int, pooled_width: int, spatial_scale: float
) -> Any:
    """Where a bin ends exactly at an element, and the rounding of its size decides whether it takes the next."""
    return taps.disputed(_pooled(x, boxes, batch_indices, (pooled_height, pooled_width, spatial_scale), True))


def verify_roi_pool(
    x: Array,
    boxes: Array,
    batch_indices: Array,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
    out: Array,
) -> Violations:
    answers = _pooled(x, boxes, batch_indices, (pooled_height, pooled_width, spatial_scale), True)
    return taps.none_of(answers, out, "is not the largest element of its bin, however the bin's ends are rounded")


def usual_boxes(rng: np.random.Generator, x: Array, boxes: Array, spatial_scale: float) -> Array:
    """Mostly inside the image or across its edges. Some have whole coordinates, no area, or their corners swapped."""
    lengths = np.array(x.shape[:1:-1])
    corners = np.sort(rng.uniform(-0.2 * lengths - 1, 1.2 * lengths + 1, (len(boxes), 2, 2)), axis=1)
    kinds = rng.random((len(boxes), 1, 1))
    corners = np.where(kinds < 0.05, corners[:, ::-1], np.where(kinds < 0.1, corners[:, :1], corners))
    corners = corners.reshape(len(boxes), 4) / spatial_scale
    return np.clip(np.round(corners) if rng.random() < 0.3 else corners, -60_000, 60_000)  # float16 ends there
