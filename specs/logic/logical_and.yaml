- op: logical_and
  doc: Whether neither x nor y is 0. NaN counts as true.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, signed, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.logical_and
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
