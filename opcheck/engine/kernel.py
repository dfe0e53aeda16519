"""A backend as the checks see it: in another process, where a crash or a hang is just one more outcome."""

import contextlib
import math
import os
import re
import signal
import socket
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

from opcheck.backends.choice import BackendChoice
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case
from opcheck.cases.compilations import signature
from opcheck.cases.limits import Imposed
from opcheck.cases.support import Support
from opcheck.core import processes
from opcheck.core.channel import Channel, readable
from opcheck.core.errors import InternalError, UsageError, one_line
from opcheck.core.results import BackendInfo
from opcheck.engine.history import History
from opcheck.engine.host import Batch, Executor, Loaded, Opening, Sharing, serve_host
from opcheck.engine.packing import unpacked
from opcheck.spec.model import Spec

FIRST_CALL_FACTOR = 10
_SHORTEST_IMPORT_LIMIT = 60.0
_FLOOD_MEGABYTES = 32
_KEPT_OUTPUT = 2**15  # room for a message and the stack trace after it
_LOG_STAMP = re.compile(r"^\[F +\d+/[^]]*\] *")  # Paddle-Lite's has the time, so no two crashes would read alike
_FATAL_LOG = re.compile(r"^F\d{4,8} [\d:.]+ +\d+ (\S+:\d+\] .*)", re.MULTILINE)  # of glog and Abseil
_HUNG = "the call did not return within the time limit"
_ELEMENTS_PER_LIMIT = 2**27  # a case with repeated rows gets one more time limit for each this many


class _FloodError(Exception):
    pass


class Kernel:
    def __init__(self, choice: BackendChoice, timeout: float) -> None:
        self.choice, self.timeout = choice, timeout
        self._hosted = choice
        self._guest: BackendChoice | None = None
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
        self._compiled: set[Hashable] = set()  # the signatures that the current process has seen
        self.shares_graphs = False
        self._most_shared = math.inf  # cases in one graph; fewer after a graph has failed
        self.refuses_declines = False
        self._hung_at_first: set[str] = set()
        self.loaded = self._start_host()

    @property
    def restarts_cheaply(self) -> bool:
        """Off the CPU a new process must import the framework and open the device again."""
        return self.loaded.forks or (self.choice.is_file and self.choice.device == "cpu")

    def take_guest(self, guest: BackendChoice, info: BackendInfo) -> None:
        """From now on each process loads this kernel file for itself. The host has only the framework."""
        self.restart()
        self._drain()
        self.choice = self._guest = guest
        self.loaded, self._hung_at_first = replace(self.loaded, info=info, keeps_state=True), set()

    def swap(self, guest: BackendChoice) -> None:
        """From the next op on, this backend answers, in the same process. Neither may keep state."""
        self._guest = guest

    def open(
        self, spec: Spec, check: str = "forward", imposed: Imposed | None = None, executor: Executor | None = None
    ) -> Support:
        """Starts on an op. A backend with state gets a new process if that is cheap, so units stay independent."""
        if self.loaded.forks and self.loaded.keeps_state:
            self.restart()
        self._opening = Opening(spec, check, imposed or Imposed(), executor, self._guest)
        self.slowest, self._warm_up, self.printed, self.history = 0.0, 0.0, b"", History()
        support = self._announce()
        self.shares_graphs, self._most_shared = check in support.compiled_calls, math.inf
        self._compiles = (support.few_shapes and self.choice.is_file) or bool(support.compiled_calls)
        self._compiled = self._compiled if self.choice.is_file else set()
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

    def share_graph(self, cases: Sequence[Case]) -> int:
        """Has the first cases compiled as one graph, and returns how many. After a failure it tries half as many."""
        while (count := int(min(len(cases), self._most_shared))) > 1:
            limit = self.timeout * (FIRST_CALL_FACTOR + len(set(map(signature, cases[:count]))))
            outcome = self._outcome(self._send(Sharing(cases[:count], limit)), limit)
            if outcome.ending is Ending.RETURNED:
                break
            if outcome.is_fatal:
                self.restart()
            self._most_shared = 1 if outcome.ending is Ending.TIMEOUT else count // 2
        self._most_shared *= 2
        return count

    def _send(self, request: Batch | Sharing) -> Channel:
        if not self._session:
            self._announce()
        assert self._session is not None
        with contextlib.suppress(ConnectionError):  # a death is noticed as the answer is read
            self._session[1].send(request)
        return self._session[1]

    def call_many(
        self,
        cases: Sequence[Case],
        timeout: float | None = None,
        meanwhile: Callable[[], None] | None = None,
        on_arrival: Callable[[Case, Outcome], None] | None = None,
        mostly_once: bool = False,
        shared: bool = False,
    ) -> list[Outcome]:
        """The outcomes in order, up to and including the first fatal one.

        `meanwhile` is called once the cases are sent, while the kernel works.
        `on_arrival` gets each outcome while later calls still run, so it must not use the kernel.
        With `mostly_once`, only the first case and those that `needs_second_call` picks are called twice.
        With `shared`, the cases run in the graphs that `share_graph` has made.
        """
        assert self._opening is not None
        op = self._opening.spec.op
        is_first = not self.history and timeout is None and op not in self._hung_at_first
        if is_first and not self.slowest and len(cases) > 1 and self.choice.is_file:
            # A later call may compile for as long as the first did, so the first is timed before the limits are set.
            first = self.call_many(cases[:1], None, meanwhile, on_arrival)
            return (
                first if first[0].is_fatal else first + self.call_many(cases[1:], None, None, on_arrival, mostly_once)
            )
        limits = [timeout or self.timeout + 2 * self._warm_up] * len(cases)
        if is_first:
            # Once a first call has returned, it is known how long one takes.
            limits[0] = self.timeout + 2 * self.slowest if self.slowest else self.timeout * FIRST_CALL_FACTOR
        for position, case in enumerate(cases if self._compiles and op not in self._hung_at_first else ()):
            if (kind := (signature(case), shared)) not in self._compiled:
                self._compiled.add(kind)
                limits[position] = self.timeout * FIRST_CALL_FACTOR
        for position, case in enumerate(cases):
            if case.repeated:
                limits[position] += self.timeout * (case.full_size // _ELEMENTS_PER_LIMIT)
        channel = self._send(Batch(cases, limits, mostly_once, shared))
        if meanwhile:
            meanwhile()
        outcomes: list[Outcome] = []
        for case, limit in zip(cases, limits, strict=True):
            outcome = self._outcome(channel, limit)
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
            said = self._reason_for_abort() if code == -signal.SIGABRT else ""
            if self.loaded.declining_abort and re.search(self.loaded.declining_abort, said):
                return Outcome(Ending.UNSUPPORTED, f"aborted: {said}", spoils_device=True)
            return Outcome(Ending.CRASH, f"the process {processes.describe_exit(code)}{said and f': {said}'}")
        if outcome.ending is Ending.OWN_ERROR:
            self.restart()
            raise InternalError(f"opcheck's own code raised in the kernel's process:\n{outcome.detail}")
        return outcome

    def _reason_for_abort(self) -> str:
        """The last line printed, unless that is the end of a stack trace under a fatal log message."""
        last = self.last_printed_line()
        logged = _FATAL_LOG.findall(self.printed.decode(errors="replace"))
        self.printed = b""  # or a later, silent abort would be read as this one
        return one_line(logged[-1]) if logged else last

    def last_printed_line(self) -> str:
        self._drain()
        line = self.printed.decode(errors="replace").strip().rpartition("\n")[2]
        return one_line(_LOG_STAMP.sub("", line))

    def _receive(self, channel: Channel, seconds: float) -> Any:
        """The next message. Meanwhile it reads what the kernel prints, or a full pipe would block the kernel."""
        if channel.has_message:
            return channel.receive()
        deadline, printed = time.monotonic() + seconds, 0
        while not channel.has_message:
            ready = readable([channel.fileno(), self._output], max(deadline - time.monotonic(), 0))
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
            control.send(self._hosted)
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
        answer = (
            self._guest_loaded(self._session[1])
            if self._guest
            else self._receive(self._session[1], _SHORTEST_IMPORT_LIMIT)
        )
        if isinstance(answer, UsageError | InternalError):
            raise answer
        assert isinstance(answer, Support)
        return answer

    def _guest_loaded(self, channel: Channel) -> Any:
        try:
            return self._receive(channel, limit := FIRST_CALL_FACTOR * self.timeout)
        except TimeoutError:
            cause = f"it did not load within {limit:g} s"
        except _FloodError:
            cause = f"it printed over {_FLOOD_MEGABYTES} MB as it loaded"
        except EOFError:
            cause = f"the process that loads it {processes.describe_exit(self._end_session())}"
        self.restart()
        raise UsageError(f"{self.choice.name}: {cause}")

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
