"""Fills in what the command line left open from the project's config."""

import os
from collections.abc import Collection
from dataclasses import replace

from opcheck.cli.checking import Flags
from opcheck.config.model import Config, Target, is_file
from opcheck.errors import UsageError


def configured(flags: Flags, config: Config, given: Collection[str] = ()) -> list[Flags]:
    """The flags for each backend. `given` names those that were on the command line, which win."""
    targets = _chosen(flags, config, given) if "backend" in given else list(config.backends)
    by_backend = {}
    for target in targets:
        if is_file(target.name) and "backend" not in given and not os.path.isfile(target.name):
            raise UsageError(f"{config.path}: backends: {target.name}: no such file")
        settings = {
            "backend": target.name,
            "device": target.device,
            "python": target.python,
            "reference": target.reference,
            "dtype": target.dtypes,
            "cases": target.cases,
            "timeout": target.timeout,
            "require_supported": target.require_supported,
            "order": target.order,
            "checks": target.checks,
            "seed": config.seed,
            "strict": config.strict,
        }
        left_open: dict[str, object] = {k: v for k, v in settings.items() if v is not None and k not in given}
        one = replace(flags, config=config, target=target, **left_open)  # type: ignore[arg-type]
        by_backend[one.backend, one.device, one.python, one.reference] = one
    return list(by_backend.values())


def _chosen(flags: Flags, config: Config, given: Collection[str]) -> list[Target]:
    """`--backend` picks its tables from the config, and further flags tell them apart."""
    targets = [one for one in config.backends if config.name_of(one.name) == config.name_of(flags.backend)]
    if "device" in given:
        targets = [one for one in targets if (one.device or "cpu") == flags.device] or targets
    for key in {"python", "reference"}.intersection(given):
        targets = [one for one in targets if getattr(one, key) == getattr(flags, key)] or targets
    return targets or [replace(config.shared, name=flags.backend)]
