"""JAX. Forward calls are made as users make them; a gradient is compiled whole, once for each shape."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, dtype_name
from opcheck.backends.base import Tensors
from opcheck.backends.frameworks import bindings
from opcheck.backends.frameworks.framework import FrameworkBackend, Function, OpBinding
from opcheck.backends.frameworks.jax_inference import EVAL_SHAPE, eval_shape_claim
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.declaration import FLUSH_SUBNORMALS
from opcheck.errors import UsageError
from opcheck.results import BackendInfo
from opcheck.spec.model import Spec

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")  # a GPU would round float32 operands to TF32

_NO_KERNEL = re.compile(r"does not accept dtype|[Uu]nsupported .*type|not implemented")
_MOST_COMPILED = 512


class JaxBackend(FrameworkBackend):
    few_shapes = True
    inferences = (EVAL_SHAPE,)
    keeps_state = False  # and a new process would have to compile everything again

    def __init__(self, device: str) -> None:
        super().__init__()
        bindings.listed("jax")  # before any fork
        commit = getattr(jax.version, "_git_hash", None)
        self.info = BackendInfo("jax", jax.__version__, device, jax.__path__[0], commit)
        self._compiled: dict[str, Function] = {}
        # JAX starts its threads when a device is first looked up, and cannot be forked after that.
        if device != "cpu":
            try:
                self.tensor(np.ones(1))
            except (RuntimeError, ValueError, IndexError) as error:
                raise UsageError(f"--device {device}: JAX cannot use it: {error}") from None

    @cached_property
    def _device(self) -> Any:
        platform, _, number = self.info.device.partition(":")
        device = jax.devices(platform)[int(number or 0)]
        jax.config.update("jax_default_device", device)
        return device

    def bind(self, spec: Spec) -> OpBinding:
        if binding := bindings.listed("jax").get(spec.op):
            return binding
        # A function of the same name is trusted only where there are no attributes to name differently.
        function = None if spec.named_arguments else getattr(jnp, spec.op, None)
        return OpBinding(function if callable(function) else None)

    def infer(self, spec: Spec, case: Case, source: str) -> Claim:
        return eval_shape_claim(case, self.builder(spec, case))

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        def backward(leaves: Any, others: Any, seeds: Any) -> Any:
            return self._backward(spec, case, leaves, others, seeds)

        outputs, gradients = self._run(backward, spec, case, tensors, dict(upstream))
        return outputs, gradients

    def second_gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors, directions: Tensors
    ) -> dict[str, Any]:
        def backward(leaves: Any, others: Any, seeds: Any, ways: Any) -> Any:
            _, pull = jax.vjp(lambda at, weights: self._backward(spec, case, at, others, weights)[1], leaves, seeds)
            by_input, by_seed = _pulled(pull, ways)
            return by_input | by_seed

        return dict(self._run(backward, spec, case, tensors, dict(upstream), dict(directions)))

    def _backward(self, spec: Spec, case: Case, leaves: Any, others: Any, seeds: Any) -> tuple[Any, Any]:
        def forward(at: Any) -> tuple[Any, Any]:
            scalars = {key: case.inputs[key].item() for key in case.scalars}
            given = {**at, **others, **scalars}
            outputs = self.call(spec, case, {key: given[key] for key in case.inputs})
            return {key: outputs[key] for key in seeds}, outputs

        _, pull, outputs = jax.vjp(forward, leaves, has_aux=True)
        # An output of the wrong dtype is to be reported as that, and not as JAX's refusal of our upstream gradient.
        return outputs, _pulled(pull, {key: seed.astype(outputs[key].dtype) for key, seed in seeds.items()})[0]

    def _run(self, backward: Function, spec: Spec, case: Case, tensors: Tensors, *more: Any) -> Any:
        leaves = {key: tensors[key] for key in case.wanted_gradients}
        others = {key: value for key, value in tensors.items() if key not in leaves and key not in case.scalars}
        if spec.op in self._adopted:  # which need not be traceable by `jit`
            return backward(leaves, others, *more)
        constants = repr((spec.op, case.check, case.attrs, [(key, tensors[key]) for key in case.scalars], [*tensors]))
        if len(self._compiled) > _MOST_COMPILED:
            self._compiled.clear()
        if constants not in self._compiled:
            self._compiled[constants] = jax.jit(backward)
        return self._compiled[constants](leaves, others, *more)

    def tensor(self, array: Array) -> Any:
        return jax.device_put(array, self._device)

    def is_tensor(self, value: Any) -> bool:
        return isinstance(value, jax.Array)

    def overlap(self, one: Any, other: Any) -> bool:
        return False  # its arrays cannot be changed, so sharing is harmless

    def is_unsupported(self, error: Exception) -> bool:
        return isinstance(error, NotImplementedError) or bool(_NO_KERNEL.search(str(error)))

    def is_out_of_memory(self, error: Exception) -> bool:
        return "RESOURCE_EXHAUSTED" in str(error)

    def is_device_error(self, error: Exception) -> bool:
        return "CUDA_ERROR" in str(error)

    def conventions(self, spec: Spec, case: Case) -> tuple[str, ...]:
        return self.arithmetic_conventions(case)

    def arithmetic_conventions(self, case: Case) -> tuple[str, ...]:
        has_floats = any(dtype_name(array) in dtypes.INEXACT for array in case.inputs.values())
        return (FLUSH_SUBNORMALS,) if has_floats else ()


def _pulled(pull: Callable[[Any], Any], seeds: Any) -> Any:
    """JAX's complex gradients are the conjugates of those that the other frameworks give."""
    return jax.tree.map(jnp.conj, pull(jax.tree.map(jnp.conj, seeds)))
