"""Cases for `reject`: a valid call, changed so that it breaks exactly one requirement."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases.arrangement import broken_promises
from opcheck.cases.case import Case, broken_rules, call_of
from opcheck.cases.drawing import Style
from opcheck.cases.edits import resized
from opcheck.cases.generate import Generator
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import dtype_name
from opcheck.spec.model import Spec
from opcheck.spec.records import Attr

_PER_REQUIREMENT = 8
_STARTS = (
    *(Style(rank=rank, span=(2, 4)) for rank in (1, 2, 2, 3, 3)),
    *(Style(rank=3, span=(2, 4), relation=how, operand=side) for how in ("lower", "placed") for side in (0, 1)),
)


def invalid_cases(spec: Spec, support: Support, dtype: str, seed: int, count: int | None) -> list[Case]:
    generator = Generator(spec, support, "reject", dtype, seed)
    by_requirement: defaultdict[str, list[Case]] = defaultdict(list)
    for valid in filter(None, (generator.case(CaseDesign(style, ("positive",))) for style in _STARTS)):
        form = support.form("reject", valid.inplace)
        assert form is not None
        for case in _changed(spec, valid, form.arguments):
            if (requirement := sole_broken_rule(spec, case)) and not support.limits.refusal(spec, case):
                by_requirement[requirement].append(case)
    samples = [
        generator.dice.random.sample(cases, min(len(cases), count or _PER_REQUIREMENT))
        for cases in by_requirement.values()
    ]
    turns = range(max(map(len, samples), default=0))
    return [sample[turn] for turn in turns for sample in samples if turn < len(sample)][:count]


def sole_broken_rule(spec: Spec, case: Case) -> str | None:
    # Frameworks return early on an empty tensor, before they look at the other arguments.
    call = call_of(spec, case)
    if call.unspecified() or any(array.size == 0 for array in case.inputs.values()):
        return None
    if any(broken_promises(call, case.inputs)):
        return None
    broken = broken_rules(spec, case)
    return next(iter(broken)) if len(broken) == 1 else None


def _changed(spec: Spec, case: Case, arguments: frozenset[str]) -> Iterator[Case]:
    call = call_of(spec, case)
    for key, array in case.inputs.items():
        shape = array.shape
        shapes = [(), shape[1:], (2, *shape)]
        for axis, length in enumerate(shape):
            shapes += [(*shape[:axis], other, *shape[axis + 1 :]) for other in (1, length + 1, 2 * length)]
        for other_shape in dict.fromkeys(shapes):
            yield replace(case, inputs=case.inputs | {key: resized(array, other_shape)})
        # Only past the upper end: many APIs count a negative index from the back.
        if (bounds := call.value_range(key)) and dtype_name(array) in dtypes.INTEGERS and array.size:
            beyond = array.copy()
            beyond.flat[-1] = min(np.ravel(bounds[1]).tolist()[-1] + 1, 127)
            yield replace(case, inputs=case.inputs | {key: beyond})
    for tensor in spec.inputs if spec.shape_rules.memberwise else ():
        if tensor.is_list and (count := len(call[tensor.name])) > 1:
            yield replace(case, inputs={k: v for k, v in case.inputs.items() if k != f"{tensor.name}.{count - 1}"})
    for attr in spec.attrs:
        if attr.name in arguments and attr.name != spec.dtype_attr:
            for value in _other_values(attr, call[attr.name], case):
                yield replace(case, attrs=case.attrs | {attr.name: value})


def _other_values(attr: Attr, value: Any, case: Case) -> list[Any]:
    rank = max((array.ndim for array in case.inputs.values()), default=0)
    longest = max((max(array.shape, default=1) for array in case.inputs.values()), default=1)
    if attr.kind == "int":
        return list(dict.fromkeys([0, 1, -1, -2, rank - 1, rank, -rank - 1, longest + 1]))
    if attr.kind == "ints" and value and not attr.is_axis:
        return [*((*value[:-1], n) for n in (0, -1, -2, value[-1] + 1, 2 * longest + 3)), (*value, 1), value[:-1]]
    if attr.kind == "ints":
        return [(*value[:-1], rank), (*value[:-1], -rank - 1), (*value, *value[:1]), (0, -rank), value[:-1]]
    if attr.kind in ("float", "scalar"):
        return [0.0, -1.0, 2.0]
    return ["unknown"] if attr.kind == "str" else []
