- op: minus
  doc: x - y for operands of one shape.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  requires: x == y
  shape: x
  lod: x
  reference: elementwise.subtract
  accuracy: arithmetic
  backward: minus_grad
  legacy_names: {x: X, y: Y, out: Out}
