- op: fmod
  like: binary
  doc: x - y * trunc(x / y), which has the sign of x, as in C.
  dtypes: [float, int]
  accuracy: arithmetic
  # An integer over zero is undefined.
  unjudged: is_integer(x) and y == 0
  singular: elementwise.fmod_singular
  # The quotient, and what is divided for it.
  gradient_stored: {x: 0, y: derivative}
  inplace: (x -> out)
  calls: {aten: [fmod.Tensor, "fmod.Scalar(x, number(y))"], onnx: "Mod(x, y, fmod=1)", jax: numpy.fmod}
