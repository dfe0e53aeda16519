"""docs/ops.md and the gate keep up with the catalogue."""

import runpy
import tomllib

import pytest
from conftest import ROOT

from opcheck.spec.catalogue import Catalogue


@pytest.mark.long
def test_the_table_is_what_the_tool_prints(kernel_for):
    tool = runpy.run_path(str(ROOT / "tools/op_table.py"))
    assert tool["page"]({name: kernel_for(name) for name in tool["BACKENDS"]}) == (ROOT / "docs/ops.md").read_text()


def test_the_gate_samples_every_op():
    coverage = tomllib.loads((ROOT / "ci/catalogue/coverage.toml").read_text())
    sampled = {op for ops in coverage.values() if isinstance(ops, dict) for op in ops}
    assert sampled == Catalogue().specs.keys()
