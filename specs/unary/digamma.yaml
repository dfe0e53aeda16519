- op: digamma
  doc: The derivative of lgamma.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.digamma
  precise: precise.digamma
  accuracy:
    model: function
    # The recurrence and the reflection formula subtract terms of this size.
    scale: 1 + log(1 + abs(x))
  # The two sides of a pole differ in sign.
  unjudged: x <= 0 and x == floor(x)
  inplace: (x -> out)
  backward: digamma_grad
  # Past this the poles lie closer together than the steps of a numerical derivative.
  singular: x < -2 ** (16 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
