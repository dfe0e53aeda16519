"""Ops that select or count elements."""

from typing import Any

Ints = tuple[int, ...]


def unique(paddle: Any, x: Any, axis: Ints, flat_inverse: bool) -> tuple[Any, ...]:
    out, indices, inverse, counts = paddle.unique(x, True, True, True, axis[0] if axis else None)
    return out, indices, inverse if axis or flat_inverse else inverse.reshape(x.shape), counts


def unique_consecutive(paddle: Any, x: Any, axis: Ints) -> tuple[Any, ...]:
    out, inverse, counts = paddle.unique_consecutive(x, True, True, axis[0] if axis else None)
    return out, inverse if axis else inverse.reshape(x.shape), counts
