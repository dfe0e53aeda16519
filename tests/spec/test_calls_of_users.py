"""`calls` in a user's spec, and the specs from before there was such a key."""

import numpy as np
import pytest
from conftest import check_backend

from opcheck.backends.frameworks.reading import CallReader, SeenCall
from opcheck.cases.case import Case
from opcheck.core.errors import UsageError
from opcheck.spec.catalogue import Catalogue

REFERENCES = """
def negated(x): return -x
def celu(x, slope): return np.where(x > 0, x, slope * np.expm1(np.minimum(x, 0) / slope))
def add(a, b, alpha): return a + alpha * b
def through_sub(torch, x): return torch.sub(0, x)
def through_sub_inverse(name, seen): return {"x": seen[1]} if seen[0] == 0 else None
"""
CELU = "{op: my_celu, like: unary, args: '(Tensor x, float slope = 1)', draw: {slope: [0.5, 2]}, reference: mine.celu}"
NEGATED = "{op: negated, like: unary, reference: mine.negated}"
X = np.array([-1.5, 2], np.float32)


@pytest.fixture
def suite(write):
    """The first line of `calls` is line 3 of the file."""

    def written(keys, *calls):
        write("mine/mine.py", REFERENCES)
        lines = [f"- <<: {keys}", *["  calls:"] * bool(calls), *(f"    {line}" for line in calls)]
        return [write("mine/op.yaml", "\n".join(lines)).parent]

    return written


def called(kernel, spec, inputs, **attrs):
    kernel.open(spec)
    outcome = kernel.call(Case(spec.op, "forward", inputs, attrs))
    return outcome.outputs["out"].tolist() if outcome.outputs else outcome.detail


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("torch", "aten: celu.default(x, slope)"),
        ("onnxruntime", "onnx: Celu(x, alpha=slope)"),
        ("paddle", "paddle: nn.functional.celu(x, alpha=slope)"),
        ("jax", "jax: nn.celu(x, slope)"),
    ],
)
def test_a_line_gives_a_spec_a_framework(suite, kernel_for, name, line):
    folders = suite(CELU, line)
    assert called(kernel_for(name), Catalogue(folders).get("my_celu"), {"x": X}, slope=2.0) == pytest.approx(
        [-1.0552669, 2]
    )
    others = {"torch", "paddle"} - {name}
    assert not any(kernel_for(other).open(Catalogue(folders).get("my_celu")).forward for other in others)


def test_a_run_checks_the_function_that_the_pattern_names(suite):
    right, wrong = "aten: celu.default(x, slope)", "aten: elu.default(x, slope)"
    results = [check_backend("torch", "my_celu", specs=suite(CELU, line), cases=20) for line in (right, wrong)]
    assert [result.status for result in results] == ["pass", "fail"]


def test_what_a_pattern_does_not_name_the_framework_lacks(suite, kernel_for):
    spec = Catalogue(suite(CELU, "aten: celu.default")).get("my_celu")
    assert kernel_for("torch").open(spec).forward.arguments == {"x"}


def test_a_call_outside_a_condition_is_declined(suite, kernel_for):
    spec = Catalogue(suite(CELU, "aten: celu.default(x, slope) if slope < 1")).get("my_celu")
    assert "only calls where `slope < 1`" in called(kernel_for("torch"), spec, {"x": X}, slope=2.0)


def test_a_computed_call_works_both_ways_with_an_inverse(suite, kernel_for):
    spec = Catalogue(suite(NEGATED, "aten: sub.Tensor via mine.through_sub")).get("negated")
    assert called(kernel_for("torch"), spec, {"x": X}) == [1.5, -2]
    reader = CallReader([spec], "aten")
    assert reader.read(SeenCall("sub.Tensor", [0, X])).tensors["x"] is X
    assert reader.read(SeenCall("sub.Tensor", [1, X])) is None


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("atem: celu.default", "did you mean 'aten'"),
        ("aten: celu.default(x, slop)", "did you mean 'slope'"),
        ("aten: celu.default(slope)", "does not say where 'x' goes"),
        ("aten: celu.default(x, slope) -> result", "output 'result'"),
        ("aten: celu.default(x, slope) -> _", "which result is 'out'"),
        ("aten: celu.default(x, slope) unless x", "write NAME(ARGUMENTS)"),
        ("aten: celu.default(x, open(slope))", "function 'open'"),
        ("aten: celu.default(x, slope.real)", "not part of the spec language"),
        ("aten: [celu.default(x, slope)]", "quote a pattern"),
        ("aten: celu.default | elu.default", "`via` a function"),
        ("aten: via mine.through_sup", "did you mean 'through_sub'"),
        ("aten: cellu.default", "no aten function 'cellu.default'"),
        ("aten: celu.default(x, slope=slope)", "no parameter 'slope'"),
        ("aten: via absent", "no aten function 'absent'"),
        ("operator: plus", "operator 'plus'"),
    ],
)
def test_a_mistake_is_reported_with_its_line(suite, kernel_for, line, words):
    with pytest.raises(UsageError, match=r"op\.yaml:3: ") as caught:
        kernel_for("torch").open(Catalogue(suite(CELU, line)).get("my_celu"))
    assert words in str(caught.value)


@pytest.mark.parametrize("name", ["torch", "paddle", "jax"])
def test_a_spec_without_calls_reaches_the_function_of_its_name(suite, kernel_for, name):
    op = "neg" if name == "paddle" else "negative"
    assert called(kernel_for(name), Catalogue(suite(NEGATED.replace("negated,", f"{op},"))).get(op), {"x": X}) == [
        1.5,
        -2,
    ]


@pytest.mark.parametrize("name", ["torch", "paddle", "jax", "onnxruntime"])
def test_a_spec_that_shadows_an_op_keeps_its_calls(suite, kernel_for, name):
    """Its tensors have other names, and it lacks the bundled op's attribute."""
    keys = "{op: softmax, args: (Tensor logits), output: Tensor(out)}"
    if name == "paddle":  # where a spec without a reference stands for an op of the registry
        keys = keys.replace("}", ", dtypes: [float], shape: logits, reference: mine.negated}")
    assert called(kernel_for(name), Catalogue(suite(keys)).get("softmax"), {"logits": X * 0}) == [0.5, 0.5]


@pytest.mark.parametrize("name", ["torch", "paddle"])
def test_a_spec_that_shadows_an_op_may_add_an_attribute(suite, kernel_for, name):
    args = "'(Tensor a, Tensor b, float alpha = 1)'"
    keys = f"{{op: add, like: tensor_op, args: {args}, shape: a, reference: mine.add}}"
    assert called(kernel_for(name), Catalogue(suite(keys)).get("add"), {"a": X, "b": X}, alpha=3.0) == [-6, 8]


def test_show_prints_the_calls(cli):
    shown = " ".join(cli("show", "softmax").out.split())
    assert "in onnx Softmax(x, axis=axis)" in shown
    assert "aten backward _softmax_backward_data.default" in shown
