- op: digamma
  like: unary_function
  doc: The derivative of lgamma.
  precise: precise.digamma
  accuracy:
    model: function
    # The recurrence and the reflection formula subtract terms of this size.
    scale: 1 + log(1 + abs(x))
  # The two sides of a pole differ in sign.
  unjudged: x <= 0 and x == floor(x)
  # Past this the poles lie closer together than the steps of a numerical derivative.
  singular: x < -2 ** (16 if order == 1 else 10)
  calls: {aten: digamma.default, paddle: digamma, jax: scipy.special.digamma}
