"""From a call that was wrong in a model to a finding whose case replays without the model."""

import sys
from dataclasses import replace

from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core import processes
from opcheck.core.results import Finding
from opcheck.engine.job import Job
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Terms
from opcheck.judge.diagnosis.causes import Causes
from opcheck.judge.diagnosis.trial import Trial
from opcheck.judge.verdict import Fault
from opcheck.oracle.base import Oracle

ONLY_IN_THE_MODEL = "the same call passed alone in a fresh process, so this case is as the model made it"


class Diagnosis:
    """Its kernel process is started at the first fault."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._kernel: Kernel | None = None

    @property
    def kernel(self) -> Kernel:
        if self._kernel is None:
            choice = self.job.kernels
            if choice.python is None and processes.has_threads():
                choice = replace(choice, python=sys.executable)
            self._kernel = Kernel(choice, self.job.settings.timeout)
        return self._kernel

    def by_spec(self, terms: Terms, case: Case, fault: Fault) -> Finding | None:
        """Shrunk, and with its condition. None if the backend's own call of the spec does not show the fault."""
        spec = terms.oracle.spec
        self.kernel.open(spec, "forward", self.job.imposed(spec))
        trial = Trial(self.kernel, terms.oracle, terms.support, fault, lambda _, found: found)
        if not trial.admits(case) or not (again := trial.fault(case, patient=True)):
            return None
        return self._finding(terms.oracle, terms.support, case, again, self.job.settings.shrink)

    def as_seen(self, oracle: Oracle, support: Support, case: Case, fault: Fault, *remarks: str) -> Finding:
        """The case as it is, with no search for a condition."""
        finding = self._finding(oracle, support, case, fault, shrinks=False)
        finding.remarks += remarks
        return finding

    def _finding(self, oracle: Oracle, support: Support, case: Case, fault: Fault, shrinks: bool) -> Finding:
        causes = Causes(self.kernel, oracle, support, shrinks, self.job.settings.fail_on)
        causes.diagnose_once(case, fault, ())
        return causes.findings()[0]

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()
