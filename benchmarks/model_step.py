"""What `opcheck model --train` costs on distilgpt2, against the same step in float64."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.table import Row
from benchmarks.timing import Finished, command, reported

MODELS = Path(__file__).with_name("models")
# Prints the seconds of the step.
IN_FLOAT64 = """
import sys, time, pathlib
from opcheck.tools.model.request import ModelRequest
from opcheck.tools.model.torch_process import prepared, step
request = ModelRequest(pathlib.Path(sys.argv[1]), train=True)
given = prepared(request, "cpu", "float64", 0)
loaded = time.perf_counter()
step(request, "cpu", *given)
print(time.perf_counter() - loaded)
"""


def with_peak(run: Callable[[], Finished]) -> tuple[Finished, int]:
    """The most resident memory that all of a command's processes had together, looked at 20 times a second."""
    peak, done = 0, threading.Event()

    def follow() -> None:
        nonlocal peak
        while not done.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(one.memory_info().rss for one in psutil.Process().children(recursive=True)))

    threading.Thread(target=follow, daemon=True).start()
    try:
        return run(), peak
    finally:
        done.set()


def rows() -> Iterator[Row]:
    model = MODELS / "distilgpt2.py"
    theirs, their_peak = with_peak(lambda: command(sys.executable, "-c", IN_FLOAT64, model))
    ours, our_peak = with_peak(lambda: reported("model", model, "--train"))
    assert {result["status"] for result in ours.results} == {"pass"}
    step = float(theirs.output)
    work, against = "`model distilgpt2.py --train`, 128 tokens", "that step in float64"
    yield Row(f"{work}, start-up aside", ours.seconds - (theirs.seconds - step), against, step, at_most=20)
    yield Row(f"peak memory of {work}", our_peak, against, their_peak, at_most=3, unit="B")
