"""From a user's options and the project's config to a job for each backend. An option that is given wins."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opcheck.backends.choice import BackendChoice
from opcheck.cases.limits import Shapes
from opcheck.core import dtypes
from opcheck.core.errors import UsageError
from opcheck.engine.job import Job, Resources
from opcheck.engine.ops import CatalogueOps, ExampleOps, Ops
from opcheck.engine.unit import Settings
from opcheck.spec.example import Reading

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config, Target


@dataclass(frozen=True)
class Options:
    """Named after the flags; docs/commands.md describes them."""

    ops: tuple[str, ...] = ()
    everything: bool = False
    checks: tuple[str, ...] = ()
    order: int = 1
    forward_mode: bool = False
    backend: str = "numpy"
    device: str = "cpu"
    python: str | None = None
    imports: tuple[str, ...] = ()
    dtype: tuple[str, ...] = dtypes.KNOWN
    specs: tuple[Path, ...] = ()
    reference: Path | None = None
    settings: tuple[tuple[str, Any], ...] = ()  # --set
    hold: tuple[str, ...] = ()
    fixed_shapes: bool = False
    shapes: Shapes = ()
    workload: Path | None = None
    seed: int = 0
    cases: int | None = None
    timeout: float = Settings.timeout
    no_shrink: bool = False
    fail_fast: bool = False
    require_supported: bool = False
    large: bool = False
    strict: bool = False
    fail_on: str = Settings.fail_on
    jobs: int | None = None
    shard: tuple[int, int] = (1, 1)
    scheduler: str | None = None
    budget: float | None = None  # seconds
    out_dir: Path = Path(".opcheck")
    records: bool = False  # --update-known
    config_flags: tuple[str, ...] = ()  # those that chose the config


def jobs_for(
    config: "Config | None", usual_checks: tuple[str, ...] = (), backends: Sequence[str] = (), **given: Any
) -> list[Job]:
    """`given` has the `Options` that the user chose. Without `backends`, they are the config's."""
    if backends:
        by_place = {os.path.realpath(name) if BackendChoice(name).is_file else name: name for name in backends}
        return [job for name in by_place.values() for job in jobs_for(config, usual_checks, backend=name, **given)]
    options = Options(**given)
    if options.ops and options.everything and not options.reference:
        raise UsageError("give either ops or --all")
    if config is None:
        return [_job(options, usual_checks)]
    options, jobs = replace(options, specs=config.suites_with(options.specs)), {}
    for target in _chosen(options, config, given) if "backend" in given else config.backends:
        if BackendChoice(target.name).is_file and "backend" not in given and not os.path.isfile(target.name):
            raise UsageError(f"{config.path}: backends: {target.name}: no such file")
        left_open = {name: value for name, value in config.options_of(target).items() if name not in given}
        own = replace(options, **left_open)
        jobs[own.backend, own.device, own.python, own.reference] = _job(own, usual_checks, config, target)
    return list(jobs.values())


def _chosen(options: Options, config: "Config", given: Collection[str]) -> "list[Target]":
    """`--backend` picks its tables from the config, and further flags tell them apart."""
    targets = [one for one in config.backends if config.name_of(one.name) == config.name_of(options.backend)]
    if "device" in given:
        targets = [one for one in targets if (one.device or "cpu") == options.device] or targets
    for key in {"python", "reference"}.intersection(given):
        targets = [one for one in targets if getattr(one, key) == getattr(options, key)] or targets
    return targets or [replace(config.shared, name=options.backend)]


def _job(
    options: Options, usual_checks: tuple[str, ...], config: "Config | None" = None, target: "Target | None" = None
) -> Job:
    if options.large and options.shapes:
        raise UsageError("--large chooses its own shapes, so it does not go with --shape")
    if not options.reference and (options.settings or options.hold or options.fixed_shapes):
        raise UsageError("--set, --hold and --fixed-shapes go with --reference")
    if options.workload and (options.reference or options.shapes):
        raise UsageError(f"--workload does not go with {'--reference' if options.reference else '--shape'}")
    if options.budget is not None and options.scheduler:
        raise UsageError("--budget does not go with --scheduler; to use several machines, give each a --shard")
    ops: Ops = CatalogueOps(options.specs, options.shapes, config, options.workload, options.dtype)
    if options.reference:
        reading = Reading(options.reference, None, options.shapes, dict(options.settings), options.hold)
        reading = replace(reading, fixed_shapes=options.fixed_shapes, any_size=options.large or options.device != "cpu")
        ops = ExampleOps(reading, options.ops or (target and target.ops) or ())
    checks = options.checks or usual_checks
    if "grad" in checks:
        checks += ("grad2",) * (options.order == 2) + ("jvp",) * options.forward_mode
    return Job(
        backend=BackendChoice(options.backend, options.device, options.python, imports=options.imports),
        ops=ops,
        patterns=options.ops if options.ops or options.everything else None,
        checks=tuple(dict.fromkeys(checks)),
        wanted_dtypes=options.dtype,
        settings=Settings(
            seed=options.seed,
            cases=options.cases,
            timeout=options.timeout,
            shrink=not options.no_shrink,
            fail_fast=options.fail_fast,
            require_supported=options.require_supported,
            large=options.large and not options.reference,
            records=options.records,
            fail_on=options.fail_on,
        ),
        resources=Resources(options.jobs, options.shard, options.scheduler, options.budget),
        strict=options.strict,
        suites=options.specs,
        case_folder=options.out_dir / "cases",
        replay_flags=tuple(_replay_flags(options, config, target)),
        config=config,
        target=target,
    )


def _replay_flags(options: Options, config: "Config | None", target: "Target | None") -> list[str]:
    flags = ["--backend", options.backend, *(word for folder in options.specs for word in ("--specs", str(folder)))]
    flags += options.config_flags
    # A flag at its default is needed too where the config says otherwise.
    targets = (config.shared, *config.backends) if config else ()
    flags += ["--device", options.device] if options.device != "cpu" or any(one.device for one in targets) else []
    if not options.require_supported and any(one.require_supported for one in targets):
        flags.append("--no-require-supported")
    flags += ["--python", options.python] if options.python else []
    flags += [word for name in options.imports for word in ("--import", name)]
    flags += ["--require-supported"] * options.require_supported
    if options.reference:
        shapes = [f"{name}={','.join(map(str, shape))}" for call in options.shapes for name, shape in call.items()]
        flags += ["--reference", str(options.reference), *(word for one in shapes for word in ("--shape", one))]
        flags += [word for name, value in options.settings for word in ("--set", f"{name}={value!r}")]
        flags += ["--hold", ",".join(options.hold)] * bool(options.hold) + ["--fixed-shapes"] * options.fixed_shapes
    usual_timeout = (target and target.timeout) or Settings.timeout
    return flags + (["--timeout", f"{options.timeout:g}"] if options.timeout != usual_timeout else [])
