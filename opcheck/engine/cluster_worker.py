"""The tasks that a Dask worker runs.

A task only passes its unit to a local pool of one process, so neither a kernel nor a reference can take the Dask worker
down. That process is spawned, because a fork of a process with threads may inherit a held lock.
"""

import contextlib
import os
import pickle
import socket
import threading
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from opcheck import __version__
from opcheck.backends.choice import BackendChoice
from opcheck.core import processes
from opcheck.core.channel import Channel
from opcheck.core.errors import InternalError, UsageError
from opcheck.core.results import BackendInfo, Result
from opcheck.engine.host import Loaded
from opcheck.engine.pool import Pool, serve_worker
from opcheck.engine.unit import Settings, Unit
from opcheck.spec.catalogue import Suite
from opcheck.spec.relocation import relocated

_IDLE_SECONDS = 120.0  # after which a process is ended, in case its client was killed
_REFERENCES = Suite.bundled().reference_folders[0]


@dataclass(frozen=True)
class RemoteJob:
    token: str
    choice: BackendChoice
    settings: Settings
    folder: str
    references: str  # the folder of the bundled ones
    version: str
    checksum: int | None  # of the kernel file

    @staticmethod
    def here(token: str, choice: BackendChoice, settings: Settings) -> "RemoteJob":
        checksum = _checksum(Path(choice.name)) if choice.is_file else None
        return RemoteJob(token, choice, settings, os.getcwd(), str(_REFERENCES), __version__, checksum)


_lock = threading.Lock()
_idle: dict[Pool, tuple[str, threading.Timer]] = {}
_busy: dict[Pool, str] = {}


def load(job: RemoteJob) -> Loaded:
    with _pool_for(job) as pool:
        return pool.loaded()


def offered(job: RemoteJob, packed_units: bytes) -> list[bool]:
    with _pool_for(job) as pool:
        return pool.offered(pickle.loads(packed_units))


def run(job: RemoteJob, packed_unit: bytes, expected: BackendInfo) -> Result:
    with _pool_for(job) as pool:
        unit = _with_own_files(pickle.loads(packed_unit), job)
        if (info := pool.loaded().info).identity != expected.identity:
            raise _complaint(f"has {info.name} {info.version}, and another has {expected.version}")
        ((_, result),) = pool.run([unit])
        if result.status == "error":
            _end(pool)  # its process may have died
        return result


def finish(token: str) -> None:
    with _lock:
        idle = [pool for pool, (owner, _) in _idle.items() if owner == token]
        for pool in [pool for pool, owner in _busy.items() if owner == token]:
            del _busy[pool]
            pool.kill()  # the task that waits for it cleans up
    for pool in idle:
        _end_if_idle(pool)


def serve_in_folder(channel: Channel) -> None:
    with contextlib.suppress(OSError):  # a bundled backend needs no shared folder
        os.chdir(channel.receive())
    serve_worker(channel)


@contextlib.contextmanager
def _pool_for(job: RemoteJob) -> Iterator[Pool]:
    def spawn() -> tuple[int, Channel]:
        pid, channel = processes.spawn(serve_in_folder)
        channel.send(job.folder)
        return pid, channel

    _check_environment(job)
    with _lock:
        pool = next((pool for pool, (owner, _) in _idle.items() if owner == job.token), None)
        if pool:
            _idle.pop(pool)[1].cancel()
        pool = pool or Pool(job.choice, job.settings, spawn)
        _busy[pool] = job.token
    try:
        yield pool
    except BaseException as error:
        _end(pool)
        if isinstance(error, OSError):
            raise InternalError(f"a Dask worker could not run its process: {error}") from None
        raise
    with _lock:
        if _busy.pop(pool, None):
            timer = threading.Timer(_IDLE_SECONDS, _end_if_idle, [pool])
            timer.daemon, _idle[pool] = True, (job.token, timer)
            timer.start()
            return
    pool.close()


def _end(pool: Pool) -> None:
    with _lock:
        _busy.pop(pool, None)
    pool.close()


def _end_if_idle(pool: Pool) -> None:
    with _lock:
        entry = _idle.pop(pool, None)
    if entry:
        entry[1].cancel()
        pool.close()


def _checksum(path: Path) -> int | None:
    try:
        return zlib.crc32(path.read_bytes())
    except OSError:
        return None


def _complaint(what: str) -> UsageError:
    return UsageError(f"--scheduler: a worker on {socket.gethostname()} {what}")


def _unseen(what: str, path: Path) -> UsageError:
    return _complaint(f"cannot see the {what} {path}; put it at that path on every worker, as a shared folder does")


def _check_environment(job: RemoteJob) -> None:
    if job.version != __version__:
        raise _complaint(f"has opcheck {__version__}, and this is {job.version}")
    if job.choice.is_file:
        path = Path(job.folder, job.choice.name)
        if (checksum := _checksum(path)) is None:
            raise _unseen("kernel file", path)
        if checksum != job.checksum:
            raise _complaint(f"has other content in the kernel file {path}")


def _with_own_files(unit: Unit, job: RemoteJob) -> Unit:
    """opcheck may be installed in another place here, and its references with it."""

    def moved(own: str) -> str:
        path = Path(job.folder, own)
        if path.is_relative_to(job.references):
            path = _REFERENCES / path.relative_to(job.references)
        if not path.is_file():
            raise _unseen("reference", path)
        return str(path)

    return replace(unit, spec=relocated(unit.spec, moved))
