"""Between ONNX nodes with their values, and a case of the op `onnx_graph`."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import onnx

from opcheck.cases.case import Case
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name
from opcheck.spec.onnx_graph import ONNX_GRAPH

Opsets = Mapping[str, int]  # by domain
CONSTANT = "const_"  # starts the name of a graph's input that the runtime gets as an initialiser


def graph_case(
    nodes: Sequence[Any],
    opsets: Opsets,
    inputs: Mapping[str, Array],
    constants: Collection[str],
    outputs: Sequence[str],
) -> Case:
    """The names are replaced, so that equal nodes give equal texts."""
    first = next(iter(inputs))
    dtype = next((dtype_name(v) for v in inputs.values() if dtype_name(v) in dtypes.INEXACT), None)
    data = [name for name, array in inputs.items() if dtype_name(array) == dtype] or [first]
    keys = {name: f"x.{place}" for place, name in enumerate(data)}
    keys |= {name: f"other.{place}" for place, name in enumerate(name for name in inputs if name not in data)}
    fed = [name for name in inputs if name not in constants] or [first]  # or there would be nothing left to run
    names = {"": ""} | {name: CONSTANT * (name not in fed) + key.replace(".", "") for name, key in keys.items()}
    names |= {name: key.replace(".", "") for name, key in zip(outputs, output_keys(len(outputs)), strict=True)}
    inner = [name for node in nodes for name in node.output if name not in names]
    names |= {name: f"t{place}" for place, name in enumerate(inner)}
    renamed = []
    for node in nodes:
        renamed.append(copy := onnx.NodeProto(op_type=node.op_type, domain=node.domain, attribute=node.attribute))
        copy.input.extend(names[name] for name in node.input)
        copy.output.extend(names[name] for name in node.output)
    ends = ([onnx.ValueInfoProto(name=names[name]) for name in side] for side in (keys, outputs))
    domains = sorted({"", *(node.domain for node in nodes)} & opsets.keys())
    imports = [onnx.helper.make_opsetid(domain, opsets[domain]) for domain in domains]
    # Before IR 4 every initialiser had to be an input too.
    version = max(onnx.helper.find_min_ir_version_for(imports, ignore_unknown=True), 4)
    model = onnx.helper.make_model(
        onnx.helper.make_graph(renamed, "g", *ends), opset_imports=imports, ir_version=version
    )
    head, brace, body = " ".join(line.strip() for line in onnx.printer.to_text(model).splitlines()).partition("{")
    text = " ".join(head.split()).replace("( ", "(").replace("< ", "<").replace(" > ", "> ") + f" {brace}{body}"
    return Case(ONNX_GRAPH.op, "forward", {key: inputs[name] for name, key in keys.items()}, {"graph": text})


def output_keys(count: int) -> list[str]:
    return ["out", *(f"more.{place}" for place in range(count - 1))]


@lru_cache(maxsize=64)
def parsed(text: str) -> Any:
    """The model without types or values. It is shared, and must not be changed."""
    return onnx.parser.parse_model(text)


def feed_of(text: str, tensors: Mapping[str, Any]) -> dict[str, Array]:
    """A case's tensors by the names of the graph's inputs. Raises KeyError if one is missing."""
    given = {key.replace(".", ""): np.asarray(tensor) for key, tensor in tensors.items()}
    return {one.name: given[one.name.removeprefix(CONSTANT)] for one in parsed(text).graph.input}
