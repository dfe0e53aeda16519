"""JAX. Forward calls are made as users make them; a gradient is compiled whole, with many others in one graph."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.special
import numpy as np

from opcheck.backends.base import Tensors
from opcheck.backends.frameworks.dialect import Dialect
from opcheck.backends.frameworks.framework import (
    FrameworkBackend,
    Function,
    OpBinding,
    by_name,
    operator_of,
    promotion_table,
)
from opcheck.backends.frameworks.jax_inference import EVAL_SHAPE, eval_shape_claim
from opcheck.backends.graphs import Graphs
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name
from opcheck.core.declaration import FLUSH_SUBNORMALS
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo
from opcheck.spec.model import Spec

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or each process takes most of the device
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")  # a GPU would round float32 operands to TF32

_NO_KERNEL = re.compile(r"does not accept dtype|[Uu]nsupported .*type|not implemented|can't apply forward-mode")
_MOST_CALLS = {"grad": 30, "grad2": 20, "jvp": 20}
# The results whose documented dtype is not the spec's, by function.
_OUTPUT_DTYPES = {
    **{f"numpy.{name}": {("out", one): "uint64" for one in dtypes.UNSIGNED} for name in ("sum", "prod")},
    **{f"numpy.{name}": {("out", one): one for one in dtypes.INTEGERS} for name in ("cumsum", "cumprod")},
    "numpy.searchsorted": {("out", one): "int32" for one in dtypes.ALL},
    "lax.top_k": {("indices", one): "int32" for one in dtypes.ALL},
}


def _promote(one: str, other: str) -> str:
    """The promotion that JAX documents, and so the dtype that its kernels must return."""
    return str(jnp.result_type(one, 0.5 if other == "float" else other))


class _XlaGraphs(Graphs):
    def compiled(self, function: Function, shared: bool = False) -> Function:
        compiled: Function = jax.jit(function)
        return compiled

    def finish(self, arguments: Sequence[Any], results: Sequence[Any]) -> None:
        jax.block_until_ready(results)


class JaxBackend(FrameworkBackend):
    dtypes = (*FrameworkBackend.dtypes, *dtypes.LOW)
    few_shapes = True
    has_forward_mode = True
    inferences = (EVAL_SHAPE,)
    keeps_state = False  # and a new process would have to compile everything again
    graphs: Graphs

    def __init__(self, device: str) -> None:
        super().__init__()
        commit = getattr(jax.version, "_git_hash", None)
        self.info = BackendInfo("jax", jax.__version__, device, jax.__path__[0], commit)
        self.graphs = _XlaGraphs()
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
        binding = Dialect("jax", jax).bind(spec) if spec.has_calls("jax") else by_name(jnp, spec)
        binding = binding.with_rules(spec, _OUTPUT_DTYPES)
        if not (name := operator_of(spec)):
            return binding
        table = promotion_table(_promote, true_division=name == "truediv")
        if name == "truediv":  # integers of up to 32 bits are divided in float32
            table |= {(one, other): "float32" for one in dtypes.INTEGERS if "64" not in one for other in (one, "int")}
        return binding.with_operator(name, table)

    def support(self, spec: Spec) -> Support:
        self.graphs = _XlaGraphs()
        return replace(super().support(spec), compiled_calls=_MOST_CALLS)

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

    def tangents(
        self, spec: Spec, case: Case, tensors: Tensors, directions: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        def pushed(leaves: Any, others: Any, ways: Any) -> Any:
            def forward(at: Any) -> tuple[Any, Any]:
                outputs = self._outputs(spec, case, at, others)
                return {key: one for key, one in outputs.items() if jnp.issubdtype(one.dtype, jnp.inexact)}, outputs

            _, tangents, outputs = jax.jvp(forward, (leaves,), (ways,), has_aux=True)
            return outputs, tangents

        outputs, tangents = self._run(pushed, spec, case, tensors, dict(directions))
        return outputs, tangents

    def _outputs(self, spec: Spec, case: Case, leaves: Any, others: Any) -> dict[str, Any]:
        given = {**leaves, **others, **{key: case.inputs[key].item() for key in case.scalars}}
        return self.call(spec, case, {key: given[key] for key in case.inputs})

    def _backward(self, spec: Spec, case: Case, leaves: Any, others: Any, seeds: Any) -> tuple[Any, Any]:
        def forward(at: Any) -> tuple[Any, Any]:
            outputs = self._outputs(spec, case, at, others)
            return {key: outputs[key] for key in seeds}, outputs

        _, pull, outputs = jax.vjp(forward, leaves, has_aux=True)
        # An output of the wrong dtype is to be reported as that, and not as JAX's refusal of our upstream gradient.
        return outputs, _pulled(pull, {key: seed.astype(outputs[key].dtype) for key, seed in seeds.items()})[0]

    def _run(self, backward: Function, spec: Spec, case: Case, tensors: Tensors, *more: Any) -> Any:
        leaves = {key: tensors[key] for key in case.wanted_gradients}
        others = {key: value for key, value in tensors.items() if key not in leaves and key not in case.scalars}
        if spec.op in self._adopted or spec.has_unknown_lengths:  # which need not be traceable by `jit`
            return backward(leaves, others, *more)

        def call(tensors: Any) -> Any:
            return backward(*tensors)

        return self.graphs.run(case, call, (leaves, others, *more))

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

    def synchronize(self) -> None:
        if self.info.device != "cpu":
            self.tensor(np.ones(1)).block_until_ready()

    def conventions(self, spec: Spec, case: Case) -> tuple[str, ...]:
        return self.arithmetic_conventions(case)

    def arithmetic_conventions(self, case: Case) -> tuple[str, ...]:
        names = map(dtype_name, case.inputs.values()) if case.inputs else case.attrs.values()
        has_floats = any(name in dtypes.INEXACT for name in names)
        return (FLUSH_SUBNORMALS,) if has_floats else ()


def _pulled(pull: Callable[[Any], Any], seeds: Any) -> Any:
    """JAX's complex gradients are the conjugates of those that the other frameworks give."""
    return jax.tree.map(jnp.conj, pull(jax.tree.map(jnp.conj, seeds)))
