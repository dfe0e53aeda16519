"""What every ONNX runtime shares: the models, the standard's own rules, and how a call is declined."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any
from unittest import SkipTest

import numpy as np
from onnx import defs

from opcheck.backends.base import MalformedError, Tensors
from opcheck.backends.frameworks.bindings.onnx import Step
from opcheck.backends.frameworks.framework import FrameworkBackend, OpBinding
from opcheck.backends.frameworks.onnx_graphs import graph_model
from opcheck.backends.frameworks.onnx_models import InvalidModelError, checked_model
from opcheck.backends.frameworks.onnx_nodes import Onnx
from opcheck.backends.frameworks.onnx_opsets import OLDEST_OPSET, OPSET, low_dtypes
from opcheck.cases.case import MODES, Case
from opcheck.cases.onnx_graph import output_keys
from opcheck.cases.support import Form, Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name
from opcheck.core.declaration import FLUSH_SUBNORMALS, NARROW_TO_32_BITS, TF32
from opcheck.core.errors import UsageError, unknown
from opcheck.core.results import BackendInfo
from opcheck.spec.model import Spec

Run = Callable[[dict[str, Array]], Sequence[Any]]

_MOST_LOADED, _LARGEST_KEPT = 64, 2**20  # models, and bytes of one that holds a real model's weights
_DTYPE_TRIALS = 4  # a first case may be declined for its attributes, not for its dtype
_NO_KERNEL = re.compile(r"not.?implemented|not supported|unsupported|no (conversion rule|implementation)", re.I)
# The standard itself says these: Div truncates integers, Mod takes floats only as fmod, and no node widens integers.
_STANDARD = {"truncating-divide": dtypes.INTEGERS, "c-fmod": dtypes.FLOATS}
_OUTPUT_DTYPES = {
    node: {("out", one): one for one in dtypes.INTEGERS} for node in ("ReduceSum", "ReduceProd", "CumSum", "CumProd")
}
_BY_DTYPE = {FLUSH_SUBNORMALS: dtypes.INEXACT, TF32: ("float32",), NARROW_TO_32_BITS: tuple(dtypes.NARROWED)}


class OnnxBackend(FrameworkBackend):
    """A runtime of ONNX models. A subclass defines `load`."""

    opset: int | None = None  # of every model; if None, the patterns', or the newest below it that the runtime loads
    modes: tuple[str, ...] = ("constant",)
    follows: tuple[str, ...] = ()  # the runtime's own conventions
    dtypes = tuple(name for name in dtypes.ALL if name != "bfloat16")  # which few runtimes take from NumPy
    has_gradients = False

    def __init__(self, device: str) -> None:
        super().__init__()
        self.info = BackendInfo(type(self).__name__, "", device)
        self.active_modes: tuple[str, ...] = ()  # of the case that is being run
        self._is_valid_call, self._has_reached_runtime = True, False
        self._is_opset_settled = self.opset is not None
        self._loaded: dict[tuple[Any, ...], Run] = {}
        newest = defs.onnx_opset_version()
        if self.opset is not None and (type(self.opset) is not int or not OLDEST_OPSET <= self.opset <= newest):
            raise UsageError(f"the opset must be a whole number from {OLDEST_OPSET} to {newest}, not {self.opset!r}")
        if not isinstance(self.modes, tuple | list):
            raise UsageError(f"the modes must be a list of names, not {self.modes!r}")
        for mode in [mode for mode in map(str, self.modes) if mode not in MODES]:
            raise UsageError(unknown("mode", mode, MODES))

    @abstractmethod
    def load(self, model: bytes) -> Run:
        """A function from the model's inputs by name to its outputs in order. It is kept for calls of that model."""

    def bind(self, spec: Spec) -> OpBinding:
        own = dict.fromkeys(self.follows, spec.dtypes)
        return Onnx(self._node).bind(spec).with_rules(spec, _OUTPUT_DTYPES, own | _STANDARD)

    def support(self, spec: Spec) -> Support:
        if spec.definition.is_in_the_case:
            form, modes = Form.complete(spec), tuple(self.modes)
            return Support(form, dtypes=self.dtypes, layouts=(), few_shapes=self.few_shapes, modes=modes)
        return replace(super().support(spec), modes=tuple(self.modes), dtype_trials=_DTYPE_TRIALS)

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        self.active_modes = tuple(mode for mode in case.modes if mode in self.modes)
        if spec.definition.is_in_the_case:
            return self._graph(case.attrs["graph"], tensors)
        self._is_valid_call, self._has_reached_runtime = case.check != "reject", False
        if self._is_valid_call:
            return super().forward(spec, case, tensors)
        try:
            return self._invalid_call(spec, case, tensors)
        except Exception as error:
            if self._has_reached_runtime or isinstance(error, NotImplementedError):
                raise
            # The refusal is opcheck's own, and must not be counted for the runtime.
            raise InvalidModelError(f"no model can be written for this call: {error}") from None

    def _invalid_call(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        """It may still be the input of a valid model, if that leaves its shapes and axes open."""
        try:
            return super().forward(spec, case, tensors)
        except InvalidModelError:
            self.active_modes = tuple(mode for mode in ("dynamic", "fed") if mode in self.modes)
            if not self.active_modes:
                raise
        return super().forward(spec, case, tensors)

    def _node(self, op_type: str, *inputs: Any, outputs: int = 1, **attrs: Any) -> Any:
        step = Step(op_type, inputs, attrs)
        for name in sorted(low_dtypes(step).difference(self.dtypes)):
            raise NotImplementedError(f"the runtime is not given {name}")
        try:
            results = self._run(step, outputs)
        except Exception:
            if not self._has_reached_runtime or not self._lower_opset():
                raise
            results = self._run(step, outputs)
        self._is_opset_settled = True
        arrays = self._arrays(results, outputs)
        return arrays[0] if outputs == 1 else tuple(arrays)

    def _graph(self, text: str, tensors: Tensors) -> dict[str, Any]:
        model, feed, outputs = graph_model(text, tensors)
        run = self._kept(model) if len(model) <= _LARGEST_KEPT else self.load(model)
        return dict(zip(output_keys(outputs), self._arrays(run(feed), outputs), strict=True))

    def _arrays(self, results: Any, outputs: int) -> list[Any]:
        if not isinstance(results, list | tuple):
            what = "None" if results is None else f"a {type(results).__name__}"
            raise MalformedError("shape", f"returned {what}, expected a list of the model's outputs")
        if len(results) != outputs:
            raise MalformedError("shape", f"returned {len(results)} outputs, and the model has {outputs}")
        return [one if isinstance(one, np.ndarray) else self.array(one) for one in results]

    def _run(self, step: Step, outputs: int) -> Any:
        model, feed = checked_model(step, outputs, self.opset, self.active_modes, self._is_valid_call)
        self._has_reached_runtime = True
        return self._kept(model)(feed)

    def _kept(self, model: bytes) -> Run:
        if (key := (model, self.active_modes)) not in self._loaded:
            if len(self._loaded) == _MOST_LOADED:
                self._loaded.clear()
            self._loaded[key] = self.load(model)
        return self._loaded[key]

    def forget_generators(self) -> None:
        self._loaded.clear()

    def _lower_opset(self) -> bool:
        """If the first call fails, the opset may be why. A trivial model then shows which one the runtime takes."""
        if self._is_opset_settled:
            return False
        self._is_opset_settled = True
        step = Step("Add", (np.ones(2, np.float32), np.ones(2, np.float32)), {})
        for opset in range(OPSET, OLDEST_OPSET - 1, -1):
            model, feed = checked_model(step, 1, opset, ())
            try:
                self.load(model)(feed)
            except Exception:
                continue
            self.opset = opset if opset < OPSET else None
            break
        return self.opset is not None

    def conventions(self, spec: Spec, case: Case) -> tuple[str, ...]:
        used = {*map(dtype_name, case.inputs.values()), *(one for one in case.attrs.values() if isinstance(one, str))}
        return tuple(name for name in self.follows if not used.isdisjoint(_BY_DTYPE.get(name, ())))

    def overlap(self, one: Any, other: Any) -> bool:
        return False  # ONNX's tensors are values, so a runtime may hand out a view, or a buffer that it uses again

    def is_unsupported(self, error: Exception) -> bool:
        """ONNX's backend interface declines with SkipTest."""
        return isinstance(error, NotImplementedError | SkipTest) or bool(_NO_KERNEL.search(str(error)))
