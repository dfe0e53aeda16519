"""How much memory this process may still take, and how much a piece of work took."""

import contextlib
import ctypes
import os
import re
import resource
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
_SHARE = 0.9  # of what is free; the rest is left to the machine's other work
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# By cgroup version: where it is mounted, and the files of its limit, its use and its reclaimable cache.
_CGROUPS = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def available_memory(root: Path = Path("/")) -> int:
    """In bytes, within the limits of the process's control groups."""
    free = _field(root / "proc/meminfo", "MemAvailable:")
    # Where the system does not say what is free, half of it is taken to be.
    free = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2 if free is None else free * 1024
    return int(_SHARE * max(min([free, *_room_in_groups(root)]), 0))


def _room_in_groups(root: Path) -> Iterator[int]:
    for controller, group in re.findall(r"(?m)^\d+:(|memory):/(.*)$", _text(root / "proc/self/cgroup")):
        mount, limit, use, cache = _CGROUPS[controller]
        for level in (Path(group), *Path(group).parents):
            folder = root / "sys/fs/cgroup" / mount / level
            if (most := _field(folder / limit)) is not None:
                yield most - (_field(folder / use) or 0) + (_field(folder / "memory.stat", cache) or 0)


def with_peak(work: Callable[[], T]) -> tuple[T, int | None]:
    """The result, and by how many bytes the process grew at most. None where the system cannot tell."""
    status, before = Path("/proc/self/status"), None
    with contextlib.suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
        before = _field(status, "VmRSS:")
    result = work()
    peak = _field(status, "VmHWM:")
    return result, None if before is None or peak is None else max(peak - before, 0) * 1024


@contextlib.contextmanager
def growth_capped(size: int) -> Iterator[None]:
    """Allocations fail once the process has grown by this many bytes. Only Linux says how large it is."""
    usual, now = resource.getrlimit(resource.RLIMIT_DATA), _field(Path("/proc/self/status"), "VmData:")
    if now is not None and usual[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (now * 1024 + size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, usual)


def keep_freed_memory() -> None:
    """glibc would return each long array to the system, and fault its pages in again for the next."""
    with contextlib.suppress(AttributeError):
        for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, 2**25)


def shortage(needed: float) -> str | None:
    """A message if this many bytes are not available."""
    if needed <= (free := available_memory()):
        return None
    return f"the case needs {_gibibytes(needed)} of memory, and {_gibibytes(free)} can be spared"


def _gibibytes(size: float) -> str:
    return f"{size / 2**30:.{int(size < 10 * 2**30)}f} GiB"


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""


def _field(path: Path, name: str = "") -> int | None:
    match = re.search(rf"(?m)^{name}[ \t]*(\d+)", _text(path))
    return int(match[1]) if match else None
