- op: fmod
  like: binary
  doc: x - y * trunc(x / y), which has the sign of x, as in C.
  dtypes: [float, int]
  accuracy: arithmetic
  # An integer over zero is undefined.
  unjudged: is_integer(x) and y == 0
  # Past this quotient the jumps lie closer together than any step of a numerical derivative.
  singular: abs(x / y) > 2 ** (20 if order == 1 else 10)
  # The quotient, and what is divided for it.
  gradient_stored: {x: 0, y: derivative}
  inplace: (x -> out)
  calls: {aten: [fmod.Tensor, "fmod.Scalar(x, number(y))"], onnx: "Mod(x, y, fmod=1)", jax: numpy.fmod}
