"""What is to be checked on one backend, and how. The commands, the Python API, the gate and pytest all build this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opcheck.backends.choice import BackendChoice
from opcheck.cases.limits import Imposed
from opcheck.core import dtypes
from opcheck.core.cores import available_cores
from opcheck.core.errors import UsageError
from opcheck.engine.ops import CatalogueOps, Ops, Selection
from opcheck.engine.unit import Settings, Unit
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config, Target


@dataclass(frozen=True)
class Resources:
    """Where a job runs, and how much of it."""

    workers: int | None = None  # by default the cores, or one on an accelerator
    shard: tuple[int, int] = (1, 1)
    scheduler: str | None = None  # a Dask cluster's address
    seconds: float | None = None  # what the ordinary run leaves of them goes to new cases
    spawns: bool = False  # workers are new interpreters, not forks


@dataclass(frozen=True)
class Job:
    backend: BackendChoice  # as the user named it
    ops: Ops = field(default_factory=CatalogueOps)
    patterns: tuple[str, ...] | None = None  # of the ops: empty for all, None for those of the config
    checks: tuple[str, ...] = ()
    wanted_dtypes: tuple[str, ...] = dtypes.KNOWN
    settings: Settings = field(default_factory=Settings)
    resources: Resources = Resources()
    strict: bool = False
    limits: Mapping[str, Any] = field(default_factory=dict)  # keys of `@opcheck.kernel`, which win over a kernel's own
    suites: tuple[Path, ...] = ()  # the user's folders of specs
    case_folder: Path | None = None  # where failing cases are saved
    replay_flags: tuple[str, ...] = ()  # what a saved case needs to fail again
    config: "Config | None" = None
    target: "Target | None" = None  # what the config says of this backend

    @cached_property
    def kernels(self) -> BackendChoice:
        """The backend as a worker loads it. Raises UsageError if it is not there."""
        return self.ops.backend(self.backend.located())

    @property
    def workers(self) -> int:
        return self.resources.workers or (available_cores() if self.kernels.device.partition(":")[0] == "cpu" else 1)

    @property
    def dtypes(self) -> tuple[str, ...]:
        return self.ops.dtypes(self.wanted_dtypes)

    @property
    def configured_ops(self) -> tuple[str, ...]:
        return (self.target and self.target.ops) or ()

    @cached_property
    def selection(self) -> Selection:
        if self.patterns is not None:
            return self.ops.select(self.patterns, required=True)
        try:
            return self.ops.select(self.configured_ops, required=False)  # a backend need not have each of them
        except UsageError as error:
            if self.config and self.configured_ops:
                raise UsageError(f"{self.config.path}: ops: {error}") from None
            raise

    def imposed(self, spec: Spec) -> Imposed:
        keys, trusts_kernel = self.target.limits_for(spec) if self.target else ({}, True)
        return Imposed({**keys, **self.limits}, trusts_kernel, self.ops.shapes(spec))

    def unit(self, spec: Spec, check: str, dtype: str, **more: Any) -> Unit:
        budget = self.config.budget_for(self.backend.name, spec, check, dtype) if self.config else None
        ops = self.ops
        return Unit(
            spec, check, dtype, imposed=self.imposed(spec), budget=budget, source=ops.source, oracle=ops.oracle, **more
        )
