- op: cosh
  doc: The hyperbolic cosine.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.cosh
  precise: precise.cosh
  accuracy: function
  inplace: (x -> out)
  backward: cosh_grad
  legacy_names: {x: X, out: Out}
