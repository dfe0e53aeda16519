"""Runs a spec's reference on a few drawn calls, and compares the results with what the spec declares."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from opcheck.cases.case import Case
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Form, Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array
from opcheck.core.errors import InternalError, UsageError
from opcheck.oracle.evaluation import LONGDOUBLE_IS_WIDER, Evaluation, Reference
from opcheck.oracle.expected import expected_output
from opcheck.oracle.precise import has_second_opinion, spot_checked
from opcheck.spec.model import Spec, base_name
from opcheck.tools.lint.precision import Response, loses_small_changes, rounded, rounds_its_input

_ORDINARY = (Style(rank=2, defaults=True), Style(rank=2), Style(rank=3), Style(rank=1, span=(4, 7)))
_EDGES = (
    *(Style(rank=rank, span=(1, 3), relation="random") for rank in (0, 2, 3, 4)),
    Style(rank=3, relation="placed", operand=1),
    Style(rank=2, pinned={0: 0}),
)
_FEWEST_PROBED = 4  # elements of an input


class Complaint(NamedTuple):
    rule: str
    key: str  # the spec's key at whose line it is reported
    message: str
    grade: str | None = None


def check_reference(spec: Spec) -> list[Complaint]:
    """For each rule that is broken, its most severe complaint."""
    with np.errstate(all="ignore"):
        complaints = sorted(_complaints(spec), key=lambda complaint: complaint.grade is not None)
    by_rule: dict[str, Complaint] = {}
    for complaint in complaints:
        by_rule.setdefault(complaint.rule, complaint)
    if "reference-precision" in by_rule or spec.definition.precise:
        by_rule.pop("reference-float64", None)
    return list(by_rule.values())


def _complaints(spec: Spec) -> Iterator[Complaint]:
    for key, function in (
        ("reference", spec.definition.reference),
        *(("conventions", f) for f in spec.definition.conventions.values()),
    ):
        try:
            Reference(spec.with_reference(function) if function else spec).load()
        except (InternalError, UsageError) as error:
            yield Complaint("reference-load", key, str(error).removeprefix(f"{spec.origin}: "))
            return
    reference, support = Reference(spec), Support(forward=Form.complete(spec))
    precision = _Precision()
    for number, dtype in enumerate(_widest_dtypes(spec)):
        try:
            for case, is_ordinary in _cases(spec, support, dtype, thorough=number == 0):
                try:
                    evaluation = Evaluation(reference, support, case)
                    if wrong := list(_check_dtypes(evaluation)):
                        yield from wrong
                    elif is_ordinary:
                        _use_value_rules(evaluation)
                        yield from precision.probe(evaluation)
                except InternalError as error:
                    yield _of_failure(error, case, dtype)
        except UsageError as error:
            yield Complaint("spec-rule", "op", str(error))
    yield from precision.conclusion()


def _widest_dtypes(spec: Spec) -> list[str]:
    """The widest float, complex and integer dtype, since a reference gets its inputs widened anyway."""
    kinds = (dtypes.FLOATS, dtypes.COMPLEX, dtypes.UNSIGNED + dtypes.SIGNED, ("bool",))
    return [names[-1] for kind in kinds if (names := [name for name in kind if name in spec.dtypes])]


def _cases(spec: Spec, support: Support, dtype: str, thorough: bool) -> Iterator[tuple[Case, bool]]:
    generator = Generator(spec, support, "forward", dtype, seed=0)
    styles = _ORDINARY if thorough else _ORDINARY[1:3]
    ordinary = [case for style in styles if (case := generator.case(CaseDesign(style)))]
    yield from ((case, True) for case in ordinary or generator.cases(2))
    for style in _EDGES if thorough else ():
        if case := generator.case(CaseDesign(style)):
            yield case, False


def _of_failure(error: InternalError, case: Case, dtype: str) -> Complaint:
    if "the spec's rule" in str(error):
        return Complaint("reference-shape", "shape", str(error))
    if " narrows " in str(error):
        return Complaint("reference-precision", "reference", str(error))
    shapes = ", ".join(f"{key} {list(shape)}" for key, shape in case.shapes.items())
    attrs = "".join(f", {name} = {value!r}" for name, value in case.attrs.items())
    return Complaint("reference-raises", "reference", f"{error} (for {dtype} {shapes}{attrs})")


def _use_value_rules(evaluation: Evaluation) -> None:
    """Raises UsageError for a value expression that fails, and InternalError if `precise` contradicts the reference."""
    spec = evaluation.spec
    for key in evaluation.outputs.keys() & evaluation.shapes.keys():
        expected = expected_output(evaluation, key)
        if has_second_opinion(evaluation):
            spot_checked(evaluation, key, expected)
        if rule := spec.output(key).accuracy.stored if evaluation.dtype in dtypes.FLOATS else None:
            evaluation.spread(rule, key)
    if spec.gradient.backward and evaluation.dtype in dtypes.FLOATS and evaluation.outputs:
        absent = {tensor.name for tensor in spec.inputs} - set(map(base_name, evaluation.inputs))
        for rule in (*spec.gradient.singular.values(), *spec.gradient.kinks, spec.gradient.floor):
            if rule and absent.isdisjoint(rule.names) and "ties" not in rule.functions:
                evaluation.value_of(rule, next(iter(evaluation.outputs)))


def _check_dtypes(evaluation: Evaluation) -> Iterator[Complaint]:
    for key, values in evaluation.outputs.items():
        dtype, kind = evaluation.output_dtypes[base_name(key)], values.dtype.kind
        grade = None
        if kind == "O":
            kind = np.array(values.tolist()).dtype.kind
        if kind not in "biufcO":
            gives = f"{values.dtype} values"
        elif kind == "c" and dtype not in dtypes.COMPLEX:
            gives = "complex numbers"
        elif dtype == "bool" and not np.isin(values, (0, 1)).all():
            gives = "values other than 0 and 1"
        elif kind == "f" and dtype in dtypes.INTEGERS and (values.astype(float) % 1 > 0).any():
            gives = "fractions"
        elif kind in "biu" and dtype in dtypes.INEXACT and evaluation.dtype in dtypes.INEXACT and values.size:
            gives, grade = "booleans" if kind == "b" else "integers", "warn"
        elif kind == "f" and dtype in dtypes.COMPLEX and values.size:
            gives, grade = "real numbers", "warn"
        else:
            continue
        message = (
            f"for {evaluation.dtype} the reference gives {gives}, and the spec makes {key} {dtype}; see `out_dtype`"
        )
        yield Complaint(
            "reference-dtype", "out_dtype" if evaluation.spec.output(key).dtype else "reference", message, grade
        )


class _Precision:
    """Gathers the evidence of several calls: one lossy call could be chance."""

    def __init__(self) -> None:
        self._lossy: dict[str, list[bool]] = {}  # by input

    def probe(self, evaluation: Evaluation) -> Iterator[Complaint]:
        spec, dtype = evaluation.spec, evaluation.dtype
        is_64_bit = dtypes.real_part(dtype) == "float64"
        # Rounding is no mistake in an output that the spec makes narrower, or in an exact op on narrow inputs.
        outputs = [
            key
            for key, values in evaluation.outputs.items()
            if values.dtype.kind in "fc"
            and dtypes.real_part(evaluation.output_dtypes[base_name(key)]) == dtypes.real_part(dtype)
        ]
        if dtype not in dtypes.INEXACT or not outputs or (spec.is_exact and not is_64_bit):
            return
        yield from _check_longdouble(evaluation, outputs)
        for key, values in evaluation.data().items():
            if values.size >= _FEWEST_PROBED:
                try:
                    yield from self._probe_input(key, values, _response(evaluation, key, outputs))
                except (InternalError, ValueError):
                    continue  # the changed values may lie outside the op's domain, or change a shape

    def _probe_input(self, key: str, values: Array, response: Response) -> Iterator[Complaint]:
        for narrow in (np.float32, np.float16):
            if rounds_its_input(response, values, narrow):
                message = f"the reference rounds {base_name(key)} to {narrow.__name__} inside: keep the inputs' dtype"
                yield Complaint("reference-precision", "reference", message)
                return
        if (is_lossy := loses_small_changes(response, values)) is None:
            return
        self._lossy.setdefault(base_name(key), []).append(is_lossy)
        result = response(values)
        if is_lossy and np.array_equal(result, rounded(result, np.float32), equal_nan=True):
            message = "the reference rounds its result to float32: keep the inputs' dtype"
            yield Complaint("reference-precision", "reference", message)

    def conclusion(self) -> Iterator[Complaint]:
        for name, verdicts in self._lossy.items():
            if sum(verdicts) >= 2 and sum(verdicts) > len(verdicts) / 2:
                message = (
                    f"the reference misses changes to {name} below float32's resolution: a step in it may be float32"
                )
                yield Complaint("reference-precision", "reference", message, "warn")


def _response(evaluation: Evaluation, key: str, outputs: list[str]) -> Response:
    def respond(values: Array) -> Array:
        results = evaluation.run(evaluation.inputs | {key: values})
        return np.asarray(np.concatenate([results[name].ravel() for name in outputs]) * np.longdouble(1))

    return respond


def _check_longdouble(evaluation: Evaluation, outputs: list[str]) -> Iterator[Complaint]:
    inexact = [key for key in outputs if not evaluation.spec.output(key).accuracy.is_exact]
    if LONGDOUBLE_IS_WIDER and dtypes.real_part(evaluation.dtype) == "float64":
        for key in inexact:
            if evaluation.outputs[key].dtype.char in "dD":
                message = f"the reference computes {base_name(key)} in float64, no wider than a float64 kernel"
                yield Complaint("reference-float64", "reference", message)
