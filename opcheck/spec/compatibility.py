"""What a spec says of an op's past and of its wiring: legacy names, extra attributes, versions and kernels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from opcheck.spec.fields import read_expression, read_name, read_value
from opcheck.spec.model import Spec
from opcheck.spec.records import Attr, Checkpoint, Compatibility
from opcheck.spec.shape_functions import SHAPE_FUNCTIONS
from opcheck.spec.signature import parse_args
from opcheck.spec.yaml_nodes import Node


def with_compatibility(spec: Spec, keys: Mapping[str, Node]) -> Spec:
    extra = _extra(spec, keys["extra"]) if "extra" in keys else ()
    kernels = keys["kernels"].mapping() if "kernels" in keys else {}
    versions = keys["versions"].items() if "versions" in keys else []
    compatibility = Compatibility(
        aliases=tuple(node.parsed(read_name) for node in keys["aliases"].items()) if "aliases" in keys else (),
        registry_name=keys["registry_name"].parsed(read_name) if "registry_name" in keys else None,
        legacy_names=_legacy_names(spec, extra, keys["legacy_names"]) if "legacy_names" in keys else {},
        extra=extra,
        versions=tuple(_checkpoint((*spec.attrs, *extra), node) for node in versions),
        kernels={name: read_expression(node, spec.attrs_by_name, SHAPE_FUNCTIONS) for name, node in kernels.items()},
    )
    return replace(spec, compatibility=compatibility)


def _extra(spec: Spec, node: Node) -> tuple[Attr, ...]:
    tensors, attrs = node.parsed(parse_args)
    for name in [tensor.name for tensor in tensors] + [attr.name for attr in attrs if attr.required]:
        raise node.error(f"'{name}' must be an attribute with a default")
    for name in [attr.name for attr in attrs if attr.name in spec.arguments]:
        raise node.error(f"'{name}' is an argument already")
    return tuple(attrs)


def _legacy_names(spec: Spec, extra: tuple[Attr, ...], node: Node) -> dict[str, str]:
    nodes = node.mapping("name", [*spec.arguments, *spec.outputs_by_name, *(attr.name for attr in extra)])
    names = {name: old.text() for name, old in nodes.items()}
    for group in (spec.inputs_by_name, spec.outputs_by_name, spec.attrs_by_name):
        olds = [names.get(name, name) for name in group]
        for name in [name for name in group if name in names and olds.count(names[name]) > 1]:
            raise nodes[name].error(f"'{names[name]}' would stand for two names")
    return names


def _checkpoint(declared: tuple[Attr, ...], node: Node) -> Checkpoint:
    keys = node.mapping("key", ("note", "add", "modify", "delete"))
    attrs = {attr.name: attr for attr in declared}

    def values(key: str) -> dict[str, Any]:
        nodes = keys[key].mapping("attribute", attrs) if key in keys else {}
        return {name: read_value(attrs[name], value) for name, value in nodes.items()}

    return Checkpoint(
        note=" ".join(keys["note"].text().split()) if "note" in keys else "",
        added=values("add"),
        modified=values("modify"),
        deleted=tuple(item.parsed(read_name) for item in keys["delete"].items()) if "delete" in keys else (),
    )
