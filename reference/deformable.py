"""Deformable convolution: each tap of each window is moved by an offset of its own, and sampled bilinearly."""

import math
from typing import Any

import numpy as np
from opcheck.reference import taps
from opcheck.reference.taps import Array, Filter, Ints, Weighing
from opcheck.reference.windows import before_bias, with_bias

_SINGLE = 2.0**-23  # no kernel needs coarser coordinates


class _Deformation:
    """Columns are [batch, channel, tap, window], and coordinates [batch * offset group, tap * window]."""

    def __init__(
        self,
        x: Array,
        offset: Array,
        filter: Array,
        mask: Array | None,
        strides: Ints,
        paddings: Ints,
        dilations: Ints,
        deformable_groups: int,
        groups: int,
        **unused: Any,
    ) -> None:
        kernel, self._counts = filter.shape[2:], offset.shape[2:]
        self._groups, self._offset_groups, self._lengths = groups, deformable_groups, x.shape[2:]
        self._columns = (*x.shape[:2], math.prod(kernel), math.prod(self._counts))
        self._mask, rows = mask, len(x) * deformable_groups
        moves = taps.finite(offset).reshape(rows, self._columns[2], 2, self._columns[3])
        in_window, windows = (np.indices(one).reshape(2, -1) for one in (kernel, self._counts))
        self.coordinates, self._sizes = [], []
        for axis in range(2):
            base = in_window[axis, :, None] * dilations[axis] + windows[axis] * strides[axis] - paddings[axis]
            self.coordinates.append((base + moves[:, :, axis]).reshape(rows, base.size))
            self._sizes.append((abs(base) + abs(moves[:, :, axis]) + 1).reshape(rows, base.size))

    def slacks(self, eps: float) -> list[Array]:
        return [eps * size for size in self._sizes]

    def sampled(self, x: Array, weighing: Weighing = "weights", eps: float = 0, axis: int = -1, side: int = 0) -> Any:
        by_axis = []
        for n, (own, slack, length) in enumerate(zip(self.coordinates, self.slacks(eps), self._lengths, strict=True)):
            near = np.minimum(np.maximum(own + side * (n == axis) * slack, -3), length + 2)
            by_axis.append(taps.without_outside(Filter().taps(near, weighing, np.minimum(slack, 1)), length))
        images = x.reshape(len(x) * self._offset_groups, x.shape[1] // self._offset_groups, *self._lengths)
        return taps.at_points(images, by_axis).reshape(self._columns)

    def by_offset_group(self, columns: Array) -> Array:
        """[batch, offset group, channel, tap, window]."""
        batch, channels, *rest = self._columns
        return columns.reshape(batch, self._offset_groups, channels // self._offset_groups, *rest)

    def masked(self, columns: Array) -> Array:
        if self._mask is None:
            return columns
        factors = self._mask.reshape(len(columns), self._offset_groups, 1, *self._columns[2:])
        return (self.by_offset_group(columns) * factors).reshape(self._columns)

    def _grouped(self, filter: Array) -> Array:
        return filter.reshape(self._groups, len(filter) // self._groups, -1)

    def contracted(self, columns: Array, filter: Array) -> Any:
        weights = self._grouped(filter)
        grouped = columns.reshape(len(columns), self._groups, weights.shape[2], self._columns[3])
        return np.einsum("ngcw,goc->ngow", grouped, weights).reshape(len(columns), len(filter), *self._counts)

    def spread(self, out: Array, filter: Array) -> Any:
        """The transpose of `contracted`."""
        weights = self._grouped(filter)
        grouped = out.reshape(len(out), *weights.shape[:2], self._columns[3])
        return np.einsum("ngow,goc->ngcw", grouped, weights).reshape(self._columns)

    def by_offset(self, for_axes: list[Array]) -> Array:
        """From columns for each axis to their sums in the shape of the offsets."""
        sums = np.stack([self.by_offset_group(one).sum(2) for one in for_axes], 3)
        return sums.reshape(len(sums), math.prod(sums.shape[1:4]), *self._counts)


def deformable_conv(
    x: Array,
    offset: Array,
    filter: Array,
    mask: Array | None,
    bias: Array | None,
    strides: Ints,
    paddings: Ints,
    dilations: Ints,
    deformable_groups: int,
    groups: int,
    end_paddings: Ints,
) -> Any:
    """The offsets' shape already has the number of windows, which is all that the end paddings decide."""
    op = _Deformation(x, offset, filter, mask, strides, paddings, dilations, deformable_groups, groups)
    return with_bias(op.contracted(op.masked(op.sampled(x)), filter), bias)


def _column_sizes(op: _Deformation, x: Array) -> Any:
    return taps.finite(abs(op.masked(op.sampled(abs(taps.finite(x))))))


def scale(x: Array, filter: Array, bias: Array | None, eps: float, smallest_normal: float, **call: Any) -> Any:
    """The terms, and the rounding of the coordinates. A sample may underflow before and after its mask."""
    op, values = _Deformation(x, filter=filter, **call), taps.finite(x)
    moves = taps.drift(lambda *move: op.sampled(values, "weights", eps, *move), op.sampled(values), 2, eps)
    columns = abs(op.masked(op.sampled(abs(values)) + moves + smallest_normal)) + smallest_normal
    return with_bias(op.contracted(columns, abs(filter)), None if bias is None else abs(bias)) + smallest_normal


def partial_sums(x: Array, filter: Array, narrowing: float, **call: Any) -> Any:
    """Of the products, and the masked samples themselves, which have the tensors' dtype."""
    op = _Deformation(x, filter=filter, **call)
    columns = _column_sizes(op, x)
    samples = op.contracted(columns, np.ones_like(filter))
    return np.maximum(op.contracted(columns, abs(taps.finite(filter))) * narrowing, samples)


def stored(x: Array, filter: Array, bias: Array | None, out: Array, smallest_normal: float, **call: Any) -> Any:
    """The masked samples, which round apart unless they are equal, and the sum before its bias."""
    op = _Deformation(x, filter=filter, **call)
    columns, weights = _column_sizes(op, x) + smallest_normal, abs(filter)
    apart = np.fmin(op.contracted(columns, weights), 3 * np.sqrt(op.contracted(columns**2, weights**2)))
    return np.fmax(apart, before_bias(out, np.zeros(len(filter)) if bias is None else bias)) + before_bias(out, bias)


def unjudged(x: Array, offset: Array, filter: Array, mask: Array | None, eps: float, **call: Any) -> Any:
    """Also a window whose offset is not finite, or a factor that may meet a sample which is skipped."""
    op = _Deformation(x, offset, filter, mask, **call)
    doubts = taps.undecided(x, lambda marks, how: op.sampled(marks, how, min(eps, _SINGLE)))
    found = op.contracted(doubts * 1.0, np.ones_like(filter)) > 0 if doubts.any() else False
    for factors in (offset, mask):
        found = found | (factors is not None and ~np.isfinite(factors).all(1, keepdims=True))
    return found | ~np.isfinite(filter).all((1, 2, 3))[:, None, None]


def at_a_knot(x: Array, order: int, **call: Any) -> bool:
    """At an element the slope of a bilinear sample jumps."""
    op = _Deformation(x, **call)
    return any(
        ((own > -1 - near) & (own < length + near) & (abs(own - np.rint(own)) <= near)).any()
        for own, length, near in zip(
            op.coordinates, x.shape[2:], op.slacks(2.0 ** (-17 if order == 1 else -10)), strict=True
        )
    )


def slope_terms(x: Array, filter: Array, out: Array, eps: float, **call: Any) -> Any:
    """A slope is a difference of neighbours, whose weights have the rounding of the other coordinate."""
    op = _Deformation(x, filter=filter, **call)
    near = abs(op.masked(op.sampled(abs(x), "reach", eps))) * op.spread(np.ones_like(out), abs(filter))
    sums = op.by_offset([near, near])
    return sums * (4 + max(x.shape[2:]))


def stored_for_mask(x: Array, filter: Array, mask: Array, out_grad: Array, **call: Any) -> Any:
    """The gradient of the columns, and their samples."""
    op = _Deformation(x, filter=filter, mask=mask, **call)
    return 2 * op.by_offset([abs(op.spread(out_grad, filter) * op.sampled(x))])


def stored_for_offset(x: Array, filter: Array, out_grad: Array, **call: Any) -> Any:
    """The gradient of the columns, and their slopes."""
    op, step = _Deformation(x, filter=filter, **call), 2.0**-30
    upstream, centre = op.masked(op.spread(out_grad, filter)), op.sampled(x)
    terms = []
    for axis, moves in enumerate(op.slacks(step)):
        rises = op.by_offset_group(op.sampled(x, "weights", step, axis, 1) - centre)
        terms.append(
            abs(upstream * (rises / moves.reshape(*rises.shape[:2], 1, *rises.shape[3:])).reshape(centre.shape))
        )
    return 2 * op.by_offset(terms)


def usual_offsets(rng: np.random.Generator, offset: Array) -> Array:
    """Mostly within an element or two. A layer starts at 0. Or as they were drawn."""
    kind = rng.random()
    return offset if kind > 0.7 else np.zeros(offset.shape) if kind < 0.07 else rng.uniform(-1.5, 1.5, offset.shape)
