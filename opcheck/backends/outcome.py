"""What one call of a kernel did, as data that can leave its process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from opcheck.cases.case import gradient_name
from opcheck.cases.sequences import Offsets
from opcheck.core.arrays import Array
from opcheck.core.periods import Version
from opcheck.spec.shape_functions import Declared, Shape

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
    OWN_ERROR = "an exception in opcheck's own code"


class Incident(NamedTuple):
    kind: str
    subject: str
    message: str


@dataclass(frozen=True)
class Claim:
    """What one of a backend's shape inferences says of a call."""

    source: str  # the inference's name
    # By output. A length is a number, -1 for unknown, or an expression in the case's symbols.
    shapes: Mapping[str, Declared] = field(default_factory=dict)
    values: Mapping[str, Declared] = field(default_factory=dict)  # flat, where it knows them
    is_symbolic: bool = False  # it can give expressions
    error: str | None = None  # what it raised
    declined: str | None = None  # why it has no answer, through no fault of its own
    mismatches: tuple[Incident, ...] = ()  # with the kernel's result, where the backend compares the two itself


@dataclass
class Outcome:
    ending: Ending = Ending.RETURNED
    detail: str = ""
    outputs: dict[str, Array] = field(default_factory=dict)
    gradients: dict[str, Array | None] = field(default_factory=dict)  # by input
    incidents: list[Incident] = field(default_factory=list)
    repeat: "Outcome | None" = None  # a second call's, where it differs
    samples: dict[str, Array] = field(default_factory=dict)  # a random op's outputs of all calls, on a new first axis
    conventions: tuple[str, ...] = ()
    seconds: float = 0.0
    lod: dict[str, Offsets] = field(default_factory=dict)  # by output
    claims: list[Claim] = field(default_factory=list)
    shapes: dict[str, Shape] | None = None  # in a shape case, of what the kernel returned; `detail` if it raised
    # In a case with repeated rows `outputs` has the first rows, and this what later ones hold instead.
    elsewhere: dict[str, list[Version]] = field(default_factory=dict)
    traceback: str = ""  # of an exception on valid input
    observed: dict[str, Any] = field(default_factory=dict)  # of a candidate: what it ran, or where it departs
    spoils_device: bool = (
        False  # a refusal by an abort or a device-side assert, after which the process must be replaced
    )

    def __getstate__(self) -> dict[str, Any]:
        """Without what is at its default, since one crosses between processes for every case."""
        state = {name: value for name, value in vars(self).items() if value and value is not Ending.RETURNED}
        return state if self.shapes is None else state | {"shapes": self.shapes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__init__(**state)  # type: ignore[misc]

    @property
    def results(self) -> dict[str, Array]:
        """Outputs and gradients, by the names that a message gives them."""
        if not self.gradients:
            return self.outputs
        return self.outputs | {gradient_name(key): v for key, v in self.gradients.items() if v is not None}

    @property
    def is_fatal(self) -> bool:
        return self.ending is Ending.CRASH or self.ending is Ending.TIMEOUT or self.spoils_device
