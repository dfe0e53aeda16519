- op: isinf
  doc: Whether x, or either part of it, is infinite.
  aliases: [isinf_v2]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  reference: unary.isinf
  precise: precise.isinf
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, out: Out}
