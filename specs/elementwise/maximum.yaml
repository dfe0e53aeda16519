- op: maximum
  doc: The larger of x and y; NaN if either is NaN.
  aliases: [elementwise_max]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.maximum
  accuracy: exact
  backward: maximum_grad
  kinks: x == y
