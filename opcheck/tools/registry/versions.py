"""op_version.yaml: the checkpoints at which an op's arguments changed."""

from dataclasses import dataclass

from opcheck.spec.yaml_nodes import Node
from opcheck.tools.registry.flaws import Flaw, Flaws, name_under

ACTIONS = (
    *("add_attr", "modify_attr", "delete_attr", "add_input", "delete_input"),
    *("add_output", "delete_output", "fix_bug"),
)


@dataclass(frozen=True)
class Action:
    kind: str
    name: str  # as the old static graph has it
    default: str | None  # C++ text
    node: Node


@dataclass(frozen=True)
class Checkpoint:
    note: str
    actions: tuple[Action, ...]


@dataclass(frozen=True)
class History:
    name: str
    node: Node
    checkpoints: tuple[Checkpoint, ...]


def read_versions(nodes: list[Node], flaws: Flaws) -> dict[str, History]:
    by_name: dict[str, History] = {}
    for node in nodes:
        name = name_under(node, "op")
        with flaws.catching("schema", name, node):
            keys = flaws.keys(node, name, ("op", "version"))
            if not name or "version" not in keys:
                raise node.error("an entry needs `op` and `version`")
            if name in by_name:
                message = f"it has checkpoints at line {by_name[name].node.line} too, and only one list registers"
                flaws.append(Flaw.at(node, "duplicate-op", name, message))
            checkpoints = tuple(_checkpoint(item, name, flaws) for item in keys["version"].items())
            by_name[name] = History(name, node, checkpoints)
    return by_name


def _checkpoint(node: Node, op: str, flaws: Flaws) -> Checkpoint:
    keys = flaws.keys(node, op, ("checkpoint", "action"))
    if len(keys) < 2:
        raise node.error("a version needs `checkpoint` and `action`")
    actions = []
    for item in keys["action"].items():
        given = flaws.keys(item, op, (*ACTIONS, "comment", "default"))
        default = given["default"].text() if "default" in given else None
        actions += [Action(kind, given[kind].text(), default, item) for kind in ACTIONS if kind in given]
    return Checkpoint(" ".join(keys["checkpoint"].text().split()), tuple(actions))
