"""Paddle-Lite's x86 and host kernels, on programs of one operator."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from paddlelite import lite

from opcheck.backends.base import Tensors
from opcheck.backends.frameworks.framework import FrameworkBackend, OpBinding
from opcheck.backends.frameworks.paddle_operators import PaddleOperators
from opcheck.cases.case import Case, call_of
from opcheck.cases.sequences import Offsets
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo
from opcheck.spec.model import Spec

_PRECISIONS = {"float32": "FP32", "float64": "FP64"}  # the others are the dtypes' names
_REDUCTIONS = ("reduce_", "arg_max", "p_norm")
_DTYPE_TRIALS = 8  # a kernel may be missing for some attributes only, and each abort costs a process
_PACKS_WEIGHTS = ("conv2d", "conv2d_transpose")  # in its first run, so a predictor serves one filter
_MOST_PREDICTORS = 64
_CONVENTIONS = {"truncating-divide": dtypes.INTEGERS, "round-half-away": dtypes.FLOATS}
# These operators do not widen integers, as the specs do.
_OUTPUT_DTYPES = {
    name: {("out", one): one for one in dtypes.INTEGERS} for name in ("reduce_sum", "reduce_prod", "cumsum")
}


def _predictor(model: bytes, dtype_names: tuple[str, ...]) -> Any:
    precisions = [getattr(lite.PrecisionType, _PRECISIONS.get(name, name.upper())) for name in dtype_names]
    config = lite.CxxConfig()
    config.set_model_buffer(model, len(model), b"", 0)
    targets = lite.TargetType.X86, lite.TargetType.Host
    config.set_valid_places([lite.Place(target, precision) for target in targets for precision in precisions])
    return lite.create_paddle_predictor(config)


_kept_predictor = lru_cache(_MOST_PREDICTORS)(_predictor)


class PaddleLiteBackend(FrameworkBackend):
    # Its Python binding takes no float16, and an int8 tensor is a quantised one, which needs a scale.
    dtypes = ("bool", "int16", "int32", "int64", "uint8", "float32", "float64")
    has_gradients = False
    declining_abort = r"No kernels found|Can't find a '\w+' kernel|not been implemented|unsupport data type|no Op found"

    def __init__(self, device: str) -> None:
        super().__init__()
        if device != "cpu":
            raise UsageError(f"--device {device}: paddle-lite is checked on the cpu, with its x86 and host kernels")
        version = lite.Opt().version().removeprefix("v")
        self.info = BackendInfo("paddle-lite", version, device, str(Path(lite.__file__).parent))
        self._input_lod: dict[int, Offsets] = {}  # of the current call, by the `id` of an array
        self._output_lod: dict[int, Offsets] = {}

    def bind(self, spec: Spec) -> OpBinding:
        binding = PaddleOperators(self._run).bind(spec).with_rules(spec, _OUTPUT_DTYPES, _CONVENTIONS)
        if not (function := binding.function) or not (name := spec.axis_attr):
            return binding
        return replace(binding, with_axis=lambda x, y, axis: function(x, y, **{name: axis}))

    def support(self, spec: Spec) -> Support:
        # It never raises: invalid input either aborts the process or is computed on.
        trials = _DTYPE_TRIALS if {*spec.named_arguments} - {spec.axis_attr} else 1
        return replace(super().support(spec), validates=False, has_lod=True, dtype_trials=trials)

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        self._input_lod = {id(tensors[key]): offsets for key, offsets in case.lod.items()}
        outputs = super().forward(spec, case, tensors)
        if not self._reduces_to_a_vector(spec, case):
            return outputs
        return {key: value.reshape(()) if value.shape == (1,) else value for key, value in outputs.items()}

    def _reduces_to_a_vector(self, spec: Spec, case: Case) -> bool:
        is_reduction = self._bindings[spec.op].name.startswith(_REDUCTIONS)
        return is_reduction and () in call_of(spec, case).output_shapes().values()

    def conventions(self, spec: Spec, case: Case) -> tuple[str, ...]:
        return ("no-0d-reductions",) if self._reduces_to_a_vector(spec, case) else ()

    def set_lod(self, tensor: Any, offsets: Offsets) -> None:
        return  # `_run` sets it, once the array is in a predictor

    def lod(self, tensor: Any) -> Offsets:
        return self._output_lod[id(tensor)]

    def _run(self, op_type: str, model: bytes, feed: list[Array], count: int) -> list[Array]:
        make = _predictor if op_type in _PACKS_WEIGHTS or self._input_lod else _kept_predictor
        predictor = make(model, tuple(dict.fromkeys([*map(dtype_name, feed), "float32"])))
        for place, array in enumerate(feed):
            predictor.get_input(place).from_numpy(array)
            if id(array) in self._input_lod:
                predictor.get_input(place).set_lod(self._input_lod[id(array)])
        predictor.run()
        outputs = [predictor.get_output(place) for place in range(count)]
        arrays = [_copy_of(output.numpy()) for output in outputs]
        self._output_lod = {id(a): tuple(map(tuple, output.lod())) for a, output in zip(arrays, outputs, strict=True)}
        return arrays


def _copy_of(view: Array) -> Array:
    """The Python binding gives booleans strides of 0. That is no kernel's fault, and would hide those that are."""
    if view.dtype == np.bool_ and view.size:
        view = np.lib.stride_tricks.as_strided(view, (view.size,), (1,)).reshape(view.shape)
    return view.copy()
