"""Starts and ends the processes of a run.

A pool library cannot serve here: after a crash the caller must know which call died, and get a fresh process
at the cost of a fork.
"""

import contextlib
import ctypes
import gc
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from opcheck.core.channel import Channel
from opcheck.core.cores import thread_settings

Entry = Callable[[Channel], None]

# Elsewhere system libraries do not survive a fork, and a new interpreter is started instead.
CAN_FORK = sys.platform == "linux"
_PR_SET_PDEATHSIG = 1
_BOOTSTRAP = Path(__file__).with_name("bootstrap.py")


def has_threads() -> bool:
    """If so a fork is unsafe: a lock that another thread holds would stay locked in it."""
    return not CAN_FORK or len(os.listdir("/proc/self/task")) > 1


def start(
    entry: Entry, output: int | None = None, own_group: bool = False, python: str | None = None
) -> tuple[int, Channel]:
    """A process that runs `entry` with its end of a channel. `output` replaces its stdout and stderr."""
    python = python or (None if CAN_FORK else sys.executable)
    ours, theirs = socket.socketpair()
    gc.freeze()  # a collection in the child would copy every page
    sys.stdout.flush()
    sys.stderr.flush()
    # Held back until the child has left the terminal's group, or Ctrl-C would unwind a copy of the parent.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        pid = os.fork()
        if pid == 0:
            _become_child(entry, theirs, output, own_group, python)
        if own_group:
            with contextlib.suppress(OSError):
                os.setpgid(pid, pid)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    theirs.close()
    return pid, Channel(ours)


class Isolated:
    """A process in a group of its own. Leaving the context ends the whole group."""

    def __init__(self, entry: Entry, silent: bool = False, python: str | None = None, spawns: bool = False) -> None:
        with open(os.devnull, "wb") as silence:
            output = silence.fileno() if silent else None
            self._pid, self.channel = spawn(entry) if spawns else start(entry, output, True, python)

    def __enter__(self) -> "Isolated":
        return self

    def __exit__(self, *error: object) -> None:
        kill(self._pid, group=True)
        self.exit_code = wait(self._pid)
        self.channel.close()


def spawn(entry: Entry) -> tuple[int, Channel]:
    """Like `start` with a group of its own, for a caller with threads: no Python runs between fork and exec."""
    ours, theirs = socket.socketpair()
    with theirs:
        descriptor = 3 + (theirs.fileno() == 3)  # only a copy under another number is sure to be inherited
        actions = [(os.POSIX_SPAWN_DUP2, theirs.fileno(), descriptor), (os.POSIX_SPAWN_DUP2, 2, 1)]
        environment = os.environ | thread_settings()
        command = _command(sys.executable, entry, descriptor)
        pid = os.posix_spawn(command[0], command, environment, file_actions=actions, setpgroup=0, setsigmask=())
    return pid, Channel(ours)


def _command(python: str, entry: Entry, descriptor: int) -> list[str]:
    return [python, str(_BOOTSTRAP), entry.__module__, entry.__name__, str(descriptor)]


def _become_child(
    entry: Entry, connection: socket.socket, output: int | None, own_group: bool, python: str | None
) -> NoReturn:
    try:
        if own_group:
            os.setpgid(0, 0)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # drops one that is pending
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGALRM):
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, set())
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2 if output is None else output, 1)  # the real stdout may be holding a report
        os.dup2(1, 2)
        descriptor = connection.fileno()
        if python:
            os.set_inheritable(descriptor, True)
            os.execv(python, _command(python, entry, descriptor))
        _disown_descriptors(keep=descriptor)
        run_child(entry, connection)
    except OSError as error:
        os.write(2, f"{error.strerror}\n".encode())
    finally:
        os._exit(70)


def _disown_descriptors(keep: int) -> None:
    """Inherited descriptors are pointed at /dev/null: closed, their numbers would be reused under their old owners."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > 2 and descriptor not in (keep, null):
            os.dup2(null, descriptor, inheritable=False)


def run_child(entry: Entry, connection: socket.socket) -> NoReturn:
    try:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # even if the parent is killed outright
        sys.stdout, sys.stderr = (
            open(descriptor, "w", buffering=1, errors="replace", closefd=False)  # noqa: SIM115
            for descriptor in (1, 2)
        )
        entry(Channel(connection))
    except (EOFError, ConnectionError):
        pass  # the other side has gone
    except BaseException:
        traceback.print_exc()
        os._exit(70)
    finally:
        os._exit(0)


def kill(pid: int, group: bool = False) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        (os.killpg if group else os.kill)(pid, signal.SIGKILL)


def wait(pid: int) -> int:
    """The exit code, or minus the signal."""
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"exited with code {code}"
    try:
        return f"was killed by {signal.Signals(-code).name} ({signal.strsignal(-code)})"
    except ValueError:
        return f"was killed by signal {-code}"
