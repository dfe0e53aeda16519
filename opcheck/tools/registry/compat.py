"""op_compat.yaml: the names that ops and their arguments had in the old static graph, and extra attributes."""

import re
from dataclasses import dataclass, field

from opcheck.spec.signature import Argument, read_argument
from opcheck.spec.yaml_nodes import Node
from opcheck.tools.registry.entries import words
from opcheck.tools.registry.flaws import Flaw, Flaws, name_under

RENAMED = ("inputs", "outputs", "attrs")
_BY_NAME = ("scalar", "int_array", "get_expected_kernel_type")
_LISTS = ("complex_promote", "manual_signature", "drop_empty_grad")
_KEYS = ("op", "backward", "extra", *RENAMED, *_BY_NAME, *_LISTS)


@dataclass
class Compat:
    """All that the file says of one op. An op may have several entries, which add up."""

    name: str
    node: Node
    old_name: str | None = None
    backwards: dict[str, Node] = field(default_factory=dict)
    old_backward_names: set[str] = field(default_factory=set)
    renames: dict[str, dict[str, Node]] = field(default_factory=lambda: {key: {} for key in RENAMED})
    extra_attrs: dict[str, tuple[Argument, Node]] = field(default_factory=dict)
    extra_tensors: set[str] = field(default_factory=set)
    mentions: list[tuple[str, str, Node]] = field(default_factory=list)  # the key, the name under it, and its node

    @property
    def old_names(self) -> dict[str, str]:
        """Of inputs, outputs and attributes, by their current names."""
        return {name: old.text() for section in self.renames.values() for name, old in section.items()}

    def has_manual_signature(self, op: str) -> bool:
        return any((key, name) == ("manual_signature", op) for key, name, _ in self.mentions)


def read_compat(nodes: list[Node], flaws: Flaws) -> dict[str, Compat]:
    by_name: dict[str, Compat] = {}
    for node in nodes:
        with flaws.catching("schema", None, node):
            name, old_name = _new_and_old(name_under(node, "op") or "", node)
            compat = by_name.setdefault(name, Compat(name, node))
            if old_name and compat.old_name not in (None, old_name):
                message = f"its old name is '{old_name}' here, and '{compat.old_name}' at line {compat.node.line}"
                flaws.append(Flaw.at(node, "compat-conflict", name, message))
            compat.old_name = compat.old_name or old_name
            for key, value in flaws.keys(node, name, _KEYS).items():
                if not value.is_null:
                    with flaws.catching("schema", name, value):
                        _add(compat, key, value, flaws)
    return by_name


def _new_and_old(text: str, node: Node) -> tuple[str, str | None]:
    if not (match := re.fullmatch(r"(\w+)\s*(?:\(\s*(\w+)\s*\))?", text)):
        raise node.error(f"expected an op as `name` or `name (old_name)`, not '{text}'")
    return match[1], match[2]


def _add(compat: Compat, key: str, value: Node, flaws: Flaws) -> None:
    if key == "backward":
        for word in words(value):
            name, old_name = _new_and_old(word, value)
            compat.backwards[name] = value
            compat.old_backward_names.add(old_name or name)
    elif key in RENAMED:
        for name, old in flaws.keys(value, compat.name).items():
            if old.text() != (earlier := compat.renames[key].setdefault(name, old)).text():
                message = f"'{name}' was '{old.text()}' here, and '{earlier.text()}' at line {earlier.line}"
                flaws.append(Flaw.at(old, "compat-conflict", compat.name, message))
    elif key in _BY_NAME:
        for name, details in flaws.keys(value, compat.name).items():
            compat.mentions.append((key, name, details))
            if details.is_mapping:
                flaws.keys(details, compat.name)
    elif key in _LISTS:
        compat.mentions += [(key, word, value) for word in words(value)]
    elif key == "extra":
        for section, listed in flaws.keys(value, compat.name, RENAMED).items():
            if section != "attrs":
                compat.extra_tensors.update(words(listed))
                continue
            for item in listed.items():
                with flaws.catching("signature", compat.name, item):
                    attr = item.parsed(lambda text: read_argument(" ".join(text.split())))
                    compat.extra_attrs[attr.name] = attr, item
