"""A call that a framework lacks is declined, not failed, and few such calls are drawn."""

import pytest
from conftest import result_of

from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue


@pytest.mark.parametrize(("backend", "op"), [("jax", "nearest_interp_1d"), ("paddle", "scatter_nd")])
def test_attributes_are_drawn_to_fit_a_patterns_condition(kernel_for, backend, op):
    """Three in four of these ops' valid calls meet no pattern's condition."""
    unit = Unit(Catalogue().get(op), "forward", "float32")
    result = run_unit(unit, kernel_for(backend), Settings(cases=12, shrink=False))
    assert result.cases > 2 * result.declined


@pytest.mark.parametrize(
    ("backend", "op", "words"), [("torch", "cdist", "not implemented for"), ("paddle", "celu", "is not registered")]
)
def test_a_missing_kernel_is_unsupported(kernel_for, backend, op, words):
    result = result_of(kernel_for(backend), Catalogue().get(op), "grad", "bfloat16")
    assert (result.status, result.cases, result.findings) == ("unsupported", 0, [])
    assert words in result.notes[0]
