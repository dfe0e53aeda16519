"""What every format says of a sweep's profile, and its form in the terminal."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from opcheck.core.arrays import number_text
from opcheck.core.profile import ULP_STEPS, Axis, Point, Profile, Range
from opcheck.core.results import Result
from opcheck.report.text import Screen, counted

_BAR = 30
_MOST_RANGES = 12


class Step(NamedTuple):
    label: str
    inputs: int
    share: float
    bar: float  # from 0 to 1; logarithmic, or one input in a billion would not show


def size_text(size: float) -> str:
    """With enough digits to show on which side of a step of the histogram it lies."""
    if 1000 <= size < 1e7:
        return f"{size:,.0f}"
    texts = [f"{size:.{digits}g}" for digits in range(3, 8)]
    return next((text for text in texts if float(text) not in ULP_STEPS or float(text) >= size), texts[0])


def coverage(result: Result, profile: Profile) -> str:
    noun = "drawn call" if profile.of_calls else "input" if profile.exhaustive else "sampled input"
    text = "all " * (profile.exhaustive and profile.inputs > 1) + counted(profile.inputs, noun)
    text = f"{profile.returned:,} of {text}" if profile.returned < profile.inputs else text
    text += f" with {' '.join(profile.settings)}" if profile.settings else ""
    if profile.of_calls:
        return f"{counted(result.cases, 'value')} from {text}"
    return text + (f"; {profile.returned - result.cases:,} not judged" if result.cases < profile.returned else "")


def _place(point: Point) -> str:
    inputs = ", ".join(f"{name} = {value}" for name, value in point.inputs.items())
    return f"at {inputs}: {point.output} is {point.got}, expected {point.expected}"


def _confirmation(point: Point) -> str:
    return f"not confirmed by mpmath: {point.unconfirmed}" if point.unconfirmed else "confirmed by mpmath"


def _share(share: float) -> str:
    if math.isinf(share):
        return "beyond any budget"
    return f"{share:.0%} of the budget" if share <= 1 else f"{size_text(share)} times the budget"


def _makes_redundant(worst: Point, tightest: Point) -> bool:
    return worst.ulps > 0 and worst.share >= (tightest.share if tightest.share > 1 else 0.8 * tightest.share)


def extremes(profile: Profile) -> Iterator[tuple[str, list[str]]]:
    """The worst error in ulp and, if it is another, the one that is worst for its budget. Each with its details."""
    worst, tightest = profile.worst, profile.tightest
    if worst and worst.ulps:
        yield f"worst error: {size_text(worst.ulps)} ulp, {_share(worst.share)}", [_place(worst), _confirmation(worst)]
    elif worst and not tightest:
        yield "no error: every result equals the reference's", []
    if tightest and not (worst and _makes_redundant(worst, tightest)):
        size = f"{size_text(tightest.ulps)} ulp" if math.isfinite(tightest.ulps) else "a wrong NaN or infinity"
        title = "closest to its budget" if tightest.share <= 1 else "furthest past its budget"
        yield f"{title}: {size}, {_share(tightest.share)}", [_place(tightest), _confirmation(tightest)]


def steps(profile: Profile) -> list[Step]:
    """The histogram, up to its last finite step that has any."""
    labels = [f"up to {step:,g} ulp" for step in ULP_STEPS] + [f"over {ULP_STEPS[-1]:,} ulp", "NaN or inf"]
    counts, total = profile.histogram, sum(profile.histogram)
    last = max((place for place, count in enumerate(counts[:-1]) if count), default=-1)
    return [
        Step(label, count, count / total, math.log1p(count) / math.log1p(max(counts)))
        for place, (label, count) in enumerate(zip(labels, counts, strict=True))
        if count or place < last
    ]


def range_text(axis: Axis, span: Range) -> str:
    low, high = (number_text(end, axis.dtype) for end in (span.low, span.high))
    counts = [f"{count:,} {grade}" for count, grade in ((span.failed, "fail"), (span.warned, "warn")) if count]
    where = f"{axis.name} = {low}" if low == high else f"{low} <= {axis.name} <= {high}"
    up_to = "up to " * (span.failed + span.warned > 1 and math.isfinite(span.share))
    return f"{where}: {', '.join(counts)}; {up_to}{_share(span.share)}"


def broken_ranges(profile: Profile) -> Iterator[str]:
    """For each operand the worst few, in ascending order."""
    for axis in profile.axes:
        ranges = list(axis.ranges())
        kept = sorted(sorted(range(len(ranges)), key=lambda place: -ranges[place].share)[:_MOST_RANGES])
        yield from (range_text(axis, ranges[place]) for place in kept)
        if len(kept) < len(ranges):
            yield f"and {counted(len(ranges) - len(kept), 'more range')} of {axis.name}, which the JSON report has"


def broken_count(profile: Profile) -> str | None:
    count = profile.warned + profile.failed
    return f"the budget is broken at {counted(count, 'value' if profile.of_calls else 'input')}" if count else None


def facts(result: Result, profile: Profile) -> Iterator[str]:
    yield coverage(result, profile)
    for title, details in extremes(profile):
        yield " ".join([title, *details[:1], *(f"({one})" for one in details[1:])])
    yield from broken_ranges(profile)


def print_profile(screen: Screen, result: Result, heading: str, style: str, briefly: bool) -> None:
    profile = result.profile
    assert profile is not None
    screen.line((heading, "bold"), "  ", (result.status.upper() if result.status == "fail" else result.status, style))
    if result.status == "unsupported":
        screen.wrapped("; ".join(result.notes), "  ", "dim")
        return
    screen.wrapped(coverage(result, profile), "  ")
    for title, details in extremes(profile):
        screen.wrapped(title, "  ", "bold")
        for detail in details:
            screen.wrapped(detail, "    ")
    shown = [] if briefly else steps(profile)
    digits = max((len(f"{step.inputs:,}") for step in shown), default=0)
    block = "█" if screen.console.encoding.startswith("utf") else "#"
    for step in shown:
        share = "<0.01%" if 0 < step.share < 1e-4 else f"{step.share:.2%}"
        numbers = f"  {step.label:>16}  {step.inputs:>{digits},}  {share:>7}  "
        screen.line(numbers, (block * math.ceil(_BAR * step.bar), "cyan"))
    if broken := broken_count(profile):
        screen.wrapped(f"{broken}{':' * bool(profile.axes)}", "  ", style)
    for line in broken_ranges(profile):
        screen.wrapped(line, "    ")
