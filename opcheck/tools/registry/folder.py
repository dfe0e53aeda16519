"""A whole folder of Paddle's op YAML, with its names resolved for each view. Nothing in it is executed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opcheck.core.errors import UsageError, nearest
from opcheck.spec.yaml_nodes import Node, read_documents
from opcheck.tools.registry.compat import Compat, read_compat
from opcheck.tools.registry.entries import Entry, read_entry
from opcheck.tools.registry.flaws import Flaw, Flaws, name_under
from opcheck.tools.registry.layout import DENSE_VIEWS, EAGER, FILES, PIR, Role, has_pir, known_files
from opcheck.tools.registry.versions import History, read_versions

_EXTRAS_KEYS = ("op", "extra_args", "data_format_tensors", "dynamic_fallback", "traits")


@dataclass(frozen=True)
class Mention:
    """An op's name in a file that only lists ops."""

    name: str
    node: Node


class Registry:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise UsageError(f"{folder}: no such folder")
        self.folder = folder
        self.files = known_files(folder)
        if not self.files:
            raise UsageError(f"{folder}: it holds none of Paddle's op files, such as ops.yaml")
        self.has_pir = has_pir(folder)
        self.flaws = Flaws()
        self.is_whole = True  # else names may be defined in what could not be read
        self.entries: dict[str, list[Entry]] = {}  # by file
        self.mentions: dict[str, list[Mention]] = {}  # by file
        self.compat: dict[str, Compat] = {}
        self.versions: dict[str, History] = {}
        self.views: dict[str, dict[str, Entry]] = {}  # forward and backward ops by name
        self._views_of: dict[Entry, list[str]] = {}
        for name in self.files:
            self._read(name)
        for name, entries in self.entries.items():
            self._add_to_views(entries, FILES[name])
        self._note_unknown_files()

    def _read(self, name: str) -> None:
        holds, flaws = FILES[name].holds, self.flaws
        try:
            nodes = [node for document in read_documents(self.folder / name) for node in document.items()]
        except UsageError as error:
            flaws.append(Flaw.of_error(error, "yaml", None, self.folder / name))
            self.is_whole = False
            return
        if not nodes and holds in ("ops", "backward"):
            flaws.append(Flaw("schema", None, self.folder / name, 1, "the file holds no entry", "warn"))
        if holds == "compat":
            self.compat = read_compat(nodes, flaws)
        elif holds == "versions":
            self.versions = read_versions(nodes, flaws)
        elif holds in ("ops", "backward"):
            self.entries[name] = [entry for node in nodes if (entry := read_entry(node, holds == "backward", flaws))]
        else:
            mentions = self.mentions[name] = []
            for node in nodes:
                with flaws.catching("schema", None, node):
                    if holds == "extras" and (op := name_under(node, "op")):
                        flaws.keys(node, op, _EXTRAS_KEYS)
                        mentions.append(Mention(op, node))
                    else:
                        mentions.append(Mention(node.text(), node))

    def _add_to_views(self, entries: list[Entry], role: Role) -> None:
        is_shared = len(role.views) > 1 and not role.fused
        excluded = {
            (view, mention.name)
            for name, mentions in self.mentions.items()
            for view in FILES[name].views
            for mention in mentions
        }
        for entry in entries:
            is_eager = not role.fused or entry.text("support_dygraph_mode").lower() == "true"
            views = self._views_of[entry] = [
                view
                for view in role.views
                if (view != PIR or self.has_pir)
                and (view != EAGER or is_eager)
                and not (is_shared and (view, entry.name) in excluded)
            ]
            rivals: dict[Entry, list[str]] = {}
            for view in views:
                earlier = self.views.setdefault(view, {}).get(entry.name)
                if earlier and (earlier.node.path == entry.node.path or not role.overrides):
                    rivals.setdefault(earlier, []).append(view)
                self.views[view][entry.name] = entry
            for earlier, shared in rivals.items():
                message = f"it is also defined at {self.place(earlier.node)}, for the same view ({', '.join(shared)})"
                # An entry that invokes another op defines no op of its own, so two files can each have one.
                only_invoke = "invoke" in entry.keys and "invoke" in earlier.keys
                grade = "warn" if only_invoke and earlier.node.path != entry.node.path else None
                self.flaws.append(Flaw.at(entry.node, "duplicate-op", entry.name, message, grade))

    def _note_unknown_files(self) -> None:
        for path in sorted(self.folder.rglob("*.y*ml")):
            name = path.relative_to(self.folder).as_posix()
            if name not in FILES and not any(part.startswith(".") for part in name.split("/")):
                meant = nearest(name, set(FILES) - set(self.files), 0.9)
                message = "the file is not known, and is passed over" + (f"; did you mean '{meant}'?" if meant else "")
                self.flaws.append(Flaw("unknown-file", None, path, 1, message))

    def place(self, node: Node) -> str:
        return f"{node.path.relative_to(self.folder).as_posix()}:{node.line}"

    @property
    def all_entries(self) -> list[Entry]:
        return [entry for entries in self.entries.values() for entry in entries]

    def views_of(self, entry: Entry) -> list[str]:
        return self._views_of[entry]

    def definitions(self, name: str, views: Iterable[str] = DENSE_VIEWS) -> list[Entry]:
        """The distinct entries that a name stands for in these views."""
        found = (self.views.get(view, {}).get(name) for view in views)
        return list(dict.fromkeys(entry for entry in found if entry))

    def resolve(self, name: str, user: Entry) -> list[Entry]:
        """What a name in an entry stands for: in the entry's own views or, failing that, in another dense one."""
        views = self.views_of(user)
        return self.definitions(name, views) or self.definitions(name, DENSE_VIEWS if views[0] in DENSE_VIEWS else ())

    def forward_names(self, views: Iterable[str] = DENSE_VIEWS) -> list[str]:
        entries = (entry for view in views for entry in self.views.get(view, {}).values())
        return sorted({entry.name for entry in entries if not entry.is_backward})

    def spellings(self, name: str, views: Iterable[str] = DENSE_VIEWS) -> list[Entry]:
        """An op that only works in place ends in an underscore, which other files may leave out or add."""
        bare = name.rstrip("_")
        spellings = dict.fromkeys((name, bare, f"{bare}_"))
        return [entry for spelling in spellings for entry in self.definitions(spelling, views)]

    def compat_of(self, name: str) -> Compat | None:
        """Of an op, or of the op whose backward this is."""
        return self.compat.get(name) or self.compat.get(name.rstrip("_")) or self._compat_by_backward.get(name)

    @cached_property
    def _compat_by_backward(self) -> dict[str, Compat]:
        return {name: compat for compat in self.compat.values() for name in compat.backwards}

    def renamed(self, old_name: str) -> list[str]:
        """The current names of the ops that had this name."""
        return [compat.name for compat in self.compat.values() if compat.old_name == old_name != compat.name]

    def history(self, name: str) -> History | None:
        """An op's checkpoints, under its name or under an old name that no op has now."""
        compat = self.compat_of(name)
        old_names = [compat.old_name] if compat and compat.old_name and not self.definitions(compat.old_name) else []
        return next(filter(None, map(self.versions.get, (name, name.rstrip("_"), *old_names))), None)
