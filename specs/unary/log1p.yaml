- op: log1p
  doc: log(1 + x), precise near 0; NaN below -1.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.log1p
  precise: precise.log1p
  accuracy: function
  inplace: (x -> out)
  backward: log1p_grad
  legacy_names: {x: X, out: Out}
