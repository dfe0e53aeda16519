"""The `grad2` check: the backward of the backward, with respect to the inputs and to the upstream gradient."""

from opcheck.backends.outcome import Outcome
from opcheck.cases.case import second_gradient_name
from opcheck.core.arrays import Array
from opcheck.judge.gradient import GradientCheck
from opcheck.judge.verdict import Verdict
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle
from opcheck.oracle.tangents import Tangent


class SecondGradientCheck(GradientCheck):
    def _judge_returned(self, outcome: Outcome) -> Verdict:
        verdict, case = Verdict(), self._case
        for key, like in ({key: case.inputs[key] for key in case.wanted_gradients} | case.upstream).items():
            self._judge_one(key, second_gradient_name(case, key), like, outcome, verdict)
        return verdict

    def _expected(self, oracle: GradientOracle, key: str, got: Array, suspects: Array | None) -> ExpectedGradient:
        if key in self._case.upstream:
            return Tangent(oracle, key).expected(closely=suspects is not None)
        return oracle.expected(key, got, suspects)
