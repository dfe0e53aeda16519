"""JAX. Forward calls are made as users make them; a gradient is compiled whole, once for each shape."""

import operator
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
from opcheck.backends.frameworks.framework import FrameworkBackend, Function, OpBinding, promotion_table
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
        if spec.op in _BINDINGS:
            return _BINDINGS[spec.op]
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
        return outputs, _pulled(pull, seeds)[0]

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


def _promote(one: str, other: str) -> str:
    """JAX's own statement of its rule, which its kernels must keep."""
    return str(jnp.result_type(one, 0.5 if other == "float" else other))


def _arithmetic(function: Function, with_scalar: Function, takes_complex: bool = True) -> OpBinding:
    table = promotion_table(_promote, true_division=function is jnp.divide)
    if function is jnp.divide:
        # Integers of up to 32 bits are divided in float32.
        table |= {(name, other): "float32" for name in dtypes.INTEGERS if "64" not in name for other in (name, "int")}
    promotions = {pair: to for pair, to in table.items() if takes_complex or "complex" not in to}
    return OpBinding(function, with_scalar=with_scalar, scalar_operands=("x", "y"), promotions=promotions)


def _matmul(x: Any, y: Any, transpose_x: bool = False, transpose_y: bool = False) -> Any:
    return jnp.matmul(x.mT if transpose_x and x.ndim > 1 else x, y.mT if transpose_y and y.ndim > 1 else y)


_OPPOSITE = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def _fft_c2c(x: Any, axes: list[int], normalization: str, forward: bool) -> Any:
    return (jnp.fft.fftn if forward else jnp.fft.ifftn)(x, axes=axes, norm=normalization)


def _fft_r2c(x: Any, axes: list[int], normalization: str, forward: bool, onesided: bool) -> Any:
    if not onesided:
        return _fft_c2c(x, axes, normalization, forward)
    if forward:
        return jnp.fft.rfftn(x, axes=axes, norm=normalization)
    return jnp.fft.rfftn(x, axes=axes, norm=_OPPOSITE[normalization]).conj()


def _fft_c2r(x: Any, axes: list[int], normalization: str, forward: bool, last_dim_size: int = 0) -> Any:
    lengths = [*(x.shape[axis] for axis in axes[:-1]), last_dim_size] if last_dim_size else None
    if forward:
        return jnp.fft.irfftn(x.conj(), lengths, axes, _OPPOSITE[normalization])
    return jnp.fft.irfftn(x, lengths, axes, normalization)


_BINDINGS = {
    "minimum": OpBinding(jnp.minimum),
    "maximum": OpBinding(jnp.maximum),
    "add": _arithmetic(jnp.add, operator.add),
    "subtract": _arithmetic(jnp.subtract, operator.sub),
    "multiply": _arithmetic(jnp.multiply, operator.mul),
    "divide": _arithmetic(jnp.divide, operator.truediv),
    "floor_divide": _arithmetic(jnp.floor_divide, operator.floordiv, takes_complex=False),
    "remainder": _arithmetic(jnp.remainder, operator.mod, takes_complex=False),
    "pow": _arithmetic(jnp.power, operator.pow),
    "fill": OpBinding(lambda x, value=0: jnp.full_like(x, value)),
    "fill_diagonal": OpBinding(lambda x, value=0: jnp.fill_diagonal(x, value, inplace=False), lacks=("offset", "wrap")),
    "matmul": OpBinding(_matmul),
    "sum": OpBinding(
        lambda x, axis=(), keepdim=False: jnp.sum(x, tuple(axis) or None, keepdims=keepdim),
        output_dtypes={("out", name): "uint64" for name in dtypes.UNSIGNED},
    ),
    "softmax": OpBinding(jax.nn.softmax),
    "gather": OpBinding(lambda x, index, axis=0: jnp.take(x, index, axis)),
    "topk": OpBinding(
        lambda x, k=1, **attrs: tuple(jax.lax.top_k(x, k, **attrs)),
        lacks=("largest", "sorted"),
        output_dtypes={("indices", name): "int32" for name in dtypes.ALL},
    ),
    "fft_c2c": OpBinding(_fft_c2c),
    "fft_r2c": OpBinding(_fft_r2c),
    "fft_c2r": OpBinding(_fft_c2r),
}
