"""Inputs whose values are not free: within a range, sorted, distinct, or offsets."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases.values import Draw, within
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, integer_range, plain
from opcheck.spec.expression import Scope
from opcheck.spec.rules import MISFITS, Call, evaluate
from opcheck.spec.value_functions import VALUE_FUNCTIONS

# Random indices seldom all collide, and in a long vector never all differ. Kernels go wrong at both ends.
INDEX_PATTERNS = ("random", "random", "skewed", "spread", "same")
# How many of an index's elements are its sentinel.
SENTINEL_SHARES = (0, 0, 0.3, 0.3, 0.6, 1)
_WIDEST_SPREAD = 2**20


def is_sorted(values: Array) -> bool:
    """Ascending along the last axis, with NaN last."""
    numbers = np.atleast_1d(plain(values))
    return bool(((numbers[..., :-1] <= numbers[..., 1:]) | (numbers[..., 1:] != numbers[..., 1:])).all())


def _repeats(call: Call, key: str, values: Array) -> Array:
    """The flat places of the values that have stood before. A sentinel may stand any number of times."""
    is_repeat = ~np.broadcast_to(call.is_sentinel(key, values), values.shape).ravel()
    is_repeat[np.unique(plain(values), return_index=True)[1]] = False
    return np.flatnonzero(is_repeat)


def _with_ends(call: Call, key: str, values: Array) -> Array:
    """Offsets start at the low end of their range, and end at the high one."""
    ended, bounds = values.copy(), call.value_range(key)
    assert bounds is not None
    if values.ndim:
        ended[..., :1], ended[..., -1:] = (cast(end, dtype_name(values)) for end in bounds)
    return ended


def must_be_distinct(call: Call, key: str) -> bool:
    rule = call.spec.input(key).distinct
    return bool(rule and call.holds(rule))


def broken_promises(call: Call, inputs: dict[str, Array]) -> Iterator[tuple[str, str]]:
    """The `sorted`, `distinct`, `offsets` and `assumes` rules that the inputs break. No kernel need check these."""
    if (rules := call.spec.shape_rules.assumes) and not call.broken_rules():
        attrs = {name: call[name] for name in call.spec.attrs_by_name}
        scope = Scope(VALUE_FUNCTIONS, call.spec.arguments_of({k: plain(v) for k, v in inputs.items()}, attrs))
        for rule in rules:
            scope.update({name: call[name] for name in rule.names.intersection(call.spec.shape_rules.let)})
            if not np.all(evaluate(rule, scope)):
                yield rule.source, f"it assumes `{rule}`"
    for key, values in inputs.items():
        if call.spec.input(key).sorted and not is_sorted(values):
            yield f"sorted {key}", f"{key} must ascend along its last axis"
        if must_be_distinct(call, key) and _repeats(call, key, values).size:
            yield f"distinct {key}", f"no value may stand twice in {key}"
        with suppress(*MISFITS):
            if call.spec.input(key).offsets and (_with_ends(call, key, values) != values).any():
                yield f"offsets {key}", "{} must start at {} and end at {}".format(key, *call.value_range(key) or ())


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
    if pattern == "far" and draw.dtype in dtypes.INTEGERS and bounds[1] <= integer_range(draw.dtype)[1]:
        inside[-1] = bounds[1]
    if pattern == "skewed" and (choices := _whole_numbers(bounds, draw.dtype, _WIDEST_SPREAD)).size:
        # Zipf's law, as for tokens: the nth most common index has a share of about 1 / n.
        ranks = ((choices.size + 1) ** draw.uniform(0, 1)).astype(np.intp) - 1
        return np.asarray(np.roll(choices, -draw.shared(0, choices.size // 2)).take(ranks, mode="clip"))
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
    """The values made distinct, sorted or offsets, as far as the spec asks for that and their range allows it."""
    if must_be_distinct(call, key) and (repeats := _repeats(call, key, values)).size:
        flat = values.flatten()
        bounds = call.value_range(key)
        assert bounds is not None
        unused = np.setdiff1d(_whole_numbers(bounds, dtype_name(values), flat.size), flat)[: repeats.size]
        flat[repeats[: unused.size]] = unused
        values = flat.reshape(values.shape)
    if call.spec.input(key).sorted and not is_sorted(values):
        values = np.take_along_axis(values, np.argsort(plain(values), kind="stable"), -1)
    return _with_ends(call, key, values) if call.spec.input(key).offsets else values


def _whole_numbers(bounds: tuple[Any, Any], dtype: str, most: int) -> Array:
    """The lowest values of an integer range."""
    if dtype not in dtypes.INTEGERS:
        return np.zeros(0)
    smallest, biggest = integer_range(dtype)
    low, high = int(max(np.max(bounds[0]), smallest)), int(min(np.min(bounds[1]), biggest))
    return cast(np.arange(low, min(high + 1, low + most)), dtype)
