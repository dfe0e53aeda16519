"""Outputs whose rows or columns are each unique only up to sign or phase. The reference takes the kernel's."""

from collections.abc import Mapping

import numpy as np

from opcheck.core.arrays import Array, plain
from opcheck.spec.model import Spec


def aligning_factors(spec: Spec, right: Mapping[str, Array], got: Mapping[str, Array]) -> dict[str, Array]:
    """For each such output, the factors of size 1 that bring the reference's vectors closest to the kernel's."""
    factors = {}
    for key, array in got.items():
        output = spec.output(key)
        if output.up_to and key in right and array.shape == right[key].shape:
            top = abs(right[key]).max(output.vector_axis, keepdims=True, initial=0)
            products = ((right[key] / top).conj() * plain(array)).sum(output.vector_axis, keepdims=True)
            products = products if output.up_to == "phase" and np.iscomplexobj(right[key]) else products.real
            factors[key] = np.where(np.isfinite(products) & (products != 0), products / abs(products), 1)
    return factors
