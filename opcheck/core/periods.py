"""Large arrays that repeat a small one, in row-major order. Nothing here makes a second large array."""

import itertools
from typing import NamedTuple

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import CHUNK, Array, chunks, dtype_name, plain, same_bytes


class Version(NamedTuple):
    """A period put together from elements of several repetitions."""

    values: Array
    repetitions: Array  # for each element, the one that it is from


def fill_periodically(flat: Array, period: Array) -> None:
    if period.size == 1:
        flat[...] = period.reshape(())
    elif flat.size:
        whole = flat.size - flat.size % period.size
        flat[:whole].reshape(-1, period.size)[...] = period.reshape(-1)
        if whole < flat.size:
            flat[whole:] = period.reshape(-1)[: flat.size - whole]


def is_periodic(array: Array, period: Array) -> bool:
    """Bit for bit."""
    if array.size == period.size:
        return same_bytes(array, period)
    flat, pattern = array.reshape(-1), np.tile(period.reshape(-1), max(CHUNK // period.size, 1))
    return all(same_bytes(flat[part], pattern[: part.stop - part.start]) for part in chunks(flat.size, pattern.size))


def folded(array: Array, size: int) -> tuple[Array, list[Version]]:
    """The first period, and if others differ from it, each element's least and greatest value.

    What lies between two values that are within a budget is within it too. A complex number has these for each part.
    """
    flat = array.reshape(-1)
    first, parts = flat[:size].copy(), 2 if flat.dtype.kind == "c" else 1
    extremes = [(part, way) for part in range(parts) for way in ((np.minimum, np.less), (np.maximum, np.greater))]
    versions: list[Version] = []
    latest, whole = np.tile(first, max(CHUNK // size, 1)), flat.size - flat.size % size
    for span in itertools.chain(chunks(whole, latest.size), [slice(whole, flat.size)]):
        block = flat[span]
        if same_bytes(block, latest[: block.size]):
            continue
        versions = versions or [Version(first.copy(), np.zeros(size, np.int64)) for _ in extremes]
        latest, width = block, min(size, block.size)
        ranks = _ranks(block).reshape(-1, width, parts)
        for version, (part, (best, beats)) in zip(versions, extremes, strict=True):
            own = ranks[..., part]
            tops = best.reduce(own)
            places = np.flatnonzero(beats(tops, _ranks(version.values[:width])[part::parts]))
            rows = np.argmax(own[:, places] == tops[places], axis=0)
            version.values[places] = block[rows * width + places]
            version.repetitions[places] = span.start // size + rows
    return first, [version for version in versions if version.repetitions.any()]


def _ranks(values: Array) -> Array:
    """Integers in the order of the values, or of their parts, with -0.0 below 0.0 and every NaN at the top."""
    values = plain(values) if dtype_name(values) in dtypes.LOW else values
    if values.dtype.kind in "iub":
        return values
    numbers = np.ascontiguousarray(values).view(values.real.dtype)
    bits = numbers.view(f"i{numbers.itemsize}")
    top = np.iinfo(bits.dtype).max
    return np.where(numbers != numbers, top, np.where(bits < 0, bits ^ top, bits))
