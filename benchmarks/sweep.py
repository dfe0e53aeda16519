"""Times an exhaustive sweep of exp in float32 against what its kernel and its reference cost alone.

Both sides take the same inputs on the same number of cores. The sweep's time is that of the whole command.
`python -m benchmarks.sweep` takes all 2^32 inputs.
"""

import json
import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.table import Row
from opcheck.core.cores import available_cores
from opcheck.core.memory import keep_freed_memory
from opcheck.core.spans import Span

COMMAND = [str(Path(sys.executable).with_name("opcheck")), "sweep", "exp", "--dtype", "float32", "--exhaustive"]
BLOCK = 2**22  # inputs; the shards of this sweep take the blocks in turn
CHUNK = 2**15
SHARDS = 7  # one of which has about every third binade, of either sign


def bare_seconds(block: int) -> float:
    """Only the kernel, the widening and the reference are on the clock, in chunks that stay in the cache."""
    span, seconds = Span.whole("float32"), 0.0
    with np.errstate(all="ignore"):
        for start in range(block * BLOCK, (block + 1) * BLOCK, CHUNK):
            x = span.run(start, CHUNK)
            started = time.perf_counter()
            np.exp(x)
            np.exp(x.astype(np.float64))
            seconds += time.perf_counter() - started
    return seconds


def measure(whole: bool = False) -> tuple[float, float]:
    """The seconds of the sweep, and those of kernel and reference alone."""
    shards, cores = 1 if whole else SHARDS, available_cores()
    blocks = range(0, 2**32 // BLOCK, shards)
    with multiprocessing.get_context("fork").Pool(cores, keep_freed_memory) as pool:
        alone = sum(pool.map(bare_seconds, blocks, chunksize=1)) / cores
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--no-config", "--shard", f"1/{shards}", "--jobs", str(cores), "--json", "-"]
        started = time.perf_counter()
        done = subprocess.run([*COMMAND, *flags], check=True, capture_output=True, cwd=folder)
        swept = time.perf_counter() - started
    (result,) = json.loads(done.stdout)["results"]
    assert result["cases"] == len(blocks) * BLOCK, "the two sides took different inputs"
    return swept, alone


def rows(whole: bool = False) -> Iterator[Row]:
    swept, alone = measure(whole)
    work = f"`sweep exp --exhaustive`, {'all' if whole else f'1/{SHARDS} of the'} float32 inputs"
    yield Row(work, swept, "kernel and reference alone", alone, at_most=3)


if __name__ == "__main__":
    print(*rows(whole=True))
