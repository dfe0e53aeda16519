- op: log2
  doc: The logarithm to base 2; NaN below 0.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.log2
  precise: precise.log2
  accuracy: function
  inplace: (x -> out)
  backward: log2_grad
  legacy_names: {x: X, out: Out}
