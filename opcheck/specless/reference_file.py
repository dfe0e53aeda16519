"""A reference file: which function or module it gives, and its example inputs."""

import inspect
import random
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from opcheck.backends.functions import SUFFIXES
from opcheck.backends.kernel_file import read_members
from opcheck.errors import UsageError, unknown
from opcheck.source_files import where_raised

INPUT_NAMES = ("get_inputs", "example_inputs", "inputs")
_INIT = "get_init_inputs"
_USUAL_NAMES = ("Model", "reference")


def is_module(member: Any) -> bool:
    torch = sys.modules.get("torch")
    kind = member if isinstance(member, type) else type(member)
    return torch is not None and issubclass(kind, torch.nn.Module)


def candidates_in(members: Mapping[str, Any]) -> list[str]:
    """The names that could be the thing to check."""
    return [
        name
        for name, member in members.items()
        if name in members.get("__all__", members) and not name.startswith("_") and name not in (*INPUT_NAMES, _INIT)
        if not any(name.endswith(end) and name.removesuffix(end) in members for end in SUFFIXES[1:])
        if is_module(member) or (callable(member) and not isinstance(member, type))
    ]


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


class ReferenceFile:
    def __init__(self, path: Path) -> None:
        self.path, self.members = path, read_members(path)

    def chosen(self, wanted: str | None) -> str:
        names = candidates_in(self.members)
        if wanted and wanted not in (*names, self.path.stem):
            raise UsageError(f"{self.path}: {unknown('function', wanted, names)}")
        for options in ([wanted] if wanted in names else [], [n for n in names if n in _USUAL_NAMES], names):
            if len(options) == 1:
                return str(options[0])
        found = f"it defines {', '.join(names)}; name one before the flags" if names else "it defines none"
        raise UsageError(f"{self.path}: a reference file needs one function, or a torch module called Model; {found}")

    def _called(self, name: str, *arguments: Any, **named: Any) -> Any:
        try:
            return self.members[name](*arguments, **named)
        except Exception as error:
            raise UsageError(f"{where_raised(error, self.path)}: {name}: {type(error).__name__}: {error}") from None

    def example(self, seed: int) -> list[Any] | dict[str, Any]:
        """The arguments of one call, by position or by name."""
        name = next((name for name in INPUT_NAMES if name in self.members), None)
        if name is None:
            raise UsageError(f"{self.path}: it needs `def get_inputs():`, which returns a list of example arguments")
        seed_everything(seed)
        given = self._called(name) if callable(self.members[name]) else self.members[name]
        return (
            dict(given) if isinstance(given, Mapping) else list(given) if isinstance(given, list | tuple) else [given]
        )

    def init_arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """Leaves the generators seeded, so that two modules that are built alike start alike."""
        seed_everything(0)
        given = self._called(_INIT) if _INIT in self.members else []
        seed_everything(0)
        return ([], dict(given)) if isinstance(given, Mapping) else (list(given or []), {})

    def target(self, name: str) -> Any:
        """The function, or the module once it is built."""
        if not inspect.isclass(self.members[name]):
            return self.members[name]
        arguments, named = self.init_arguments()
        return self._called(name, *arguments, **named)
