- op: log10
  doc: The logarithm to base 10; NaN below 0.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.log10
  precise: precise.log10
  accuracy: function
  inplace: (x -> out)
  backward: log10_grad
  legacy_names: {x: X, out: Out}
