"""A reference file: which function or module it gives, and its example inputs."""

import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import numpy as np

from opcheck.core.errors import UsageError, unknown
from opcheck.core.source_files import where_raised
from opcheck.spec.calling import SUFFIXES
from opcheck.spec.file_variables import INPUT_NAMES, NO_VARIABLES, SourceWithVariables, Variables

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
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_initialized():
            torch.cuda.manual_seed_all(seed)


def generator_states() -> list[Any]:
    """Equal after two calls from one seed if they drew the same random numbers."""
    torch = sys.modules.get("torch")
    _, key, *position = cast(tuple[Any, ...], np.random.get_state())
    return [random.getstate(), key.tobytes(), position, torch and torch.get_rng_state().numpy().tobytes()]


class ReferenceFile:
    def __init__(self, path: Path, settings: Variables = NO_VARIABLES) -> None:
        """`settings` replace top-level variables before anything is built."""
        self.path, self.source = path, SourceWithVariables(path, settings)
        self.members = self.source.members()

    def chosen(self, wanted: str | None) -> str:
        names = candidates_in(self.members)
        if wanted and wanted not in (*names, self.path.stem):
            raise UsageError(f"{self.path}: {unknown('function', wanted, names)}")
        for options in ([wanted] if wanted in names else [], [n for n in names if n in _USUAL_NAMES], names):
            if len(options) == 1:
                return str(options[0])
        found = f"it defines {', '.join(names)}; name one before the flags" if names else "it defines none"
        raise UsageError(f"{self.path}: a reference file needs one function, or a torch module called Model; {found}")

    @contextmanager
    def blamed(self, name: str) -> Iterator[None]:
        try:
            yield
        except UsageError:
            raise
        except Exception as error:
            raise UsageError(f"{where_raised(error, self.path)}: {name}: {type(error).__name__}: {error}") from error

    def example(self, seed: int, variables: Variables = NO_VARIABLES) -> list[Any] | dict[str, Any]:
        """The arguments of one call, by position or by name."""
        name = next((name for name in INPUT_NAMES if name in self.members), None)
        if name is None:
            raise UsageError(f"{self.path}: it needs `def get_inputs():`, which returns a list of example arguments")
        with self.blamed(name):
            seed_everything(seed)
            given = self._with(variables)[name]
            seed_everything(seed)
            given = given() if callable(given) else given
        if isinstance(given, Mapping):
            return dict(given)
        return list(given) if isinstance(given, list | tuple) else [given]

    def init_arguments(self, variables: Variables = NO_VARIABLES) -> tuple[list[Any], dict[str, Any]]:
        """Leaves the generators seeded, so that two modules that are built alike start alike."""
        with self.blamed(_INIT):
            seed_everything(0)
            given = self._with(variables)[_INIT]() if _INIT in self.members else []
            seed_everything(0)
        return ([], dict(given)) if isinstance(given, Mapping) else (list(given or []), {})

    def _with(self, variables: Variables) -> Mapping[str, Any]:
        return self.source.rerun(variables) if variables else self.members
