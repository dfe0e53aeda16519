"""LoD: offsets that cut a tensor's first dimension into sequences, and those into longer ones."""

import itertools
from collections.abc import Mapping
from typing import Any

from opcheck.spec.shape_functions import Shape

Offsets = tuple[tuple[int, ...], ...]  # outermost level first


def offsets_over(rows: int, cut: int = 1, levels: int = 1) -> Offsets:
    inner = tuple(sorted({0, min(cut, rows), rows}))
    return (*offsets_over(len(inner) - 1, 1, levels - 1), inner) if levels > 1 else (inner,)


def conformed(lod: Mapping[str, Offsets], shapes: Mapping[str, Shape]) -> dict[str, Offsets]:
    return {
        key: offsets
        if offsets[-1][-1] == shapes[key][0]
        else offsets_over(shapes[key][0], offsets[-1][1], len(offsets))
        for key, offsets in lod.items()
        if shapes.get(key) and shapes[key][0]
    }


def offsets_from_json(data: Any, shape: Shape) -> Offsets:
    """One level may be written without the outer list. Raises ValueError with the cause."""
    levels = [data] if isinstance(data, list) and all(type(entry) is int for entry in data) else data
    if not isinstance(levels, list) or not all(
        isinstance(level, list) and len(level) > 1 and all(type(entry) is int for entry in level) for level in levels
    ):
        raise ValueError('"lod" is a list of levels, each a list of offsets, such as [[0, 1, 3]]')
    if not shape:
        raise ValueError("a 0-d tensor has no sequences")
    for level, end in zip(levels, [*(len(inner) - 1 for inner in levels[1:]), shape[0]], strict=True):
        if level[0] != 0 or level[-1] != end or any(one > other for one, other in itertools.pairwise(level)):
            raise ValueError(f"the offsets {level} must rise from 0 to {end}")
    return tuple(map(tuple, levels))
