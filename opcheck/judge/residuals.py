"""Judges outputs by the equations that they must satisfy, which a spec's `residuals` function measures."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name, plain
from opcheck.core.declaration import TF32
from opcheck.core.errors import UsageError
from opcheck.judge.compare import fail_ratio
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.evaluation import Evaluation

_TF32_EPS = 2.0**-10


def judge_residuals(
    evaluation: Evaluation,
    outputs: Mapping[str, Array],
    conventions: Collection[str],
    multiple: float,
    verdict: Verdict,
) -> None:
    """Adds the first residual that fails, or else the first that warns. `multiple` widens every bound."""
    faults = []
    for key, name, sizes, bounds in _measured(evaluation, outputs, conventions):
        ratios = np.where(sizes == 0, 0, np.nan_to_num(sizes / (multiple * bounds), nan=np.inf)).astype(np.float64)
        verdict.elements += ratios.size
        verdict.use_budget(float(ratios.max(initial=0, where=ratios <= 1)))
        if (worst := float(ratios.max(initial=0))) <= 1:
            continue
        index = np.unravel_index(np.argmax(ratios), ratios.shape)
        bound = float(multiple * bounds[index])
        limit = f"at most {bound:.2g}" if bound > 0 else "0" if bound == 0 else "a small number"
        where = f" at {[int(n) for n in index]}" * (ratios.size > 1)
        grade = "fail" if worst > fail_ratio(evaluation.dtype) else "warn"
        message = f"{name} is {float(sizes[index]):.3g}{where}, expected {limit}"
        faults.append(Fault("value", key, message, grade, worst, wrong_numbers=True, near_miss=worst < 1000))
    # Of one output, a wrong value and a large residual are one fault.
    failed = {fault.subject for fault in verdict.faults if fault.grade == "fail"}
    for fault in sorted(faults, key=lambda one: one.grade != "fail")[:1] if not failed else ():
        verdict.faults = [one for one in verdict.faults if one.subject != fault.subject] + [fault]


def _measured(
    evaluation: Evaluation, outputs: Mapping[str, Array], conventions: Collection[str]
) -> Iterator[tuple[str, str, Array, Array]]:
    rule = evaluation.spec.definition.residuals
    assert rule is not None
    is_single = evaluation.format_of("").bits == 32
    names: dict[str, Any] = {"eps": _TF32_EPS} if TF32 in conventions and is_single else {}
    for key, name, sizes, bounds in evaluation.value_of(
        rule, "", {k: _widened(v) for k, v in outputs.items()}, **names
    ):
        if key not in evaluation.spec.outputs_by_name:
            raise UsageError(f"{rule.origin}: `{rule}` blames '{key}', which is no output")
        sizes, bounds = np.broadcast_arrays(sizes, bounds)
        yield key, name, sizes, bounds


def _widened(array: Array) -> Array:
    """A residual is a difference of nearly equal numbers, so it needs more digits than the kernel has."""
    dtype = dtype_name(array)
    if dtype not in dtypes.INEXACT:
        return plain(array)
    real = np.longdouble if dtypes.real_part(dtype) == "float64" else np.float64
    return array.astype(np.result_type(real, np.complex64) if dtype in dtypes.COMPLEX else real)
