- op: softsign
  like: unary
  doc: x / (1 + abs(x)).
  dtypes: [float, complex]
  on_request: [complex]
  precise: precise_activation.softsign
  accuracy: function
  stored: 2 * abs(out)
  # The two terms of the quotient rule, which cancel.
  gradient_stored: 4 * abs(out) / (1 + abs(x))
  # No standard defines a complex quotient with an infinite part.
  unjudged: is_complex(x) and not isfinite(x)
  # The second derivative jumps there.
  singular: order == 2 and x == 0
  # The quotient rule subtracts two terms of this size, and so does (1 - abs(out)) ** 2.
  gradient_floor: 1 / (1 + abs(x))
  calls: {aten: via softsign, onnx: Softsign, paddle: nn.functional.softsign, jax: nn.soft_sign, paddle_lite: softsign}
