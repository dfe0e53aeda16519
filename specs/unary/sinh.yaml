- op: sinh
  doc: The hyperbolic sine.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.sinh
  precise: precise.sinh
  accuracy: function
  inplace: (x -> out)
  backward: sinh_grad
  legacy_names: {x: X, out: Out}
