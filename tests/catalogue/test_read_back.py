"""The references against calls that others wrote: ONNX's node cases, and the samples of torch's OpInfo."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

_FOUR_DIGITS = "the case stores its expected values to four decimal places"
ONNX_DISAGREES = {
    "test_averagepool_2d_ceil_last_window_starts_on_pad": _FOUR_DIGITS,
    "test_gridsample_bicubic": _FOUR_DIGITS,
    "test_roialign_aligned_false": _FOUR_DIGITS,
    "test_roialign_aligned_true": _FOUR_DIGITS,
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": (
        "the case counts places past the padding, and ONNX Runtime does not: it agrees with the reference"
    ),
}


def agreement(source):
    command = [sys.executable, Path(__file__).with_name("read_back.py"), source]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def test_onnxs_node_cases():
    found = agreement("onnx")
    assert {name for by_case in found["disagreements"].values() for name in by_case} == ONNX_DISAGREES.keys()
    assert found["samples"] >= 1200
    assert len(found["by_op"]) >= 195


@pytest.mark.long
def test_opinfos_samples():
    found = agreement("opinfo")
    assert found["disagreements"] == {}
    assert found["samples"] >= 20000
    assert len(found["by_op"]) >= 300
