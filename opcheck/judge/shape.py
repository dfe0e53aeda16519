"""The `shape` check: what each of a backend's inferences claims, against the spec's rule and the kernel's result."""

from collections.abc import Iterator

import numpy as np

from opcheck.backends.outcome import Claim, Outcome
from opcheck.cases.case import Case, broken_rules, call_of, place
from opcheck.cases.declared import is_constant, symbol_values, with_symbols
from opcheck.cases.result_shapes import result_shapes
from opcheck.cases.support import Support
from opcheck.core.errors import UsageError
from opcheck.judge.claims import claimed_number, claimed_text
from opcheck.judge.conduct import early_verdict
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.base import Oracle
from opcheck.oracle.expected import expected_output
from opcheck.spec.shape_functions import UNKNOWN, Declared, Shape, ShapeError, shape_text

KERNEL = "the kernel"


class ShapeCheck:
    def __init__(self, oracle: Oracle, support: Support, case: Case) -> None:
        self._oracle, self._support, self._case, self._spec = oracle, support, case, oracle.spec
        self._symbols = symbol_values(case.declared, case.shapes)

    def judge(self, outcome: Outcome) -> Verdict:
        if early := early_verdict(outcome):
            return early
        verdict = Verdict()
        for claim in outcome.claims:
            source = f"{claim.source} in place" if self._case.inplace and self._support.forward else claim.source
            verdict.answers[source] = claim.declined
        claims = [claim for claim in outcome.claims if claim.declined is None]
        if self._case.check == "reject":
            self._judge_clash(claims, verdict)
        else:
            self._judge_call(claims, outcome, verdict)
        verdict.judged = bool(verdict.elements or verdict.faults)
        if not claims and outcome.claims:
            verdict.declined = outcome.claims[0].declined
        return verdict

    def _judge_clash(self, claims: list[Claim], verdict: Verdict) -> None:
        requirement, cause = next(iter(broken_rules(self._spec, self._case).items()))
        verdict.elements = len(claims)
        for claim in [claim for claim in claims if claim.error is None][:1]:
            shapes = ", ".join(shape_text(tuple(map(claimed_text, shape))) for shape in claim.shapes.values())
            message = f"{claim.source} gives {shapes or 'no error'}, although {cause}"
            verdict.faults.append(Fault("accepts-invalid", requirement, message, "warn"))

    def _judge_call(self, claims: list[Claim], outcome: Outcome, verdict: Verdict) -> None:
        spec, real = self._spec, outcome.shapes
        call = call_of(spec, self._case)
        right = result_shapes(spec, self._case) if spec.has_shape_rule else real
        if right is None:
            verdict.refusal = outcome.detail
            return
        witness = "the spec's rule gives" if spec.has_shape_rule else f"{KERNEL} returns"
        if spec.has_shape_rule and real is not None:
            verdict.elements += not self._support.inferences
            wrong = [key for key, shape in real.items() if right.get(key, shape) != shape]
            for key in wrong[:1]:
                message = f"{KERNEL} gives {place(key, ())} the shape {list(real[key])}; {witness} {list(right[key])}"
                verdict.faults.append(Fault("shape", KERNEL, message))
            witness = witness if wrong else f"the spec's rule and {KERNEL} give"
        for claim in claims:
            if claim.error is None:
                verdict.elements += 1
                # A wrong shape is a mismatch too, and one finding is enough.
                mismatches = (Fault(*mismatch) for mismatch in claim.mismatches)
                verdict.faults.extend(list(self._wrong_shapes(claim, right, witness, verdict))[:1] or mismatches)
                verdict.faults.extend(self._wrong_values(claim) if claim.values and self._case.constants else ())
            elif spec.has_unknown_lengths:  # an inference need not take a call whose shapes it cannot know
                verdict.answers[claim.source] = verdict.declined = claim.error
            elif not outcome.detail and not (spec.shape_rules.may_refuse and call.holds(spec.shape_rules.may_refuse)):
                # What the kernel refuses too is a matter for `run`.
                verdict.faults.append(Fault("raises", claim.source, f"{claim.source} raised {claim.error}"))

    def _wrong_shapes(self, claim: Claim, right: dict[str, Shape], witness: str, verdict: Verdict) -> Iterator[Fault]:
        for key in sorted(claim.shapes.keys() ^ right.keys()):
            if self._spec.output(key).is_list:
                state = "one tensor too many," if key in claim.shapes else "no"
                yield Fault("shape", claim.source, f"{claim.source} gives {state} {place(key, ())}")
        for key, claimed in claim.shapes.items():
            if key not in right:
                continue
            numbers = [claimed_number(length, self._symbols) for length in claimed]
            if len(numbers) != len(right[key]) or any(n not in (None, m) for n, m in zip(numbers, right[key])):  # noqa: B905
                message = f"{claim.source} gives {place(key, ())} the shape {self._text(claimed, numbers)}"
                yield Fault("shape", claim.source, f"{message}; {witness} {list(right[key])}")
            elif None in numbers and (known := self._known_to_spec(claim, key, numbers)):
                verdict.vague.setdefault(claim.source, known)

    def _text(self, claimed: Declared, numbers: list[int | None]) -> str:
        text = shape_text(tuple(map(claimed_text, claimed)))
        if not (
            used := [
                length for length, n in zip(claimed, numbers, strict=True) if isinstance(length, str) and n is not None
            ]
        ):
            return text
        values = ", ".join(f"{name} = {n}" for name, n in self._symbols.items() if any(name in one for one in used))
        return f"{text}, which is {[UNKNOWN if n is None else n for n in numbers]} for {values}"

    def _known_to_spec(self, claim: Claim, key: str, numbers: list[int | None]) -> str | None:
        """An example, if the spec's rule knows a length that the claim leaves unknown."""
        from opcheck.spec.symbolic.inference import infer

        case = self._case
        if not self._spec.has_shape_rule:
            return None
        declared = with_symbols(case.declared) if claim.is_symbolic else case.declared
        try:
            known = infer(self._spec, declared, case.attrs).shapes[key]
        except (ShapeError, UsageError):
            return None
        is_vague = any(
            number is None and length != UNKNOWN and (claim.is_symbolic or isinstance(length, int))
            for number, length in zip(numbers, known, strict=True)
        )
        given = ", ".join(f"{name} {shape_text(shape)}" for name, shape in declared.items())
        told = shape_text(
            tuple(UNKNOWN if n is None else claimed_text(c) for n, c in zip(numbers, claim.shapes[key], strict=True))
        )
        return f"for {given} it gives {told}, and the spec {shape_text(known)}" if is_vague else None

    def _wrong_values(self, claim: Claim) -> Iterator[Fault]:
        if self._spec.definition.reference is None or not is_constant(self._case.declared):
            return
        evaluation = self._oracle.evaluate(self._support, self._case)
        for key, values in claim.values.items():
            expected = expected_output(evaluation, key)
            right = expected.value.ravel().tolist()
            left_open = np.broadcast_to(expected.open, expected.value.shape).ravel()
            numbers = [claimed_number(value, {}) if isinstance(value, str) else value for value in values]
            if left_open.any() or None in numbers or numbers == right:
                continue
            message = f"{claim.source} gives {place(key, ())} the values {numbers}, expected {right}"
            yield Fault("value", claim.source, message, wrong_numbers=True)
