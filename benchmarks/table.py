"""The rows of the benchmark's Markdown table."""

from dataclasses import dataclass

HEADER = "| Work | opcheck | Against | Its cost | Ratio | Target | Met |\n|---|--:|---|--:|---|---|---|"
_SCALES = {"s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs")), "B": ((2**30, "GiB"), (2**20, "MiB"))}


@dataclass(frozen=True)
class Row:
    """Two costs, in seconds or in bytes. With neither target the ratio is only reported."""

    work: str
    ours: float
    against: str
    theirs: float
    at_most: float | None = None  # times their cost
    faster: float | None = None  # at least so many times
    unit: str = "s"

    def __str__(self) -> str:
        ratio = self.ours / self.theirs
        if self.faster:
            judged = f"{_rounded(1 / ratio)} times faster", f"at least {self.faster:,g}", _met(ratio * self.faster <= 1)
        elif self.at_most:
            judged = f"{_rounded(ratio)} times", f"at most {self.at_most:,g}", _met(ratio <= self.at_most)
        else:
            judged = f"{_rounded(ratio)} times", "none", ""
        cells = self.work, self._amount(self.ours), self.against, self._amount(self.theirs), *judged
        return f"| {' | '.join(cells)} |"

    def _amount(self, cost: float) -> str:
        scales = _SCALES[self.unit]
        size, name = next((scale for scale in scales if cost >= scale[0]), scales[-1])
        return f"{_rounded(cost / size)} {name}"


def _rounded(number: float) -> str:
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def _met(is_met: bool) -> str:
    return "yes" if is_met else "**no**"
