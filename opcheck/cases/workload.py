"""A model's distinct calls without their values: the file, and the cases that it adds. docs/models.md describes it."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from opcheck.cases import layouts
from opcheck.cases.case import GRADIENT_CHECKS, Case
from opcheck.cases.designs import CaseDesign
from opcheck.cases.drawing import Style
from opcheck.cases.files import attr_from_json
from opcheck.cases.generate import Generator
from opcheck.cases.source import Sampling, StrataSource
from opcheck.cases.tensor_json import number_to_json
from opcheck.core import dtypes
from opcheck.core.arrays import dtype_name, plain
from opcheck.core.errors import unknown
from opcheck.core.json_files import reading_json
from opcheck.core.output_files import write_atomically
from opcheck.spec.model import Spec, base_name
from opcheck.spec.rules import Call
from opcheck.spec.shape_functions import Shape

FORMAT = 1
Strides = Mapping[str, tuple[int, ...]]
_VALUE_STRATA = ("plain", "magnitudes", "ties and zeros", "special values")
_MOST_CASES = 24  # of one call
# In elements, for a forward and for a gradient check: what the cases of one call have together, and one at most.
_AFFORDABLE, _LARGEST = (2**21, 2**16), (2**26, 2**22)


class Workload:
    """Collects the calls."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def add(self, call: str, op: str | None, case: Case, strides: Strides) -> None:
        """`op` is None for a call that no spec covers."""
        inputs = {
            key: {"scalar": True}
            if key in case.scalars
            else {"dtype": dtype_name(array), "shape": array.shape, "strides": strides.get(key)}
            for key, array in case.inputs.items()
        }
        attrs = {
            k: list(map(number_to_json, v)) if type(v) is tuple else number_to_json(v) for k, v in case.attrs.items()
        }
        entry = json.dumps({"call": call, "op": op, "inputs": inputs, "attrs": attrs, "inplace": case.inplace})
        self._counts[entry] = self._counts.get(entry, 0) + 1

    def save(self, path: Path) -> str:
        """Returns a note."""
        entries = [json.loads(entry) | {"count": count} for entry, count in self._counts.items()]
        lines = ",\n".join(f"  {json.dumps(entry)}" for entry in entries)
        write_atomically(path, f'{{"format": {FORMAT}, "calls": [\n{lines}\n]}}\n')
        usable = sum(entry["op"] is not None for entry in entries)
        return f"wrote {len(entries)} distinct calls to {path}; --workload uses the {usable} that have a spec"


@dataclass(frozen=True)
class WorkloadCall:
    op: str
    dtype: str
    shapes: dict[str, Shape]
    attrs: dict[str, Any]
    layouts: dict[str, str]
    scalars: tuple[str, ...]
    inplace: bool


def read_workload(path: Path, find_spec: Callable[[str], Spec]) -> list[WorkloadCall]:
    with reading_json(path, "a workload"):
        data = json.loads(path.read_bytes())
        if not isinstance(data, dict) or not isinstance(data.get("calls"), list):
            raise ValueError("it is not a workload; `opcheck model --save-workload` writes one")
        if data.get("format") != FORMAT:
            raise ValueError(f"it has workload format {data.get('format')!r}, and this opcheck reads format {FORMAT}")
        calls = []
        for place, entry in enumerate(data["calls"]):
            try:
                calls += [_call(find_spec(str(entry["op"])), entry)] if entry["op"] is not None else []
            except (ValueError, TypeError, LookupError, AttributeError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else error
                raise ValueError(f"calls[{place}]: {cause}") from None
        return calls


def _call(spec: Spec, entry: dict[str, Any]) -> WorkloadCall:
    tensors, given = entry["inputs"], entry.get("attrs", {})
    for what, names, valid in (
        ("input", map(base_name, tensors), spec.inputs_by_name),
        ("attribute", given, spec.attrs_by_name),
    ):
        for name in sorted(set(names) - set(valid)):
            raise ValueError(unknown(what, name, valid))
    scalars = tuple(key for key, tensor in tensors.items() if tensor.get("scalar"))
    shapes = {key: () if key in scalars else tuple(tensor["shape"]) for key, tensor in tensors.items()}
    if not all(type(length) is int and length >= 0 for shape in shapes.values() for length in shape):
        raise ValueError("a shape is a list of lengths")
    attrs = {name: attr_from_json(spec.attrs_by_name[name], value) for name, value in given.items()}
    data = [key for key in tensors if base_name(key) in spec.data_inputs and key not in scalars]
    lacks_input = any(not one.optional and one.name not in map(base_name, tensors) for one in spec.inputs)
    if not (data or spec.dtype_attr) or lacks_input or not Call(spec, shapes, attrs).is_valid():
        raise ValueError(f"it is no valid call of {spec.op}")
    strided = {key: tuple(tensor["strides"]) for key, tensor in tensors.items() if tensor.get("strides")}
    nearest = {key: name for key, strides in strided.items() if (name := layouts.nearest_layout(shapes[key], strides))}
    dtype = dtypes.canonical((spec.defaults | attrs)[spec.dtype_attr] if spec.dtype_attr else tensors[data[0]]["dtype"])
    return WorkloadCall(spec.op, dtype, shapes, attrs, nearest, scalars, bool(entry.get("inplace")))


@dataclass(frozen=True)
class WorkloadSource(StrataSource):
    """The strata's cases, and then the workload's calls with the strata's values."""

    calls: tuple[WorkloadCall, ...] = ()
    wanted_dtypes: tuple[str, ...] = dtypes.KNOWN

    def cases(self, sampling: Sampling, count: int | None) -> Iterable[Case]:
        yield from super().cases(sampling, count)
        calls = [call for call in self.calls if call.op == sampling.spec.op and self._runs_in(call, sampling.dtype)]
        if not calls or sampling.check not in ("forward", *GRADIENT_CHECKS):
            return
        generator, left_out = sampling.generator(), 0
        designs = _value_designs(generator)
        for call in {repr(replace(call, dtype="")): call for call in calls}.values():
            is_made = False
            for case in _cases_of(generator, call, designs):
                is_made = True
                yield case
            left_out += not is_made
        if left_out:
            sampling.notes.append(f"{left_out} of the workload's calls were too large, or not in a form that it takes")

    def _runs_in(self, call: WorkloadCall, dtype: str) -> bool:
        """In its own dtype. If the run leaves that out, one float stands for another."""
        is_float = call.dtype in dtypes.FLOATS and dtype in dtypes.FLOATS
        return call.dtype == dtype or (is_float and call.dtype not in self.wanted_dtypes)


def _value_designs(generator: Generator) -> list[CaseDesign]:
    """One from each stratum in turn, with nothing left of them but their values."""
    by_stratum = generator.designs()
    turns = zip_longest(*(by_stratum[name] for name in _VALUE_STRATA))
    designs = (
        CaseDesign(Style(), one.recipes, planted=one.planted, places=one.places, operand=one.operand)
        for turn in turns
        for one in turn
        if one and not one.values and one.recipes != ("kinks",)
    )
    return list({repr(design): design for design in designs}.values())


def _cases_of(generator: Generator, call: WorkloadCall, designs: list[CaseDesign]) -> Iterator[Case]:
    spec, support, is_gradient = generator.spec, generator.support, generator.check in GRADIENT_CHECKS
    call = replace(call, attrs=call.attrs | {spec.dtype_attr: generator.dtype}) if spec.dtype_attr else call
    resolved = Call(spec, call.shapes, call.attrs)
    size = max(map(math.prod, (*call.shapes.values(), *resolved.output_shapes().values())))
    if size > _LARGEST[is_gradient]:
        return
    for design in designs[: min(max(_AFFORDABLE[is_gradient] // max(size, 1), 1), _MOST_CASES)]:
        design = replace(design, inplace=call.inplace and support.inplace is not None)
        if not (case := generator.case(design, (call.shapes, call.attrs, resolved))):
            continue
        form = support.form(case.check, case.inplace)
        if form is None or form.lacks(spec, case) or (is_gradient and not (case.upstream or case.directions)):
            return
        # A layout that repeats elements would undo an index's arrangement.
        wanted = {k: name for k, name in call.layouts.items() if name != "broadcast" or not spec.input(k).dtypes}
        kept = {
            k: name for k, name in layouts.applying(wanted, call.shapes).items() if name in support.layouts_of(case, k)
        }
        inputs = case.inputs | {key: layouts.conform(case.inputs[key], name) for key, name in kept.items()}
        scalars = tuple(key for key in call.scalars if key in support.scalar_operands)
        inputs |= {key: np.asarray(plain(inputs[key]).item()) for key in scalars}
        yield replace(case, inputs=inputs, layouts=kept, scalars=scalars)
