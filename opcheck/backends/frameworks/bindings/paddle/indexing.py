"""Slices, scatters, padding and tensors of indices."""

from typing import Any

Ints = tuple[int, ...]


def as_strided(paddle: Any, x: Any, dims: Ints, stride: Ints, offset: int) -> Any:
    """Paddle counts in the storage, and the offset in bytes."""
    return paddle.as_strided(x.contiguous().clone(), list(dims), list(stride), offset * x.element_size())


def select(paddle: Any, x: Any, axis: int, index: int) -> Any:
    return x[(slice(None),) * range(x.ndim)[axis] + (index,)]


def index(paddle: Any, x: Any, indices: list[Any], axes: Ints) -> Any:
    named = dict(zip(axes or range(len(indices)), indices, strict=True))
    return x[tuple(named.get(axis, slice(None)) for axis in range(max(named) + 1))]


def pad(paddle: Any, x: Any, paddings: Ints, pad_value: complex, mode: str = "constant") -> Any:
    if mode == "constant":
        if isinstance(pad_value, complex):
            raise NotImplementedError("pad is documented to take a float")
        return paddle.nn.functional.pad(x, list(paddings), value=pad_value)
    if not 3 <= x.ndim <= 5 or any(paddings[:4]):
        raise NotImplementedError("this mode is for the one to three axes after the batch and the channels")
    from_last_axis = [n for axis in reversed(range(2, x.ndim)) for n in paddings[2 * axis : 2 * axis + 2]]
    return paddle.nn.functional.pad(x, from_last_axis, mode, data_format=("NCL", "NCHW", "NCDHW")[x.ndim - 3])
