"""Python files that users write: kernel files and references."""

import importlib.machinery
import importlib.util
import symtable
import sys
import traceback
import zlib
from pathlib import Path
from types import ModuleType

from opcheck.errors import UsageError


def defined_names(path: Path) -> list[str]:
    """The names that a file defines or assigns at its top level, without running it."""
    try:
        table = symtable.symtable(importlib.util.decode_source(path.read_bytes()), str(path), "exec")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except SyntaxError as error:
        raise UsageError(f"{path}:{error.lineno or 1}: {error.msg}") from None
    except ValueError as error:
        raise UsageError(f"{path}: cannot be read as Python source ({error}); save it as UTF-8") from None
    return [symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned()]


class _SourceOnly(importlib.machinery.SourceFileLoader):
    """Cached bytecode is trusted on size and whole seconds, so a quick edit could be checked as it was before."""

    def path_stats(self, path: str) -> dict[str, float]:
        raise OSError


def load_module(path: Path) -> ModuleType:
    """Runs a file as a module that can import its neighbours."""
    path = path.absolute()
    name = f"_opcheck_{zlib.crc32(bytes(path)):08x}"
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
