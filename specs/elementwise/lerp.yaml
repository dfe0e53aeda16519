- op: lerp
  doc: x + weight * (y - x).
  args: (Tensor x, Tensor y, Tensor weight)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y, weight)
  lod: x
  reference: elementwise.lerp
  accuracy:
    model: formula
    scale: abs(x) + abs(weight) * (abs(x) + abs(y))
    intermediates: [y - x, weight * (y - x), (1 - weight) * (y - x), (1 - weight) * x, weight * y]
  unjudged: isinf(x) or isinf(y) or isinf(weight)
  inplace: (x -> out)
  backward: lerp_grad
  legacy_names: {x: X, y: Y, weight: Weight, out: Out}
