"""On real frameworks, their known faults are found and their look-alikes pass."""

import functools
from pathlib import Path

import known_faults_elementwise
import known_faults_movement
import known_faults_networks
import pytest
from conftest import result_of
from known_faults import FAULTS, NOT_FAULTS

from opcheck.cases.files import case_from_json
from opcheck.judge.diagnosis import conditions
from opcheck.spec.catalogue import Catalogue


@functools.cache
def findings_of(kernel, op, check, dtype, seed):
    return result_of(kernel, Catalogue().get(op), check, dtype, seed=seed).findings


def explains(finding, spec, case):
    return conditions.Condition(tuple(map(conditions.Test.from_json, finding.predicate))).holds(spec, case).any()


def marked(known, *more, long=False):
    name = "-".join(map(str, (known.backend, known.release or "pinned", known.name, *more)))
    return pytest.param(known, *more, id=name, marks=[pytest.mark.long] if long or known.release else [])


GROUPS = (known_faults_elementwise, known_faults_movement, known_faults_networks)
# Most of their time goes into waiting out a hang, or shrinking.
SLOW = ("negative exponent hangs", "upstream conjugated", "no conjugate in pow", "broadcast divisor")
FOUND = [marked(fault, seed, long=seed > 0 or fault.name in SLOW) for seed in range(5) for fault in FAULTS]
FOUND += [marked(fault, seed, long=True) for seed in range(5) for group in GROUPS for fault in group.FAULTS]
PASSED = [marked(known) for known in (*NOT_FAULTS, *(known for group in GROUPS for known in group.NOT_FAULTS))]


@pytest.mark.parametrize(("fault", "seed"), FOUND)
@pytest.mark.one_in(2)
def test_a_known_fault_is_found_from_generated_inputs(kernel_for, fault, seed):
    kernel = kernel_for(fault.backend, fault.release)
    spec, witness = case_from_json(fault.case, Catalogue().get, Path())
    if seed == 0:
        assert result_of(kernel, spec, fault.check, fault.dtype, (witness,)).status == "fail"
    findings = findings_of(kernel, fault.op, fault.check, fault.dtype, seed)
    alike = [finding for finding in findings if finding.kind in fault.kinds and finding.grade == "fail"]
    assert any(explains(finding, spec, witness) for finding in alike), [(f.message, f.condition) for f in findings]


@pytest.mark.parametrize("known", PASSED)
def test_a_look_alike_passes(kernel_for, known):
    spec, case = case_from_json(known.case, Catalogue().get, Path())
    result = result_of(kernel_for(known.backend, known.release), spec, known.check, known.dtype, (case,))
    assert (result.status, result.findings) == ("inconclusive" if "jump" in known.name else "pass", [])


@pytest.mark.parametrize("op", ["minimum", "maximum"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_paddles_extremes_are_right_but_for_the_gradient_at_an_axis(kernel_for, op, dtype):
    spec = Catalogue().get(op)
    assert result_of(kernel_for("paddle"), spec, "forward", dtype).status == "pass"
    findings = result_of(kernel_for("paddle"), spec, "grad", dtype).findings
    assert findings
    assert all(finding.case["attrs"].get("axis", -1) != -1 for finding in findings)


@pytest.mark.parametrize(
    ("backend", "op", "check", "dtype"),
    [
        ("paddle-composite", "fmin", "grad", "float32"),
        ("paddle", "stanh", "grad", "float32"),
        ("torch", "softmax", "forward", "bfloat16"),
        ("torch", "softmax", "grad2", "float32"),
        ("torch", "multiply", "grad2", "complex64"),
        ("torch", "matmul", "grad2", "float64"),
        ("torch", "topk", "grad", "float32"),
        ("torch", "multiply", "forward", "int32"),
        ("jax", "multiply", "grad2", "complex128"),
        ("jax", "minimum", "grad", "float32"),
        ("onnxruntime", "remainder", "forward", "float32"),
        ("onnxruntime", "topk", "forward", "float32"),
        ("onnxruntime", "matmul", "reject", "float32"),
    ],
)
@pytest.mark.one_in(3)
def test_right_kernels_of_frameworks_pass(kernel_for, backend, op, check, dtype):
    result = result_of(kernel_for(backend), Catalogue().get(op), check, dtype)
    assert (result.status, result.findings) == ("pass", [])
    assert result.cases > 10


@pytest.mark.long
def test_paddles_composite_gradient_is_judged_like_a_kernel(kernel_for):
    result = result_of(kernel_for("paddle-composite"), Catalogue().get("minimum"), "grad", "float32")
    assert ("shape", "x or y is 0-d") in [(finding.kind, finding.condition) for finding in result.findings]


@pytest.mark.long
@pytest.mark.parametrize(("backend", "check"), [("paddle", "forward"), ("paddle-composite", "grad")])
def test_minus_in_the_last_release_that_has_it(kernel_for, backend, check):
    result = result_of(kernel_for(backend, "2.6.2"), Catalogue().get("minus"), check, "float32")
    assert result.cases > 50
    # The eager operator drops LoD, as the legacy `add` does.
    assert [one for one in result.findings if one.condition != "a tensor is empty" and one.kind != "lod"] == []
