"""Paddle's dialect: signatures, YAML limits, and names resolved for each view."""

import os
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT

from opcheck.core.errors import UsageError
from opcheck.spec.signature import parse_args, parse_outputs
from opcheck.spec.yaml_nodes import MOST_BYTES, read_documents
from opcheck.tools.registry.folder import Registry


def real_folder(name):
    folder = Path(os.environ.get("OPCHECK_PADDLE_YAML", ROOT / "../shared/paddle-yaml")) / name
    if not folder.is_dir():
        pytest.skip("Paddle's op YAML is not here; set OPCHECK_PADDLE_YAML")
    return folder


def op(name, args="Tensor x", more=""):
    return f"- op : {name}\n  args : ({args})\n  output : Tensor\n{more}"


@pytest.mark.parametrize(
    ("argument", "kind", "value"),
    [
        ("float a = 1.0e-10f", "float", float(np.float32(1e-10))),
        ("float a = .5f", "float", 0.5),
        ("float a = 1.0f/8", "float", 0.125),
        ("float a = 1f/8", "float", 0.125),
        ("float a = -7/2", "float", -3.0),
        ("int64_t a = 0L", "int", 0),
        ("int a = (2 << 12) - 1", "int", 8191),
        ("int a = true", "int", 1),
        ("int64_t a = INT64_MAX", "int", 2**63 - 1),
        ('Scalar a = "1e-5"', "scalar", 1e-5),
        ("IntArray a = {1, -1}", "ints", (1, -1)),
        ("bool[] a = {true, false}", "ints", (1, 0)),
        ("Scalar[] a = {}", "floats", ()),
        ("double[] a = std::vector<double>{0.5}", "floats", (0.5,)),
        ('str a = "a,(b"', "str", "a,(b"),
        ('str[] a = {"p", "q"}', "str", "p,q"),
        ("DataType a = DataType::FLOAT32", "str", "float32"),
        ("DataType a = phi::DataType::UNDEFINED", "str", "undefined"),
        ("DataLayout a = DataLayout::NCHW", "str", "NCHW"),
        ("Place a = CPUPlace()", "str", "cpu"),
        ("Place a = {}", "str", "undefined"),
    ],
)
def test_defaults_are_cpp(argument, kind, value):
    _, (attr, _) = parse_args(f"(Tensor x, {argument}, bool last = true)")
    assert (attr.kind, attr.default, attr.type_name) == (kind, value, argument.split()[0])


@pytest.mark.parametrize(
    "argument",
    ["int a = 1/0", "int a = 1 << 999999999999", "int a = 2**9", "int a = exit()", "DataType a = CPUPlace()"],
)
def test_a_default_that_is_no_value_is_refused(argument):
    with pytest.raises(ValueError, match="is not a"):
        parse_args(f"({argument})")


def test_outputs_may_hold_any_cpp_in_braces():
    text = "Tensor (a), Tensor[](b) {axis<0 ? f(x, 1)[0]:1}, Tensor(c@StringTensor), Tensor[]{n}"
    assert parse_outputs(text) == {"a": False, "b": True, "c": False, "out": True}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 2000))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param(LAUGHS, "aliases expand", id="laughs"),
        pytest.param(CHAIN, "nested more than", id="chain"),
        pytest.param("a: &a [*a]", "refers to the list", id="circle"),
        pytest.param("[" * 200_000, "nested more than|nesting depth", id="flow"),
        pytest.param("- " * 200_000 + "x", "nested more than", id="block"),
        pytest.param("#" * (MOST_BYTES + 1), "larger than", id="size"),
    ],
)
def test_a_file_past_a_limit_is_refused(write, text, words):
    with pytest.raises(UsageError, match=words):
        read_documents(write("file.yaml", text))


def test_merged_keys_give_way_to_earlier_and_own_ones(write):
    (document,) = read_documents(write("f.yaml", "- &p {a: 1, b: 1}\n- &q {b: 2, c: 2}\n- {<<: [*p, *q], a: 3}"))
    assert {key: node.text() for key, node in document.items()[2].mapping().items()} == {"a": "3", "b": "1", "c": "2"}


def test_views_of_the_earlier_layout(write, tmp_path):
    write("ops.yaml", op("both"))
    write("legacy_ops.yaml", op("twin"))
    write("static_ops.yaml", op("twin", "Tensor x, int axis"))
    write("fused_ops.yaml", op("graph_only") + op("fused", more="  support_dygraph_mode : true\n"))
    write("sparse_ops.yaml", op("both"))
    registry = Registry(tmp_path)
    assert {view: registry.forward_names([view]) for view in registry.views} == {
        "eager": ["both", "fused", "twin"],
        "static": ["both", "fused", "graph_only", "twin"],
        "sparse": ["both"],
    }
    assert [len(entry.signature.attrs) for entry in registry.definitions("twin")] == [0, 1]
    assert registry.flaws == []


def test_views_of_the_later_layout(write, tmp_path):
    write("ops.yaml", op("twin"))
    write("legacy/ops_exclude.yaml", "- twin")
    write("legacy/static_ops.yaml", op("twin") + op("old"))
    write("inconsistent/static_ops.yaml", op("updated"))
    write("inconsistent/update_ops.yaml", op("updated"))
    registry = Registry(tmp_path)
    assert {view: [registry.place(e.node) for e in ops.values()] for view, ops in registry.views.items()} == {
        "eager": ["ops.yaml:1"],
        "pir": ["ops.yaml:1", "inconsistent/update_ops.yaml:1"],
        "static": ["legacy/static_ops.yaml:1", "legacy/static_ops.yaml:4"],
    }
    assert registry.flaws == []


def test_the_parts_of_a_compat_entry_add_up(write, tmp_path):
    write("op_compat.yaml", "- op : a (old_a)\n  inputs : {x : X}\n- op : a\n  outputs : {out : Out}\n")
    compat = Registry(tmp_path).compat["a"]
    assert (compat.old_name, compat.old_names) == ("old_a", {"x": "X", "out": "Out"})


@pytest.mark.parametrize("release", ["2023-07", "2025-01"])
def test_every_entry_of_a_real_folder_is_read(release):
    registry = Registry(real_folder(release))
    for name, entries in registry.entries.items():
        lines = (registry.folder / name).read_text().splitlines()
        assert sum(entry.signature is not None for entry in entries) == sum(line.startswith("- ") for line in lines)
    assert len(registry.files) == len(list(registry.folder.rglob("*.yaml")))
