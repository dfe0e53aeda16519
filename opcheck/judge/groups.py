"""Judges many small cases of an elementwise op as one vector, since most of a small case's cost is fixed."""

import itertools
from collections.abc import Collection, Hashable, Sequence

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, aligned_inputs, call_of
from opcheck.cases.pieces import judged_by_element
from opcheck.cases.support import Support
from opcheck.core.arrays import Array, stretched
from opcheck.core.errors import InternalError, OutsideDomainError, UsageError
from opcheck.judge.forward import ForwardCheck
from opcheck.judge.verdict import Verdict
from opcheck.oracle.base import Oracle
from opcheck.spec.model import Spec

_MOST_ELEMENTS = 2**11  # of a member's output; a longer case gains less than its copy costs


def has_groups(spec: Spec) -> bool:
    """Not with a `precise` function: mpmath sees a few elements of each case, which can decide for the others."""
    return judged_by_element(spec) and not spec.definition.precise


def group_of(spec: Spec, case: Case, outcome: Outcome) -> Hashable | None:
    """What the members of a group share. None unless the case's values and dtypes are all that is left to judge."""
    if outcome.ending is not Ending.RETURNED or outcome.incidents or outcome.repeat or outcome.lod:
        return None
    if case.check != "forward" or case.scalars or case.lod or case.repeated:
        return None
    shapes, outputs = call_of(spec, case).output_shapes(), outcome.outputs
    shape, kinds = next(iter(shapes.values())), list[Hashable]()
    for key, array in outputs.items():
        if not array.shape == shapes.get(key) == shape or array.size > _MOST_ELEMENTS:
            return None
        kinds += key, array.dtype
    for key, array in case.inputs.items():
        if array.shape != shape and not (spec.shape_rules.broadcast and key in spec.shape_rules.broadcast.operands):
            return None
        kinds += key, array.dtype
    # The text of the attributes tells -0.0 from 0.0, and 1 from True.
    return (repr(_attributes(spec, case)) if case.attrs else "{}", outcome.conventions, *kinds) if outputs else None


def judge_group(oracle: Oracle, support: Support, members: Sequence[tuple[Case, Outcome]]) -> list[Verdict] | None:
    """A verdict for each member if all pass. Otherwise None, and each is to be judged alone."""
    spec, (first, first_outcome) = oracle.spec, members[0]
    inputs = [aligned_inputs(spec, case) for case, _ in members]
    outputs = [outcome.outputs for _, outcome in members]
    likes = [next(iter(each.values())) for each in outputs]
    vectors = {key: _joined([each[key] for each in inputs], likes) for key in first.inputs}
    results = {key: _joined([each[key] for each in outputs], likes) for key in first_outcome.outputs}
    try:
        case = Case(first.op, "forward", vectors, _attributes(spec, first))
        if not call_of(spec, case).is_valid():
            return None
        check = ForwardCheck(oracle, support, case, first_outcome.conventions)
        whole = check.judge(Outcome(outputs=results))
    except (InternalError, OutsideDomainError, UsageError):
        return None  # the error is raised again for the case that causes it
    if whole.faults or whole.notes:
        return None
    judged = [expected for key, expected in check.expected.items() if key in results]
    left_open = [stretched(one.open, one.value.shape) for one in judged if np.any(one.open)]
    verdicts = []
    for start, stop in itertools.pairwise(itertools.accumulate([like.size for like in likes], initial=0)):
        elements = len(judged) * (stop - start)
        for mask in left_open:
            elements -= int(np.count_nonzero(mask[start:stop]))
        verdicts.append(Verdict(judged=elements > 0 or start == stop, elements=elements, budget_used=whole.budget_used))
    return verdicts


def _attributes(spec: Spec, case: Case) -> dict[str, object]:
    """Without the legacy axis, which the joining has applied."""
    return {name: value for name, value in case.attrs.items() if name != spec.axis_attr}


def _joined(arrays: Collection[Array], likes: Sequence[Array]) -> Array:
    """End to end, each broadcast to the shape of its case's output."""
    full = [a if a.shape == like.shape else np.full(like.shape, a) for a, like in zip(arrays, likes, strict=True)]
    return np.frombuffer(b"".join([array.tobytes() for array in full]), full[0].dtype)
