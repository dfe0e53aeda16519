"""What `run`, `gradcheck` and `replay` do with their flags."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from opcheck import dtypes
from opcheck.backends.choice import BackendChoice
from opcheck.cases.files import load_case, op_of
from opcheck.cases.limits import Imposed, Shapes
from opcheck.cases.tensor_json import MOST_ELEMENTS
from opcheck.cli.options import DEFAULT_TIMEOUT
from opcheck.cli.output import Outputs
from opcheck.errors import UsageError, unknown
from opcheck.report.progress import ProgressDisplay
from opcheck.results import Report
from opcheck.runner.host import Loaded
from opcheck.runner.plan import Plan, Selection, misnamed_functions, plan_checks, plan_replay
from opcheck.runner.processes import available_cores
from opcheck.runner.session import Planner, Session
from opcheck.runner.unit import Settings
from opcheck.spec.model import Spec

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
    reference: Path | None = None
    shapes: Shapes = ()
    require_supported: bool = False

    def session(self, described: Spec | None = None) -> Session:
        shrink = not self.no_shrink
        settings = Settings(self.seed, self.cases, self.timeout, shrink, self.fail_fast, self.require_supported)
        backend = replace(BackendChoice.parse(self.backend, self.device, self.python), answers_to=described)
        jobs = self.jobs or (available_cores() if backend.device.partition(":")[0] == "cpu" else 1)
        return Session(
            backend, settings, jobs, self.shard, self.out_dir / "cases", tuple(self.for_replay()), self.scheduler
        )

    def catalogue(self) -> "Catalogue":
        from opcheck.spec.catalogue import Catalogue  # imported while the backend loads

        return Catalogue(self.specs)

    def described(self, name: str | None) -> Spec | None:
        """With `--reference`, the spec that it stands in for."""
        if self.reference is None:
            return None
        if not BackendChoice.parse(self.backend, self.device, self.python).is_file:
            raise UsageError("--reference needs a file to check against it: give --backend FILE.py")
        from opcheck.specless.describe import describe

        return describe(self.reference, name, self.shapes)

    def imposed(self, spec: Spec) -> Imposed:
        if spec.example:
            return Imposed(shapes=spec.example.shapes)
        for name, shape in [entry for shapes in self.shapes for entry in shapes.items()]:
            if name not in spec.inputs_by_name or spec.input(name).is_list:
                tensors = [tensor.name for tensor in spec.inputs if not tensor.is_list]
                raise UsageError(f"--shape: {spec.op}: {unknown('tensor', name, tensors)}")
            if math.prod(shape) > MOST_ELEMENTS:
                raise UsageError(f"--shape: {name} would have over {MOST_ELEMENTS} elements")
        return Imposed(shapes=self.shapes)

    def for_replay(self) -> list[str]:
        """The flags that a saved case needs to fail again."""
        flags = [
            "--backend",
            self.backend,
            *(word for folder in self.specs for word in ("--specs", str(folder))),
        ]
        flags += ["--device", self.device] if self.device != "cpu" else []
        flags += ["--python", self.python] if self.python else []
        flags += ["--require-supported"] * self.require_supported
        if self.reference:
            shapes = [f"{name}={','.join(map(str, shape))}" for call in self.shapes for name, shape in call.items()]
            flags += ["--reference", str(self.reference), *(word for one in shapes for word in ("--shape", one))]
        return flags + (["--timeout", f"{self.timeout:g}"] if self.timeout != DEFAULT_TIMEOUT else [])


def check_ops(checks: tuple[str, ...], ops: tuple[str, ...], everything: bool, **given: Any) -> int:
    flags = Flags(**given)
    if flags.reference:
        return _check_against_reference(checks, ops, flags)
    if bool(ops) == everything:
        raise UsageError("give either ops or --all" if ops else "name at least one op, or give --all")
    selected = {"checks": [*checks, *["reject"] * ("forward" in checks)], "dtypes": list(flags.dtype)}

    def prepare() -> Planner:
        catalogue = flags.catalogue()
        return partial(make_plan, catalogue, Selection.of(catalogue, ops, everything))

    def make_plan(catalogue: "Catalogue", selection: Selection, loaded: Loaded) -> Plan:
        plan = plan_checks(selection, checks, flags.dtype, loaded, flags.imposed)
        selected.update({} if everything else {"ops": list(selection.specs)})
        if everything and loaded.defined_names is not None:
            plan.notes += misnamed_functions(catalogue, loaded)
            if not plan.units and not plan.notes:
                plan.notes.append("the file defines no function that is named after an op in these dtypes")
        return plan

    report = run_session(flags.session(), prepare)
    for run in report.runs:
        run.selected = selected  # more than was planned: an op that a kernel file has lost was still asked for
    return flags.outputs.deliver(report, flags.strict)


def _check_against_reference(checks: tuple[str, ...], ops: tuple[str, ...], flags: Flags) -> int:
    if "shape" in checks:
        raise UsageError("--reference does not go with shapecheck, which needs a shape rule")
    if len(ops) > 1:
        raise UsageError("with --reference, name at most one of its functions")
    spec = flags.described(ops[0] if ops else None)
    assert spec is not None
    assert spec.example is not None
    # The example's dtype, unless others are asked for.
    wanted = (spec.example.dtype,) if flags.dtype == dtypes.ALL else flags.dtype
    plan = partial(plan_checks, Selection({spec.op: spec}, {spec.op}), checks, wanted, impose=flags.imposed)
    return flags.outputs.deliver(run_session(flags.session(spec), lambda: plan), flags.strict)


def replay_cases(files: tuple[Path, ...], **given: Any) -> int:
    flags = Flags(**given)
    described = flags.described(op_of(files[0])) if flags.reference else None

    def prepare() -> Planner:
        find = flags.catalogue().get if described is None else lambda _: described
        plan = plan_replay([load_case(path, find) for path in files], flags.imposed)
        plan.units = [unit for unit in plan.units if unit.dtype in flags.dtype]
        return lambda loaded: plan

    return flags.outputs.deliver(
        run_session(replace(flags.session(described), case_folder=None), prepare), flags.strict
    )


def print_script(files: tuple[Path, ...], **given: Any) -> int:
    from opcheck.reproduce.reproduction import reproduce

    flags = Flags(**given)
    if len(files) > 1:
        raise UsageError("--script takes one case")
    if others := [*flags.outputs.paths, *["scheduler"] * bool(flags.scheduler), *["reference"] * bool(flags.reference)]:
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
