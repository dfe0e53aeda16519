- op: silu
  doc: x * sigmoid(x).
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.silu
  precise: precise_activation.silu
  accuracy:
    model: formula
    # Where exp(x) underflows the result is lost with it, though x times it may be a normal number.
    scale: abs(out) * (1 / eps if exp(x) < smallest_normal else 1 - min(x, 0))
    underflows: true
  # Infinity times zero.
  unjudged: x == -inf
  backward: silu_grad
  # Kernels multiply x by 1 - sigmoid, which cancels until it is 0. In the other tail the slope is about out.
  gradient_floor: >
    1 + min(x, precision) if x > -2
    else abs(out) * (1 / eps if exp(x) < smallest_normal else 1)
  legacy_names: {x: X, out: Out}
