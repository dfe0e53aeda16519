"""Decides which files start a project in the current folder. Existing files are left alone."""

import json
import os
from collections.abc import Callable
from importlib import metadata
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from opcheck.tools.scaffold import starter
from opcheck.tools.scaffold.example import example_reference, example_spec

CONFIG = Path("opcheck.toml")
WORKFLOW = Path(".github/workflows/opcheck.yml")


def starter_files(is_configured: bool) -> dict[Path, str]:
    """A project that has a config needs no samples."""
    files = {}
    if not is_configured:
        op = starter.CUSTOM_OP
        kernels = _first_free("kernels.py", "sample_kernels{}.py".format, os.path.lexists)
        # A `specs` folder that is there already may hold YAML of another kind.
        home = _first_free(".", "opcheck-suite{}".format, lambda name: any(map(os.path.lexists, _suite(name))))
        specs, reference = _suite(home)
        files = {
            CONFIG: starter.config(kernels, specs.as_posix()),
            Path(kernels): starter.KERNELS,
            specs / "custom" / f"{op}.yaml": example_spec(op),
            reference: example_reference(op),
            Path(".gitignore"): starter.IGNORED,
        }
    files[WORKFLOW] = starter.workflow(git_requirement())
    return files


def _suite(home: str) -> tuple[Path, Path]:
    return Path(home, "specs"), Path(home, "reference", f"{starter.CUSTOM_OP}.py")


def _first_free(usual: str, other: Callable[[object], str], is_taken: Callable[[str], bool]) -> str:
    others = (other(number if number > 1 else "") for number in count(1))
    return next(name for name in others if not is_taken(name)) if is_taken(usual) else usual


def git_requirement() -> str | None:
    """Where pip got this opcheck, if a CI runner can get it there too. A user name or token is left out."""
    try:
        origin = json.loads(metadata.distribution("opcheck").read_text("direct_url.json") or "{}")
        url = urlsplit(origin["url"])
        public = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
        return f"git+{public}@{origin['vcs_info']['commit_id']}" if url.scheme == "https" else None
    except (metadata.PackageNotFoundError, KeyError, ValueError):
        return None
