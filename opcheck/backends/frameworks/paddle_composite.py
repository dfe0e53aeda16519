"""Paddle's composite gradients: backward rules written as other ops, which static programs expand."""

from dataclasses import replace
from functools import partial
from typing import Any

from opcheck.backends.base import Backend, Tensors
from opcheck.backends.frameworks.framework import OpBinding
from opcheck.backends.frameworks.paddle_api import IS_VERSION_2, LEGACY
from opcheck.backends.frameworks.paddle_backend import PaddleBackend, paddle
from opcheck.cases.case import Case, gradient_name
from opcheck.cases.support import Support
from opcheck.core.arrays import Array, dtype_name
from opcheck.core.declaration import FLUSH_SUBNORMALS
from opcheck.core.dtypes import LOW
from opcheck.spec.model import Spec


class PaddleComposite(PaddleBackend):
    """Only `grad` is checked: the forward kernels are those of `paddle`."""

    tensor, array, overlap = Backend.tensor, Backend.array, Backend.overlap  # a program is fed NumPy arrays

    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.info = replace(self.info, name="paddle-composite")
        paddle.enable_static()
        # Paddle 2 cannot expand rules under a given upstream gradient, so there only `minus` is composite.
        paddle.base.core._set_prim_backward_enabled(not IS_VERSION_2)

    def bind(self, spec: Spec) -> OpBinding:
        binding = super().bind(spec)
        is_legacy = binding.name.startswith(LEGACY)
        return OpBinding(partial(_appended, binding.name.removeprefix(LEGACY))) if is_legacy else binding

    def support(self, spec: Spec) -> Support:
        eager = super().support(spec)
        return Support(
            gradient=eager.forward and eager.forward.without(spec.axis_attr),
            dtypes=tuple(name for name in self.dtypes if name not in ("bfloat16", *LOW)),  # which cannot be fed
            layouts=(),
            declines_by_dtype=True,
            partial_gradients=True,
        )

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        feed: dict[str, Array] = {**tensors, **{gradient_name(key): array for key, array in upstream.items()}}
        program = paddle.static.Program()
        with paddle.static.program_guard(program), paddle.static.scope_guard(paddle.static.Scope()):
            data = {key: paddle.static.data(key, array.shape, dtype_name(array)) for key, array in feed.items()}
            leaves = [data[key] for key in case.wanted_gradients]
            for leaf in leaves:
                self.watch(leaf)
            outputs = self.call(spec, case, {key: data[key] for key in tensors})
            seeds = [data[gradient_name(key)] for key in upstream]
            gradients = paddle.static.gradients([outputs[key] for key in upstream], leaves, seeds)
            if any((op.type if IS_VERSION_2 else op.name()).endswith("_grad") for op in program.global_block().ops):
                raise NotImplementedError("the op has no composite rule")
            wanted = {k: g for k, g in zip(case.wanted_gradients, gradients, strict=True) if g is not None}
            values = paddle.static.Executor().run(program, feed, fetch_list=list(wanted.values()))
        return {}, dict(zip(wanted, values, strict=True))

    def conventions(self, spec: Spec, case: Case) -> tuple[str, ...]:
        return (FLUSH_SUBNORMALS,)


def _appended(op_type: str, *tensors: Any) -> Any:
    """A legacy operator has no Python function that builds it into a static program."""
    block = paddle.static.default_main_program().global_block()
    out = block.create_var(dtype=tensors[0].dtype)
    block.append_op(type=op_type, inputs=dict(zip("XY", tensors, strict=False)), outputs={"Out": out})
    return out
