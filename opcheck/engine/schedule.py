"""How a plan's work is handed to the workers, and how their answers become results."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence

from opcheck.core.results import Result
from opcheck.engine.job import Job
from opcheck.engine.pool import AnyPool
from opcheck.engine.unit import Unit


class Progress:
    """Is told how far a job has come. This one shows nothing."""

    def advance(self, done: int, total: int, latest: Result | None) -> None:
        """The numbers count results, or a sweep's inputs."""

    def spend(self, left: float, seconds: float, results: Collection[Result]) -> None:
        """Under a time budget of so many seconds, once every result has had its ordinary run."""


class Schedule(ABC):
    tasks: int  # in this shard
    is_whole: bool  # no other shard has a task
    is_complete = False  # every result of this shard has come
    identity = ""  # what all the shards of one run share

    @abstractmethod
    def results(self, progress: Progress, started: float) -> Iterator[Result]:
        """As they finish. A result may come again at the same position, with more in it.

        `started` is when the job began, by the monotonic clock.
        """

    def notes(self) -> list[str]:
        """For the report, when the job has ended."""
        return []


class UnitSchedule(Schedule):
    """One task for each unit."""

    def __init__(self, job: Job, pool: AnyPool, units: Sequence[Unit]) -> None:
        self.job, self.pool, self.positions = job, pool, list(range(len(units)))
        if job.resources.shard[1] > 1:
            from opcheck.engine.shards import plan_identity, shard_positions

            offered = pool.offered(list(units))
            self.identity = plan_identity(units, offered, pool.loaded().info, job.settings)
            self.positions = shard_positions(units, offered, *job.resources.shard)
        self.units = [units[position] for position in self.positions]
        self.tasks, self.is_whole, self.is_complete = len(self.units), len(self.units) == len(units), not self.units

    def results(self, progress: Progress, started: float) -> Iterator[Result]:
        progress.advance(0, self.tasks, None)
        for done, (number, result) in enumerate(self.pool.run(self.units), 1):
            result.position, self.is_complete = self.positions[number], done == self.tasks
            progress.advance(done, self.tasks, result)
            yield result
