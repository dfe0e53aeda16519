"""Says when wrong values are those of a lower precision that the kernel could have declared."""

from dataclasses import replace

from opcheck.cases.case import Case, case_dtype
from opcheck.core import dtypes
from opcheck.core.declaration import TF32
from opcheck.judge.diagnosis.explanation import Cause
from opcheck.judge.diagnosis.trial import Trial

_LIKE_TF32 = (
    "the result is right for operands rounded to TF32, which tl.dot does by default; "
    'if that is meant, declare conventions=["tf32"]'
)
_LIKE_16_BITS = (
    "the error is one that rounding every step to {0} can give; compute in float32, "
    'or if that is meant declare accumulator="{0}"'
)


def precision_hints(trial: Trial, drawn: Case, cause: Cause) -> list[str]:
    if not cause.fault.wrong_numbers or cause.condition is None or drawn.repeated or drawn.declared:
        return []
    if trial.oracle.family and trial.oracle.family.is_costly:  # each other reading is a measurement of its own
        return []
    dtype, limits = case_dtype(trial.spec, drawn), trial.support.limits
    if dtype == "float32":
        limits, hint = replace(limits, conventions=(*limits.conventions, TF32)), _LIKE_TF32
    elif dtype in dtypes.HALVES and not limits.accumulator:
        limits, hint = replace(limits, accumulator=dtype), _LIKE_16_BITS.format(dtype)
    else:
        return []
    # A small case may fit by chance, so the drawn one must too.
    return [hint] if all(trial.passes_within(limits, case) for case in (cause.case, drawn)) else []
