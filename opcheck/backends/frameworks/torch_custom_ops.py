"""The `register_fake` of users' custom ops: what it claims, and where it differs from the op's real result."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

import torch

from opcheck.backends.frameworks.framework import Build
from opcheck.backends.frameworks.torch_inference import fake_claim
from opcheck.backends.outcome import Claim, Incident
from opcheck.cases.case import Case
from opcheck.cases.declared import is_constant
from opcheck.core.torch_tensors import to_tensor

REGISTER_FAKE = "register_fake"
_trees = torch.utils._pytree  # not imported, or every script for a bug report would import it too
_OWN_NAMESPACES = ("aten", "prim", "prims", "profiler")


def any_defined() -> bool:
    """Whether code outside torch has used `custom_op` or `register_fake`."""
    library = torch._library
    if any(not str(op._init_fn.__module__).startswith("torch.") for op in library.custom_ops.OPDEFS.values()):
        return True
    fakes = (entry.fake_impl.kernel for entry in library.simple_registry.singleton._data.values())
    return any(fake and not fake.source.startswith(torch.__path__[0]) for fake in fakes)


class _CustomCalls(torch.utils._python_dispatch.TorchDispatchMode):  # type: ignore[misc]
    """Hands each call of a custom op to a function, which makes it."""

    def __init__(self, call: Callable[[Any, Any, Any], Any]) -> None:
        super().__init__()
        self._call = call

    def __torch_dispatch__(self, op: Any, types: Any, arguments: Any = (), named: Any = None) -> Any:
        if op.namespace in _OWN_NAMESPACES:
            return op(*arguments, **named or {})
        return self._call(op, arguments, named or {})


def claim(case: Case, build: Build, device: Any, strided: Collection[str]) -> Claim:
    """Raises NotImplementedError if the kernel reaches no custom op that has a fake."""
    called = []

    def noted(op: Any, arguments: Any, named: Any) -> Any:
        called.append(op)
        return op(*arguments, **named)

    def watched(tensors: Any) -> dict[str, Any]:
        with _CustomCalls(noted):
            return build(tensors)

    try:
        claimed = fake_claim(case, watched, str(device))
    except Exception as error:
        if "no fake impl registered" in str(error):
            raise NotImplementedError(f"{called[-1].name()} has no register_fake") from None
        if called:
            raise
    if not called:
        raise NotImplementedError("the kernel reaches no custom op on fake tensors")
    is_compared = case.check == "shape" and is_constant(case.declared)
    return replace(
        claimed, source=REGISTER_FAKE, mismatches=_mismatches(case, build, device, strided) if is_compared else ()
    )


def _mismatches(case: Case, build: Build, device: Any, strided: Collection[str]) -> tuple[Incident, ...]:
    """The first on contiguous inputs, or else the first on transposed ones."""
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    found: list[Incident] = []

    def compared(op: Any, arguments: Any, named: Any) -> Any:
        mode = FakeTensorMode(shape_env=ShapeEnv(), static_shapes=True)
        fake_arguments, fake_named = _trees.tree_map_only(torch.Tensor, mode.from_tensor, (arguments, named))
        real = op(*arguments, **named)
        with mode:
            promised = op(*fake_arguments, **fake_named)
        found.extend(_differences(op.name(), promised, real, _trees.tree_leaves((arguments, named))))
        return real

    views = [key for key in strided if case.inputs[key].ndim > 1]
    for transposed in ([], views)[: 1 + bool(views)]:
        tensors = {key: to_tensor(array.copy(), device) for key, array in case.inputs.items()}
        tensors |= {key: tensors[key].mT.contiguous().mT for key in transposed}
        try:
            with _CustomCalls(compared):
                build(tensors)
        except Exception:
            break  # what the kernel itself refuses is a matter for `run`
    return tuple(found[:1])


def _differences(name: str, promised: Any, real: Any, arguments: list[Any]) -> Iterator[Incident]:
    for fake, tensor in zip(_trees.tree_leaves(promised), _trees.tree_leaves(real), strict=False):
        if not isinstance(fake, torch.Tensor) or not isinstance(tensor, torch.Tensor):
            continue
        source = f"the {REGISTER_FAKE} of {name}"
        if fake.dtype != tensor.dtype:
            yield Incident("dtype", REGISTER_FAKE, f"{source} gives {fake.dtype}; the op returns {tensor.dtype}")
        elif not all(isinstance(length, int) for length in fake.shape):
            continue  # a length that depends on the data
        elif fake.shape != tensor.shape:
            message = f"{source} gives the shape {list(fake.shape)}; the op returns {list(tensor.shape)}"
            yield Incident("shape", REGISTER_FAKE, message)
        elif tensor.numel() and _steps(fake) != _steps(tensor):
            given = ", ".join(str(one.stride()) for one in arguments if isinstance(one, torch.Tensor))
            message = f"{source} gives the strides {fake.stride()}; the op returns {tensor.stride()}"
            yield Incident("shape", "the strides of register_fake", f"{message}, for inputs with strides {given}")


def _steps(tensor: Any) -> list[int]:
    """The stride of an axis of length 1 means nothing."""
    return [stride for stride, length in zip(tensor.stride(), tensor.shape, strict=True) if length > 1]
