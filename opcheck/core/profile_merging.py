"""Adds up the parts of a sweep, be they blocks or shards. The order in which they come makes no difference."""

import math
from collections.abc import Sequence
from dataclasses import replace

from opcheck.core.profile import Axis, Bin, Point, Profile
from opcheck.core.results import Finding, Result

_MOST_DECLINED = 0.9


def added(one: Result, other: Result) -> Result:
    assert one.profile is not None
    assert other.profile is not None
    profile = _added_profiles(one.profile, other.profile)
    found = _findings([one, other], profile.tightest)
    profile.found_at = [index for index, _ in found]
    shares = [share for share in (one.budget_used, other.budget_used) if share is not None]
    return concluded(
        replace(
            one,
            cases=one.cases + other.cases,
            declined=one.declined + other.declined,
            findings=[finding for _, finding in found],
            budget_used=max(shares, default=None),
            conventions=sorted({*one.conventions, *other.conventions}),
            notes=sorted({*one.notes, *other.notes}),
            error=one.error or other.error,
            seconds=round(one.seconds + other.seconds, 4),
            profile=profile,
        )
    )


def concluded(result: Result) -> Result:
    """With the status that its counts and findings add up to."""
    grades = {finding.grade for finding in result.findings}
    returned = result.profile.returned if result.profile else 0
    if result.error:
        result.status = "error"
    elif grades:
        result.status = "fail" if "fail" in grades else "warn"
    elif result.declined and not returned:
        result.status = "unsupported"
    elif not result.cases or result.declined > _MOST_DECLINED * (result.declined + returned):
        result.status = "inconclusive"
    else:
        result.status = "pass"
    return result


def _added_profiles(one: Profile, other: Profile) -> Profile:
    axes = {axis.name: axis for axis in one.axes}
    for axis in other.axes:
        axes[axis.name] = _added_axes(axes[axis.name], axis) if axis.name in axes else axis
    worst = [point for point in (one.worst, other.worst) if point]
    tightest = [point for point in (one.tightest, other.tightest) if point]
    return replace(
        one,
        returned=one.returned + other.returned,
        histogram=[first + second for first, second in zip(one.histogram, other.histogram, strict=True)],
        warned=one.warned + other.warned,
        failed=one.failed + other.failed,
        worst=max(worst, key=lambda point: (point.ulps, -point.index), default=None),
        tightest=max(tightest, key=lambda point: (point.share, -point.index), default=None),
        axes=list(axes.values()),
    )


def _findings(parts: Sequence[Result], tightest: Point | None) -> list[tuple[int, Finding]]:
    """The finding for the number that is furthest past its budget, and the earliest of each other kind."""
    numbers, others = [], []
    for part in parts:
        assert part.profile is not None
        found = list(zip(part.profile.found_at, part.findings, strict=False))
        if (point := part.profile.tightest) and point.share > 1:
            numbers += found[:1] if point is tightest else []
            found = found[1:]
        others += found
    earliest: dict[tuple[str, ...], tuple[int, Finding]] = {}
    for index, finding in sorted(others, key=lambda entry: (entry[0], entry[1].kind, entry[1].subjects)):
        earliest.setdefault((finding.kind, *finding.subjects), (index, finding))
    return numbers + list(earliest.values())


def _rank(one: Bin) -> tuple[bool, float]:
    return (True, 0) if math.isnan(one.start) else (False, one.start)


def _added_axes(one: Axis, other: Axis) -> Axis:
    bins = {_rank(each): each for each in one.bins}
    for each in other.bins:
        key = _rank(each)
        bins[key] = _added_bins(bins[key], each) if key in bins else each
    return replace(one, bins=[bins[key] for key in sorted(bins)])


def _added_bins(one: Bin, other: Bin) -> Bin:
    def worseness(each: Bin) -> tuple[bool, float, float, float]:
        return each.judged > 0, each.ulps, -each.at, -math.copysign(1, each.at)

    return replace(
        max(one, other, key=worseness),
        judged=one.judged + other.judged,
        unbounded=one.unbounded + other.unbounded,
        warned=one.warned + other.warned,
        failed=one.failed + other.failed,
        low=min((each.low for each in (one, other) if each.low is not None), default=None),
        high=max((each.high for each in (one, other) if each.high is not None), default=None),
        share=max(one.share, other.share),
    )
