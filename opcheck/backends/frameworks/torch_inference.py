"""torch's two shape inferences: meta tensors for constant shapes, and the fake tensors that its compiler uses."""

from contextlib import nullcontext
from typing import Any

import torch

from opcheck.backends.frameworks.framework import Build
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.declared import is_constant, with_symbols
from opcheck.core.arrays import dtype_name

META, FAKE = "the meta kernel", "fake-tensor inference"


def _empty(case: Case, device: str) -> dict[str, Any]:
    return {
        key: torch.empty(array.shape, dtype=getattr(torch, dtype_name(array)), device=device)
        for key, array in case.inputs.items()
    }


def meta_claim(case: Case, build: Build) -> Claim | None:
    if not is_constant(case.declared):
        return None
    with nullcontext() if case.inputs else torch.device("meta"):
        return Claim(META, {key: tuple(value.shape) for key, value in build(_empty(case, "meta")).items()})


def fake_claim(case: Case, build: Build, device: str = "cpu") -> Claim:
    # These take over a second to import.
    from torch._dispatch.python import enable_python_dispatcher
    from torch._subclasses import fake_tensor
    from torch.fx.experimental import symbolic_shapes

    mode = fake_tensor.FakeTensorMode(shape_env=symbolic_shapes.ShapeEnv())
    kinds, declared = symbolic_shapes.DimDynamic, with_symbols(case.declared)
    inputs, names = {}, dict[Any, Any]()
    for key, tensor in _empty(case, device).items():
        sizes = [kinds.DYNAMIC if isinstance(told, str) else kinds.STATIC for told in declared[key]]
        inputs[key] = mode.from_tensor(tensor, symbolic_context=symbolic_shapes.StatelessSymbolicContext(sizes))
        for length, told in zip(inputs[key].shape, declared[key], strict=True):
            names |= {} if isinstance(length, int) else {length.node.expr: type(length.node.expr)(str(told))}
    try:
        # Without the dispatcher some ops quietly fix their lengths.
        with mode, enable_python_dispatcher():
            outputs = build(inputs)
    except (
        fake_tensor.DataDependentOutputException,
        fake_tensor.DynamicOutputShapeException,
        fake_tensor.UnsupportedOperatorException,
        symbolic_shapes.GuardOnDataDependentSymNode,
    ) as error:
        raise NotImplementedError(f"{type(error).__name__}: {error}") from None
    shapes = {
        key: tuple(n if isinstance(n, int) else str(n.node.expr.xreplace(names)) for n in value.shape)
        for key, value in outputs.items()
    }
    return Claim(FAKE, shapes, is_symbolic=True)
