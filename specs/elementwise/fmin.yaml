- op: fmin
  doc: The smaller of x and y; where one is NaN, the other.
  aliases: [elementwise_fmin]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y)
  lod: x
  reference: elementwise.fmin
  accuracy: exact
  backward: fmin_grad
  kinks: x == y
