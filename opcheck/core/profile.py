"""What a sweep found for one op and dtype, as plain data. Free of NumPy, since every result may hold one."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any

CHECK = "sweep"
# The histogram counts the errors up to each of these, then the larger ones, then those without a size.
ULP_STEPS = (0.5, 1, 2, 4, 8, 16, 64, 256, 4096, 65536)


@dataclass
class Point:
    """One element."""

    index: int  # its place in the sweep, which settles ties
    inputs: dict[str, str]
    output: str
    got: str
    expected: str
    ulps: float
    share: float  # of its error budget
    precise_ulps: float | None = None  # as mpmath measures it
    unconfirmed: str | None = None  # why mpmath does not confirm `ulps`


@dataclass
class Bin:
    """The elements at which one operand lies from `start` to the next bin's."""

    start: float
    judged: int = 0
    ulps: float = 0.0  # the worst finite error
    at: float = 0.0  # the operand there
    budget: float | None = None  # there, in ulp; only for a function of one real number
    unbounded: int = 0  # NaN or infinity in the wrong place
    warned: int = 0
    failed: int = 0
    low: float | None = None  # the least and the greatest operand that breaks the budget
    high: float | None = None
    share: float = 0.0  # the worst of those, as a multiple of its budget


@dataclass(frozen=True)
class Range:
    """A run of bins that all break the budget."""

    low: float
    high: float
    warned: int
    failed: int
    share: float


@dataclass
class Axis:
    name: str  # an input, or a part of a complex one
    dtype: str
    bins: list[Bin] = field(default_factory=list)  # ascending, with NaN last

    def ranges(self) -> Iterator[Range]:
        judged = (one for one in self.bins if one.judged)
        for (is_broken, _), run in groupby(judged, lambda one: (one.low is not None, math.isnan(one.start))):
            bins = list(run)
            if is_broken and bins[0].low is not None and bins[-1].high is not None:
                warned, failed = sum(one.warned for one in bins), sum(one.failed for one in bins)
                yield Range(bins[0].low, bins[-1].high, warned, failed, max(one.share for one in bins))


@dataclass
class Profile:
    inputs: int  # in the whole sweep, with all its shards
    exhaustive: bool = False
    settings: list[str] = field(default_factory=list)  # what was fixed or narrowed, as NAME=VALUE
    of_calls: bool = False  # the op is not elementwise, so each input is a whole call
    returned: int = 0  # the inputs for which the kernel gave a result
    histogram: list[int] = field(default_factory=lambda: [0] * (len(ULP_STEPS) + 2))
    warned: int = 0
    failed: int = 0
    worst: Point | None = None  # in ulp, of the finite errors
    tightest: Point | None = None  # as a share of its budget; if over 1, the first finding was made from it
    axes: list[Axis] = field(default_factory=list)
    found_at: list[int] = field(default_factory=list)  # for each finding, its place in the sweep

    def __post_init__(self) -> None:
        if len(self.histogram) != len(ULP_STEPS) + 2:
            raise ValueError(f"a profile's histogram must have {len(ULP_STEPS) + 2} counts")

    def to_json(self) -> dict[str, Any]:
        data = asdict(self)
        for axis, entry in zip(self.axes, data["axes"], strict=True):
            entry["ranges"] = list(map(asdict, axis.ranges()))
        return dict(_strict(data))


def _strict(value: Any) -> Any:
    """NaN and the infinities are strings, as in a case file. What has no value is left out."""
    if isinstance(value, dict):
        return {key: _strict(member) for key, member in value.items() if member is not None}
    if isinstance(value, list):
        return list(map(_strict, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
