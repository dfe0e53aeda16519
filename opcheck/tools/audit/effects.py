"""Whether a fault can change an op's result at all, and if a check missed it, what in the spec let it through."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from opcheck.backends.call import KernelCall
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, is_valid
from opcheck.cases.drawing import candidates
from opcheck.cases.generate import Generator
from opcheck.cases.longest import longest_cases
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name, float_format, plain
from opcheck.core.errors import InternalError
from opcheck.judge.dispatch import judge
from opcheck.judge.forward import ForwardCheck
from opcheck.oracle.base import DeclaredOracle
from opcheck.spec.model import Spec
from opcheck.tools.audit.backends import PlantedBackend
from opcheck.tools.audit.faults import PlantedFault

_ROUNDINGS = 64  # ulps that another way to the same result may differ by
_ROUNDINGS_IN_16_BITS = 3


@dataclass(frozen=True)
class Witness:
    """A call whose result a planted fault changes."""

    case: Case
    outcome: Outcome
    differences: Mapping[str, Array]
    is_drawn: bool  # the spec's own rules could have drawn it


def witnesses(spec: Spec, check: str, dtype: str, faults: Mapping[str, PlantedFault], seed: int) -> dict[str, Witness]:
    """By key, a call in which each fault shows. The seed is not that of the checks."""
    planted = {key: PlantedBackend(key) for key in faults}
    supports = {key: backend.support(spec) for key, backend in planted.items()}
    found: dict[str, Witness] = {}
    for has_buffers in (False, True):  # a kernel that is handed buffers gets other cases
        if alike := {key: planted[key] for key in planted if bool(supports[key].buffers) == has_buffers}:
            found |= _witnesses(Generator(spec, supports[next(iter(alike))], check, dtype, seed), alike, faults)
    return found


def _witnesses(
    generator: Generator, planted: Mapping[str, PlantedBackend], faults: Mapping[str, PlantedFault]
) -> dict[str, Witness]:
    spec, support, right = generator.spec, generator.support, PlantedBackend(None)
    right.support(spec)
    found: dict[str, Witness] = {}
    for case, is_drawn in _probes(generator) if support.offers(generator.check) else ():
        expected = KernelCall(right, spec, support, case).run(0)
        has_raised = is_drawn and expected.ending is Ending.RAISED
        if has_raised and judge(DeclaredOracle(spec), support, case, expected).faults:
            # Every fault would seem to change nothing.
            raise InternalError(f"{spec.op}: with no fault planted, the kernel raised {expected.detail}")
        for key in [key for key in planted if key not in found and expected.ending is Ending.RETURNED]:
            outcome = KernelCall(planted[key], spec, support, case).run(0)
            differences = {
                name: _differs(v, outcome.results.get(name), faults[key].least_change)
                for name, v in expected.results.items()
            }
            shows = outcome.incidents or any(map(np.any, differences.values()))
            if shows and not _is_another_right_answer(spec, support, case, outcome, expected):
                found[key] = Witness(case, outcome, differences, is_drawn)
        if len(found) == len(planted):
            break
    return found


def _is_another_right_answer(spec: Spec, support: Support, case: Case, outcome: Outcome, right: Outcome) -> bool:
    """Such as another order where none was asked for, or the same draws in other places. Only the spec can tell."""
    is_shuffled = spec.is_random and all(
        key in outcome.outputs
        and np.array_equal(np.sort(plain(array), None), np.sort(plain(outcome.outputs[key]), None))
        for key, array in right.outputs.items()
    )
    return (
        bool(spec.definition.verify or spec.definition.residuals or is_shuffled)
        and case.check == "forward"
        and not judge(DeclaredOracle(spec), support, case, outcome).faults
    )


def _probes(generator: Generator) -> Iterator[tuple[Case, bool]]:
    """The spec's cases; then values of the attributes that its `draw` may have forgotten."""
    spec, first = generator.spec, list[Case]()
    for case in generator.cases():
        first += [case] if len(first) < 3 else []
        yield case, True
    yield from ((case, True) for case in longest_cases(generator.afresh()))
    numbers = [attr for attr in spec.attrs if attr.kind in ("bool", "int", "float", "scalar")]
    for attr in numbers if generator.check == "forward" else ():
        for value in candidates(replace(attr, choices=(), draw=None), generator.dtype)[:8]:
            changed = (replace(case, attrs=case.attrs | {attr.name: value}) for case in first)
            yield from ((case, False) for case in changed if is_valid(spec, case))


def _differs(right: Array, got: Array | None, least_change: float) -> Array:
    if got is None or got.shape != right.shape:
        return np.ones((), bool)
    if dtype_name(right) not in dtypes.INEXACT:
        return np.asarray(got != right)
    form, one, other = float_format(dtype_name(right)), plain(right), plain(got)
    near = (_ROUNDINGS_IN_16_BITS if form.bits == 16 else _ROUNDINGS) * form.eps * abs(one) + form.smallest_normal
    is_near = abs(one - other) <= np.maximum(near, least_change * abs(one).max(initial=0, where=np.isfinite(one)))
    return np.asarray(~((is_near & np.isfinite(one)) | (one == other) | (np.isnan(one) & np.isnan(other))))


def weakness(spec: Spec, witness: Witness) -> str:
    support, oracle = PlantedBackend(None).support(spec), DeclaredOracle(spec)
    if not witness.is_drawn:
        return f"`draw` never gives attributes such as {witness.case.attrs}"
    if any(fault.grade == "fail" for fault in judge(oracle, support, witness.case, witness.outcome).faults):
        return "`inputs` and `draw` meet it too seldom: it is caught with another seed"
    expected = ForwardCheck(oracle, support, witness.case, ()).expected
    if witness.case.check == "forward":
        changed = {key: mask for key, mask in witness.differences.items() if key in expected}
        is_open = not any(np.any(mask & ~expected[key].open) for key, mask in changed.items())
    else:
        is_open = any(np.any(one.open) for one in expected.values())
    if is_open:
        return "`unjudged`, or an overflow that `accuracy` excuses, leaves those elements open"
    if support.compute_dtype(spec, witness.case) in dtypes.HALVES:
        is_forward = witness.case.check == "forward"
        key, is_given = (
            ("stored", spec.outputs[0].accuracy.stored) if is_forward else ("gradient_stored", spec.gradient.stored)
        )
        if is_given:
            return f"`{key}` allows an error of that size"
        return f"without `{key}`, every step is allowed a 16-bit rounding"
    if witness.case.check == "forward":
        return "`accuracy` allows an error of that size"
    return "`singular` or `kinks` leaves those gradients open, or `gradient_floor` or `accuracy` allows the error"
