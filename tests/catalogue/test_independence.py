"""No check compares a function with itself: a fault in a routine that both a kernel and its reference call is seen."""

from itertools import islice

import numpy as np
import pytest
from routines import routines_of
from scipy import special

from opcheck.backends.numpy_kernels import NumpyBackend
from opcheck.cases.generate import Generator
from opcheck.core.errors import InternalError
from opcheck.judge.forward import ForwardCheck
from opcheck.oracle.base import DeclaredOracle
from opcheck.spec.calling import Binding
from opcheck.spec.catalogue import Catalogue

BACKEND = NumpyBackend("cpu")
# A random op's kernel is judged by a distribution function, which no sampler computes.
SPECS = {op: spec for op, spec in Catalogue().specs.items() if op in BACKEND.functions and not spec.is_random}
# Single instructions of the processor, and ways to address elements, of which every computation is made.
TRUSTED = {
    *("add", "subtract", "multiply", "divide", "negative", "absolute", "conjugate", "bitwise_and", "bitwise_or"),
    *("invert", "equal", "not_equal", "less", "less_equal", "greater", "greater_equal", "isnan", "isinf", "isfinite"),
    *("where", "moveaxis", "squeeze", "take", "take_along_axis", "empty_like"),
}


def cases(spec, dtype, count):
    return Generator(spec, BACKEND.support(spec), "forward", dtype, seed=0).cases(count)


def arguments(spec, case):
    return spec.arguments_of(case.inputs, spec.defaults | case.attrs)


def shared_routines(spec, kernel):
    """With the dtypes in which both sides call each."""
    oracle, shared = DeclaredOracle(spec), {}
    for dtype in [name for name in ("float32", "complex64") if name in spec.dtypes] or spec.dtypes[-1:]:
        of_kernel, of_reference = set(), set()
        for case in islice(cases(spec, dtype, 30), 30):
            evaluation = oracle.evaluate(BACKEND.support(spec), case)
            of_kernel |= routines_of(Binding.forward(kernel, spec), arguments(spec, case))
            of_reference |= routines_of(evaluation.run, evaluation.inputs)
        for name in of_kernel & of_reference - TRUSTED:
            shared.setdefault(name, []).append(dtype)
    return shared


def is_noticed(spec, dtype):
    oracle, kernel = DeclaredOracle(spec), Binding.forward(BACKEND.functions[spec.op], spec)
    try:
        return any(
            ForwardCheck(oracle, BACKEND.support(spec), case, ())
            .judge_outputs({"out": np.asarray(kernel(arguments(spec, case)))})
            .faults
            for case in cases(spec, dtype, 100)
        )
    except InternalError as error:
        return "one of the two is wrong" in str(error)


@pytest.mark.parametrize("op", SPECS)
def test_a_fault_in_a_shared_routine_is_noticed(op, monkeypatch):
    spec = SPECS[op]
    shared = shared_routines(spec, BACKEND.functions[op])
    assert spec.definition.precise or not shared, "give the op a `precise` function, or its kernel other routines"
    for name, dtypes in shared.items():
        library = np if hasattr(np, name) else special
        right = getattr(library, name)
        with monkeypatch.context() as patch:
            patch.setattr(library, name, lambda *given, right=right: 1.5 * right(*given))
            assert any(is_noticed(spec, dtype) for dtype in dtypes), name


@pytest.mark.parametrize(
    ("op", "kernel", "routines"),
    [
        ("erf", lambda x: special.erf(x), {"erf"}),
        ("sum", lambda x: x.sum(), {"add.reduce"}),
        ("bmm", lambda x, y: x @ y, {"matmul"}),
        ("argsort", lambda x: x.argsort(), {"argsort"}),
        ("cumsum", lambda x: np.add.accumulate(x.ravel()), {"add.accumulate"}),
        ("fft_c2c", lambda x: np.fft.fftn(x, axes=()), {"fft"}),
        ("logcumsumexp", lambda x: np.logaddexp(x, x), {"logaddexp"}),
    ],
)
def test_the_tracer_finds_a_shared_routine(op, kernel, routines):
    assert set(shared_routines(SPECS[op], kernel)) == routines


RIGHT_ERF = "import math\ndef erf(x): return np.vectorize(math.erf, [x.dtype])(x)"
SCIPYS_ERF = "from scipy import special\ndef erf(x): return special.erf(x)"


@pytest.fixture
def with_faulty_scipy(cli, write):
    def run(factor, *words):
        patch = f"from scipy import special\nright = special.erf\nspecial.erf = lambda x: {factor} * right(x)"
        folder = write("site/sitecustomize.py", patch).parent
        return cli(*words, "--jobs", 1, "--json", "-", PYTHONPATH=str(folder))

    return run


@pytest.mark.parametrize(("command", "factor"), [("run", 1.5), ("gradcheck", 1.001)])
@pytest.mark.parametrize("kernel", [RIGHT_ERF, SCIPYS_ERF], ids=["right", "scipy's"])
def test_a_plainly_wrong_reference_is_an_error_and_not_the_kernels(with_faulty_scipy, write, command, factor, kernel):
    backward = "\ndef erf_grad(x, out_grad): return out_grad * np.exp(-x * x) * (2 / np.pi**0.5)"
    run = with_faulty_scipy(factor, command, "erf", "--dtype", "float32", "--backend", write("k.py", kernel + backward))
    assert (run.code, run.findings) == (3, [])
    assert "unary.erf gives out = " in run.results[0]["error"]


def test_a_small_fault_that_the_kernel_shares_is_shrunk_and_replays(with_faulty_scipy, write):
    backend = ("--backend", write("k.py", SCIPYS_ERF))
    run = with_faulty_scipy(1 + 1e-9, "run", "erf", "--dtype", "float64", *backend)
    assert run.code == 1
    for finding in run.findings:
        assert len(finding["case"]["inputs"]["x"]["values"]) == 1
        assert with_faulty_scipy(1 + 1e-9, "replay", finding["file"], *backend).code == 1


def test_a_small_fault_of_the_reference_alone_passes_a_right_kernel(with_faulty_scipy, write):
    # At infinity mpmath is not asked: there the reference is the definition.
    kernel = write("k.py", "import opcheck\n" + RIGHT_ERF.replace("def", "@opcheck.kernel(finite=True)\ndef"))
    run = with_faulty_scipy(1 + 1e-9, "run", "erf", "--dtype", "float64", "--backend", kernel)
    assert (run.code, run.findings) == (0, [])


def test_ops_without_a_precise_function_do_not_import_mpmath(cli, write):
    barred = {"PYTHONPATH": str(write("site/mpmath/__init__.py", "erf = 1 / 0").parents[1])}
    assert cli("run", "minimum", "fmin", "--cases", 5, "--jobs", 1, **barred).code == 0
    assert cli("run", "erf", "--cases", 5, "--jobs", 1, **barred).code == 3


def test_an_op_needs_no_numpy_kernel(cli, write):
    write("specs/unary/erfc.yaml", "- {op: erfc, like: unary_function, reference: own.erfc, precise: mpmath.erfc}")
    write("reference/own.py", "from scipy import special\ndef erfc(x): return special.erfc(x)")
    run = cli("run", "erf*", "--specs", ".", "--dtype", "float32", "--cases", 5, "--jobs", 1, "--json", "-")
    assert run.code == 0
    assert {result["op"] for result in run.results if result["status"] == "pass"} == {"erf", "erfinv"}
