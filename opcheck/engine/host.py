"""The process that loads a backend. It sees inputs only, never an expected value.

Where the backend allows it, the host stays untouched and forks a copy of itself for each session.
"""

import contextlib
import ctypes
import gc
import os
import resource
import signal
import socket
import traceback
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from opcheck.backends.base import Backend
from opcheck.backends.choice import BackendChoice
from opcheck.backends.execute import execute, execute_once, needs_second_call, share_graph
from opcheck.backends.file_backend import FileBackend
from opcheck.backends.file_contents import FileContents, passed_over
from opcheck.backends.functions import limits_of
from opcheck.backends.outcome import POISON_BYTES, Ending, Outcome
from opcheck.cases.case import Case
from opcheck.cases.limits import Imposed
from opcheck.cases.support import Support
from opcheck.core import processes
from opcheck.core.channel import Channel
from opcheck.core.errors import InternalError, UsageError, unknown
from opcheck.core.memory import keep_freed_memory
from opcheck.core.results import BackendInfo
from opcheck.engine.packing import packed
from opcheck.spec.calling import kernel_names
from opcheck.spec.model import Spec

_M_PERTURB = -6

Executor = Callable[[Backend, Spec, Support, Case, float], Outcome]


@dataclass(frozen=True)
class Loaded:
    info: BackendInfo
    defined_names: list[str] | None
    forks: bool
    keeps_state: bool
    is_framework: bool
    declarations: dict[str, dict[str, Any]] = field(default_factory=dict)
    contents: FileContents = field(default_factory=FileContents)
    declining_abort: str = ""

    def defines(self, spec: Spec) -> bool:
        """False only for a kernel file that has no function for the op."""
        return self.defined_names is None or any(name in self.defined_names for name in kernel_names(spec))

    def misnamed_functions(self, specs: Iterable[Spec]) -> list[str]:
        """Notes on functions that `--all` passes over although they look like kernels."""
        defined = self.defined_names or []
        valid = [name for spec in specs for name in kernel_names(spec)]
        for name in [name for name, keys in self.declarations.items() if "op" in keys and name not in valid]:
            raise UsageError(f"{self.info.name}: @opcheck.kernel: {unknown('op', name, valid)}")
        return list(passed_over(defined, self.contents, set(valid)))


@dataclass(frozen=True)
class Opening:
    """Tells a kernel's process which op its next cases are for."""

    spec: Spec
    check: str = "forward"
    imposed: Imposed = field(default_factory=Imposed)
    executor: Executor | None = None  # in place of `execute`
    guest: BackendChoice | None = None  # a kernel file for this process alone, in place of the host's backend


class Batch(NamedTuple):
    cases: Sequence[Case]
    limits: Sequence[float]  # seconds for each case
    mostly_once: bool
    shared: bool = False  # a case runs in a shared graph, if one has a slot for it


class Sharing(NamedTuple):
    """Asks for one graph for these cases."""

    cases: Sequence[Case]
    limit: float


def serve_host(control: Channel) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    choice: BackendChoice = control.receive()
    try:
        backend = choice.load()
        backend.warm_up()
    except UsageError as error:
        control.send(error)
        return
    with contextlib.suppress(AttributeError):  # only glibc can poison its heap
        ctypes.CDLL(None).mallopt(_M_PERTURB, POISON_BYTES[1])
    keep_freed_memory()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    forks = processes.CAN_FORK and choice.device == "cpu" and backend.survives_fork()
    gc.freeze()  # a collection in a fork would copy every page
    contents = backend.contents() if isinstance(backend, FileBackend) else FileContents()
    traits = forks, backend.keeps_state, backend.is_framework
    declared = backend.declarations(), contents, backend.declining_abort
    control.send(Loaded(backend.info, backend.defined_names(), *traits, *declared))
    while descriptors := socket.recv_fds(control.socket, 1, 1)[1]:
        connection = socket.socket(fileno=descriptors[0])
        pid = os.fork() if forks else 0
        if pid == 0:
            control.send(os.getpid())
            processes.run_child(partial(_serve_session, backend), connection)
        connection.close()
        control.send(processes.wait(pid))


def _serve_session(backend: Backend, channel: Channel) -> None:
    """An Opening is answered with its Support, a Sharing with one outcome, and a Batch with one for each case."""
    spec, support, executor, guest = None, Support(), None, None
    while True:
        request = channel.receive()
        if isinstance(request, Sharing):
            assert spec is not None
            channel.send(packed(share_graph(backend, spec, support, *request)))
            continue
        if isinstance(request, Batch):
            assert spec is not None
            if backend.graphs is not None:
                backend.graphs.uses_shared = request.shared
            for position, (case, limit) in enumerate(zip(request.cases, request.limits, strict=True)):
                once = request.mostly_once and position and not needs_second_call(support, case)
                run = executor or (execute_once if once else execute)
                try:
                    outcome = run(backend, spec, support, case, limit)
                except Exception:  # the kernel's own are outcomes
                    outcome = Outcome(Ending.OWN_ERROR, traceback.format_exc())
                # At once, so that the worker knows which call it was if the next one kills this process.
                channel.send(packed(outcome))
            continue
        spec, executor = request.spec, request.executor
        try:
            if request.guest and request.guest != guest:
                backend, guest = request.guest.load(), request.guest
            channel.send(support := _support(backend, request))
        except UsageError as error:
            channel.send(error)
        except Exception:
            channel.send(InternalError(traceback.format_exc()))


def _support(backend: Backend, opening: Opening) -> Support:
    backend.limits = limits_of(opening.spec, opening.check, backend.declarations(), opening.imposed)
    return backend.support(opening.spec).within(backend.limits)
