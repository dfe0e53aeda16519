"""Flags that several commands share."""

import ast
import re
from collections.abc import Callable
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from opcheck.cli.output import report_flags
from opcheck.core import dtypes
from opcheck.core.errors import UsageError
from opcheck.core.reaches import REACHES
from opcheck.engine.config import load_config

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
DEFAULT_TIMEOUT = 10.0
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}


def config(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags that choose a config, and hands the command the `config` in their place."""

    @wraps(command)
    def with_config(config_path: Path | None, no_config: bool, **flags: Any) -> Any:
        return command(config=load_config(config_path, no_config), **flags)

    click.option("--no-config", is_flag=True, help="Ignore the project's config.")(with_config)
    return click.option(
        "--config",
        "config_path",
        metavar="PATH",
        type=click.Path(path_type=Path),
        help="By default the nearest opcheck.toml, or pyproject.toml with [tool.opcheck].",
    )(with_config)


def with_suites(config: "Config | None", folders: tuple[Path, ...]) -> tuple[Path, ...]:
    return config.suites_with(folders) if config else folders


def op_names(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    """For shell completion, which must never complain."""
    from opcheck.spec.catalogue import Catalogue

    given = context.params
    try:
        config = load_config(given.get("config_path"), bool(given.get("no_config")))
        specs = Catalogue(with_suites(config, tuple(given.get("specs") or ()))).specs.values()
    except UsageError:
        specs = Catalogue().specs.values()
    return sorted(
        {
            name
            for spec in specs
            for name in (spec.op, *spec.compatibility.aliases, spec.family)
            if name.startswith(start)
        }
    )


def _dtypes(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    try:
        words = [word.strip() for value in values for word in value.split(",") if word.strip() or not value]
        return dtypes.in_order({name for word in words for name in dtypes.expand(word)}) or dtypes.KNOWN
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _shard(context: click.Context, option: click.Parameter, value: str | None) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", "1/1" if value is None else value)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter(f"'{value}' is not I/N with I from 1 to N")
    return int(match[1]), int(match[2])


def _shapes(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[dict[str, Any], ...]:
    """For each call its inputs' shapes. The n-th shapes of several inputs go together, and a lone one with all."""
    by_input: dict[str, list[tuple[int, ...]]] = {}
    for value in values:
        name, equals, lengths = (part.strip() for part in value.partition("="))
        if not (
            equals and re.fullmatch(r"[\w./:-]+", name) and re.fullmatch(r"[\[(]?\s*(\d+\s*[,x]?\s*)*[\])]?", lengths)
        ):
            raise click.BadParameter(f"'{value}' is not an input's name and its lengths, such as x=4096,4096")
        by_input.setdefault(name, []).append(tuple(map(int, re.findall(r"\d+", lengths))))
    calls = max(map(len, by_input.values()), default=0)
    if any(len(shapes) not in (1, calls) for shapes in by_input.values()):
        counts = ", ".join(f"{len(shapes)} for {name}" for name, shapes in by_input.items())
        raise click.BadParameter(f"give each input one shape, or as many as the others, and not {counts}")
    return tuple({name: shapes[call % len(shapes)] for name, shapes in by_input.items()} for call in range(calls))


def _settings(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[tuple[str, Any], ...]:
    settings = {}
    for value in values:
        name, equals, text = (part.strip() for part in value.partition("="))
        try:
            settings[name] = ast.literal_eval(text if equals and name.isidentifier() else "")
        except (SyntaxError, ValueError, MemoryError, RecursionError):
            examples = "batch_size=8, shape=4,4 or mode=\"'max'\""
            raise click.BadParameter(f"'{value}' is not a name and a Python literal, such as {examples}") from None
    return tuple(settings.items())


def _names(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.strip() for value in values for word in value.split(",") if word.strip()))


def _timeout(context: click.Context, option: click.Parameter, value: float) -> float:
    if not 0 < value <= 86_400:
        raise click.BadParameter(f"{value} is not a number of seconds above 0 and up to a day")
    return value


def _duration(context: click.Context, option: click.Parameter, value: str | None) -> float | None:
    if value is None:
        return None
    match = re.fullmatch("".join(rf"(?:(\d{{1,9}}(?:\.\d+)?){unit})?" for unit in _SECONDS_IN), value.strip())
    amounts = match.groups("0") if match else ()
    seconds = sum(float(amount) * unit for amount, unit in zip(amounts, _SECONDS_IN.values(), strict=False))
    if not seconds:
        raise click.BadParameter(f"'{value}' is not a time above 0 with its unit, such as 90s, 10m, 2h or 1h30m")
    return seconds


def _checks(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    if not values:
        return ()
    from opcheck.engine.config.reading import check_names

    try:
        return check_names(list(values))
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def checks(help: str) -> Decorator:
    return click.option("--check", "checks", metavar="LIST", multiple=True, callback=_checks, help=help)


def _together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda result, decorate: decorate(result), reversed(decorators), command)


specs = click.option(
    "--specs",
    metavar="DIR",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A folder with your own specs and references. Repeatable.",
)
strict = click.option("--strict/--no-strict", help="A warning fails the run.")
order = click.option("--order", type=click.IntRange(1, 2), default=1, help="With 2, also the backward of the backward.")
forward_mode = click.option("--forward-mode", is_flag=True, help="Also forward-mode derivatives, on torch and JAX.")
large = click.option("--large", is_flag=True, help="Add cases of millions of elements, and one past 2**31.")
workload = click.option(
    "--workload", metavar="PATH", type=click.Path(path_type=Path), help="Add a model's calls, from --save-workload."
)
budget = click.option(
    "--budget", metavar="TIME", callback=_duration, help="Keep drawing new cases until so long has passed, such as 10m."
)
shapes = click.option(
    "--shape",
    "shapes",
    metavar="INPUT=N,M",
    multiple=True,
    callback=_shapes,
    help="Use only this shape. Repeatable.",
)
json_path = click.option("--json", "json_path", metavar="PATH", help="Write JSON to PATH; - is standard output.")
_cases = click.option("--cases", metavar="N", type=click.IntRange(1), help="Cases per result. [default: every stratum]")
_no_shrink = click.option("--no-shrink", is_flag=True, help="Report failing cases as they were drawn.")
_device = click.option("--device", metavar="DEVICE", default="cpu", help="As the framework names it, such as cuda:1.")
_python = click.option("--python", metavar="PATH", help="Run the kernels in this interpreter.")
_imports = click.option(
    "--import",
    "imports",
    metavar="MODULE|FILE.py",
    multiple=True,
    help="Import this in the kernels' process, such as a vendor's device. Repeatable.",
)
_dtype = click.option("--dtype", metavar="LIST", multiple=True, callback=_dtypes, help="Such as float32,int64.")
_seed = click.option("--seed", metavar="N", type=int, default=0, help="[default: 0]")
_jobs = click.option(
    "--jobs", metavar="N", type=click.IntRange(1), help="Workers. [default: the cores; 1 on an accelerator]"
)
_time_limit = click.option(
    "--timeout",
    metavar="SECONDS",
    default=DEFAULT_TIMEOUT,
    callback=_timeout,
    help=f"Per kernel call; a first call gets ten times as long. [default: {DEFAULT_TIMEOUT:g}]",
)
_fail_on = click.option(
    "--fail-on",
    type=click.Choice(REACHES, case_sensitive=False),
    default=REACHES[-1],
    help=f"Failures beyond this reach are warnings. [default: {REACHES[-1]}]",
)
_part = click.option("--shard", metavar="I/N", callback=_shard, help="Do the I-th of N parts, counted from 1.")
_out_dir = click.option(
    "--out-dir",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default=".opcheck",
    help="Where failing cases are saved. [default: .opcheck]",
)

selecting = _together(
    click.argument("ops", metavar="OP...", nargs=-1, shell_complete=op_names),
    click.option("--all", "everything", is_flag=True, help="Every op; with a kernel file, every op in it."),
    _cases,
    _no_shrink,
)

choosing_kernels = _together(
    click.option(
        "--backend",
        "backends",
        metavar="NAME|FILE.py",
        multiple=True,
        default=["numpy"],
        help="numpy (default), paddle, paddle-composite, torch, torch-compile, jax, onnxruntime, openvino, "
        "paddle-lite, onnx:MODULE, array-api:MODULE, a plugin or a file. Repeatable.",
    ),
    _device,
    _python,
    _imports,
    _dtype,
    specs,
    config,
)

running = _together(
    click.option(
        "--require-supported/--no-require-supported", help="A kernel that declines a case within its limits fails."
    ),
    _seed,
    _jobs,
    _time_limit,
    strict,
    _fail_on,
    click.option("--fail-fast", is_flag=True, help="Stop at the first failure."),
    _part,
    _out_dir,
    report_flags,
)

reading_a_reference = _together(
    click.option(
        "--reference",
        metavar="FILE.py",
        type=click.Path(path_type=Path),
        help="In place of a spec: a function or torch module, with example inputs.",
    ),
    click.option(
        "--set",
        "settings",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_settings,
        help="Replace a top-level variable of the reference file. Repeatable.",
    ),
    click.option(
        "--hold", metavar="NAME,...", multiple=True, callback=_names, help="These inputs only come from get_inputs()."
    ),
    click.option("--fixed-shapes", is_flag=True, help="Only the example's shapes and constructor arguments."),
    shapes,
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://host:8786.")
checking = _together(choosing_kernels, reading_a_reference, scheduler, running)
checking_a_model = _together(choosing_kernels, _no_shrink, running)
judging_candidates = _together(
    reading_a_reference,
    *(_device, _python, _imports, _dtype, _cases, _no_shrink, _seed, _jobs, _time_limit, strict, _fail_on, _part),
    scheduler,
    _out_dir,
    click.option("--no-config", is_flag=True, expose_value=False, hidden=True),  # it never reads one
)
