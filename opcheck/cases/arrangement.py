"""Inputs whose values are not free: within a range, sorted, or distinct."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, cast, dtype_name, integer_range, plain
from opcheck.cases.values import Draw, within
from opcheck.spec.rules import Call, evaluate

# Random indices seldom all collide, and in a long vector never all differ. Kernels go wrong at both ends.
INDEX_PATTERNS = ("random", "random", "random", "spread", "same")
# How many of an index's elements are its sentinel.
SENTINEL_SHARES = (0, 0, 0.3, 0.3, 0.6, 1)
_WIDEST_SPREAD = 2**20


def is_sorted(values: Array) -> bool:
    """Ascending along the last axis, with NaN last."""
    numbers = np.atleast_1d(plain(values))
    return bool(((numbers[..., :-1] <= numbers[..., 1:]) | (numbers[..., 1:] != numbers[..., 1:])).all())


def has_repeats(values: Array) -> bool:
    return len(np.unique(plain(values))) < values.size


def must_be_distinct(call: Call, key: str) -> bool:
    rule = call.spec.input(key).distinct
    return bool(rule and call.holds(rule))


def broken_promises(call: Call, inputs: dict[str, Array]) -> Iterator[tuple[str, str]]:
    """What a caller owes a kernel, and no kernel is expected to check."""
    for key, values in inputs.items():
        if call.spec.input(key).sorted and not is_sorted(values):
            yield f"sorted {key}", f"{key} must ascend along its last axis"
        if must_be_distinct(call, key) and has_repeats(values):
            yield f"distinct {key}", f"no value may stand twice in {key}"


def drawn_within(values: Array, bounds: tuple[Any, Any], draw: Draw, pattern: str) -> Array:
    """`values` is flat. A bound that is a list has an entry for each position along the last axis."""
    if np.ndim(bounds[0]) or np.ndim(bounds[1]):
        lows, highs = (end.tolist() for end in np.broadcast_arrays(*bounds))
        share = replace(draw, size=draw.size // len(lows))
        columns = zip(values.reshape(-1, len(lows)).T, zip(lows, highs, strict=True), strict=True)
        return np.stack([drawn_within(column, ends, share, pattern) for column, ends in columns], axis=-1).ravel()
    inside = within(values, *bounds, draw)
    if pattern == "same":
        return np.full_like(inside, inside[-1])
    if pattern == "spread" and (choices := _whole_numbers(bounds, draw.dtype, _WIDEST_SPREAD)).size:
        return np.resize(draw.rng.permutation(choices), draw.size)
    return inside


def with_sentinels(call: Call, key: str, values: Array, draw: Draw, share: float) -> Array:
    """`values` is flat."""
    rule = call.spec.input(key).sentinel
    assert rule is not None
    chosen = draw.rng.permutation(draw.size) < round(share * draw.size)
    return np.where(chosen, cast(evaluate(rule, call), draw.dtype), values)


def arranged(call: Call, key: str, values: Array) -> Array:
    """The values made distinct and sorted, as far as the spec asks for that and their range allows it."""
    if must_be_distinct(call, key) and has_repeats(values):
        flat = values.flatten()
        repeats = np.setdiff1d(np.arange(flat.size), np.unique(flat, return_index=True)[1])
        bounds = call.value_range(key)
        assert bounds is not None
        unused = np.setdiff1d(_whole_numbers(bounds, dtype_name(values), flat.size), flat)[: repeats.size]
        flat[repeats[: unused.size]] = unused
        values = flat.reshape(values.shape)
    if call.spec.input(key).sorted and not is_sorted(values):
        return np.take_along_axis(values, np.argsort(plain(values), kind="stable"), -1)
    return values


def _whole_numbers(bounds: tuple[Any, Any], dtype: str, most: int) -> Array:
    """The lowest values of an integer range."""
    if dtype not in dtypes.INTEGERS:
        return np.zeros(0)
    smallest, biggest = integer_range(dtype)
    low, high = int(max(np.max(bounds[0]), smallest)), int(min(np.min(bounds[1]), biggest))
    return cast(np.arange(low, min(high + 1, low + most)), dtype)
