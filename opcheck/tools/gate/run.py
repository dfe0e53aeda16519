"""The whole gate: lint and every backend, as one report."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from opcheck.core.locks import locked
from opcheck.core.results import LintFinding, Report, combined
from opcheck.engine.host import Loaded
from opcheck.engine.job import Job
from opcheck.engine.loop import note_if_idle
from opcheck.engine.plan import Plan, Planner
from opcheck.report.text import counted
from opcheck.tools.gate.backend_gate import BackendGate, Records, key_of
from opcheck.tools.gate.known import Key

RunJob = Callable[[Job, Planner], Report]
_MOST_ROUNDS = 8


def lint_findings(job: Job) -> list[LintFinding]:
    """Of the project's own files; without a config, of the bundled catalogue."""
    from opcheck.tools.lint.run import lint_paths

    config = job.config
    paths = (*config.lint_paths, *job.suites) if config and config.lint_paths else ()
    if config and not paths and not job.suites:
        return []
    findings = lint_paths(paths, job.suites, config.lint_disable if config else ()).findings
    return [finding for finding in findings if finding.grade != "note"]


class Gate:
    def __init__(self, backends: Sequence[BackendGate], run_job: RunJob, report_files: Sequence[Path] = ()) -> None:
        self._backends, self._run_job = backends, run_job
        self._report_files = report_files
        self._job = backends[0].job  # for those that all backends share

    def run(self, changed_since: str | None = None, recording_reason: str | None = None) -> Report:
        """With a reason, the records are brought up to date, and the report is that of the gate afterwards."""
        if recording_reason is None:
            return self._run(changed_since, None)
        # Held throughout, or two runs would each write what they had read before the other wrote.
        with locked(self._backends[0].records.config.folder):
            self._reload()
            return self._run(changed_since, recording_reason)

    def _run(self, changed_since: str | None, recording_reason: str | None) -> Report:
        started, job = time.perf_counter(), self._job
        whole = Report(job.settings.seed, empty_shard=True, strict=job.strict)
        if changed_since is not None:
            from opcheck.tools.gate.changed import narrow_to_changes

            whole.notes += narrow_to_changes(
                self._backends, changed_since, [*self._output_folder(), *self._report_files]
            )
        if job.resources.shard[0] == 1 and any("lint" in backend.checks for backend in self._backends):
            whole.lint += lint_findings(job)
        reports = [whole]
        for backend in self._backends:
            report = self._check(backend, may_be_empty=changed_since is not None)
            if recording_reason is not None and not report.interrupted:
                self._record(backend, report, recording_reason)
            report.lint += backend.complaints(report.results)
            if recording_reason is None and job.config and not report.interrupted:
                report.notes += self._unrecorded(backend, report)
            if len(self._backends) > 1:
                note_if_idle(backend.job, report)
            reports.append(report)
            if report.interrupted or (job.settings.fail_fast and report.exit_code() == 1):
                break
        report = combined(reports)
        report.unchecked = [op for op in report.unchecked if not self._is_elsewhere(op, report)]
        report.seconds = time.perf_counter() - started
        return report

    def _output_folder(self) -> list[Path]:
        """A hidden `--out-dir` is all opcheck's. Any other may hold the project's files beside the saved cases."""
        cases = self._job.case_folder
        return [cases.parent if cases.parent.name.startswith(".") else cases] if cases else []

    def _is_elsewhere(self, op: str, report: Report) -> bool:
        """An op that the command line names needs one backend that has it."""
        is_named = any(op in backend.selection.named for backend in self._backends)
        return is_named and any(result.cases for result in report.results if result.op == op)

    def _check(self, backend: BackendGate, may_be_empty: bool = False, only: Collection[Key] | None = None) -> Report:
        if backend.checks == {"lint"} or (may_be_empty and not backend.selection.specs):
            may_be_empty = True
            if not backend.records.regressions:
                return Report(self._job.settings.seed, empty_shard=True)

        def plan(job: Job, loaded: Callable[[], Loaded]) -> Plan:
            nonlocal may_be_empty
            _ = backend.selection  # read while the backend loads
            whole = backend.plan(loaded())
            may_be_empty &= not whole.units and not whole.required
            return whole if only is None else replace(whole, units=[u for u in whole.units if key_of(u) in only])

        report = self._run_job(backend.job, plan)
        report.empty_shard |= may_be_empty
        return report

    def _unrecorded(self, backend: BackendGate, report: Report) -> list[str]:
        coverage = backend.records.coverage
        if self._job.resources.shard[1] > 1 or not backend.covered(report.results) - coverage.by_backend.get(
            backend.label, set()
        ):
            return []
        return [f"{coverage.path} does not guard all that was checked on {backend.label}; --update-known adds it"]

    def _record(self, backend: BackendGate, report: Report, reason: str) -> None:
        """A recorded failure may uncover another, so the results that changed are run again until they hold."""
        from opcheck.tools.gate.recording import NewFailure, rewrite

        path, added, removed = backend.records.config.known_failures, 0, 0
        grades = ("fail", "warn") if self._job.strict else ("fail",)
        for _ in range(_MOST_ROUNDS):
            sound = [result for result in report.results if result.status != "error"]
            stale = backend.stale(sound)
            new = [
                NewFailure(backend.name, result, finding, backend.has_other_releases)
                for result in sound
                for finding in result.findings
                if finding.known is None and finding.grade in grades
            ]
            if not stale and not new:
                break
            rewrite(path, backend.records.entries, stale, new, reason)
            report.notes += [f"{path}: {one.breadth}" for one in new if one.breadth]
            added, removed = added + len(new), removed + len(stale)
            self._reload()
            touched = {key_of(result) for result in (*(r for r in sound if r.stale), *(one.result for one in new))}
            again = self._check(backend, only=touched)
            latest = {key_of(result): result for result in again.results}
            report.results = [replace(latest.get(key_of(r), r), position=r.position) for r in report.results]
            if again.interrupted:
                report.interrupted = True
                report.results = [replace(result, stale=[]) for result in report.results]  # their lines have moved
                return
        coverage = backend.records.coverage
        before, covered = coverage.by_backend.get(backend.label, set()), backend.covered(report.results)
        if covered != before:
            coverage.write({backend.label: covered})
            self._reload()
            counts = f"{len(covered - before)} added, {len(before - covered)} dropped"
            report.notes.append(f"{coverage.path}: results of {backend.label}: {counts}")
        if added or removed:
            report.notes.append(f"{path}: {counted(added, 'failure')} of {backend.label} recorded, {removed} removed")

    def _reload(self) -> None:
        records = Records(self._backends[0].records.config)
        for backend in self._backends:
            backend.records = records
