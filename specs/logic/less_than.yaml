- op: less_than
  doc: x < y; false if either is NaN.
  aliases: [less]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, int, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.less_than
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
