- op: subtract
  doc: x - y.
  aliases: [elementwise_sub]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.subtract
  accuracy: {model: arithmetic, componentwise: true}
  inplace: (x -> out)
  backward: subtract_grad
