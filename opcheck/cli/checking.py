"""What the checking commands do with their flags."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np
from click.core import ParameterSource

from opcheck import dtypes
from opcheck.backends.choice import BackendChoice
from opcheck.cases.files import load_case, op_of
from opcheck.cases.limits import Imposed, Shapes
from opcheck.cases.tensor_json import MOST_ELEMENTS
from opcheck.cli.options import DEFAULT_TIMEOUT, with_suites
from opcheck.cli.output import Outputs
from opcheck.errors import UsageError, unknown
from opcheck.report.progress import ProgressDisplay
from opcheck.results import Report, Result
from opcheck.runner.cores import available_cores
from opcheck.runner.host import Loaded
from opcheck.runner.plan import Plan, Selection, defines, misnamed_functions, plan_checks, plan_replay
from opcheck.runner.session import Planner, Session
from opcheck.runner.unit import Settings
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.config.model import Config, Target
    from opcheck.spec.catalogue import Catalogue


@dataclass(frozen=True)
class Flags:
    backend: str = "numpy"
    device: str = "cpu"
    python: str | None = None
    dtype: tuple[str, ...] = dtypes.ALL
    specs: tuple[Path, ...] = ()
    seed: int = 0
    jobs: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    strict: bool = False
    fail_fast: bool = False
    shard: tuple[int, int] = (1, 1)
    out_dir: Path = Path(".opcheck")
    outputs: Outputs = field(default_factory=Outputs)
    scheduler: str | None = None
    cases: int | None = None
    no_shrink: bool = False
    large: bool = False
    budget: float | None = None  # seconds
    reference: Path | None = None
    shapes: Shapes = ()
    require_supported: bool = False
    order: int = 1
    checks: tuple[str, ...] = ()  # of the gate; empty for the usual ones
    config: "Config | None" = None
    target: "Target | None" = None  # what the config says of this backend
    config_flags: tuple[str, ...] = ()  # those that chose the config

    @property
    def pinned_ops(self) -> tuple[str, ...]:
        return (self.target and self.target.ops) or ()

    def pinned(self, catalogue: "Catalogue") -> Selection:
        """The config's ops, or all. A backend need not have each of them."""
        try:
            return Selection(Selection.of(catalogue, self.pinned_ops, not self.pinned_ops).specs)
        except UsageError as error:
            raise UsageError(
                f"{self.config.path}: ops: {error}" if self.pinned_ops and self.config else str(error)
            ) from None

    def with_budgets(self, plan: Plan) -> Plan:
        if self.config and self.config.budgets:
            budget_for = partial(self.config.budget_for, self.backend)
            plan.units = [replace(unit, budget=budget_for(unit.spec, unit.check, unit.dtype)) for unit in plan.units]
        return plan

    def dtypes_for(self, described: Spec | None) -> tuple[str, ...]:
        """With a reference file, its example's dtype unless others are asked for."""
        return (
            (described.example.dtype,) if described and described.example and self.dtype == dtypes.ALL else self.dtype
        )

    def session(self, described: Spec | None = None) -> Session:
        shrink = not self.no_shrink
        settings = Settings(
            self.seed, self.cases, self.timeout, shrink, self.fail_fast, self.require_supported, self.large
        )
        backend = replace(BackendChoice.parse(self.backend, self.device, self.python), answers_to=described)
        jobs = self.jobs or (available_cores() if backend.device.partition(":")[0] == "cpu" else 1)
        folder, for_replay = self.out_dir / "cases", tuple(self.for_replay())
        return Session(backend, settings, jobs, self.shard, folder, for_replay, self.scheduler, budget=self.budget)

    def catalogue(self) -> "Catalogue":
        from opcheck.spec.catalogue import Catalogue  # imported while the backend loads

        catalogue = Catalogue(self.specs)
        if self.config:
            self.config.check_ops(catalogue)
        return catalogue

    def described(self, names: tuple[str, ...]) -> Spec | None:
        """With `--reference`, the spec that it stands in for."""
        if self.reference is None:
            return None
        if not BackendChoice.parse(self.backend, self.device, self.python).is_file:
            raise UsageError("--reference needs a file to check against it: give --backend FILE.py")
        if len(names) > 1:
            raise UsageError("with --reference, name at most one of its functions")
        from opcheck.specless.describe import describe

        return describe(self.reference, names[0] if names else None, self.shapes)

    def imposed(self, spec: Spec) -> Imposed:
        keys, trusts_kernel = self.target.limits_for(spec) if self.target else ({}, True)
        if spec.example:
            return Imposed(keys, trusts_kernel, spec.example.shapes)
        for name, shape in [entry for shapes in self.shapes for entry in shapes.items()]:
            if name not in spec.inputs_by_name or spec.input(name).is_list:
                tensors = [tensor.name for tensor in spec.inputs if not tensor.is_list]
                raise UsageError(f"--shape: {spec.op}: {unknown('tensor', name, tensors)}")
            if math.prod(shape) > MOST_ELEMENTS:
                raise UsageError(f"--shape: {name} would have over {MOST_ELEMENTS} elements")
        return Imposed(keys, trusts_kernel, self.shapes)

    def for_replay(self) -> list[str]:
        """The flags that a saved case needs to fail again."""
        flags = [
            "--backend",
            self.backend,
            *(word for folder in self.specs for word in ("--specs", str(folder))),
        ]
        flags += self.config_flags
        # A flag at its default is needed too where the config says otherwise.
        targets = (self.config.shared, *self.config.backends) if self.config else ()
        flags += ["--device", self.device] if self.device != "cpu" or any(one.device for one in targets) else []
        if not self.require_supported and any(one.require_supported for one in targets):
            flags.append("--no-require-supported")
        flags += ["--python", self.python] if self.python else []
        flags += ["--require-supported"] * self.require_supported
        if self.reference:
            shapes = [f"{name}={','.join(map(str, shape))}" for call in self.shapes for name, shape in call.items()]
            flags += ["--reference", str(self.reference), *(word for one in shapes for word in ("--shape", one))]
        usual_timeout = (self.target and self.target.timeout) or DEFAULT_TIMEOUT
        return flags + (["--timeout", f"{self.timeout:g}"] if self.timeout != usual_timeout else [])


def each_backend(given: dict[str, Any]) -> list[Flags]:
    """The command's flags, once for each backend that they and the config ask for."""
    np.seterr(all="ignore")  # overflow and NaN are what opcheck deals in
    context = click.get_current_context()
    path, config = context.params["config_path"], given["config"]
    choice = ("--config", str(path)) if path else ("--no-config",) * context.params["no_config"]
    flags = replace(Flags(**given), specs=with_suites(config, given["specs"]), config_flags=choice)
    if config is None:
        return [flags]
    from opcheck.cli.configured import configured

    typed = [name for name in given if context.get_parameter_source(name) is ParameterSource.COMMANDLINE]
    return configured(flags, config, typed)


def over_backends(each: list[Flags], check: Callable[[Flags], Report]) -> int:
    reports: list[Report] = []
    for flags in each:
        if flags.budget:  # each backend gets an equal share of what is left
            left = max(flags.budget - sum(report.seconds for report in reports), 0)
            flags = replace(flags, budget=left / (len(each) - len(reports)))
        reports.append(report := check(flags))
        if report.interrupted or (flags.fail_fast and report.exit_code() == 1):
            break
    if len(each) > 1:
        from opcheck.report.merging import combined

        report = combined(reports)
        # One backend may lack an op that another has.
        report.unchecked = [op for op in report.unchecked if not any(r.cases for r in report.results if r.op == op)]
    return each[0].outputs.deliver(report, each[0].strict)


def check_ops(checks: tuple[str, ...], ops: tuple[str, ...], everything: bool, **given: Any) -> int:
    each = each_backend(given)
    if "shape" in checks:
        each = [flags for flags in each if not flags.reference] or each
    return over_backends(each, partial(_check_ops, checks, ops, everything))


def _check_ops(checks: tuple[str, ...], ops: tuple[str, ...], everything: bool, flags: Flags) -> Report:
    checks += ("grad2",) * (checks == ("grad",) and flags.order == 2)
    if flags.large and (flags.shapes or flags.reference):
        raise UsageError(
            f"--large chooses its own shapes, so it does not go with --{'reference' if flags.reference else 'shape'}"
        )
    if flags.budget is not None and flags.scheduler:
        raise UsageError("--budget does not go with --scheduler; to use several machines, give each a --shard")
    if flags.reference:
        return _check_against_reference(checks, ops, flags)
    if (ops and everything) or not (ops or everything or flags.pinned_ops):
        raise UsageError("give either ops or --all" if ops else "name at least one op, or give --all")
    selected = {"checks": [*checks, *["reject"] * ("forward" in checks)], "dtypes": list(flags.dtype)}

    def prepare() -> Planner:
        catalogue = flags.catalogue()
        selection = Selection.of(catalogue, ops, everything) if ops or everything else flags.pinned(catalogue)
        return partial(make_plan, catalogue, selection)

    def make_plan(catalogue: "Catalogue", selection: Selection, loaded: Loaded) -> Plan:
        plan = plan_checks(selection, checks, flags.dtype, loaded, flags.imposed)
        selected.update({} if everything else {"ops": list(selection.specs)})
        if everything and loaded.defined_names is not None:
            plan.notes += misnamed_functions(catalogue, loaded)
            if not plan.units and not plan.notes:
                plan.notes.append("the file defines no function that is named after an op in these dtypes")
        if lacking := [
            op for op in flags.pinned_ops if op in selection.specs and not defines(loaded, selection.specs[op])
        ]:
            plan.notes += [f"{flags.backend} has no function for {', '.join(lacking)}"] * (not ops and not everything)
        return flags.with_budgets(plan)

    report = run_session(flags.session(), prepare)
    for run in report.runs:
        run.selected = selected  # more than was planned: an op that a kernel file has lost was still asked for
    return report


def _check_against_reference(checks: tuple[str, ...], ops: tuple[str, ...], flags: Flags) -> Report:
    if "shape" in checks:
        raise UsageError("--reference does not go with shapecheck, which needs a shape rule")
    spec = flags.described(ops or flags.pinned_ops)
    assert spec is not None
    plan = partial(
        plan_checks, Selection({spec.op: spec}, {spec.op}), checks, flags.dtypes_for(spec), impose=flags.imposed
    )
    return run_session(flags.session(spec), lambda: lambda loaded: flags.with_budgets(plan(loaded)))


def replay_cases(files: tuple[Path, ...], **given: Any) -> int:
    def replay(flags: Flags) -> Report:
        described = flags.described(tuple(filter(None, [op_of(files[0])]))) if flags.reference else None

        def prepare() -> Planner:
            find = flags.catalogue().get if described is None else lambda _: described
            plan = plan_replay([load_case(path, find) for path in files], flags.imposed)
            # A saved case has its own dtype, whichever ones the config draws.
            plan.units = [unit for unit in plan.units if unit.dtype in given["dtype"]]
            return lambda loaded: flags.with_budgets(plan)

        return run_session(replace(flags.session(described), case_folder=None), prepare)

    return over_backends(each_backend(given), replay)


def print_script(files: tuple[Path, ...], **given: Any) -> int:
    from opcheck.reproduce.reproduction import reproduce

    flags, *other_backends = each_backend(given)
    if other_backends:
        raise UsageError("--script takes one backend, and the config has several: give --backend")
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
    display = ProgressDisplay()

    def progress(finished: int, total: int, latest: Result | None) -> None:
        display(finished, total, latest)
        if latest and finished == total - session.jobs + 1:
            import_module("opcheck.report.terminal")  # on the first core to fall idle

    try:
        return session.run(prepare, progress, display.spending)
    finally:
        display.close()
