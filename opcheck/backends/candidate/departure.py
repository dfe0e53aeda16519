"""The first submodule at which a failing candidate departs from the reference."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import torch

from opcheck.cases.case import Case
from opcheck.core import dtypes
from opcheck.core.arrays import dtype_name
from opcheck.spec.loaded_example import LoadedExample

Visit = tuple[str, int]  # a submodule's name, and which of its calls this is
Seen = dict[Visit, tuple[Any, Any]]  # its first input and its first output, in the order in which the calls end
_OWN_ERRORS = 64  # a difference counts from this many times the reference's own error in the kernel's dtype


def departure(loaded: LoadedExample, candidate: Any, call: Callable[[], None], case: Case) -> list[str]:
    """Compares the submodules that have the same name in both. Empty if the candidate calls none of them."""
    reference = loaded.targets.at(case.attrs)
    wide = {key: v.astype(np.float64) if dtype_name(v) in dtypes.FLOATS else v for key, v in case.inputs.items()}
    exact, narrow = (_traced(reference, partial(loaded.run, inputs, case.attrs)) for inputs in (wide, case.inputs))
    agreeing = None
    for visit, ours in _traced(candidate, call).items():
        if visit not in exact or visit not in narrow:
            continue
        input_differs, output_differs = map(_differs, ours, exact[visit], narrow[visit])
        if output_differs:
            after = f"what the candidate computes {f'after {agreeing} and ' * bool(agreeing)}before it"
            cause = f"its input already differs, so look at {after}" if input_differs else "its input still agrees"
            return [f"the first submodule that diverges is {visit[0]}; {cause}"]
        agreeing = visit[0]
    return [f"every submodule that the candidate calls agrees with the reference, up to {agreeing}"] * bool(agreeing)


def _traced(module: Any, call: Callable[[], Any]) -> Seen:
    seen: Seen = {}
    counts, inputs = Counter[str](), dict[str, Any]()

    def before(name: str, _: Any, arguments: Any) -> None:
        inputs[name] = _first(arguments)  # now, since the submodule may work in place

    def after(name: str, _: Any, arguments: Any, result: Any) -> None:
        counts[name] += 1
        seen[name, counts[name]] = inputs.pop(name, None), _first(result)

    with ExitStack() as hooks:
        for name, part in list(module.named_modules())[1:]:
            hooks.enter_context(part.register_forward_pre_hook(partial(before, name)))
            hooks.enter_context(part.register_forward_hook(partial(after, name)))
        call()
    return seen


def _first(value: Any) -> Any:
    first = next(iter(value), None) if isinstance(value, list | tuple) else value
    return first.detach().to("cpu", copy=True) if isinstance(first, torch.Tensor) else None


def _differs(ours: Any, exact: Any, narrow: Any) -> bool:
    if ours is None or exact is None or not exact.numel() or not exact.is_floating_point():
        return False
    if ours.shape != exact.shape or bool((ours.isfinite() != exact.isfinite()).any()):
        return True
    error, own, size = ((one.double() - exact).nan_to_num(0, 0, 0).abs().max() for one in (ours, narrow, exact * 0))
    return bool(error > _OWN_ERRORS * (own + torch.finfo(narrow.dtype).eps * size / 4))
