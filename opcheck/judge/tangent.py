"""The `jvp` check: forward-mode derivatives of the outputs, along the case's directions."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case, tangent_name
from opcheck.cases.result_shapes import differentiated_outputs
from opcheck.cases.support import Support
from opcheck.core.arrays import Array, cast
from opcheck.judge.gradient import GradientCheck
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.base import Oracle
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle
from opcheck.oracle.tangents import Tangent


class TangentCheck(GradientCheck):
    def __init__(
        self,
        oracle: Oracle,
        support: Support,
        case: Case,
        conventions: Collection[str],
        is_explained: Callable[[Fault], bool] | None,
    ) -> None:
        # The gradient oracle differentiates the outputs that have an upstream gradient.
        outputs = differentiated_outputs(oracle.spec, support, case)
        ones = {key: cast(np.ones(shape), dtype) for key, (dtype, shape) in outputs.items()}
        super().__init__(oracle, support, replace(case, upstream=ones), conventions, is_explained)

    def _judge_returned(self, outcome: Outcome) -> Verdict:
        verdict = Verdict()
        for key, like in self._case.upstream.items():
            self._judge_one(key, tangent_name(key), like, outcome, verdict)
        return self._with_forward_pass(verdict, outcome)

    def _expected(self, oracle: GradientOracle, key: str, got: Array, suspects: Array | None) -> ExpectedGradient:
        return Tangent(oracle, key).expected(closely=suspects is not None)
