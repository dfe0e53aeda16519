- op: softsign
  doc: x / (1 + abs(x)).
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.softsign
  precise: precise_activation.softsign
  accuracy: function
  # Infinity over infinity.
  unjudged: isinf(x)
  backward: softsign_grad
  # The second derivative jumps there.
  singular: order == 2 and x == 0
  # The quotient rule subtracts two terms of this size, and so does (1 - abs(out)) ** 2.
  gradient_floor: 1 / (1 + abs(x))
  legacy_names: {x: X, out: Out}
