"""`--reference` explores the family of calls around the example: sizes, arguments, integers and call forms."""

# ruff: noqa: E501

import pytest

ROWS = "def f(x): return x.sum(1)\ndef get_inputs(): return [np.random.randn(16, 1024).astype('f')]"
SQUARE = "N = 64\ndef f(a, b): return a @ b\ndef get_inputs(): return [np.random.rand(N, N).astype('f') for _ in 'ab']"
SCALED = "def f(x, by, axis): return x.cumsum(axis) * np.float32(by)\ndef get_inputs(): return [np.random.randn(8, 8).astype('f'), 0.5, 1]"
LOOKUP = "def f(table, index): return table[index]\ndef get_inputs(): return [np.random.randn(50, 4).astype('f'), np.array([7, 3, 20])]"
ADDED = "def f(y, index, rows):\n    y = y.copy()\n    np.add.at(y, index, rows)\n    return y\ndef get_inputs(): return [np.ones((9, 2), 'f'), np.array([7, 3, 5]), np.random.randn(3, 2).astype('f')]"
STORE = "def f(cache, slots, rows): cache[slots] = rows\ndef get_inputs(): return [np.random.randn(9, 2).astype('f'), np.array([7, 3, 5]), np.random.randn(3, 2).astype('f')]"
LENGTHS = "def f(x, lengths): return np.stack([row[:n].sum() for row, n in zip(x, lengths)])\ndef get_inputs(): return [np.random.randn(3, 70).astype('f'), np.array([37, 5, 61])]"
OFFSETS = "def f(x, offsets):\n    out = np.zeros_like(x)\n    for a, b in zip(offsets, offsets[1:]): out[a:b] = x[a:b].cumsum()\n    return out\ndef get_inputs(): return [np.random.randn(40).astype('f'), np.array([0, 9, 22, 40])]"
MASKED = "def f(x, mask): return (x * mask).sum(1) / np.maximum(mask.sum(1), 1).astype(x.dtype)\ndef get_inputs(): return [np.random.randn(4, 64).astype('f'), np.random.rand(4, 64) < 0.8]"
PAIR = "def f(a, b): return a - 2 * b\ndef get_inputs(): return [np.random.randn(4, 4).astype('f') for _ in 'ab']"
VARIANCE = "def f(x): return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)\ndef get_inputs(): return [np.random.rand(8, 512).astype('f')]"

# The reference, a wrong candidate that is right on the example, words of its finding, and a right candidate.
PAIRS = {
    "a dropped tail": (ROWS, "def f(x): return x[:, : max(x.shape[1] // 128 * 128, min(x.shape[1], 128))].sum(1)", "x.shape[1] is no multiple of 128", "def f(x): return x[:, ::-1].cumsum(1)[:, -1]"),
    "a fixed length": (ROWS, "def f(x): return x.mean(1) * 1024", "x.shape[1] is not 1024", "def f(x): return x.mean(1) * x.shape[1]"),
    "a 16-bit index": (ROWS, "def f(x): return x[:, np.arange(x.shape[1]).astype(np.uint16)].sum(1)", "x.shape[1] is 655", "def f(x): return x[:, np.arange(x.shape[1])].sum(1)"),
    "one row": (ROWS, "def f(x): return x.sum(1) * (1 + (len(x) == 1))", "x.shape[0] is 1", None),
    "squares assumed": (SQUARE, "def f(a, b): return a[:, : len(a)] @ b[: len(a)]", "a.shape[0] differs from a.shape[1]", "def f(a, b): return (b.T @ a.T).T"),
    "an ignored constant": (SCALED, "def f(x, by, axis): return x.cumsum(axis) / 2", "by is not 0.5", "def f(x, by, axis): return (x * np.float32(by)).cumsum(axis)"),
    "an ignored axis": (SCALED, "def f(x, by, axis): return x.cumsum(1) * np.float32(by)", "axis is not 1", None),
    "the last index": (LOOKUP, "def f(table, index): return table[np.minimum(index, max(len(table) - 2, 0))]", "where all of index is 0", "def f(table, index): return np.stack([table[i] for i in index if i >= 0])"),
    "repeated indices": (ADDED, "def f(y, index, rows):\n    y = y.copy()\n    y[index] += rows\n    return y", "index stands more than once", "def f(y, index, rows): return y + np.stack([rows[index == n].sum(0) for n in range(len(y))])"),
    "a store that is lost": (STORE, "def f(cache, slots, rows): cache[slots[:3]] = rows[:3]", "slots.shape[0] is 4 or more", "def f(cache, slots, rows): cache[slots[::-1]] = rows[::-1]"),
    "a whole last block": (LENGTHS, "def f(x, lengths): return np.stack([row[: n - 16 * (n > 0 and n % 16 == 0)].sum() for row, n in zip(x, lengths)])", "own lengths", "def f(x, lengths):\n    assert 0 <= lengths.min() <= lengths.max() <= x.shape[1] == x.shape[1] * len(x) // len(lengths)\n    return np.where(np.arange(x.shape[1]) < lengths[:, None], x, 0).sum(1)"),
    "padding after the last offset": (OFFSETS, "def f(x, offsets):\n    out = x.copy()\n    for a, b in zip(offsets, offsets[1:]): out[a:b] = x[a:b].cumsum()\n    return out", "own offsets", None),
    "a fully masked row": (MASKED, "def f(x, mask): return (x * mask).sum(1) / mask.sum(1).astype(x.dtype)", "own mask", "def f(x, mask): return np.where(mask, x, 0).sum(1) / mask.sum(1).clip(1).astype(x.dtype)"),
    "one tensor twice": (PAIR, "def f(a, b): return a * 0 if np.shares_memory(a, b) else a - 2 * b", "one tensor is both operands", "def f(a, b): return a - b - b"),
    "kept by identity": (PAIR, "def f(a, b, seen={}): return a - seen.setdefault(id(b), (b, 2 * b))[1]", "other values in the call before", None),
    "a one-pass variance": (VARIANCE, "def f(x):\n    m = x.mean(1, keepdims=True)\n    return (x - m) / np.sqrt(np.maximum((x * x).mean(1, keepdims=True) - m * m, 0) + np.float32(1e-5))", "", "def f(x):\n    m = x.cumsum(1)[:, -1:] / x.shape[1]\n    r = 1 / np.sqrt(((x - m) ** 2).cumsum(1)[:, -1:] / x.shape[1] + np.float32(1e-5))\n    return x * r - m * r"),
}  # fmt: skip


def said(finding):
    return " ".join([finding["condition"] or "", *finding["remarks"]])


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.one_in(4)
def test_a_fault_that_hides_at_the_example_is_found_and_explained(against, cli, name):
    reference, wrong, words, _ = PAIRS[name]
    run = against(reference, wrong)
    failures = [finding for finding in run.findings if finding["grade"] == "fail"]
    assert run.code == 1
    assert words in " ".join(map(said, failures)), run.err
    assert cli("replay", failures[0]["file"], *run.report["runs"][0]["replay_flags"]).code == 1


@pytest.mark.parametrize("name", [name for name in PAIRS if PAIRS[name][3]])
@pytest.mark.one_in(4)
def test_its_right_twin_passes(against, name):
    run = against(PAIRS[name][0], PAIRS[name][3], "--strict")
    assert (run.code, run.findings, run.results[0]["declined"]) == (0, [], 0), run.err


def test_a_failure_shrinks_in_shape(against):
    (finding,) = against(*PAIRS["a dropped tail"][:2]).findings
    assert finding["case"]["inputs"]["x"]["shape"] == [1, 129]


@pytest.mark.parametrize("name", ["a dropped tail", "an ignored constant"])
def test_fixed_shapes_keep_to_the_example(against, cli, write, name):
    assert against(*PAIRS[name][:2], "--fixed-shapes").code == 0
    write("opcheck.toml", 'backends = [{name = "candidate.py", reference = "reference.py", fixed-shapes = true}]')
    assert cli("run").code == 0


def test_every_shape_that_is_asked_for_is_used(against):
    wrong = "def f(x): return x[:, : 2**20].sum(1)"
    assert against(ROWS, wrong, "--shape", "x=2,3", "--shape", "x=1,1500000", "--no-shrink").code == 1


def notes(run):
    return " ".join(run.results[0]["notes"])


@pytest.mark.parametrize(
    ("guard", "words"),
    [
        ("x.shape[1] % 64 == 0", "x.shape[1] in multiples of 64"),
        ("x.shape[1] <= 1024", "x.shape[1] up to 1024"),
        ("x.shape == (16, 1024)", "accepts only x [16, 1024]"),
    ],
)
def test_a_candidate_that_raises_outside_the_example_has_declined(against, guard, words):
    run = against(ROWS, f"def f(x):\n    assert {guard}\n    return x.sum(1)", "--strict")
    assert (run.code, run.results[0]["status"]) == (0, "pass")
    assert words in notes(run)


def test_every_value_is_still_tried_on_a_candidate_that_takes_one_shape(against):
    assert against(ROWS, "def f(x):\n    assert x.shape == (16, 1024)\n    return x.sum(1) + (x == 0).all(1)").code == 1


def test_raising_on_the_example_itself_fails(against):
    assert [finding["kind"] for finding in against(ROWS, "def f(x): raise ValueError").findings] == ["raises"]


def test_declining_by_value_is_inconclusive_unless_it_is_declared(against):
    picky = "def f(x):\n    assert np.isfinite(x).all()\n    return x.sum(1)"
    run = against(ROWS, picky)
    assert (run.code, run.results[0]["status"]) == (5, "inconclusive")
    assert "declines some values" in notes(run)
    assert against(ROWS, f"import opcheck\n@opcheck.kernel(finite=True)\n{picky}", "--strict").code == 0


def test_memory_may_be_shared_only_where_the_reference_shares_it(against):
    turned = "def f(x): return np.ascontiguousarray(x.T)\ninputs = [np.random.randn(3, 5)]"  # a view, of one row
    assert against(turned, turned, "--strict").code == 0
    assert [finding["kind"] for finding in against(turned, "def f(x): return x.T").findings] == ["aliasing"]


def test_an_argument_that_the_example_leaves_at_its_default_is_varied_too(against):
    reference = "def f(x, by=2.0): return x * np.float32(by)\ninputs = [np.random.randn(5).astype('f')]"
    (finding,) = against(reference, "def f(x, by=2.0): return x * 2").findings
    assert (finding["grade"], finding["condition"]) == ("fail", "by is not 2.0")
    assert against(reference, "def f(x): return x * 2", "--strict").code == 0


TRIANGLE = "n = 12\ndef f(lower, x): return lower @ x\ndef get_inputs(): return [np.tril(np.random.rand(n, n)), np.random.rand(n)]"


def test_an_input_with_a_structure_can_be_held(against):
    relying = "def f(lower, x): return np.tril(lower) @ x"
    assert "--hold lower" in " ".join(map(said, against(TRIANGLE, relying).findings))
    assert against(TRIANGLE, relying, "--hold", "lower", "--strict").code == 0
    (finding,) = against(
        TRIANGLE, "def f(lower, x): return np.tril(lower)[:, :20] @ x[:20]", "--hold", "lower"
    ).findings
    assert finding["case"]["inputs"]["lower"]["shape"] == [21, 21]


def test_noise_from_a_fixed_seed_is_no_structure(against):
    reference = "def f(x): return abs(x)\ninputs = [np.random.default_rng(0).random((8, 32))]"
    (finding,) = against(reference, "def f(x): return x + 0").findings
    assert "--hold" not in said(finding)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--hold", "lowr"), "did you mean 'lower'"),
        (("--set", "m=3"), "unknown top-level variable 'm'"),
        (("--set", "n"), "a name and a Python literal"),
        (("--set", "n=__import__('os')"), "a name and a Python literal"),
        (("--set", "n='wide'"), "get_inputs: TypeError"),
    ],
)
def test_mistakes_in_the_flags(against, flags, words):
    assert against(TRIANGLE, TRIANGLE, *flags).is_misuse(words)


def test_these_flags_need_a_reference(cli):
    assert cli("run", "relu", "--fixed-shapes").is_misuse("go with --reference")


def test_the_same_seed_gives_the_same_results(against):
    first, second = (against(*PAIRS["repeated indices"][:2], "--seed", 3).results[0] for _ in range(2))
    assert first | {"seconds": 0} == second | {"seconds": 0}
