"""A sweep as a job's plan."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from opcheck.core import dtypes
from opcheck.core.profile import CHECK
from opcheck.engine.host import Loaded
from opcheck.engine.job import Job
from opcheck.engine.plan import Plan, plan_checks
from opcheck.engine.pool import AnyPool, Pool
from opcheck.engine.schedule import Schedule
from opcheck.tools.sweep.blocks import Block
from opcheck.tools.sweep.plan import Request, blocks_of, sweepable
from opcheck.tools.sweep.schedule import BlockSchedule


@dataclass
class SweepPlan(Plan):
    blocks: list[Block] = field(default_factory=list)

    def schedule(self, job: Job, pool: AnyPool) -> Schedule:
        assert isinstance(pool, Pool)
        return BlockSchedule(job, pool, self.blocks)


def plan_sweep(request: Request, job: Job, loaded: Callable[[], Loaded]) -> Plan:
    selection, notes = sweepable(job.selection, request)
    floats = replace(job, wanted_dtypes=tuple(name for name in job.dtypes if name in dtypes.DIFFERENTIABLE))
    plan = plan_checks(floats, selection, ("forward",), loaded())
    plan.units = [unit for unit in plan.units if unit.dtype in unit.spec.dtypes]
    plan.notes += notes
    blocks = blocks_of(plan, request, loaded())
    units = list({block.position: block.unit for block in blocks}.values())
    return SweepPlan(units, plan.required, plan.notes, {"checks": [CHECK]}, blocks)
