"""Every value of an 8-bit or 16-bit dtype, for an elementwise op with one input."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from opcheck.cases.case import Case, call_of
from opcheck.cases.drawing import Style, candidates
from opcheck.cases.limits import Limits
from opcheck.cases.strata import CaseDesign
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, cast, dtype_name, every_code, float_format, plain
from opcheck.core.spans import Span
from opcheck.spec.model import Spec
from opcheck.spec.rules import Call

if TYPE_CHECKING:
    from opcheck.cases.generate import Generator

_MOST_CALLS = 4096  # for one setting of the attributes
_MOST_SETTINGS = 16
_LENGTH = 2**16


def is_enumerable(spec: Spec, check: str, dtype: str) -> bool:
    if check != "forward" or not spec.elementwise or dtype == "bool" or NUMPY_DTYPES[dtype].itemsize > 2:
        return False
    needed = [tensor for tensor in spec.inputs if not tensor.optional]
    return len(needed) == 1 and not needed[0].is_list and not needed[0].dtypes


def allowed_span(call: Call, key: str, dtype: str, limits: Limits) -> Span:
    """The values of an input, or of each of its parts, that both the spec and the kernel take."""
    span = Span.whole(dtypes.real_part(dtype))
    for ends in (call.value_range(key), limits.ranges.get(key)):
        span = span.between(*ends) if ends else span
    if limits.finite and span.is_float:
        largest = float_format(dtype).largest
        span = span.between(-largest, largest)
    return span


def every_value(spec: Spec, case: Case, key: str, limits: Limits) -> Array:
    """In order. A NaN keeps only its sign, since a case file could not hold its payload."""
    dtype = dtype_name(case.inputs[key])
    if dtype in dtypes.LOW:
        values = _allowed_codes(call_of(spec, case), key, dtype, limits)
    else:
        span = allowed_span(call_of(spec, case), key, dtype, limits)
        values = span.run(0, span.count)
        if span.is_float and (nans := np.flatnonzero(values != values)).size:
            values[nans] = cast(np.where(nans < span.count // 2, -math.nan, math.nan), dtype)
    return values[plain(values) != 0] if key in limits.nonzero else values


def _allowed_codes(call: Call, key: str, dtype: str, limits: Limits) -> Array:
    """These formats order their bits in ways of their own, and have few enough values to test each."""
    numbers = every_code(dtype).astype(np.float64)
    kept = np.isfinite(numbers) | (not limits.finite)
    for low, high in filter(None, (call.value_range(key), limits.ranges.get(key))):
        kept &= (numbers >= low) & (numbers <= high)
    return every_code(dtype)[kept]


def exhaustive_cases(generator: "Generator", notes: list[str]) -> Iterator[Case]:
    """`generator` draws the calls. Where one holds fewer elements than there are values, it is made many times."""
    spec = generator.spec
    key = next(tensor.name for tensor in spec.inputs if not tensor.optional)
    for design in _designs(generator):
        drawn = [case for one in generator.steered([design])[:1] for case in _calls(generator, one)]
        if not (call := max(drawn, key=lambda case: case.inputs[key].size, default=None)):
            continue
        values, like = every_value(spec, call, key, generator.limits), call.inputs[key]
        if values.size > like.size * _MOST_CALLS:
            notes.append(f"not every value was tried, because a call holds only {like.size} of {values.size:,}")
            return
        for start in range(0, values.size, max(like.size, 1)):
            part = np.resize(values[start : start + like.size], like.shape)
            case = replace(call, inputs=call.inputs | {key: part})
            case.resolved = call.resolved
            yield case


def _calls(generator: "Generator", design: CaseDesign) -> Iterator[Case]:
    """One for each shape that was asked for. An op with many outputs may need a shorter one."""
    designs = [design] * max(len(generator.limits.shapes), 1)
    if cases := [case for case in map(generator.case, designs) if case]:
        yield from cases
    elif design.style.pinned:
        yield from filter(
            None, [generator.case(replace(design, style=replace(design.style, pinned={0: _LENGTH // 16})))]
        )


def _designs(generator: "Generator") -> Iterator[CaseDesign]:
    """Flags and named modes choose between kernels, so each combination is tried. Numbers stay at their defaults."""
    spec, support, form = generator.spec, generator.support, generator.strata.form
    length = min(Span.whole(generator.dtype).count, _LENGTH)
    options: dict[str, tuple[Any, ...]] = {}
    for attr in spec.attrs:
        if form and attr.name in form.arguments and attr.kind in ("bool", "str"):
            others = [value for value in candidates(attr, generator.dtype) if attr.required or value != attr.default]
            options[attr.name] = (*[None] * (not attr.required or not others), *others)
    for values in itertools.islice(itertools.product(*options.values()), _MOST_SETTINGS):
        attrs = {name: value for name, value in zip(options, values, strict=True) if value is not None}
        design = CaseDesign(Style(rank=1, pinned={0: length}, defaults=True, attrs=attrs), ("zero",))
        yield design
        if support.inplace and support.forward and not attrs:
            yield replace(design, inplace=True)
