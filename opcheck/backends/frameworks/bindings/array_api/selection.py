"""Ops that select or count elements."""

from typing import Any


def nonzero(xp: Any, condition: Any, transposed: bool) -> Any:
    if not condition.ndim:
        raise NotImplementedError("nonzero gives a vector for each axis, so it needs one")
    return xp.stack(xp.nonzero(condition), axis=0 if transposed else 1)


def masked_select(xp: Any, x: Any, mask: Any) -> Any:
    x, mask = xp.broadcast_arrays(x, mask)
    return x[mask]


def unique(xp: Any, x: Any) -> tuple[Any, ...]:
    """The standard leaves the order open, so the results are sorted here. Each of its four functions gives one."""
    whole, counted, mapped = xp.unique_all(x), xp.unique_counts(x), xp.unique_inverse(x)

    def order(values: Any) -> Any:
        return xp.argsort(xp.astype(values, xp.int8) if values.dtype == xp.bool else values)

    def ascending(results: Any, values: Any) -> Any:
        return xp.take(results, order(values))

    values = xp.unique_values(x)
    inverse = xp.take(xp.argsort(order(mapped.values)), xp.reshape(mapped.inverse_indices, (-1,)))
    return (
        ascending(values, values),
        ascending(whole.indices, whole.values),
        xp.reshape(inverse, mapped.inverse_indices.shape),
        ascending(counted.counts, counted.values),
    )


def isin(xp: Any, x: Any, test_x: Any, invert: bool) -> Any:
    if not xp.isdtype(x.dtype, "integral"):
        raise NotImplementedError("the standard's isin is for integers")
    return xp.isin(x, test_x, invert=invert)
