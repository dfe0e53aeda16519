- op: lerp
  like: binary
  doc: x + weight * (y - x).
  args: (Tensor x, Tensor y, Tensor weight)
  dtypes: [float, complex]
  on_request: [complex]
  shape: broadcast(x, y, weight)
  lod: x
  accuracy:
    model: formula
    # The terms of the documented x + weight * (y - x), and what may overflow in it.
    scale: abs(x) + abs(weight) * (abs(x) + abs(y))
    intermediates: [y - x, weight * (y - x)]
  # The difference and its product, or 1 - weight and both products.
  stored: max(2 * abs(weight * (y - x)), 2 * abs((1 - weight) * (y - x)), 2 * abs((1 - weight) * x) + abs(weight * y))
  gradient_stored: 0
  # That formula has infinity less infinity, or times zero.
  unjudged: isinf(x) or isinf(y) or isinf(weight)
  inplace: (x -> out)
  legacy_names: {x: X, y: Y, weight: Weight, out: Out}
  calls: {aten: [lerp.Tensor, "lerp.Scalar(x, y, number(weight))"], paddle: [lerp, "lerp(x, y, float(number(weight)))"]}
