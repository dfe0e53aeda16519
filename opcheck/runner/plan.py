"""From what was asked for to the units that answer it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from opcheck import dtypes
from opcheck.backends.functions import SUFFIXES, limits_of
from opcheck.cases.case import GRADIENT_CHECKS, Case, case_dtype
from opcheck.cases.limits import Imposed
from opcheck.errors import UsageError, nearest, unknown
from opcheck.runner.host import Loaded
from opcheck.runner.unit import Unit
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.spec.catalogue import Catalogue

Impose = Callable[[Spec], Imposed]

# `reject` and `shape` do not depend on the dtype, and run in one: the first of these that is selected.
_PLAINEST_DTYPES = ("float32", "complex64", "float64", "complex128", "int32", "int64", *dtypes.ALL)


@dataclass
class Selection:
    """Ops, before the backend has said which of them it has."""

    specs: dict[str, Spec] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)  # asked for by name or alias, so one case at least must run

    @staticmethod
    def of(catalogue: "Catalogue", patterns: Sequence[str], everything: bool) -> "Selection":
        selection = Selection(dict(catalogue.specs) if everything else {})
        for pattern in patterns:
            for spec in catalogue.select(pattern):
                selection.specs[spec.op] = spec
                if pattern in (spec.op, *spec.aliases):
                    selection.named.add(spec.op)
        return selection


@dataclass
class Plan:
    units: list[Unit] = field(default_factory=list)
    required: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def _nothing_imposed(spec: Spec) -> Imposed:
    return Imposed()


def plan_checks(
    selection: Selection,
    checks: Sequence[str],
    wanted: Sequence[str],
    backend: Loaded,
    impose: Impose = _nothing_imposed,
) -> Plan:
    """`checks` is `forward`, which brings `reject` with it, or gradient checks, or `shape`."""
    plan, forward_only, bare, defined = Plan(), [], [], backend.defined_names
    check, is_gradient = checks[0], checks[0] in GRADIENT_CHECKS
    for spec in selection.specs.values():
        is_named = spec.op in selection.named
        if not defines(backend, spec):
            if not is_named:
                continue
            near = nearest(spec.op, defined or ())
            plan.notes.append(f"the file defines no function {spec.op}" + (f"; it has {near}" if near else ""))
        if spec.reference is None and check != "shape":
            if is_named:
                raise UsageError(f"{spec.origin}: the spec lacks `reference`, so only `shapecheck` can use it")
            bare.append(spec.op)
            continue
        if is_gradient and not spec.backward:
            forward_only.append(spec.op)
            continue
        known = {*spec.dtypes, *(spec.framework_dtypes if backend.is_framework else ())}
        usable = [name for name in wanted if name in known and (name in dtypes.INEXACT or not is_gradient)]
        imposed = impose(spec)
        limits = limits_of(spec, check, backend.declarations, imposed)
        if defined is not None and not limits.dtypes and set(wanted) == set(dtypes.ALL):
            usable = [name for name in usable if name not in spec.on_request]
        # A dtype outside the limits is no gap in the kernel, unless it is all that was asked for.
        usable = [name for name in usable if name in (limits.dtypes or usable)] or usable
        plainest = [name for name in _PLAINEST_DTYPES if name in usable and name in spec.dtypes][:1]
        plan.units += [
            Unit(spec, each, dtype, imposed=imposed)
            for each in checks
            for dtype in (plainest if each == "shape" else usable)
        ]
        if check == "forward" and limits.keys.get("validates", defined is None) and _has_requirements(spec):
            plan.units += [Unit(spec, "reject", dtype, imposed=imposed) for dtype in plainest or usable[:1]]
        if is_named:
            plan.required.add(spec.op)
            if not usable:
                plan.notes.append(f"{spec.op} has no {check} check in the selected dtypes")
    if forward_only:
        plan.notes.append(f"forward only, so no gradient is checked: {', '.join(forward_only)}")
    if bare:
        plan.notes.append(f"no reference, so only `shapecheck` applies: {', '.join(bare)}")
    return plan


def defines(backend: Loaded, spec: Spec) -> bool:
    """False only of a kernel file that has no function for the op."""
    return backend.defined_names is None or any(name in backend.defined_names for name in _function_names(spec))


def misnamed_functions(catalogue: "Catalogue", backend: Loaded) -> list[str]:
    """Notes on functions that `--all` passes over although they look like kernels."""
    valid = [name for spec in catalogue.specs.values() for name in _function_names(spec)]
    defined = backend.defined_names or []
    for name in [name for name, keys in backend.declarations.items() if "op" in keys and name not in valid]:
        raise UsageError(f"{backend.info.name}: @opcheck.kernel: {unknown('op', name, valid)}")
    strays = [name for name in defined if name not in valid and not name.startswith("_")]
    near = {name: match for name in strays if (match := nearest(name, valid, cutoff=0.8)) and match not in defined}
    return [f"{name} is not checked: no op has that name; did you mean {match}?" for name, match in near.items()]


def plan_replay(cases: Sequence[tuple[Spec, Case]], impose: Impose = _nothing_imposed) -> Plan:
    groups: defaultdict[tuple[str, str, str], list[Case]] = defaultdict(list)
    specs = {spec.op: spec for spec, _ in cases}
    for spec, case in cases:
        groups[spec.op, case.reported_check, case_dtype(spec, case)].append(case)
    units = [
        Unit(specs[op], check, dtype, tuple(saved), impose(specs[op])) for (op, check, dtype), saved in groups.items()
    ]
    return Plan(units, required=set(specs))


def _function_names(spec: Spec) -> list[str]:
    return [*(name + suffix for name in (spec.op, *spec.aliases) for suffix in SUFFIXES), *spec.kernels]


def _has_requirements(spec: Spec) -> bool:
    return bool(spec.requires or spec.broadcast or any(attr.kind == "str" and attr.choices for attr in spec.attrs))
