- op: sign
  like: unary
  doc: -1, 0 or 1, and x / abs(x) for a complex x that is not 0.
  dtypes: [bool, int, float, complex]
  on_request: [bool, unsigned, complex]
  precise: mpmath.sign
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 0
  # NaN is neither positive nor negative, and no standard defines a complex infinity over its size.
  unjudged: isnan(x) or is_complex(x) and isinf(x)
  inplace: (x -> out)
  # The step.
  singular: x == 0
  # A complex slope is what is left of 1 / abs(x) without its part along x.
  gradient_floor: abs(x) ** -order if is_complex(x) else 0
  calls: {aten: sign.default, onnx: Sign, array_api: sign, paddle: sign, jax: numpy.sign, paddle_lite: sign}
