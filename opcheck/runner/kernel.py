"""A backend as the checks see it: in another process, where a crash or a hang is just one more outcome."""

import contextlib
import os
import select
import signal
import socket
import time
from collections.abc import Callable, Sequence
from typing import Any

from opcheck.backends.choice import BackendChoice
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case
from opcheck.cases.limits import Imposed
from opcheck.cases.support import Support
from opcheck.errors import InternalError, UsageError, one_line
from opcheck.runner import processes
from opcheck.runner.channel import Channel
from opcheck.runner.history import History
from opcheck.runner.host import Executor, Loaded, Opening, serve_host
from opcheck.runner.packing import unpacked
from opcheck.spec.model import Spec

FIRST_CALL_FACTOR = 10
_SHORTEST_IMPORT_LIMIT = 60.0
_FLOOD_MEGABYTES = 32
_KEPT_OUTPUT = 4096
_HUNG = "the call did not return within the time limit"
_ELEMENTS_PER_LIMIT = 2**27  # a case with repeated rows gets the time limit once more for each so many


class _FloodError(Exception):
    pass


class Kernel:
    def __init__(self, choice: BackendChoice, timeout: float) -> None:
        self.choice, self.timeout = choice, timeout
        self.history = History()  # of the current process
        self.slowest = 0.0  # of this op's calls that returned
        self.printed = b""  # the end of what the kernel wrote to stdout and stderr
        self._output, self._output_end = os.pipe()
        os.set_blocking(self._output, False)
        self._host: tuple[int, Channel] | None = None
        self._session: tuple[int, Channel] | None = None
        self._opening: Opening | None = None
        self._compiles = False
        self._warm_up = 0.0  # what a file's first call of the op took
        self._compiled: set[str] = set()  # the kinds of call that the current process has seen
        self.refuses_declines = False
        self._hung_at_first: set[str] = set()
        self.loaded = self._start_host()

    @property
    def restarts_cheaply(self) -> bool:
        return self.loaded.forks or self.choice.is_file

    def open(
        self, spec: Spec, check: str = "forward", imposed: Imposed | None = None, executor: Executor | None = None
    ) -> Support:
        """Turns to an op. Where it is cheap the process is new, so that no unit depends on the ones before."""
        if self.loaded.forks and self.loaded.keeps_state:
            self.restart()
        self._opening = Opening(spec, check, imposed or Imposed(), executor)
        self.slowest, self._warm_up, self.printed, self.history = 0.0, 0.0, b"", History()
        support = self._announce()
        self._compiles = support.few_shapes and self.choice.is_file
        return support

    def restart(self) -> None:
        """The next call will be a process's first."""
        if self._session:
            self._end_session()

    def call(self, case: Case, timeout: float | None = None) -> Outcome:
        """One case, after the earlier calls that it asks for."""
        if case.after:
            self.restart()
        return self.call_many([*case.after, case], timeout)[-1]

    def call_many(
        self,
        cases: Sequence[Case],
        timeout: float | None = None,
        meanwhile: Callable[[], None] | None = None,
        on_arrival: Callable[[Case, Outcome], None] | None = None,
    ) -> list[Outcome]:
        """The outcomes in order, up to and including the first fatal one.

        `meanwhile` is done while the kernel works: a wait that is woken for every case costs as much as the case.
        `on_arrival` gets each outcome while later calls still run, so it must not use the kernel.
        """
        if not self._session:
            self._announce()
        assert self._session is not None
        assert self._opening is not None
        op = self._opening.spec.op
        is_first = not self.history and timeout is None and op not in self._hung_at_first
        if is_first and not self.slowest and len(cases) > 1 and self.choice.is_file:
            # What a first call spent compiling, a later one may spend again, so that is learnt first.
            first = self.call_many(cases[:1], None, meanwhile, on_arrival)
            return first if first[0].is_fatal else first + self.call_many(cases[1:], on_arrival=on_arrival)
        limits = [timeout or self.timeout + 2 * self._warm_up] * len(cases)
        if is_first:
            # Once a first call has returned, it is known how long one takes.
            limits[0] = self.timeout + 2 * self.slowest if self.slowest else self.timeout * FIRST_CALL_FACTOR
        for position, case in enumerate(cases if self._compiles and op not in self._hung_at_first else ()):
            if (kind := repr((case.full_shapes, case.attrs, case.layouts, case.wrt))) not in self._compiled:
                self._compiled.add(kind)
                limits[position] = self.timeout * FIRST_CALL_FACTOR
        for position, case in enumerate(cases):
            if case.repeated:
                limits[position] += self.timeout * (case.full_size // _ELEMENTS_PER_LIMIT)
        with contextlib.suppress(ConnectionError):  # a death is noticed below
            self._session[1].send(list(zip(cases, limits, strict=True)))
        if meanwhile:
            meanwhile()
        outcomes: list[Outcome] = []
        for case, limit in zip(cases, limits, strict=True):
            outcome = self._outcome(self._session[1], limit)
            if outcome.is_fatal:
                if ((is_first and not outcomes) or self._compiles) and outcome.ending is Ending.TIMEOUT:
                    self._hung_at_first.add(op)  # waiting that long once is enough
                self.restart()
                return [*outcomes, outcome]
            if not self.slowest and self.choice.is_file:
                self._warm_up = outcome.seconds
            self.history.add(case)
            self.slowest = max(self.slowest, outcome.seconds)
            if self.refuses_declines and outcome.ending is Ending.UNSUPPORTED:
                outcome = Outcome(Ending.RAISED, f"{outcome.detail}, within the limits (--require-supported)")
            outcomes.append(outcome)
            if on_arrival:
                on_arrival(case, outcome)
        return outcomes

    def _outcome(self, channel: Channel, limit: float) -> Outcome:
        try:
            # The process ends itself at the limit. This wait covers both calls of a case, if it cannot.
            outcome = unpacked(self._receive(channel, 2 * limit + 2))
        except TimeoutError:
            return Outcome(Ending.TIMEOUT, _HUNG)
        except _FloodError:
            return Outcome(Ending.TIMEOUT, f"the call printed over {_FLOOD_MEGABYTES} MB and was stopped")
        except EOFError:
            code = self._end_session()
            if code == -signal.SIGALRM:
                return Outcome(Ending.TIMEOUT, _HUNG)
            # Only an abort explains itself, with an assertion or the allocator's complaint.
            said = self.last_printed_line() if code == -signal.SIGABRT else ""
            return Outcome(Ending.CRASH, f"the process {processes.describe_exit(code)}{said and f': {said}'}")
        return outcome

    def last_printed_line(self) -> str:
        self._drain()
        return one_line(self.printed.decode(errors="replace").strip().rpartition("\n")[2])

    def _receive(self, channel: Channel, seconds: float) -> Any:
        """The next message, while what the kernel prints is taken off its hands."""
        if channel.has_message:
            return channel.receive()
        deadline, printed = time.monotonic() + seconds, 0
        while not channel.has_message:
            ready = select.select([channel.fileno(), self._output], [], [], max(deadline - time.monotonic(), 0))[0]
            if channel.fileno() in ready:
                channel.read_some()
            elif not ready or time.monotonic() > deadline:
                raise TimeoutError
            if self._output in ready and (printed := printed + self._drain()) > _FLOOD_MEGABYTES << 20:
                raise _FloodError
        return channel.receive()

    def _drain(self) -> int:
        try:
            data = os.read(self._output, 1 << 16)
        except BlockingIOError:
            return 0
        self.printed = (self.printed + data[-_KEPT_OUTPUT:])[-_KEPT_OUTPUT:]
        return len(data)

    def _start_host(self) -> Loaded:
        pid, control = self._host = processes.start(serve_host, self._output_end, python=self.choice.python)
        limit = max(FIRST_CALL_FACTOR * self.timeout, _SHORTEST_IMPORT_LIMIT)
        try:
            control.send(self.choice)
            loaded: Loaded | UsageError = self._receive(control, limit)
        except TimeoutError:
            raise UsageError(f"{self.choice.name} did not load within {limit:g} s; raise --timeout") from None
        except _FloodError:
            raise UsageError(f"{self.choice.name} printed over {_FLOOD_MEGABYTES} MB as it loaded") from None
        except (EOFError, ConnectionError):
            ending, said = processes.describe_exit(processes.wait(pid)), self.last_printed_line()
            if said.startswith("--python"):
                raise UsageError(said) from None
            raise UsageError(f"the process that loads {self.choice.name} {ending}{said and f': {said}'}") from None
        if isinstance(loaded, UsageError):
            raise loaded
        return loaded

    def _announce(self) -> Support:
        if not self._session:
            self._start_session()
        assert self._session is not None
        self._session[1].send(self._opening)
        answer = self._receive(self._session[1], _SHORTEST_IMPORT_LIMIT)
        if isinstance(answer, UsageError | InternalError):
            raise answer
        assert isinstance(answer, Support)
        return answer

    def _start_session(self) -> None:
        if not self._host:
            self._start_host()
        assert self._host is not None
        ours, theirs = socket.socketpair()
        for end in (ours, theirs):  # room for a whole batch, so that neither side waits for the other
            with contextlib.suppress(OSError):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 21)
        with theirs:
            socket.send_fds(self._host[1].socket, [b"!"], [theirs.fileno()])
        self._session = self._host[1].receive(), Channel(ours)

    def _end_session(self) -> int:
        """Returns how its process ended."""
        assert self._session is not None
        assert self._host is not None
        (pid, channel), (host, control) = self._session, self._host
        self._session, self.history, self._compiled = None, History(), set()
        processes.kill(pid)
        channel.close()
        if pid != host:
            with contextlib.suppress(EOFError):
                return int(control.receive())
        control.close()
        self._host = None
        return processes.wait(host)

    def close(self) -> None:
        self.restart()
        if self._host:
            processes.kill(self._host[0])
            processes.wait(self._host[0])
            self._host[1].close()
        os.close(self._output)
        os.close(self._output_end)
