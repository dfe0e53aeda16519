- op: acos
  doc: The inverse cosine; NaN outside -1 to 1.
  aliases: [arccos]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.acos
  precise: precise.acos
  accuracy: function
  inplace: (x -> out)
  backward: acos_grad
  singular: abs(x) == 1
  legacy_names: {x: X, out: Out}
