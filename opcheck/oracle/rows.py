"""Whether an op treats each row by itself, so that the reference of a few rows holds for any number of them."""

from dataclasses import replace

import numpy as np

from opcheck.cases.case import Case, is_valid
from opcheck.cases.repetition import misfit, once, period_of, unrolled
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, plain
from opcheck.core.errors import OutsideDomainError
from opcheck.oracle.evaluation import Evaluation, Reference

_NOISE = 1e-11  # of the reference, whose order of summation may depend on the shape


def repeats_with_its_rows(reference: Reference, support: Support, case: Case) -> bool:
    """Runs the reference on three periods and a part. Other values in the first must not change the later ones."""
    spec, period = reference.spec, period_of(case)
    longer = replace(case, rows=3 * period + 1)
    if misfit(spec, case) or misfit(spec, longer):
        return False
    halved = {key: _halved(case.inputs[key]) for key in case.repeated if not spec.input(key).range}
    written = unrolled(spec, longer)
    for key, rows in halved.items():
        written.inputs[key][:period] = rows
    parts = replace(once(case), inputs=case.inputs | halved), once(case), written
    if not all(is_valid(spec, part) for part in parts):
        return False
    try:
        first, later, whole = (Evaluation(reference, support, part).outputs for part in parts)
    except OutsideDomainError:
        return False
    for key, array in whole.items():
        values, pieced = array.astype(np.complex128), np.resize(later[key], array.shape).astype(np.complex128)
        pieced[: len(first[key])] = first[key]
        finite = abs(values[np.isfinite(values)])
        if not (finite.size or spec.elementwise):  # NaN everywhere would hide how rows bear on each other
            return False
        if not np.allclose(values, pieced, 0, _NOISE * finite.max(initial=0), equal_nan=True):
            return False
    return True


def _halved(array: Array) -> Array:
    dtype = dtype_name(array)
    return cast(plain(array) / 2, dtype) if dtype in dtypes.INEXACT else array
