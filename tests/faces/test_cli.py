"""The commands, their exit codes and their reports."""

import json
import re
from xml.etree import ElementTree

import pytest
from conftest import ROOT

WRONG = "def fmin(x, y): return np.fmin(x * 1.0, y * 1.0).astype(x.dtype)\nminimum = np.fmin"


def without_timings(results):
    return [{key: value for key, value in result.items() if key != "seconds"} for result in results]


def test_the_main_job(cli):
    run = cli("run", "minimum", "fmin", "--json", "-")
    assert run.code == 0
    assert (run.report["format"], run.report["seed"]) == (1, 0)
    assert sum(result["cases"] for result in run.results) >= 2000
    assert {result["check"] for result in run.results} == {"forward", "reject"}
    assert run.results[0]["backend"].keys() >= {"name", "version", "device"}
    assert re.fullmatch(r"PASS  28 pass; [\d,]+ cases; numpy \S+, seed 0, \S+ s", run.err.splitlines()[-1])


def test_the_main_job_imports_nothing_heavy(cli):
    imported = set(re.findall(r"\| +(\w+)", cli("run", "minimum", "fmin", PYTHONPROFILEIMPORTTIME="1").err))
    assert "numpy" in imported
    assert not imported & {"scipy", "sympy", "mpmath", "paddle", "jinja2", "xml", "dask", "distributed"}


def test_help_does_not_import_numpy(cli):
    run = cli("--help", PYTHONPROFILEIMPORTTIME="1")
    assert "gradcheck" in run.out
    assert "numpy" not in run.err


@pytest.mark.parametrize(
    ("word", "ops"),
    [
        ("elementwise_min", ["minimum"]),
        ("fft_c2?", ["fft_c2c", "fft_c2r"]),
        ("activation", sorted(path.stem for path in (ROOT / "specs/activation").glob("*.yaml"))),
        ("fill", ["fill"]),
    ],
)
def test_an_op_is_a_name_an_alias_a_glob_or_a_family(cli, word, ops):
    results = cli("run", word, "--cases", 3, "--json", "-").results
    assert sorted({result["op"] for result in results}) == ops
    assert max(result["cases"] for result in results) == 3


def test_more_cases_than_the_strata_have(cli):
    results = cli("run", "fmin", "--dtype", "fp16", "--cases", 700, "--json", "-").results
    assert (results[0]["dtype"], results[0]["cases"]) == ("float16", 700)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run"], ["--all"]),
        (["run", "minimun"], ["did you mean 'minimum'"]),
        (["run", "zz*"], ["no op matches"]),
        (["run", "fmin", "--dtype", "flaot32"], ["did you mean 'float32'"]),
        (["run", "fmin", "--backend", "padle"], ["did you mean 'paddle'"]),
        (["run", "fmin", "--backend", "gone.py"], ["gone.py", "no such file"]),
        (["run", "fmin", "--specs", "gone"], ["gone", "no such folder"]),
        (["run", "fmin", "--shard", "0/2"], ["--shard"]),
        (["run", "fmin", "--cases", "0"], ["--cases"]),
        (["run", "fmin", "--timeout", "nan"], ["--timeout"]),
        (["run", "fmin", "--json", "-", "--html", "-"], ["--json and --html", "standard output"]),
        (["run", "fmin", "--junit", "r", "--markdown", "./r"], ["--junit and --markdown"]),
        (["run", "fmin", "--github", "/dev/null/r.txt"], ["--github", "not a folder"]),
        (["run", "fmin", "--html", "."], ["--html", "it is a folder"]),
        (["replay", "a.json", "b.json", "--script"], ["one case"]),
        (["replay", "gone.json"], ["gone.json"]),
        (["show", "nothing"], ["unknown op"]),
    ],
)
def test_misuse(cli, arguments, words):
    assert cli(*arguments).is_misuse(*words)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def minimum(x, y:\n", ["k.py:2"]),
        ("import not_installed", ["k.py:2", "not_installed"]),
        ("import os; os.abort()", ["SIGABRT"]),
        ("def minimum(x, y, axsi): pass", ["k.py:2", "did you mean 'axis'"]),
        ("def minimum(x): pass", ["the tensors x, y"]),
        ("def fft_c2c(x, axes): pass", ["'normalization'"]),
    ],
)
def test_a_mistake_in_a_kernel_file(cli, write, source, words):
    assert cli("run", "--all", "--backend", write("k.py", source)).is_misuse(*words)


def test_only_a_files_own_exported_names_count(cli, write):
    write("helper.py", "def fmax(x, y): return x")
    source = "from helper import fmax\nfrom numpy import add\nfmin = np.fmin\nmaximum = np.minimum\n"
    path = write("k.py", source + "__all__ = ['fmin', 'fmax', 'add']")
    run = cli("run", "--all", "--backend", path, "--dtype", "float32", "--json", "-")
    assert (run.code, [result["op"] for result in run.results]) == (0, ["fmin"])


def test_attributes_that_were_not_varied_are_named(cli, write):
    run = cli("run", "minimum", "--dtype", "int8", "--backend", write("k.py", "minimum = np.minimum"))
    assert re.search(r"not varied.*axis", run.out)


@pytest.mark.parametrize(
    ("source", "arguments"),
    [
        ("def minimum(x, y): raise NotImplementedError", ["run", "minimum"]),
        ("minimum = np.minimum", ["run", "minimum", "fmin"]),
        ("minimum = np.minimum", ["gradcheck", "minimum"]),
        ("minimum = np.minimum", ["run", "minimum", "--dtype", "complex64"]),
        ("def minimun(x, y): pass", ["run", "--all"]),
        ("floor_divide = np.floor_divide", ["gradcheck", "floor_divide"]),
    ],
)
def test_a_run_that_checked_too_little_is_not_green(cli, write, source, arguments):
    run = cli(*arguments, "--cases", 5, "--backend", write("k.py", source))
    assert run.code == 5
    assert run.out.splitlines()[-1].startswith("NOT CHECKED")


def test_a_forward_only_op_is_only_noted(cli):
    run = cli("gradcheck", "floor_divide", "minus", "--cases", 5)
    assert run.code == 0
    assert "forward only" in run.out


def test_declined_cases_are_counted_and_shown(cli, write):
    source = "def fmin(x, y):\n    if x.shape != y.shape: raise NotImplementedError('same')\n    return np.fmin(x, y)"
    run = cli("run", "fmin", "--dtype", "int8", "--backend", write("k.py", source), "--json", "-")
    assert run.code == 0
    assert run.results[0]["declined"] > 10
    assert "NotImplementedError: same" in run.err


def test_strict_makes_a_warning_fail(cli, write):
    source = "def add(x, y):\n    out = x + y\n    return np.where(abs(out) < 1e30, out + 6 * np.spacing(out), out)"
    flags = ("run", "add", "--dtype", "float32", "--backend", write("k.py", source))
    assert (cli(*flags).code, cli(*flags, "--strict").code) == (0, 1)


def test_fail_fast_stops_at_the_first_failure(cli, write):
    path = write("k.py", "minimum = np.maximum")
    run = cli("run", "--all", "--backend", path, "--fail-fast", "--jobs", 1, "--json", "-")
    assert (run.code, len(run.results)) == (1, 1)


def test_results_do_not_depend_on_jobs_or_shards(cli, write):
    flags = (
        "run",
        "--all",
        "--dtype",
        "float32,int64,int8",
        "--backend",
        write("k.py", WRONG),
        "--json",
        "-",
    )
    whole = without_timings(cli(*flags, "--jobs", 1).results)
    assert without_timings(cli(*flags, "--jobs", 3).results) == whole
    shards = [write(f"{part}.json", cli(*flags, "--shard", f"{part}/2").out) for part in (2, 1)]
    merged = cli("report", *shards, "--json", "-")
    assert (merged.code, without_timings(merged.results)) == (1, whole)
    assert "--backend " + str(flags[5]) in merged.err
    assert cli("report", shards[0]).is_misuse("missing shard 1/2")
    assert without_timings(cli(*flags, "--seed", 1, "--no-shrink").results) != whole


def test_an_empty_shard_says_so(cli):
    run = cli("run", "fmin", "--dtype", "int8", "--shard", "9/9")
    assert run.code == 0
    assert "selects nothing" in run.out


def test_one_cause_is_shown_once_across_dtypes(cli, write):
    out = cli("run", "--all", "--backend", write("k.py", WRONG).name).out
    assert out.count("only when x or y is NaN") == 1
    assert "also in float16, bfloat16, float64" in out
    assert "only when |x| or |y| > 2**53" in out
    assert out.count("FAIL  fmin") == 1
    command = re.search(r"replay: opcheck (.*)", out)[1].split()
    assert cli(*command).code == 1
    assert cli(*command[:2]).code == 0


def test_the_report_fits_80_columns_without_colour(cli):
    out = cli("run", "activation", "elementwise", "logic", "linalg", "cast", "--cases", 2).out
    assert max(map(len, out.splitlines())) <= 80
    assert re.search(r"note: no kernel for \d+ ops: add_n, addcdiv,", out)
    assert "\x1b" not in out


def test_no_color_is_honoured(cli):
    flags = ("run", "fmin", "--cases", 2)
    assert "32m" in cli(*flags, FORCE_COLOR="1", TERM="xterm").out
    assert "32m" not in cli(*flags, FORCE_COLOR="1", TERM="xterm", NO_COLOR="1").out


def test_text_from_a_kernel_is_never_markup(cli, write):
    path = write("k.py", r"def fmin(x, y): raise ValueError('[/bold] [red]a[/red] :smile: \x1b[2J \ud800')")
    out = cli("run", "fmin", "--dtype", "int8", "--backend", path).out
    assert r"[/bold] [red]a[/red] :smile: \x1b[2J \ud800" in out


def test_a_folder_that_cannot_be_written_costs_a_note(cli, write):
    blocked = write("a file", "") / "out"
    flags = ("--backend", write("k.py", WRONG), "--out-dir", blocked)
    run = cli("run", "minimum", "--dtype", "float32", *flags)
    assert run.code == 1
    assert "cases could not be saved" in run.out
    assert "x or y is NaN" in run.out


def test_json_goes_to_a_file_beside_the_report(cli, tmp_path):
    run = cli("run", "fmin", "--cases", 2, "--json", "reports/r.json")
    assert "PASS" in run.out
    assert json.loads((tmp_path / "reports/r.json").read_text())["results"][0]["op"] == "fmin"


def test_every_format_from_one_run(cli, write, tmp_path):
    files = ("--json", "r.json", "--html", "r.html", "--markdown", "r.md", "--github", "r.txt")
    run = cli("run", "minimum", "--dtype", "float32", "--backend", write("k.py", WRONG), *files, "--junit", "-")
    assert run.code == 1
    assert ElementTree.fromstring(run.out).get("failures") == "1"
    assert "FAIL" in run.err
    assert all("x or y is NaN" in (tmp_path / name).read_text() for name in files[1::2])


def test_compare_sees_a_kernel_that_has_gone(cli, write):
    flags = ("--dtype", "int8", "--cases", 3, "--backend", write("k.py", "fmin = np.fmin\nfmax = np.fmax"))
    cli("run", "--all", *flags, "--json", "old.json")
    cli("run", "fmin", *flags, "--json", "narrow.json")
    write("k.py", "fmin = np.fmin")
    cli("run", "--all", *flags, "--json", "new.json")
    assert cli("compare", "old.json", "narrow.json").code == 0
    run = cli("compare", "old.json", "new.json", "--json", "-")
    assert (run.code, [(change["change"], change["op"]) for change in run.report["changes"]]) == (1, [("lost", "fmax")])
    assert "LOST  fmax  forward  int8  (pass -> missing)" in run.err


def test_list_and_show(cli):
    ops = cli("list", "--json", "-").report["ops"]
    assert len(ops) == len(list(ROOT.glob("specs/*/*.yaml")))
    assert {"op": "minimum", "family": "elementwise"}.items() <= next(o for o in ops if o["op"] == "minimum").items()
    assert "fft_c2r" in cli("list").out
    shown = cli("show", "elementwise_min").out
    assert "minimum(Tensor x, Tensor y, int axis = -1) -> Tensor(out)" in shown
    assert cli("show", "*").code == 0
