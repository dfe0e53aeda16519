"""Finds specs: the bundled suite and the user's, whose specs shadow bundled ones of the same name."""

import importlib.util
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path

from opcheck.errors import UsageError, unknown
from opcheck.source_files import defined_names
from opcheck.spec.model import Function, Spec
from opcheck.spec.parse import parse_spec
from opcheck.spec.yaml_nodes import Node, read_documents


def _package_folder(name: str) -> Path:
    found = importlib.util.find_spec(name)
    assert found is not None
    assert found.origin is not None
    return Path(found.origin).parent


@dataclass(frozen=True)
class Suite:
    """A folder of specs, and the folders in which their references are looked for."""

    folder: Path
    reference_folders: tuple[Path, ...]

    @staticmethod
    def bundled() -> "Suite":
        return Suite(_package_folder("opcheck.specs"), (_package_folder("opcheck.reference"),))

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

    def entries(self, path: Path) -> list[Node]:
        if not (entries := [entry for document in read_documents(path) for entry in document.items()]):
            raise UsageError(f"{path}:1: the file holds no spec")
        return entries

    def parse(self, entry: Node) -> Spec:
        return parse_spec(entry, entry.path.absolute().parent.name, self._find_function)

    def read(self, path: Path) -> list[Spec]:
        return [self.parse(entry) for entry in self.entries(path) if "backward_op" not in entry.mapping()]

    def _find_function(self, node: Node) -> Function:
        module, _, name = node.text().rpartition(".")
        if not module:
            raise node.error(f"write '{name}' as module.function")
        folders = (node.path.parent, *self.reference_folders)
        paths = [folder.joinpath(*module.split(".")).with_suffix(".py") for folder in folders]
        if not (existing := [path for path in paths if path.is_file()]):
            stems = [path.stem for folder in folders for path in folder.glob("[!_]*.py")]
            raise node.error(unknown("reference module", module, stems))
        for path in existing:
            if name in _names_in(path, path.stat().st_mtime_ns):
                return Function(str(path.resolve()), name, node.text())
        public = [other for other in defined_names(existing[0]) if not other.startswith("_")]
        raise node.error(f"in {existing[0]}: {unknown('function', name, public)}")


@cache
def _names_in(path: Path, modified: int) -> list[str]:
    return defined_names(path)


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
        # A bundled spec's file is named after its op, which spares reading the whole catalogue.
        bundled = next((self._bundled.read(path)[0] for path in self._bundled.files if path.stem == name), None)
        if name in self._user:
            return _shadowing(self._user[name], bundled)
        # A user's alias may be the name of an op that the catalogue has gained since.
        own = next((spec for spec in self._user.values() if name in spec.aliases), None)
        return own or bundled or next((spec for spec in self.specs.values() if name in spec.aliases), None)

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
        names = [word for spec in self.specs.values() for word in (spec.op, *spec.aliases)]
        message = unknown("op", name, [*names, *families])
        return message if message.endswith("?") else f"{message}; `opcheck list` shows them all"


def _shadowing(spec: Spec, bundled: Spec | None) -> Spec:
    """It keeps the old names, or a kernel file that uses one would silently lose its op."""
    return replace(spec, aliases=spec.aliases or bundled.aliases) if bundled else spec


def _by_name(specs: Iterable[Spec]) -> dict[str, Spec]:
    owners: dict[str, Spec] = {}
    for spec in specs:
        for name in (spec.op, *spec.aliases):
            if owners.setdefault(name, spec) is not spec:
                raise UsageError(f"{spec.origin}: the name '{name}' is taken at {owners[name].origin}")
    return {spec.op: spec for spec in owners.values()}
