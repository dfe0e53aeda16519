- op: fmax
  doc: The larger of x and y; where one is NaN, the other.
  aliases: [elementwise_fmax]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y)
  lod: x
  reference: elementwise.fmax
  accuracy: exact
  backward: fmax_grad
  kinks: x == y
