"""Several ATen calls as one case: their text, how a kernel's process compiles them, and their oracle.

The text is like `t0 = aten.div.Tensor(self=x0, other=2.0); out0 = aten.erf.default(self=t0)`. It is parsed, never run.
"""

import ast
import math
import signal
from collections.abc import Mapping
from contextlib import nullcontext
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils._pytree import tree_leaves

from opcheck.backends.base import Backend
from opcheck.backends.call import ending_of
from opcheck.backends.outcome import Outcome
from opcheck.cases import layouts
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core.arrays import Array, float_format
from opcheck.core.aten_modes import Meter, RoundingNoise
from opcheck.core.errors import OutsideDomainError, one_line
from opcheck.core.torch_tensors import default_dtype, to_array, to_tensor
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.measured.parts import PartMeasurement, is_setting
from opcheck.oracle.measured.reference import ULPS
from opcheck.oracle.recorded import Arrays, RecordedEvaluation, RecordedOracle, recorded_spec
from opcheck.spec.model import Spec
from opcheck.tools.model.aten_calls import arguments_of, overload_of, written_arguments

GRAPH = "aten.graph"
_NUMBERS = {"inf": math.inf, "nan": math.nan}


class _Line(NamedTuple):
    results: dict[str, int]  # each name with its place among what the call returns
    call: Case  # with its attributes
    tensors: dict[str, str]  # for each key of an argument, the value's name


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Name(id=name) if name in _NUMBERS:
            return _NUMBERS[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_literal(operand)
        case ast.List(elts=members):
            return tuple(map(_literal, members))
    return ast.literal_eval(node)


def _line(statement: ast.stmt) -> _Line:
    match statement:
        case ast.Assign(targets=[target], value=ast.Call(func=function, args=[], keywords=keywords)):
            if not overload_of(call := ast.unparse(function)):
                raise ValueError(f"this torch has no overload {call}")
        case _:
            raise ValueError(f"expected `name = aten.op.overload(argument=...)`, not `{ast.unparse(statement)}`")
    attrs, tensors = dict[str, Any](), dict[str, str]()
    for name, value in ((str(one.arg), one.value) for one in keywords):
        members = (
            {f"{name}[{i}]": one for i, one in enumerate(value.elts)} if isinstance(value, ast.List) else {name: value}
        )
        named = {key: one.id for key, one in members.items() if isinstance(one, ast.Name) and one.id not in _NUMBERS}
        tensors |= named
        attrs |= {} if named else {name: _literal(value)}
    names = map(ast.unparse, target.elts if isinstance(target, ast.Tuple) else [target])
    results = {name: place for place, name in enumerate(names) if name != "_"}
    return _Line(results, Case(call, "forward", {}, attrs), tensors)


@lru_cache(maxsize=16)
def parsed(text: str) -> list[_Line]:
    """Raises ValueError with the cause."""
    try:
        return [_line(statement) for statement in ast.parse(text).body]
    except (SyntaxError, TypeError) as error:
        raise ValueError(f"graph: {error}") from None


def output_names(text: str) -> list[str]:
    return [name for line in parsed(text) for name in line.results if name.startswith("out")]


def _run(lines: list[_Line], given: Mapping[str, Any], device: Any, is_wide: bool = False) -> dict[str, Any]:
    """A call that writes to an argument gets a copy of it."""
    values = dict(given)
    for line in lines:
        overload = overload_of(line.call.op)
        arguments = arguments_of(line.call, {key: values[name] for key, name in line.tensors.items()}, device)
        for name in written_arguments(overload, arguments):
            if torch.is_tensor(arguments.get(name)):
                arguments[name] = arguments[name].clone()
        for name, value in arguments.items() if is_wide else ():
            if isinstance(value, torch.dtype) and (value.is_floating_point or value.is_complex):
                arguments[name] = torch.complex128 if value.is_complex else torch.float64
        returned = tree_leaves(overload(**arguments))
        values |= {name: returned[place] for name, place in line.results.items()}
    return values


def _placed(case: Case, inputs: Arrays, device: str) -> dict[str, Any]:
    tensors = {}
    for key, array in inputs.items():
        if key in case.layouts:
            storage, view = layouts.lay_out(layouts.conform(array, case.layouts[key]), case.layouts[key])
            tensors[key] = to_tensor(storage, device).as_strided(*view).detach()
        else:
            tensors[key] = to_tensor(np.array(array, order="C"), device)
    return tensors


def execute_graph(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome:
    """The executor of a kernel's process. A backend that compiles gets the calls as one graph."""
    device, lines, names = backend.info.device, parsed(case.attrs["graph"]), output_names(case.attrs["graph"])

    def call(tensors: Any) -> list[Any]:
        values = _run(lines, dict(zip(case.inputs, tensors, strict=True)), device)
        return [values[name] for name in names]

    signal.setitimer(signal.ITIMER_REAL, timeout)
    try:
        if backend.graphs is not None:
            torch.compiler.reset()  # or it keeps every graph
        with torch.no_grad():
            run = call if backend.graphs is None else backend.graphs.compiled(call)
            results = run(list(_placed(case, case.inputs, device).values()))
        return Outcome(outputs=dict(zip(names, map(to_array, results), strict=True)))
    except Exception as error:
        return Outcome(ending_of(backend, error), one_line(backend.describe(error)))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


class _GraphEvaluation(RecordedEvaluation):
    def __init__(self, oracle: "GraphOracle", support: Support, case: Case) -> None:
        super().__init__(oracle, support, case)
        self._oracle, self.is_cheap = oracle, True  # beside a compilation
        held = [key for key, array in self.inputs.items() if is_setting(array)]
        # A comparison or an index on the way may go either way.
        given = self._run, case.inputs, self.outputs, oracle.sum_length(case, self.outputs), True, (), held
        self.measurement = PartMeasurement(self, *given)  # type: ignore[arg-type,assignment]

    def _run(self, inputs: Arrays, seed: int | None) -> Arrays:
        if seed is None:
            return super()._run(inputs, seed)
        return self._oracle.results(inputs, self.case, True, RoundingNoise(ULPS * float_format("float32").eps, seed))


class GraphOracle(RecordedOracle):
    """The same calls in eager mode, in float64."""

    def __init__(self, case: Case) -> None:
        super().__init__(recorded_spec(case, output_names(case.attrs["graph"])), self.results, lambda *_: self._longest)
        self._longest = 1
        self._latest: _GraphEvaluation | None = None

    def evaluate(self, support: Support, case: Case) -> Evaluation:
        if self._latest is None or self._latest.case is not case:
            self._latest = _GraphEvaluation(self, support, case)
        return self._latest

    def results(self, inputs: Arrays, case: Case, wide: bool, noise: Any = None) -> dict[str, Array]:
        tensors, meter, text = _placed(case, inputs, "cpu"), Meter(), case.attrs["graph"]
        try:
            with torch.no_grad(), default_dtype(torch.float64) if wide else meter, noise or nullcontext():
                values = _run(parsed(text), tensors, "cpu", wide)
        except (RuntimeError, LookupError, TypeError, ValueError) as error:
            raise OutsideDomainError(f"in eager mode it raises {type(error).__name__}: {error}") from None
        if not wide:  # the meter does not know what a backward kernel adds up
            rows = [array.size // max(min(array.shape, default=1), 1) for array in inputs.values()]
            self._longest = max([meter.sum_length, *rows * ("backward" in text)])
        return {name: to_array(values[name]) for name in output_names(text)}


def shape_error(case: Case) -> str | None:
    """What torch's own shape rules say against the calls. Some kernels would not check, and read past an end."""
    tensors = {key: to_tensor(np.array(array)).to("meta") for key, array in case.inputs.items()}
    try:
        _run(parsed(case.attrs["graph"]), tensors, "meta")
    except Exception as error:
        return one_line(f"{type(error).__name__}: {error}")
    return None
