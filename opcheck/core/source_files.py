"""Python files that users write: kernel files and references."""

import importlib.machinery
import importlib.util
import re
import symtable
import sys
import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from opcheck.core.errors import UsageError


def defined_names(path: Path) -> list[str]:
    """The names that a file defines or assigns at its top level, without running it."""
    return [symbol.get_name() for symbol in _symbols(path).get_symbols() if symbol.is_assigned()]


def _symbols(path: Path) -> symtable.SymbolTable:
    try:
        return symtable.symtable(importlib.util.decode_source(path.read_bytes()), str(path), "exec")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except SyntaxError as error:
        raise UsageError(f"{path}:{error.lineno or 1}: {error.msg}") from None
    except ValueError as error:
        raise UsageError(f"{path}: cannot be read as Python source ({error}); save it as UTF-8") from None


def names_used_by_others(path: Path) -> set[str]:
    """The global names that a file's functions and classes read, each apart from its own."""

    def read_in(table: symtable.SymbolTable) -> set[str]:
        own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced()}
        return own.union(*map(read_in, table.get_children()))

    return {name for child in _symbols(path).get_children() for name in read_in(child) if name != child.get_name()}


class _SourceOnly(importlib.machinery.SourceFileLoader):
    """Cached bytecode is trusted on size and whole seconds, so a quick edit could be checked as it was before."""

    def path_stats(self, path: str) -> dict[str, float]:
        raise OSError


def module_name(path: Path) -> str:
    return f"_opcheck_{zlib.crc32(bytes(path.absolute())):08x}"


def load_module(path: Path) -> ModuleType:
    """Runs a file as a module that can import its neighbours."""
    path = path.absolute()
    name = module_name(path)
    if name in sys.modules:
        return sys.modules[name]
    loader = _SourceOnly(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Last on the path: a neighbour called `random.py` must not replace the standard library's.
    sys.path.append(str(path.parent))
    try:
        loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def where_raised(error: BaseException, path: Path) -> str:
    """`file:line` of the innermost frame that lies in the file, or just the file."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path.absolute())]
    return f"{path}:{lines[-1]}" if lines else str(path)


@contextmanager
def importing(path: Path) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        where = where_raised(error, path)
        raise UsageError(f"{where}: the file cannot be imported: {type(error).__name__}: {error}") from None


def read_members(path: Path) -> dict[str, Any]:
    """What a file defines or assigns, and not what it imports."""
    own_names = defined_names(path)
    with importing(path):
        members = vars(load_module(path))
    return {name: members[name] for name in own_names if name in members}


def imports(path: Path, package: str) -> bool:
    """Whether the file itself imports the package, without running it."""
    return bool(re.search(rb"(?m)^(import|from) " + package.encode() + rb"\b", path.read_bytes()))
