"""The faults that are planted. Each takes a right kernel and one call, and knows nothing of any op."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from opcheck.backends.outcome import POISON_BYTES
from opcheck.cases.case import Case, aligned_inputs, data_keys, is_valid
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, plain
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.spec.model import Spec
from opcheck.spec.value_functions import ties
from opcheck.tools.audit.arithmetic import CheapFunctions, NarrowTotals

Arrays = dict[str, Array]
IGNORED_STRIDES = "ignored strides"  # planted where views are made, not in a call
_VECTOR, _BLOCK = 8, 256
_LOWER = {"float64": "float32", "complex128": "complex64", "float32": "float16"}
_PLAIN = ("float32", "complex64", "int32", *dtypes.KNOWN)


@dataclass(frozen=True)
class Call:
    spec: Spec
    case: Case  # with the kernel's own copies of the tensors
    right: Callable[[Case], Arrays]  # outputs, or for a gradient fault gradients, by key
    memory: dict[Any, Any]  # lasts from one call to the next

    def with_data(self, change: Callable[[Array], Array]) -> Arrays:
        changed = {key: change(self.case.inputs[key]) for key in data_keys(self.spec, self.case)}
        return self.right(replace(self.case, inputs=self.case.inputs | changed))

    def changed(self, change: Callable[[Array], Any]) -> Arrays:
        return {key: np.asarray(change(array.copy())) for key, array in self.right(self.case).items()}


@dataclass(frozen=True)
class PlantedFault:
    name: str
    check: str
    plant: Callable[[Call], Arrays]
    dtypes: tuple[str, ...] = _PLAIN  # the first that the op has is used
    # It shows only where it changes an element by this share of the tensor's largest. A running total or an
    # approximation that does less may be no worse than the roundings of a right kernel.
    least_change: float = 0


def _stale(call: Call) -> Arrays:
    kept: Arrays = call.memory.setdefault(repr((call.case.shapes, call.case.attrs)), call.right(call.case))
    return {key: array.copy() for key, array in kept.items()}


def _unwritten(array: Array) -> Array:
    return (
        np.full(array.nbytes, POISON_BYTES[0] if array.dtype != bool else 0, np.uint8)
        .view(array.dtype)
        .reshape(array.shape)
    )


def _without_tail(block: int, array: Array) -> Array:
    array = np.array(array, order="C")
    if array.size > block:
        array.reshape(-1)[array.size // block * block :] = 0
    return array


def _dropped(block: int, call: Call) -> Arrays:
    """Zeroes the output's last partial block. If the output is too short, as a reduction's is, the inputs'."""
    if any(array.size > block for array in call.right(call.case).values()):
        return call.changed(partial(_without_tail, block))
    return call.with_data(partial(_without_tail, block))


def _swapped(call: Call) -> Arrays:
    case, keys = call.case, data_keys(call.spec, call.case)[:2]
    if len(keys) == 2 and case.shapes[keys[0]] == case.shapes[keys[1]]:
        case = replace(case, inputs=case.inputs | {keys[0]: case.inputs[keys[1]], keys[1]: case.inputs[keys[0]]})
    return call.right(case if is_valid(call.spec, case) else call.case)


def _ignoring(position: int, call: Call) -> Arrays:
    """The attribute stays at its default, or without one at the first value that it had."""
    attr, case = call.spec.attrs[position], call.case
    value = call.memory.setdefault("value", case.attrs[attr.name] if attr.required else attr.default)
    return call.right(replace(case, attrs=case.attrs | {attr.name: value}))


def _nan_dropped(call: Call) -> Arrays:
    cleaned = call.with_data(lambda array: np.where(array != array, np.ones((), array.dtype), array))
    return {key: np.where(array != array, cleaned[key], array) for key, array in call.right(call.case).items()}


def _through(narrow: Callable[[str], str | None], call: Call) -> Arrays:
    def rounded(array: Array) -> Array:
        other = narrow(dtype_name(array))
        return cast(cast(array, other), dtype_name(array)) if other else array

    return {key: rounded(array) for key, array in call.with_data(rounded).items()}


def _mutating(call: Call) -> Arrays:
    outputs = call.changed(lambda array: array)
    victim = call.case.inputs[data_keys(call.spec, call.case)[-1]]
    if victim.size:
        victim.flat[victim.size // 2] = not victim.flat[victim.size // 2]
    return outputs


def _one_wrong(array: Array) -> Array:
    if array.size > 2:
        array.flat[2 * array.size // 3] *= 1.25
    return array


def _with_upstream(call: Call, change: Callable[[Array], Any]) -> Arrays:
    upstream = {key: np.asarray(change(array), array.dtype) for key, array in call.case.upstream.items()}
    return call.right(replace(call.case, upstream=upstream))


def _unsummed(call: Call) -> Arrays:
    """An input that was broadcast gets the gradient of its first use alone."""
    gradients = call.right(call.case)
    for key, array in aligned_inputs(call.spec, call.case).items():

        def first_use(upstream: Array, shape: tuple[int, ...] = array.shape) -> Any:
            own = ((1,) * upstream.ndim + shape)[len(shape) :]
            kept = np.zeros(upstream.shape, bool)
            kept[tuple(slice(1) if length == 1 else slice(None) for length in own)] = True
            return np.where(kept, upstream, 0)

        if key in gradients and len(call.case.inputs) > 1:
            gradients[key] = _with_upstream(call, first_use)[key]
    return gradients


def _tie_counted_twice(call: Call) -> Arrays:
    """Each tied element gets what it would get if it won."""
    case, keys = call.case, call.case.differentiable
    values = np.concatenate([plain(case.inputs[key]).ravel() for key in keys])
    steps = np.where(ties(values) & (abs(values) < 100), np.random.default_rng(0).permutation(values.size) % 7 + 1, 0)
    ends = np.cumsum([case.inputs[key].size for key in keys])[:-1]
    moves = dict(zip(keys, np.split(np.spacing(np.maximum(abs(values), 1e-3)) * steps, ends), strict=True))

    def untied(sign: int) -> Arrays:
        moved = {key: case.inputs[key] + sign * move.reshape(case.shapes[key]) for key, move in moves.items()}
        inputs = {key: cast(array, dtype_name(case.inputs[key])) for key, array in moved.items()}
        return call.right(replace(case, inputs=case.inputs | inputs))

    one, other = untied(1), untied(-1)
    totals = [sum(gradient.real.sum(dtype=np.float64) for gradient in side.values()) for side in (one, other)]
    # At a kink of one element either side is right. At a tie an element gets its gradient or none.
    largest = max(abs(array).max(initial=0) for array in (*one.values(), *case.upstream.values()))
    is_moved = any(
        ((abs(one[key] - other[key]) > largest / 8) & (abs(one[key] * other[key]) < (largest / 1000) ** 2)).any()
        for key in one
    )
    if not (is_moved and abs(totals[0] - totals[1]) < 1e-4 * max(abs(totals[0]), 1)):
        return call.right(case)
    return {key: np.where(abs(one[key]) > abs(other[key]), one[key], other[key]) for key in one}


def _scaled(factor: float, call: Call) -> Arrays:
    """An auxiliary output is left right, here and below: it has more digits, and a kernel need not return it."""
    return {
        key: cast(plain(array) * factor, dtype_name(array)) if _is_inexact_result(call, key, array) else array
        for key, array in call.right(call.case).items()
    }


def _is_inexact_result(call: Call, key: str, array: Array) -> bool:
    return dtype_name(array) in dtypes.INEXACT and (call.case.check == "grad" or not call.spec.output(key).auxiliary)


def _computed_with(arithmetic: type[Array], call: Call) -> Arrays:
    """The right result, plus the error that this arithmetic causes in the reference."""
    results = call.right(call.case)
    if call.spec.is_exact:
        return results
    evaluation = Evaluation(call.memory.setdefault("reference", Reference(call.spec)), Support(), call.case)
    faulty = evaluation.run(evaluation.inputs | {key: v.view(arithmetic) for key, v in evaluation.data().items()})
    for key in [key for key in faulty if key in results and _is_inexact_result(call, key, results[key])]:
        error = faulty[key] - evaluation.outputs[key]
        changed = cast(plain(results[key]) + error, dtype_name(results[key]))
        results[key] = np.where(np.isfinite(error) & (error != 0), changed, results[key])
    return results


def _narrow_totals_in_backward(call: Call) -> Arrays:
    upstream: Arrays = {key: array.view(NarrowTotals) for key, array in call.case.upstream.items()}
    return call.right(replace(call.case, upstream=upstream))


def _losses_of_precision() -> Iterator[PlantedFault]:
    totals, functions = partial(_computed_with, NarrowTotals), partial(_computed_with, CheapFunctions)
    for where, names in (("", ("float32", "float64")), (" in 16 bits", ("bfloat16", "float16"))):
        yield PlantedFault(f"a result 3% off{where}", "forward", partial(_scaled, 1.03), names)
        yield PlantedFault(f"a gradient 5% off{where}", "grad", partial(_scaled, 1.05), names)
        yield PlantedFault(f"a bfloat16 running total{where}", "forward", totals, names, 0.05)
        yield PlantedFault(
            f"a bfloat16 running total in a gradient{where}", "grad", _narrow_totals_in_backward, names, 0.05
        )
        yield PlantedFault(f"a cheap approximation{where}", "forward", functions, names, 0.002)


_FLOATS = ("float32", "float64", "complex64", *dtypes.INEXACT)
_GENERIC = (
    PlantedFault("zeros", "forward", lambda call: call.changed(np.zeros_like)),
    PlantedFault("a stale output", "forward", _stale),
    PlantedFault("an unwritten output", "forward", lambda call: call.changed(_unwritten)),
    PlantedFault("a dropped tail", "forward", partial(_dropped, _VECTOR)),
    PlantedFault("a dropped last block", "forward", partial(_dropped, _BLOCK)),
    PlantedFault("swapped operands", "forward", _swapped),
    PlantedFault(IGNORED_STRIDES, "forward", lambda call: call.right(call.case)),
    PlantedFault("NaN dropped", "forward", _nan_dropped, _FLOATS),
    PlantedFault("lower precision", "forward", partial(_through, _LOWER.get), tuple(_LOWER)),
    PlantedFault("integers through floats", "forward", partial(_through, {"int64": "float64"}.get), ("int64",)),
    PlantedFault("a mutated input", "forward", _mutating),
    PlantedFault("a gradient 0.1% off", "grad", lambda call: call.changed(lambda array: array * 1.001), _FLOATS),
    PlantedFault("one wrong gradient element", "grad", lambda call: call.changed(_one_wrong), _FLOATS),
    PlantedFault("an ignored upstream", "grad", lambda call: _with_upstream(call, np.ones_like), _FLOATS),
    PlantedFault("a missing broadcast sum", "grad", _unsummed, _FLOATS),
    PlantedFault(
        "a missing conjugate",
        "grad",
        lambda call: {k: g.conj() for k, g in _with_upstream(call, np.conj).items()},
        dtypes.COMPLEX,
    ),
    PlantedFault("a tie counted twice", "grad", _tie_counted_twice, ("float32", "float64")),
    *_losses_of_precision(),
)


def faults_of(spec: Spec) -> Iterator[tuple[str, PlantedFault]]:
    """Each with a key that is the same for every op."""
    yield from ((fault.name, fault) for fault in _GENERIC)
    for position, attr in enumerate(spec.attrs):
        yield (
            f"attribute {position}",
            PlantedFault(f"the attribute {attr.name} ignored", "forward", partial(_ignoring, position)),
        )
