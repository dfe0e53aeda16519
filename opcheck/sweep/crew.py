"""The workers of a sweep. Unlike a pool of units, it is fed as it goes, and keeps its blocks in order."""

import select
from collections.abc import Iterator
from types import TracebackType
from typing import Any

from opcheck.backends.choice import BackendChoice
from opcheck.errors import InternalError, UsageError
from opcheck.runner import processes
from opcheck.runner.channel import Channel
from opcheck.runner.host import Loaded
from opcheck.runner.unit import Settings
from opcheck.sweep.blocks import Block, Done
from opcheck.sweep.worker import serve_blocks


class Crew:
    """Leaving the context ends every process that it started, and all that those started."""

    def __init__(self, choice: BackendChoice, settings: Settings) -> None:
        self._greeting = choice, settings
        self._pids: dict[Channel, int] = {}

    def __enter__(self) -> "Crew":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        for channel in list(self._pids):
            self._retire(channel)

    def grow_to(self, count: int) -> None:
        while len(self._pids) < count:
            pid, channel = processes.start(serve_blocks, own_group=True)
            self._pids[channel] = pid
            channel.send(self._greeting)

    def loaded(self) -> Loaded:
        """Waits for the first worker's backend. Call it once, before `run`."""
        loaded: Loaded = self._receive(next(iter(self._pids)))
        return loaded

    def run(self, blocks: Iterator[Block]) -> Iterator[tuple[Block, Done]]:
        """In the order of `blocks`, whichever finishes first. A block is taken only when a worker is free."""
        idle = [next(iter(self._pids))]
        busy: dict[Channel, tuple[int, Block]] = {}
        finished: dict[int, tuple[Block, Done]] = {}
        taken = given = 0
        while True:
            while idle and (block := next(blocks, None)):
                busy[idle[-1]], taken = (taken, block), taken + 1
                idle.pop().send(block)
            if not busy:
                return
            for channel in select.select(list(self._pids), [], [])[0]:
                message = self._receive(channel)
                idle.append(channel)
                if channel in busy:  # else it has only just loaded
                    number, done = busy.pop(channel)
                    finished[number] = done, message
            while given in finished:
                yield finished.pop(given)
                given += 1

    def _receive(self, channel: Channel) -> Any:
        try:
            message = channel.receive()
        except EOFError:
            ending = processes.describe_exit(self._retire(channel))
            raise InternalError(f"a worker, which runs opcheck and the reference, {ending}") from None
        if isinstance(message, UsageError):
            raise message
        return message

    def _retire(self, channel: Channel) -> int:
        processes.kill(pid := self._pids.pop(channel), group=True)
        channel.close()
        return processes.wait(pid)
