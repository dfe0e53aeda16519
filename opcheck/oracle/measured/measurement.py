"""An error budget with no model: how far the reference moves with its inputs, and errs in the kernel's precision."""

import contextlib
import math
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import Array, FloatFormat, cast, working_format
from opcheck.core.errors import OutsideDomainError
from opcheck.oracle.budgets import allowance, finite_size, ulp
from opcheck.oracle.expected import Expected
from opcheck.oracle.growth import growth, likeness
from opcheck.oracle.measured.reference import ULPS, widened
from opcheck.spec.loaded_example import Arrays

if TYPE_CHECKING:
    from opcheck.oracle.measured.evaluation import MeasuredEvaluation

# In the dtypes that it is given. With a seed, a torch reference also rounds each intermediate at random.
Run = Callable[[Arrays, int | None], Arrays]

_REFERENCE_ERROR = 2.0**-50  # of the largest term, which is all that is left where float64 itself cancels
_OWN_ERROR_FACTOR = 8
_DRAWS = (0, 0, 2, 12)  # by the end of each look; the first has only the reference's own error
_HUGE = 2.0**60
_RESAMPLING = 2.0**-7  # a move that rounds every intermediate anew


class Measurement:
    """Measures in rounds, each of which can only widen the budget. A result that passes one needs no more."""

    def __init__(
        self,
        evaluation: "MeasuredEvaluation",
        run: Run,
        narrow: Arrays,
        centre: Arrays,
        length: int,
        may_jump: bool,
        parameters: Collection[str],
        held: Collection[str] = (),
    ) -> None:
        """`narrow` has the inputs as the kernel got them, and `centre` the results from their float64 values.

        The `held` inputs are settings, such as an exponent or a mask, and are never moved.
        """
        self._evaluation, self._run, self._narrow, self._centre = evaluation, run, narrow, centre
        self._length, self._may_jump, self._parameters = length, may_jump, parameters
        self._wide = {key: widened(array) for key, array in narrow.items()}
        self._floats = [key for key, array in self._wide.items() if array.dtype.kind in "fc" and key not in held]
        self._eps = working_format(evaluation.dtype).eps if evaluation.dtype in dtypes.INEXACT else 2.0**-52
        self._shift: dict[str, Any] = dict.fromkeys(centre, 0.0)
        self._own: dict[str, Any] = dict.fromkeys(centre, 0.0)
        self._unknown: dict[str, Any] = dict.fromkeys(centre, np.False_)
        self._rng, self._look = np.random.default_rng(0), 0
        self._largest = max([1.0, *(float(finite_size(self._wide[key]).max(initial=0)) for key in self._floats)])
        self._latest: dict[str, tuple[int, Expected]] = {}

    def expected(self, key: str, dtype: str, floor: Any = 0, look: int | None = None) -> Expected:
        """`floor` is the size of terms that a kernel may round although the reference does not."""
        if look is None:  # where it is cheap, the share of the budget that is reported should mean something
            look = 1 + (self._evaluation.is_cheap)
        while self._look < look:
            self._look += 1
            self._measure()
        if key not in self._latest or self._latest[key][0] != self._look:
            self._latest[key] = self._look, self._as_measured(key, dtype, floor, self._look)
        return self._latest[key][1]

    def _as_measured(self, key: str, dtype: str, floor: Any, look: int) -> Expected:
        closer = (lambda: self.expected(key, dtype, floor, look + 1)) if look + 1 < len(_DRAWS) else None
        value, shift, own = self._centre[key], self._shift[key], self._own[key]
        if dtype not in dtypes.INEXACT:
            left_open = self._unknown[key] | (shift != 0) | (own != 0)
            return Expected(dtype, cast(value, dtype), open=np.asarray(left_open), closer=closer)
        form, size = working_format(dtype), finite_size(value)
        roundings = growth(self._length, max((self._likeness(name, form) for name in self._summed()), default=0))
        budget = allowance(form) * (ulp(size, form) + shift + self._eps * floor) + _OWN_ERROR_FACTOR * own
        budget = budget + roundings * self._evaluation.accumulator(form).eps * np.maximum(size, shift / self._eps)
        budget = budget + (form.smallest_subnormal if dtype == "float16" else form.smallest_normal)
        budget = budget + _REFERENCE_ERROR * self._largest
        # Without a spec, a right infinity or NaN cannot be told from an overflow in the reference.
        left_open = np.where(np.isfinite(value), ~np.isfinite(budget), ~self._spreads_nan(value)) | self._unknown[key]
        budget = np.where(np.isfinite(budget), budget, 1)
        return Expected(
            dtype,
            value,
            budget,
            left_open,
            terms=shift / self._eps,
            componentwise=False,
            closer=closer,
            is_costly=self._evaluation.is_costly,
        )

    def _summed(self) -> list[str]:
        """The inputs that are long enough to supply a sum's terms. Equal weights do not make the terms equal."""
        own = [key for key in self._floats if key in self._evaluation.inputs and key not in self._parameters]
        longest = max((self._wide[key].size for key in own), default=0)
        return [key for key in own if self._wide[key].size >= min(self._length, longest)]

    def _likeness(self, key: str, form: FloatFormat) -> float:
        """Terms that differ by a small part of an ulp of their sum are as good as equal."""
        flat = self._wide[key].real.ravel()
        mantissas, exponents = np.frexp(flat[:: max(flat.size // 256, 1)])
        grain = min(self._length * self._evaluation.accumulator(form).eps / 32, 0.25)
        return likeness(np.ldexp(np.rint(mantissas / grain) * grain, exponents))

    def _spreads_nan(self, value: Array) -> Any:
        return np.isnan(value) & any(np.isnan(self._wide[key]).any() for key in self._floats)

    def _measure(self) -> None:
        if self._look == 1:
            self._own_error_at(self._narrow, self._centre)
        if self._look == 2:
            self._overflows()
            self._needless_nans()
            self._values_that_are_no_limits()
        for draw in range(_DRAWS[self._look - 1], _DRAWS[self._look]):
            moves = {key: self._move(self._wide[key]) for key in self._floats}
            for sign in (1, -1)[: 1 + self._may_jump]:  # of a tie's two sides, one is not the reference's
                changed = {key: self._wide[key] + sign * move for key, move in moves.items()}
                if rounds := self._evaluation.dtype == "float32":
                    changed = {key: widened(array) for key, array in self._as_narrow(changed).items()}
                moved = self._tried(changed, self._wide, 2 * draw + (sign < 0) if rounds else None)
                for key, value in moved.items():
                    self._shift[key] = np.maximum(self._shift[key], _distance(value, self._centre[key]) / ULPS)
            if self._look > 2 and draw % 3 == 0:
                scale = max(_RESAMPLING, self._eps * ULPS)
                factors = {key: 1 + scale * self._rng.uniform(-1, 1, self._wide[key].shape) for key in self._floats}
                near = self._as_narrow({key: self._wide[key] * factor for key, factor in factors.items()})
                self._own_error_at(near, self._tried({key: widened(array) for key, array in near.items()}, {}))

    def _move(self, array: Array) -> Array:
        size = np.where(np.isfinite(array), array, 0)
        size = np.where(size == 0, 2.0**-100, size) if self._may_jump else size
        return np.asarray(size * (ULPS * self._eps) * self._rng.standard_normal(array.shape, np.float32))

    def _as_narrow(self, changed: Arrays) -> Arrays:
        return {**self._narrow, **{key: np.asarray(v).astype(self._narrow[key].dtype) for key, v in changed.items()}}

    def _tried(self, changed: Arrays, others: Arrays, seed: int | None = None) -> Arrays:
        """The reference's results; empty if it refuses these inputs or lacks their dtype."""
        with contextlib.suppress(OutsideDomainError):
            results = self._run({**others, **changed}, seed)
            if all(results[key].shape == value.shape for key, value in self._centre.items()):
                return {key: widened(results[key]) for key in self._centre}
        return {}

    def _own_error_at(self, narrow: Arrays, exact: Arrays) -> None:
        for key, value in self._tried(narrow, {}).items() if exact else ():
            error = _distance(value, exact[key])
            # At a neighbour, an overflow says nothing of this input.
            self._own[key] = np.maximum(
                self._own[key], error if narrow is self._narrow else np.nan_to_num(error, posinf=0)
            )

    def _overflows(self) -> None:
        """Leaves unjudged the elements that another order of summation could make overflow."""
        if self._length > 1:
            sizes = {key: 2 * finite_size(self._wide[key]) for key in self._floats}
            for key, value in self._tried(self._as_narrow(sizes), {}).items():
                self._unknown[key] = self._unknown[key] | ~np.isfinite(value)

    def _values_that_are_no_limits(self) -> None:
        """At an infinite input only a limit is due. Any other value, such as 0 for 0 / 0, is the reference's choice."""
        if holders := [key for key in self._floats if np.isinf(self._wide[key]).any()]:
            nearly = {key: np.nan_to_num(self._wide[key], nan=np.nan, posinf=_HUGE, neginf=-_HUGE) for key in holders}
            for key, value in self._tried(nearly, self._wide).items():
                self._unknown[key] = self._unknown[key] | ~np.isclose(value, self._centre[key], 1e-6, 1e-9, True)

    def _needless_nans(self) -> None:
        """A NaN that the reference only multiplies by zero, as under a mask, may be skipped."""
        if holders := [key for key in self._floats if np.isnan(self._wide[key]).any()]:
            high, low = (
                self._tried(
                    {key: np.where(np.isnan(self._wide[key]), stand_in, self._wide[key]) for key in holders}, self._wide
                )
                for stand_in in (64.0, -48.0)
            )
            for key in high.keys() & low.keys():
                self._unknown[key] = self._unknown[key] | (np.isnan(self._centre[key]) & (high[key] == low[key]))


def _distance(one: Array, other: Array) -> Array:
    if one.dtype.kind not in "fc":
        return np.asarray(one != other, np.float64)
    distance = abs(one - other)
    if np.isfinite(distance).all():
        return np.asarray(distance)
    return np.where(
        (one == other) | (np.isnan(one) & np.isnan(other)), 0, np.where(np.isnan(distance), np.inf, distance)
    )


def fan_in(run: Run, inputs: Mapping[str, Array], outputs: Arrays) -> int:
    """About how many terms go into an output element: from how many of them one input element reaches."""
    total = max(sum(array.size for array in outputs.values()), 1)
    floats = {key: array for key, array in inputs.items() if array.dtype.kind in "fc" and array.size}
    by_shape = [max(v.size // total, v.size // v.shape[0] if v.ndim else 1, *v.shape) for v in floats.values()]
    reached = [1]
    for key, array in floats.items():
        for place in (array.size // 2, array.size // 3):
            marked = np.array(array)
            marked.flat[place] = np.nan
            try:
                results = run({**inputs, key: marked}, None)
            except OutsideDomainError:
                return max(by_shape)
            count = sum(int((_distance(widened(results[name]), v) != 0).sum()) for name, v in outputs.items())
            reached.append(math.ceil(max(count, 1) * array.size / total))
    return max(min(max(reached), max(by_shape, default=1)), 1)
