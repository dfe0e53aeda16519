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
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from opcheck.backends.base import Backend
from opcheck.backends.choice import BackendChoice
from opcheck.backends.execute import execute
from opcheck.backends.functions import limits_of
from opcheck.backends.outcome import POISON_BYTES, Outcome
from opcheck.cases.case import Case
from opcheck.cases.limits import Imposed
from opcheck.cases.support import Support
from opcheck.errors import InternalError, UsageError
from opcheck.results import BackendInfo
from opcheck.runner import processes
from opcheck.runner.channel import Channel
from opcheck.runner.packing import packed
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


@dataclass(frozen=True)
class Opening:
    """Turns a kernel's process to an op."""

    spec: Spec
    check: str = "forward"
    imposed: Imposed = field(default_factory=Imposed)
    executor: Executor | None = None  # in place of `execute`


def serve_host(control: Channel) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    choice: BackendChoice = control.receive()
    try:
        backend = choice.load()
    except UsageError as error:
        control.send(error)
        return
    with contextlib.suppress(AttributeError):  # only glibc can poison its heap
        ctypes.CDLL(None).mallopt(_M_PERTURB, POISON_BYTES[1])
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    forks = processes.CAN_FORK and choice.device == "cpu" and backend.survives_fork()
    gc.freeze()  # a collection in a fork would copy every page
    traits = forks, backend.keeps_state, backend.is_framework
    control.send(Loaded(backend.info, backend.defined_names(), *traits, backend.declarations()))
    while descriptors := socket.recv_fds(control.socket, 1, 1)[1]:
        connection = socket.socket(fileno=descriptors[0])
        pid = os.fork() if forks else 0
        if pid == 0:
            control.send(os.getpid())
            processes.run_child(partial(_serve_session, backend), connection)
        connection.close()
        control.send(processes.wait(pid))


def _serve_session(backend: Backend, channel: Channel) -> None:
    """Requests are an Opening, which is answered with its Support, or cases of that op with their time limits."""
    spec, support, executor = None, Support(), None
    while True:
        request = channel.receive()
        if isinstance(request, list):
            assert spec is not None
            for case, timeout in request:
                channel.send(packed((executor or execute)(backend, spec, support, case, timeout)))
            continue
        spec, executor = request.spec, request.executor
        try:
            channel.send(support := _support(backend, request))
        except UsageError as error:
            channel.send(error)
        except Exception:
            channel.send(InternalError(traceback.format_exc()))


def _support(backend: Backend, opening: Opening) -> Support:
    backend.limits = limits_of(opening.spec, opening.check, backend.declarations(), opening.imposed)
    return backend.support(opening.spec).within(backend.limits)
