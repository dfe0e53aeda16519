- op: remainder
  doc: x - y * floor(x / y), which has the sign of y.
  aliases: [elementwise_mod]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.remainder
  conventions: {c-fmod: elementwise.fmod}
  accuracy: arithmetic
  unjudged: is_integer(x) and y == 0
  inplace: (x -> out)
  backward: remainder_grad
  # Past this quotient the jumps lie closer together than any step of a numerical derivative;
  # a quotient that underflows is within an ulp of the jump at zero.
  singular: abs(x / y) > 2 ** (20 if order == 1 else 10) or abs(x / y) < smallest_normal
