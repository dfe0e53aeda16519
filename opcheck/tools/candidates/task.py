"""One candidate in a worker: every check and dtype, up to its first failure, as one result."""

import time
from dataclasses import dataclass, replace
from functools import partial

from opcheck.backends.choice import BackendChoice
from opcheck.core.errors import UsageError, one_line
from opcheck.core.results import BackendInfo, Finding, Result
from opcheck.engine.examiner import UnitState
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit, accounted, begin_unit, examiner_for
from opcheck.tools.candidates.kept import KeptCases

BROKEN = "broken"
_WORST_FIRST = ("error", "fail", "inconclusive", "unsupported", "warn", "pass")
_KEPT: dict[str, KeptCases] = {}  # of this worker, by the token of the reference


@dataclass(frozen=True, kw_only=True)
class CandidateTask(Unit):
    """A unit, so that the local pool and a cluster both take it."""

    guest: BackendChoice
    token: str
    checks: tuple[str, ...]

    def perform(self, kernel: Kernel, settings: Settings) -> Result:
        started, info = time.perf_counter(), BackendInfo(self.guest.name, "", self.guest.device)
        kernel.take_guest(self.guest, info)
        try:
            result = _summed(self._results(kernel, settings))
        except UsageError as error:
            finding = Finding("raises", "fail", one_line(str(error)), {})
            result = Result(info, self.spec.op, self.check, self.dtype, BROKEN, findings=[finding])
        finally:
            kernel.restart()
        return replace(result, seconds=time.perf_counter() - started)

    def _results(self, kernel: Kernel, settings: Settings) -> list[Result]:
        if self.token not in _KEPT:
            _KEPT[self.token] = KeptCases(self.source, partial(self.oracle, self.spec))
        kept, results = _KEPT[self.token], list[Result]()
        kept.make_room()
        for check in self.checks:
            own = []
            for dtype in self.dtypes_run:
                unit = Unit(self.spec, check, dtype, source=kept, oracle=lambda _: kept.oracle)
                own.append(_checked(replace(unit, stops_at_first_failure=True), kept, kernel, settings))
                if own[-1].status in ("fail", "error"):
                    return [*results, *own]
            results += [one for one in own if one.status != "unsupported"] or own  # it need not take every dtype
        return results


def _checked(unit: Unit, kept: KeptCases, kernel: Kernel, settings: Settings) -> Result:
    """A failure on the example needs no search for a smaller case or a condition, and a hang would make it slow."""
    state = begin_unit(unit, kernel, replace(settings, shrink=False), resumable=True)
    causes = state.known_causes.causes if state.known_causes and state.result.status == "fail" else []
    if not (cause := next((one for one in causes if one.fault.grade == "fail"), None)):
        return state.result
    kept.has_caught(cause.case)
    if settings.shrink and not kept.is_first(cause.case) and cause.fault.kind != "timeout":
        earlier = kernel.history.cases()
        history = earlier[: earlier.index(cause.case)] if cause.case in earlier else earlier
        with accounted(state.result, kernel):
            diagnosis = examiner_for(unit, kernel, settings, UnitState.before(replace(state.result))).causes
            diagnosis.diagnose_once(cause.case, cause.fault, history)
            state.result.findings = diagnosis.findings() or state.result.findings
    return state.result


def _summed(results: list[Result]) -> Result:
    worst = min(results, key=lambda result: _WORST_FIRST.index(result.status))
    return replace(
        worst,
        cases=sum(result.cases for result in results),
        declined=sum(result.declined for result in results),
        findings=[finding for result in results for finding in result.findings],
        notes=list(dict.fromkeys(note for result in results for note in result.notes)),
        ran=next((result.ran for result in results if result.ran), None),
    )
