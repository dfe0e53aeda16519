"""What a spec says of its inputs and attributes."""

from dataclasses import replace

from opcheck.core import dtypes
from opcheck.spec.entry import Entry
from opcheck.spec.fields import (
    read_choices_by_dtype,
    read_dtypes,
    read_flag,
    read_value,
)
from opcheck.spec.records import VALUES, Attr, Input
from opcheck.spec.yaml_nodes import Node

_INPUT_KEYS = (
    *("shape", "dtypes", "range", "sentinel", "sorted", "distinct", "offsets", "drawn_by", "hermitian"),
    *("dtype_of", "values"),
)


def read_inputs(entry: Entry) -> tuple[Input, ...]:
    optional = entry.listed("optional", "tensor", [*entry.input_names, *entry.outputs])
    described = entry.keys["inputs"].mapping("input", entry.input_names) if "inputs" in entry.keys else {}
    inputs: list[Input] = []
    for tensor in entry.inputs:
        tensor = replace(tensor, optional=tensor.name in optional)
        node = described.get(tensor.name)
        fields = {} if node is None else {"shape": node}
        if node is not None and node.is_mapping:
            fields = node.mapping("key", _INPUT_KEYS)
        if "shape" in fields:
            tensor = replace(tensor, shape=entry.drawn(fields["shape"]))
        if "dtypes" in fields:
            tensor = replace(tensor, dtypes=read_dtypes(fields["dtypes"]))
        if "dtype_of" in fields:
            tensor = _following(entry, tensor, fields["dtype_of"], inputs)
        if "values" in fields:
            tensor = replace(tensor, values=fields["values"].word("kind of values", VALUES))
        if "range" in fields:
            if len(bounds := fields["range"].items()) != 2:
                raise fields["range"].error("a range is [lowest, highest]")
            tensor = replace(tensor, range=(entry.of_shapes(bounds[0]), entry.of_shapes(bounds[1])))
        for key in ("sentinel", "distinct", "offsets"):
            if key in fields and not tensor.is_index:
                raise fields[key].error(f"`{key}` is for indices: give integer `dtypes` and a `range`")
        if "sentinel" in fields:
            tensor = replace(tensor, sentinel=entry.of_shapes(fields["sentinel"]))
        if "distinct" in fields:
            tensor = replace(tensor, distinct=entry.of_shapes(fields["distinct"]))
        if rule := fields.get("drawn_by"):
            tensor = replace(tensor, drawn_by=entry.function_rule(rule, ["rng", "gradient"]))
        tensor = replace(tensor, hermitian=read_flag(fields.get("hermitian")))
        offsets = read_flag(fields.get("offsets"))
        inputs.append(replace(tensor, sorted=offsets or read_flag(fields.get("sorted")), offsets=offsets))
    return tuple(inputs)


def _following(entry: Entry, tensor: Input, node: Node, earlier: list[Input]) -> Input:
    """An input that has the dtype of another, or the one that a `DataType` attribute names."""
    sources = {one.name: one.dtypes or dtypes.KNOWN for one in earlier if not (one.optional or one.is_list)}
    sources |= {attr.name: dtypes.KNOWN for attr in entry.attrs if attr.type_name == "DataType"}
    name = node.word("earlier required input or DataType attribute", sources)
    return replace(tensor, dtype_of=name, dtypes=sources[name])


def read_attrs(entry: Entry, pattern_names: set[str]) -> tuple[Attr, ...]:
    names = [attr.name for attr in entry.attrs]
    draws = entry.keys["draw"].mapping("attribute", names) if "draw" in entry.keys else {}
    optional = [attr.name for attr in entry.attrs if not attr.required]
    meanings = entry.keys["default_means"].mapping("default", optional) if "default_means" in entry.keys else {}
    attrs = []
    for attr in entry.attrs:
        if attr.name in meanings:
            attr = replace(attr, default_means=entry.of_shapes(meanings[attr.name]))
        node = draws.get(attr.name)
        if node is not None and node.is_mapping:
            attr = read_choices_by_dtype(attr, node, read_dtypes(entry.keys.get("dtypes") or node.with_text("float32")))
        elif node is not None and node.is_sequence and node.items():
            attr = replace(attr, choices=tuple(read_value(attr, item) for item in node.items()))
        elif node is not None:
            attr = replace(attr, draw=entry.drawn(node, {*entry.arguments, *entry.lets, *pattern_names}))
        attrs.append(attr)
    return tuple(attrs)
