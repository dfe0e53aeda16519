- op: logical_xor
  doc: Whether just one of x and y is 0. NaN counts as true.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, signed, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.logical_xor
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
