"""YAML read as nodes that know their lines. Every scalar stays text, so `1e-5` and `no` are not guessed at."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml

from opcheck.core.errors import UsageError, unknown

T = TypeVar("T")

# Paddle's largest file has under 200 kB, 15,000 values and 6 levels.
MOST_BYTES = 8 * 2**20
MOST_LEVELS = 64
MOST_VALUES = 1_000_000  # in one document, with its aliases written out
_TOO_DEEP = f"lists and mappings are nested more than {MOST_LEVELS} deep"
_BaseLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Node:
    path: Path
    raw: yaml.Node

    @property
    def line(self) -> int:
        return int(self.raw.start_mark.line) + 1

    @property
    def origin(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def is_null(self) -> bool:
        return _is_plain(self.raw, "", "~", "null", "Null", "NULL")

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.raw, yaml.MappingNode)

    @property
    def is_sequence(self) -> bool:
        return isinstance(self.raw, yaml.SequenceNode)

    def child(self, raw: yaml.Node) -> "Node":
        return Node(self.path, raw)

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.origin}: {cause}")

    def text(self) -> str:
        if not isinstance(self.raw, yaml.ScalarNode):
            raise self.error(f"expected one value, not a {'mapping' if self.is_mapping else 'list'}")
        return str(self.raw.value).strip()

    def with_text(self, text: str) -> "Node":
        """A part of this value, which errors place on the same line."""
        return self.child(yaml.ScalarNode("?", text, self.raw.start_mark))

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
        return [self.child(item) for item in self.raw.value] if self.is_sequence else [self]

    def pairs(self) -> list[tuple["Node", "Node"]]:
        """Keys and values, repeated keys included. What `<<` merges in comes first, unless it is overridden."""
        if not self.is_mapping:
            raise self.error("expected a mapping of `key: value` lines")
        own, sources = [], []
        for raw_key, raw_value in self.raw.value:
            if raw_key.value == "<<" and _is_plain(raw_key, "<<"):
                sources += self.child(raw_value).items()
            elif _is_plain(raw_key, raw_key.value) and raw_key.value.count(")") > raw_key.value.count("("):
                cause = f"a comma has cut `{raw_key.value}` off an expression; inside {{ }}, put quotes around it"
                raise self.child(raw_key).error(cause)
            else:
                own.append((self.child(raw_key), self.child(raw_value)))
        merged: list[tuple[Node, Node]] = []
        for source in sources:
            if not source.is_mapping:
                raise source.error("`<<` merges a mapping or a list of them, as in `<<: *base`")
            taken = {key.text() for key, _ in own + merged}
            merged += [(key, value) for key, value in source.pairs() if key.text() not in taken]
        return merged + own

    def mapping(self, what: str = "key", valid: Collection[str] | None = None) -> dict[str, "Node"]:
        entries: dict[str, Node] = {}
        for key, value in self.pairs():
            name = key.text() if valid is None else key.word(what, valid)
            if name in entries:
                raise key.error(f"'{name}' is given twice")
            entries[name] = value
        return entries


def _is_plain(raw: yaml.Node, *texts: str) -> bool:
    return isinstance(raw, yaml.ScalarNode) and not raw.style and raw.value in texts


class _Loader(_BaseLoader):  # type: ignore[misc]
    """Counts levels through the resolver's hooks: the C composer recurses, and would overflow the stack."""

    levels = 0

    def descend_resolver(self, parent: yaml.Node, index: object) -> None:
        self.levels += 1
        if self.levels > MOST_LEVELS:
            raise _OverLimit(parent, _TOO_DEEP)

    def ascend_resolver(self) -> None:
        self.levels -= 1

    def resolve(self, kind: object, value: object, implicit: object) -> str:
        return "?"  # no tag is ever read, and guessing them is a third of the time


class _OverLimit(Exception):
    def __init__(self, raw: yaml.Node, cause: str) -> None:
        self.raw, self.cause = raw, cause


def _measure(raw: yaml.Node, measured: dict[int, tuple[int, int] | None]) -> tuple[int, int]:
    """The values and levels that a node has with its aliases written out."""
    if isinstance(raw, yaml.ScalarNode):
        return 1, 1
    if id(raw) in measured:
        if (known := measured[id(raw)]) is None:
            raise _OverLimit(raw, "an alias refers to the list or mapping that holds it")
        return known
    measured[id(raw)] = None
    children = raw.value if isinstance(raw, yaml.SequenceNode) else [part for pair in raw.value for part in pair]
    sizes = [_measure(child, measured) for child in children]
    values, levels = 1 + sum(size[0] for size in sizes), 1 + max((size[1] for size in sizes), default=0)
    if values > MOST_VALUES:
        raise _OverLimit(raw, f"aliases expand to more than {MOST_VALUES:,} values")
    if levels > MOST_LEVELS:
        raise _OverLimit(raw, _TOO_DEEP)
    measured[id(raw)] = values, levels
    return values, levels


def _may_be_an_expression(data: bytes, error: yaml.MarkedYAMLError) -> bool:
    """Whether the parser stopped in the middle of a line, as it does at `[x[0]]`, `[1] + x` and `x[1: 2]`."""
    mark = error.problem_mark
    line = next(iter(data.splitlines()[mark.line :]), b"") if mark else b""
    is_in_this_line = mark is not None and bool(line[: mark.column].strip(b" -")) and any(c in line for c in b"[\"'")
    return is_in_this_line and ("did not find expected" in str(error.problem) or "mapping values" in str(error.problem))


def read_documents(path: Path) -> list[Node]:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise UsageError(f"{path}: larger than {MOST_BYTES // 2**20} MiB, the limit for a YAML file; split it")
        # Given bytes, PyYAML recognises UTF-8 and UTF-16 by their byte-order marks.
        documents = [raw for raw in yaml.compose_all(data, _Loader) if raw.value]
        if b"&" in data:  # without an anchor there can be no alias
            for raw in documents:
                _measure(raw, {})
        return [Node(path, raw) for raw in documents]
    except _OverLimit as error:
        raise Node(path, error.raw).error(error.cause) from None
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = f"{path}:{line}: not valid YAML: {error.problem}"
        if "alias" in f"{error.problem} {error.context}":
            cause += "; put quotes around a pattern that holds *"
        elif "character that cannot start" in str(error.problem) or "tab" in str(error.problem):
            cause += "; indent with spaces, and quote values that start with a symbol"
        elif error.problem_mark and _may_be_an_expression(data, error):
            cause += "; put quotes around an expression that holds a bracket, a colon or quoted text"
        elif error.context_mark and error.context_mark.line + 1 != line:
            cause += f" ({error.context} from line {error.context_mark.line + 1})"
        raise UsageError(cause) from None
    except yaml.YAMLError as error:
        cause = getattr(error, "reason", str(error))
        raise UsageError(f"{path}: cannot be read as text ({cause}); save it as UTF-8") from None
