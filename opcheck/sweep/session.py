"""A whole sweep: start the workers, plan, add the blocks up, and save the failing cases."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from opcheck.results import Report, Result, Run
from opcheck.runner.session import Planner, Session
from opcheck.sweep.blocks import HANG, Block
from opcheck.sweep.crew import Crew
from opcheck.sweep.merging import added
from opcheck.sweep.plan import Request, blocks_of, identity
from opcheck.sweep.profile import CHECK

Progress = Callable[[int, int, Result], None]  # inputs done, inputs in all, the result that has grown

_MOST_TROUBLE = 2 * HANG
_GAVE_UP = "given up after repeated crashes, hangs or exceptions; a range such as x=0:1 sweeps around them"


def sweep(session: Session, request: Request, prepare: Callable[[], Planner], progress: Progress) -> Report:
    """`prepare` is called while the backend loads. Ctrl-C ends the sweep, and what has finished is reported."""
    started = time.perf_counter()
    report, results = Report(session.settings.seed), dict[int, Result]()
    try:
        with Crew(session.backend, session.settings) as crew:
            crew.grow_to(min(session.jobs, 2))
            make_plan = prepare()
            loaded = crew.loaded()
            plan = make_plan(loaded)
            every = blocks_of(plan, request, loaded)
            selected = {
                "ops": sorted({block.unit.spec.op for block in every}),
                "checks": [CHECK],
                "dtypes": sorted({block.unit.dtype for block in every}),
            }
            run = Run(loaded.info, list(session.replay_flags), selected, sorted(plan.required), complete=False)
            run.shard, run.shards = session.shard
            run.plan = identity(every, loaded, report.seed) if run.shards > 1 else ""
            blocks = every[run.shard - 1 :: run.shards]  # in turn, since the cost of a function varies with its input
            report.runs, report.empty_shard = [run], bool(every) and not blocks
            report.notes += plan.notes + [run.empty_note] * report.empty_shard
            crew.grow_to(min(session.jobs, len(blocks)))
            run.complete = _add_up(crew, blocks, results, session.settings.fail_fast, progress)
            report.notes += ["stopped at the first failure (--fail-fast)"] * (not run.complete)
            is_whole = run.complete and run.shards == 1
            checked = {result.op for result in results.values() if result.cases or result.findings}
            report.unchecked = sorted(plan.required - (checked if is_whole else set(selected["ops"])))
    except KeyboardInterrupt:
        report.interrupted = True
    report.results = list(results.values())
    session.save_cases(report)
    report.seconds = time.perf_counter() - started
    return report


def _add_up(
    crew: Crew, blocks: Sequence[Block], results: dict[int, Result], fail_fast: bool, progress: Progress
) -> bool:
    """False if it stopped at a failure. Blocks count in order, so that timing has no say in where a sweep ends."""
    trouble: Counter[int] = Counter()
    ended: set[int] = set()
    left: Counter[int] = Counter()
    for block in blocks:
        left[block.position] += block.stop - block.start
    total = left.total()
    for block, done in crew.run(block for block in blocks if block.position not in ended):
        position = block.position
        if position in ended:
            continue
        result = results[position] = added(results[position], done.result) if position in results else done.result
        trouble[position] += done.trouble
        left[position] -= block.stop - block.start
        if done.is_hopeless or trouble[position] >= _MOST_TROUBLE:
            result.notes += [_GAVE_UP] * bool(left[position] and not done.is_hopeless)
            ended.add(position)
            left[position] = 0
        progress(total - left.total(), total, result)
        if fail_fast and result.status == "fail":
            return False
    return True
