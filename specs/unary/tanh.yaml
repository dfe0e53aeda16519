- op: tanh
  doc: The hyperbolic tangent.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.tanh
  precise: precise.tanh
  accuracy: function
  inplace: (x -> out)
  backward: tanh_grad
  # Kernels take 1 - out ** 2 from the rounded output.
  gradient_floor: order
  legacy_names: {x: X, out: Out}
