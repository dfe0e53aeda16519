"""Products and traces, whose axes the standard counts from the end."""

from typing import Any


def cross(xp: Any, x: Any, y: Any, axis: int) -> Any:
    return xp.linalg.cross(x, y, axis=axis - x.ndim if 0 <= axis < x.ndim else axis)


def trace(xp: Any, x: Any, offset: int, axis1: int, axis2: int) -> Any:
    return xp.linalg.trace(xp.moveaxis(x, (axis1, axis2), (-2, -1)), offset=offset)
