- op: add
  doc: x + y.
  aliases: [elementwise_add]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.add
  accuracy: {model: arithmetic, componentwise: true}
  inplace: (x -> out)
  backward: add_grad
