"""The interface of a source of cases, and the source that a spec's strata make."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from opcheck.cases.case import Case
from opcheck.cases.generate import Generator
from opcheck.cases.invalid import invalid_cases
from opcheck.cases.longest import longest_cases
from opcheck.cases.schedule import endless_cases
from opcheck.cases.sharing import Share
from opcheck.cases.support import Support
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.spec.example import Point


@dataclass(frozen=True)
class Sampling:
    """What cases are wanted for. The same sampling always gives the same cases."""

    spec: Spec
    support: Support
    check: str
    dtype: str
    seed: int
    notes: list[str] = field(default_factory=list)  # a source adds what it could not draw
    share: Share = field(default_factory=Share)

    def generator(self) -> Generator:
        generator = Generator(self.spec, self.support, self.check, self.dtype, self.seed)
        generator.notes, generator.strata.share = self.notes, self.share
        return generator


class Acceptance(ABC):
    """Follows which calls a kernel takes, where nothing says that it must take them all. It holds plain data."""

    @abstractmethod
    def add(self, case: Case, is_declined: bool) -> None: ...

    @abstractmethod
    def point_to_draw_at(self) -> "Point | None":
        """A call that the kernel takes, if it has declined the one at which most values were tried."""

    @abstractmethod
    def notes(self) -> list[str]: ...

    @abstractmethod
    def doubt(self) -> str | None:
        """Why what the kernel took is too little for a pass."""


class Source(ABC):
    """Where cases come from. It crosses to a worker, so it holds plain data."""

    ends_at_plain_failure = False  # its cases are costly, so a failure with no condition ends the unit

    def acceptance(self) -> Acceptance | None:
        """Without one, a kernel must take most of the cases."""
        return None

    def cases_at(self, sampling: Sampling, point: "Point") -> Iterable[Case]:
        """Every stratum of values, at the call that its `acceptance` has named."""
        return ()

    @abstractmethod
    def cases(self, sampling: Sampling, count: int | None) -> Iterable[Case]:
        """Those of an ordinary run. Without a count, the source decides how many."""

    @abstractmethod
    def more_cases(self, sampling: Sampling) -> Iterator[Case]:
        """For `--budget`: cases that differ from seed to seed. There may be no end to them."""

    def longest(self, sampling: Sampling) -> Iterable[Case]:
        """The few costly cases that end an ordinary run without a count."""
        return ()


@dataclass(frozen=True)
class StrataSource(Source):
    def cases(self, sampling: Sampling, count: int | None) -> Iterable[Case]:
        spec, support, dtype, seed = sampling.spec, sampling.support, sampling.dtype, sampling.seed
        if sampling.check == "reject":
            return invalid_cases(spec, support, dtype, seed, count)
        if sampling.check == "shape":
            from opcheck.cases.shape_cases import shape_cases

            return shape_cases(spec, support, dtype, seed, count)
        return sampling.generator().cases(count)

    def longest(self, sampling: Sampling) -> Iterable[Case]:
        return longest_cases(sampling.generator())

    def more_cases(self, sampling: Sampling) -> Iterator[Case]:
        return iter(self.cases(sampling, None)) if sampling.check == "reject" else endless_cases(sampling.generator())
