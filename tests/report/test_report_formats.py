"""Each format, read back by a parser that its consumers use."""

import io
import re
from dataclasses import replace

import junitparser
import pytest
from markdown_it import MarkdownIt
from sample_reports import HOSTILE, finding, gate_report, hostile_report, large_report, result

from opcheck.cli.output import Outputs
from opcheck.core.results import LintFinding, Report
from opcheck.report import github, junit, markdown
from opcheck.report.terminal import print_report
from opcheck.report.text import Screen, printable


def terminal(report, width=200):
    screen = Screen(stream := io.StringIO())
    screen.width = width
    print_report(screen, report, report.exit_code())
    return stream.getvalue()


def junit_cases(report):
    suites = junitparser.JUnitXml.fromstring(junit.render(report).encode())
    stated = suites.tests, suites.failures, suites.errors, suites.skipped
    suites.update_statistics()
    assert stated == (suites.tests, suites.failures, suites.errors, suites.skipped)
    return {f"{case.classname}: {case.name}": case for suite in suites for case in suite}


def as_html(text):
    return MarkdownIt("commonmark").enable("table").render(text)


@pytest.mark.parametrize(
    ("status", "grade", "codes"),
    [
        ("known", "note", (0, 0)),
        ("warn", "note", (0, 1)),
        ("novel", "note", (1, 1)),
        ("pass", "warn", (0, 1)),
        ("pass", "fail", (1, 1)),
        ("error", "fail", (3, 3)),
    ],
)
def test_exit_codes(status, grade, codes):
    report = Report(0, [result(status=status)], lint=[LintFinding("rule", grade, None, "f", 1, "message")])
    assert (report.exit_code(False), report.exit_code(True)) == codes


@pytest.mark.parametrize("render", [terminal, junit.render, markdown.render, github.render])
def test_what_a_gate_reports_is_shown(render):
    text = render(gate_report())
    for words in ("x: [3, -1], really [3, 5] (lod [[0, 1, 3]])", "index = [2]", "y = [1.0]", "it no longer fails"):
        assert words in text
    assert "opcheck replay 'cases/a b.json' --backend torch" in text
    assert "None" not in text
    assert ("goes through float64" in text) == (render is not github.render)


def test_the_terminal_keeps_backends_and_known_failures_apart():
    text = terminal(gate_report())
    assert re.search(r"^torch 2.13.0\nforward", text, re.MULTILINE)
    assert "known: fmin forward int64 on paddle 3.3.1: value when |x| > 2**53: goes through float64" in text
    assert "FAIL  fmin" not in text
    assert text.count("within contiguous = true, ranks = [1, 2]") == 1


@pytest.mark.parametrize("width", range(40, 70, 3))
def test_the_terminal_forges_no_command_of_a_ci_runner(width):
    report = Report(0, [result("add", "fail", finding(message="a ::error::b " * 20 + HOSTILE))])
    for text in (terminal(report, width), terminal(hostile_report(), width)):
        assert not re.search(r"^\s*::|##\[", text, re.MULTILINE)
        assert text.replace("\n", "").isprintable()


def test_junit_outcomes():
    cases = junit_cases(gate_report())
    outcomes = {name: type(case.result[0]).__name__ for name, case in cases.items() if case.result}
    assert outcomes == {
        "paddle.minimum: minimum forward float32": "Failure",
        "paddle.minimum: minimum forward float16": "Failure",
        "paddle.gather: gather shape": "Failure",
        "paddle.fmin: fmin forward int64": "Skipped",
        "paddle.topk: topk grad float32": "Skipped",
        "torch.lerp: lerp forward float32": "Skipped",
        "files: stale-known-failure known.toml:12": "Failure",
    }
    strict = junit_cases(replace(gate_report(), strict=True))
    assert strict["torch.stanh: stanh forward float32"].result[0].message == "a little off"
    assert strict["paddle.fmin: fmin forward int64"].is_skipped


@pytest.mark.parametrize("report", [Report(0), Report(0, [result()], interrupted=True)])
def test_a_run_without_a_verdict_is_not_green(report):
    assert isinstance(junit_cases(report)["opcheck: run"].result[0], junitparser.Error)
    assert github.render(report).startswith("::error")


def test_junit_holds_any_text():
    assert next(iter(junit_cases(hostile_report()).values())).result[0].message == printable(HOSTILE)


def test_markdown_holds_any_text():
    page = as_html(markdown.render(hostile_report()))
    outside_code = re.sub(r"<code.*?</code>", "", page, flags=re.DOTALL)
    assert "alert(1)" in page
    assert "<script" not in page
    assert not re.search("alert|@all|forged", outside_code)
    assert page.replace("\n", "").isprintable()


def test_markdown_is_bounded_and_says_what_it_left_out():
    report = large_report(ops=60, failing=0.5)
    report.notes += ["é" * 100_000, "the last note"]
    text = markdown.render(report)
    assert markdown.MOST_BYTES * 0.9 < len(text.encode()) <= markdown.MOST_BYTES
    assert "more left out" in text
    assert "<li><code>the last note</code></li>" in as_html(text)


def test_annotations_point_at_files(monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    found = LintFinding("rule", "warn", None, str(tmp_path / "specs/a,b.yaml"), 3, "100%")
    lines = github.render(Report(0, [result()], lint=[found])).splitlines()
    assert lines[0] == "::warning file=specs/a%2Cb.yaml,line=3,title=rule::100%25"


def test_annotations_cannot_be_forged():
    lines = github.render(hostile_report()).splitlines()
    assert len(lines) == 5
    for line in lines:
        assert re.fullmatch(r"::(error|notice) (file=[^:,]*,)?(line=1,)?title=[^:,]*::.*", line)
        assert line.isprintable()
        assert "##[" not in line


def test_a_file_that_fails_late_costs_a_note(tmp_path, capsys):
    outputs = Outputs({"junit": str(tmp_path / "gone/r.xml")})
    (tmp_path / "gone").write_text("")
    assert outputs.deliver(gate_report()) == 1
    assert "note: --junit" in capsys.readouterr().out
