- op: bitwise_or
  doc: The or of each bit of x and y.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, int]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.bitwise_or
  accuracy: exact
  inplace: (x -> out)
  legacy_names: {x: X, y: Y, out: Out}
