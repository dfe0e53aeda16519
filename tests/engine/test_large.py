"""`--large`. The kernels declare a longest length, which keeps the case past 2**31 for `make test-long`."""

import json

import pytest

HEADER = """
import opcheck
def up_to(length, **keys):
    return opcheck.kernel(max_length=length, dtypes=keys.pop("dtypes", "float32"), contiguous=True, **keys)
"""


def finding_of(result):
    assert result.status == "fail", result.notes
    (finding,) = result.findings
    return finding


def test_a_fault_of_size_is_found_where_it_begins_and_replays(cli, write):
    source = """
@up_to(3_000_000, ranks=[1])
def abs(x):
    out = np.abs(x)
    out[65535 * 32 :] = 0  # a grid of at most 65535 blocks
    return out
"""
    arguments = "--backend", write("k.py", HEADER + source), "--json", "-"
    assert cli("run", "abs", *arguments).code == 0
    (finding,) = cli("run", "abs", "--large", *arguments).findings
    assert finding["message"].startswith("out[2097120] is 0.0, expected")
    assert finding["condition"] == "a tensor has 2097121 or more elements"
    assert "a case of 2097120 elements passed" in finding["remarks"]
    x = finding["case"]["inputs"]["x"]
    assert (x["shape"], x["period"], len(x["values"])) == ([2097121], 5, 5)
    (again,) = cli("replay", finding["file"], *arguments).findings
    assert again["message"] == finding["message"]
    assert cli("replay", finding["file"]).code == 0
    assert cli("replay", finding["file"], "--script").is_misuse("repeat their first rows")


def test_a_right_kernel_passes_although_its_tail_rounds_otherwise(check):
    source = """
@up_to(400_000)
def exp(x):
    out = np.array(np.exp(x.astype(np.float64)), np.float32)
    tail = out.reshape(-1)[out.size // 16 * 16 :]
    tail[...] = np.where(np.isfinite(tail) & (tail > 1e-30), np.nextafter(tail, np.float32(0)), tail)
    return out
"""
    usual, large = (check(HEADER + source, "exp", large=flag) for flag in (False, True))
    assert large.status == "pass"
    assert large.cases > usual.cases
    assert not any("repeated calls differ" in note for note in large.notes)
    assert any("under a million elements" in note and "limits" in note for note in large.notes)


def test_a_buffer_that_is_left_unwritten_is_named(check):
    source = """
@up_to(400_000, ranks=[1])
def square(x, out):
    out[: 2**17] = x[: 2**17] ** 2
"""
    finding = finding_of(check(HEADER + source, "square", large=True))
    assert (finding.kind, finding.message) == ("memory", "out[131072] was never written")


def test_an_input_that_is_changed_far_in_is_noticed(check):
    source = """
@up_to(400_000, ranks=[1])
def square(x):
    out = x * x
    x[200_000:] = 0
    return out
"""
    assert finding_of(check(HEADER + source, "square", large=True)).kind == "mutation"


def test_the_last_of_many_terms_counts(check):
    source = """
@up_to(600_000, ranks=[1], finite=True)
def sum(x):
    return x[: 2**19].sum(dtype=np.float64).astype(np.float32)
"""
    finding = finding_of(check(HEADER + source, "sum", large=True, shrink=False))
    assert finding.case["inputs"]["x"]["shape"][0] > 2**19


def test_a_gradient_that_is_wrong_only_far_in_fails(check):
    source = """
@up_to(3_000_000, ranks=[1])
def tanh(x):
    return np.tanh(x)

@up_to(3_000_000, ranks=[1])
def tanh_grad(x, out_grad):
    gradient = (out_grad / np.cosh(x.astype(np.float64)) ** 2).astype(np.float32)
    gradient[2**21 :] *= 1.001
    return gradient
"""
    finding = finding_of(check(HEADER + source, "tanh", "grad", large=True))
    assert finding.message.startswith("x_grad[20971")


def test_a_batch_is_found_where_the_spec_keeps_it_short(check):
    source = """
@up_to({0: 70_000, 1: 9, 2: 9}, finite=True, range=[-100, 100])
def bmm(x, y):
    out = (x.astype(np.float64) @ y).astype(np.float32)
    out[300:] = out[:1]
    return out
"""
    finding = finding_of(check(HEADER + source, "bmm", large=True))
    assert finding.message.startswith("out[300, ")


def test_nothing_large_is_tried_while_plain_cases_fail(check):
    result = check("def abs(x): return np.abs(x) + 1", "abs", large=True)
    assert result.status == "fail"
    assert "no large case was tried, since plain small ones fail" in result.notes


def test_a_fault_of_small_cases_does_not_hide_one_of_size(check):
    source = """
@up_to(400_000, ranks=[1])
def abs(x):
    out = np.where(x != x, 0, np.abs(x))
    out[2**17 :] = 0
    return out
"""
    conditions = {finding.condition for finding in check(HEADER + source, "abs", large=True).findings}
    assert conditions == {"x is NaN", "a tensor has 131073 or more elements"}


def test_a_slow_kernel_is_not_taken_for_one_that_hangs(check):
    source = """
import time
def abs(x):
    time.sleep(x.size * 2e-6)
    return np.abs(x)
"""
    result = check(source, "abs", large=True, timeout=0.5, cases=1)
    assert result.status == "pass"
    assert any("the kernel would take over 1.5 s; raise --timeout" in note for note in result.notes)


def repeating(op, shape, period, **keys):
    x = {"dtype": "float32", "shape": shape, "period": period, "values": [1, 2, 4]}
    return json.dumps({"op": op, "inputs": {"x": x}} | keys)


def test_a_case_that_cannot_fit_is_refused(cli, write):
    (result,) = cli("replay", write("c.json", repeating("abs", [2**40], 3)), "--json", "-").results
    assert result["status"] == "unsupported"
    assert result["notes"][0].startswith("the case needs 8192 GiB of memory")


@pytest.mark.parametrize("check_name", ["forward", "grad"])
def test_rows_that_bear_on_each_other_are_not_judged_as_repeats(cli, write, check_name):
    across, along = (
        cli("replay", write("c.json", repeating("softmax", [1000, 2], 3, attrs={"axis": n}, check=check_name)))
        for n in (0, 1)
    )
    assert "mixes its rows" in across.out
    assert "FAIL" not in across.out
    assert along.code == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (repeating("abs", [10], 0), "from 1 to the first length"),
        (repeating("abs", [10], 11), "from 1 to the first length"),
        (repeating("abs", [10], "3"), "from 1 to the first length"),
        (repeating("abs", [], 1), "from 1 to the first length"),
        (repeating("abs", [2**41], 3), "2**40"),
        (repeating("abs", [10], 3, check="grad2"), "only a forward or grad case"),
        (repeating("sum", [10], 3), "do not grow"),
        (repeating("sort", [10, 3], 3), "several right answers"),
    ],
)
def test_a_period_that_makes_no_sense_is_refused(cli, write, text, cause):
    assert cli("replay", write("c.json", text)).is_misuse("c.json", cause)


def test_large_chooses_its_own_shapes(cli):
    assert cli("run", "abs", "--large", "--shape", "x=3").is_misuse("--large", "--shape")


@pytest.mark.long
def test_an_index_of_32_bits_is_found(check):
    """It takes about 5 GiB."""
    source = """
def abs(x):
    out = np.abs(x)
    if out.size > 2**31:
        out.reshape(-1)[2**31 :] = out.reshape(-1)[: out.size - 2**31]
    return out
"""
    finding = finding_of(check(source, "abs", dtype="int8", large=True))
    assert finding.message.startswith("out[21474836")
