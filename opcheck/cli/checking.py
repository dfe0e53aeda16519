"""What `run`, `gradcheck` and `replay` do with their flags."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from opcheck.backends.choice import BackendChoice
from opcheck.cases.files import load_case
from opcheck.cli.options import DEFAULT_TIMEOUT
from opcheck.cli.output import Outputs
from opcheck.errors import UsageError
from opcheck.report.progress import ProgressDisplay
from opcheck.results import Report
from opcheck.runner.host import Loaded
from opcheck.runner.plan import Plan, Selection, misnamed_functions, plan_checks, plan_replay
from opcheck.runner.processes import available_cores
from opcheck.runner.session import Planner, Session
from opcheck.runner.unit import Settings

if TYPE_CHECKING:
    from opcheck.spec.catalogue import Catalogue

# Overflow and NaN are what opcheck deals in.
np.seterr(all="ignore")


@dataclass(frozen=True)
class Flags:
    backend: str
    device: str
    python: str | None
    dtype: tuple[str, ...]
    specs: tuple[Path, ...]
    seed: int
    jobs: int | None
    timeout: float
    strict: bool
    fail_fast: bool
    shard: tuple[int, int]
    out_dir: Path
    outputs: Outputs
    scheduler: str | None = None
    cases: int | None = None
    no_shrink: bool = False

    def session(self) -> Session:
        settings = Settings(self.seed, self.cases, self.timeout, not self.no_shrink, self.fail_fast)
        backend = BackendChoice.parse(self.backend, self.device, self.python)
        jobs = self.jobs or (available_cores() if backend.device.partition(":")[0] == "cpu" else 1)
        return Session(
            backend, settings, jobs, self.shard, self.out_dir / "cases", tuple(self.for_replay()), self.scheduler
        )

    def catalogue(self) -> "Catalogue":
        from opcheck.spec.catalogue import Catalogue  # imported while the backend loads

        return Catalogue(self.specs)

    def for_replay(self) -> list[str]:
        """The flags that a saved case needs to fail again."""
        flags = [
            "--backend",
            self.backend,
            *(word for folder in self.specs for word in ("--specs", str(folder))),
        ]
        flags += ["--device", self.device] if self.device != "cpu" else []
        flags += ["--python", self.python] if self.python else []
        return flags + (["--timeout", f"{self.timeout:g}"] if self.timeout != DEFAULT_TIMEOUT else [])


def check_ops(checks: tuple[str, ...], ops: tuple[str, ...], everything: bool, **given: Any) -> int:
    flags = Flags(**given)
    if bool(ops) == everything:
        raise UsageError("give either ops or --all" if ops else "name at least one op, or give --all")
    selected = {"checks": [*checks, *["reject"] * ("forward" in checks)], "dtypes": list(flags.dtype)}

    def prepare() -> Planner:
        catalogue = flags.catalogue()
        return partial(make_plan, catalogue, Selection.of(catalogue, ops, everything))

    def make_plan(catalogue: "Catalogue", selection: Selection, loaded: Loaded) -> Plan:
        plan = plan_checks(selection, checks, flags.dtype, loaded)
        selected.update({} if everything else {"ops": list(selection.specs)})
        if everything and loaded.defined_names is not None:
            plan.notes += misnamed_functions(catalogue, loaded.defined_names)
            if not plan.units and not plan.notes:
                plan.notes.append("the file defines no function that is named after an op in these dtypes")
        return plan

    report = run_session(flags.session(), prepare)
    for run in report.runs:
        run.selected = selected  # more than was planned: an op that a kernel file has lost was still asked for
    return flags.outputs.deliver(report, flags.strict)


def replay_cases(files: tuple[Path, ...], **given: Any) -> int:
    flags = Flags(**given)

    def prepare() -> Planner:
        catalogue = flags.catalogue()
        plan = plan_replay([load_case(path, catalogue.get) for path in files])
        plan.units = [unit for unit in plan.units if unit.dtype in flags.dtype]
        return lambda loaded: plan

    return flags.outputs.deliver(run_session(replace(flags.session(), case_folder=None), prepare), flags.strict)


def print_script(files: tuple[Path, ...], **given: Any) -> int:
    from opcheck.reproduce.reproduction import reproduce

    flags = Flags(**given)
    if len(files) > 1:
        raise UsageError("--script takes one case")
    if others := [*flags.outputs.paths, *["scheduler"] * bool(flags.scheduler)]:
        raise UsageError(f"--script does not go with --{others[0]}")
    backend = flags.session().backend
    spec, case = load_case(files[0], flags.catalogue().get)
    try:
        reproduction = reproduce(backend, spec, case, flags.seed, flags.timeout)
        warning = reproduction.try_out()
    except UsageError as error:
        raise UsageError(f"{files[0]} cannot be scripted: {error}") from None
    click.echo(reproduction.text.encode(), nl=False)
    if warning:
        click.echo(f"note: {warning}", err=True)
    return 0


def run_session(session: Session, prepare: Callable[[], Planner]) -> Report:
    progress = ProgressDisplay()
    try:
        return session.run(prepare, progress)
    finally:
        progress.close()
