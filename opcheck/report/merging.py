"""Several reports as one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, islice

from opcheck.core.errors import UsageError
from opcheck.core.profile_merging import added
from opcheck.core.results import Report, Result, Run, combined
from opcheck.report.summary import backend_label, heading

Named = tuple[str, Report]  # a report, and its name in messages
_Shards = list[tuple[str, Run]]


def merged(named: Sequence[Named]) -> Report:
    """What one run of it all would have reported. Raises UsageError unless the parts make a whole."""
    groups = _complete_groups(named)
    named = _with_whole_sweeps(named)
    _refuse_overlaps(named)
    report = combined([part for _, part in named])
    of_empty_shards = {run.empty_note for run in report.runs}
    report.notes = [note for note in report.notes if note not in of_empty_shards]
    if len(seeds := sorted({part.seed for _, part in named})) > 1:
        report.notes.append(f"the merged reports have the seeds {', '.join(map(str, seeds))}")
    wholes = [replace(g[0][1], shard=1, shards=1, complete=all(run.complete for _, run in g)) for g in groups]
    report.runs = [run for run in report.runs if run.shards == 1] + wholes
    for run in wholes:
        own = [result for result in report.results if run.selects(result)]
        checked = {result.op for result in own if result.has_checked}
        unchecked = [op for op in run.required if run.complete and op not in checked]
        report.unchecked = sorted({*report.unchecked, *unchecked})
    if wholes:
        backends = [backend.identity for backend in report.backends]
        report.results.sort(key=lambda result: (backends.index(result.backend.identity), result.position))
    return report


def _with_whole_sweeps(named: Sequence[Named]) -> list[Named]:
    """Each shard of a sweep has a part of the same results. The first to have one gets the sum."""
    holders: dict[tuple[str, int, int], tuple[list[Result], int]] = {}
    parts = []
    for name, report in named:
        kept: list[Result] = []
        for result in report.results:
            run = result.profile and next((run for run in report.runs if run.shards > 1 and run.selects(result)), None)
            holder, place = (kept, len(kept))
            if run:
                holder, place = holders.setdefault((run.plan, run.shards, result.position), (holder, place))
            if place < len(holder):
                holder[place] = added(holder[place], result)
            else:
                kept.append(result)
        parts.append((name, replace(report, results=kept)))
    return parts


def _complete_groups(named: Sequence[Named]) -> list[_Shards]:
    by_plan: defaultdict[tuple[str, int], _Shards] = defaultdict(list)
    for name, report in named:
        for run in (run for run in report.runs if run.shards > 1):
            if twins := [other for other, each in by_plan[run.plan, run.shards] if each.shard == run.shard]:
                raise UsageError(f"shard {run.shard}/{run.shards} is given twice: {twins[0]} and {name}")
            by_plan[run.plan, run.shards].append((name, run))
    partial = [group for group in by_plan.values() if len(group) < group[0][1].shards]
    seeds = {name: report.seed for name, report in named}
    for (one, first), (other, second) in combinations((group[0] for group in partial), 2):
        if one != other and {run.shard for _, run in by_plan[first.plan, first.shards]}.isdisjoint([second.shard]):
            difference = _difference(first, second, seeds[one], seeds[other])
            raise UsageError(f"{one} and {other} are shards of different runs: {difference}")
    for group in partial:
        run, present = group[0][1], {run.shard for _, run in group}
        absent = ", ".join(islice((f"{n}/{run.shards}" for n in range(1, run.shards + 1) if n not in present), 12))
        raise UsageError(f"missing shard {absent} of the run on {backend_label(run.backend)} in {group[0][0]}")
    return list(by_plan.values())


def _difference(first: Run, second: Run, seed: int, other_seed: int) -> str:
    facts = {
        "seeds": (seed, other_seed),
        "backends": (backend_label(first.backend, True), backend_label(second.backend, True)),
        "numbers of shards": (first.shards, second.shards),
    }
    for what, (one, other) in facts.items():
        if one != other:
            return f"their {what} are {one} and {other}"
    return "they differ in ops, checks, dtypes, --cases, --no-shrink, the inputs of a sweep or the version of opcheck"


def _refuse_overlaps(named: Sequence[Named]) -> None:
    holders: dict[object, str] = {}
    seeds: dict[object, Named] = {}
    for name, report in named:
        for result in report.results:
            label = backend_label(result.backend)
            if (key := (result.backend.identity, result.label, result.check, result.dtype)) in holders:
                what = " ".join(heading(result, f"on {label}").split())
                raise UsageError(
                    f"{what} is given twice, in {holders[key]} and {name}; `opcheck compare` takes two runs"
                )
            holders[key] = name
            other, first = seeds.setdefault((result.backend.identity, result.check), (name, report))
            if first.seed != report.seed:
                raise UsageError(
                    f"{other} and {name} are of different runs: their seeds are {first.seed} and {report.seed}"
                )
