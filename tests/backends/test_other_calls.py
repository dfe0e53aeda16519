"""A fault in an op's later pattern is found, though an earlier one takes every call that it does."""

SPEC = """
- op: larger
  like: binary
  reference: elementwise.maximum
  accuracy: exact
  calls: {aten: [maximum.default, fmax.default]}
"""


def test_a_fault_of_a_later_pattern_names_it_and_replays(cli, write):
    flags = ("--specs", write("specs/mine/larger.yaml", SPEC).parents[1], "--backend", "torch", "--json", "-")
    (finding,) = cli("run", "larger", "--dtype", "float32", *flags).findings
    assert "it is called as fmax.default" in finding["condition"]
    assert "NaN" in finding["condition"]
    assert finding["case"]["modes"] == ["called as fmax.default"]
    assert cli("replay", finding["file"], *flags).code == 1


def test_view_is_not_blamed_for_the_strides_that_it_refuses_by_definition(cli):
    run = cli("run", "reshape", "--dtype", "float32", "--backend", "torch", "--require-supported", "--strict")
    assert run.code == 0, run.out
