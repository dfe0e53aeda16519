- op: relu
  doc: The larger of x and 0; NaN for NaN.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.relu
  precise: precise_activation.relu
  accuracy: exact
  inplace: (x -> out)
  backward: relu_grad
  kinks: x == 0
  legacy_names: {x: X, out: Out}
