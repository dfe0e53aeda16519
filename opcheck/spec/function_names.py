"""Finds the Python functions that a spec names, without running their files."""

import ast
import importlib.util
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from opcheck.core.errors import unknown
from opcheck.core.source_files import defined_names
from opcheck.spec.records import Function
from opcheck.spec.yaml_nodes import Node


def package_folder(name: str) -> Path:
    found = importlib.util.find_spec(name)
    assert found is not None
    assert found.origin is not None
    return Path(found.origin).parent


def find_function(node: Node, folders: Sequence[Path]) -> Function:
    module, _, name = node.text().rpartition(".")
    if not module:
        raise node.error(f"write '{name}' as module.function")
    paths = [folder.joinpath(*module.split(".")).with_suffix(".py") for folder in folders]
    existing = [path for path in paths if path.is_file()]
    for path in existing:
        if name in _names_in(path, path.stat().st_mtime_ns):
            return Function(str(path.resolve()), name, node.text())
    # The bundled `precise` module once had a wrapper for each of mpmath's functions, and users' specs name those.
    if module in ("mpmath", "precise"):
        existing.append(package_folder("mpmath") / "__init__.py")
        if name in _names_in(existing[-1], 0):
            return Function(str((package_folder("opcheck.reference") / "from_mpmath.py").resolve()), name, node.text())
    if not existing:
        stems = [path.stem for folder in folders for path in folder.glob("[!_]*.py")]
        raise node.error(unknown("reference module", module, [*stems, "mpmath"]))
    public = [other for other in defined_names(existing[0]) if not other.startswith("_")]
    raise node.error(f"in {existing[0]}: {unknown('function', name, public)}")


def parameters(function: Function) -> dict[str, bool] | None:
    """For each parameter, whether it has a default. None unless a `def` statement makes the function."""
    path = Path(function.path)
    if (given := _definitions(path, path.stat().st_mtime_ns).get(function.name)) is None:
        return None
    defaults = [*[None] * (len(given.args) - len(given.defaults)), *given.defaults, *given.kw_defaults]
    named = [*given.args, *given.kwonlyargs]
    return {one.arg: default is not None for one, default in zip(named, defaults[-len(named) :], strict=False)}


def takes_any_keyword(function: Function) -> bool:
    """Whether a function that a `def` statement makes has a `**` parameter."""
    path = Path(function.path)
    return _definitions(path, path.stat().st_mtime_ns)[function.name].kwarg is not None


@cache
def _names_in(path: Path, modified: int) -> list[str]:
    return defined_names(path)


@cache
def _definitions(path: Path, modified: int) -> dict[str, ast.arguments]:
    return {one.name: one.args for one in ast.parse(path.read_bytes()).body if isinstance(one, ast.FunctionDef)}
