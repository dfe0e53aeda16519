- op: remainder
  like: binary_arithmetic
  doc: x - y * floor(x / y), which has the sign of y.
  aliases: [elementwise_mod]
  dtypes: [float, int]
  conventions: {c-fmod: elementwise.fmod}
  # An integer over zero is undefined.
  unjudged: is_integer(x) and y == 0
  # Past this quotient the jumps lie closer together than any step of a numerical derivative;
  # a quotient that underflows is within an ulp of the jump at zero.
  singular: abs(x / y) > 2 ** (20 if order == 1 else 10) or abs(x / y) < smallest_normal
  versions:
    - add: {Scale_y: 1.0}
  # The quotient, and what is divided for it.
  gradient_stored: {x: 0, y: derivative}
  calls: {aten: [remainder.Tensor, "remainder.Scalar(x, number(y))"], onnx: Mod via remainder,
          array_api: remainder, paddle: remainder, jax: numpy.remainder, operator: mod,
          paddle_lite: "elementwise_mod(x, y, axis=axis)"}
