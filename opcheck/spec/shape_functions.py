"""The functions of expressions in which a tensor's name stands for its shape."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from opcheck.core import dtypes
from opcheck.core.arrays import float_format, integer_range
from opcheck.core.errors import unknown
from opcheck.spec.expression import LONGEST_LIST, checked_length

Shape = tuple[int, ...]
Declared = tuple[int | str, ...]  # a shape whose lengths may also be UNKNOWN, or symbols
UNKNOWN = -1


class ShapeError(Exception):
    """Shapes or axes that do not fit: the call is invalid, and the spec is not at fault."""


class UnknownLength(int):
    """A length that the inputs' values decide. As a number it is the most that it can be, or 0 if it has no bound."""

    is_bounded = True


def unknown_length(most: int | None = None) -> UnknownLength:
    length = UnknownLength(most or 0)
    length.is_bounded = most is not None
    return length


def is_known(shape: Shape) -> bool:
    return UnknownLength not in map(type, shape)


def allows(rule: Shape, shape: Shape) -> bool:
    """Whether a shape is one that a rule's result stands for."""
    if is_known(rule) or len(rule) != len(shape):
        return rule == shape
    pairs = zip(rule, shape, strict=True)
    return all(n <= due or not due.is_bounded if isinstance(due, UnknownLength) else n == due for due, n in pairs)


def shape_text(shape: Declared) -> str:
    return f"[{', '.join(map(str, shape))}]"


def aligned(shapes: Sequence[Shape], axis: int) -> list[Shape]:
    """Shapes after legacy broadcasting has placed those of lower rank from `axis` and padded them with 1s."""
    if axis == -1:
        return list(shapes)
    rank = max(map(len, shapes))
    lowest = min(map(len, shapes))
    if not 0 <= axis < rank or axis + lowest > rank:
        if lowest == rank and all(shape == shapes[0] for shape in shapes):
            return list(shapes)
        raise ShapeError(f"axis must place the operand of rank {lowest} inside rank {rank}, and is {axis}")
    return [
        shape if len(shape) == rank else (1,) * axis + shape + (1,) * (rank - axis - len(shape)) for shape in shapes
    ]


def broadcast_by(join: Callable[[Any, Any], Any], *operands: Any) -> Shape:
    """NumPy's broadcasting, with `join` for two lengths; a last argument that is an integer is the legacy `axis`."""
    shapes = [operand for operand in operands if isinstance(operand, tuple)]
    if isinstance(operands[-1], int):
        shapes = aligned(shapes, operands[-1])
    result = [1] * max(map(len, shapes))
    for shape in shapes:
        for position, length in enumerate(shape, len(result) - len(shape)):
            result[position] = join(result[position], length)
    return tuple(result)


def broadcast_lengths(one: int, other: int) -> int:
    if one != other and 1 not in (one, other):
        raise ShapeError(f"lengths must broadcast, and {one} meets {other}")
    return other if one == 1 else one


broadcast = lru_cache(maxsize=1024)(partial(broadcast_by, broadcast_lengths))


def positions(shape: Shape, axes: int | Sequence[int]) -> tuple[int, ...]:
    """Axes counted from the front."""
    rank, found = len(shape), []
    for axis in (axes,) if isinstance(axes, int) else axes:
        if not -rank <= axis < rank:
            raise ShapeError(f"an axis must be inside rank {rank}, and is {axis}")
        found.append(axis % rank)
    return tuple(found)


def in_rank(shape: Shape, axes: int | Sequence[int]) -> bool:
    rank = len(shape)
    return -rank <= axes < rank if isinstance(axes, int) else all(-rank <= axis < rank for axis in axes)


def distinct(shape: Shape, axes: Sequence[int]) -> bool:
    return len(set(positions(shape, axes))) == len(axes)


def zipped(*lists: Sequence[Any]) -> tuple[tuple[Any, ...], ...]:
    if len(set(map(len, lists))) > 1:
        raise ShapeError(f"lists must be equally long, and have {' and '.join(str(len(one)) for one in lists)} members")
    return tuple(zip(*lists, strict=True))


def replace(shape: Shape, axes: int | Sequence[int], length: Any) -> Shape:
    """A list of axes takes a list of lengths."""
    new = dict(zipped(positions(shape, axes), (length,) if isinstance(axes, int) else length))
    return tuple(new.get(position, old) for position, old in enumerate(shape))


def insert(shape: Shape, axes: int | Sequence[int], length: Any) -> Shape:
    """The axes are those of the result. A list of them takes a list of lengths."""
    added = (length,) if isinstance(axes, int) else length
    for position, one in sorted(zipped(positions((*shape, *added), axes), added), key=lambda pair: pair[0]):
        shape = (*shape[:position], one, *shape[position:])
    return shape


def remove(shape: Shape, axes: int | Sequence[int]) -> Shape:
    gone = positions(shape, axes)
    return tuple(length for position, length in enumerate(shape) if position not in gone)


def lengths(shape: Shape, axes: int | Sequence[int]) -> Shape:
    return tuple(shape[position] for position in positions(shape, axes))


def reduce(shape: Shape, axes: int | Sequence[int], keepdim: bool = False) -> Shape:
    """The shape after a reduction; no axes means all of them."""
    gone = positions(shape, axes) or tuple(range(len(shape)))
    if keepdim:
        return tuple(1 if position in gone else length for position, length in enumerate(shape))
    return remove(shape, gone)


def swap(shape: Shape, first: int, second: int) -> Shape:
    one, other = lengths(shape, (first, second))
    return replace(replace(shape, first, other), second, one)


def _ends(dtype: str) -> tuple[Any, Any]:
    """The least and the greatest finite value."""
    if dtype not in dtypes.ALL:
        raise ShapeError(unknown("dtype", dtype, dtypes.ALL))
    if dtype not in dtypes.INEXACT:
        return integer_range(dtype)
    largest = float(float_format(dtype).largest)
    return -largest, largest


def _range(*bounds: int) -> tuple[int, ...]:
    checked_length(len(range(*bounds)[: LONGEST_LIST + 1]))
    return tuple(range(*bounds))


SHAPE_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "all": all,
    "any": any,
    "broadcast": broadcast,
    "ceil": math.ceil,
    "distinct": distinct,
    "highest": lambda dtype: _ends(dtype)[1],
    "lowest": lambda dtype: _ends(dtype)[0],
    "in_rank": in_rank,
    "insert": insert,
    "len": len,
    "lengths": lengths,
    "max": max,
    "min": min,
    "numel": math.prod,
    "positions": positions,
    "range": _range,
    "rank": len,
    "reduce": reduce,
    "remove": remove,
    "replace": replace,
    "sorted": lambda members: tuple(sorted(members)),
    "sum": sum,
    "swap": swap,
    "unknown": unknown_length,
    "zip": zipped,
}

# Implemented by the scope that draws cases, and named here so that a spec can be checked without it.
DRAW_FUNCTIONS = (
    *("axis_of", "between", "broadcastable", "dims", "distinct_axes", "element"),
    *("factors", "length", "one_of", "short", "summands", "takes"),
)
