"""g: how the rounding error of a sum grows with its length, in units of the accumulator's epsilon."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from opcheck.core.arrays import Array, FloatFormat, as_double
from opcheck.oracle.evaluation import Evaluation
from opcheck.spec.rules import evaluate

_SHORT = 1100  # terms; up to about here those that a sum drops fit in the rest of its budget
_SAMPLE = 2**17
_RARE = 2**-10


def length_of_sum(evaluation: Evaluation, key: str) -> int:
    """The number of terms behind an element of an output: the spec's `length`, or else a guess from the shapes."""
    if rule := evaluation.spec.output(key).accuracy.length:
        return int(evaluate(rule, evaluation.call))
    largest = max((array.size for array in evaluation.data().values()), default=0)
    longest = max((max(array.shape, default=1) for array in evaluation.data().values()), default=1)
    return int(max(largest // max(evaluation.outputs[key].size, 1), longest))


def growth_of_sum(
    evaluation: Evaluation, length: int, sources: Sequence[Array], of_products: bool, accumulator: FloatFormat
) -> float:
    """g, for terms that are products of the `sources`, or else any function of one of them."""
    # In a narrow accumulator a long sum grows far larger than its terms, whose errors then all have one sign.
    if evaluation.limits.accumulator and length * accumulator.eps > 2**-4:
        return growth(length, 1)
    shares = [likeness(values) for values in sources] if length > 4 else [0]
    if length > 4 and not of_products and any(_are_close(abs(_sample(values))) for values in sources):
        shares = [1]  # a square, or the rounding of a product, knows nothing of signs
    usual = growth(length, math.floor(min(shares)) if of_products else max(shares))
    return usual + absorbed(length, sources, of_products, accumulator)


def absorbed(length: int, sources: Sequence[Array], of_products: bool, accumulator: FloatFormat) -> float:
    """In eps of a sum of one sign, its terms that are under half an ulp of it. A sequential sum drops them all."""
    if length <= _SHORT:
        return 0
    lost = [0.0]
    for sample, largest in _likely_terms(sources, of_products):
        shares = sample / max(length * sample.mean(), largest) / accumulator.eps
        lost.append(length * float(np.where(shares < 1 / 2, shares, 0).mean()))
    return max(lost)


def _likely_terms(sources: Sequence[Array], of_products: bool) -> Iterator[tuple[Array, Any]]:
    """Samples of terms, each with the largest of all. What formulas sum is mostly squares or exponentials."""
    real = [values.ravel() for values in sources if values.size and values.dtype.kind == "f"]
    samples = [as_double(values[:: values.size // _SAMPLE | 1]) for values in real]
    if of_products:
        factors = [np.resize(abs(one), max(map(len, samples))) for one in samples if one.min() >= 0 or one.max() <= 0]
        if factors and len(factors) == len(sources):
            yield np.prod(factors, axis=0), 0
        elif len(real) == len(sources) and any(map(_has_one_sign_but_for_peaks, real, samples)):
            # The small terms keep one sign wherever the other factor has a mean, as an embedding's columns do.
            terms = np.prod([np.resize(abs(one), max(map(len, samples))) for one in samples], axis=0)
            peaks = (float(abs(values).max()) / abs(one).mean() for values, one in zip(real, samples, strict=True))
            yield terms, terms.mean() * max(peaks)
        return
    for values, sample in zip(real, samples, strict=True):
        low, high = float(values.min()), float(values.max())
        yield sample * sample, max(low * low, high * high)
        yield np.exp(sample - high), 1


def _has_one_sign_but_for_peaks(values: Array, sample: Array) -> bool:
    """As a cross entropy's gradient has: probabilities, less 1 at each label."""
    if min((sample < 0).mean(), (sample > 0).mean()) > _RARE:
        return False
    return min(-float(values.min()), float(values.max())) > float(np.median(abs(sample))) / _RARE


def growth(length: int, likeness: float) -> float:
    """A sum's rounding errors grow like a random walk, or linearly where similar terms round the same way."""
    return max(math.sqrt(length), likeness * length / 2 if length > 4 else 0)


def _sample(values: Array) -> Array:
    return values.ravel()[:: max(values.size // 256, 1)]


def _are_close(sample: Array) -> bool:
    return not sample.size or bool(abs(sample - sample[0]).max() <= abs(sample[0]) / 4)


def likeness(values: Array) -> float:
    """The square root of the chance that two values are equal; 1 if there are few distinct ones, or all are close."""
    if _are_close(sample := _sample(values)):
        return 1
    ordered = np.sort(sample)
    if not np.count_nonzero(ordered[1:] == ordered[:-1]) and ordered[-1] == ordered[-1]:
        return 0
    counts = np.unique(ordered, return_counts=True)[1]
    if len(counts) <= min(8, sample.size // 4):
        return 1
    return math.sqrt((counts * (counts - 1)).sum()) / sample.size
