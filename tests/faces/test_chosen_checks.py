"""`run --check`."""

import pytest

QUICK = "--dtype", "float32", "--cases", 3, "--jobs", 1


@pytest.mark.parametrize("checks", ["forward", "reject", "forward,grad,shape", "grad2"])
def test_exactly_the_chosen_checks_run(cli, checks):
    run = cli("run", "add", "--check", checks, *QUICK, "--json", "-")
    assert run.code == 0
    assert sorted(result["check"] for result in run.results) == checks.split(",")


def test_a_check_that_does_not_apply_is_no_pass(cli, write):
    write("k.py", "def add(x, y):\n    return x + y\n")
    run = cli("run", "add", "--backend", "k.py", "--check", "reject", *QUICK)
    assert run.code == 5
    assert "validates" in run.out + run.err


@pytest.mark.parametrize(("checks", "word"), [("forwrd", "forward"), ("lint", "opcheck lint")])
def test_what_run_cannot_check_is_misuse(cli, checks, word):
    assert cli("run", "add", "--check", checks).is_misuse(word)
