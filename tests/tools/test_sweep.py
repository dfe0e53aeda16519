"""`opcheck sweep`, as a user runs it."""

import json

import pytest
from junitparser import JUnitXml

ONE_WRONG = """
def exp(x):
    y = np.exp(x)
    return np.where(x == np.float32(1.2345678), y * np.float32(1.001), y)
"""
NAIVE = """
def log1p(x): return np.log(1 + x)
def hypot(x, y): return np.sqrt(x * x + y * y)
"""


@pytest.fixture
def sweep(cli, write):
    def run(source, *arguments, dtype="float16"):
        backend = write("k.py", source).name if source else "numpy"
        return cli("sweep", *arguments, "--backend", backend, "--dtype", dtype, "--json", "-")

    return run


def ranges(result, axis=0):
    return [(one["low"], one["high"]) for one in result["profile"]["axes"][axis]["ranges"]]


def values_of(finding, name="x"):
    return finding["case"]["inputs"][name]["values"]


def without_timings(results):
    return [result | {"seconds": 0} for result in results]


def test_every_16_bit_input_is_judged_and_the_worst_is_confirmed(sweep):
    run = sweep(None, "exp", dtype="float16,bfloat16")
    assert (run.code, run.report["format"]) == (0, 1)
    for result in run.results:
        profile = result["profile"]
        assert (result["check"], result["cases"], sum(profile["histogram"])) == ("sweep", 65536, 65536)
        assert profile["exhaustive"]
        assert profile["worst"]["ulps"] == pytest.approx(0.5, abs=0.01)
        assert profile["worst"]["precise_ulps"] == pytest.approx(profile["worst"]["ulps"], abs=1e-9)
    assert "all 65,536 inputs" in run.err
    assert "\n    confirmed by mpmath" in run.err


@pytest.mark.parametrize("narrowed", [["x=1:1.5"], pytest.param([], marks=pytest.mark.long)])
def test_one_wrong_float32_input_is_found_named_and_replayed(sweep, cli, narrowed):
    run = sweep(ONE_WRONG, "exp", *narrowed, "--exhaustive", dtype="float32")
    (result,), (finding,) = run.results, run.findings
    assert (run.code, result["profile"]["failed"]) == (1, 1)
    assert result["cases"] == (2**22 + 1 if narrowed else 2**32)
    assert "x = 1.2345678: 1 fail" in run.err
    assert values_of(finding) == [pytest.approx(1.2345678, abs=1e-7)]
    assert cli("replay", finding["file"], "--backend", "k.py").code == 1


def test_a_range_has_its_exact_ends_and_a_warning_fails_only_when_strict(sweep):
    source = """
    def sqrt(x):
        y = np.sqrt(x)
        return np.where((x >= 3) & (x <= 700) | (x == 2**-10), y + 3 * np.spacing(y), y)
    """
    run = sweep(source, "sqrt")
    assert (run.code, run.results[0]["status"], ranges(run.results[0])) == (0, "warn", [(2**-10, 2**-10), (3, 700)])
    assert sweep(source, "sqrt", "--strict").code == 1


def test_results_are_the_same_for_any_jobs_and_shards(sweep, cli, tmp_path):
    arguments = NAIVE, "log1p", "hypot", "--samples", 140_000
    whole = without_timings(sweep(*arguments, "--jobs", 1, dtype="float32").results)
    assert [result["status"] for result in whole] == ["fail", "fail"]
    assert without_timings(sweep(*arguments, "--jobs", 3, dtype="float32").results) == whole
    for shard in (1, 2):
        (tmp_path / f"{shard}.json").write_text(sweep(*arguments, "--shard", f"{shard}/2", dtype="float32").out)
    merged = cli("report", "2.json", "1.json", "--json", "-", "--junit", "j.xml")
    assert (merged.code, without_timings(merged.results)) == (1, whole)
    assert JUnitXml.fromfile(str(tmp_path / "j.xml")).failures == 2
    assert "worst error" in (tmp_path / "j.xml").read_text()
    assert cli("report", "1.json").is_misuse("missing shard 2/2")
    (tmp_path / "1.json").write_text(json.dumps(merged.report | {"format": 2}))
    assert cli("report", "1.json").is_misuse("format 2")


def test_findings_are_shrunk_and_have_conditions_whatever_the_shards(sweep, cli, tmp_path):
    source = """
    def sin(x): return np.where(np.isnan(x), 0, np.sin(x))
    def cos(x): return np.cos(x).astype(float)
    def atan(x):
        out = np.where(x < -2**20, 0, np.arctan(x))
        x[np.isinf(x)] = 0
        return out
    """
    arguments = source, "sin", "cos", "atan", "--samples", 3 * 2**16
    whole = sweep(*arguments, "--jobs", 2, dtype="float32")
    assert [(one["kind"], one["condition"], one["established"], len(values_of(one))) for one in whole.findings] == [
        ("special", "x is NaN", True, 1),
        ("dtype", None, True, 1),
        ("value", "|x| > 2**20 and x < 0", True, 1),
        ("mutation", "x is infinite", True, 1),
    ]
    for shard in (1, 2, 3):
        (tmp_path / f"{shard}.json").write_text(sweep(*arguments, "--shard", f"{shard}/3", dtype="float32").out)
    assert cli("report", "3.json", "1.json", "2.json", "--json", "-").findings == whole.findings


def test_a_cause_is_diagnosed_once_however_many_blocks_show_it(sweep, tmp_path):
    source = """
    def sqrt(x):
        with open("calls", "a") as calls:
            print(x.size, file=calls)
        return np.sqrt(x) * x
    """

    def small_calls(upper_end):  # each block has a worse error than the last
        (tmp_path / "calls").write_text("")
        assert len(sweep(source, "sqrt", f"x=2:{upper_end}", "--exhaustive", dtype="float32").findings) == 1
        return sum(int(size) < 2**16 for size in (tmp_path / "calls").read_text().split())

    assert 0 < small_calls(2.49) < 2 * small_calls(2.01)  # 32 blocks, and one


def test_fail_fast_stops_after_the_diagnosis(sweep):
    source = "def sin(x): return np.where(np.isnan(x), 0, np.sin(x))"
    (result,) = sweep(source, "sin", "--exhaustive", "--fail-fast", dtype="float32").results
    assert ([one["condition"] for one in result["findings"]], result["cases"]) == (["x is NaN"], 2**22)


def test_a_fault_that_does_not_come_again_is_reported_as_it_was_seen(sweep):
    source = """
    import os
    def sin(x):
        is_first = not os.path.exists("called")
        open("called", "w").close()
        return np.where(is_first & (x == 2), 0, np.sin(x))
    """
    (finding,) = sweep(source, "sin").findings
    assert (values_of(finding), finding["message"][:14], finding["established"]) == ([2], "out[0] is 0.0,", False)
    assert "did not fail again" in finding["remarks"][0]


def test_an_op_that_is_not_elementwise_is_profiled_from_drawn_calls(sweep, cli):
    naive = "def softmax(x, axis): return np.exp(x) / np.exp(x).sum(axis, keepdims=True)"
    arguments = "softmax", "axis=0", "--shape", "x=64,64", "--samples", 7 * 4096
    (result,) = sweep(naive, *arguments, "x=-3:3", dtype="float32").results
    assert (result["status"], result["cases"], result["profile"]["worst"]["inputs"]["axis"]) == ("pass", 7 * 4096, "0")
    run = sweep(naive, *arguments, dtype="float32")
    assert (run.code, run.results[0]["profile"]["histogram"][-1] > 0) == (1, True)
    assert cli("replay", run.findings[0]["file"], "--backend", "k.py").code == 1


def test_a_kernel_that_equals_a_float64_reference_is_measured_by_mpmath(sweep):
    source = "from scipy import special\ndef erf(x): return special.erf(x)"
    (result,) = sweep(source, "erf", "--samples", 8192, dtype="float64").results
    worst = result["profile"]["worst"]
    assert (worst["ulps"] == worst["precise_ulps"], 0.3 < worst["ulps"] < 4) == (True, True)


def test_an_empty_shard_says_so(sweep):
    run = sweep(None, "exp", "--shard", "2/2")
    assert (run.code, run.results) == (0, [])
    assert "selects nothing" in run.err


def test_a_crash_a_hang_and_an_exception_are_traced_to_their_input(sweep):
    source = """
    import os, time
    def sin(x): return os.abort() if (x == 3).any() else np.sin(x)
    def cos(x): return time.sleep(100) if (x == 3).any() else np.cos(x)
    def tan(x): return 1 / 0 if (x == 3).any() else np.tan(x)
    """
    run = sweep(source, "sin", "cos", "tan", "x=2.996:3", "--timeout", 0.2)
    assert [(one["kind"], values_of(one)) for one in run.findings] == [(k, [3]) for k in ("crash", "timeout", "raises")]
    assert (run.code, [result["cases"] for result in run.results]) == (1, [2, 2, 2])


def test_a_kernel_that_always_raises_ends_the_sweep_early(sweep):
    run = sweep("def exp(x): raise ValueError", "exp", "--exhaustive", dtype="float32")
    assert (run.code, [finding["kind"] for finding in run.findings]) == (1, ["raises"])
    assert "given up" in run.results[0]["notes"][0]


def test_a_buffer_kernel_gets_only_what_it_declares(sweep):
    source = """
    import opcheck
    @opcheck.kernel(ranks=[2], multiple_of=8, max_length=64, range=(-5, 5))
    def atan(x, out):
        assert x.ndim == 2 and all(n % 8 == 0 and n <= 64 for n in x.shape) and abs(x).max() <= 5
        np.copyto(out, np.arctan(x), where=x != 2)
    """
    run = sweep(source, "atan")
    assert (run.results[0]["cases"], ranges(run.results[0])) == (2 * (0x4500 + 1), [(2, 2)])
    assert [finding["kind"] for finding in run.findings] == ["memory"]


def test_the_saved_case_keeps_what_the_fault_needs(sweep, cli):
    source = """
    def sin(x): return np.where(x.view(np.uint16) == 0x7D01, 0, np.sin(x))
    def cos(x): return np.where((x == 2) & (x.size >= 16), 0, np.cos(x))
    """
    run = sweep(source, "sin", "cos")
    assert "x = nan(0x7d01)" in run.err
    replayed = cli("replay", *(finding["file"] for finding in run.findings), "--backend", "k.py", "--json", "-")
    assert [result["status"] for result in replayed.results] == ["fail", "fail"]


def test_attributes_and_fixed_inputs_reach_kernel_and_reference(sweep):
    source = """
    def leaky_relu(x, negative_slope): return np.where(x < 0, x / 2, x)
    def pow(x, y): return x * x
    """
    assert sweep(source, "leaky_relu", "negative_slope=0.5").code == 0
    assert sweep(source, "leaky_relu").code == 1
    fixed = sweep(source, "pow", "y=2")
    assert (fixed.code, fixed.results[0]["cases"], fixed.results[0]["profile"]["exhaustive"]) == (0, 65536, True)


def test_a_kernel_that_lacks_the_attribute_has_checked_nothing(sweep):
    run = sweep("def gelu(x): return x", "gelu", "approximate=true")
    assert (run.code, run.results[0]["notes"]) == (5, ["the kernel does not take approximate"])


def test_the_config_gives_backend_conventions_and_budgets(cli, write):
    flushing = "def sin(x): return np.where(abs(x) < 2.0**-126, 0, np.sin(x) * np.float32(1 + 2**-18))"
    write("k.py", flushing)
    arguments = "sweep", "sin", "--dtype", "float32", "--samples", 5000, "--json", "-"
    assert cli(*arguments, "--backend", "k.py").results[0]["status"] == "fail"
    write(
        "opcheck.toml",
        """
        backends = ["k.py"]
        kernels.sin.conventions = ["flush-subnormals"]
        budgets = [{op = "sin", multiple = 8, reason = "fast"}]
        """,
    )
    (result,) = cli(*arguments).results
    assert (result["status"], result["conventions"]) == ("pass", ["flush-subnormals"])
    assert 32 < result["profile"]["worst"]["ulps"] < 70


@pytest.mark.parametrize(
    ("reference", "precise", "code", "said"),
    [
        ("x * (1 + 2.0**-22)", ", precise: own.exact", 0, "the reference is imprecise"),
        ("x * (1 + 2.0**-22)", "", 0, "no `precise` function"),
        ("1 / 0", "", 3, "not in the kernel"),
    ],
)
def test_a_reference_is_not_taken_on_trust(sweep, write, reference, precise, code, said):
    keys = "args: (Tensor x), output: Tensor(out), dtypes: [float], elementwise: true, shape: x, accuracy: function"
    write("specs/same.yaml", f"- {{op: same, {keys}, reference: own.same{precise}}}")
    write("specs/own.py", f"def same(x): return {reference}\ndef exact(x): return x")
    run = sweep("def same(x): return x.copy()", "same", "x=1:1.001", "--specs", "specs", dtype="float32")
    assert run.code == code
    assert said in " ".join(run.err.split())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("transpose", "no error to measure"),
        ("gelu aproximate=true", "did you mean 'approximate'"),
        ("exp x=2:1", "lower end"),
        ("exp x=1.0001:1.0002 --dtype float16", "no float16 input"),
        ("exp --dtype float64 --exhaustive", "more than 4,294,967,296"),
        ("hardtanh min=2", "unspecified"),
    ],
)
def test_misuse_names_its_cause(cli, arguments, words):
    assert cli("sweep", *arguments.split()).is_misuse(words)


@pytest.mark.long
@pytest.mark.parametrize("backend", ["torch", "jax", "paddle", "onnxruntime"])
def test_a_framework_is_swept(cli, backend):
    run = cli("sweep", "square", "--backend", backend, "--dtype", "float32", "--json", "-")
    assert (run.code, run.results[0]["cases"]) == (0, 2**20)


@pytest.mark.long
def test_the_numpy_kernels_pass_at_every_16_bit_input(cli):
    run = cli("sweep", "unary", "activation", "--dtype", "float16,bfloat16", "--strict", "--json", "-")
    assert run.code == 0
    assert len(run.results) > 100
