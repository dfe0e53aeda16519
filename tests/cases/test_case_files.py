"""Case files: saved bit for bit, and typed by hand."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opcheck.cases.files import case_to_json, load_case, save_case
from opcheck.cases.generate import Generator
from opcheck.cases.support import Form, Support
from opcheck.cases.tensor_json import tensor_from_json, tensor_to_json
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, number_text
from opcheck.core.errors import UsageError
from opcheck.judge.diagnosis.trial import fingerprint
from opcheck.spec.catalogue import Catalogue

TYPED = """{"format": 1, "op": "minimum", "check": "forward", "attrs": {},
 "inputs": {"x": {"dtype": "float32", "shape": [2], "values": ["nan", 1]},
            "y": {"dtype": "float32", "shape": [2], "values": [1, "nan"]}}}"""


def test_a_typed_case_replays(cli, write):
    path = write("case.json", TYPED)
    assert cli("replay", path).code == 0
    run = cli("replay", path, "--backend", write("k.py", "minimum = np.fmin"), "--json", "-")
    assert (run.code, run.results[0]["cases"], run.findings[0]["kind"]) == (1, 1, "special")


def test_a_typed_gradient_case_needs_no_upstream(cli, write):
    path = write("case.json", TYPED.replace("forward", "grad").replace('"nan"', "2"))
    assert cli("replay", path).code == 0
    assert cli("replay", path, "--backend", write("k.py", "def minimum_grad(x, y): return x, y")).code == 1


def test_mixed_dtypes_are_promoted_for_a_kernel_file(cli, write):
    path = write("case.json", TYPED.replace("float32", "float64", 1))
    kernel = write("k.py", "def minimum(x, y):\n    assert x.dtype == y.dtype\n    return np.minimum(x, y)")
    assert cli("replay", path, "--backend", kernel).code == 0


def test_a_case_that_the_kernel_cannot_take_is_no_pass(cli, write):
    path = write("case.json", TYPED.replace('"attrs": {}', '"attrs": {"axis": 0}'))
    assert cli("replay", path, "--backend", write("k.py", "minimum = np.minimum")).code == 5


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format": 1', '"format": 2', "case format 2"),
        ("minimum", "minimun", "did you mean 'minimum'"),
        ('"y":', '"z":', "unknown input 'z'"),
        ('"y":', '"x":', "given twice"),
        ('"attrs": {}', '"attrs": {"axis": 0.5}', "not an integer"),
        ('"attrs"', '"atrs"', "did you mean 'attrs'"),
        ('[2], "values": [1', '[3], "values": [1', "must broadcast"),
        ('[2], "values": [1', '[1], "values": [1', "do not fit"),
        ('[2], "values": [1', '[1000000, 1000000], "values": [1', "past the limit"),
        ('["nan", 1]', '["one", 1]', "not a number"),
        ('["nan", 1]', "[1e39, 1]", "does not fit float32"),
        ("float32", "int32", "not a value of int32"),
        ("float32", "complex64", "is not defined for complex64"),
        ('"forward"', '"reject"', "must be invalid"),
        ("}}}", "}}", "case.json:3: not valid JSON"),
    ],
)
def test_a_mistake_names_its_cause(write, old, new, words):
    with pytest.raises(UsageError, match=r"case\.json") as raised:
        load_case(write("case.json", TYPED.replace(old, new)), Catalogue().get)
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("op", "check", "dtype"),
    [("add", "forward", "complex64"), ("fill", "forward", "bfloat16"), ("gather", "grad", "float16")],
)
def test_every_generated_case_survives_saving(tmp_path, op, check, dtype):
    spec = Catalogue().get(op)
    form = Form.complete(spec)
    support = Support(form, form if spec.inplace else None, form, scalar_operands=spec.data_inputs[1:])
    for case in Generator(spec, support, check, dtype, seed=0).cases():
        _, loaded = load_case(save_case(case_to_json(spec, case), tmp_path, op), lambda name: spec)
        assert fingerprint(loaded) == fingerprint(case)
    assert list(tmp_path.glob("*.bin"))
    assert max(path.stat().st_size for path in tmp_path.glob("*.json")) < 200_000


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from(dtypes.ALL[1:]), st.binary(min_size=32, max_size=32))
def test_any_value_survives_json_and_its_short_text(dtype, raw):
    with np.errstate(all="ignore"):
        array = np.frombuffer(raw, NUMPY_DTYPES[dtype])
        array = array[array == array]
        data = json.loads(json.dumps(tensor_to_json(array), allow_nan=False))
        assert tensor_from_json(data, None).tobytes() == array.tobytes()
        data["values"] = [number_text(value, dtype) for value in array]
        assert tensor_from_json(data, None).tobytes() == array.tobytes()
