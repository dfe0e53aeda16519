- op: sign
  doc: -1, 0 or 1.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, signed]
  elementwise: true
  shape: x
  lod: x
  reference: unary.sign
  precise: precise.sign
  accuracy: exact
  unjudged: isnan(x)
  inplace: (x -> out)
  backward: sign_grad
  singular: x == 0
  legacy_names: {x: X, out: Out}
