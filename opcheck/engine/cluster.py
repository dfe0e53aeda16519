"""Runs a plan's units on a Dask cluster, in place of the local pool."""

import logging
import pickle
import queue
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from opcheck.backends.choice import BackendChoice
from opcheck.core.errors import InternalError, UsageError
from opcheck.core.results import BackendInfo, Result
from opcheck.engine import cluster_worker
from opcheck.engine.cluster_worker import RemoteJob
from opcheck.engine.host import Loaded
from opcheck.engine.shards import cost
from opcheck.engine.unit import Settings, Unit

_POLL_SECONDS = 1.0
_PATIENCE = 30  # times the timeout: how long a cluster may be without workers, as one that scales up is


class ClusterPool:
    """Leaving the context withdraws the units that are left, and ends the processes that the workers started."""

    def __init__(self, address: str, choice: BackendChoice, settings: Settings) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError("--scheduler needs Dask, which is missing: pip install 'opcheck[dask]'") from None
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)  # what matters is raised
        self._dask: Any = distributed
        self._flag = f"--scheduler {address}"
        self._job = RemoteJob.here(uuid.uuid4().hex, choice, settings)
        self._loaded: Loaded | None = None
        self._futures: list[Any] = []
        try:
            self._client = self._dask.Client(address, timeout=settings.timeout, set_as_default=False, name="opcheck")
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise UsageError(f"{self._flag}: no Dask scheduler answers there: {error}") from None

    def __enter__(self) -> "ClusterPool":
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(Exception):  # the cluster may be gone, and idle processes also end by themselves
            if self._client.status == "running":
                self._client.cancel(self._futures)
                self._client.run(cluster_worker.finish, self._job.token, on_error="ignore")
        with suppress(Exception):
            self._client.close()

    def grow_to(self, count: int) -> None:
        """The cluster's size is not opcheck's to choose."""

    def loaded(self) -> Loaded:
        if self._loaded is None:
            self._loaded = self._ask(cluster_worker.load)
        return self._loaded

    def offered(self, units: list[Unit]) -> list[bool]:
        return list(self._ask(cluster_worker.offered, pickle.dumps(units)))

    def _ask(self, task: Callable[..., Any], *arguments: Any) -> Any:
        self._futures = [self._client.submit(task, self._job, *arguments, pure=False)]
        try:
            return self._outcome(next(self._finished())[1])
        except self._dask.KilledWorker:
            raise InternalError(f"{self._flag}: workers died as they loaded the backend") from None

    def run(self, units: Sequence[Unit]) -> Iterator[tuple[int, Result]]:
        """Each unit's position and result, as they finish. Dask gives a lost worker's units to another."""
        info = self.loaded().info
        self._futures = [self._submitted(unit, info) for unit in units]
        for position, future in self._finished():
            try:
                yield position, self._outcome(future)
            except self._dask.KilledWorker:
                yield position, units[position].lost(info, "every Dask worker that took this unit died")

    def _submitted(self, unit: Unit, info: BackendInfo) -> Any:
        key = f"{unit.spec.op}-{uuid.uuid4().hex}"  # Dask would answer a key that it knows from memory
        packed = pickle.dumps(unit)  # else Dask would search every field of a spec for tasks
        return self._client.submit(cluster_worker.run, self._job, packed, info, key=key, priority=cost(unit))

    def _finished(self) -> Iterator[tuple[int, Any]]:
        done: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()
        for position, future in enumerate(self._futures):
            future.add_done_callback(lambda future, position=position: done.put((position, future)))
        left, staffed_at, limit = len(self._futures), time.monotonic(), _PATIENCE * self._job.settings.timeout
        while left:
            try:
                yield done.get(timeout=_POLL_SECONDS)
                left, staffed_at = left - 1, time.monotonic()
            except queue.Empty:
                if self._has_workers():
                    staffed_at = time.monotonic()
                elif time.monotonic() - staffed_at > limit:
                    raise UsageError(f"{self._flag}: the cluster has had no worker for {limit:g} s") from None

    def _has_workers(self) -> bool:
        with suppress(OSError):
            if self._client.status == "running":
                return bool(self._client.nthreads())
        raise UsageError(f"{self._flag}: the connection to the scheduler was lost")

    def _outcome(self, future: Any) -> Any:
        try:
            return future.result()
        except (CancelledError, OSError):
            raise UsageError(f"{self._flag}: the connection to the scheduler was lost") from None
        except (ImportError, RuntimeError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise UsageError(f"{self._flag}: the scheduler and its workers need opcheck installed: {cause}") from None
