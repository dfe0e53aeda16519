"""Judges one ATen call of a model: by its spec where one covers it, and by measurement for the rest."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from opcheck.backends.frameworks.aten import seen_call
from opcheck.backends.frameworks.reading import CallReader, Reading
from opcheck.backends.frameworks.torch_backend import TorchBackend
from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case, call_of, case_dtype, data_keys, is_valid
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name
from opcheck.core.errors import OutsideDomainError
from opcheck.core.model_runs import MEASURED, SPEC
from opcheck.core.results import Finding
from opcheck.engine.job import Job
from opcheck.engine.unit import Terms, why_unsupported
from opcheck.judge.dispatch import judge
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.recorded import working_dtype
from opcheck.spec.model import Spec, base_name
from opcheck.tools.model.aten_calls import arguments_of, key_after, overload_of
from opcheck.tools.model.aten_diagnosis import RecordedFault
from opcheck.tools.model.aten_reference import AtenOracle
from opcheck.tools.model.aten_rows import Call, members, sampled
from opcheck.tools.model.diagnosis import ONLY_IN_THE_MODEL, Diagnosis
from opcheck.tools.model.ledger import Judged

_LARGEST_TRIED_WHOLE = 2**24  # elements


class AsSpec(NamedTuple):
    """An ATen call as a call of one of the catalogue's ops."""

    terms: Terms
    case: Case
    outputs: dict[str, str]  # for each of the op's outputs, its key among the call's results
    arguments: dict[str, str]  # for each of the op's tensors, its key among the call's


class AtenJudge:
    def __init__(self, job: Job, diagnosis: Diagnosis) -> None:
        self._job, self._diagnosis, self._torch = job, diagnosis, TorchBackend("cpu")
        self._reader = CallReader((one for one in job.ops.specs.values() if one.definition.reference), "aten")
        self._terms: dict[tuple[str, str], Terms | None] = {}
        self._rng = np.random.default_rng(job.settings.seed % 2**64)

    def judged(self, call: Call, is_on_cpu: bool) -> tuple[list[Judged], bool]:
        """The verdicts, and whether they are on a sample of rows."""
        verdicts, is_sampled = list[Judged](), False
        for whole in members(call):
            part = sampled(whole, self._rng)
            is_sampled |= part is not whole
            verdicts += self._verdicts(part, whole, is_on_cpu)
        return verdicts, is_sampled

    def _verdicts(self, part: Call, whole: Call, is_on_cpu: bool) -> Iterator[Judged]:
        rest = part.results
        if reading := self.as_spec(part):
            oracle, support, case = *reading.terms[:2], reading.case
            outcome = Outcome(outputs={name: rest[key] for name, key in reading.outputs.items()})
            if (verdict := judge(oracle, support, case, outcome)).judged:
                verdict.notes += reading.terms.notes
                explain = partial(self._explained_by_spec, reading, part, whole)
                full = reading if part is whole else self.as_spec(whole)
                strides = {name: whole.strides[key] for name, key in reading.arguments.items()}
                yield Judged(
                    case.op, SPEC, case_dtype(oracle.spec, case), verdict, explain, full and full.case, strides
                )
                # Saved statistics and indices go into the backward pass, so they must be right too.
                rest = {key: array for key, array in rest.items() if key not in reading.outputs.values() and array.size}
        if rest:
            measured, dtype = AtenOracle(part.case, rest), working_dtype([*part.case.inputs.values(), *rest.values()])
            verdict = measured_verdict(measured, part.case, rest, is_on_cpu)
            explain, listed = (
                partial(self._explained, measured, part, whole),
                whole.case if rest is part.results else None,
            )
            yield Judged(part.case.op, MEASURED, dtype, verdict, explain, listed, whole.strides)

    def as_spec(self, call: Call) -> AsSpec | None:
        """None unless a spec states this very call, with its dtypes."""
        seen, overload = call.case, overload_of(call.case.op)
        given = arguments_of(seen, seen.inputs)
        by_position = [one for one in overload._schema.arguments if not one.kwarg_only]
        while by_position and by_position[-1].name not in given:
            by_position.pop()
        args = [given.pop(one.name, one.default_value) for one in by_position]
        if not (reading := self._reader.read(seen_call(overload, args, given))):
            return None
        spec, keys = reading.spec, {id(array): key for key, array in seen.inputs.items()}
        arguments = {name: keys[id(tensor)] for name, tensor in reading.tensors.items() if id(tensor) in keys}
        inputs = {name: np.asarray(tensor) for name, tensor in reading.tensors.items()}
        layouts = {name: seen.layouts[key] for name, key in arguments.items() if key in seen.layouts}
        case = Case(spec.op, "forward", inputs, reading.attrs, layouts, reading.scalars, inplace=reading.inplace)
        kinds = {dtype_name(inputs[key]) for key in data_keys(spec, case) if key not in case.scalars}
        kinds |= {case_dtype(spec, case)} if spec.dtype_attr else set()
        if len(kinds) != 1 or not (terms := self._terms_for(spec, dtype := kinds.pop())):
            return None
        has_other_dtype = any(dtype_name(v) not in (spec.input(k).dtypes or dtypes.KNOWN) for k, v in inputs.items())
        # An integer tensor with a Python float is computed in another dtype than the spec has.
        has_wider_number = any(inputs[key].dtype.kind not in _numbers_within(dtype) for key in case.scalars)
        if has_other_dtype or has_wider_number or not is_valid(spec, case):
            return None
        outputs, due = _result_keys(reading, case, arguments, call), terms.support.result_dtypes(spec, case)
        if any(due[base_name(k)] != dtype_name(call.results[key]) for k, key in outputs.items()):
            return None
        return AsSpec(terms, case, outputs, arguments)

    def _terms_for(self, spec: Spec, dtype: str) -> Terms | None:
        if (spec.op, dtype) not in self._terms:
            unit, support = self._job.unit(spec, "forward", dtype), self._torch.support(spec)
            self._terms[spec.op, dtype] = None if why_unsupported(unit, support) else unit.terms(support)
        return self._terms[spec.op, dtype]

    def _explained_by_spec(self, reading: AsSpec, part: Call, whole: Call, fault: Fault) -> Finding:
        """The spec's own call may go to another overload than the model's, so the model's is tried too."""
        for call in _to_try(part, whole):
            if (one := self.as_spec(call)) and (finding := self._diagnosis.by_spec(one.terms, one.case, fault)):
                return finding
        alone = self._alone(AtenOracle(part.case, reading.outputs.values()), part, whole, fault)
        return alone or self._diagnosis.as_seen(*reading.terms[:2], reading.case, fault, ONLY_IN_THE_MODEL)

    def _explained(self, oracle: AtenOracle, part: Call, whole: Call, fault: Fault) -> Finding:
        alone = self._alone(oracle, part, whole, fault)
        return alone or self._diagnosis.as_seen(oracle, Support(), part.case, fault, ONLY_IN_THE_MODEL)

    def _alone(self, oracle: AtenOracle, part: Call, whole: Call, fault: Fault) -> Finding | None:
        findings = (RecordedFault(self._diagnosis, oracle, call.case, fault).finding() for call in _to_try(part, whole))
        return next(filter(None, findings), None)


def _result_keys(reading: Reading, case: Case, arguments: dict[str, str], call: Call) -> dict[str, str]:
    """For each of the op's outputs, its key among what the call returned or overwrote."""
    spec, shapes = reading.spec, call_of(reading.spec, case).output_shapes()
    keys = [key for name in reading.outputs for key in [k for k in shapes if base_name(k) == name] or ["_"]]
    returned = (key for key in call.results if "_after" not in key)
    found = {name: key for name, key in zip(keys, returned, strict=False) if name != "_"}
    for name, output in spec.prototype.overwritten_keys(arguments).items() if case.inplace else ():
        if (key := key_after(arguments[name])) in call.results:
            found[output] = key
    return found


def _to_try(part: Call, whole: Call) -> list[Call]:
    """A fault may need the size that the sample lacks."""
    return [part, whole] if whole is not part and whole.case.size <= _LARGEST_TRIED_WHOLE else [part]


def _numbers_within(dtype: str) -> str:
    """NumPy's kinds of the Python numbers that leave a tensor's dtype as it is."""
    return "bifc" if dtype in dtypes.COMPLEX else "bif" if dtype in dtypes.FLOATS else "b" if dtype == "bool" else "bi"


def measured_verdict(oracle: AtenOracle, case: Case, results: dict[str, Array], is_on_cpu: bool) -> Verdict:
    if not is_on_cpu:
        results = _as_on_the_cpu(oracle, case, results)
    verdict = judge(oracle, Support(), replace(case, layouts={}), Outcome(outputs=results))
    verdict.notes += oracle.remarks()
    return verdict


def _as_on_the_cpu(oracle: AtenOracle, case: Case, results: dict[str, Array]) -> dict[str, Array]:
    """Each device chooses the shape and dtype of what a forward kernel saves for its backward."""
    try:
        own = oracle.compute(case.inputs, case, False) if list(results) != ["out"] and "backward" not in case.op else {}
    except OutsideDomainError:
        return results
    saved = {key: own[key] for key in results if key in own and key != "out0"}
    kept = {key: array for key, array in results.items() if key not in saved or saved[key].shape == array.shape}
    return {key: cast(array, dtype_name(saved[key])) if key in saved else array for key, array in kept.items()}
