- op: round
  like: unary
  doc: The nearest whole number, or multiple of 10 ** -decimals; of two, the even one. Complex parts are rounded apart.
  args: (Tensor x, int decimals = 0)
  dtypes: [float, int, complex]
  on_request: [int, complex]
  draw:
    decimals: [0, 1, 2, 3, -1, -2]
  conventions: {round-half-away: unary.round_half_away}
  accuracy:
    model: arithmetic
    ulps: 0 if decimals == 0 else 4
    componentwise: true
  gradient_stored: 0
  unjudged: unary.round_unjudged
  inplace: (x -> out)
  # At a jump, or where jumps lie closer together than the steps of a numerical derivative.
  singular: unary.round_singular
  calls: {aten: [round.default, "round.decimals(x, decimals=decimals)"], onnx: Round,
          array_api: round, paddle: "round(x, decimals=decimals)", jax: "numpy.round(x, decimals)", paddle_lite: round}
