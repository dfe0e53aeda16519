"""What a candidate really runs: its own Triton and extension kernels, or the reference's ATen ops."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from types import FrameType, ModuleType
from typing import Any

from opcheck.core.aten_modes import Meter


def activity(call: Callable[[], None], names: Mapping[str, Any], reference_calls: Sequence[str]) -> dict[str, Any]:
    """`names` has the globals of the candidate's file."""
    if any(hasattr(one, "_torchdynamo_orig_callable") for one in names.values()):
        return {}  # watched, it would not be compiled
    kernels = {name: _compiled(value) for name, value in names.items() if _is_triton(value)}
    extensions = {value.__name__: name for name, value in names.items() if _is_extension(value)}
    launched: set[str] = set()

    def watch(frame: FrameType, event: str, argument: Any) -> None:
        if event == "c_call" and (name := extensions.get(getattr(argument, "__module__", None) or "")):
            launched.add(name)
        elif event == "call" and frame.f_code.co_name == "run" and _is_triton(owner := frame.f_locals.get("self")):
            launched.update(name for name, function in kernels.items() if function is _compiled(owner))

    usual = sys.getprofile()
    sys.setprofile(watch if kernels or extensions else usual)
    try:
        with Meter() as meter:
            call()
    finally:
        sys.setprofile(usual)
    # A registered custom op is a kernel of the candidate's own, whoever built it.
    launched.update(name for name in meter.calls if not name.startswith("aten.") and name not in reference_calls)
    idle = [name for name in (*kernels, *extensions.values()) if name not in launched]
    fell_back = bool(reference_calls) and set(reference_calls) <= set(meter.calls)
    # A Triton function that other kernels call is never launched by itself.
    notes = [f"the candidate never launched {', '.join(idle)}"] if idle and not launched else []
    notes += [f"the candidate calls all of the reference's own ATen ops: {_listed(reference_calls)}"] * fell_back
    aten = [name for name in meter.calls if name.startswith("aten.")]
    return {
        "ran": {"launched": sorted(launched), "not_launched": idle, "aten": aten, "fell_back": fell_back},
        "notes": notes,
    }


def _listed(calls: Sequence[str]) -> str:
    return ", ".join([*(name.removeprefix("aten.") for name in calls[:6]), *["..."] * (len(calls) > 6)])


def _is_triton(value: Any) -> bool:
    return type(value).__module__.startswith("triton.") and hasattr(value, "run")


def _compiled(kernel: Any) -> Any:
    """The Python function under its autotuner and heuristics."""
    return _compiled(kernel.fn) if _is_triton(kernel) and hasattr(kernel, "fn") else kernel


def _is_extension(value: Any) -> bool:
    is_binary = isinstance(value, ModuleType) and str(getattr(value, "__file__", "")).endswith(
        tuple(EXTENSION_SUFFIXES)
    )
    return is_binary and value.__name__.partition(".")[0] not in (*sys.stdlib_module_names, "torch", "numpy")
