"""YAML read as nodes that know their lines. Every scalar stays text, so `1e-5` and `no` are not guessed at."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import yaml

from opcheck.errors import UsageError, unknown

T = TypeVar("T")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Node:
    path: Path
    raw: yaml.Node

    @property
    def origin(self) -> str:
        return f"{self.path}:{self.raw.start_mark.line + 1}"

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.raw, yaml.MappingNode)

    @property
    def is_sequence(self) -> bool:
        return isinstance(self.raw, yaml.SequenceNode)

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.origin}: {cause}")

    def text(self) -> str:
        if not isinstance(self.raw, yaml.ScalarNode):
            raise self.error(f"expected one value, not a {'mapping' if self.is_mapping else 'list'}")
        return str(self.raw.value).strip()

    def parsed(self, parse: Callable[[str], T]) -> T:
        """The text through a parser whose ValueError names the cause."""
        try:
            return parse(self.text())
        except ValueError as error:
            raise self.error(str(error)) from None

    def word(self, what: str, valid: Collection[str]) -> str:
        if self.text() not in valid:
            raise self.error(unknown(what, self.text(), valid))
        return self.text()

    def items(self) -> list["Node"]:
        """A list's members; a lone value counts as a list of one."""
        return [Node(self.path, item) for item in self.raw.value] if self.is_sequence else [self]

    def mapping(self, what: str = "key", valid: Collection[str] | None = None) -> dict[str, "Node"]:
        if not self.is_mapping:
            raise self.error("expected a mapping of `key: value` lines")
        entries: dict[str, Node] = {}
        for raw_key, raw_value in self.raw.value:
            key = Node(self.path, raw_key)
            name = key.text() if valid is None else key.word(what, valid)
            if name in entries:
                raise key.error(f"'{name}' is given twice")
            entries[name] = Node(self.path, raw_value)
        return entries


def read_documents(path: Path) -> list[Node]:
    try:
        # Given bytes, PyYAML recognises UTF-8 and UTF-16 by their byte-order marks.
        return [Node(path, raw) for raw in yaml.compose_all(path.read_bytes(), _LOADER) if raw.value]
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = f"{path}:{line}: not valid YAML: {error.problem}"
        if "alias" in f"{error.problem} {error.context}":
            cause += "; put quotes around a pattern that holds *"
        elif "character that cannot start" in str(error.problem) or "tab" in str(error.problem):
            cause += "; indent with spaces, and quote values that start with a symbol"
        elif error.context_mark and error.context_mark.line + 1 != line:
            cause += f" ({error.context} from line {error.context_mark.line + 1})"
        raise UsageError(cause) from None
    except yaml.YAMLError as error:
        cause = getattr(error, "reason", str(error))
        raise UsageError(f"{path}: cannot be read as text ({cause}); save it as UTF-8") from None
