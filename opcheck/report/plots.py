"""The geometry of a plot of error against input, which page.profiles.html draws as SVG."""

import math
from bisect import bisect_right
from dataclasses import dataclass

from opcheck.core.arrays import number_text
from opcheck.core.profile import Axis, Bin
from opcheck.report.profiles import size_text

WIDTH, HEIGHT = 900, 220
LEFT, TOP = 58, 22  # NaN and infinity in the wrong place are marked in a row above the top
_LEAST = 2.0**-4  # ulp, at the foot of the plot
_LETTER_WIDTH = 7.5
_LANDMARKS = (1, 10, 0.1, 100, 1e-3, 1e4, 1e-6, 1e10, 1e-10, 1e30, 1e-30, 1e100, 1e-100, 1e300, 1e-300)


@dataclass(frozen=True)
class Column:
    x: float
    y: float
    grade: str
    is_unbounded: bool
    title: str


@dataclass(frozen=True)
class Plot:
    name: str
    column_width: float
    columns: list[Column]
    budget: str  # an SVG path
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def plot_of(axis: Axis) -> Plot:
    """The bins are equally wide, and the error is on a logarithmic scale."""
    bins, width = axis.bins, WIDTH / len(axis.bins)
    budgets = sorted(one.budget for one in bins if one.budget)
    tallest = max(1.0, *budgets[len(budgets) // 2 :][:1], *(one.ulps for one in bins))
    low, high = math.log2(_LEAST), min(math.ceil(math.log2(tallest)) + 1, 64)

    def height(ulps: float) -> float:
        share = (min(math.log2(max(ulps, _LEAST)), high) - low) / (high - low)
        return round(TOP + HEIGHT * (1 - share), 1)

    columns, path, is_drawing = [], [], False
    for place, one in enumerate(bins):
        x = round(LEFT + place * width, 2)
        grade = "fail" if one.failed else "warn" if one.warned else "pass"
        columns.append(Column(x, min(height(one.ulps), TOP + HEIGHT - 1), grade, one.unbounded > 0, _title(axis, one)))
        if budget := one.budget if one.budget and one.budget <= 2.0**high else None:
            path.append(f"{'L' if is_drawing else 'M'}{x} {height(budget)}h{width:.2f}")
        is_drawing = bool(budget)
    step = math.ceil((high - low) / 9)
    powers = [2.0**power for power in range(-4 // step * step, high + 1, step) if power >= low]
    y_ticks = [(height(power), f"{power:g}" if power < 1e5 else f"{power:.0e}") for power in powers]
    return Plot(axis.name, round(width + 0.05, 2), columns, "".join(path), _x_ticks(bins, width), y_ticks)


def _title(axis: Axis, one: Bin) -> str:
    counts = ((one.judged, "judged"), (one.failed, "fail"), (one.warned, "warn"), (one.unbounded, "NaN or inf"))
    said = ", ".join(f"{count:,} {what}" for count, what in counts if count)
    return f"{size_text(one.ulps)} ulp at {axis.name} = {number_text(one.at, axis.dtype)}; {said}"


def _x_ticks(bins: list[Bin], width: float) -> list[tuple[float, str]]:
    starts = [one.start for one in bins if not math.isnan(one.start)]
    if not starts:
        return [(LEFT + width / 2, "nan")]
    rounds = [0.0, *(sign * size for size in _LANDMARKS for sign in (1, -1))]
    finite = [start for start in starts if abs(start) < 1e308] or [0.0]
    ticks = [
        (bisect_right(starts, v) - 0.5, f"{v:g}".replace("e+", "e")) for v in rounds if finite[0] <= v <= finite[-1]
    ]
    if len(ticks) < 4:
        digits = next((n for n in range(3, 17) if len({f"{v:.{n}g}" for v in starts}) >= min(len(starts), 24)), 17)
        ticks = [(place + 0.5, f"{starts[place]:.{digits}g}") for place in range(0, len(starts), len(starts) // 6 + 1)]
    ticks = [(len(bins) - 0.5, "nan")] * (len(starts) < len(bins)) + ticks
    kept: list[tuple[float, str]] = []
    for place, label in ticks:
        x = round(LEFT + place * width, 1)
        if all(abs(x - other) >= _LETTER_WIDTH * (1 + len(label + text) / 2) for other, text in kept):
            kept.append((x, label))
    return kept
