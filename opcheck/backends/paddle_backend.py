"""PaddlePaddle, through the public API that its users call."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import numpy.random  # Paddle 2.6.2 crashes if this is imported after it

from opcheck import dtypes
from opcheck.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.backends.base import Backend, Tensors, outputs_by_key
from opcheck.backends.paddle_bindings import PaddleBindings
from opcheck.cases.case import Case
from opcheck.cases.layouts import View
from opcheck.cases.support import Support
from opcheck.errors import UsageError
from opcheck.oracle.expected import FLUSH_SUBNORMALS
from opcheck.results import BackendInfo
from opcheck.spec.model import Spec, grouped

_DTYPES = tuple(name for name in dtypes.ALL if name not in ("uint16", "uint32", "uint64"))
_LAYOUTS = ("transposed", "stepped", "offset", "broadcast", "padded", "permuted")
_NO_KERNEL = re.compile(
    r"\(NotFound\).*(not registered|no kernels which are registered)|Null autograd_meta|doesn't have any grad",
    re.DOTALL,
)
_DETAILS = re.compile(r"\(at [^)]*\)|\[Hint:.*| Selected wrong DataType.*", re.DOTALL)


class PaddleBackend(Backend):
    def __init__(self) -> None:
        try:
            import paddle
        except ImportError as error:
            raise UsageError(f"--backend paddle cannot import Paddle ({error}): pip install paddlepaddle") from None
        paddle.disable_signal_handler()
        paddle.set_device("cpu")
        self._paddle = paddle
        self._bindings = PaddleBindings(paddle)
        self.info = BackendInfo("paddle", paddle.__version__)

    def survives_fork(self) -> bool:
        return True  # the idle thread that older releases start is not needed by CPU kernels

    def support(self, spec: Spec) -> Support:
        binding = self._bindings.of(spec)
        forward, inplace = binding.forms(spec)
        return Support(
            forward=forward,
            inplace=inplace,
            gradient=forward or inplace,
            dtypes=_DTYPES,
            layouts=_LAYOUTS,
            validates=True,
            declines_by_dtype=True,
            partial_gradients=True,
            scalar_operands=binding.scalar_operands,
            promotions=binding.promotions,
            output_dtypes=binding.output_dtypes,
        )

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        return self._call(spec, case, tensors, case.inplace)

    def _call(self, spec: Spec, case: Case, tensors: Tensors, inplace: bool) -> dict[str, Any]:
        result = self._bindings.of(spec).call(spec, grouped(tensors, spec.inputs), case, inplace)
        return outputs_by_key(spec, result)

    def gradients(
        self, spec: Spec, case: Case, tensors: Tensors, upstream: Tensors
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        leaves = {key: tensors[key] for key in case.wanted_gradients}
        for leaf in leaves.values():
            leaf.stop_gradient = False
        if self._bindings.of(spec).forms(spec)[0]:
            outputs = self._call(spec, case, tensors, inplace=False)
        else:
            # A leaf may not be overwritten, so an op that exists only in place works on a copy.
            copy = {key: tensor.clone() for key, tensor in tensors.items() if key == spec.inplace}
            outputs = self._call(spec, case, {**tensors, **copy}, inplace=True)
        keys = [key for key in upstream if not outputs[key].stop_gradient]
        if not keys:
            raise NotImplementedError("the op has no backward")
        gradients = self._paddle.grad(
            [outputs[key] for key in keys],
            list(leaves.values()),
            [upstream[key] for key in keys],
            allow_unused=True,
        )
        return outputs, dict(zip(leaves, gradients, strict=True))

    def tensor(self, array: Array) -> Any:
        # Paddle reads uint16 as the bits of bfloat16.
        return self._paddle.to_tensor(array.view(np.uint16) if dtype_name(array) == "bfloat16" else array)

    def view(self, storage: Any, view: View) -> Any:
        return self._paddle.as_strided(storage, view.shape, view.strides, view.offset * storage.element_size())

    def array(self, tensor: Any) -> Array:
        array: Array = tensor.numpy()
        return array.view(NUMPY_DTYPES["bfloat16"]) if tensor.dtype == self._paddle.bfloat16 else array

    def overlap(self, one: Any, other: Any) -> bool:
        return 0 not in (*one.shape, *other.shape) and bool(one._is_shared_buffer_with(other))

    def is_unsupported(self, error: Exception) -> bool:
        return isinstance(error, NotImplementedError) or bool(_NO_KERNEL.search(str(error)))

    def describe(self, error: BaseException) -> str:
        """Without the C++ traceback, the hint and the source location."""
        summary = str(error).rpartition("Error Message Summary:")[2].lstrip("\n-")
        return f"{type(error).__name__}: {_DETAILS.sub('', summary)}"

    def conventions(self, spec: Spec, case: Case) -> tuple[str, ...]:
        return tuple(self._conventions(spec, case))

    def _conventions(self, spec: Spec, case: Case) -> Iterator[str]:
        if self._bindings.of(spec).takes_legacy_path(spec, case):
            yield FLUSH_SUBNORMALS
