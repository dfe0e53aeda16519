- op: acosh
  doc: The inverse hyperbolic cosine; NaN below 1.
  aliases: [arccosh]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.acosh
  precise: precise.acosh
  accuracy: function
  inplace: (x -> out)
  backward: acosh_grad
  singular: x == 1
  legacy_names: {x: X, out: Out}
