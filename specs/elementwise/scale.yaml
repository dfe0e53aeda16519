- op: scale
  like: unary
  doc: scale * x + bias, or scale * (x + bias) without bias_after_scale.
  args: (Tensor x, Scalar scale = 1, Scalar bias = 0, bool bias_after_scale = true)
  dtypes: [float, int, complex]
  accuracy:
    model: formula
    # The bias may be rounded to the dtype.
    scale: abs(scale * x) + abs(bias if bias_after_scale else scale * bias)
    # The first step of the documented formula.
    intermediates: scale * x if bias_after_scale else x + bias
  # Both numbers, and the first of the two steps.
  stored: 2 * abs(scale * x) + (abs(bias) if bias_after_scale else 3 * abs(scale * bias))
  gradient_stored: 0
  # No standard defines a complex product with an infinite part.
  unjudged: is_complex(x) and isinf(x)
  inplace: (x -> out)
  extra: (bool use_mkldnn = false)
  calls: {paddle: "scale(x, scale, bias, bias_after_scale)",
          paddle_lite: "scale(x, scale=scale, bias=bias, bias_after_scale=bias_after_scale)"}
