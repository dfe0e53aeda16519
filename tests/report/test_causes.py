"""One cause is one entry, with what would rule it out; and an exception keeps its traceback."""

import shlex

FAILS_ON_EMPTY = "".join(
    f"def {op}(x): return x.max() * 0 + 0 if not x.size else np.{op}(x)\n" for op in ("sin", "cos", "abs")
)
DEEP = """
    import helpers

    def relu(x):
        return helpers.rectified(x)
"""


def test_one_cause_in_several_ops_is_one_entry_with_its_declaration(cli, write):
    kernels = write("k.py", FAILS_ON_EMPTY)
    run = cli("run", "--all", "--backend", kernels, "--dtype", "float32,float64", "--json", "-")
    assert len(run.findings) == 6
    assert (run.err.count("FAIL  "), run.err.count("also in ")) == (2, 3)  # the entry, and the verdict
    assert "declare min_length=1" in " ".join(run.err.split())
    (command,) = (line for line in run.err.splitlines() if "replay: " in line)
    replayed = cli(*shlex.split(command)[2:], "--json", "-")
    assert {result["op"] for result in replayed.results if result["status"] == "fail"} == {"sin", "cos", "abs"}
    write("opcheck.toml", '[kernels."*"]\nmin_length = 1')
    assert cli("run", "--all", "--backend", kernels, "--dtype", "float32").code == 0


def test_wrong_values_of_two_ops_stay_apart(cli, write):
    kernels = write("k.py", "minimum = np.fmin\nmaximum = np.fmax")
    assert cli("run", "--all", "--backend", kernels, "--dtype", "float32").out.count("only when") == 2


def test_a_forward_fault_that_the_gradient_check_sees_too_is_one_entry(cli, write):
    source = "def relu(x): return np.where(x < 0, 1, x)\ndef relu_grad(x, out_grad): return out_grad * (x > 0)"
    write("opcheck.toml", f'backends = ["{write("k.py", source).name}"]\ndtypes = ["float32"]')
    run = cli("gate", "--json", "-")
    assert {result["check"] for result in run.results if result["status"] == "fail"} == {"forward", "grad"}
    assert run.err.count("only when x < 0") == 1
    assert "also in relu grad float32" in run.err


def test_a_traceback_is_kept_and_shown_on_request(cli, write, tmp_path):
    write("helpers.py", "def rectified(x):\n    assert x.size, '<b>empty</b>'\n    return np.maximum(x, 0)")
    flags = ("run", "relu", "--backend", write("k.py", DEEP), "--dtype", "float32", "--json", "-", "--html", "page")
    run = cli(*flags)
    (finding,) = run.findings
    assert finding["message"].endswith("(k.py:5, from helpers.py:3 in rectified)")
    assert [line.split()[-1] for line in finding["traceback"].splitlines() if "File " in line] == ["relu", "rectified"]
    assert "assert x.size" not in run.err
    assert "assert x.size" in cli(*flags, "--traceback").err
    assert "assert x.size, &#39;&lt;b&gt;empty" in (tmp_path / "page").read_text()
