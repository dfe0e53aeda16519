"""One shape rule over integers, unknown lengths and symbols, and `opcheck shape`."""

import functools

import numpy as np
import pytest
from click.testing import CliRunner
from conftest import ROOT
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Form, Support
from opcheck.cli.commands.shape import command
from opcheck.core.errors import UsageError
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.spec.catalogue import Catalogue
from opcheck.spec.rules import Call
from opcheck.spec.shape_functions import UNKNOWN, ShapeError, UnknownLength
from opcheck.spec.symbolic.inference import infer

HARD = ROOT / "tests/suites/hard"
SPECS = Catalogue([HARD]).specs
STYLES = st.builds(
    Style,
    rank=st.integers(0, 4),
    span=st.sampled_from([(0, 2), (1, 3), (2, 6)]),
    relation=st.sampled_from(["same", "random", "lower", "placed"]),
    operand=st.integers(0, 1),
)
RANK_FROM_A_LENGTH = ("gather_nd", "squeeze", "unstack")
QUICK = settings(max_examples=6, derandomize=True, deadline=None, database=None)


def drawn_case(spec, style, seed):
    generator = Generator(spec, Support(Form.complete(spec)), "forward", spec.dtypes[-1], seed)
    return generator.case(CaseDesign(style, ("positive",))) or generator.case(CaseDesign(Style()))


@pytest.mark.parametrize("op", SPECS)
@QUICK
@given(style=STYLES, seed=st.integers(0, 999))
def test_the_rule_gives_the_shapes_that_the_reference_returns(op, style, seed):
    spec = SPECS[op]
    assume(case := drawn_case(spec, style, seed))
    with np.errstate(all="ignore"):
        evaluation = Evaluation(Reference(spec), Support(), case)
        returned = {key: array.shape for key, array in evaluation.run(evaluation.inputs).items()}
    assert infer(spec, case.shapes, case.attrs).shapes == as_declared(evaluation.call, returned)


def as_declared(call, shapes):
    """Without the lengths that values decide."""
    rules = call.output_shapes()
    return {
        key: tuple(UNKNOWN if isinstance(due, UnknownLength) else n for n, due in zip(shape, rules[key], strict=True))
        for key, shape in shapes.items()
    }


def holds(text, values):
    def broadcast(*lengths):
        return next((length for length in lengths if length != 1), 1)

    return eval(str(text), {"Broadcast": broadcast}, values)


@pytest.mark.parametrize("op", SPECS)
@QUICK
@given(style=STYLES, seed=st.integers(0, 999), random=st.randoms(use_true_random=True))
@pytest.mark.one_in(3)
def test_the_symbolic_answer_is_the_concrete_one_under_any_substitution(op, style, seed, random):
    spec = SPECS[op]
    assume(case := drawn_case(spec, style, seed))
    declared = {key: tuple(random.choice([n, "N", "M", "K"]) for n in shape) for key, shape in case.shapes.items()}
    try:
        symbolic = infer(spec, declared, case.attrs)
    except ShapeError:
        symbolic = None
    except UsageError as error:
        if op in RANK_FROM_A_LENGTH and "needs more numbers" in str(error):
            return
        raise
    for _ in range(30):
        values = {name: random.choice([0, 1, 1, 2, 2, 3, 4, 5]) for name in "NMK"}
        call = Call(spec, {key: tuple(values.get(n, n) for n in s) for key, s in declared.items()}, case.attrs)
        is_valid = bool(symbolic) and all(holds(rule, values) for rule in symbolic.constraints)
        is_valid = is_valid and not any(holds(rule, values) for rule in symbolic.unspecified)
        assert is_valid == call.is_valid(), (declared, case.attrs, values, symbolic)
        if is_valid:
            substituted = {key: tuple(holds(n, values) for n in shape) for key, shape in symbolic.shapes.items()}
            assert substituted == as_declared(call, call.output_shapes())


@functools.cache
def shape(words):
    # click keeps a command's first help option for the rest of the process, so it gets the group's names.
    settings = {"standalone_mode": False, "help_option_names": ["-h", "--help"]}
    return CliRunner().invoke(command, [*words.split(), "--specs", str(HARD)], **settings)


@pytest.mark.parametrize(
    ("words", "lines"),
    [
        ("fft_c2r x=B,N axes=1", ["out: [B, 2*N - 2]", "requires N >= 2"]),
        ("minimum x=N,3,4 y=3 axis=1", ["out: [N, 3, 4]"]),
        ("elementwise_min X=[N,3] Y=[] Scale_y=1", ["out: [N, 3]"]),
        ("minimum x=N y=M", ["out: [Broadcast(M, N)]", "requires M == 1 or M == N or N == 1"]),
        ("minimum x=-1,-1,0 y=1,3,1", ["out: [-1, 3, 0]", "requires x[1] == 1 or x[1] == 3"]),
        ("minus x=N,? y=2,M", ["out: [2, M]", "requires N == 2", "requires M == x[1]"]),
        ("fft_r2c x=N axes=0 onesided=true", ["out: [N // 2 + 1]", "unspecified where N == 0"]),
        ("fft_r2c x=2*N+2 axes=-1 onesided=true", ["out: [N + 2]"]),
        ("matmul x=M,K y=L,N", ["out: [M, N]", "requires K == L"]),
        ("topk x=N,M k=3", ["out: [N, 3]", "indices: [N, 3]", "requires M >= 3"]),
        ("join x=N,3 x=M,3", ["out: [M + N, 3]"]),
        ("halves x=N", ["out[0]: [N // 2]", "out[1]: [N // 2]", "requires N % 2 == 0"]),
        ("sum x=max(N,2),M axis=1", ["out: [max(2, N)]"]),
        ("scale x=2*(N//2),-(M//3)+M", ["out: [2*(N // 2), M - (M // 3)]"]),
    ],
)
def test_printed_shapes(words, lines):
    result = shape(words)
    assert (result.return_value, sorted(result.output.splitlines())) == (0, sorted(lines))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("minimum x=N,3 y=4", "x[1] is 3 and y[0] is 4"),
        ("matmul x=2,3 y=4,5", "x[1] is 3 and y[0] is 4"),
        ("minus x=N,N y=2,3", "no lengths meet N == 2 and N == 3"),
        ("fft_c2r x=B,1 axes=1", "x[1] is 1"),
        ("fft_c2c x=N axes=0 normalization=orto", "did you mean 'ortho'"),
        ("minimum x=2,3 y=3 axis=2", "axis must place"),
    ],
)
def test_a_clash_is_named(words, cause):
    result = shape(words)
    assert result.return_value == 1
    assert cause in result.output


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fft_r2c x=N axes=0", "depends on the attribute 'onesided'"),
        ("minimum x=3", "give the shape of y"),
        ("minimum x=3 y=1.5", "is not a length"),
        ("minimum x=3 y=-2", "an unknown length is -1"),
        ("minimum x=3 y=3 axs=0", "did you mean 'axis'"),
        ("minimum x=3 y=3 x=4", "given twice"),
        ("minimum 3 3", "NAME=VALUE"),
    ],
)
def test_misuse(words, cause):
    error = shape(words).exception
    assert isinstance(error, UsageError)
    assert cause in str(error)


def test_the_command(cli):
    assert cli("shape", "fft_c2r", "x=B,N", "axes=1").out.startswith("out: [B, 2*N - 2]\n")
    assert cli("shape", "minimum", "x=3", "y=4").code == 1
