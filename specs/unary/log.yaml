- op: log
  doc: The natural logarithm; NaN below 0.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.log
  precise: precise.log
  accuracy: function
  inplace: (x -> out)
  backward: log_grad
  legacy_names: {x: X, out: Out}
