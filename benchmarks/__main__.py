"""Prints the table of docs/performance.md. `python -m benchmarks start-up judging` runs only those sections."""

import multiprocessing
import os
import platform
import re
import sys
from importlib import import_module, metadata
from pathlib import Path

from benchmarks.table import HEADER
from opcheck.core.cores import available_cores, thread_settings

SECTIONS = (
    "small-cases",
    "gradients",
    "judging",
    "start-up",
    "jobs",
    "scaling",
    "large",
    "sweep",
    "candidates",
    "model-step",
)
ON_REQUEST = ("compilers",)  # longer than all the others together
PACKAGES = ("numpy", "torch", "hypothesis")


def machine() -> str:
    described = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", described.read_text()) if described.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES)
    return (
        f"{available_cores()} cores of {model[1] if model else platform.machine()}, {memory:.0f} GiB, "
        f"{platform.system()}; Python {platform.python_version()}, {versions}."
    )


def print_section(name: str) -> None:
    for row in import_module(f"benchmarks.{name.replace('-', '_')}").rows():
        print(row, flush=True)


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in SECTIONS + ON_REQUEST]:
        print(f"no section is called {unknown[0]}; there are {', '.join(SECTIONS + ON_REQUEST)}", file=sys.stderr)
        return 2
    os.environ.update(thread_settings())  # for the rivals too
    print(f"{machine()}\n\n{HEADER}", flush=True)
    failed = False
    for name in names or SECTIONS:
        # A process each, so that none inherits another's heap, imports or threads.
        process = multiprocessing.get_context("fork").Process(target=print_section, args=(name,))
        process.start()
        process.join()
        failed = failed or process.exitcode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
