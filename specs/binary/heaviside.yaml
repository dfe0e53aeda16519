- op: heaviside
  doc: 0 where x is negative, 1 where it is positive, and y where it is 0.
  aliases: [elementwise_heaviside]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.heaviside
  accuracy: exact
  unjudged: isnan(x)
  backward: heaviside_grad
  singular: {x: x == 0}
  legacy_names: {x: X, y: Y, out: Out}
