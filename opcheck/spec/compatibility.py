"""What a spec says of an op's past and of its wiring: legacy names, extra attributes, versions and kernels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from opcheck.spec.fields import read_expression, read_name, read_value
from opcheck.spec.model import Attr, Checkpoint, Spec
from opcheck.spec.shape_functions import SHAPE_FUNCTIONS
from opcheck.spec.signature import parse_args
from opcheck.spec.yaml_nodes import Node


def with_compatibility(spec: Spec, keys: Mapping[str, Node]) -> Spec:
    if "extra" in keys:
        spec = replace(spec, extra=_extra(spec, keys["extra"]))
    if "legacy_names" in keys:
        spec = replace(spec, legacy_names=_legacy_names(spec, keys["legacy_names"]))
    if "versions" in keys:
        spec = replace(spec, versions=tuple(_checkpoint(spec, node) for node in keys["versions"].items()))
    if "kernels" in keys:
        nodes = keys["kernels"].mapping()
        rules = {name: read_expression(node, spec.attrs_by_name, SHAPE_FUNCTIONS) for name, node in nodes.items()}
        spec = replace(spec, kernels=rules)
    return spec


def _extra(spec: Spec, node: Node) -> tuple[Attr, ...]:
    tensors, attrs = node.parsed(parse_args)
    for name in [tensor.name for tensor in tensors] + [attr.name for attr in attrs if attr.required]:
        raise node.error(f"'{name}' must be an attribute with a default")
    for name in [attr.name for attr in attrs if attr.name in spec.arguments]:
        raise node.error(f"'{name}' is an argument already")
    return tuple(attrs)


def _legacy_names(spec: Spec, node: Node) -> dict[str, str]:
    nodes = node.mapping("name", [*spec.arguments, *spec.outputs_by_name, *spec.extra_defaults])
    names = {name: old.text() for name, old in nodes.items()}
    for group in (spec.inputs_by_name, spec.outputs_by_name, spec.attrs_by_name):
        olds = [names.get(name, name) for name in group]
        for name in [name for name in group if name in names and olds.count(names[name]) > 1]:
            raise nodes[name].error(f"'{names[name]}' would stand for two names")
    return names


def _checkpoint(spec: Spec, node: Node) -> Checkpoint:
    keys = node.mapping("key", ("note", "add", "modify", "delete"))
    attrs = {attr.name: attr for attr in (*spec.attrs, *spec.extra)}

    def values(key: str) -> dict[str, Any]:
        nodes = keys[key].mapping("attribute", attrs) if key in keys else {}
        return {name: read_value(attrs[name], value) for name, value in nodes.items()}

    return Checkpoint(
        note=" ".join(keys["note"].text().split()) if "note" in keys else "",
        added=values("add"),
        modified=values("modify"),
        deleted=tuple(item.parsed(read_name) for item in keys["delete"].items()) if "delete" in keys else (),
    )
