"""Derivatives of ops on Hermitian matrices, and of ops whose outputs are unique only up to a phase."""

from collections.abc import Iterator, Mapping

import numpy as np

from opcheck.core.arrays import Array, cast, dtype_name, plain
from opcheck.spec.model import Spec


def hermitian_part(matrices: Array) -> Array:
    return np.asarray(matrices / 2 + np.swapaxes(matrices, -1, -2).conj() / 2)


def _is_hermitian(spec: Spec, key: str, array: Array) -> bool:
    return spec.input(key).hermitian and array.ndim > 1 and array.shape[-1] == array.shape[-2]


def has_free_phase(spec: Spec, key: str, array: Array) -> bool:
    """Such an output has no derivative: its phase may change with the input in any way."""
    return spec.output(key).up_to == "phase" and array.dtype.kind == "c"


def with_hermitian_parts(spec: Spec, by_input: Mapping[str, Array]) -> dict[str, Array]:
    """Directions or gradients. Of a Hermitian input's, only the Hermitian part has a meaning."""
    return {
        key: cast(hermitian_part(plain(array)), dtype_name(array)) if _is_hermitian(spec, key, array) else array
        for key, array in by_input.items()
    }


def without_free_phases(spec: Spec, upstream: Mapping[str, Array]) -> dict[str, Array]:
    return {key: np.zeros_like(array) if has_free_phase(spec, key, array) else array for key, array in upstream.items()}


def broken_symmetries(
    spec: Spec, upstream: Mapping[str, Array], directions: Mapping[str, Array]
) -> Iterator[tuple[str, str]]:
    for key, array in directions.items():
        if _is_hermitian(spec, key, array) and (array != np.swapaxes(array, -1, -2).conj()).any():
            yield f"direction {key}", f"the direction of {key} must be Hermitian"
    for key, array in upstream.items():
        if has_free_phase(spec, key, array) and array.any():
            yield f"upstream {key}", f"the upstream gradient of {key} must be 0, since its phases are free"
