- op: round
  doc: The nearest whole number, or multiple of 10 ** -decimals; of two, the even one.
  args: (Tensor x, int decimals = 0)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  let: {shift: 10.0 ** decimals}
  draw:
    decimals: [0, 1, 2, 3, -1, -2]
  shape: x
  lod: x
  reference: unary.round
  conventions: {round-half-away: unary.round_half_away}
  accuracy:
    model: arithmetic
    ulps: 0 if decimals == 0 else 4
    intermediates: [x * shift]
  # Some kernels round x itself and others a rounded x * shift, so beside a half either neighbour is right.
  unjudged: >
    decimals != 0 and abs(x * shift) < 1 / eps
    and abs(x * shift - floor(x * shift) - 0.5) <= 2 * eps * abs(x * shift)
  inplace: (x -> out)
  backward: round_grad
  # At a jump, or where jumps lie closer together than the steps of a numerical derivative.
  singular: x * shift - floor(x * shift) == 0.5 or abs(x * shift) > 2 ** (16 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
