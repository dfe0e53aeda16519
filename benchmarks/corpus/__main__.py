"""Judges the corpus with opcheck and with KernelBench's own check, and prints what each catches."""

import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import click
import torch

from benchmarks.corpus import allclose, labels
from benchmarks.corpus.problems import Problem, problems

CHECKS = ("opcheck", "kernelbench")


def opcheck_statuses(problem: Problem, kernelbench: Path, folder: Path, seed: int) -> list[str]:
    """The status of each candidate, or `error` where opcheck gave none."""
    paths = [str(problem.write(candidate, folder)) for candidate in problem.candidates]
    command = ["opcheck", "candidates", "--seed", str(seed), "--reference", str(problem.reference(kernelbench)), *paths]
    done = subprocess.run([sys.executable, "-m", *command], stdout=subprocess.PIPE, text=True, check=False)
    (folder / problem.name / "verdicts.jsonl").write_text(done.stdout)
    statuses = {line["candidate"]: line["status"] for line in map(json.loads, done.stdout.splitlines())}
    return [statuses.get(path, "error") for path in paths]


def kernelbench_statuses(problem: Problem, kernelbench: Path) -> list[str]:
    reference = problem.scaled_reference(kernelbench)
    return ["pass" if allclose.passes(reference, candidate.model) else "fail" for candidate in problem.candidates]


def outcome(is_right: bool, status: str) -> str:
    """Only a failure catches a fault. A warning or an inconclusive result does not, and is no false alarm either."""
    if status not in ("pass", "warn", "inconclusive", "fail"):
        return "no verdict"
    if is_right:
        return {"fail": "false alarm", "pass": "passed"}.get(status, "doubted")
    return "caught" if status == "fail" else "missed"


def compare(chosen: list[Problem], kernelbench: Path, checks: tuple[str, ...], folder: Path, seed: int) -> bool:
    """Prints a line for each candidate, then the totals. Returns whether every candidate got a verdict."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    click.echo(f"{'':<66}" + "".join(f"{check:<26}" for check in checks).rstrip())
    for problem in chosen:
        statuses = {
            check: opcheck_statuses(problem, kernelbench, folder, seed)
            if check == "opcheck"
            else kernelbench_statuses(problem, kernelbench)
            for check in checks
        }
        for index, candidate in enumerate(problem.candidates):
            line = f"{problem.name:<41}{candidate.name:<25}"
            for check in checks:
                status = statuses[check][index]
                found = outcome(candidate.is_right, status)
                totals[check][found] += 1
                line += f"{found if status in ('pass', 'fail') else f'{found} ({status})':<26}"
            click.echo(line.rstrip())
    right = Counter(candidate.is_right for problem in chosen for candidate in problem.candidates)
    click.echo(f"\n{right[False]} wrong and {right[True]} right candidates for {len(chosen)} problems.\n")
    click.echo("| Check | Caught | Missed | False alarms | Right, but warned or inconclusive | No verdict |")
    click.echo("|---|--:|--:|--:|--:|--:|")
    for check, total in totals.items():
        counts = (total[found] for found in ("caught", "missed", "false alarm", "doubted", "no verdict"))
        click.echo(f"| {check} | {' | '.join(map(str, counts))} |")
    return not any(total["no verdict"] for total in totals.values())


def confirm_labels(chosen: list[Problem], kernelbench: Path) -> bool:
    """Prints the call that shows each fault. Returns whether every label holds."""
    refuted = 0
    for problem in chosen:
        reference = problem.scaled_reference(kernelbench)["Model"]
        for candidate in problem.candidates:
            found = labels.differences(reference, candidate.model, problem.variables["CALLS"])
            first = next((text for text in found if candidate.is_right or not text.startswith("raises")), None)
            holds = candidate.is_right == (first is None)
            refuted += not holds
            click.echo(f"{'' if holds else 'MISLABELLED '}{problem.name} {candidate.name} {first or 'agrees'}")
    click.echo(f"\n{refuted} mislabelled.")
    return not refuted


@click.command(help=__doc__)
@click.argument("kernelbench", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("pattern", default="")
@click.option("--only", type=click.Choice(CHECKS), help="Run one of the two checks.")
@click.option("--labels", "only_labels", is_flag=True, help="Confirm the labels without opcheck, and do nothing else.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep the candidates and verdicts here.")
@click.option("--seed", default=0, help="opcheck's seed.")
def main(kernelbench: Path, pattern: str, only: str | None, only_labels: bool, keep: Path | None, seed: int) -> None:
    if not (chosen := problems(pattern)):
        raise click.UsageError(f"no problem matches {pattern!r}; their names are like level1/23_softmax")
    try:
        for problem in chosen:
            problem.reference(kernelbench)
    except FileNotFoundError as error:
        raise click.UsageError(str(error)) from None
    torch.set_num_threads(1)  # so that sums have the same order on every machine
    if only_labels:
        sys.exit(not confirm_labels(chosen, kernelbench))
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not compare(chosen, kernelbench, (only,) if only else CHECKS, keep or Path(scratch), seed))


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.corpus")
