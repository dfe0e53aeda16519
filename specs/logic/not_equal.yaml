- op: not_equal
  doc: x != y, which is true if either is NaN.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [all]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.not_equal
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
