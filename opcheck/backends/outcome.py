"""What one call of a kernel did, as data that can leave its process."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from opcheck.arrays import Array

# What fresh and what freed memory is filled with in a kernel's process.
POISON_BYTES = (0x5A, 0xA5)


class Ending(Enum):
    RETURNED = "returned"
    MALFORMED = "returned something that is no result"
    RAISED = "raised"
    OUT_OF_MEMORY = "out of memory"
    UNSUPPORTED = "unsupported"
    CRASH = "crash"
    TIMEOUT = "timeout"


class Incident(NamedTuple):
    kind: str
    subject: str
    message: str


@dataclass
class Outcome:
    ending: Ending = Ending.RETURNED
    detail: str = ""
    outputs: dict[str, Array] = field(default_factory=dict)
    gradients: dict[str, Array | None] = field(default_factory=dict)  # by input
    incidents: list[Incident] = field(default_factory=list)
    repeat: "Outcome | None" = None  # a second call's, where it differs
    conventions: tuple[str, ...] = ()
    seconds: float = 0.0

    @property
    def is_fatal(self) -> bool:
        return self.ending in (Ending.CRASH, Ending.TIMEOUT)
