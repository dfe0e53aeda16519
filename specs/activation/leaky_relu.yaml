- op: leaky_relu
  doc: x where it is positive, else negative_slope * x.
  args: (Tensor x, Scalar negative_slope = 0.01)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    negative_slope: [0.01, 0.2, 0, 1, 2.5, -0.5]
  shape: x
  lod: x
  reference: activation.leaky_relu
  precise: precise_activation.leaky_relu
  accuracy: arithmetic
  # Zero times infinity.
  unjudged: negative_slope == 0 and x == -inf
  inplace: (x -> out)
  backward: leaky_relu_grad
  kinks: x == 0
  legacy_names: {x: X, out: Out}
