"""Each finding says how ordinary its input is, and `--fail-on` draws the line."""

import json

import pytest


def minimum_wrong_where(mask):
    return f"def minimum(x, y):\n    return np.where({mask}, np.float32(7.5), np.minimum(x, y))\n"


HUGE = "np.isfinite(x) & (abs(x) > 1e30) & (abs(y) > 0.5) & (abs(y) < 4)"


@pytest.mark.parametrize(
    ("source", "reach"),
    [
        (minimum_wrong_where("(x < -1) & (x > -100)"), "ordinary"),
        (minimum_wrong_where("np.full(np.broadcast(x, y).shape, not x.flags.c_contiguous)"), "ordinary"),
        (minimum_wrong_where("np.isnan(x)"), "edge"),
        (minimum_wrong_where("np.isinf(y)"), "edge"),
        (minimum_wrong_where("(x == 0) & np.signbit(x)"), "edge"),
        ("def minimum(x, y): x.max(); return np.minimum(x, y)", "edge"),
        (minimum_wrong_where(HUGE), "extreme"),
        (minimum_wrong_where("(x != 0) & (abs(x) < 1e-38)"), "extreme"),
        (minimum_wrong_where("abs(x) > 1e30"), "edge"),  # infinity is one of those
    ],
)
@pytest.mark.parametrize("shrink", [True, False])
def test_reach(check, source, reach, shrink):
    findings = check(source, "minimum", shrink=shrink).findings
    assert min(findings, key=lambda finding: finding.reach_rank).reach == reach


def test_integer_limits_are_an_edge_and_other_huge_integers_extreme(check):
    source = "def minimum(x, y): return np.where({}, 7, np.minimum(x, y))"
    assert check(source.format("x == 2**63 - 1"), "minimum", dtype="int64").findings[0].reach == "edge"
    huge = source.format("(x > 2**50) & (x < 2**62)")
    assert check(huge, "minimum", dtype="int64").findings[0].reach == "extreme"


def test_a_result_that_only_just_fits_is_extreme(check):
    (finding,) = check("def cosh(x): return np.where(np.isinf(np.exp(abs(x))), np.inf, np.cosh(x))", "cosh").findings
    assert finding.reach == "extreme"


THREE_FAULTS = minimum_wrong_where(f"({HUGE}) | np.isnan(y) | (x == -3)")


@pytest.fixture
def run(cli, write):
    def run(source, *flags):
        return cli("run", "minimum", "--backend", write("k.py", source), "--dtype", "float32", "--jobs", 1, *flags)

    return run


def test_every_format_lists_the_most_ordinary_first(run, tmp_path):
    formats = [word for name in ("json", "junit", "html", "markdown", "github") for word in (f"--{name}", name)]
    shown = run(THREE_FAULTS, *formats).out
    findings = json.loads((tmp_path / "json").read_text())["results"][0]["findings"]
    assert list(dict.fromkeys(finding["reach"] for finding in findings)) == ["ordinary", "edge", "extreme"]
    for text in (shown, *((tmp_path / name).read_text() for name in ("junit", "markdown", "github"))):
        assert text.index("[ordinary]") < text.index("[edge]") < text.index("[extreme]")
    page = (tmp_path / "html").read_text()
    assert page.index("ordinary · ") < page.index("edge · ") < page.index("extreme · ")


@pytest.mark.parametrize(("fail_on", "code"), [("ordinary", 0), ("edge", 1), ("extreme", 1)])
def test_fail_on(run, fail_on, code):
    done = run(minimum_wrong_where("np.isnan(y)"), "--fail-on", fail_on, "--json", "-")
    assert (done.code, done.results[0]["status"]) == (code, "fail" if code else "warn")
    assert [(one["grade"], one["demoted"]) for one in done.findings] == [("fail", False) if code else ("warn", True)]


def test_fail_on_in_the_config_and_under_strict(run, write):
    write("opcheck.toml", 'fail-on = "edge"')
    source = minimum_wrong_where(HUGE)
    assert [run(source, *flags).code for flags in ((), ["--strict"], ["--fail-on", "extreme"])] == [0, 1, 1]


def test_demoted_failures_do_not_end_the_search_for_an_ordinary_one(run):
    many = """
        def minimum(x, y):
            for number, trigger in enumerate((np.isnan(x), np.isnan(y), x == np.inf, y == np.inf, x == -np.inf)):
                if trigger.any():
                    raise type(f"Error{number}", (Exception,), {})
            out = np.asarray(np.minimum(x, y))
            out.flat[4096:] = 0
            return out
    """
    done = run(many, "--fail-on", "ordinary", "--fail-fast", "--json", "-")
    assert (done.code, done.findings[0]["reach"], done.findings[0]["kind"]) == (1, "ordinary", "value")


def test_a_crash_fails_at_any_reach(run):
    source = "import os\ndef minimum(x, y): return np.minimum(x, y) if x.size else os.abort()"
    assert run(source, "--fail-on", "ordinary").code == 1
