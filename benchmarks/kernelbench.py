"""Runs each of KernelBench's problems against itself and against a copy that is 1% off, with its time and memory."""

import json
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from benchmarks.timing import OPCHECK

SECONDS, BYTES = 60, 4 * 10**9
CANDIDATE = """

class ModelNew(Model):
    def forward(self, *inputs):
        out = super().forward(*inputs)
        return {}
"""
RESULTS = {"pass": "out", "fail": "out * 1.01 if out.is_floating_point() else out + 1"}  # by the status that is due


class Measured(NamedTuple):
    status: str
    cases: int
    seconds: float
    peak: int
    said: str


def resident(process: psutil.Process) -> int:
    """Of the whole tree, with each shared page counted once."""
    total = 0
    with suppress(psutil.Error):
        for one in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += one.memory_full_info().pss
    return total


def measured(problem: Path, result: str, seed: int) -> Measured:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        Path(folder, "candidate.py").write_text(problem.read_text() + CANDIDATE.format(result))
        words = [OPCHECK, "run", "--backend", "candidate.py", "--reference", problem.resolve(), "--seed", str(seed)]
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([*words, "--json", "report.json"], cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        while process.poll() is None:
            peak = max(peak, resident(process))
            if time.perf_counter() - started > 3 * SECONDS:
                process.terminate()
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        seconds, report = time.perf_counter() - started, Path(folder, "report.json")
        errors.seek(0)
        if not (results := report.exists() and json.loads(report.read_text())["results"]):
            return Measured("none", 0, seconds, peak, errors.read().strip()[-300:])
        (found,) = results
        said = [finding["message"] for finding in found["findings"]] or [found["error"] or "".join(found["notes"][-1:])]
        return Measured(found["status"], found["cases"], seconds, peak, said[0].strip()[-300:])


@click.command(help=__doc__)
@click.argument("kernelbench", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("patterns", nargs=-1)
@click.option("--seed", default=0, help="opcheck's seed.")
def main(kernelbench: Path, patterns: tuple[str, ...], seed: int) -> None:
    problems = [path for pattern in patterns or ["*/*"] for path in sorted(kernelbench.glob(f"{pattern}*.py"))]
    if not problems:
        raise click.UsageError("no problem matches; a pattern is like level1/23_")
    every, met = [], 0
    for problem in problems:
        runs = {due: measured(problem, result, seed) for due, result in RESULTS.items()}
        is_met = all(run.status == due and run.seconds <= SECONDS and run.peak <= BYTES for due, run in runs.items())
        every, met = [*every, *runs.values()], met + is_met
        cells = (
            f"{run.status:<5}{run.cases:>4} cases {run.seconds:5.1f} s {run.peak / 1e9:4.1f} GB"
            for run in runs.values()
        )
        said = "".join(f"\n    {run.said}" for due, run in runs.items() if run.status != due)
        click.echo(
            f"{problem.parent.name}/{problem.stem[:36]:<37} {'   '.join(cells)}{'' if is_met else '  MISSED'}{said}"
        )
    click.echo(f"\n{met} of {len(problems)} pass against themselves and fail 1% off, within {SECONDS} s and 4 GB.")
    by_side = [statistics.median(run.seconds for run in every[side::2]) for side in (0, 1)]
    click.echo(f"The median takes {by_side[0]:.1f} s against itself, and {by_side[1]:.1f} s 1% off.")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.kernelbench")
