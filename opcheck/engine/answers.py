"""Ties a known failure on ordinary inputs to the kernel's wrong answers.

Its condition and the size of its error may leave room for a second fault. So the entry also keeps a few random
projections of the outputs at fixed inputs. Unlike a checksum, they tolerate another processor's rounding.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case
from opcheck.cases.source import Sampling, Source
from opcheck.core import dtypes
from opcheck.core.arrays import Array, float_format, plain
from opcheck.core.results import Finding
from opcheck.engine.examiner import Examiner
from opcheck.judge.diagnosis.conditions import Condition, Test
from opcheck.judge.diagnosis.explanation import INTERMITTENT
from opcheck.judge.diagnosis.trial import STOPPING

PROJECTIONS = 4
_LARGEST_CASE = 5000  # elements
_TOLERANCE = 0.005
_MODULUS = 251  # a prime, so that an integer's lost low bits count as much as its high ones


class Answers:
    def __init__(self, examiner: Examiner, source: Source, check: str, dtype: str) -> None:
        self._examiner, self._source = examiner, source
        self._sampling = Sampling(examiner.spec, examiner.support, check, dtype, seed=0)

    def summarise(self, findings: Sequence[Finding], cases: int | None) -> None:
        """Gives each new finding of wrong numbers on ordinary inputs its `answers`."""
        for finding in findings:
            is_wide = (finding.reach == "ordinary" or not finding.predicate) and finding.largest_error is not None
            if (
                is_wide
                and self._sampling.check != "shape"
                and finding.known is None
                and INTERMITTENT not in finding.remarks
            ):
                condition = Condition(tuple(map(Test.from_json, finding.predicate)))
                finding.answers = self._summary(condition, finding.subjects, cases)

    def _summary(self, condition: Condition, subjects: Sequence[str], cases: int | None) -> dict[str, Any] | None:
        """None if two passes disagree, as they do for a kernel that is wrong by chance."""
        first, second = (self._projected(condition, subjects, cases) for _ in range(2))
        if not _agree(first[1], second[1], _TOLERANCE):
            return None
        kernel = self._examiner.kernel
        version = {} if kernel.choice.is_file else {"version": kernel.loaded.info.version}
        return {"inputs": round(first[0], 3), "outputs": np.round(first[1], 3).tolist(), "cases": cases or 0, **version}

    def have_changed(self, condition: Condition, subjects: Sequence[str], recorded: Mapping[str, Any]) -> bool | None:
        """None if they cannot be compared, because the framework's release or the drawn inputs are others."""
        kernel = self._examiner.kernel
        if not kernel.choice.is_file and recorded.get("version") != kernel.loaded.info.version:
            return None
        inputs, outputs, count = self._projected(condition, subjects, recorded["cases"] or None)
        dtype = self._sampling.dtype
        tolerance = _TOLERANCE + (float_format(dtype).eps * math.sqrt(count) if dtype in dtypes.INEXACT else 0)
        if not _agree([inputs], [recorded["inputs"]], 10 * _TOLERANCE):
            return None
        return not _agree(outputs, recorded["outputs"], tolerance)

    def _projected(self, condition: Condition, subjects: Sequence[str], cases: int | None) -> tuple[float, Array, int]:
        """One projection of the inputs and several of the outputs, within the condition; and how many outputs."""
        inputs, outputs, count = 0.0, np.zeros(PROJECTIONS), 0
        for number, case, holds, outcome in self._calls(condition, cases):
            rng = np.random.default_rng(number)
            inputs += sum(float(one @ rng.standard_normal(one.size)) for one in map(_squashed, case.inputs.values()))
            results = outcome.results if outcome.ending is Ending.RETURNED else {}
            for array in (results[name] for name in subjects if name in results):
                values = _squashed(array[holds] if holds.ndim and holds.shape == array.shape else array)
                outputs, count = outputs + rng.standard_normal((PROJECTIONS, values.size)) @ values, count + values.size
        return float(inputs), outputs, count

    def _calls(self, condition: Condition, cases: int | None) -> Iterator[tuple[int, Case, Array, Outcome]]:
        examiner = self._examiner
        if examiner.kernel.restarts_cheaply:
            examiner.kernel.restart()
        for number, case in enumerate(self._source.cases(self._sampling, cases)):
            if case.size <= _LARGEST_CASE and examiner.causes.runnable(case, STOPPING) is case:
                holds = condition.holds(examiner.spec, case)
                if holds.any():
                    yield number, case, holds, examiner.kernel.call(case)


def _squashed(array: Array) -> Array:
    """Flat and within [-1, 1], in such a way that rounding moves each value little."""
    values = plain(array).ravel()
    if values.dtype.kind in "biu":
        return np.asarray(values.astype(np.int64) % _MODULUS / _MODULUS)
    values = np.concatenate([values.real, values.imag]) if values.dtype.kind == "c" else values
    values = values.astype(np.longdouble)
    sizes = abs(values[np.isfinite(values)])
    scale = np.maximum(np.median(sizes) if sizes.size else 0, 2.0**-6)  # less may be all that a cancellation left
    finite = np.where(np.isinf(values), np.sign(values), values / (abs(values) + scale))
    return np.where(np.isnan(values), 0.7, finite).astype(np.float64)


def _agree(ours: Any, theirs: Any, tolerance: float) -> bool:
    return bool(np.allclose(ours, theirs, rtol=0, atol=tolerance))
