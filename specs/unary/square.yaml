- op: square
  like: unary
  doc: x * x.
  dtypes: [float, int, complex]
  precise: precise.square
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
  gradient_stored: 0
  # No standard says what a complex product is where one of its terms is infinite.
  unjudged: is_complex(x) and (isinf(x) or abs(out) > largest)
  inplace: (x -> out)
  calls: {aten: square.default, array_api: square, paddle: square, jax: numpy.square, paddle_lite: square,
          onnx: 'via named("Mul", x, x)'}
