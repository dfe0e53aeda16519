- op: less_equal
  doc: x <= y; false if either is NaN.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, int, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.less_equal
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
