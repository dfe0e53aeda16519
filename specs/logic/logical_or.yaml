- op: logical_or
  doc: Whether x or y is other than 0. NaN counts as true.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, signed, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.logical_or
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
