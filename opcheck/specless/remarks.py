"""What a report says of a check that had no spec."""

from opcheck.arrays import float_format
from opcheck.spec.model import Spec

_WITH_A_SPEC = (
    "checked with no spec: only at the examples' shapes, and not where the reference is infinite or undefined. "
    "A spec would add other and empty shapes, strided inputs, other constants and integer inputs, extreme magnitudes, "
    "a tighter budget and smaller failing cases; `opcheck new` starts one"
)


def _casts_down(spec: Spec) -> str:
    assert spec.example is not None
    narrow = "float32" if spec.example.inner_precision == "float32" else "16 bits"
    return f"the reference casts down to {narrow} inside, although it is given float64"


def remarks_on(spec: Spec) -> list[str]:
    assert spec.example is not None
    remarks = [f"{_casts_down(spec)}, so its own rounding is in the budget"] if spec.example.inner_precision else []
    remarks += ["both modules are in eval mode, since the reference is random in training"] * spec.example.evaluates
    return [*remarks, _WITH_A_SPEC]


def unusable(spec: Spec, check: str, dtype: str) -> str | None:
    """Why the reference cannot judge this check at all."""
    assert spec.example is not None
    if (inner := spec.example.inner_precision) is None:
        return None
    mend = "remove the cast, or cast to the input's dtype"
    if check == "grad2" or (check == "grad" and spec.example.framework != "torch"):
        return f"{_casts_down(spec)}, so its finite differences mean nothing: {mend}"
    if float_format(inner).bits < float_format(dtype).bits:
        return f"{_casts_down(spec)}, so its differences from a {dtype} kernel mean nothing: {mend}"
    return None
