"""Finds specs: the bundled suite and the user's, whose specs shadow bundled ones of the same name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from opcheck.core.errors import UsageError, unknown
from opcheck.spec.calls import checked, inherited
from opcheck.spec.function_names import find_function, package_folder
from opcheck.spec.model import Spec
from opcheck.spec.parse import parse_spec
from opcheck.spec.templates import Expanded, Templates
from opcheck.spec.yaml_nodes import Node, read_documents


@dataclass(frozen=True)
class Suite:
    """A folder of specs, and the folders in which their references are looked for."""

    folder: Path
    reference_folders: tuple[Path, ...]

    @staticmethod
    def bundled() -> "Suite":
        return _BundledSuite(package_folder("opcheck.specs"), (package_folder("opcheck.reference"),))

    @staticmethod
    def of_user(folder: Path) -> "Suite":
        if not folder.is_dir():
            raise UsageError(f"--specs {folder}: no such folder")
        beside = (folder / "reference", folder, folder.resolve().parent / "reference")
        specs = folder / "specs" if (folder / "specs").is_dir() else folder
        suite = Suite(specs, (*beside, *Suite.bundled().reference_folders))
        if not suite.files:
            raise UsageError(f"--specs {folder}: it holds no .yaml file")
        return suite

    @cached_property
    def files(self) -> list[Path]:
        return sorted(
            path
            for path in self.folder.rglob("*")
            if path.suffix.lower() in (".yaml", ".yml")
            and not any(part.startswith(".") for part in path.relative_to(self.folder).parts)
        )

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.files, Suite.bundled().templates)

    def entries(self, path: Path) -> list[Node]:
        if not (entries := [entry for document in read_documents(path) for entry in document.items()]):
            raise UsageError(f"{path}:1: the file holds no spec")
        return entries

    def expanded(self, entry: Node) -> Node:
        """An op's entry with the keys that it inherits."""
        return self.templates.expanded(entry, _family(entry)) if "like" in entry.mapping() else entry

    def parse(self, entry: Node) -> Spec:
        whole, folders = self.expanded(entry), self.reference_folders
        spec = parse_spec(
            whole, _family(entry), lambda node: find_function(node, (entry.path.parent, node.path.parent, *folders))
        )
        if spec.calls.texts and not isinstance(self, _BundledSuite):
            spec = replace(spec, calls=checked(spec.calls))
        return replace(spec, templates=whole.templates) if isinstance(whole, Expanded) else spec

    def read(self, path: Path) -> list[Spec]:
        return [self.parse(one) for one in self.entries(path) if not {"backward_op", "template"} & one.mapping().keys()]


class _BundledSuite(Suite):
    """Each op has a file of its own name, and the templates stand apart, so an op loads without the others."""

    @cached_property
    def files(self) -> list[Path]:
        return sorted(self.folder.glob("*/*.yaml"))

    @cached_property
    def templates(self) -> Templates:
        return Templates([self.folder / "templates.yaml"], more=sorted(self.folder.glob("*.templates.yaml")))


def _family(entry: Node) -> str:
    return entry.path.absolute().parent.name


class Catalogue:
    def __init__(self, user_folders: Sequence[Path] = ()) -> None:
        self._bundled = Suite.bundled()
        self._user: dict[str, Spec] = {}
        for suite in map(Suite.of_user, user_folders):
            self._user |= _by_name(spec for path in suite.files for spec in suite.read(path))

    @cached_property
    def specs(self) -> dict[str, Spec]:
        """Every spec by its op's name, ordered by family and name."""
        bundled = _by_name(spec for path in self._bundled.files for spec in self._bundled.read(path))
        user = {op: _shadowing(spec, bundled.get(op)) for op, spec in self._user.items()}
        return dict(sorted((bundled | user).items(), key=lambda item: (item[1].family, item[0])))

    def find(self, name: str) -> Spec | None:
        """The spec with this name or alias."""
        bundled = next((self._bundled.read(path)[0] for path in self._bundled.files if path.stem == name), None)
        if name in self._user:
            return _shadowing(self._user[name], bundled)
        # A user's alias wins, so that a release which adds an op of that name does not change what it means.
        own = next((spec for spec in self._user.values() if name in spec.compatibility.aliases), None)
        return (
            own or bundled or next((spec for spec in self.specs.values() if name in spec.compatibility.aliases), None)
        )

    def get(self, name: str) -> Spec:
        if spec := self.find(name):
            return spec
        raise UsageError(self._unknown(name, ()))

    def select(self, pattern: str) -> list[Spec]:
        """The specs that a name, an alias, a glob or a family stands for."""
        if spec := self.find(pattern):
            return [spec]
        specs = self.specs.values()
        if matches := [spec for spec in specs if spec.family == pattern or fnmatchcase(spec.op, pattern)]:
            return matches
        if any(character in pattern for character in "*?["):
            raise UsageError(f"no op matches '{pattern}'; `opcheck list` shows them all")
        raise UsageError(self._unknown(pattern, {spec.family for spec in specs}))

    def _unknown(self, name: str, families: Iterable[str]) -> str:
        names = [word for spec in self.specs.values() for word in spec.names]
        message = unknown("op", name, [*names, *families])
        return message if message.endswith("?") else f"{message}; `opcheck list` shows them all"


def _shadowing(spec: Spec, bundled: Spec | None) -> Spec:
    """A user's spec keeps the bundled op's aliases and calls. Else its kernels would silently go unchecked."""
    if bundled is None:
        return spec
    aliases = spec.compatibility.aliases or bundled.compatibility.aliases
    calls = spec.calls if spec.calls.texts else inherited(bundled.calls, spec.prototype)
    return replace(spec, compatibility=replace(spec.compatibility, aliases=aliases), calls=calls)


def _by_name(specs: Iterable[Spec]) -> dict[str, Spec]:
    owners: dict[str, Spec] = {}
    for spec in specs:
        for name in spec.names:
            if owners.setdefault(name, spec) is not spec:
                raise UsageError(f"{spec.origin}: the name '{name}' is taken at {owners[name].origin}")
    return {spec.op: spec for spec in owners.values()}
