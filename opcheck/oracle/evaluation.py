"""The reference's view of one case: inputs in a wider precision, outputs, and the spec's value expressions."""

import copy
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from opcheck.cases.case import Case, aligned_inputs, call_of
from opcheck.cases.support import Support
from opcheck.cases.symmetry import hermitian_part
from opcheck.core import dtypes
from opcheck.core.arrays import (
    Array,
    FloatFormat,
    as_double,
    cast,
    dtype_name,
    float_format,
    plain,
    stretched,
    working_format,
)
from opcheck.core.errors import InternalError, UsageError
from opcheck.core.source_files import load_module, where_raised
from opcheck.spec.calling import Binding, outputs_by_name
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.model import Spec, base_name, grouped, keyed
from opcheck.spec.records import Function
from opcheck.spec.rules import MISFITS, evaluate
from opcheck.spec.shape_functions import allows
from opcheck.spec.value_functions import VALUE_FUNCTIONS

# False on Windows and Apple silicon.
LONGDOUBLE_IS_WIDER = np.finfo(np.longdouble).nmant > 52
SLOW_IN_LONGDOUBLE = 512  # elements of a case
_MODERATE = 2.0**100
_INEXACT = frozenset(dtypes.INEXACT)
_64_BIT = frozenset(("float64", "complex128"))
# A reference that names this is told the dtype from which its inputs were widened.
_DTYPE_UNDER_TEST = "dtype_under_test"
_UNIFORMS = "uniforms"  # from which a random op's reference draws: one for each element of the first output


def _blame(function: Function, error: BaseException) -> InternalError:
    where = where_raised(error, Path(function.path))
    return InternalError(f"the reference {function.label} failed at {where}: {type(error).__name__}: {error}")


def _load(function: Function) -> Callable[..., Any]:
    try:
        return getattr(load_module(Path(function.path)), function.name)  # type: ignore[no-any-return]
    except (Exception, SystemExit) as error:
        raise _blame(function, error) from None


class Reference:
    """A spec's Python functions."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.takes_longdouble = LONGDOUBLE_IS_WIDER

    @property
    def function(self) -> Function:
        if self.spec.definition.reference is None:
            raise UsageError(f"{self.spec.origin}: the spec lacks `reference`, so only `shapecheck` can use it")
        return self.spec.definition.reference

    def load(self) -> None:
        """Else it is loaded when first needed, which in the `shape` check is seldom."""
        _ = self._bindings

    @cached_property
    def _bindings(self) -> tuple[Binding, Binding | None]:
        spec = self.spec
        names = [*spec.arguments, *spec.outputs_by_name]
        try:
            compute = Binding.forward(_load(self.function), spec, [_DTYPE_UNDER_TEST, *[_UNIFORMS] * spec.is_random])
            verify = Binding(_load(spec.definition.verify), [], names) if spec.definition.verify else None
        except ValueError as error:
            raise UsageError(f"{spec.origin}: a function of {spec.op}'s reference does not fit: {error}") from None
        for attr in spec.attrs:
            if attr.name not in (*compute.by_name, spec.axis_attr) and not spec.definition.verify:
                raise UsageError(f"{spec.origin}: {self.function.label} must take the attribute '{attr.name}'")
        return compute, verify

    def compute(self, inputs: Mapping[str, Array], attrs: Mapping[str, Any]) -> dict[str, Any]:
        compute, spec = self._bindings[0], self.spec
        try:
            arguments = spec.arguments_of(inputs, attrs)
            result = self._by_member(arguments) if spec.shape_rules.memberwise else compute(arguments)
            if spec.sole_output and type(result) is np.ndarray:
                return {spec.sole_output: result}
            result = outputs_by_name(spec, result)
        except (Exception, SystemExit) as error:
            raise _blame(self.function, error) from error
        outputs: dict[str, Any] = {}
        for output in self.spec.outputs:
            outputs |= keyed(output, result.get(output.name))
        return outputs

    def _by_member(self, arguments: Mapping[str, Any]) -> Any:
        """The reference is written for one place in the lists."""
        spec, compute = self.spec, self._bindings[0]
        count = max(len(arguments[tensor.name]) for tensor in spec.inputs if tensor.is_list)
        results = [compute(spec.at_member(arguments, place)) for place in range(count)]
        if len(spec.outputs) == 1:
            return results
        return tuple([one for one in members if one is not None] for members in zip(*results, strict=True))

    def bound(self, inputs: Mapping[str, Array], attrs: Mapping[str, Any]) -> Callable[[], Any] | None:
        """A shortcut for many calls on arrays that change in place. It returns the op's one output, if it has one."""
        if not self.spec.sole_output:
            return None
        call = self._bindings[0].bound(self.spec.arguments_of(inputs, attrs))

        def blamed() -> Any:
            try:
                return call()
            except (Exception, SystemExit) as error:
                raise _blame(self.function, error) from error

        return blamed

    @cached_property
    def _precise(self) -> Binding:
        spec = self.spec
        assert spec.definition.precise is not None
        try:
            return Binding.forward(_load(spec.definition.precise), spec)
        except ValueError as error:
            raise UsageError(
                f"{spec.origin}: {spec.definition.precise.label} does not fit {spec.op}: {error}"
            ) from None

    def precisely(self, element: Mapping[str, Any], attrs: Mapping[str, Any]) -> dict[str, Any]:
        """The outputs for one element, in mpmath's numbers. Empty where the function declines."""
        assert self.spec.definition.precise is not None
        function = self._precise
        try:
            result = function({**attrs, **grouped(element, self.spec.inputs)})
            return {} if result is None else outputs_by_name(self.spec, result)
        except Exception as error:
            raise _blame(self.spec.definition.precise, error) from None

    def violations(self, arguments: Mapping[str, Any]) -> Iterator[tuple[str, Array, str]]:
        if (verify := self._bindings[1]) and self.spec.definition.verify:
            try:
                yield from list(verify(arguments))
            except Exception as error:
                raise _blame(self.spec.definition.verify, error) from None


def as_doubles(inputs: dict[str, Array]) -> dict[str, Array] | None:
    """Inputs in longdouble as float64, unless a power of one could come near the end of its range."""
    doubles = {key: as_double(array) for key, array in inputs.items() if array.dtype.char in "gG"}
    for sizes in map(abs, doubles.values()):
        if not (sizes.max(initial=0) < _MODERATE and sizes.min(where=sizes > 0, initial=1) > 1 / _MODERATE):
            return None
    return inputs | doubles if doubles else None


@cache
def _format_names(form: FloatFormat, accumulator: FloatFormat) -> dict[str, Any]:
    own = {name: getattr(form, name) for name in ("bits", "eps", "largest", "precision", "smallest_normal")}
    return own | {"narrowing": min(form.largest / accumulator.largest, 1)}


@cache
def _value_functions(dtype: str) -> dict[str, Callable[..., Any]]:
    return VALUE_FUNCTIONS | {"representable": lambda values: cast(values, dtype) == values}


class Evaluation:
    def __init__(self, reference: Reference, support: Support, case: Case) -> None:
        self.reference, self.spec, self.case = reference, reference.spec, case
        self.limits = support.limits
        self.dtype = support.compute_dtype(self.spec, case)
        self.output_dtypes = support.result_dtypes(self.spec, case, self.dtype)
        self.attrs = self.spec.defaults | case.attrs
        self._given = self.attrs | {_DTYPE_UNDER_TEST: self.dtype}
        self.call = call_of(self.spec, case)
        self.shapes = self.call.output_shapes()
        if self.spec.is_random:
            drawn = np.random.default_rng(case.seed).random(self.shapes[self.spec.outputs[0].name])
            self._given[_UNIFORMS] = np.asarray(drawn) if case.uniforms is None else case.uniforms
        self.is_integer = _INEXACT.isdisjoint((self.dtype, *self.output_dtypes.values()))
        self._factors: Mapping[str, Array] = {}
        self._hermitian = [
            tensor.name for tensor in self.spec.inputs if tensor.hermitian and tensor.name in case.inputs
        ]
        self.inputs = self._widened_inputs()
        self.outputs = self._checked_outputs()
        if self.spec.has_unknown_lengths:
            self.shapes = self.shapes | {key: array.shape for key, array in self.outputs.items()}

    def by(self, reference: Reference) -> "Evaluation":
        """The same inputs under another function."""
        other = copy.copy(self)
        other.reference = reference
        other.outputs = other._checked_outputs()
        return other

    def _widened_inputs(self) -> dict[str, Array]:
        is_64_bit = not _64_BIT.isdisjoint((self.dtype, *self.output_dtypes.values()))
        extended = is_64_bit and self.reference.takes_longdouble and not self.spec.is_exact
        real, complex_ = (np.longdouble, np.clongdouble) if extended else (np.float64, np.complex128)
        inputs = {}
        for key, array in aligned_inputs(self.spec, self.case).items():
            name, own = base_name(key), dtype_name(array)
            is_data = name in self.spec.data_inputs
            dtype = self.dtype if is_data and name not in self.limits.input_dtypes else own
            if own != dtype and key not in self.case.scalars:
                array = cast(array, dtype)
            if dtype in _INEXACT or (is_data and not self.is_integer and not self.spec.is_exact):
                array = array.astype(complex_ if dtype in dtypes.COMPLEX else real)
            elif is_data and not self.spec.is_exact:
                array = (array.astype(np.int64) if dtype == "bool" else plain(array)).astype(object)
            else:
                array = plain(array).view()
            array.setflags(write=False)
            inputs[key] = array
        return inputs

    def _checked_outputs(self) -> dict[str, Array]:
        try:
            outputs = self.run(self._defined_inputs())
        except InternalError as error:
            uses_longdouble = any(array.dtype.char in "gG" for array in self.inputs.values())
            if not (uses_longdouble and isinstance(error.__cause__, TypeError)):
                raise
            # scipy.special and numpy.linalg refuse longdouble.
            self.reference.takes_longdouble = False
            self.inputs = self._widened_inputs()
            outputs = self.run(self._defined_inputs())
        label = self.reference.function.label
        for key, shape in self.shapes.items():
            if key not in outputs and not self.spec.output(key).auxiliary:
                raise InternalError(f"the reference {label} returned nothing for {key}")
            if key in outputs and not allows(shape, outputs[key].shape):
                raise InternalError(
                    f"the reference {label} gave {key} the shape {list(outputs[key].shape)}, and the spec's rule "
                    f"gives {list(shape)}, for inputs of shapes {self.case.shapes} and attributes {self.attrs}"
                )
        for key, array in outputs.items():
            if array.dtype.char in "efF" and not self.spec.output(key).accuracy.is_exact:
                raise InternalError(f"the reference {label} narrows {key} to {array.dtype}: keep the inputs' dtype")
        return outputs

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """The reference's outputs for other values. A Hermitian input moves by the Hermitian part of its change."""
        for key in (key for key in self._hermitian if inputs[key] is not self.inputs[key]):
            start = self.inputs[key].astype(inputs[key].dtype)
            inputs = {**inputs, key: start + hermitian_part(inputs[key] - start)}
        # NumPy turns the result of arithmetic on 0-d arrays into scalars, which references need not expect.
        lifted = self.spec.elementwise and not any(array.ndim for array in inputs.values())
        if lifted:
            inputs = {key: array.reshape(1) for key, array in inputs.items()}
        outputs = self.reference.compute(inputs, self._given)
        for key, value in outputs.items():
            if lifted or type(value) is not np.ndarray:
                array = np.asarray(value, object if type(value) is int else None)
                outputs[key] = array.reshape(()) if lifted and array.size == 1 else array
        for key, factor in self._factors.items():
            outputs[key] = outputs[key] * factor
        return outputs

    def turned(self, factors: Mapping[str, Array]) -> "Evaluation":
        """That of another right answer, whose outputs are these multiples of the reference's."""
        other = copy.copy(self)
        other._factors = factors
        other.outputs = self.outputs | {key: self.outputs[key] * factor for key, factor in factors.items()}
        return other

    def bound(self, inputs: Mapping[str, Array]) -> Callable[[], Any] | None:
        if self._hermitian or self._factors:
            return None
        return self.reference.bound(inputs, self._given)

    def _defined_inputs(self) -> dict[str, Array]:
        """Python's integers raise where a result is undefined, so the reference gets ones there."""
        rule = self.spec.outputs[0].unjudged
        if not (self.is_integer and self.spec.elementwise and rule):
            return self.inputs
        undefined = self.value_of(rule, "", dict.fromkeys(self.shapes, np.zeros((), np.int64)))
        if not np.any(undefined):
            return self.inputs
        return {key: np.where(undefined, np.ones((), array.dtype), array) for key, array in self.inputs.items()}

    def format_of(self, key: str) -> FloatFormat:
        """A low-precision output, or one that is no float as a comparison's, was computed in the inputs' format."""
        own = self.output_dtypes.get(base_name(key), "")
        if own in dtypes.DIFFERENTIABLE:
            return float_format(own)
        return working_format(self.dtype if self.dtype in _INEXACT else own if own in _INEXACT else "float64")

    def accumulator(self, form: FloatFormat) -> FloatFormat:
        """Sums of 16-bit floats are held to float32, unless the kernel declares otherwise."""
        declared = self.limits.accumulator
        return float_format(declared) if declared else form if form.bits > 16 else float_format("float32")

    def value_of(
        self,
        expression: Expression,
        key: str,
        outputs: Mapping[str, Array] | None = None,
        order: int = 0,
        form: FloatFormat | None = None,
        of_input: str = "",
        **names: Any,
    ) -> Any:
        """A value expression; the names of the float format are those of `form`, or else of the output `key`.

        In a `memberwise` op it sees the lists' members at the place of that output, or `of_input`.
        """
        form, spec = form or self.format_of(key), self.spec
        functions = _value_functions(self.output_dtypes.get(base_name(key), self.dtype))
        scope = Scope(functions, _format_names(form, self.accumulator(form)))
        scope["order"], scope["scalars"] = order or (2 if self.case.check == "grad2" else 1), self.case.scalars
        scope["data_eps"] = self.format_of("").eps
        scope.update(names)
        scope.update(spec.arguments_of(self.inputs, self.attrs))
        scope.update(grouped(self.outputs if outputs is None else outputs, spec.outputs))
        if spec.shape_rules.memberwise and (member := (of_input or key).partition(".")[2]):
            scope.update(spec.at_member(scope, int(member)))
            scope.update({name: one[int(member)] for name, one in names.items() if isinstance(one, list) and one})
        try:
            for name in expression.names.intersection(spec.shape_rules.let):
                scope[name] = self.call[name]
            return evaluate(expression, scope)
        except MISFITS as error:
            raise UsageError(f"{expression.origin}: `{expression}` fails: {error}") from None

    def spread(
        self, expression: Expression, key: str, order: int = 0, form: FloatFormat | None = None, **names: Any
    ) -> Array:
        """A value expression, for each element of the output `key`."""
        value = np.asarray(self.value_of(expression, key, order=order, form=form, **names))
        try:
            if value.ndim > len(self.shapes[key]):  # a reduction keeps the dimensions that the output drops
                value = value.reshape(() if value.size == 1 else self.shapes[key])
            return stretched(value, self.shapes[key])
        except ValueError:
            cause = f"has the shape {list(value.shape)}, and {key} has {list(self.shapes[key])}"
            raise UsageError(f"{expression.origin}: `{expression}` {cause}") from None

    def data(self) -> dict[str, Array]:
        return {key: array for key, array in self.inputs.items() if base_name(key) in self.spec.data_inputs}
