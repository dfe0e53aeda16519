- op: isfinite
  doc: Whether no part of x is NaN or infinite.
  aliases: [isfinite_v2]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  reference: unary.isfinite
  precise: precise.isfinite
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, out: Out}
