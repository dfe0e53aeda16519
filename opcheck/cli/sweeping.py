"""What `opcheck sweep` does with its flags."""

from functools import partial
from typing import Any

from opcheck import dtypes
from opcheck.cli.checking import Flags, each_backend, over_backends
from opcheck.errors import UsageError
from opcheck.report.progress import SweepProgress
from opcheck.results import Report
from opcheck.runner.host import Loaded
from opcheck.runner.plan import Plan, Selection, plan_checks
from opcheck.runner.session import Planner
from opcheck.sweep.plan import Request, sweepable
from opcheck.sweep.session import sweep


def sweep_ops(words: tuple[str, ...], exhaustive: bool, samples: int, **given: Any) -> int:
    if not (ops := [word for word in words if "=" not in word]):
        raise UsageError("name an op, as in: opcheck sweep exp")
    if not set(given["dtype"]) & set(dtypes.INEXACT):
        raise UsageError("--dtype: a sweep measures floats and complex numbers; `opcheck run` checks the others")
    if not (each := [flags for flags in each_backend(given) if not flags.reference]):
        raise UsageError("a sweep needs a spec, and the config gives a `reference` in its place; try --no-config")
    request = Request(tuple(word for word in words if "=" in word), samples, exhaustive, bool(given["shapes"]))
    return over_backends(each, partial(_sweep, ops, request))


def _sweep(ops: list[str], request: Request, flags: Flags) -> Report:
    def prepare() -> Planner:
        return partial(make_plan, *sweepable(Selection.of(flags.catalogue(), ops, False), request))

    def make_plan(selection: Selection, notes: list[str], loaded: Loaded) -> Plan:
        wanted = [name for name in flags.dtype if name in dtypes.INEXACT]
        plan = plan_checks(selection, ("forward",), wanted, loaded, flags.imposed)
        plan.units = [unit for unit in plan.units if unit.dtype in unit.spec.dtypes]
        plan.notes += notes
        return flags.with_budgets(plan)

    progress = SweepProgress()
    try:
        return sweep(flags.session(), request, prepare, progress)
    finally:
        progress.close()
