"""The measured oracle for a case that holds ONNX nodes: `onnx.reference` in float64."""

import gc
from collections.abc import Collection
from functools import cached_property
from typing import Any, cast

import numpy as np
import onnx

from opcheck.cases.case import Case, call_of, case_dtype
from opcheck.cases.onnx_graph import CONSTANT, feed_of, output_keys, parsed
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name, float_format
from opcheck.core.errors import OutsideDomainError, UsageError, one_line
from opcheck.oracle.base import Oracle
from opcheck.oracle.budgets import finite_size
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.oracle.expected import Expected
from opcheck.oracle.measured.evaluation import MeasuredEvaluation
from opcheck.oracle.measured.measurement import Measurement
from opcheck.oracle.measured.onnx_nodes import evaluated
from opcheck.oracle.measured.parts import PartMeasurement, is_setting
from opcheck.oracle.measured.reference import ULPS, widened
from opcheck.spec.loaded_example import Arrays
from opcheck.spec.model import Spec

_CHEAP, _LARGE = 150_000, 2**20  # elements
_MOST_SETTINGS = 8  # elements of a constant that says what to do, such as an exponent or Resize's scales
_CONTRACTIONS = ("MatMul", "Gemm", "Einsum", "Attention", "RNN", "GRU", "LSTM")
_ALONG_AN_AXIS = ("Softmax", "Normalization", "CumSum", "CumProd", "DFT", "STFT", "Loss")
_SUMMING = ("Reduce", "Global", "AveragePool", "LpPool")
_TRANSFORMS = ("DFT", "STFT")  # parts of whose results are zero for any input
# These subtract from 1, or take the logarithm of a sum near it.
_NEAR_ONE = ("LogSoftmax", "LogSumExp", "LogCumSumExp", "EntropyLoss", "Window", "RNN", "GRU", "LSTM")
# Their results jump where a rounding on the way goes the other way.
_JUMPING = ("Quantize", "Round", "Floor", "Ceil", "Sign", "Less", "Greater", "Equal", "Arg", "Cast", "Hardmax", "Mod")


class GraphEvaluation(Evaluation):
    """The outputs' shapes and dtypes are those that the reference gives for the case's own inputs."""

    is_costly = False

    def __init__(self, reference: Reference, support: Support, case: Case) -> None:
        self.reference, self.spec, self.case, self.limits = reference, reference.spec, case, support.limits
        self.dtype, self.attrs, self.call = case_dtype(self.spec, case), case.attrs, call_of(self.spec, case)
        try:
            self._model = parsed(case.attrs["graph"])
        except onnx.parser.ParseError as error:
            raise UsageError(f"graph: it is not in ONNX's text format: {one_line(str(error))}") from None
        self._opsets = {one.domain: one.version for one in self._model.opset_import}
        self._longest_sum, self._work = 1, 0
        self._narrow: Arrays = {}
        self._narrow = self._forward(case.inputs, None)
        self.inputs = {key: widened(array) for key, array in case.inputs.items()}
        self.outputs = {key: widened(array) for key, array in self._forward(self.inputs, None).items()}
        self.shapes = {key: array.shape for key, array in self.outputs.items()}
        self.output_dtypes = {key: dtype_name(array) for key, array in self._narrow.items()}
        inexact = [name for name in (self.dtype, *self.output_dtypes.values()) if name in dtypes.INEXACT]
        self.dtype, self.is_integer = next(iter(inexact), self.dtype), not inexact
        self.is_cheap = self._work <= _CHEAP

    def _forward(self, inputs: Arrays, seed: int | None) -> Arrays:
        """With a seed, every intermediate is also rounded at random."""
        is_own = all(inputs[key] is array for key, array in self.case.inputs.items())
        if is_own and self._narrow:
            return self._narrow
        is_wide = any(inputs[key].dtype != array.dtype for key, array in self.case.inputs.items())
        nodes, rng = self._model.graph.node, np.random.default_rng(seed or 0)
        try:
            values: dict[str, Any] = {"": None, **feed_of(self.attrs["graph"], inputs)}
            for node in nodes:
                given = [values[name] for name in node.input]
                results = evaluated(_without_narrowing(node) if is_wide else node, self._opsets, given)
                if not all(one is None or _is_tensor(one) for one in results):
                    raise OutsideDomainError(f"{node.op_type} gives something other than a tensor of numbers")
                results = [widened(one) if is_wide and one is not None else one for one in results]
                if seed is not None and len(nodes) > 1:
                    results = [_rounded_at_random(node.op_type, one, rng) for one in results]
                values |= {name: one for name, one in zip(node.output, results, strict=False) if name}
                if is_own:
                    self._meter(node.op_type, [one for one in given if one is not None], results)
            wanted = [values[one.name] for one in self._model.graph.output]
        except KeyError as error:
            raise OutsideDomainError(f"nothing gives the graph's {error}") from None
        return dict(zip(output_keys(len(wanted)), wanted, strict=True))

    def _meter(self, name: str, given: list[Array], results: list[Any]) -> None:
        """Notes about how many terms go into an element."""
        made, length = max([1, *(one.size for one in results if one is not None)]), 1
        if name.startswith("Conv") or name == "DeformConv":
            length = given[1].size // max(min(given[1].shape[:2]) if "Transpose" in name else len(given[1]), 1)
        elif name.endswith("Normalization") and name != "BatchNormalization":
            length = (
                given[0].size // max(len(given[0]), 1) if name.startswith(("Group", "Instance")) else given[-1].size
            )
        elif name.startswith(_SUMMING):
            length = given[0].size // made
        elif name in _CONTRACTIONS or name.endswith(_ALONG_AN_AXIS):
            length = max(length for one in given for length in (1, *one.shape))
        self._longest_sum, self._work = max(self._longest_sum, length), self._work + made * max(length // 64, 1)
        self._work += sum(one.size for one in given)

    def floor(self, key: str) -> float:
        maker = next((node for node in self._model.graph.node if key.replace(".", "") in node.output), None)
        return _hidden_terms(maker.op_type, self.outputs[key]) if maker else 0

    @cached_property
    def measurement(self) -> Measurement:
        may_jump = any(word in node.op_type for node in self._model.graph.node for word in _JUMPING)
        may_jump |= not set(self.output_dtypes.values()) <= set(dtypes.DIFFERENTIABLE)
        is_part, names = len(self._model.graph.node) > 1, {one.name for one in self._model.graph.input}
        # In a part the rounding of intermediates is measured directly, so whole numbers need not move.
        held = [
            key
            for key, array in self.inputs.items()
            if array.dtype.kind == "f"
            if (array.size <= _MOST_SETTINGS and CONSTANT + key.replace(".", "") in names)
            or (is_part and is_setting(array))
        ]
        given = self._forward, self.case.inputs, self.outputs, self._longest_sum, may_jump, (), held
        return (PartMeasurement if is_part else Measurement)(cast(MeasuredEvaluation, self), *given)


def _is_tensor(value: Any) -> bool:
    return isinstance(value, np.ndarray) and dtype_name(value) in NUMPY_DTYPES


def _without_narrowing(node: Any) -> Any:
    floats = (onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16)
    if node.op_type == "Cast" and any(one.name == "to" and one.i in floats for one in node.attribute):
        return onnx.helper.make_node("Cast", node.input, node.output, to=onnx.TensorProto.DOUBLE)
    return node


def _hidden_terms(op_type: str, result: Array) -> float:
    """The size of what a kernel rounds on the way, where moving the inputs does not show it."""
    if op_type in _TRANSFORMS:
        return float(finite_size(result).max(initial=0))
    return float(op_type.endswith(_NEAR_ONE))


def _rounded_at_random(op_type: str, array: Any, rng: np.random.Generator) -> Any:
    """A value that float32 holds is left alone, so moved data, ties and whole numbers stay as they are."""
    if array is None or array.dtype != np.float64:
        return array
    noise = ULPS * float_format("float32").eps * rng.standard_normal(array.shape, np.float32).astype(np.float64)
    floor = _hidden_terms(op_type, array)
    moved = np.asarray(array + noise * (abs(array) + floor), np.float32)
    return np.where(((array.astype(np.float32) == array) & (not floor)) | ~np.isfinite(moved), array, moved)


class GraphOracle(Oracle):
    def __init__(self, spec: Spec) -> None:
        super().__init__(Reference(spec))
        self._latest: GraphEvaluation | None = None

    def evaluate(self, support: Support, case: Case) -> GraphEvaluation:
        """A failure is judged several times in a row as it is confirmed."""
        if self._latest is None or self._latest.case is not case or self._latest.limits != support.limits:
            was_large, self._latest = self._latest and self._latest.case.size > _LARGE, None
            if was_large:  # a measurement is a cycle of few objects, so the collector would let many pile up
                gc.collect()
            self._latest = GraphEvaluation(self.reference, support, case)
        return self._latest

    def expected(self, evaluation: Evaluation, conventions: Collection[str]) -> dict[str, Expected]:
        assert isinstance(evaluation, GraphEvaluation)
        measurement, kinds = evaluation.measurement, evaluation.output_dtypes
        return {key: measurement.expected(key, kinds[key], evaluation.floor(key)) for key in evaluation.outputs}
