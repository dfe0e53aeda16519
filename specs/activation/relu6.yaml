- op: relu6
  doc: x, held between 0 and 6; NaN for NaN.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.relu6
  precise: precise_activation.relu6
  accuracy: exact
  backward: relu6_grad
  kinks: [x == 0, x == 6]
  legacy_names: {x: X, out: Out}
