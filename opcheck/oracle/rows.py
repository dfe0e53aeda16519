"""Whether an op treats each row by itself, so that the reference of a few rows holds for any number of them."""

from dataclasses import replace

import numpy as np

from opcheck.cases.case import Case, is_valid
from opcheck.cases.repetition import misfit, once, period_of, unrolled
from opcheck.cases.support import Support
from opcheck.errors import OutsideDomainError
from opcheck.oracle.evaluation import Evaluation, Reference

_NOISE = 1e-11  # of the reference, whose order of summation may depend on the shape


def repeats_with_its_rows(reference: Reference, support: Support, case: Case) -> bool:
    """Asks the reference, on three periods and a part of one."""
    spec = reference.spec
    longer = replace(case, rows=3 * period_of(case) + 1)
    if misfit(spec, case) or misfit(spec, longer) or not is_valid(spec, written := unrolled(spec, longer)):
        return False
    try:
        held, full = (Evaluation(reference, support, one).outputs for one in (once(case), written))
    except OutsideDomainError:
        return False
    for key, array in full.items():
        values, repeated = array.astype(np.complex128), np.resize(held[key], array.shape).astype(np.complex128)
        finite = abs(values[np.isfinite(values)])
        if not (finite.size or spec.elementwise):  # NaN everywhere would hide how rows bear on each other
            return False
        if not np.allclose(values, repeated, 0, _NOISE * finite.max(initial=0), equal_nan=True):
            return False
    return True
