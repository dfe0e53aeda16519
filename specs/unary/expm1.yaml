- op: expm1
  doc: exp(x) - 1, precise near 0.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.expm1
  precise: precise.expm1
  accuracy: function
  inplace: (x -> out)
  backward: expm1_grad
  # Kernels take out + 1 from the rounded output.
  gradient_floor: 1
  legacy_names: {x: X, out: Out}
