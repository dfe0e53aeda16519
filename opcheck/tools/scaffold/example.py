"""A small op that works as it is written, for the user to turn into their own."""


def example_spec(op: str) -> str:
    return f"""\
# An example to edit. docs/specs.md in opcheck's repository describes every key, and the templates for `like:`.
- op: {op}
  doc: x where it is positive, and slope * x elsewhere.
  args: (Tensor x, float slope = 0.25)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true  # remove it if an output element depends on inputs at other places
  draw:
    slope: [0.25, 0.01, 2]  # the values to try
  shape: x
  reference: {op}.{op}
  accuracy: arithmetic  # one rounded operation; `formula` suits most ops of several steps
  backward: {op}_grad  # remove it, and `kinks`, for an op without a gradient
  kinks: x == 0  # where any subgradient is right
"""


def example_reference(op: str) -> str:
    return f'''\
"""The definition of {op}. Its inputs arrive in a wider precision than the kernel's: keep it."""

import numpy as np


def {op}(x, slope):
    return np.where(x > 0, x, slope * x)
'''
