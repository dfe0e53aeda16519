"""The texts that `init` writes."""

import json

CUSTOM_OP = "my_leaky_relu"

KERNELS = f'''\
"""Sample kernels, to be replaced by yours. A function that is named after an op is its kernel."""

import numpy as np


def minimum(x, y):
    return np.minimum(x, y)


def {CUSTOM_OP}(x, slope):
    return np.where(x > 0, x, slope * x)


def {CUSTOM_OP}_grad(x, out_grad, slope):
    return np.where(x > 0, out_grad, slope * out_grad)
'''

IGNORED = ".opcheck/\n__pycache__/\n"


def config(kernels: str, suite: str) -> str:
    return f"""\
# Read by every opcheck command in this folder and below. docs/gate.md in opcheck's repository has all the keys.
format = 1
backends = ["{kernels}"]  # kernel files, or numpy, paddle, torch, jax, onnxruntime
ops = ["minimum", "{CUSTOM_OP}"]  # pinned, so that a larger catalogue cannot turn the gate red
dtypes = ["float32", "float64", "int32"]
suites = ["{suite}"]  # your own specs; `opcheck new OP` adds one

# What a kernel takes:
# [kernels.{CUSTOM_OP}]
# contiguous = true

# For `opcheck gate --changed REF`, the ops that other files affect:
# [sources]
# "csrc/activations/*" = ["{CUSTOM_OP}"]
"""


def workflow(requirement: str | None) -> str:
    return f"""\
name: opcheck
on: [push, pull_request]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # for `opcheck gate --changed`
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install opcheck, and whatever your kernels import
        env:
          # opcheck is not on PyPI. Name a wheel, a folder or git+URL@COMMIT in this file:
          # a pull request from a fork cannot read the repository's variables.
          OPCHECK_SOURCE: {json.dumps(requirement or "")}
        run: python -m pip install "${{OPCHECK_SOURCE:?say in this workflow where pip finds opcheck}}"
      - run: opcheck gate --html .opcheck/report.html --markdown "$GITHUB_STEP_SUMMARY" --github -
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: opcheck
          path: .opcheck
          include-hidden-files: true
"""
