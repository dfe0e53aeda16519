"""A config as plain frozen data. Its paths are relative to the current folder. docs/gate.md describes each key."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opcheck.core.errors import UsageError, unknown

if TYPE_CHECKING:
    from opcheck.spec.catalogue import Catalogue
    from opcheck.spec.model import Spec

KNOWN_FAILURES = "opcheck-known.toml"
COVERAGE = "opcheck-coverage.toml"
REGRESSIONS = "regressions"


def is_file(backend: str) -> bool:
    return backend.endswith(".py") or "/" in backend


def stands_for(pattern: str, spec: "Spec") -> bool:
    return pattern in spec.names or fnmatchcase(spec.op, pattern)


@dataclass(frozen=True)
class KernelLimits:
    op: str  # a name or a glob
    keys: Mapping[str, Any]
    trusts_kernel: bool | None = None


@dataclass(frozen=True)
class BudgetOverride:
    multiple: float
    reason: str
    backend: tuple[str, ...] = ()  # each is empty for all
    op: tuple[str, ...] = ()
    check: tuple[str, ...] = ()
    dtype: tuple[str, ...] = ()

    def covers(self, backend: str, spec: "Spec", check: str, dtype: str) -> bool:
        named = ((backend, self.backend), (check, self.check), (dtype, self.dtype))
        is_its_op = not self.op or any(stands_for(pattern, spec) for pattern in self.op)
        return is_its_op and all(not names or name in names for name, names in named)


@dataclass(frozen=True)
class Target:
    """A backend and what is asked of it. None leaves it to the flags' defaults."""

    name: str = "numpy"
    device: str | None = None
    python: str | None = None
    imports: tuple[str, ...] | None = None
    reference: Path | None = None
    set: tuple[tuple[str, Any], ...] | None = None
    hold: tuple[str, ...] | None = None
    fixed_shapes: bool | None = None
    ops: tuple[str, ...] | None = None
    dtypes: tuple[str, ...] | None = None
    checks: tuple[str, ...] | None = None
    order: int | None = None
    cases: int | None = None
    timeout: float | None = None
    require_supported: bool | None = None
    fail_on: str | None = None
    kernels: tuple[KernelLimits, ...] = ()

    def limits_for(self, spec: "Spec") -> tuple[dict[str, Any], bool]:
        """The keys, and whether the kernel's own count too. A name wins over a glob, and a later over an earlier."""
        matching = [limits for limits in self.kernels if stands_for(limits.op, spec)]
        matching.sort(key=lambda limits: limits.op in spec.names)
        trusts = [limits.trusts_kernel for limits in matching if limits.trusts_kernel is not None]
        return {key: value for limits in matching for key, value in limits.keys.items()}, (trusts or [True])[-1]


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    shared: Target = Target()  # what holds for every backend
    backends: tuple[Target, ...] = (Target(),)
    suites: tuple[Path, ...] = ()
    seed: int | None = None
    strict: bool | None = None
    budgets: tuple[BudgetOverride, ...] = ()
    sources: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # globs from the config's folder, to ops
    lint_paths: tuple[Path, ...] = ()
    lint_disable: tuple[str, ...] = ()
    known_failures: Path = Path(KNOWN_FAILURES)
    coverage: Path = Path(COVERAGE)
    regressions: Path = Path(REGRESSIONS)

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()

    def suites_with(self, folders: tuple[Path, ...]) -> tuple[Path, ...]:
        """The last folder wins, so those of `--specs` follow the config's."""
        return (*(suite for suite in self.suites if suite not in folders), *folders)

    def options_of(self, target: Target) -> dict[str, Any]:
        """What the config sets for a backend, under the names of the flags."""
        same = ("device", "python", "reference", "cases", "timeout", "require_supported", "fail_on", "order", "checks")
        options = {name: getattr(target, name) for name in (*same, "imports")}
        options |= {"settings": target.set, "hold": target.hold, "fixed_shapes": target.fixed_shapes}
        options |= {"backend": target.name, "dtype": target.dtypes, "seed": self.seed, "strict": self.strict}
        return {name: value for name, value in options.items() if value is not None}

    def name_of(self, backend: str) -> str:
        """A backend as the project's files name it, wherever the command was started."""
        return os.path.relpath(backend, self.folder) if is_file(backend) else backend

    def budget_for(self, backend: str, spec: "Spec", check: str, dtype: str) -> tuple[float, str] | None:
        covering = [one for one in self.budgets if one.covers(self.name_of(backend), spec, check, dtype)]
        return (covering[-1].multiple, covering[-1].reason) if covering else None

    def check_ops(self, catalogue: "Catalogue") -> None:
        """A setting for a misspelt op would otherwise do nothing."""
        if any(target.reference for target in self.backends):
            return  # a reference file's op is in no catalogue
        patterns = [("kernels", limits.op) for target in self.backends for limits in target.kernels]
        patterns += [("budgets", pattern) for override in self.budgets for pattern in override.op]
        for key, pattern in dict.fromkeys(patterns):
            if not catalogue.find(pattern) and not any(fnmatchcase(op, pattern) for op in catalogue.specs):
                raise UsageError(f"{self.path}: {key}: {unknown('op', pattern, catalogue.specs)}")
