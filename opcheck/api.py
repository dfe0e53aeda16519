"""`opcheck.check` and `opcheck.gradcheck`: the checks of the command line, for functions in hand."""

import gc
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from opcheck.backends.choice import BackendChoice
from opcheck.backends.held import HeldKernels, shipped
from opcheck.backends.kernel_file import FRAMEWORKS
from opcheck.core.declaration import checked_keys
from opcheck.core.errors import InternalError, UsageError, unknown
from opcheck.core.processes import has_threads
from opcheck.core.reaches import REACHES
from opcheck.core.results import Report
from opcheck.engine.job import Job, Resources
from opcheck.engine.loop import run_job
from opcheck.engine.ops import CatalogueOps, ExampleOps, Ops
from opcheck.engine.unit import Settings
from opcheck.report.terminal import findings_text
from opcheck.tools.candidates.references import reading_of
from opcheck.tools.candidates.verifier import Verifier
from opcheck.tools.model.watch import watch

__all__ = ["CheckFailed", "Verifier", "check", "gradcheck", "watch"]
_OF_A_REFERENCE = ("inputs", "set", "hold", "fixed_shapes")
Function = Callable[..., Any]
Folder = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """docs/python.md describes them. From `dtypes` on they are the keys of `@opcheck.kernel`."""

    framework: Literal["numpy", "torch", "paddle", "jax"]
    device: str
    specs: Folder | Sequence[Folder]
    reference: Folder | Function
    inputs: Sequence[Any]
    set: Mapping[str, Any]
    hold: str | Sequence[str]
    fixed_shapes: bool
    seed: int
    cases: int | None
    timeout: float
    jobs: int
    strict: bool
    fail_on: Literal["ordinary", "edge", "extreme"]
    require_supported: bool
    dtypes: Any
    contiguous: bool | Sequence[str]
    ranks: int | Sequence[int] | dict[str, Any]
    broadcast: bool
    finite: bool
    nonzero: str | Sequence[str]
    range: Sequence[float | None] | dict[str, Any]
    min_length: int | dict[int, int]
    max_length: int | dict[int, int]
    multiple_of: int | dict[int, int]
    few_shapes: bool
    strided_out: bool
    overwrites: str | Sequence[str]
    validates: bool
    conventions: str | Sequence[str]
    accumulator: Any


class CheckFailed(AssertionError):
    """The kernel failed, or nothing could be checked. `report` has the results as data."""

    def __init__(self, message: str, report: Report | None = None) -> None:
        super().__init__(message)
        self.report = report


def check(op: str | Function, function: Function | None = None, **options: Unpack[Options]) -> Report:
    """Checks a forward kernel as `opcheck run` does, and raises an AssertionError unless it passes."""
    __tracebackhide__ = True
    op, function = _named(op, function, options)
    return _passed(_run(op, {"": function}, ("forward",), dict(options)))


def gradcheck(
    op: str | Function,
    function: Function | None = None,
    backward: Function | None = None,
    *,
    double_backward: Function | None = None,
    order: Literal[1, 2] = 1,
    **options: Unpack[Options],
) -> Report:
    """Checks `backward`, or else the framework's autograd, as `opcheck gradcheck` does."""
    __tracebackhide__ = True
    if callable(op) and backward is None:
        function, backward = None, function
    op, function = _named(op, function, options)
    if order not in (1, 2):
        raise UsageError(f"order is 1 or 2, not {order!r}")
    framework = options.get("framework", None if "reference" in options else "numpy")
    if framework == "numpy" and (backward is None or (order == 2 and not double_backward)):
        raise UsageError(f"give `{'double_' * bool(backward)}backward`, or a `framework` whose autograd serves")
    functions = {"": function} | {k: f for k, f in (("_grad", backward), ("_double_grad", double_backward)) if f}
    return _passed(
        _run(op, functions, ("grad", "grad2") if order == 2 or double_backward else ("grad",), dict(options))
    )


def _named(op: str | Function, function: Function | None, options: Options) -> tuple[str, Function]:
    """With a reference, the op's name may be left out."""
    if isinstance(op, str) and function is not None:
        return op, function
    if callable(op) and function is None and "reference" in options:
        return "", op
    raise TypeError("give an op's name and its kernel, or a kernel and `reference`")


def _run(op: str, functions: dict[str, Function], checks: tuple[str, ...], options: dict[str, Any]) -> Report:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(unknown("option", name, Options.__annotations__))
    for function in (one for one in functions.values() if not callable(one)):
        raise TypeError(f"a kernel is a function, not {function!r}")
    if "reference" not in options:
        for name in options.keys() & _OF_A_REFERENCE:
            raise UsageError(f"`{name}` goes with `reference`")
        folders = options.pop("specs", ())
        ops = CatalogueOps(tuple(map(Path, [folders] if isinstance(folders, str | os.PathLike) else folders)))
        return _run_on(ops, ops.get(op).op, functions, checks, {"framework": "numpy"} | options)
    with reading_of(
        options.pop("reference"), op, **{k: options.pop(k) for k in _OF_A_REFERENCE if k in options}
    ) as read:
        example = ExampleOps(replace(read, any_size=options.get("device", "cpu") != "cpu"), spawns=has_threads())
        return _run_on(example, next(iter(example.specs)), functions, checks, options)


def _run_on(
    ops: Ops, op: str, functions: dict[str, Function], checks: tuple[str, ...], options: dict[str, Any]
) -> Report:
    if (framework := options.pop("framework", None)) not in (*FRAMEWORKS, None):
        raise UsageError(unknown("framework", str(framework), FRAMEWORKS))
    for name in ("cases", "jobs", "timeout"):
        if options.get(name) is not None and not 0 < options[name] < float("inf"):
            raise UsageError(f"{name} must be above 0, and is {options[name]!r}")
    if options.get("fail_on", REACHES[-1]) not in REACHES:
        raise UsageError(f"fail_on: {unknown('reach', str(options['fail_on']), REACHES)}")
    settings = Settings(
        **{k: options.pop(k) for k in ("seed", "cases", "timeout", "require_supported", "fail_on") if k in options}
    )
    device, jobs, strict = options.pop("device", "cpu"), options.pop("jobs", 1), options.pop("strict", False)
    try:
        limits = checked_keys(options)
    except ValueError as error:
        raise UsageError(str(error)) from None
    kernels = HeldKernels(op, functions, framework)
    with shipped(kernels, device) as sent:
        backend, resources = (
            BackendChoice(kernels.name, device, shipped=sent),
            Resources(jobs, spawns=sent.is_pickled),
        )
        job = Job(backend, ops, (op,), checks, settings=settings, resources=resources, strict=strict, limits=limits)
        try:
            return run_job(job)
        finally:
            gc.unfreeze()  # frozen for the fork, and the caller lives on


def _passed(report: Report) -> Report:
    __tracebackhide__ = True
    if report.interrupted:
        raise KeyboardInterrupt
    if (code := report.exit_code()) == 0:
        return report
    raise InternalError(findings_text(report)) if code == 3 else CheckFailed(findings_text(report), report)
