- op: multiply
  like: binary_arithmetic
  doc: x * y.
  dtypes: [all]
  on_request: [bool]
  aliases: [elementwise_mul]
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
    # Where the modulus overflows, one part may be infinity less infinity.
    intermediates: abs(x) * abs(y) if is_complex(x) else 0
  # No standard defines a complex product with an infinite part.
  unjudged: is_complex(x) and (isinf(x) or isinf(y))
  calls: {aten: [mul.Tensor, "mul.Scalar(x, number(y))"], onnx: Mul,
          array_api: multiply, paddle: multiply, jax: numpy.multiply, operator: mul,
          paddle_lite: "elementwise_mul(x, y, axis=axis)"}
