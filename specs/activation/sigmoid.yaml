- op: sigmoid
  doc: 1 / (1 + exp(-x)).
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.sigmoid
  precise: precise_activation.sigmoid
  accuracy:
    model: formula
    scale: abs(x) * out * (1 - out)
    underflows: true
  inplace: (x -> out)
  backward: sigmoid_grad
  # Kernels take out * (1 - out) from the rounded output, which may have been flushed.
  gradient_floor: out / eps if out < smallest_normal else out
  legacy_names: {x: X, out: Out}
