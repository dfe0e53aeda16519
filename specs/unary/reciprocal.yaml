- op: reciprocal
  like: unary
  doc: 1 / x.
  dtypes: [float, complex]
  precise: precise.reciprocal
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
  # The saved output is squared.
  gradient_stored: derivative
  # No standard says what complex division does at the ends of the range, zero and infinity included.
  unjudged: is_complex(x) and not 4 / largest <= abs(x) <= largest / 4
  inplace: (x -> out)
  calls: {aten: reciprocal.default, onnx: Reciprocal, array_api: reciprocal, paddle: reciprocal, jax: numpy.reciprocal,
          paddle_lite: reciprocal}
