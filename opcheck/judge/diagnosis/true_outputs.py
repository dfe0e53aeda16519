"""An elementwise op's right result, for the conditions and the reach that depend on it."""

from functools import lru_cache

import numpy as np

from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core.arrays import Array, plain
from opcheck.core.errors import InternalError, OutsideDomainError
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.spec.model import Spec

_LARGEST_INTEGER = 2**200  # far past every dtype, and still a float


def true_output(spec: Spec, case: Case) -> Array:
    """The first output as floats. NaN where the reference has none, as for a framework's own dtypes."""
    if not (latest := _latest(case)):
        try:
            values = next(iter(Evaluation(Reference(spec), Support(), case).outputs.values()))
            if values.dtype == object:
                values = np.asarray(np.clip(values, -_LARGEST_INTEGER, _LARGEST_INTEGER), object).astype(np.longdouble)
        except (InternalError, OutsideDomainError, TypeError):  # an integer to a fractional power can be complex
            values = np.asarray(np.nan)
        latest.append(plain(values) + np.zeros(()))
    return np.asarray(latest[0])


@lru_cache(maxsize=2)
def _latest(case: Case) -> list[Array]:
    """A search for a threshold asks about one case many times."""
    return []
