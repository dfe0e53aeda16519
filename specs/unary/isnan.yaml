- op: isnan
  doc: Whether x, or either part of it, is NaN.
  aliases: [isnan_v2]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  reference: unary.isnan
  precise: precise.isnan
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, out: Out}
