"""Changes to a case that keep its parts consistent with each other."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from opcheck.cases import declared, layouts, sequences
from opcheck.cases.arrangement import arranged
from opcheck.cases.case import DIRECTED_CHECKS, Case, aligned_inputs, buffer_shapes, call_of, data_keys, gradient_name
from opcheck.cases.drawing import is_list_of_shapes
from opcheck.cases.result_shapes import result_shapes
from opcheck.core.arrays import Array, cast, dtype_name, summed_to
from opcheck.core.errors import UsageError
from opcheck.spec.model import Spec, base_name, keyed
from opcheck.spec.rules import MISFITS, Call, checked_shapes, evaluate
from opcheck.spec.shape_functions import SHAPE_FUNCTIONS, Shape

T = TypeVar("T")
_FEW_RESULTS = 2**22  # elements


def resized(array: Array, shape: Shape) -> Array:
    """Cut or repeated along each axis, so that the elements that stay keep their places where they can."""
    if array.shape == shape:
        return array
    if array.size == 0:
        return cast(np.arange(math.prod(shape)).reshape(shape) % 3 + 1, dtype_name(array))
    if array.ndim != len(shape) or not shape:
        return np.resize(array, shape)
    return array[np.ix_(*(np.arange(new) % old for new, old in zip(shape, array.shape, strict=True)))]


def outgrows(spec: Spec, case: Case, shapes: Mapping[str, Shape], attrs: Mapping[str, Any]) -> bool:
    """Whether other shapes or attributes make the results huge, as where they grow with a product of lengths."""

    def results(call: Call) -> int:
        return sum(map(math.prod, call.known_shapes())) if call.is_valid() else 0

    return results(Call(spec, shapes, attrs)) > max(_FEW_RESULTS, 4 * results(call_of(spec, case)))


def with_inputs(spec: Spec, case: Case, changed: Mapping[str, Array]) -> Case:
    """The case with new inputs, and the rest of it adjusted to them. The result may still be invalid."""
    inputs = case.inputs | {key: np.asarray(array) for key, array in changed.items()}
    upstream = dict(case.upstream)
    if case.check != "reject":
        try:
            call = call_of(spec, replace(case, inputs=inputs))
            known = {*call, *spec.shape_rules.let}
            for key, array in inputs.items():
                pattern = spec.input(key).shape
                if pattern and pattern.names <= known and pattern.functions <= SHAPE_FUNCTIONS.keys():
                    if is_list_of_shapes(shape := evaluate(pattern, call)):
                        shape = keyed(spec.input(key), shape)[key]
                    if shape is not None:  # else it follows an optional input that has been dropped
                        inputs[key] = array = resized(array, checked_shapes(pattern, {key: shape})[key])
                if bounds := call.value_range(key):
                    inside = np.where(call.is_sentinel(key, array), array, np.clip(array, *bounds))
                    inputs[key] = cast(inside, dtype_name(array))
                inputs[key] = arranged(call, key, inputs[key])
            if upstream:
                upstream = _fitted_upstream(upstream, result_shapes(spec, replace(case, inputs=inputs)))
        except (*MISFITS, KeyError):
            pass
        except UsageError:  # a spec's function may rely on what the spec requires
            if call_of(spec, replace(case, inputs=inputs)).is_valid():
                raise
    for key in case.shared:
        inputs[key] = inputs[next((name for name in case.shared if name in changed), case.shared[0])]
    kept = {}
    for holder, name_of in ((inputs, str), (upstream, gradient_name)):
        for key, array in holder.items():
            layout = case.layouts.get(name_of(key))
            if layout and layouts.applies(layout, array.shape):
                holder[key], kept[name_of(key)] = layouts.conform(array, layout), layout
    if wanted := case.buffer_layouts:
        kept |= layouts.applying(wanted, buffer_shapes(spec, replace(case, inputs=inputs)))
    edited = replace(case, inputs=inputs, upstream=upstream, layouts=kept)
    if case.lod or case.declared:
        lod, told = sequences.conformed(case.lod, edited.shapes), declared.conformed(case.declared, edited.shapes)
        edited = replace(edited, lod=lod, declared=told)
    if case.check not in DIRECTED_CHECKS:
        return edited
    directions = {
        key: cast(resized(case.directions.get(key, np.ones(())), inputs[key].shape), dtype_name(inputs[key]))
        for key in edited.differentiable
    }
    return replace(edited, directions=directions)


def _fitted_upstream(upstream: Mapping[str, Array], shapes: Mapping[str, Shape]) -> dict[str, Array]:
    """A list of outputs may have lost members, or gained some, which get the values of another."""
    by_name = {base_name(key): array for key, array in upstream.items()}
    wanted = (key for key in shapes if base_name(key) in by_name)
    return {key: resized(upstream.get(key, by_name[base_name(key)]), shapes[key]) for key in wanted}


def without_member(spec: Spec, case: Case, place: int) -> Case:
    """A `memberwise` case without that place in any of its lists."""

    def renumbered(by_key: Mapping[str, T]) -> dict[str, T]:
        members = {key: int(key.partition(".")[2] or -1) for key in by_key}
        return {f"{base_name(k)}.{n - 1}" if n > place else k: by_key[k] for k, n in members.items() if n != place}

    lists = {a.name: case.attrs[a.name] for a in spec.attrs if a.kind == "floats" and a.name in case.attrs}
    return replace(
        case,
        inputs=renumbered(case.inputs),
        attrs=case.attrs | {name: value[:place] + value[place + 1 :] or value for name, value in lists.items()},
        layouts=renumbered(case.layouts),
        upstream=renumbered(case.upstream),
        directions=renumbered(case.directions),
        declared=renumbered(case.declared),
        shared=(),
        wrt=(),
    )


def without_elements(spec: Spec, case: Case, unwanted: Array) -> Case | None:
    """An elementwise case with harmless inputs at these places of the output. None if that changes nothing."""
    aligned = aligned_inputs(spec, case)
    changed = {}
    for key in data_keys(spec, case):
        array = case.inputs[key]
        if key not in case.scalars:
            touched = summed_to(unwanted, aligned[key].shape).reshape(array.shape) > 0
            changed[key] = np.where(touched, np.ones((), array.dtype), array)
    cleaned = with_inputs(spec, case, changed)
    same = all(cleaned.inputs[key].tobytes() == case.inputs[key].tobytes() for key in changed)
    return None if same else cleaned
