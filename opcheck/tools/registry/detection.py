"""Tells a registry from a suite of specs, whose files may have the same names."""

from pathlib import Path

from opcheck.core.errors import UsageError
from opcheck.spec.catalogue import Suite
from opcheck.spec.parse import OPTIONAL_KEYS
from opcheck.spec.yaml_nodes import read_documents
from opcheck.tools.registry.entries import KEYS
from opcheck.tools.registry.flaws import name_under
from opcheck.tools.registry.layout import SUBFOLDERS, known_files

_AMBIGUOUS = ("ops.yaml", "backward.yaml")
_OF_SPECS_ONLY = set(OPTIONAL_KEYS) - set(KEYS)


class LoneFile(Suite):
    """A suite of a single file, whose path is in `folder`."""

    @property
    def files(self) -> list[Path]:
        return [self.folder]


def registry_of(path: Path) -> Path | None:
    """The registry folder that a path is, or lies in."""
    folder = path if path.is_dir() else path.parent
    if folder.resolve().name in SUBFOLDERS:
        above = folder.parent if folder.name in SUBFOLDERS else folder / ".."
        if _is_registry(above):
            return above
    return folder if _is_registry(folder) else None


def _is_registry(folder: Path) -> bool:
    files = known_files(folder)
    if not files or not set(files) <= set(_AMBIGUOUS):
        return bool(files)
    return not any(map(_has_keys_of_specs, folder.glob("*.y*ml")))


def _has_keys_of_specs(path: Path) -> bool:
    try:
        nodes = [node for document in read_documents(path) for node in document.items()]
        return any(key.text() in _OF_SPECS_ONLY for node in nodes if name_under(node, "op") for key, _ in node.pairs())
    except UsageError:
        return False
