"""Adds the judged calls of a model up to a report. It keeps no tensor, except in a finding's case."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from opcheck.cases.case import Case
from opcheck.cases.workload import Strides, Workload
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name
from opcheck.core.model_runs import MEASURED, SPEC, ModelRun, Step
from opcheck.core.results import STATUSES, BackendInfo, Finding, Report, Result, Run
from opcheck.engine.job import Job
from opcheck.engine.loop import save_cases
from opcheck.engine.tally import Tally
from opcheck.judge.verdict import Fault, Verdict
from opcheck.tools.model.request import ShowProgress, Site

__all__ = ["Judged", "Ledger", "Site", "made_nonfinite"]
_MOST_NAMED = 6


class Judged(NamedTuple):
    """One oracle's verdict on a call."""

    op: str  # the spec's name, or else the call's
    oracle: str  # SPEC or MEASURED
    dtype: str
    verdict: Verdict
    explain: Callable[[Fault], Finding]  # shrinks it; asked only for the first fault of each kind in a result
    case: Case | None = None  # the whole call, for a workload
    strides: Strides | None = None


@dataclass
class _Account:
    result: Result
    tally: Tally
    findings: dict[tuple[str, str], Finding] = field(default_factory=dict)  # by the fault's family and grade
    calls: Counter[tuple[str, str]] = field(default_factory=Counter)  # that had each


def made_nonfinite(given: Iterable[Array], results: Iterable[Array]) -> str | None:
    """What the results hold and the arguments do not: "a NaN" or "an infinity"."""

    def inexact(arrays: Iterable[Array]) -> list[Array]:
        return [one for one in arrays if dtype_name(one) in dtypes.INEXACT and not np.isfinite(one).all()]

    if not (suspects := inexact(results)):
        return None
    sources = inexact(given)
    if any(np.isnan(one).any() for one in suspects) and not any(np.isnan(one).any() for one in sources):
        return "a NaN"
    return None if sources else "an infinity"


class Ledger:
    def __init__(
        self, job: Job, backend: BackendInfo, name: str, progress: ShowProgress | None = None, total: int | None = None
    ) -> None:
        """`name` is the model's, and `total` the number of its calls if that is known."""
        self.job, self.backend, self.run = job, backend, ModelRun(name, backend.name)
        self.notes: list[str] = []
        self.calls = 0  # so far, of every kind
        self._progress, self._total, self._started = progress, total, time.monotonic()
        self._accounts: dict[tuple[str, str, str | None, str | None], _Account] = {}
        self._steps: dict[tuple[str, str, bool, str | None], Step] = {}
        self._failed = 0
        self.latest_status = ""  # of the last call with values
        self._workload: tuple[Workload, Path] | None = None

    def save_workload(self, path: Path | None) -> None:
        """From now on the distinct calls are collected, and `report` writes them."""
        self._workload = (Workload(), path) if path else None

    @property
    def should_stop(self) -> bool:
        return self.job.settings.fail_fast and bool(self._failed)

    def earlier_failure(self) -> str:
        """For the message of a model that then stops: a wrong value may be what it stopped at."""
        step = next((one for one in self._steps.values() if one.status == "fail"), None)
        return f"; before that, {step.call} was wrong in {step.where}: --fail-fast reports it" if step else ""

    def set_apart(self, kind: str) -> None:
        """A call that is RANDOM, UNINITIALISED or VALUE_FREE."""
        self.calls += 1
        self.run.apart[kind] = self.run.apart.get(kind, 0) + 1

    def skip(self, site: Site, dtype: str | None, reason: str) -> None:
        """A call with values that no oracle can judge. Its result is inconclusive."""
        self._account(site, site.call, None, dtype).tally.note(f"not judged: {reason}")
        self._step(site, None, "inconclusive")

    def pass_over(self, site: Site) -> None:
        """A repeat that was left out on request."""
        self._step(site, None, "inconclusive")

    def error(self, site: Site, dtype: str | None, cause: str) -> None:
        """A fault in opcheck or in a reference."""
        result = self._account(site, site.call, None, dtype).result
        result.error = result.error or f"at {site}: {cause}"
        self._step(site, None, "error")

    def add(self, site: Site, *judged: Judged, sampled: bool = False, nonfinite: str | None = None) -> None:
        """A call has several verdicts if a spec covers only some of its results. `nonfinite` is `made_nonfinite`'s."""
        grades = {grade for one in judged for grade in self._count(site, one)}
        status = "fail" if "fail" in grades else "warn" if grades else "pass"
        self._failed += status == "fail"
        oracle = next((one.oracle for one in judged if one.verdict.judged), None)
        step = self._step(site, oracle, status if oracle else "inconclusive")
        shares = [step.budget_used, *(one.verdict.budget_used for one in judged)]
        shares += [min(f.severity, 1e9) for one in judged for f in one.verdict.faults if f.wrong_numbers]
        step.budget_used = max((round(float(share), 3) for share in shares if share is not None), default=None)
        self.run.sampled += sampled
        for one in judged:
            if one.case and self._workload:
                self._workload[0].add(site.call, one.op if one.oracle == SPEC else None, one.case, one.strides or {})
        if nonfinite and not self.run.first_nonfinite:
            is_wrong = any(
                fault.has_special or fault.kind == "special" for one in judged for fault in one.verdict.faults
            )
            said = "wrongly" if is_wrong else "rightly for its arguments, so look at those" if oracle else "unjudged"
            self.run.first_nonfinite = f"the first call to make {nonfinite} was {site} (call {self.calls}): {said}"

    def add_fused(self, members: Sequence[Site], judged: Judged) -> None:
        """Calls that have been added and were right alone, and are wrong when they are compiled together."""
        site = members[0]._replace(call="+".join(one.call for one in members))
        named = ", ".join(map(str, members[:_MOST_NAMED])) + ", ..." * (len(members) > _MOST_NAMED)
        grades = self._count(site, judged, f"right alone, and wrong once optimised or fused: {named}")
        self._failed += "fail" in grades
        for step in filter(None, (self._steps.get((*one[:3], kind)) for one in members for kind in (SPEC, MEASURED))):
            step.status, step.is_wrong_fused = min([step.status, *grades], key=STATUSES.index), bool(grades)

    def _count(self, site: Site, judged: Judged, origin: str = "") -> set[str]:
        """Returns the grades of its findings."""
        account, grades = self._account(site, judged.op, judged.oracle, judged.dtype), set()
        account.tally.count(judged.verdict)
        for key in dict.fromkeys((fault.family, fault.grade) for fault in judged.verdict.faults):
            if key not in account.findings:
                finding = judged.explain(next(f for f in judged.verdict.faults if (f.family, f.grade) == key))
                finding.where = site.where
                first = f"first in call {self.calls + 1} of the model{', in the backward pass' * site.backward}"
                finding.remarks.insert(0, origin or first + f": {site.arguments}" * bool(site.arguments))
                account.findings[key] = finding
            account.calls[key] += 1
            grades.add(account.findings[key].grade)
        return grades

    def _account(self, site: Site, op: str, oracle: str | None, dtype: str | None) -> _Account:
        if (key := (site.call, op, oracle, dtype)) not in self._accounts:
            result = Result(self.backend, op, "forward", dtype, call=site.call, oracle=oracle)
            result.position = len(self._accounts)
            self._accounts[key] = _Account(result, Tally(result))
        return self._accounts[key]

    def _step(self, site: Site, oracle: str | None, status: str) -> Step:
        self.calls, self.latest_status = self.calls + 1, status
        key = site.call, site.where, site.backward, oracle
        step = self._steps.setdefault(key, Step(*key))
        step.calls, step.status = step.calls + 1, min(step.status, status, key=STATUSES.index)
        if self._progress:
            of = f" of {self._total}" if self._total else ""
            self._progress(self.calls, self._total, f"{self.calls}{of} calls, {self._failed} wrong; last: {site}")
        return step

    def report(self, interrupted: bool = False) -> Report:
        """Call it once. It saves the failing cases."""
        job, self.run.steps = self.job, list(self._steps.values())
        results = [self._concluded(account) for account in self._accounts.values()]
        notes = [self._coverage(), *filter(None, [self.run.first_nonfinite]), *self.notes]
        notes += ["stopped at the first failure (--fail-fast)"] * self.should_stop
        if imports := job.backend.imports:
            notes.append(f"{job.backend.name} ran with {', '.join(imports)} imported")
        if self._workload:
            notes.append(self._workload[0].save(self._workload[1]))
        run = Run(self.backend, list(job.replay_flags), complete=not (interrupted or self.should_stop))
        report = Report(job.settings.seed, results, notes, runs=[run], strict=job.strict, models=[self.run])
        save_cases(job, report)
        report.interrupted, report.seconds = interrupted, time.monotonic() - self._started
        return report

    def _concluded(self, account: _Account) -> Result:
        result = account.result
        for (family, grade), finding in account.findings.items():
            if grade == "fail" or (family, "fail") not in account.findings:
                finding.remarks.insert(1, f"seen in {account.calls[family, grade]} of {result.cases} calls")
                result.findings.append(finding)
        account.tally.conclude(draws_cases=False)
        if result.error:
            result.status = "error"
        elif not result.cases and not result.findings:
            result.status = "inconclusive"
        return result

    def _coverage(self) -> str:
        counts, run = self.run.calls_by_oracle, self.run
        text = (
            f"{run.name}: of {counts.total()} calls with values, {counts[SPEC]} were judged by a spec, "
            f"{counts[MEASURED]} by measurement and {counts[None]} not at all"
        )
        text += f"; {run.sampled} large ones on a sample of their rows" * bool(run.sampled)
        apart = ", ".join(f"{count} {kind}" for kind, count in run.apart.items())
        return text + f". Counted apart: {apart}" * bool(apart)
