"""Einstein's summation. The functions on shapes use only comparisons, so they take symbolic lengths too."""

import re
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[Any, ...]

_TERM = r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*"
_EQUATION = re.compile(rf"{_TERM}(,{_TERM})*(->{_TERM})?")
_DOTS = "."  # an ellipsis, as one label


@cache
def _terms(equation: str) -> tuple[list[str], str]:
    """The operands' labels and the result's. Without an arrow it has those that stand once, in ASCII order."""
    operands, arrow, result = equation.replace(" ", "").replace("...", _DOTS).partition("->")
    if not arrow:
        once = [label for label in operands if label.isalpha() and operands.count(label) == 1]
        result = _DOTS * (_DOTS in operands) + "".join(sorted(once))
    return operands.split(","), result


def is_equation(equation: str, x: list[Shape]) -> bool:
    """Whether it is well formed, with a term of the right rank for each operand."""
    if not _EQUATION.fullmatch(equation.replace(" ", "")):
        return False
    terms, result = _terms(equation)
    fits = (len(s) >= len(t) - 1 if _DOTS in t else len(s) == len(t) for t, s in zip(terms, x, strict=False))
    is_known = set(result) <= {_DOTS, *"".join(terms)} and len(set(result)) == len(result)
    return len(terms) == len(x) and all(fits) and is_known


def _labelled(term: str, shape: Shape) -> list[tuple[Any, Any]]:
    """Each length with its label. An axis under the ellipsis has its place from the end as its label."""
    before, dots, after = term.partition(_DOTS)
    count = len(shape) - len(before) - len(after) if dots else 0
    return list(zip([*before, *range(-count, 0), *after], shape, strict=False))


def _lengths(equation: str, x: list[Shape]) -> dict[Any, list[Any]]:
    found: dict[Any, list[Any]] = {}
    for term, shape in zip(_terms(equation)[0], x, strict=False):
        for label, length in _labelled(term, shape):
            found.setdefault(label, []).append(length)
    return found


def _joined(label: Any, lengths: list[Any]) -> Any:
    return lengths[0] if isinstance(label, str) else next((one for one in lengths[:-1] if one != 1), lengths[-1])


def lengths_agree(equation: str, x: list[Shape]) -> bool:
    """A label has one length. The axes under an ellipsis broadcast."""
    return all(
        one == _joined(label, lengths) or (isinstance(label, int) and one == 1)
        for label, lengths in _lengths(equation, x).items()
        for one in lengths
    )


def is_disputed(equation: str, x: list[Shape]) -> bool:
    """NumPy and torch let a label of length 1 broadcast, which ONNX does not. Only torch sums over an ellipsis."""
    if not is_equation(equation, x):
        return False
    found = _lengths(equation, x)
    if -1 in found and _DOTS not in _terms(equation)[1]:
        return True
    lettered = (lengths for label, lengths in found.items() if isinstance(label, str))
    return any((one == 1) != (lengths[0] == 1) for lengths in lettered for one in lengths[1:])


def result_shape(equation: str, x: list[Shape]) -> Shape:
    found = _lengths(equation, x)
    dots = sorted(label for label in found if isinstance(label, int))
    labels = [one for label in _terms(equation)[1] for one in (dots if label == _DOTS else [label])]
    return tuple(_joined(label, found[label]) for label in labels)


def summed_lengths(equation: str, x: list[Shape]) -> Shape:
    kept = _terms(equation)[1]
    return tuple(v[0] for label, v in _lengths(equation, x).items() if isinstance(label, str) and label not in kept)


def labels(equation: str) -> tuple[str, ...]:
    """The letters, with those first that are summed, since the first lengths that are drawn become the long ones."""
    terms, result = _terms(equation)
    return tuple(sorted(dict.fromkeys(filter(str.isalpha, "".join(terms))), key=result.__contains__))


def operand_shapes(equation: str, lengths: Shape, batches: tuple[Shape, ...]) -> tuple[Shape, ...]:
    """From a length for each of the `labels`, and for each operand the lengths under its ellipsis."""
    of_label = {label: (length,) for label, length in zip(labels(equation), lengths, strict=True)}
    return tuple(
        tuple(length for label in term for length in of_label.get(label, batch))
        for term, batch in zip(_terms(equation)[0], batches, strict=False)
    )


def einsum(x: list[Array], equation: str) -> Any:
    """Without NumPy's `optimize`, it is the plain sum of products. That is too slow only for large finite operands."""
    is_large = len(x) > 1 and sum(one.size for one in x) > 2000 and x[0].dtype.char in "dD"
    by_blas = is_large and all(np.isfinite(one).all() for one in x)
    return np.array(np.einsum(equation, *x, optimize=by_blas), x[0].dtype)


def _is_one_sum(equation: str) -> bool:
    """Whether every way to compute it forms the same products: there are two operands, and neither is summed alone."""
    terms, result = _terms(equation)
    if len(terms) != 2:
        return len(terms) == 1
    return set(terms[0]) ^ set(terms[1]) <= {_DOTS, *result}


def stored(x: list[Array], equation: str) -> Any:
    """Each partial result of a contraction in steps."""
    return 0 if _is_one_sum(equation) else len(x) * einsum([abs(one) for one in x], equation)


def unjudged(x: list[Array], equation: str, largest: float, smallest_normal: float) -> Any:
    """A contraction in steps may take them in any order, so any partial result may leave the range."""
    if _is_one_sum(equation) or x[0].dtype == object:
        return False
    sizes = [abs(one) for one in x]
    large = np.prod([np.maximum(one.sum(), 1) for one in sizes])
    small = np.prod([one.min(initial=1, where=one > 0) for one in sizes])
    return not (large < largest and (small > smallest_normal or all((one <= 1).all() for one in sizes)))
