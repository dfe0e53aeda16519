"""The number of cores, and the threads of each job. Loaded before NumPy, which reads the thread settings."""

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PJRT_NPROC")  # the last is XLA's


def threads_per_job() -> int:
    """One, since the jobs are the parallelism, unless the user asks for more."""
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(int(outermost), 1) if outermost.isdecimal() else 1


def thread_settings() -> dict[str, str]:
    """What to add to the environment. A 1 for MKL would overrule the user's number for OpenMP, in torch."""
    return {name: str(threads_per_job()) for name in THREAD_VARIABLES if not os.environ.get(name)}


def available_cores(root: Path = Path("/")) -> int:
    """A container sees every core of its machine, and is throttled once it has spent its quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *filter(None, map(_quota, _control_groups(root)))])


def _control_groups(root: Path) -> Iterator[Path]:
    """The folders of this process's groups for the CPU, and of those above them, whose quotas bind it too."""
    try:
        memberships, mounts = (
            (root / "proc/self" / name).read_text(errors="surrogateescape").splitlines()
            for name in ("cgroup", "mountinfo")
        )
    except OSError:
        return
    groups = {}  # by controller; version 2 has one group, and no name for it
    for line in memberships:
        controllers, _, group = line.partition(":")[2].partition(":")
        groups.update(dict.fromkeys(controllers.split(","), PurePosixPath(group)))
    for line in mounts:
        match [part.split() for part in line.split(" - ")]:
            case [[_, _, _, top, point, *_], ["cgroup2", *_]]:
                own = groups.get("")
            case [[_, _, _, top, point, *_], ["cgroup", _, options]] if "cpu" in options.split(","):
                own = groups.get("cpu")
            case _:
                continue
        # In a container the mount starts part of the way down the tree.
        below = own.relative_to(top) if own and own.is_relative_to(top) else PurePosixPath()
        yield from (root / point.lstrip("/") / folder for folder in (below, *below.parents))


def _quota(group: Path) -> int | None:
    """In cores, with part of one counted as one."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with contextlib.suppress(OSError, ValueError):  # no limit is written `max`, or -1
            quota, period = (int(word) for name in names for word in (group / name).read_text().split())
            return math.ceil(quota / period) if quota > 0 and period > 0 else None
    return None
