"""One case in hand, taken through the path that a worker takes it."""

from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case
from opcheck.cases.generate import Generator
from opcheck.engine.kernel import Kernel
from opcheck.judge.dispatch import judge
from opcheck.judge.verdict import Verdict
from opcheck.oracle.base import DeclaredOracle
from opcheck.spec.catalogue import Catalogue


class Trial:
    """It turns the kernel's process to its op, so only the latest one can call."""

    def __init__(self, kernel: Kernel, case: Case) -> None:
        spec = Catalogue().get(case.op)
        self.kernel, self.oracle, self.support = kernel, DeclaredOracle(spec), kernel.open(spec, case.check)
        self.case = case
        if case.check == "grad":
            dtype = self.support.compute_dtype(spec, case)
            self.case = Generator(spec, self.support, case.check, dtype, 0).with_upstream(case)

    def call(self) -> Outcome:
        return self.kernel.call(self.case)

    def judge(self, outcome: Outcome) -> Verdict:
        verdict = judge(self.oracle, self.support, self.case, outcome)
        assert verdict.elements, "nothing was compared"
        assert not verdict.faults, verdict.faults
        return verdict

    def check(self) -> Verdict:
        return self.judge(self.call())
