- op: bitwise_not
  doc: x with each bit inverted.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [bool, int]
  elementwise: true
  shape: x
  reference: logic.bitwise_not
  accuracy: exact
  inplace: (x -> out)
  legacy_names: {x: X, out: Out}
