- op: round
  doc: The nearest whole number; of two, the even one.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.round
  conventions: {round-half-away: unary.round_half_away}
  accuracy: exact
  inplace: (x -> out)
  backward: round_grad
  # At a jump, or where jumps lie closer together than the steps of a numerical derivative.
  singular: x - floor(x) == 0.5 or abs(x) > 2 ** (16 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
