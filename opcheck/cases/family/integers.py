"""Integer inputs and masks of a reference file: what they mean to it, and other values that keep that meaning."""

import bisect
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from opcheck.cases.family.knobs import MOST_WORK
from opcheck.cases.family.trying import metered, own_inputs
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name, integer_range, plain
from opcheck.core.errors import OutsideDomainError
from opcheck.spec.example import IntegerRole, Point
from opcheck.spec.loaded_example import Arrays, LoadedExample

INTEGER_RECIPES = ("repeated", "blocks", "ends", "sentinel", "short", "past-blocks", "high", "low", "one-value", "any")
MASK_RECIPES = ("empty-row", "high", "padding", "low", "sparse", "full-row")
_DRAWS = 6
_IGNORED_LABEL = -100
_LEAST_LIMIT = 2**24  # of the work of a call that looks for a bound
_FAR = 2**17  # past every length that is drawn
_COUNTS = re.compile(r"len|offset|size|count|seq|cu_|ptr|end|num", re.IGNORECASE)


def _results(
    loaded: LoadedExample, inputs: Arrays, attrs: Mapping[str, Any], limit: float = MOST_WORK
) -> list[Array] | None:
    """A value that makes the reference too costly counts as refused."""
    try:
        return metered(loaded, inputs, attrs, limit)[0]
    except OutsideDomainError:
        return None


def _same(one: list[Array] | None, other: list[Array] | None) -> bool:
    return bool(one and other and all(a.tobytes() == b.tobytes() for a, b in zip(one, other, strict=True)))


def roles(loaded: LoadedExample) -> dict[str, IntegerRole]:
    example = loaded.example
    names = [name for name, dtype in example.inputs.items() if dtype not in dtypes.INEXACT and name not in example.held]
    draws = [own_inputs(loaded, example.usual, seed) for seed in range(_DRAWS if names else 0)]
    attrs = example.attrs_at(example.usual)
    return {name: _role(loaded, name, draws, attrs) for name in names if draws[0][name].size}


def _role(loaded: LoadedExample, name: str, draws: list[dict[str, Array]], attrs: Mapping[str, Any]) -> IntegerRole:
    inputs, every = draws[0], np.stack([np.atleast_1d(draw[name]) for draw in draws]).astype(np.int64)
    if inputs[name].dtype == bool:
        return IntegerRole(0, 1)

    def takes(value: int) -> bool:
        changed = inputs[name].copy()
        changed.flat[0] = value
        return _results(loaded, inputs | {name: changed}, attrs) is not None

    negatives = np.unique(every[every < 0])
    sentinel = int(negatives[0]) if len(negatives) == 1 and every.max() > 1 else None
    low = int(every[every != sentinel].min())
    if sentinel is None and low >= 0 and np.can_cast(np.int8, inputs[name].dtype):
        # Python counts a negative index from the end, so only a value whose neighbour is refused has a meaning.
        given = [one.value for one in loaded.example.arguments.values() if type(one.value) is int and one.value < 0]
        sentinel = next(
            (
                n
                for n in (_IGNORED_LABEL, *given)
                if n >= -127 and takes(n) and not takes(n - 1) and (n == -1 or not takes(n + 1))
            ),
            None,
        )
    steps = np.diff(every)
    is_sorted = every.shape[-1] > 2 and bool((steps >= 0).all() and steps.any())
    role = IntegerRole(min(low, 0), int(every.max()), sentinel, is_sorted, is_sorted and not every[..., 0].any())
    is_distinct = all(len(np.unique(draw)) == draw.size > 1 for draw in every)
    return replace(role, is_distinct=is_distinct and _order_matters(loaded, name, inputs, attrs))


def _order_matters(loaded: LoadedExample, name: str, inputs: dict[str, Array], attrs: Mapping[str, Any]) -> bool:
    """Whether a result that is the same for any order of distinct indices is no longer so once they repeat."""
    index = inputs[name]
    aligned = [key for key, array in inputs.items() if key != name and index.shape[-1] in array.shape]
    floats = {k: v.astype(np.float64) for k, v in inputs.items() if dtype_name(v) in dtypes.FLOATS}

    def unchanged(values: Array, key: str, axis: int) -> list[bool]:
        given = inputs | floats | {name: values}
        turned = given | {name: np.flip(values, -1), key: np.flip(given[key], axis)}
        pairs = zip(_results(loaded, given, attrs) or [], _results(loaded, turned, attrs) or [], strict=False)
        return [a.shape == b.shape and np.allclose(plain(a), plain(b), 1e-6, 1e-9, True) for a, b in pairs]

    repeated = np.full_like(index, index.flat[0])
    return any(
        with_distinct and not with_repeats
        for key in aligned
        for axis in np.flatnonzero(np.equal(inputs[key].shape, index.shape[-1]))
        for with_distinct, with_repeats in zip(
            unchanged(index, key, int(axis)), unchanged(repeated, key, int(axis)), strict=False
        )
    )


class Integers:
    def __init__(self, loaded: LoadedExample) -> None:
        self._loaded, self._roles = loaded, loaded.example.roles
        self._bounds: dict[tuple[str, str], tuple[int, int]] = {}

    def bounds(self, name: str, point: Point, valid: Arrays) -> tuple[int, int]:
        """The values that mean something at this point. The reference takes the inputs `valid`."""
        if (key := (name, repr(list(point.values())))) not in self._bounds:
            self._bounds[key] = self._measured(name, point, valid)
        return self._bounds[key]

    def _measured(self, name: str, point: Point, valid: Arrays) -> tuple[int, int]:
        role, own, attrs = self._roles[name], valid[name], self._loaded.example.attrs_at(point)
        if own.dtype == bool or role.low < 0:
            return role.low, role.high
        limit = max(_LEAST_LIMIT, 4 * metered(self._loaded, valid, attrs, MOST_WORK)[1].work)
        lengths = sorted({n + beyond for n in point.values() if type(n) is int for beyond in (0, 1)})

        @cache
        def at(value: int) -> list[Array] | None:
            filled = np.full_like(own, value)
            if role.is_sorted:
                filled[..., :-1] = np.minimum(own[..., :-1], value)
            return _results(self._loaded, {**valid, name: filled}, attrs, limit)

        far = min(max(_FAR, 4 * role.high), integer_range(dtype_name(own))[1])
        if at(far) is None:  # an index or a label
            high = _edge(lambda value: at(value) is None, int(at(0) is None), far, lengths) - 1
        elif _same(at(far), at(far - 1)) and not _same(at(far), at(0)):  # a length or an offset, which slicing cuts
            high = _edge(lambda value: _same(at(value), at(far)), 1, far, lengths)
            is_count = role.is_sorted or role.high == 1 or _COUNTS.search(name)
            high -= not (is_count or high == role.high)  # a label past the last matches none
        else:  # plain data
            return role.low, role.high
        # From a length of 0, Python's index -1 would reach the last element.
        is_unusable = at(0) is None or (high > 1 and _same(at(0), at(high)) and not _same(at(1), at(high)))
        return int(is_unusable and not role.starts_at_low), max(high, 0)

    def drawn(self, name: str, recipe: str, own: Array, bounds: tuple[int, int], rng: np.random.Generator) -> Array:
        """With the recipe `example`, the file's own values if they are valid. Raises OutsideDomainError if none are."""
        role, (low, high) = self._roles[name], bounds
        is_inside = bool((((own >= low) & (own <= high)) | (own == role.sentinel)).all())
        if recipe == "example" and is_inside and self._is_arranged(role, own):
            return own
        if low > high:
            raise OutsideDomainError(f"{name} has no valid value")
        values = _values(recipe, own.shape, low, high, rng)
        if role.is_distinct:
            values = made_distinct(values, low, high, rng)
        if role.is_sorted and values.ndim:
            values = np.sort(values)
            values[..., -1] = high if recipe == "example" else values[..., -1]
            values[..., 0] = 0 if role.starts_at_low else values[..., 0]
        elif recipe == "sentinel" and role.sentinel is not None:
            values = np.where(np.arange(values.size).reshape(values.shape) % 3 == 1, role.sentinel, values)
        return np.asarray(values, own.dtype)

    @staticmethod
    def _is_arranged(role: IntegerRole, values: Array) -> bool:
        in_order = not role.is_sorted or bool((np.diff(values.astype(np.int64)) >= 0).all())
        return in_order and (not role.is_distinct or len(np.unique(values)) == values.size)


def _edge(is_past: Callable[[int], bool], start: int, far: int, lengths: list[int]) -> int:
    """The first value that is past a bound. It is mostly one of the call's lengths, so those are tried first."""
    likely = [length for length in lengths if start < length < far]
    guess = next(iter(likely[bisect.bisect_left(likely, True, key=is_past) :]), far)
    return guess if not is_past(guess - 1) else bisect.bisect_left(range(guess), True, start, key=is_past)


def _values(recipe: str, shape: tuple[int, ...], low: int, high: int, rng: np.random.Generator) -> Array:
    values = np.asarray(rng.integers(low, high, shape, endpoint=True))
    rows = values.reshape(-1, shape[-1] if shape and shape[-1] else 1)
    block = next((size for size in (16, 8, 4) if size <= high), 1) * int(rng.choice([1, 1, 2, 4, 8]))
    block = block if block <= high else min(16, max(high, 1))
    match recipe:
        case "high" | "low":
            values[...] = high if recipe == "high" else low
        case "one-value" | "repeated":
            values[...] = rng.choice(values.ravel()[: 1 if recipe == "one-value" else values.size // 3 + 1], shape)
        case "ends":
            values[...] = rng.choice([low, high], shape)
        case "blocks" | "past-blocks":
            beside = rng.choice([-1, 1], shape) * (recipe == "past-blocks")
            values[...] = np.maximum(values // block, 1) * block + beside
        case "short":
            values[...] = values * 2 // 3
        case "empty-row" | "full-row":
            rows[len(rows) // 2] = low if recipe == "empty-row" else high
        case "padding":
            rows[...] = np.arange(rows.shape[1]) <= rng.integers(0, rows.shape[1], (len(rows), 1))
        case "sparse":
            values[...] = rng.random(shape) < 0.1
    return np.asarray(np.clip(values, low, high))


def made_distinct(values: Array, low: int, high: int, rng: np.random.Generator) -> Array:
    flat = values.reshape(-1).copy()
    if flat.size > high - low + 1:
        raise OutsideDomainError("there are too few distinct indices")
    kept, first = np.unique(flat, return_index=True)
    again = np.setdiff1d(np.arange(flat.size), first)
    flat[again] = rng.choice(np.setdiff1d(np.arange(low, high + 1), kept), len(again), replace=False)
    return flat.reshape(values.shape)
