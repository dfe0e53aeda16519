"""A fault that a sweep has seen, and its way through the ordinary diagnosis."""

from dataclasses import dataclass, replace

from opcheck.cases.case import Case
from opcheck.cases.files import case_to_json
from opcheck.core.results import Finding
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Unit
from opcheck.judge.diagnosis.causes import Causes
from opcheck.judge.dispatch import judge
from opcheck.judge.verdict import Fault
from opcheck.spec.model import Spec

_NOT_AGAIN = "it did not fail again in a new call, so it depends on chance or on earlier calls"


@dataclass(frozen=True)
class Sighting:
    fault: Fault
    cases: list[Case]  # that may show it again, the simplest first
    finding: Finding  # as it was seen, which is what an interrupted sweep reports
    slowest: float  # of the kernel's calls so far, in seconds

    @staticmethod
    def of(spec: Spec, fault: Fault, case: Case, cases: list[Case], slowest: float) -> "Sighting":
        subjects = [fault.subject] if fault.subject else []
        data = case_to_json(spec, case)
        finding = Finding(fault.kind, fault.grade, fault.message, data, subjects=subjects, established=False)
        return Sighting(replace(fault, outside=None), cases, finding, slowest)

    def diagnosed(self, unit: Unit, kernel: Kernel) -> Finding:
        """Apart from all other sightings, so that the finding is the same in whichever shard it is made."""
        oracle, support, _, _ = unit.terms(kernel.open(unit.spec, unit.check, unit.imposed))
        kernel.slowest = self.slowest  # else a hang would get the long time limit of a first call
        for case in self.cases:
            if fault := self._among(judge(oracle, support, case, kernel.call(case)).faults):
                causes = Causes(kernel, oracle, support, shrinks=True)
                causes.diagnose(case, replace(fault, outside=None), ())  # one cause, not all that the case shows
                return causes.findings()[0]
        return replace(self.finding, remarks=[_NOT_AGAIN])

    def _among(self, faults: list[Fault]) -> Fault | None:
        seen = self.fault
        alike = [one for one in faults if one.family == seen.family and one.subject == seen.subject]
        # Unlike a sweep's call, this one is repeated. That can show a wrong number to be unwritten, or intermittent.
        others = [one for one in faults if one.kind in ("memory", "nondeterminism") and seen.wrong_numbers]
        return next((one for one in alike + others if one.grade in (seen.grade, "fail")), None)
