"""Reads an ONNX model, and the inputs to run it on."""

import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, inliner

from opcheck.cases.tensor_json import MOST_ELEMENTS
from opcheck.core.arrays import Array
from opcheck.core.errors import UsageError, one_line, unknown
from opcheck.spec.shape_functions import Shape

_BATCH, _LENGTH = 2, 32  # for a first axis and any other, where the model leaves it open


def read_model(path: Path) -> Any:
    """With its functions inlined. Weights in other files are read only when a node needs them."""
    try:
        model = onnx.load(path, "protobuf", load_external_data=False)
        model = inliner.inline_local_functions(model) if model.functions else model
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except Exception as error:
        raise UsageError(f"{path} is not an ONNX model: {one_line(str(error))}") from None
    if not model.graph.node or not model.opset_import:
        raise UsageError(f"{path} is not an ONNX model: it has no {'opset' if model.graph.node else 'nodes'}")
    return model


def inputs_for(model: Any, file: Path | None, shapes: Mapping[str, Shape], seed: int) -> tuple[dict[str, Array], str]:
    """Those in the file, and random ones for the rest. The note says which were made up."""
    declared = {one.name: one for one in model.graph.input}
    given = _read_arrays(file) if file else {}
    for flag, names in ((f"--inputs {file}", given), ("--shape", shapes)):
        for name in sorted(set(names) - set(declared)):
            raise UsageError(f"{flag}: {unknown('input', name, declared)}")
    for name in sorted(set(given) & set(shapes)):
        raise UsageError(f"--shape: {name} has its shape from --inputs")
    lengths: dict[str, int] = {}
    for name, array in given.items():
        _fit(f"--inputs {file}", declared[name], array.shape, lengths)
        if array.dtype != (dtype := _dtype(declared[name])) and not array.dtype.kind == "U":
            raise UsageError(f"--inputs {file}: {name} is {array.dtype}, and the model takes {dtype}")
    for name, shape in shapes.items():
        _fit("--shape", declared[name], shape, lengths)
    rng, defaults = np.random.default_rng(seed), {one.name for one in model.graph.initializer} - set(shapes)
    drawn = {
        name: _drawn(one, shapes[name] if name in shapes else _shape(one, lengths), rng)
        for name, one in declared.items()
        if name not in given and name not in defaults
    }
    listed = ", ".join(f"{name} {list(array.shape)}" for name, array in drawn.items())
    note = f"random inputs were used, with integers of 0 and 1: {listed}; --inputs gives real ones, and --shape others"
    has_integers = any(array.dtype.kind in "iu" for array in drawn.values())
    return given | drawn, (note if has_integers else note.replace(", with integers of 0 and 1", "")) * bool(drawn)


def _read_arrays(file: Path) -> dict[str, Array]:
    try:
        with file.open("rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
            return {name: np.asarray(archive[name]) for name in archive.files}
    except OSError as error:
        raise UsageError(f"--inputs {file}: {error.strerror or error}") from None
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise UsageError(f"--inputs {file}: expected arrays by name, as numpy.savez writes them: {error}") from None


def _dtype(value: Any) -> Any:
    if not value.type.tensor_type.elem_type:
        raise UsageError(f"the model's input {value.name} is not a tensor, and opcheck can give it only tensors")
    return helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)


def _dims(value: Any) -> list[int | str] | None:
    """An open length is its name, which may be empty. None if even the rank is open."""
    if not value.type.tensor_type.HasField("shape"):
        return None
    dims = value.type.tensor_type.shape.dim
    return [one.dim_value if one.HasField("dim_value") and one.dim_value >= 0 else one.dim_param for one in dims]


def _fit(flag: str, value: Any, shape: Shape, lengths: dict[str, int]) -> None:
    """Notes the lengths that the shape gives to names, for the other inputs."""
    if (dims := _dims(value)) is None:
        return
    if len(dims) != len(shape) or any(type(dim) is int and dim != n for dim, n in zip(dims, shape, strict=True)):
        takes = ", ".join(str(dim) or "?" for dim in dims)
        raise UsageError(f"{flag}: {value.name} has the shape {list(shape)}, and the model takes [{takes}]")
    for dim, length in zip(dims, shape, strict=True):
        if dim and isinstance(dim, str):
            lengths.setdefault(dim, length)


def _shape(value: Any, lengths: dict[str, int]) -> Shape:
    _dtype(value)
    if (dims := _dims(value)) is None:
        raise UsageError(f"the model leaves the rank of {value.name} open: give --shape {value.name}=... or --inputs")
    shape = []
    for axis, dim in enumerate(dims):
        usual = _LENGTH if axis else _BATCH
        shape.append(dim if isinstance(dim, int) else lengths.setdefault(dim, usual) if dim else usual)
    return tuple(shape)


def _drawn(value: Any, shape: Shape, rng: np.random.Generator) -> Array:
    """0 and 1 are valid as tokens, as indices and in a mask."""
    if (dtype := _dtype(value)).kind == "O":
        raise UsageError(f"the model's input {value.name} holds strings: give --inputs")
    if math.prod(shape) > MOST_ELEMENTS:
        raise UsageError(f"{value.name} would have the shape {list(shape)}, with over {MOST_ELEMENTS} elements")
    return np.asarray(rng.integers(0, 2, shape) if dtype.kind in "biu" else rng.standard_normal(shape)).astype(dtype)
