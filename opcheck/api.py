"""`opcheck.check` and `opcheck.gradcheck`: the checks of the command line, for functions in hand."""

import gc
import io
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from opcheck import dtypes
from opcheck.backends.choice import BackendChoice
from opcheck.backends.held import HeldKernels, shipped
from opcheck.backends.kernel_file import FRAMEWORKS
from opcheck.cases.limits import Imposed
from opcheck.declaration import checked_keys
from opcheck.errors import InternalError, UsageError, unknown
from opcheck.report.terminal import print_findings
from opcheck.report.text import Screen
from opcheck.results import Report
from opcheck.runner.plan import Selection, plan_checks
from opcheck.runner.session import Session
from opcheck.runner.unit import Settings
from opcheck.spec.catalogue import Catalogue

Function = Callable[..., Any]
Folder = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """docs/python.md describes them. From `dtypes` on they are the keys of `@opcheck.kernel`."""

    framework: Literal["numpy", "torch", "paddle", "jax"]
    device: str
    specs: Folder | Sequence[Folder]
    seed: int
    cases: int | None
    timeout: float
    jobs: int
    strict: bool
    require_supported: bool
    dtypes: Any
    contiguous: bool | Sequence[str]
    ranks: int | Sequence[int] | dict[str, Any]
    broadcast: bool
    finite: bool
    range: Sequence[float | None] | dict[str, Any]
    min_length: int | dict[int, int]
    max_length: int | dict[int, int]
    multiple_of: int | dict[int, int]
    few_shapes: bool
    overwrites: str | Sequence[str]
    validates: bool
    conventions: str | Sequence[str]
    accumulator: Any


class CheckFailed(AssertionError):
    """The kernel failed, or nothing could be checked. `report` has the results as data."""

    def __init__(self, message: str, report: Report | None = None) -> None:
        super().__init__(message)
        self.report = report


def check(op: str, function: Function, **options: Unpack[Options]) -> Report:
    """Checks a forward kernel as `opcheck run` does, and raises an AssertionError unless it passes."""
    __tracebackhide__ = True
    return _passed(_run(op, {"": function}, ("forward",), dict(options)))


def gradcheck(
    op: str,
    function: Function,
    backward: Function | None = None,
    *,
    double_backward: Function | None = None,
    order: Literal[1, 2] = 1,
    **options: Unpack[Options],
) -> Report:
    """Checks `backward`, or else the framework's autograd, as `opcheck gradcheck` does."""
    __tracebackhide__ = True
    if order not in (1, 2):
        raise UsageError(f"order is 1 or 2, not {order!r}")
    if options.get("framework", "numpy") == "numpy" and (backward is None or (order == 2 and not double_backward)):
        raise UsageError(f"give `{'double_' * bool(backward)}backward`, or a `framework` whose autograd serves")
    functions = {"": function} | {k: f for k, f in (("_grad", backward), ("_double_grad", double_backward)) if f}
    return _passed(
        _run(op, functions, ("grad", "grad2") if order == 2 or double_backward else ("grad",), dict(options))
    )


def _run(op: str, functions: dict[str, Function], checks: tuple[str, ...], options: dict[str, Any]) -> Report:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(unknown("option", name, Options.__annotations__))
    for function in (one for one in functions.values() if not callable(one)):
        raise TypeError(f"a kernel is a function, not {function!r}")
    folders = options.pop("specs", ())
    spec = Catalogue(list(map(Path, [folders] if isinstance(folders, str | os.PathLike) else folders))).get(op)
    if (framework := options.pop("framework", "numpy")) not in FRAMEWORKS:
        raise UsageError(unknown("framework", str(framework), FRAMEWORKS))
    for name in ("cases", "jobs", "timeout"):
        if options.get(name) is not None and not 0 < options[name] < float("inf"):
            raise UsageError(f"{name} must be above 0, and is {options[name]!r}")
    settings = Settings(
        **{k: options.pop(k) for k in ("seed", "cases", "timeout", "require_supported") if k in options}
    )
    device, jobs, strict = options.pop("device", "cpu"), options.pop("jobs", 1), options.pop("strict", False)
    try:
        imposed = Imposed(checked_keys(options))
    except ValueError as error:
        raise UsageError(str(error)) from None
    kernels = HeldKernels(spec.op, functions, framework)
    plan = partial(plan_checks, Selection({spec.op: spec}, {spec.op}), checks, dtypes.ALL, impose=lambda _: imposed)
    with shipped(kernels, device) as parcel:
        choice = replace(BackendChoice(kernels.name, device), parcel=parcel)
        session = Session(choice, settings, jobs, spawns=parcel.is_pickled)
        try:
            report = session.run(lambda: plan, lambda finished, total, latest: None)
        finally:
            gc.unfreeze()  # frozen for the fork, and the caller lives on
    report.strict = strict
    return report


def _passed(report: Report) -> Report:
    __tracebackhide__ = True
    if report.interrupted:
        raise KeyboardInterrupt
    if (code := report.exit_code()) == 0:
        return report
    raise InternalError(findings_text(report)) if code == 3 else CheckFailed(findings_text(report), report)


def findings_text(report: Report) -> str:
    """What the terminal shows below its tables."""
    stream = io.StringIO()
    print_findings(Screen(stream), report, report.exit_code())
    return stream.getvalue().strip()
