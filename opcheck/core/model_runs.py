"""What became of each call of a model, as plain data."""

from collections import Counter
from dataclasses import dataclass, field

SPEC, MEASURED = "spec", "measured"
# Calls that have no one right answer.
RANDOM, UNINITIALISED, VALUE_FREE = "random", "uninitialised", "value-free"


@dataclass
class Step:
    """The calls of one op at one place in a model."""

    call: str
    where: str  # the module's path, or the node's name
    backward: bool = False
    oracle: str | None = None  # None if they were not judged
    status: str = "pass"  # the worst of them; `inconclusive` if they were not judged
    calls: int = 0
    budget_used: float | None = None  # the largest error as a share of its budget; over 1 for a wrong value
    is_wrong_fused: bool = False  # right alone, and one of the calls that fail when they are compiled together


@dataclass
class ModelRun:
    name: str  # the model's file, with what tells this run from others of it
    backend: str
    steps: list[Step] = field(default_factory=list)  # in the order of their first calls
    apart: dict[str, int] = field(default_factory=dict)  # how many calls were random, uninitialised or value-free
    sampled: int = 0  # calls that were judged on a sample of their rows
    first_nonfinite: str | None = None  # the first call that made a NaN or an infinity, and whether rightly

    @property
    def calls_by_oracle(self) -> Counter[str | None]:
        counts: Counter[str | None] = Counter()
        for step in self.steps:
            counts[step.oracle] += step.calls
        return counts
