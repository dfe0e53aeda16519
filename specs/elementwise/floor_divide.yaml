- op: floor_divide
  like: binary_arithmetic
  doc: The largest whole number that is at most x / y.
  aliases: [elementwise_floordiv]
  dtypes: [float, int]
  conventions: {floor-of-quotient: elementwise.floor_of_quotient}
  accuracy:
    model: arithmetic
    ulps: 0 if (representable(out) if bits == 16 else abs(out) < 2 ** (precision - 2)) else 2
  # An integer over zero is undefined.
  unjudged: is_integer(x) and y == 0
  versions:
    - add: {Scale_y: 1.0}
  backward: null
  calls: {aten: [floor_divide.default, floor_divide_.Tensor], array_api: floor_divide,
          paddle: floor_divide, jax: numpy.floor_divide, operator: floordiv,
          paddle_lite: "elementwise_floordiv(x, y, axis=axis)"}
