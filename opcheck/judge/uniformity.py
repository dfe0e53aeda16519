"""Tests that numbers are independent and uniform on [0, 1]. docs/random.md derives the bounds.

Each number is known only to lie from `least` to `most`, so every count has a lowest and a highest possible value, and
the kinder one is tested. Scripts for bug reports copy these functions, so they use nothing of opcheck's.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

FALSE_ALARM = 1e-18  # the chance that a right kernel fails one case
_LEAST_SLACK = 2.0**-48  # the rounding of the float64 arithmetic here
_FAMILIES = 4  # of tests: shares, repeats, lags and places
_TAILS = 2.0 ** -np.arange(6.5, 24, 0.5)
_QUANTILES = np.concatenate([[0], _TAILS[::-1], np.arange(1, 64) / 64, 1 - _TAILS, [1]])
_EVENTS = (1 / 16, 1 / 2, 15 / 16)
_BLOCKS = 8
_FEWEST = 64  # numbers; fewer are not worth the time
_AT_EVERY_LAG = 2**18  # numbers


class Departure(NamedTuple):
    """The strongest evidence of one family of tests."""

    severity: float  # the logarithm of its bound, over that of the family's level. Over 1 is a failure.
    text: str
    between: tuple[float, float] | None = None  # the quantiles that it is about


def departures(below: Array, through: Array, slack: Array, seed: int, views: int = 1) -> list[Departure]:
    """The failed tests of some draws, whose first axis counts calls. The case has this many `views` of them."""
    if below.size < _FEWEST:
        return []
    # A point at random within the step of the distribution function is uniform, also for a discrete outcome.
    numbers = below + np.random.default_rng([seed, 0x0C4EC]).random(below.shape) * (through - below)
    slack = np.where(np.isnan(slack), 1, slack) + _LEAST_SLACK
    least, most, level = numbers - slack, numbers + slack, math.log(_FAMILIES * views / FALSE_ALARM)
    found = [
        _shares(least, most, level),
        _repeats(numbers.ravel(), float(slack.max()), level),
        *_lags(least, most, level),
        _places(least, most, level),
    ]
    return sorted((one for one in found if one.severity > 1), key=lambda one: -one.severity)


def surprise(fewest: Any, most: Any, trials: Any, chance: Any) -> Any:
    """Minus the logarithm of Chernoff's bound on a binomial count, at the kindest value from `fewest` to `most`."""
    mean = trials * chance
    count = np.clip(mean, fewest, most)
    with np.errstate(all="ignore"):
        hits = np.where(count > 0, count * np.log(count / mean), 0)
        misses = np.where(count < trials, (trials - count) * np.log((trials - count) / (trials - mean)), 0)
    return hits + misses


def _share_text(fewest: float, most: float, trials: int, chance: float) -> str:
    return f"{np.clip(trials * chance, fewest, most):.0f} of {trials} draws"


def _shares(least: Array, most: Array, level: float) -> Departure:
    """How many lie between any two of the quantiles."""
    inner, total = _QUANTILES[1:-1], least.size
    may_be_under, is_under = (np.r_[0, np.searchsorted(np.sort(one, None), inner), total] for one in (least, most))
    start, stop = np.triu_indices(len(_QUANTILES), 1)
    fewest, largest = is_under[stop] - may_be_under[start], may_be_under[stop] - is_under[start]
    chances = _QUANTILES[stop] - _QUANTILES[start]
    evidence = surprise(fewest, largest, total, chances)
    worst = int(evidence.argmax())
    low, high = float(_QUANTILES[start[worst]]), float(_QUANTILES[stop[worst]])
    count = _share_text(fewest[worst], largest[worst], total, chances[worst])
    text = f"{count} lie between the quantiles {low:.7g} and {high:.7g}, expected {total * chances[worst]:.0f}"
    return Departure(float(evidence[worst]) / (level + math.log(2 * len(start))), text, (low, high))


def _repeats(numbers: Array, slack: float, level: float) -> Departure:
    """How many equal an earlier one. That shows a generator with too few bits, or a result that lost some."""
    # The slack may depend on the draws. As a power of two it is one of a few, and each of those counts as a test.
    slack, tests = 2.0 ** math.ceil(math.log2(min(slack, 1))), 1 - math.log2(_LEAST_SLACK)
    total = min(numbers.size, int(1 / (32 * slack)))
    repeats, chance = int(np.count_nonzero(np.diff(np.sort(numbers[:total])) == 0)), 4 * slack * total
    evidence = float(surprise(repeats, total, total, chance)) if repeats else 0
    text = f"{repeats} of {total} draws equal an earlier one, which takes a shared stream or too few random bits"
    return Departure(evidence / (level + math.log(tests)), text)


def _lags(least: Array, most: Array, level: float) -> Iterator[Departure]:
    """Whether two draws agree in a fair bit more or less often than not, at any distance."""
    shape, total = least.shape, least.size
    first = min(total, _AT_EVERY_LAG)
    strides = {math.prod(shape[axis + 1 :]): axis for axis in reversed(range(len(shape))) if shape[axis] > 1}
    lags, pairs = np.r_[list(strides), 1:first], np.r_[[total - lag for lag in strides], first - 1 : 0 : -1]
    lower = (most < 0.5).view(np.int8) - (least >= 0.5).view(np.int8)
    middle = ((least >= 0.25) & (most < 0.75)).view(np.int8) - ((most < 0.25) | (least >= 0.75)).view(np.int8)
    bits = np.stack([lower.ravel(), middle.ravel()])  # 0 where a bit is not known
    events = "on the same side of the median", "both near the median or both far"
    for signs, near, event in zip(bits, _lagged_sums(bits[:, :first]), events, strict=True):
        sums = np.r_[[(signs[lag:] * signs[:-lag]).sum(dtype=np.int64) for lag in strides], near]
        unknown = np.where(np.arange(len(lags)) < len(strides), (signs == 0).sum(), (signs[:first] == 0).sum())
        evidence = np.maximum(abs(sums) - 2 * unknown, 0) ** 2 / (2 * pairs)
        worst = int(evidence.argmax())
        lag, share = int(lags[worst]), (1 + sums[worst] / pairs[worst]) / 2
        which = f"{lag} apart in row-major order"
        if lag in strides:
            which = f"next to each other along axis {strides[lag] - 1}" if strides[lag] else "of successive calls"
        text = f"draws {which} are not independent: {share:.1%} of {pairs[worst]} pairs are {event}, expected 50%"
        yield Departure(float(evidence[worst]) / (level + math.log(4 * len(lags))), text)


def _lagged_sums(rows: Array) -> Array:
    """For each row, the sums of `row[i] * row[i + lag]` for the lags from 1. They are whole, so rounding is undone."""
    length = rows.shape[1]
    step = 1 << (length.bit_length() - 2)  # so that the transform's length has only small factors
    spectrum = np.fft.rfft(rows.astype(np.float32), -(-2 * length // step) * step)
    return np.rint(np.fft.irfft(spectrum.real**2 + spectrum.imag**2)[:, 1:length]).astype(np.int64)


def _places(least: Array, most: Array, level: float) -> Departure:
    """The shares again, in each element over the calls, at each index of each axis, and in each eighth of an axis."""
    shape, total = least.shape, least.size
    tests = 2 * len(_EVENTS) * (total // shape[0] + sum(shape) + _BLOCKS * len(shape))
    groups, counts = [], []
    for chance in _EVENTS:
        for (name, fewest, trials), (_, largest, _) in zip(_sums(most < chance), _sums(least < chance), strict=True):
            # Of equally many trials, the extreme counts are the most surprising.
            for place in (int(fewest.argmax()), int(largest.argmin())):
                groups.append((name, place, fewest.shape or (1,)))
                counts.append((fewest.flat[place], largest.flat[place], trials, chance))
    evidence = surprise(*np.transpose(counts))
    (name, place, places), worst = groups[evidence.argmax()], counts[evidence.argmax()]
    where = name.format(", ".join(map(str, np.unravel_index(place, places))))
    text = f"{where}, {_share_text(*worst)} lie under the quantile {worst[3]:g}, expected {worst[2] * worst[3]:.0f}"
    return Departure(float(evidence.max()) / (level + math.log(tests)), text)


def _sums(events: Array) -> Iterator[tuple[str, Array, int]]:
    """For each way to group the draws: its name, the count of events in each group, and a group's size."""
    by_element = np.asarray(events.sum(0))
    yield "at the element [{}]", by_element, len(events)
    yield "in call {}", events.reshape(len(events), -1).sum(1), by_element.size
    for axis, length in enumerate(by_element.shape):
        counts = by_element.sum(tuple(other for other in range(by_element.ndim) if other != axis))
        yield f"at index {{}} of axis {axis}", counts, events.size // length
        if (block := length // _BLOCKS) > 1:
            blocks = counts[: block * _BLOCKS].reshape(_BLOCKS, block).sum(1)
            yield f"in block {{}} of {_BLOCKS} along axis {axis}", blocks, events.size // length * block
