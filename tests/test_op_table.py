"""docs/ops.md is up to date."""

import runpy

import pytest
from conftest import ROOT


@pytest.mark.long
def test_the_table_is_what_the_tool_prints(kernel_for):
    tool = runpy.run_path(str(ROOT / "tools/op_table.py"))
    assert tool["page"]({name: kernel_for(name) for name in tool["BACKENDS"]}) == (ROOT / "docs/ops.md").read_text()
