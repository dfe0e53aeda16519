- op: atanh
  doc: The inverse hyperbolic tangent; NaN outside -1 to 1.
  aliases: [arctanh]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.atanh
  precise: precise.atanh
  accuracy: function
  inplace: (x -> out)
  backward: atanh_grad
  legacy_names: {x: X, out: Out}
