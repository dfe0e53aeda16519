"""`like:`, by which a spec takes the keys that it lacks from a template. docs/specs.md gives the rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from opcheck.core.errors import UsageError, unknown
from opcheck.spec.yaml_nodes import Node, read_documents


def is_template(entry: Node) -> bool:
    return entry.is_mapping and any(key.value == "template" for key, _ in entry.raw.value)


class Templates:
    """Those that some files define, and behind them the bundled ones."""

    def __init__(self, files: Iterable[Path], bundled: "Templates | None" = None, more: Iterable[Path] = ()) -> None:
        """The files in `more` are read only when a template is not among the others."""
        self._bundled, self._unread = bundled, list(more)
        self._entries: dict[str, list[Node]] = {}
        self._unreadable: UsageError | None = None  # a broken file matters only if a template is missing
        self._read(files)

    def _read(self, files: Iterable[Path]) -> None:
        for path in files:
            try:
                entries = (entry for document in read_documents(path) for entry in document.items())
                for entry in filter(is_template, entries):
                    self._entries.setdefault(entry.mapping()["template"].text(), []).append(entry)
            except UsageError as error:
                self._unreadable = self._unreadable or error

    def _defines(self, name: str) -> bool:
        while name not in self._entries and self._unread:
            self._read([self._unread.pop()])
        return name in self._entries

    def ancestors(self, entry: Node, heirs: tuple[Node, ...] = ()) -> list[Node]:
        """The template that an entry is like, the one that this is like, and so on."""
        if (like := entry.mapping().get("like")) is None:
            return []
        name, heirs = like.text(), (*heirs, entry)
        if not self._defines(name):
            if self._bundled and self._bundled._defines(name):
                return self._bundled.ancestors(entry)
            names = [*self._entries, *(self._bundled._entries if self._bundled else ())]
            raise self._unreadable or like.error(unknown("template", name, names))
        template, *others = self._entries[name]
        if others:
            raise others[0].error(f"the template '{name}' is defined already at {template.origin}")
        if template in heirs:
            circle = [one.mapping()["template"].text() for one in (*heirs[heirs.index(template) :], template)]
            raise like.error(f"these templates are like each other in a circle: {' -> '.join(circle)}")
        return [template, *self.ancestors(template, heirs)]

    def expanded(self, entry: Node, family: str) -> "Expanded":
        """The entry with all that it inherits."""
        keys, ancestors = entry.mapping(), self.ancestors(entry)
        if "op" not in keys:
            raise entry.error("the spec lacks `op`")
        words = {"<op>": keys["op"].text(), "<family>": family}
        pairs: dict[str, tuple[Node, Node]] = {}
        origins = {}
        for template in reversed(ancestors):
            name = template.mapping()["template"].text()
            is_bundled = self._bundled is not None and template not in self._entries.get(name, ())
            pairs = _merged(pairs, _Inherited(template.path, template.raw, words, keys["like"], is_bundled))
            del pairs["template"]
            origins[name] = template.origin
        return Expanded(entry.path, entry.raw, _merged(pairs, entry), dict(reversed(origins.items())))


@dataclass(frozen=True)
class _Inherited(Node):
    """A part of a template, as one spec reads it."""

    words: Mapping[str, str]  # what the placeholders stand for
    like: Node  # the spec's
    is_bundled: bool

    def child(self, raw: yaml.Node) -> Node:
        return _Inherited(self.path, raw, self.words, self.like, self.is_bundled)

    def text(self) -> str:
        text = super().text()
        for placeholder, word in self.words.items():
            text = text.replace(placeholder, word)
        return text

    def error(self, cause: str) -> UsageError:
        """It starts with the line that the user can change."""
        if self.is_bundled:
            return self.like.error(f"{cause} (in `{self._line_text()}`, inherited from {self.origin})")
        return super().error(f"{cause} ({self.words['<op>']} inherits this at {self.like.origin})")

    def _line_text(self) -> str:
        return self.path.read_text(encoding="utf-8").splitlines()[self.line - 1].strip()


@dataclass(frozen=True)
class Expanded(Node):
    """A mapping whose keys come from several files."""

    by_key: Mapping[str, tuple[Node, Node]]
    templates: Mapping[str, str]  # where each is defined, the nearest first

    def pairs(self) -> list[tuple[Node, Node]]:
        return list(self.by_key.values())


def _by_key(mapping: Node) -> dict[str, tuple[Node, Node]]:
    return dict(zip(mapping.mapping(), mapping.pairs(), strict=True))


def _merged(inherited: Mapping[str, tuple[Node, Node]], own: Node) -> dict[str, tuple[Node, Node]]:
    pairs = dict(inherited)
    for name, (key, value) in _by_key(own).items():
        if value.is_null:
            if not pairs.pop(name, None):
                raise key.error(f"`null` drops an inherited key: {unknown('inherited key', name, inherited)}")
        elif value.is_mapping and name in pairs and pairs[name][1].is_mapping:
            pairs[name] = key, Expanded(value.path, value.raw, _merged(_by_key(pairs[name][1]), value), {})
        else:
            pairs[name] = key, value
    return pairs
