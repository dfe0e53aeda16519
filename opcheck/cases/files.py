"""The case file format. docs/formats.md describes it."""

import contextlib
import json
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from opcheck.cases import layouts
from opcheck.cases.case import (
    CALLED_AS,
    GRADIENT_CHECKS,
    MODES,
    Case,
    broken_rules,
    buffer_shapes,
    full_call_of,
    gradient_name,
)
from opcheck.cases.declared import conformed
from opcheck.cases.legacy import modernised
from opcheck.cases.sample_strata import MOST_CALLS, SEEDS, TYPED_DRAWS, with_draws
from opcheck.cases.sequences import offsets_from_json
from opcheck.cases.tensor_json import (
    number_from_json,
    number_to_json,
    tensor_from_json,
    tensor_to_json,
    write_binary,
)
from opcheck.cases.validation import check_arguments, check_call, check_extent
from opcheck.core.arrays import Array, dtype_name
from opcheck.core.errors import unknown
from opcheck.core.json_files import reading_json
from opcheck.core.output_files import write_atomically
from opcheck.spec.calls import call_names
from opcheck.spec.model import Spec, grouped, keyed
from opcheck.spec.records import Attr, Input, Output
from opcheck.spec.shape_functions import Declared, Shape, shape_text
from opcheck.spec.signature import as_kind

FORMAT = 1
CHECKS = ("forward", "reject", *GRADIENT_CHECKS, "shape")
_KEYS = (
    *("format", "op", "op_version", "check", "attrs", "inputs"),
    *("inplace", "shared", "upstream", "directions", "wrt", "after", "buffers", "modes", "reused", "seed", "calls"),
)
_MOST_INLINE_VALUES = 1024
_MOST_BYTES = 256 * 2**20

Json = dict[str, Any]


def case_to_json(spec: Spec, case: Case, with_values: bool = True) -> Json:
    full_shapes = {key: case.full_shapes[key] for key in case.repeated}
    if case.repeated:
        full_shapes |= {gradient_name(key): shape for key, shape in full_call_of(spec, case).output_shapes().items()}

    def tensor(name: str, array: Array) -> Json:
        details = {
            "layout": case.layouts.get(name),
            "scalar": name in case.scalars,
            "lod": list(map(list, case.lod.get(name, ()))),
            "constant": case.constants,
            "parameter": name in case.inputs and spec.input(name).is_parameter,
        }
        declared = {"declared": list(case.declared[name])} if name in case.declared else {}
        if not with_values:
            return {"dtype": dtype_name(array), "shape": list(full_shapes.get(name, array.shape))} | present(details)
        return tensor_to_json(array, full_shapes.get(name)) | declared | present(details)

    def present(by_name: Json) -> Json:
        return {name: value for name, value in by_name.items() if value}

    upstream = {key: tensor(gradient_name(key), array) for key, array in case.upstream.items()}
    required = {
        "format": FORMAT,
        "op": case.op,
        "check": case.reported_check,
        "attrs": {
            name: list(map(number_to_json, value)) if isinstance(value, tuple) else number_to_json(value)
            for name, value in (case.attrs | {name: spec.extra_defaults[name] for name in case.extra}).items()
        },
        "inputs": present(grouped({key: tensor(key, v) for key, v in case.inputs.items()}, spec.inputs)),
    }
    optional = {
        "op_version": len(spec.compatibility.versions),
        "inplace": case.inplace,
        "shared": list(case.shared),
        "reused": case.reused,
        "seed": case.seed,
        "calls": case.calls,
        "upstream": present(grouped(upstream, spec.outputs)),
        "directions": present(grouped({key: tensor_to_json(v) for key, v in case.directions.items()}, spec.inputs)),
        "wrt": list(case.wrt),
        "modes": list(case.modes),
        "buffers": {key: {"layout": layout} for key, layout in case.buffer_layouts.items()},
        "after": [case_to_json(spec, earlier, with_values) for earlier in case.after],
    }
    return required | present(optional)


def save_case(data: Json, folder: Path, stem: str) -> Path:
    """Writes a case under a name that depends on its content. Large tensors go in files beside it."""
    path = folder / f"{stem}-{zlib.crc32(json.dumps(data).encode()):08x}.json"
    folder.mkdir(parents=True, exist_ok=True)
    binaries: list[Path] = []

    def outsourced(value: Any) -> Any:
        if isinstance(value, list):
            return [outsourced(member) for member in value]
        if not isinstance(value, dict):
            return value
        if "shape" not in value or not isinstance(value.get("values", value.get("base64")), list | str):
            return {key: outsourced(member) for key, member in value.items()}
        if "values" in value and len(value["values"]) <= _MOST_INLINE_VALUES:
            return value
        binaries.append(path.with_suffix(f".{len(binaries)}.bin"))
        write_binary(tensor_from_json(value, folder), binaries[-1])
        return {key: member for key, member in value.items() if key not in ("values", "base64")} | {
            "file": binaries[-1].name
        }

    write_atomically(path, _one_tensor_a_line(outsourced(data)))
    return path


def is_bulky(data: Any) -> bool:
    """Whether a case has a tensor that is too large for a report to hold."""
    if isinstance(data, dict):
        return isinstance(data.get("base64"), str) or any(is_bulky(v) for key, v in data.items() if key != "values")
    return isinstance(data, list) and any(map(is_bulky, data))


def _one_tensor_a_line(data: Json) -> str:
    def entry(key: str, value: Any) -> str:
        if key not in ("inputs", "upstream", "directions"):
            return f' "{key}": {json.dumps(value, allow_nan=False)}'
        tensors = (f"  {json.dumps(name)}: {json.dumps(v, allow_nan=False)}" for name, v in value.items())
        return f' "{key}": {{\n' + ",\n".join(tensors) + "\n }"

    return "{\n" + ",\n".join(entry(key, value) for key, value in data.items()) + "\n}\n"


def load_case(path: Path, find_spec: Callable[[str], Spec]) -> tuple[Spec, Case]:
    with reading_json(path, "a case file"):
        with path.open("rb") as file:
            if path.stat().st_size > _MOST_BYTES or len(text := file.read(_MOST_BYTES + 1)) > _MOST_BYTES:
                raise ValueError(f'larger than {_MOST_BYTES >> 20} MiB, the limit for a case; give tensors as "file"')
        # Given bytes, json recognises UTF-8, UTF-16 and their byte-order marks.
        data = json.loads(text, object_pairs_hook=_without_duplicates)
        check_extent(data)
        return case_from_json(data, find_spec, path.parent)


def op_of(path: Path) -> str | None:
    """None for a malformed file, which `load_case` will report."""
    with contextlib.suppress(OSError, ValueError, RecursionError, LookupError, TypeError):
        if path.is_file() and path.stat().st_size <= _MOST_BYTES:
            return str(json.loads(path.read_bytes())["op"])
    return None


def _without_duplicates(pairs: list[tuple[str, Any]]) -> Json:
    keys = [key for key, _ in pairs]
    if len(set(keys)) < len(keys):
        raise ValueError(f'"{max(keys, key=keys.count)}" is given twice')
    return dict(pairs)


def case_from_json(data: Any, find_spec: Callable[[str], Spec], folder: Path) -> tuple[Spec, Case]:
    """Raises ValueError with the cause."""
    if not isinstance(data, dict):
        raise ValueError("a case file holds one JSON object")
    if (version := data.get("format", FORMAT)) not in (FORMAT, str(FORMAT)):
        raise ValueError(f"it has case format {version!r}, and this opcheck reads format {FORMAT}")
    if "results" in data:
        raise ValueError("it is a report, not a case; replay a finding's case file")
    _known(data, "key", _KEYS)
    if "op" not in data:
        raise ValueError('"op" is missing')
    spec = find_spec(str(data["op"]))
    if spec.inputs and "inputs" not in data:
        raise ValueError('"inputs" is missing')
    data = modernised(spec, {"inputs": {}} | data)
    inputs = _tensors(data["inputs"], "input", spec.inputs)
    implied = "grad2" if data.get("directions") else "grad" if data.get("upstream") else "forward"
    is_declared = any(isinstance(tensor, dict) and "declared" in tensor for tensor in inputs.values())
    if (check := data.get("check") or ("shape" if is_declared else implied)) not in CHECKS:
        raise ValueError(unknown("check", str(check), CHECKS))
    if is_declared and check != "shape":
        raise ValueError(f'"declared" belongs to the check shape, and this case is for {check}')
    if check == "shape":  # values seldom matter to a shape case
        inputs = {k: {"values": [1]} | t if isinstance(t, dict) and "file" not in t else t for k, t in inputs.items()}
    upstream = _tensors(data.get("upstream") or {}, "output", spec.outputs)
    described = inputs | {gradient_name(key): tensor for key, tensor in upstream.items()}
    directions = _tensors(data.get("directions") or {}, "input", spec.inputs)
    described |= {f"the direction of {key}": tensor for key, tensor in directions.items()}
    arrays, lod = {}, {}
    for key, tensor in described.items():
        try:
            arrays[key] = tensor_from_json(tensor, folder)
            if key in inputs and tensor.get("lod"):
                lod[key] = offsets_from_json(tensor["lod"], arrays[key].shape)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
    attrs = _known(data.get("attrs") or {}, "attribute", [*spec.attrs_by_name, *spec.extra_defaults])
    case = Case(
        op=spec.op,
        check=check,
        inputs={key: arrays[key] for key in inputs},
        attrs={attr.name: attr_from_json(attr, attrs[attr.name]) for attr in spec.attrs if attr.name in attrs},
        layouts=_layouts(described, arrays),
        scalars=tuple(key for key, tensor in inputs.items() if tensor.get("scalar")),
        shared=_names(data, "shared", list(inputs)),
        inplace=bool(data.get("inplace")),
        reused=bool(data.get("reused")) and check == "forward",
        upstream={key: arrays[gradient_name(key)] for key in upstream},
        directions={key: arrays[f"the direction of {key}"] for key in directions},
        wrt=_names(data, "wrt", list(inputs)),
        after=tuple(case_from_json(earlier, find_spec, folder)[1] for earlier in _list(data, "after")),
        lod=lod,
        modes=_names(data, "modes", [*MODES, *_call_modes(spec, data)], "mode"),
        extra=tuple(_at_default(attr, attrs[attr.name]) for attr in spec.compatibility.extra if attr.name in attrs),
        declared=_declared(inputs, arrays) if check == "shape" else {},
        constants=check == "shape" and any(tensor.get("constant") for tensor in inputs.values()),
    )
    if repeated := tuple(key for key, tensor in inputs.items() if "period" in tensor):
        if len({(inputs[key]["period"], inputs[key]["shape"][0]) for key in repeated}) > 1:
            raise ValueError(f"{' and '.join(repeated)} must have the same period and the same first length")
        case = replace(case, repeated=repeated, rows=inputs[repeated[0]]["shape"][0])
    check_arguments(spec, case)
    if check == "shape" and broken_rules(spec, case):
        case = replace(case, check="reject")
    check_call(spec, case)
    case = _with_seed_and_calls(spec, case, data)
    if data.get("buffers"):
        case = replace(case, layouts=case.layouts | _buffer_layouts(data["buffers"], buffer_shapes(spec, case)))
        check_call(spec, case)
    return spec, case


def _with_seed_and_calls(spec: Spec, case: Case, data: Json) -> Case:
    for key, most in (("seed", SEEDS - 1), ("calls", MOST_CALLS)):
        if key in data and not spec.is_random:
            raise ValueError(f'"{key}" is for a random op, and {spec.op} is none')
        if type(value := data.get(key, 0)) is not int or not 0 <= value <= most:
            raise ValueError(f'"{key}" must be a whole number from 0 to {most}, not {value!r}')
    if not spec.is_random:
        return case
    case = replace(case, seed=data.get("seed", 0), calls=data.get("calls", 0))
    return case if case.calls else with_draws(spec, case, TYPED_DRAWS)


def _known(data: Any, what: str, valid: Any) -> Json:
    if not isinstance(data, dict):
        raise ValueError(f"expected an object with one entry for each {what}, not {data!r}")
    for key in sorted(data.keys() - set(valid)):
        raise ValueError(unknown(what, key, valid))
    return data


def _list(data: Json, key: str) -> list[Any]:
    if not isinstance(value := data.get(key) or [], list):
        raise ValueError(f'"{key}" must be a list')
    return value


def _call_modes(spec: Spec, data: dict[str, Any]) -> list[str]:
    names = call_names(spec.calls) if data.get("modes") else {}
    return [CALLED_AS + name + end for each in names.values() for name in each for end in ("", "_")]


def _names(data: Json, key: str, valid: list[str], what: str = "input") -> tuple[str, ...]:
    return tuple(_known(dict.fromkeys(map(str, _list(data, key))), what, valid))


def _tensors(data: Any, what: str, declared: tuple[Input, ...] | tuple[Output, ...]) -> Json:
    _known(data, what, [tensor.name for tensor in declared])
    by_key: Json = {}
    for tensor in declared:
        by_key |= keyed(tensor, _list(data, tensor.name) if tensor.is_list else data.get(tensor.name))
    return by_key


def attr_from_json(attr: Attr, value: Any) -> Any:
    try:
        if attr.kind in ("float", "scalar"):
            value = number_from_json(value)
        elif attr.kind == "floats" and isinstance(value, list):
            value = list(map(number_from_json, value))
        return as_kind(value, attr.kind)
    except ValueError as error:
        raise ValueError(f"{attr.name}: {error}") from None


def _at_default(attr: Attr, value: Any) -> str:
    if attr_from_json(attr, value) != attr.default:
        raise ValueError(f"{attr.name} is an extra attribute, defined only at its default {attr.default!r}")
    return attr.name


def _declared(inputs: Json, arrays: dict[str, Array]) -> dict[str, Declared]:
    shapes = {key: arrays[key].shape for key in inputs}
    declared = {}
    for key, tensor in inputs.items():
        told = tensor.get("declared", tensor["shape"])
        if not isinstance(told, list) or not all(type(n) is int or (type(n) is str and n.isidentifier()) for n in told):
            raise ValueError(f'{key}: "declared" is a list of lengths, each a number, -1 or a name')
        declared[key] = tuple(told)
    for key, fitting in conformed(declared, shapes).items():
        if fitting != declared[key]:
            raise ValueError(f"{key}: the shape {list(shapes[key])} is no instance of {shape_text(declared[key])}")
    return declared


def _buffer_layouts(data: Any, shapes: dict[str, Shape]) -> dict[str, str]:
    names, chosen = layouts.WRITABLE, {}
    for key, buffer in _known(data, "buffer", shapes).items():
        layout = _known(buffer, "key", ["layout"]).get("layout", "contiguous")
        if layout in names:
            chosen[key] = layout
        elif layout != "contiguous":
            raise ValueError(f"the buffer {key}: {unknown('layout', str(layout), ['contiguous', *names])}")
    return layouts.applying(chosen, shapes)


def _layouts(described: Json, arrays: dict[str, Array]) -> dict[str, str]:
    chosen = {}
    for key, tensor in described.items():
        layout = tensor.get("layout", "contiguous")
        if layout not in (names := ("contiguous", *layouts.LAYOUTS)):
            raise ValueError(f"{key}: {unknown('layout', str(layout), names)}")
        if layout != "contiguous" and layouts.applies(layout, arrays[key].shape):
            if layouts.conform(arrays[key], layout).tobytes() != arrays[key].tobytes():
                raise ValueError(f"{key}: in the broadcast layout, values must repeat along the first long axis")
            chosen[key] = layout
    return chosen
