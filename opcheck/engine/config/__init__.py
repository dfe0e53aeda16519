"""A project's settings, from opcheck.toml or pyproject.toml. The readers are imported only where there is one."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from opcheck.core.errors import UsageError

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config


def find_config(start: Path) -> Path | None:
    """The nearest one from a folder upwards."""
    for folder in (start, *start.parents):
        own, shared = folder / "opcheck.toml", folder / "pyproject.toml"
        found = [own] * os.path.lexists(own) + [shared] * (shared.is_file() and _has_own_table(shared))
        if len(found) > 1:
            raise UsageError(f"both {own} and {shared} configure opcheck; keep one, or choose with --config")
        if found:
            return Path(os.path.relpath(found[0]))
    return None


def load_config(path: Path | None, no_config: bool = False) -> "Config | None":
    if path and no_config:
        raise UsageError("give either --config or --no-config")
    if no_config or not (path := path or find_config(Path.cwd())):
        return None
    from opcheck.engine.config.reading import read_config

    return read_config(path)


def _has_own_table(pyproject: Path) -> bool:
    """The file may be another project's, so its mistakes count only if it mentions opcheck."""
    from opcheck.engine.config import tables

    try:
        text = tables.read_text(pyproject)
    except UsageError:
        return False
    return "opcheck" in text and tables.own_table(tables.parsed(text, pyproject)) is not None
