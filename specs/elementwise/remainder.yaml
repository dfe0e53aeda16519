- op: remainder
  like: binary_arithmetic
  doc: x - y * floor(x / y), which has the sign of y.
  aliases: [elementwise_mod]
  dtypes: [float, int]
  conventions: {c-fmod: elementwise.fmod}
  # An integer over zero is undefined.
  unjudged: is_integer(x) and y == 0
  singular: elementwise.remainder_singular
  versions:
    - add: {Scale_y: 1.0}
  # The quotient, and what is divided for it.
  gradient_stored: {x: 0, y: derivative}
  calls: {aten: [remainder.Tensor, "remainder.Scalar(x, number(y))"], onnx: Mod via remainder,
          array_api: remainder, paddle: remainder, jax: numpy.remainder, operator: mod,
          paddle_lite: "elementwise_mod(x, y, axis=axis)"}
