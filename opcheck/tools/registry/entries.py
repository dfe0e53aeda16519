"""An `op` or `backward_op` entry, read as it is written."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from opcheck.spec.signature import Argument, read_arguments, read_outputs, split_commas
from opcheck.spec.yaml_nodes import Node
from opcheck.tools.registry.flaws import Flaw, Flaws, name_under

_SECTIONS = {
    "infer_meta": ("func", "param", "spmd_rule", "local_shape", "global_shape"),
    "kernel": ("func", "param", "data_type", "layout", "backend", "force_backend"),
    "data_transform": ("skip_transform", "support_trans_dtype"),
}
_TEXTS = (
    *("op", "backward_op", "forward", "args", "output", "backward", "invoke", "composite", "inplace", "view"),
    "support_dygraph_mode",
)
_LISTS = ("optional", "intermediate", "no_need_buffer", "traits", "interfaces", "support_tensor")
KEYS = (*_TEXTS, *_LISTS, *_SECTIONS)


@dataclass(frozen=True)
class Signature:
    arguments: tuple[Argument, ...]
    outputs: tuple[Argument, ...]

    @cached_property
    def inputs(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.is_tensor]

    @cached_property
    def attrs(self) -> list[Argument]:
        return [argument for argument in self.arguments if not argument.is_tensor]


@dataclass(frozen=True)
class ForwardLine:
    """A backward's own statement of its forward op."""

    name: str
    signature: Signature


@dataclass(eq=False)
class Entry:
    name: str
    is_backward: bool
    node: Node
    keys: dict[str, Node] = field(default_factory=dict)  # a section's keys are as in `kernel.param`
    signature: Signature | None = None  # None if it cannot be read
    forward: ForwardLine | None = None

    def text(self, key: str) -> str:
        return " ".join(self.keys[key].text().split()) if key in self.keys else ""

    def words(self, key: str) -> list[str]:
        """Names that are given as a list, or with commas between."""
        return words(self.keys[key]) if key in self.keys else []

    def arrows(self, key: str) -> list[tuple[str, str]]:
        """The pairs of `(x -> out), (y -> y_out)`."""
        return re.findall(r"(\w+)\s*->\s*(\w+)", self.text(key))

    @property
    def has_symbolic_inference(self) -> bool:
        return any(word.endswith("InferSymbolicShapeInterface") for word in self.words("interfaces"))

    def flaw(self, key: str, rule: str, message: str, grade: str | None = None) -> Flaw:
        return Flaw.at(self.keys.get(key, self.node), rule, self.name, message, grade)


def words(node: Node) -> list[str]:
    return [word for item in node.items() for word in split_commas(item.text())]


def names(arguments: list[Argument] | tuple[Argument, ...]) -> list[str]:
    return [argument.name for argument in arguments]


def read_entry(node: Node, is_backward: bool, flaws: Flaws) -> Entry | None:
    name_key = "backward_op" if is_backward else "op"
    if not (name := name_under(node, name_key)):
        flaws.append(Flaw.at(node, "schema", None, f"expected an entry that starts with `- {name_key} : NAME`"))
        return None
    entry = Entry(name, is_backward, node)
    with flaws.catching("schema", name, node):
        given = flaws.keys(node, name, KEYS)
        for key, value in given.items():
            with flaws.catching("schema", name, value):
                entry.keys |= _checked(key, value, name, flaws)
        for key in ("args", "output", *["forward"] * is_backward):
            if key not in given or (given[key].is_null and key != "output"):
                flaws.append(Flaw.at(node, "schema", name, f"the entry lacks `{key}`"))
        with flaws.catching("signature", name, node):
            if "args" in entry.keys and "output" in given:
                outputs = entry.keys["output"].parsed(read_outputs) if "output" in entry.keys else []
                entry.signature = Signature(tuple(entry.keys["args"].parsed(read_arguments)), tuple(outputs))
    if "forward" in entry.keys:
        with flaws.catching("signature", name, node):
            entry.forward = entry.keys["forward"].parsed(_forward_line)
    return entry


def _checked(key: str, value: Node, op: str, flaws: Flaws) -> dict[str, Node]:
    """Raises UsageError for a value of the wrong form, so that the rules need not check the form."""
    if value.is_null:
        return {}
    if key in _SECTIONS:
        section = {f"{key}.{name}": part for name, part in flaws.keys(value, op, _SECTIONS[key]).items()}
        for part in section.values():
            for item in part.items():
                item.text()
        return {key: value} | {name: part for name, part in section.items() if not part.is_null}
    for item in value.items() if key in _LISTS else [value]:
        item.text()
    return {key: value}


def _forward_line(text: str) -> ForwardLine:
    if not (match := re.fullmatch(r"(\w+)\s*(\(.*?\))\s*->\s*(.+)", " ".join(text.split()))):
        raise ValueError("write `forward` as in relu (Tensor x) -> Tensor(out)")
    return ForwardLine(match[1], Signature(tuple(read_arguments(match[2])), tuple(read_outputs(match[3]))))
