"""The gate as pytest's tests: one for each op, check and dtype."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from opcheck.core.errors import InternalError, UsageError
from opcheck.core.results import LintFinding, Report, Run
from opcheck.engine.config import find_config
from opcheck.engine.config.reading import read_config
from opcheck.engine.job import Job
from opcheck.engine.loop import save_cases
from opcheck.engine.options import jobs_for
from opcheck.engine.pool import Pool, spawn_worker
from opcheck.engine.unit import Unit
from opcheck.report.terminal import findings_text
from opcheck.tools.gate.backend_gate import USUAL_CHECKS, BackendGate, gates_for, key_of
from opcheck.tools.gate.run import lint_findings


class Collection:
    """A plugin that makes the config a test file."""

    def __init__(self, config: pytest.Config) -> None:
        given, start = config.getoption("opcheck_config"), config.invocation_params.dir
        try:
            path = Path(given) if given else find_config(start) or find_config(config.rootpath)
            if path is None:
                raise UsageError("no opcheck.toml or [tool.opcheck] was found; `opcheck init` writes one")
            self._config = read_config(path)
        except UsageError as error:
            raise pytest.UsageError(f"opcheck: {error}") from None
        self._path = path.resolve()
        config.addinivalue_line("markers", "opcheck: a test that opcheck makes from its config")
        # `testpaths` would leave the config out, and so would paths that come with a flag that asks for it.
        is_wanted = given or config.getoption("opcheck") or config.args_source is not pytest.Config.ArgsSource.ARGS
        if is_wanted and not any(
            self._path.is_relative_to((start / a.partition("::")[0]).resolve()) for a in config.args
        ):
            config.args.append(str(self._path))

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if file_path.name != self._path.name or file_path.resolve() != self._path:
            return None
        file = ConfigFile.from_parent(parent, path=file_path)
        file.jobs = jobs_for(self._config, USUAL_CHECKS)
        file.add_marker("opcheck")
        return file


class _Runner:
    """Keeps a backend loaded from one test to the next."""

    def __init__(self, gate: BackendGate) -> None:
        self.gate, self.job = gate, gate.job
        self.pool = self._new_pool()

    def _new_pool(self) -> Pool:
        return Pool(self.job.kernels, self.job.settings, spawn_worker)  # pytest may have threads

    def close(self) -> None:
        self.pool.close()
        self.pool = self._new_pool()

    def run(self, unit: Unit) -> Report:
        try:
            ((_, result),) = self.pool.run([unit])
        except BaseException:
            self.close()  # its worker may be midway
            raise
        if result.status == "error":
            self.close()
        job, run = self.job, Run(result.backend, list(self.job.replay_flags))
        lint = list(self.gate.complaints([result], with_absent=False))
        report = Report(job.settings.seed, [result], lint=lint, runs=[run], strict=job.strict, seconds=result.seconds)
        if report.exit_code() == 1:
            save_cases(job, report)
        return report


class ConfigFile(pytest.File):
    jobs: list[Job]

    def collect(self) -> Iterator[pytest.Item]:
        try:
            return iter(list(self._items()))
        except (UsageError, InternalError) as error:
            raise self.CollectError(f"opcheck: {error}") from None

    def _items(self) -> Iterator[pytest.Item]:
        gates = gates_for(self.jobs)
        if any("lint" in gate.checks for gate in gates):
            yield Check.from_parent(self, name="lint", report=lambda: self._of_files(lint_findings(self.jobs[0])))
        for gate in gates:
            runner, label = _Runner(gate), gate.label.replace(" ", "-")
            self.config.add_cleanup(runner.close)
            plan = gate.plan(runner.pool.loaded())
            for unit in plan.units:
                name = "-".join(filter(None, (*key_of(unit), label)))
                yield Check.from_parent(self, name=name, report=partial(runner.run, unit))
            # A kernel that was removed has no test of its own, so this one fails for it.
            gone = self._of_files(list(gate.complaints([])))
            gone.unchecked = sorted(plan.required - {unit.spec.op for unit in plan.units})
            gone.empty_shard = not gone.unchecked and (bool(plan.units) or gate.checks == {"lint"})
            yield Check.from_parent(self, name=f"coverage-{label}", report=lambda gone=gone: gone)

    def _of_files(self, findings: list[LintFinding]) -> Report:
        return Report(self.jobs[0].settings.seed, lint=findings, empty_shard=True, strict=self.jobs[0].strict)


class Check(pytest.Item):
    def __init__(self, *, report: Callable[[], Report], **given: Any) -> None:
        super().__init__(**given)
        self._report = report

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def runtest(self) -> None:
        try:
            report = self._report()
        except (UsageError, InternalError) as error:
            raise pytest.fail.Exception(f"opcheck: {error}", pytrace=False) from None
        code = report.exit_code()
        if code in (1, 3) or (code and not report.results):
            pytest.fail(findings_text(report), pytrace=False)
        for result in report.results:
            if reasons := [finding.known for finding in result.findings if finding.known]:
                pytest.xfail("; ".join(dict.fromkeys(reasons)))
            if result.status in ("unsupported", "inconclusive"):
                pytest.skip("; ".join([result.status, *result.notes]))
        if any(result.status == "warn" for result in report.results):
            self.warn(pytest.PytestWarning(findings_text(report)))
