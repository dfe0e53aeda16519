"""Specs as a registry's entries: their names and signatures, read at a fraction of the cost of loading them."""

from contextlib import suppress
from dataclasses import dataclass

from opcheck.core.errors import UsageError
from opcheck.spec.catalogue import Suite
from opcheck.spec.signature import read_arguments, read_outputs
from opcheck.spec.yaml_nodes import Node
from opcheck.tools.registry.entries import Signature, names, words


@dataclass(frozen=True)
class Outline:
    op: str
    origin: str
    registry_name: str | None
    aliases: list[str]
    signature: Signature
    optional: list[str]
    extra: list[str]


def read_outlines(suite: Suite) -> list[Outline]:
    """What cannot be read is left out: linting the suite reports it."""
    outlines = []
    for path in suite.files:
        with suppress(UsageError):
            for node in suite.entries(path):
                with suppress(UsageError):
                    if (keys := suite.expanded(node).mapping()).keys() >= {"op", "args", "output"}:
                        outlines.append(_outline(node, keys))
    return outlines


def _outline(node: Node, keys: dict[str, Node]) -> Outline:
    return Outline(
        op=keys["op"].text(),
        origin=node.origin,
        registry_name=keys["registry_name"].text() if "registry_name" in keys else None,
        aliases=words(keys["aliases"]) if "aliases" in keys else [],
        signature=Signature(tuple(keys["args"].parsed(read_arguments)), tuple(keys["output"].parsed(read_outputs))),
        optional=words(keys["optional"]) if "optional" in keys else [],
        extra=names(keys["extra"].parsed(read_arguments)) if "extra" in keys else [],
    )
