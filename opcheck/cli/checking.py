"""What `run`, `gradcheck` and `replay` do with their flags."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from opcheck.backends.choice import BackendChoice
from opcheck.cases.files import load_case
from opcheck.cli.options import DEFAULT_TIMEOUT
from opcheck.cli.output import write_json
from opcheck.errors import UsageError
from opcheck.report.progress import ProgressDisplay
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
    json_path: str | None
    cases: int | None = None
    no_shrink: bool = False

    def session(self) -> Session:
        settings = Settings(self.seed, self.cases, self.timeout, not self.no_shrink, self.fail_fast)
        backend = BackendChoice.parse(self.backend, self.device, self.python)
        jobs = self.jobs or (available_cores() if backend.device.partition(":")[0] == "cpu" else 1)
        return Session(backend, settings, jobs, self.shard, self.out_dir / "cases", tuple(self.for_replay()))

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

    def prepare() -> Planner:
        catalogue = flags.catalogue()
        return partial(make_plan, catalogue, Selection.of(catalogue, ops, everything))

    def make_plan(catalogue: "Catalogue", selection: Selection, loaded: Loaded) -> Plan:
        plan = plan_checks(selection, checks, flags.dtype, loaded)
        if everything and loaded.defined_names is not None:
            plan.notes += misnamed_functions(catalogue, loaded.defined_names)
            if not plan.units and not plan.notes:
                plan.notes.append("the file defines no function that is named after an op in these dtypes")
        return plan

    return _run_and_report(flags.session(), prepare, flags)


def replay_cases(files: tuple[Path, ...], **given: Any) -> int:
    flags = Flags(**given)

    def prepare() -> Planner:
        catalogue = flags.catalogue()
        plan = plan_replay([load_case(path, catalogue.get) for path in files])
        plan.units = [unit for unit in plan.units if unit.dtype in flags.dtype]
        return lambda loaded: plan

    return _run_and_report(replace(flags.session(), case_folder=None), prepare, flags)


def _run_and_report(session: Session, prepare: Callable[[], Planner], flags: Flags) -> int:
    if flags.json_path and Path(flags.json_path).is_dir():
        raise UsageError(f"--json {flags.json_path}: it is a folder")
    progress = ProgressDisplay()
    try:
        report = session.run(prepare, progress)
    finally:
        progress.close()

    from opcheck.report.terminal import print_report
    from opcheck.report.text import Screen

    exit_code = report.exit_code(flags.strict)
    try:
        if flags.json_path:
            write_json(flags.json_path, report.to_json())
    except UsageError as error:
        report.notes.append(str(error))
    print_report(Screen(sys.stderr if flags.json_path == "-" else sys.stdout), report, exit_code)
    return exit_code
