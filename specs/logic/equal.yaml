- op: equal
  doc: x == y. NaN equals nothing, and -0.0 equals 0.0.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [all]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.equal
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
