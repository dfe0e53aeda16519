"""Whether a fault can change an op's result at all, and if a check missed it, what in the spec let it through."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, dtype_name, float_format, plain
from opcheck.audit.backends import PlantedBackend
from opcheck.audit.faults import Fault
from opcheck.backends.call import KernelCall
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, is_valid
from opcheck.cases.drawing import candidates
from opcheck.cases.generate import Generator
from opcheck.cases.support import Support
from opcheck.checks.forward import ForwardCheck
from opcheck.checks.judge import judge
from opcheck.oracle.evaluation import Reference
from opcheck.spec.model import Spec

_ROUNDINGS = 64  # ulps that another way to the same result may differ by


@dataclass(frozen=True)
class Witness:
    case: Case
    outcome: Outcome
    differences: Mapping[str, Array]
    is_drawn: bool  # the spec's own rules could have drawn it


def witnesses(spec: Spec, check: str, dtype: str, faults: Mapping[str, Fault], seed: int) -> dict[str, Witness]:
    """By key, a call in which each fault shows. The seed is not that of the checks."""
    right, planted = PlantedBackend(None), {key: PlantedBackend(key) for key in faults}
    support = right.support(spec)
    for backend in planted.values():
        backend.support(spec)
    found: dict[str, Witness] = {}
    for case, is_drawn in _probes(Generator(spec, support, check, dtype, seed)) if support.offers(check) else ():
        expected = KernelCall(right, spec, support, case).run(0)
        for key in [key for key in planted if key not in found and expected.ending is Ending.RETURNED]:
            outcome = KernelCall(planted[key], spec, support, case).run(0)
            differences = {name: _differs(v, outcome.results.get(name)) for name, v in expected.results.items()}
            shows = outcome.incidents or any(map(np.any, differences.values()))
            if shows and not _is_another_right_answer(spec, support, case, outcome):
                found[key] = Witness(case, outcome, differences, is_drawn)
        if len(found) == len(faults):
            break
    return found


def _is_another_right_answer(spec: Spec, support: Support, case: Case, outcome: Outcome) -> bool:
    """Such as another order where none was asked for. Only the spec's `verify` can tell."""
    return bool(spec.verify) and case.check == "forward" and not judge(Reference(spec), support, case, outcome).faults


def _probes(generator: Generator) -> Iterator[tuple[Case, bool]]:
    """The spec's cases; then values of the attributes that its `draw` may have forgotten."""
    spec, first = generator.spec, list[Case]()
    for case in generator.cases():
        first += [case] if len(first) < 3 else []
        yield case, True
    numbers = [attr for attr in spec.attrs if attr.kind in ("bool", "int", "float", "scalar")]
    for attr in numbers if generator.check == "forward" else ():
        for value in candidates(replace(attr, choices=(), draw=None), generator.dtype)[:8]:
            changed = (replace(case, attrs=case.attrs | {attr.name: value}) for case in first)
            yield from ((case, False) for case in changed if is_valid(spec, case))


def _differs(right: Array, got: Array | None) -> Array:
    if got is None or got.shape != right.shape:
        return np.ones((), bool)
    if dtype_name(right) not in dtypes.INEXACT:
        return np.asarray(got != right)
    form, one, other = float_format(dtype_name(right)), plain(right), plain(got)
    is_near = abs(one - other) <= _ROUNDINGS * form.eps * abs(one) + form.smallest_normal
    return np.asarray(~((is_near & np.isfinite(one)) | (one == other) | (np.isnan(one) & np.isnan(other))))


def weakness(spec: Spec, witness: Witness) -> str:
    support, reference = PlantedBackend(None).support(spec), Reference(spec)
    if not witness.is_drawn:
        return f"`draw` never gives attributes such as {witness.case.attrs}"
    if any(fault.grade == "fail" for fault in judge(reference, support, witness.case, witness.outcome).faults):
        return "`inputs` and `draw` meet it too seldom: it is caught with another seed"
    expected = ForwardCheck(reference, support, witness.case, ()).expected
    if witness.case.check == "forward":
        changed = {key: mask for key, mask in witness.differences.items() if key in expected}
        is_open = not any(np.any(mask & ~expected[key].open) for key, mask in changed.items())
    else:
        is_open = any(np.any(one.open) for one in expected.values())
    if is_open:
        return "`unjudged`, or an overflow that `accuracy` excuses, leaves those elements open"
    if witness.case.check == "forward":
        return "`accuracy` allows an error of that size"
    return "`singular` or `kinks` leaves those gradients open, or `gradient_floor` or `accuracy` allows the error"
