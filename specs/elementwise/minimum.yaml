- op: minimum
  doc: The smaller of x and y; NaN if either is NaN.
  aliases: [elementwise_min]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.minimum
  accuracy: exact
  backward: minimum_grad
  kinks: x == y
