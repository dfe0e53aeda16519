- op: atan
  doc: The inverse tangent.
  aliases: [arctan]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.atan
  precise: precise.atan
  accuracy: function
  inplace: (x -> out)
  backward: atan_grad
  legacy_names: {x: X, out: Out}
