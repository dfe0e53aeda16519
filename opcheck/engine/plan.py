"""From what was asked for to the units that answer it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from opcheck.backends.functions import limits_of
from opcheck.cases.case import GRADIENT_CHECKS, Case, case_dtype
from opcheck.cases.files import load_case
from opcheck.core import dtypes
from opcheck.core.errors import UsageError, nearest
from opcheck.engine.host import Loaded
from opcheck.engine.job import Job
from opcheck.engine.ops import Selection
from opcheck.engine.pool import AnyPool
from opcheck.engine.schedule import Schedule, UnitSchedule
from opcheck.engine.unit import Unit
from opcheck.spec.model import Spec

# `reject` and `shape` do not depend on the dtype, and run in one: the first of these that is selected.
_PLAINEST_DTYPES = ("float32", "complex64", "float64", "complex128", "int32", "int64", *dtypes.KNOWN)


@dataclass
class Plan:
    units: list[Unit] = field(default_factory=list)
    required: set[str] = field(default_factory=set)  # ops of which one case at least must run
    notes: list[str] = field(default_factory=list)
    # The "ops", "checks" and "dtypes" that were asked for, where that is more than the units show. None means all.
    asked: dict[str, list[str] | None] = field(default_factory=dict)

    def selected(self) -> dict[str, list[str]]:
        planned = {
            "ops": sorted({unit.spec.op for unit in self.units}),
            "checks": sorted({unit.check for unit in self.units}),
            "dtypes": sorted({unit.dtype for unit in self.units}),
        }
        return {key: names for key, names in {**planned, **self.asked}.items() if names is not None}

    def schedule(self, job: Job, pool: AnyPool) -> Schedule:
        if job.resources.seconds is None:
            return UnitSchedule(job, pool, self.units)
        from opcheck.engine.time_budget import TimeBudget

        return TimeBudget(job, pool, self.units)


# It reads what it needs first, while the backend loads, and then calls its second argument to wait for that.
Planner = Callable[[Job, Callable[[], Loaded]], Plan]


def plan_job(job: Job, loaded: Callable[[], Loaded]) -> Plan:
    """The plan of `run`, `gradcheck` and `shapecheck`."""
    selection, backend = job.selection, loaded()
    plan = plan_checks(job, selection, job.checks, backend)
    # An op that a kernel file has lost was still asked for.
    is_all = job.patterns == () and not selection.named
    checks = [*job.checks, *["reject"] * ("forward" in job.checks and "reject" not in job.ops.cannot)]
    plan.asked = {"ops": None if is_all else list(selection.specs), "checks": checks, "dtypes": list(job.dtypes)}
    if is_all and backend.defined_names is not None:
        plan.notes += job.ops.misnamed_kernels(backend)
        if helpers := sorted({unit.spec.op for unit in plan.units} & backend.contents.helpers.keys()):
            mend = "if one is only a helper, start its name with _ or list the kernels in __all__"
            plan.notes.append(f"checked as ops, though other functions call them too: {', '.join(helpers)}; {mend}")
        if not plan.units and not plan.notes:
            plan.notes.append("the file defines no function that is named after an op in these dtypes")
    lacking = [op for op in job.configured_ops if op in selection.specs and not backend.defines(selection.specs[op])]
    if lacking and job.patterns is None:
        plan.notes.append(f"{job.backend.name} has no function for {', '.join(lacking)}")
    return plan


def plan_chosen_checks(job: Job, loaded: Callable[[], Loaded]) -> Plan:
    """The plan of `run --check`: exactly the job's checks, of any kinds."""
    groups = [
        ("forward",) * (not {"forward", "reject"}.isdisjoint(job.checks)),
        tuple(check for check in GRADIENT_CHECKS if check in job.checks),
        ("shape",) * ("shape" in job.checks),
    ]
    parts = [plan_job(replace(job, checks=checks), loaded) for checks in groups if checks]
    units = [unit for part in parts for unit in part.units if unit.check in job.checks]
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    if job.checks == ("reject",) and not units:
        notes.append("`reject` needs an op with requirements, and a kernel file has to declare `validates`")
    required = {op for part in parts for op in part.required}
    return Plan(units, required, notes, parts[0].asked | {"checks": list(job.checks)})


def plan_checks(job: Job, selection: Selection, checks: Sequence[str], backend: Loaded) -> Plan:
    """`checks` is `forward`, which brings `reject` with it, or gradient checks, or `shape`."""
    plan, forward_only, bare, check = Plan(), [], [], checks[0]
    for spec in selection.specs.values():
        is_named = spec.op in selection.named
        if not backend.defines(spec):
            if not is_named:
                continue
            near = nearest(spec.op, backend.defined_names or ())
            plan.notes.append(f"the file defines no function {spec.op}" + (f"; it has {near}" if near else ""))
        if not is_named and backend.contents.is_only_a_helper(spec):
            plan.notes.append(
                f"{spec.op} is taken for a helper: other functions call it, and it lacks the op's arguments"
            )
            continue
        if spec.definition.reference is None and check != "shape":
            if is_named:
                raise UsageError(f"{spec.origin}: the spec lacks `reference`, so only `shapecheck` can use it")
            bare.append(spec.op)
        elif check in GRADIENT_CHECKS and not spec.gradient.backward:
            forward_only.append(spec.op)
        else:
            plan.units += (units := _units(job, spec, checks, backend))
            if is_named:
                plan.required.add(spec.op)
                plan.notes += [] if units else [_no_dtype(job, spec, check)]
    if forward_only:
        plan.notes.append(f"forward only, so no gradient is checked: {', '.join(forward_only)}")
    if bare:
        plan.notes.append(f"no reference, so only `shapecheck` applies: {', '.join(bare)}")
    return plan


def _no_dtype(job: Job, spec: Spec, check: str) -> str:
    note = f"{spec.op} has no {check} check in the selected dtypes"
    names = " or ".join(f'"{name}"' for name in spec.definition.conventions)
    if check == "forward" and names and not set(job.dtypes).isdisjoint(spec.dtype_rules.framework_only):
        return f"{note}, unless the kernel declares its rule for them: conventions={names}"
    return note


def _units(job: Job, spec: Spec, checks: Sequence[str], backend: Loaded) -> list[Unit]:
    check, wanted, is_file = checks[0], job.dtypes, backend.defined_names is not None
    limits = limits_of(spec, check, backend.declarations, job.imposed(spec))
    known = {*spec.dtypes, *(spec.dtype_rules.framework_only if backend.is_framework else limits.variants)}
    usable = [
        name for name in wanted if name in known and (name in dtypes.DIFFERENTIABLE or check not in GRADIENT_CHECKS)
    ]
    if is_file and not limits.dtypes and set(wanted) >= set(dtypes.ALL):
        usable = [name for name in usable if name not in spec.dtype_rules.on_request]
    # Dtypes outside the kernel's limits are left out. If that leaves none, they are reported as unsupported.
    usable = [name for name in usable if name in (limits.dtypes or usable)] or usable
    plainest = [name for name in _PLAINEST_DTYPES if name in usable and name in spec.dtypes][:1]
    units = [job.unit(spec, each, dtype) for each in checks for dtype in (plainest if each == "shape" else usable)]
    units = [replace(unit, dtypes_run=tuple(usable)) for unit in units]
    if check == "forward" and limits.keys.get("validates", not is_file) and _has_requirements(spec):
        units += [job.unit(spec, "reject", dtype) for dtype in plainest or usable[:1]]
    return units


def plan_replay(files: Sequence[Path], only_dtypes: Sequence[str], job: Job, loaded: Callable[[], Loaded]) -> Plan:
    """A saved case has its own dtype, whichever ones the config draws."""
    cases = [load_case(path, job.ops.get) for path in files]
    specs, groups = {spec.op: spec for spec, _ in cases}, defaultdict[tuple[str, str, str], list[Case]](list)
    for spec, case in cases:
        groups[spec.op, case.reported_check, case_dtype(spec, case)].append(case)
    units = [job.unit(specs[op], check, dtype, saved=tuple(saved)) for (op, check, dtype), saved in groups.items()]
    return Plan([unit for unit in units if unit.dtype in only_dtypes], required=set(specs))


def _has_requirements(spec: Spec) -> bool:
    rules = spec.shape_rules
    return bool(rules.requires or rules.broadcast or any(attr.kind == "str" and attr.choices for attr in spec.attrs))
