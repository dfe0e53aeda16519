"""Long-lived workers. Each performs tasks against its own kernel process, and only answers come back."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import TracebackType
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from opcheck.backends.choice import BackendChoice
from opcheck.core import processes
from opcheck.core.channel import Channel, readable
from opcheck.core.errors import InternalError, UsageError
from opcheck.core.memory import keep_freed_memory
from opcheck.core.results import BackendInfo, Result
from opcheck.core.shared_memory import shared_area
from opcheck.engine.host import Loaded
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit

if TYPE_CHECKING:
    from opcheck.engine.cluster import ClusterPool

AnyPool: TypeAlias = "Pool | ClusterPool"


class Task(Protocol):
    """A piece of work for one worker."""

    def perform(self, kernel: Kernel, settings: Settings) -> Any: ...

    def lost(self, backend: BackendInfo, cause: str) -> Any:
        """The answer if its worker died."""


def serve_worker(channel: Channel) -> None:
    choice, settings = channel.receive()
    shared_area()  # before the kernel's process is forked
    try:
        kernel = Kernel(choice, settings.timeout)
        channel.send(kernel.loaded)
        keep_freed_memory()
        while True:
            request: list[Unit] | Task = channel.receive()
            channel.send(_offered(request, kernel) if isinstance(request, list) else request.perform(kernel, settings))
    except UsageError as error:
        channel.send(error)


def _offered(units: list[Unit], kernel: Kernel) -> list[bool]:
    supports = {}
    for op, unit in {unit.spec.op: unit for unit in units}.items():
        with contextlib.suppress(InternalError):  # the op's units will report it
            supports[op] = kernel.open(unit.spec, imposed=unit.imposed)
    return [
        support is None or (support.offers(unit.check) and unit.dtype in support.dtypes)
        for unit in units
        for support in [supports.get(unit.spec.op)]
    ]


@dataclass(eq=False)
class _Worker:
    pid: int
    channel: Channel
    task: tuple[int, Task] | None = None

    def receive(self) -> Any:
        message = self.channel.receive()
        if isinstance(message, UsageError):
            raise message
        return message


def fork_worker() -> tuple[int, Channel]:
    return processes.start(serve_worker, own_group=True)


def spawn_worker() -> tuple[int, Channel]:
    """For a caller that has threads."""
    return processes.spawn(serve_worker)


class Pool:
    """Leaving the context ends every process that it started, and all that those started."""

    def __init__(
        self, choice: BackendChoice, settings: Settings, start: Callable[[], tuple[int, Channel]] = fork_worker
    ) -> None:
        self._choice, self._settings, self._start = choice, settings, start
        self._workers: list[_Worker] = []
        self._loaded: Loaded | None = None

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()

    def kill(self) -> None:
        for worker in list(self._workers):
            processes.kill(worker.pid, group=True)

    def close(self) -> None:
        self.kill()
        while self._workers:
            self._retire(self._workers[-1])

    def grow_to(self, count: int) -> None:
        while len(self._workers) < count:
            self._workers.append(_Worker(*self._start()))
            self._workers[-1].channel.send((self._choice, self._settings))

    def _retire(self, worker: _Worker) -> int:
        processes.kill(worker.pid, group=True)
        self._workers.remove(worker)
        worker.channel.close()
        return processes.wait(worker.pid)

    def loaded(self) -> Loaded:
        """Waits until the backend has loaded in the first worker."""
        if self._loaded is None:
            self.grow_to(1)
            try:
                self._loaded = self._workers[0].receive()
            except EOFError:
                raise InternalError("a worker died as it started") from None
        return self._loaded

    def offered(self, units: list[Unit]) -> list[bool]:
        """For each unit, whether the backend claims a kernel for it."""
        self.loaded()
        self._workers[0].channel.send(units)
        try:
            return list(self._workers[0].receive())
        except EOFError:
            raise InternalError("a worker died as it asked the backend for its kernels") from None

    def run(self, units: Sequence[Unit]) -> Iterator[tuple[int, Result]]:
        """Each unit's position and result, as they finish."""
        tasks = enumerate(units)
        return self.answers(lambda: next(tasks, None))

    def answers(self, next_task: Callable[[], tuple[int, Task] | None]) -> Iterator[tuple[int, Any]]:
        """Asks for a task whenever a worker is idle, until all are. For a worker that dies, the answer is an error."""
        info, idle = self.loaded().info, [self._workers[0]]
        while True:
            while idle and (task := next_task()):
                worker = idle.pop()
                worker.task = task
                worker.channel.send(task[1])
            if idle and not any(worker.task for worker in self._workers):
                return
            ready = readable([worker.channel.fileno() for worker in self._workers])
            for worker in [one for one in self._workers if one.channel.fileno() in ready]:
                task, worker.task = worker.task, None
                try:
                    message = worker.receive()
                    idle.append(worker)
                except EOFError:
                    how = processes.describe_exit(self._retire(worker))
                    ending = f"the worker, which runs opcheck and the reference, {how}"
                    if task is None:
                        raise InternalError(ending) from None
                    message = task[1].lost(info, ending)
                    self.grow_to(len(self._workers) + 1)
                if task is not None:
                    yield task[0], message
