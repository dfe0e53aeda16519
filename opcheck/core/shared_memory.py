"""Memory that a worker shares with its kernel's process."""

import mmap
from functools import cache

AREA_BYTES = 2**24


@cache
def shared_area() -> mmap.mmap:
    """Shared with the processes that are forked after the first call. It never holds an expected value."""
    return mmap.mmap(-1, AREA_BYTES)
