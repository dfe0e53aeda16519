- op: logical_not
  doc: Whether x is 0. NaN counts as true.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [bool, signed, float]
  elementwise: true
  shape: x
  reference: logic.logical_not
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, out: Out}
