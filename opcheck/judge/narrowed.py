"""The convention of a runtime that takes and returns 64-bit tensors, but computes in 32 bits."""

from dataclasses import replace
from functools import reduce

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, aligned_inputs, call_of
from opcheck.cases.edits import without_elements
from opcheck.cases.support import Support
from opcheck.core.arrays import Array, cast, dtype_name
from opcheck.core.dtypes import NARROWED
from opcheck.judge.forward import ForwardCheck
from opcheck.judge.verdict import Verdict
from opcheck.oracle.base import Oracle
from opcheck.spec.model import base_name

_NOT_JUDGED = "values that 32 bits cannot hold are not judged"


def judge_narrowed(oracle: Oracle, support: Support, case: Case, outcome: Outcome, wide: Verdict) -> Verdict:
    """Judges a call that has failed in 64 bits, with the verdict `wide`, as the same call in 32."""
    spec = oracle.spec
    if outcome.ending is not Ending.RETURNED or not all(fault.wrong_numbers for fault in wide.faults):
        return wide
    results = [one.expected.value for one in wide.compared.values() if one.expected.dtype in NARROWED]
    if any(_overflows(array).any() for array in (*case.inputs.values(), *results)):
        rest = None
        if spec.elementwise:
            unwanted = reduce(np.logical_or, map(_overflows, (*aligned_inputs(spec, case).values(), *results)))
            shape = next(iter(call_of(spec, case).output_shapes().values()))
            rest = without_elements(spec, case, np.broadcast_to(unwanted, shape))
        return Verdict(judged=False, retry=rest, notes=[_NOT_JUDGED])
    types = {attr.name for attr in spec.attrs if attr.type_name == "DataType"}
    narrow = replace(
        case,
        inputs={key: _narrowed(v) if base_name(key) in spec.data_inputs else v for key, v in case.inputs.items()},
        attrs={name: NARROWED.get(value, value) if name in types else value for name, value in case.attrs.items()},
    )
    wanted = support.result_dtypes(spec, narrow)

    def as_narrow(one: Outcome) -> Outcome:
        outputs = {k: v if dtype_name(v) == wanted[base_name(k)] else _narrowed(v) for k, v in one.outputs.items()}
        return replace(one, outputs=outputs, repeat=one.repeat and as_narrow(one.repeat))

    return ForwardCheck(oracle, support, narrow, outcome.conventions).judge(as_narrow(outcome))


def _narrowed(array: Array) -> Array:
    return cast(array, NARROWED[name]) if (name := dtype_name(array)) in NARROWED else array


def _overflows(array: Array) -> Array:
    if array.dtype.kind not in "fc":
        return np.asarray(_narrowed(array) != array)
    return np.asarray(np.isfinite(array) & (abs(array) > np.finfo(np.float32).max))
