"""What is wrong with a file, gathered so that one mistake does not hide the next."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from opcheck.core.errors import UsageError, nearest
from opcheck.spec.yaml_nodes import Node


@dataclass(frozen=True)
class Flaw:
    rule: str
    op: str | None
    path: Path
    line: int
    message: str
    grade: str | None = None  # given only if it is milder than the rule's grade

    @staticmethod
    def at(node: Node, rule: str, op: str | None, message: str, grade: str | None = None) -> "Flaw":
        return Flaw(rule, op, node.path, node.line, message, grade)

    @staticmethod
    def of_error(error: object, rule: str, op: str | None, path: Path, line: int = 1) -> "Flaw":
        """If the error's text starts with `path:line`, that line is used."""
        match = re.match(rf"{re.escape(str(path))}(?::(\d+))?: ", str(error))
        if not match:
            return Flaw(rule, op, path, line, str(error))
        return Flaw(rule, op, path, int(match[1] or line), str(error)[match.end() :])


class Flaws(list[Flaw]):
    @contextmanager
    def catching(self, rule: str, op: str | None, node: Node) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            self.append(Flaw.of_error(error, rule, op, node.path, node.line))

    def keys(self, node: Node, op: str | None, known: Collection[str] | None = None) -> dict[str, Node]:
        """A mapping as PyYAML gives it to Paddle's generators: of a repeated key, the last value counts."""
        values: dict[str, Node] = {}
        pairs = [] if node.is_null else node.pairs()
        for key, value in pairs:
            name = key.text()
            if name in values:
                self.append(_repeated(key, op, values[name], value))
            if known is None or name in known:
                values[name] = value
            elif (meant := nearest(name, known, 0.8)) and all(other.text() != meant for other, _ in pairs):
                self.append(Flaw.at(key, "misspelt-key", op, f"unknown key '{name}'; did you mean '{meant}'?"))
            else:
                self.append(Flaw.at(key, "unknown-key", op, f"the key '{name}' is not known, and is ignored"))
        return values


def _repeated(key: Node, op: str | None, first: Node, second: Node) -> Flaw:
    if _content(first) == _content(second):
        return Flaw.at(key, "duplicate-key", op, f"'{key.text()}' repeats line {first.line}", "warn")
    message = f"'{key.text()}' is given twice, and the value at line {first.line} is silently dropped"
    return Flaw.at(key, "duplicate-key", op, message)


def _content(node: Node) -> object:
    if node.is_mapping:
        return {key.text(): _content(value) for key, value in node.pairs()}
    return [_content(item) for item in node.items()] if node.is_sequence else "".join(node.text().split())


def name_under(node: Node, *keys: str) -> str | None:
    """The name that an entry gives itself, however broken the rest of it is."""
    try:
        return next((value.text() for key, value in node.pairs() if key.text() in keys), None) or None
    except UsageError:
        return None
