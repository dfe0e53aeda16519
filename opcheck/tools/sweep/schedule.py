"""Hands a sweep's blocks to the workers, adds their results up in order, and has what they found diagnosed."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from opcheck.core.profile_merging import added
from opcheck.core.results import Result
from opcheck.engine.job import Job
from opcheck.engine.pool import Pool
from opcheck.engine.schedule import Progress, Schedule
from opcheck.tools.sweep.blocks import HANG, Block, Done
from opcheck.tools.sweep.diagnosis import Sighting
from opcheck.tools.sweep.plan import identity
from opcheck.tools.sweep.worker import BlockTask, DiagnosisTask

_MOST_TROUBLE = 2 * HANG
_GAVE_UP = "given up after repeated crashes, hangs or exceptions; a range such as x=0:1 sweeps around them"


class BlockSchedule(Schedule):
    def __init__(self, job: Job, pool: Pool, blocks: Sequence[Block]) -> None:
        shard, shards = job.resources.shard
        self._pool, self._fail_fast = pool, job.settings.fail_fast
        self._blocks = blocks[shard - 1 :: shards]  # in turn, since the cost of a function varies with its input
        self._ended: set[int] = set()  # the positions of which no more blocks are wanted
        self._waiting = deque(map(BlockTask, self._blocks))
        self.tasks, self.is_whole = len(self._blocks), shards == 1
        self.identity = identity(blocks, pool.loaded(), job.settings.seed) if shards > 1 else ""

    def results(self, progress: Progress, started: float) -> Iterator[Result]:
        results, trouble, left = dict[int, Result](), Counter[int](), Counter[int]()
        sightings: dict[int, list[Sighting]] = {}  # those of each result's findings
        for block in self._blocks:
            left[block.position] += block.stop - block.start
        total = left.total()
        for task, done in self._in_order():
            block, position = task.block, task.block.position
            if isinstance(task, DiagnosisTask):
                swept = results[position]
                yield added(replace(swept, findings=done.result.findings or swept.findings), done.result)
                continue
            if position in self._ended:
                continue
            result = results[position] = added(results[position], done.result) if position in results else done.result
            seen = {id(one.finding): one for one in (*sightings.get(position, ()), *done.sightings)}
            sightings[position] = [seen[id(finding)] for finding in result.findings]
            trouble[position] += done.trouble
            left[position] -= block.stop - block.start
            gives_up, fails_fast = trouble[position] >= _MOST_TROUBLE, self._fail_fast and result.status == "fail"
            result.notes += [_GAVE_UP] * bool(gives_up and left[position] and not done.is_hopeless)
            if gives_up or fails_fast or done.is_hopeless or not left[position]:
                self._ended.add(position)
                left[position] = 0
                if result.findings:
                    self._waiting.appendleft(DiagnosisTask(block, sightings.pop(position)))
            progress.advance(total - left.total(), total, result)
            if not fails_fast:  # the job would stop here, before the diagnosis
                yield result
        self.is_complete = True

    def _in_order(self) -> Iterator[tuple[BlockTask, Done]]:
        """In the order in which they were handed out, so that timing has no say in where a sweep is given up."""
        taken: list[BlockTask] = []
        early, given = dict[int, Done](), 0

        def next_task() -> tuple[int, BlockTask] | None:
            while self._waiting:
                task = self._waiting.popleft()
                if isinstance(task, DiagnosisTask) or task.block.position not in self._ended:
                    taken.append(task)
                    return len(taken) - 1, task
            return None

        for number, done in self._pool.answers(next_task):
            early[number] = done
            while given in early:
                yield taken[given], early.pop(given)
                given += 1
