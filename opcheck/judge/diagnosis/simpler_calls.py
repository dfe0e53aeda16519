"""Candidates with a simpler call form, smaller shapes or plainer attributes. Any may be invalid."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases.case import Case, aligned_inputs, case_dtype, data_keys, elements
from opcheck.cases.edits import resized, with_inputs, without_member
from opcheck.core.arrays import cast
from opcheck.judge.diagnosis.conditions import has_mixed_dtypes, same_value
from opcheck.judge.diagnosis.refitting import redrawn, tied_lists, without_entry
from opcheck.spec.model import Spec
from opcheck.spec.records import Attr

Dim = tuple[str, int]  # an input's key and one of its axes
Element = tuple[int, ...] | None


def plainer_forms(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    if case.layouts:
        yield replace(case, layouts={})
        yield from (replace(case, layouts={key: layout}) for key, layout in case.layouts.items())
    if case.inplace:
        yield replace(case, inplace=False)
    if case.shared:
        yield replace(case, shared=())
    if case.wrt:
        yield replace(case, wrt=())
    if case.modes:
        yield from (replace(case, modes=fewer) for fewer in [(), *((mode,) for mode in case.modes if case.modes[1:])])
    if case.extra:
        yield from (replace(case, extra=fewer) for fewer in [(), *((name,) for name in case.extra)])
    yield from (replace(case, lod={k: v for k, v in case.lod.items() if k != key}) for key in case.lod)
    yield from (replace(case, lod=case.lod | {key: offsets[1:]}) for key, offsets in case.lod.items() if offsets[1:])
    for key, told in case.declared.items():
        shape = case.inputs[key].shape
        for shown in [shape, *((*told[:axis], n, *told[axis + 1 :]) for axis, n in enumerate(shape))]:
            yield replace(case, declared=case.declared | {key: shown})
    if case.scalars or has_mixed_dtypes(spec, case):
        dtype = case_dtype(spec, case)
        inputs = {key: cast(case.inputs[key], dtype) for key in data_keys(spec, case)}
        upstream = {key: cast(array, dtype) for key, array in case.upstream.items()}
        yield with_inputs(spec, replace(case, upstream=upstream, scalars=()), inputs)
    for tensor in spec.inputs:
        members = [key for key in case.inputs if key.partition(".")[0] == tensor.name]
        if spec.shape_rules.memberwise and tensor.is_list:
            if tensor.name == next(one.name for one in spec.inputs if one.is_list) and len(members) > 1:
                yield from (without_member(spec, case, place) for place in range(len(members)))
            if tensor.optional and members:
                rest = {key: array for key, array in case.inputs.items() if key not in members}
                yield with_inputs(spec, replace(case, inputs=rest, wrt=()), {})
        elif (tensor.optional and members) or len(members) > 1:
            rest = {key: array for key, array in case.inputs.items() if key != members[-1]}
            yield with_inputs(spec, replace(case, inputs=rest, wrt=()), {})


def without_broadcasting(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    """For an elementwise op: the failing element alone, then all operands flat, then all of one shape."""
    if not spec.elementwise or case.check == "reject":
        return
    full = {key: array for key, array in elements(spec, case).items() if key not in case.scalars}
    shape = next(iter(full.values())).shape
    base = replace(case, attrs={name: value for name, value in case.attrs.items() if name != spec.axis_attr})
    if element is not None and any(case.inputs[key].shape != (1,) for key in full):
        upstream = {key: np.reshape(array[element], 1) for key, array in case.upstream.items()}
        yield with_inputs(
            spec, replace(base, upstream=upstream), {k: np.reshape(v[element], 1) for k, v in full.items()}
        )
    if len(shape) != 1:
        yield with_inputs(spec, base, {key: array.reshape(-1) for key, array in full.items()})
    if any(case.inputs[key].shape != shape for key in full):
        yield with_inputs(spec, base, {key: array.copy() for key, array in full.items()})


def failing_element_repeated(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    """For a fault in a vector path, which one element does not take. `shorter` gets there through many lengths."""
    if not spec.elementwise or case.check == "reject" or element is None:
        return
    full = {key: array for key, array in elements(spec, case).items() if key not in case.scalars}
    attrs = {name: value for name, value in case.attrs.items() if name != spec.axis_attr}
    for length in (n for n in (2, 16) if n < next(iter(full.values())).size):
        inputs, upstream = ({k: np.full(length, v[element]) for k, v in one.items()} for one in (full, case.upstream))
        yield with_inputs(spec, replace(case, attrs=attrs, upstream=upstream), inputs)


def tied_dims(spec: Spec, case: Case) -> list[list[Dim]]:
    """Sets of dimensions that may have to keep one length, the longest first."""
    dims = [(key, axis) for key, array in case.inputs.items() for axis in range(array.ndim)]

    def length(dim: Dim) -> int:
        return int(case.inputs[dim[0]].shape[dim[1]])

    dims.sort(key=lambda dim: -length(dim))
    groups = []
    for _, members in itertools.groupby(dims, length):
        equal = list(members)
        groups.append(equal)
        for position in sorted({_from_end(spec, case, dim) for dim in equal}):
            groups.append([dim for dim in equal if _from_end(spec, case, dim) == position])
        if not spec.elementwise or case.check == "reject":
            groups += [list(pair) for pair in itertools.combinations(equal[:6], 2)] + [[dim] for dim in equal]
    return [list(group) for group in dict.fromkeys(map(tuple, groups))]


def _from_end(spec: Spec, case: Case, dim: Dim) -> int:
    """Where a dimension lies once the operands are aligned for broadcasting."""
    key, axis = dim
    if case.check == "reject" or aligned_inputs(spec, case)[key].ndim == case.inputs[key].ndim:
        return axis - case.inputs[key].ndim
    return int(axis + case.attrs[spec.axis_attr or ""] - aligned_inputs(spec, case)[key].ndim)


def along(spec: Spec, case: Case, group: list[Dim], indices: Any) -> Case:
    """The case with these positions, taken cyclically, along every dimension of the group."""
    changed = {key: case.inputs[key] for key, _ in group}
    for key, axis in group:
        if changed[key].size:
            changed[key] = changed[key].take(indices, axis, mode="wrap")
        else:
            shape = changed[key].shape
            changed[key] = resized(changed[key], (*shape[:axis], len(indices), *shape[axis + 1 :]))
    return with_inputs(spec, case, changed)


def shorter(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    for group in tied_dims(spec, case):
        length = case.inputs[group[0][0]].shape[group[0][1]]
        if length == 0:
            yield from (along(spec, case, group, range(filled)) for filled in (1, 2))
        if length < 2:
            continue
        # A large cut first, then ever smaller ones, which finds a threshold as bisection would.
        cuts = (length >> shift for shift in range(1, length.bit_length()))
        for kept in dict.fromkeys([1, *([2] if length > 4 else []), *(length - cut for cut in cuts)]):
            starts = [0, length - kept, *([length // 2] if kept == 1 else [])]
            for start in dict.fromkeys(starts):
                candidate = along(spec, case, group, range(start, start + kept))
                yield candidate
                counts = [a.name for a in spec.attrs if a.kind == "int" and not is_axis(spec, a)]
                if clamped := {name: kept for name in counts if case.attrs.get(name, 0) > kept}:
                    yield with_inputs(spec, replace(candidate, attrs=case.attrs | clamped), {})
                yield from redrawn(spec, candidate)


def is_axis(spec: Spec, attr: Attr) -> bool:
    return attr.name == spec.axis_attr or attr.is_axis


def lower_rank(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    """Drops dimensions of length 1, down to a vector: 0-d is a special case of its own."""
    if flat := {k: v.reshape(1) for k, v in case.inputs.items() if v.ndim == 0 and k not in case.scalars}:
        yield with_inputs(spec, case, flat)
    rank = _first_rank(case)
    for group in tied_dims(spec, case):
        keys = [key for key, _ in group]
        droppable = [(k, axis) for k, axis in group if case.inputs[k].shape[axis] == 1 and case.inputs[k].ndim > 1]
        if not droppable or len(set(keys)) < len(keys):
            continue
        squeezed = {key: case.inputs[key].squeeze(axis) for key, axis in droppable}
        axis = max(droppable, key=lambda dim: case.inputs[dim[0]].ndim)[1]
        attrs = dict(case.attrs)
        for attr in spec.attrs:
            if is_axis(spec, attr) and attr.name in attrs:
                attrs[attr.name] = _renumbered(attrs[attr.name], axis, rank)
        if fewer := {name: without_entry(attrs[name], axis, rank) for name in tied_lists(spec, case)}:
            yield with_inputs(spec, replace(case, attrs=attrs | fewer), squeezed)
        yield (renumbered := with_inputs(spec, replace(case, attrs=attrs), squeezed))
        yield with_inputs(spec, case, squeezed)
        yield from redrawn(spec, renumbered)


def _first_rank(case: Case) -> int:
    return len(next(iter(case.shapes.values()), ()))


def _renumbered(value: Any, dropped: int, rank: int) -> Any:
    if isinstance(value, tuple):
        kept = [axis for axis in value if axis not in (dropped, dropped - rank)] or value[:1]
        return tuple(_renumbered(axis, dropped, rank) for axis in kept)
    return value - (value > dropped) if value >= 0 else value + (value + rank < dropped)


def plainer_attrs(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    rank = _first_rank(case)
    # Lists of one length may run side by side, as axes and a shift for each do.
    lists = {name: value for name, value in case.attrs.items() if isinstance(value, tuple) and len(value) > 1}
    for count in sorted({len(value) for value in lists.values()}) if len(lists) > 1 else ():
        for position in range(count):
            fewer = {name: without_entry(value, position, count) for name, value in lists.items()}
            yield with_inputs(spec, replace(case, attrs=case.attrs | fewer), {})
    for attr in spec.attrs:
        if attr.name not in case.attrs or attr.name == spec.dtype_attr:
            continue
        if not attr.required:
            rest = {name: value for name, value in case.attrs.items() if name != attr.name}
            yield with_inputs(spec, replace(case, attrs=rest), {})
        for value in _plainer_values(
            attr, case.attrs[attr.name], rank if is_axis(spec, attr) else 0, case_dtype(spec, case)
        ):
            yield with_inputs(spec, replace(case, attrs=case.attrs | {attr.name: value}), {})


def _plainer_values(attr: Attr, value: Any, rank: int, dtype: str) -> list[Any]:
    if attr.kind == "ints":
        shortened = [value[:skip] + value[skip + 1 :] for skip in range(len(value)) if len(value) > 1]
        positive = tuple(axis + rank if axis < 0 else axis for axis in value)
        nearer_zero = [
            (*value[:position], other, *value[position + 1 :])
            for position, member in enumerate(() if attr.is_axis else value)
            for other in (0, 1, int(member / 2))
            if abs(other) < abs(member)
        ]
        return [*shortened, positive, tuple(sorted(value)), *([(0,)] if not value else []), *nearer_zero]
    if attr.kind == "int":
        nearer = [0, 1, -value, value + rank, -1, int(value / 2), value - 1, value + 1]
        return [other for other in nearer if (other < 0, abs(other)) < (value < 0, abs(value))]
    if attr.kind in ("float", "scalar") and not isinstance(value, bool):
        ladder: list[Any] = [1, 2, 0, -1] if isinstance(value, int) else [1.0, 2.0, 0.0, -1.0, 0.5]
        ladder += [0.1] if attr.kind == "scalar" and not isinstance(value, int) else []
        allowed = [other for other in ladder if other >= 0 or not dtype.startswith("uint")]
        return list(itertools.takewhile(lambda other: not same_value(other, value), allowed))
    return []
