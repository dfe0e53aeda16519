"""Decides where a new op's files go, and writes them without overwriting anything."""

import keyword
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from opcheck.core.errors import UsageError
from opcheck.spec.catalogue import Suite
from opcheck.spec.yaml_nodes import Node
from opcheck.tools.registry.detection import LoneFile, registry_of
from opcheck.tools.registry.folder import Registry
from opcheck.tools.registry.outlines import read_outlines
from opcheck.tools.scaffold.example import example_reference, example_spec
from opcheck.tools.scaffold.imported import ImportedSpec, find_op


@dataclass(frozen=True)
class NewOp:
    op: str
    spec: Path
    reference: Path
    has_reference: bool
    shadows: bool  # a bundled op has its name


def create_op(name: str, folder: Path, family: str, registry: Registry | None = None) -> NewOp:
    """`folder` is a suite as `--specs` takes it, and need not exist."""
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        raise UsageError(f"'{name}' cannot name an op: use a Python name that starts with a letter, such as my_op")
    if not re.fullmatch(r"\w[\w-]*", family):
        raise UsageError(f"--family '{family}' must be a folder's name, of letters, digits, - and _")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"--specs {folder}: not a folder")
    specs, references = _places(folder)
    entry = find_op(registry, name) if registry else None
    op = entry.name if entry else name
    bundled = {path.stem for path in Suite.bundled().files}
    new = NewOp(op, specs / family / f"{op}.yaml", references / f"{op}.py", entry is None, op in bundled)
    owners = {name: spec for spec in read_outlines(Suite(specs, ())) for name in (spec.op, *spec.aliases)}
    if op in owners:
        raise UsageError(f"{op} already exists at {owners[op].origin}; nothing was written")
    if registry and entry:
        files = {new.spec: ImportedSpec(registry, entry, {*owners, *bundled}).text()}
        _check_loads(files[new.spec], new, entry.node)
    else:
        files = {new.spec: example_spec(op), new.reference: example_reference(op)}
    write_new(files)
    return new


def _places(folder: Path) -> tuple[Path, Path]:
    """The folders for the spec and the reference. A new `specs` folder would hide specs that lie beside it."""
    if (folder / "specs").is_dir():
        return folder / "specs", folder / "reference"
    if folder.resolve().name == "specs":
        return folder, (folder.parent if folder.name == "specs" else folder / "..") / "reference"
    near = [path for pattern in ("*.y*ml", "*/*.y*ml") for path in folder.glob(pattern) if not registry_of(path)]
    holds_specs = any(read_outlines(LoneFile(path, ())) for path in near)
    return folder if holds_specs else folder / "specs", folder / "reference"


def _check_loads(text: str, new: NewOp, source: Node) -> None:
    """A spec that does not load would stop every command on its suite."""
    try:
        Suite(new.spec.parent, ()).parse(Node(new.spec, next(yaml.compose_all(text, yaml.BaseLoader))).items()[0])
    except (UsageError, yaml.YAMLError) as error:
        cause = re.sub(rf"^{re.escape(str(new.spec))}:\d+: ", "", str(error))
        raise source.error(f"{new.op} cannot be a spec: {cause}") from None


def write_new(files: dict[Path, str]) -> None:
    for path in files:
        if path.exists() or path.is_symlink():
            raise UsageError(f"{path} already exists; nothing was written")
    written = []
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                written.append(path)
                file.write(text)
    except OSError as error:
        for path in written:
            path.unlink()
        raise UsageError(f"{error.filename or path}: cannot be written: {error.strerror}") from None
