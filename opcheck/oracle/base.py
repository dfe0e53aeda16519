"""The interface of an oracle, and the oracle that a spec declares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING

from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.oracle.expected import Expected, expected_output
from opcheck.oracle.precise import has_second_opinion, spot_checked
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.cases.family.editing import Family
    from opcheck.oracle.gradients import GradientOracle


class Oracle(ABC):
    """Says what a right kernel returns for the calls of one op, and how far off it may be."""

    def __init__(self, reference: Reference) -> None:
        self.reference, self.spec = reference, reference.spec
        self.family: Family | None = None  # where the valid calls are learnt from an example, and no spec states them

    def evaluate(self, support: Support, case: Case) -> Evaluation:
        return Evaluation(self.reference, support, case)

    @abstractmethod
    def expected(self, evaluation: Evaluation, conventions: Collection[str]) -> dict[str, Expected]:
        """Each output's value and error budget, by key."""

    def gradients(
        self, evaluation: Evaluation, outputs: dict[str, Expected], conventions: Collection[str]
    ) -> "GradientOracle":
        """Numerical derivatives of the reference."""
        # `run` starts faster without these.
        from opcheck.oracle.elementwise_gradients import ElementwiseGradients
        from opcheck.oracle.general_gradients import GeneralGradients

        if surrogate := self.spec.definition.surrogate:
            evaluation = evaluation.by(Reference(self.spec.with_reference(surrogate)))
        return (ElementwiseGradients if self.spec.elementwise else GeneralGradients)(evaluation, outputs, conventions)

    def may_decline(self, case: Case, exception: str) -> bool:
        """Whether a kernel that raises has declined the case, because nothing says that it must take it."""
        return False

    def does_so_too(self, case: Case, kind: str, subject: str) -> bool:
        """Whether the reference itself has this fault of `aliasing` or `mutation` on this case."""
        return False

    def keep(self, cases: Iterable[Case]) -> None:
        """These cases will be judged again for other kernels, so what is due for them is worth its memory."""
        return

    def remarks(self) -> list[str]:
        """What the report should say of every result that this oracle judged."""
        return []

    def cannot_judge(self, check: str, dtype: str) -> str | None:
        """Why this oracle cannot judge a check in a dtype; None if it can."""
        return None


MakeOracle = Callable[[Spec], Oracle]  # is sent to a worker process, which makes the oracle


class DeclaredOracle(Oracle):
    """A spec's reference, with the error budget of its accuracy model."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(Reference(spec))

    def expected(self, evaluation: Evaluation, conventions: Collection[str]) -> dict[str, Expected]:
        outputs = {key: expected_output(evaluation, key, conventions) for key in evaluation.outputs}
        for key in outputs if has_second_opinion(evaluation) else ():
            if (checked := spot_checked(evaluation, key, outputs[key])) is not evaluation:
                outputs[key] = expected_output(checked, key, conventions)
        return outputs
