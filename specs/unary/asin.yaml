- op: asin
  doc: The inverse sine; NaN outside -1 to 1.
  aliases: [arcsin]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.asin
  precise: precise.asin
  accuracy: function
  inplace: (x -> out)
  backward: asin_grad
  singular: abs(x) == 1
  legacy_names: {x: X, out: Out}
